"""Runs examples on the CPU model."""

import shlex
from concurrent.futures import as_completed
from dataclasses import dataclass
from typing import Annotated, Literal

from agent_tools.cpp.architectures import Arch
from agent_tools.cpu_model.compiler import find_compiler
from agent_tools.cpu_model.findings import Finding, distinct
from agent_tools.cpu_model.process import Limits
from agent_tools.cpu_model.runner import ExampleResult, Options, run_example
from agent_tools.cpu_model.shapes import ShapeName, cube_cores
from agent_tools.cpu_model.vendor.headers import find_headers
from agent_tools.kernels.code_scanning import as_sarif
from agent_tools.project.checkout import Checkout
from agent_tools.project.examples import choose_examples
from agent_tools.project.layouts import ASC_DEVKIT
from agent_tools.workspace import progress
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.parallel import thread_pool
from agent_tools.workspace.parameters import Marker, Short
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.reports import Report, results_table
from agent_tools.workspace.text import counted
from agent_tools.workspace.tree import Tree

_KEPT_OUTPUT = 1500
_SHOWN_FINDINGS = 8


@dataclass
class Ran(Report):
    results: list[ExampleResult]

    def text(self) -> str:
        runs = [run for result in self.results for run in result.runs]
        told = {finding.line_of_text() for run in runs for finding in run.findings}
        warnings = dict.fromkeys(warning for run in runs for warning in run.warnings if warning not in told)
        findings = self.findings()
        if len(self.results) > 1:
            count = len(warnings) + sum(finding.severity == "warning" for finding in findings)
            return results_table(self.results) + (f"; {counted(count, 'warning')}, which --json lists" if count else "")
        lines = runs[-1].printed.copy() if runs else []
        lines += [finding.text() for finding in findings[:_SHOWN_FINDINGS]]
        if len(findings) > _SHOWN_FINDINGS:
            lines.append(f"and {len(findings) - _SHOWN_FINDINGS} more, which --json lists")
        lines += [*(f"warning: {warning}" for warning in warnings), results_table(self.results)]
        lines += [line for run in runs for line in run.wrong]
        lines += [f"to debug it: {run.gdb}" for run in runs if run.gdb]
        for result in self.results:
            lines += [f"checked: {line}" for line in result.checked]
            lines += [f"not checked: {line}" for line in result.not_checked]
        return "\n".join(lines)

    def ok(self) -> bool:
        return all(result.verdict == "pass" for result in self.results)

    def findings(self) -> list[Finding]:
        return distinct(finding for result in self.results for run in result.runs for finding in run.findings)


class Sarif(Ran):
    def text(self) -> str:
        return as_sarif(self.findings(), self.results)


def run(
    repo: Repo,
    example: str | None = None,
    *,
    arguments: Annotated[list[str] | None, Marker.AFTER_DASHES] = None,
    define: Annotated[list[str] | None, Short("-D")] = None,
    headers: str | None = None,
    all: bool = False,
    arch: Arch | None = None,
    shape: ShapeName | None = None,
    cores: int | None = None,
    data_args: str | None = None,
    timeout: float = Limits.seconds,
    memory: int = Limits.megabytes,
    order: Annotated[int, Marker.SHELL_ONLY] = 0,
    debug: Annotated[bool, Marker.SHELL_ONLY] = False,
    format: Annotated[Literal["text", "sarif"], Marker.SHELL_ONLY] = "text",
) -> Ran:
    """Build an example and check its numbers and races on the CPU model of Ascend C. This runs the checkout's code.

    It needs no NPU and no CANN toolkit, and leaves the checkout alone. The model cannot see timing, or what
    the device compiler would reject.

    Args:
        example: its number, name, folder, CMake target or source file
        arguments: the example's own; default: a few small shapes
        define: NAME=VALUE, for CMake
        headers: an asc-devkit checkout
        all: every example and scenario
        arch: default: the one that it is meant for
        shape: only this one
        cores: cube cores to use
        data_args: for its data script; default: matched to the arguments
        timeout: seconds for each run
        memory: MiB for each run
        order: run the pipes and cores in another legal order, from this seed
        debug: build with symbols, and print the gdb command
        format: text for people, or SARIF for CI

    Example:
        cann-skills run 00_basic_matmul -- 256 512 1024
    """
    if not all and example is None:
        raise UserError("name one example, or pass --all")
    if all and (arguments or data_args):
        raise UserError("examples take different arguments; name one example to give it some")
    if not (0 < timeout <= 1e6 and 0 < memory <= 1 << 24):
        raise UserError("--timeout takes up to 1000000 seconds and --memory up to 16777216 MiB, and both more than 0")
    try:
        script_arguments = shlex.split(data_args) if data_args else None
    except ValueError as error:
        raise UserError(f"--data-args cannot be split into words ({error}); check its quotes") from error

    tree = Tree(repo.root)
    examples = choose_examples(repo, example, arch, define)
    most = min((cube_cores(chosen.arch) for chosen in examples), default=cores or 0)
    if cores is not None and not 1 <= cores <= most:
        raise UserError(f"--cores takes 1 to {most}, the number of cube cores that the chip has")
    find_compiler()
    devkit = Checkout(tree).library(ASC_DEVKIT)
    found = find_headers(headers, repo.root / devkit.root if devkit else None)
    options = Options(
        arguments or None, script_arguments, shape, Limits(timeout, memory), cores, found, all, order, debug
    )
    with thread_pool() as pool:
        jobs = [pool.submit(run_example, tree, chosen, options) for chosen in examples]
        for done, job in enumerate(as_completed(jobs), 1):
            progress.report(done, len(jobs), f"{job.result().name}: {job.result().verdict}")
    results = [job.result() for job in jobs]
    for one in (one for result in results for one in result.runs):
        one.output = "" if one.verdict == "pass" else one.output[:_KEPT_OUTPUT]
    return Sarif(results) if format == "sarif" else Ran(results)
