"""Builds an example, runs each of its executables at each shape, and gives the verdict."""

import re
import shlex
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from agent_tools.cpu_model.absent import blamed
from agent_tools.cpu_model.build import Built
from agent_tools.cpu_model.choice import build_on_some_headers
from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.cpu_model.generated import with_options_on
from agent_tools.cpu_model.process import Limits
from agent_tools.cpu_model.recipe import read_recipe
from agent_tools.cpu_model.scenarios import as_documented, each_scenario, for_other_products
from agent_tools.cpu_model.scripts import Scripts
from agent_tools.cpu_model.self_check import SelfCheck
from agent_tools.cpu_model.series import WORST_FIRST, Run, Series
from agent_tools.cpu_model.shapes import ShapeName
from agent_tools.cpu_model.stage import Stage
from agent_tools.cpu_model.steps import Manual, Steps
from agent_tools.cpu_model.vendor.headers import Headers
from agent_tools.project.layouts import arch_variables
from agent_tools.project.model import Example, Executable
from agent_tools.workspace.reports import Result
from agent_tools.workspace.tree import Tree

_MISSES_A_CORE = re.compile(r"waits for flag|needs a kernel with")


@dataclass
class ExampleResult(Result):
    arch: str
    runs: list[Run] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)  # one line for each run that passed
    not_checked: list[str] = field(default_factory=list)  # the shapes that could not be run, and why


@dataclass(frozen=True)
class Options:
    arguments: Sequence[str] | None = None
    script_arguments: Sequence[str] | None = None
    shape: ShapeName | None = None  # None: all
    limits: Limits = field(default_factory=Limits)
    cores: int | None = None
    headers: Headers | None = None
    all_scenarios: bool = False
    order: int = 0  # the seed of another legal order of the pipes and cores
    debug: bool = False
    instead: Callable[[Tree, Example, str, Built, Manual], ExampleResult] | None = None  # of running what was built


def run_example(tree: Tree, example: Example, options: Options | None = None) -> ExampleResult:
    """An example passes when all its executables do, in each scenario that is asked for."""
    options = options or Options()
    manual = Manual(tree, example)
    if scenarios := options.all_scenarios and each_scenario(tree, example, manual):
        others = for_other_products(manual, example.arch)
        own = {name: one for name, one in scenarios.items() if name.rpartition("=")[2] not in others} or scenarios
        parts = [replace(_run_as_read(tree, one, manual, options), name=name) for name, one in own.items()]
        result = _combined(example, parts, "scenarios")
        result.not_checked += [f"{name}: its README rules out {example.arch}" for name in scenarios if name not in own]
        return result
    return _run_as_read(tree, as_documented(tree, example, manual), manual, options)


def _run_as_read(tree: Tree, example: Example, manual: Manual, options: Options) -> ExampleResult:
    if example.generators or example.configured or (example.options_off and not example.executables):
        try:
            tree, example = with_options_on(tree, example, options.limits)
        except BuildFailure as failure:
            return ExampleResult(example.name, failure.verdict, failure.detail, example.arch)
    if example.obstacle:
        return ExampleResult(example.name, *example.obstacle, example.arch)
    if not example.executables:
        return ExampleResult(example.name, "untried", "its CMake file declares no executable", example.arch)
    parts = [_run_executable(tree, example, executable, manual, options) for executable in example.executables]
    result = _combined(example, parts, "executables")
    result.not_checked += [f"what CMake's {name} does to the build; we cannot read it" for name in example.unread]
    return result


def _combined(example: Example, parts: list[ExampleResult], noun: str) -> ExampleResult:
    worst = min(parts, key=lambda part: (WORST_FIRST.index(part.verdict), len(part.checked)))
    result = ExampleResult(example.name, worst.verdict, worst.detail, example.arch)
    if len(parts) > 1:
        passed = worst.verdict == "pass"
        result.detail = f"{worst.detail}, {len(parts)} {noun}" if passed else f"{worst.name}: {worst.detail}"
    for part in parts:
        prefix = f"{part.name}: " if len(parts) > 1 else ""
        result.runs += part.runs
        result.checked += [prefix + line for line in part.checked]
        result.not_checked += [prefix + line for line in part.not_checked]
    return result


