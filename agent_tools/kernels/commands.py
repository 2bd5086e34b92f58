"""Runs, profiles and tunes examples on the CPU model."""

from concurrent.futures import as_completed
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from agent_tools.cpp.architectures import Arch
from agent_tools.cpu_model.findings import Finding, distinct
from agent_tools.cpu_model.process import Limits
from agent_tools.cpu_model.runner import ExampleResult, run_example
from agent_tools.cpu_model.shapes import ShapeName, cube_cores
from agent_tools.kernels.code_scanning import as_sarif
from agent_tools.kernels.options import checked_options, example_and_chip
from agent_tools.kernels.profiles import Pictures, Profiles, profile_all
from agent_tools.kernels.tuning.tuner import Tuned, tune_example
from agent_tools.project.examples import choose_examples
from agent_tools.timing.profiling import for_chip
from agent_tools.workspace import progress
from agent_tools.workspace.cache import scratch_folder
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.parallel import thread_pool
from agent_tools.workspace.parameters import Marker, Short
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.reports import Report, results_table
from agent_tools.workspace.text import counted
from agent_tools.workspace.tree import Tree

_KEPT_OUTPUT = 1500
_MOST_CANDIDATES = 1000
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
        lines += next((run.wrong for run in runs if run.wrong), [])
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
    """Build an example and check its numbers and races on the CPU model of Ascend C.

    This runs the checkout's code. It needs no NPU and no CANN toolkit, and leaves the checkout alone. It cannot see
    what the device compiler would reject.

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
    tree = Tree(repo.root)
    examples = choose_examples(repo, example, arch, define)
    most = min((cube_cores(chosen.arch) for chosen in examples), default=cores or 0)
    options = checked_options(tree, arguments, data_args, Limits(timeout, memory), cores, most, headers)
    options = replace(options, shape=shape, all_scenarios=all, order=order, debug=debug)
    with thread_pool() as pool:
        jobs = [pool.submit(run_example, tree, chosen, options) for chosen in examples]
        for done, job in enumerate(as_completed(jobs), 1):
            progress.report(done, len(jobs), f"{job.result().name}: {job.result().verdict}")
    results = [job.result() for job in jobs]
    for one in (one for result in results for one in result.runs):
        one.output = "" if one.verdict == "pass" else one.output[:_KEPT_OUTPUT]
    return Sarif(results) if format == "sarif" else Ran(results)


def profile(
    repo: Repo,
    example: str,
    *,
    arguments: Annotated[list[str] | None, Marker.AFTER_DASHES] = None,
    chip: str | None = None,
    define: Annotated[list[str] | None, Short("-D")] = None,
    arch: Annotated[Arch | None, Marker.SHELL_ONLY] = None,
    cores: Annotated[int | None, Marker.SHELL_ONLY] = None,
    trace: Annotated[str | None, Marker.SHELL_ONLY] = None,
    html: Annotated[str | None, Marker.SHELL_ONLY] = None,
    headers: str | None = None,
    data_args: Annotated[str | None, Marker.SHELL_ONLY] = None,
    timeout: Annotated[float, Marker.SHELL_ONLY] = Limits.seconds,
    memory: Annotated[int, Marker.SHELL_ONLY] = Limits.megabytes,
) -> Profiles:
    """Count a kernel's buffer use and traffic; estimate its time and bottleneck.

    It runs the checkout's code. The counts are exact. The time is an estimate, and is given with its measured error.
    A kernel that fails `run` gets its fault and no time.

    Args:
        example: as for run
        arguments: the example's own
        chip: 910B1 to 910B4, or 950
        define: NAME=VALUE
        arch: default: the chip's, or the one that the example is meant for
        cores: cube cores to use; default: all that the chip has
        trace: write a timeline for Perfetto to this .json file
        html: write a page with the timeline, the buffers and the hot lines to this file
        headers: an asc-devkit checkout
        data_args: for its data script; default: matched to the arguments
        timeout: seconds for each run
        memory: MiB for each run

    Example:
        cann-skills profile 00_basic_matmul --chip 910B3 --html profile.html -- 4096 4096 4096
    """
    pictures = Pictures(trace, html)
    tree = Tree(repo.root)
    chosen, on = example_and_chip(repo, example, arch, define, chip)
    options = checked_options(tree, arguments, data_args, Limits(timeout, memory), cores, on.cube_cores, headers)
    return profile_all(tree, chosen, for_chip(options, on), on, pictures)


def tune(
    repo: Repo,
    example: str,
    *,
    arguments: Annotated[list[str] | None, Marker.AFTER_DASHES] = None,
    chip: str | None = None,
    define: Annotated[list[str] | None, Short("-D"), Marker.SHELL_ONLY] = None,
    cores: Annotated[int | None, Marker.SHELL_ONLY] = None,
    candidates: Annotated[int, Marker.SHELL_ONLY] = 50,
    write: Annotated[bool, Marker.SHELL_ONLY] = False,
    timeout: Annotated[float, Marker.SHELL_ONLY] = Limits.seconds,
    memory: Annotated[int, Marker.SHELL_ONLY] = Limits.megabytes,
) -> Tuned:
    """Rank a matmul example's tiles and swizzles by estimated time, with a diff.

    It runs the checkout's code, checks the best one with `run`, and changes the source only with --write.

    Args:
        example: as for run
        arguments: its own, such as M N K
        chip: as for profile
        define: NAME=VALUE, for CMake
        cores: cube cores to use; default: all that the chip has
        candidates: how many to try
        write: apply the diff
        timeout: seconds for each run
        memory: MiB for each run

    Example:
        cann-skills tune 06_optimized_matmul --chip 910B3 -- 1024 576 6144
    """
    if not 2 <= candidates <= _MOST_CANDIDATES:
        raise UserError(f"--candidates takes 2 to {_MOST_CANDIDATES}")
    tree = Tree(repo.root)
    chosen, on = example_and_chip(repo, example, None, define, chip)
    options = checked_options(tree, arguments, None, Limits(timeout, memory), cores, on.cube_cores, None)
    with scratch_folder() as folder:
        return tune_example(tree, chosen, for_chip(options, on), on, folder, candidates, write)