def _run_executable(
    tree: Tree, example: Example, executable: Executable, manual: Manual, options: Options
) -> ExampleResult:
    """The device compiler works out a kernel's type by itself, so the one in a CMake file may be too narrow."""
    first = _build_and_run(tree, example, executable, manual, options)
    if executable.program.kernel_type != "mix" and first.verdict == "fail" and _MISSES_A_CORE.search(first.detail):
        mixed = Executable(executable.name, replace(executable.program, kernel_type="mix"))
        if not _MISSES_A_CORE.search((second := _build_and_run(tree, example, mixed, manual, options)).detail):
            return second
    return first


def _build_and_run(
    tree: Tree, example: Example, executable: Executable, manual: Manual, options: Options
) -> ExampleResult:
    name = executable.name
    if options.debug:
        program = executable.program
        executable = replace(executable, program=replace(program, flags=(*program.flags, "-g"), optimize=False))
    try:
        built = build_on_some_headers(tree, executable, options.headers)
    except BuildFailure as raised:
        failure = blamed(raised, tree, executable.program.include_dirs, example.unread)
        run = Run(name, failure.verdict, failure.detail, compiled=True, output=failure.log)
        return ExampleResult(name, run.verdict, run.detail, example.arch, [run])
    if options.instead:
        return options.instead(tree, example, name, built, manual)
    if follows_steps(example, name, manual):
        return _run_steps(tree, example, name, built, manual, options)
    result = _run_shapes(tree, example, name, built, options)
    if result.verdict == "untried" and not result.runs[-1].arguments:
        # It may have other words for a right result.
        return _run_steps(tree, example, name, built, manual, options)
    return result


def follows_steps(example: Example, name: str, manual: Manual) -> bool:
    sources = (source for one in example.executables if one.name == name for source in one.program.sources)
    return manual.has_steps or any(source.endswith(".asc") for source in sources)


def steps_of(example: Example, manual: Manual, options: Options, name: str = "") -> Steps:
    steps = manual.steps({**example.given, **arch_variables(example.arch)}, name)
    return steps.with_arguments(options.arguments, options.script_arguments)


def _run_steps(
    tree: Tree, example: Example, name: str, built: Built, manual: Manual, options: Options
) -> ExampleResult:
    steps = steps_of(example, manual, options, name)
    check = SelfCheck(tree, example, steps, built.path, options.limits, options.cores, options.order)
    check.keeps_data = options.debug
    judgement, outcome = check.run()
    run = Run(name, *judgement, list(steps.arguments), built.compiled, shape="own", cores=options.cores)
    run.read(outcome)
    run.gdb = gdb_command(tree, built, run, check.kept) if options.debug else ""
    result = ExampleResult(name, run.verdict, run.detail, example.arch, [run])
    if run.verdict == "pass":
        result.detail += f" of {example.arch}, with its own data"
        checker = steps.after[-1][0] if steps.after else "the program"
        result.checked = [": ".join(filter(None, [f"its own data, compared by {checker}", run.reach.text()]))]
    return result


def _run_shapes(tree: Tree, example: Example, name: str, built: Built, options: Options) -> ExampleResult:
    recipe = read_recipe(tree, example, name)
    with ExitStack() as stack:
        stage = Stage(
            tree, example, recipe, built.path, Scripts(stack), options.limits, options.script_arguments, options.order
        )
        series = Series(stage, name, options.cores)
        if options.arguments is None:
            series.run_shapes(options.shape)
        else:
            series.run_given(options.arguments)
    series.runs[0].compiled = built.compiled
    series.runs[-1].gdb = gdb_command(tree, built, series.runs[-1], None) if options.debug else ""
    return ExampleResult(name, *series.judgement(), example.arch, series.runs, series.checked, series.not_checked)


def gdb_command(tree: Tree, built: Built, run: Run, folder: Path | None) -> str:
    """It stops where the model finds a fault."""
    cores = ["-ex", f"set environment CPU_MODEL_CUBE_CORES {run.cores}"] if run.cores else []
    places = [f"--directory={tree.root}", *([f"--cd={folder}"] if folder else [])]
    stops = ["-ex", "break cpu_model::abandon", "-ex", "break cpu_model::report_finding"]
    return shlex.join(["gdb", "-q", *places, *cores, *stops, "--args", str(built.path), *run.arguments])
