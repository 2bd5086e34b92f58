"""Builds an example, makes its data, runs it and gives the verdict."""

import os
import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from agent_tools.cpu_model.build import build
from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.cpu_model.generated import with_options_on
from agent_tools.cpu_model.process import Limits, Outcome, execute
from agent_tools.cpu_model.recipe import Recipe, Shape, default_arguments, parameter_names, read_recipe
from agent_tools.cpu_model.verdict import Judgement, judge, last_words, records, trouble
from agent_tools.project.layouts import EXAMPLES, PROGRAMS
from agent_tools.project.model import Example, Executable
from agent_tools.workspace.cache import scratch_folder
from agent_tools.workspace.reports import Result, Verdict
from agent_tools.workspace.tree import Tree, is_inside

_WORST_FIRST: tuple[Verdict, ...] = ("fail", "not-modelled", "blocked", "needs-input", "untried", "pass")
_MISSES_A_CORE = re.compile(r"waits for flag|needs a kernel with")

# Seeds the generators that a data script uses, so that a run repeats.
_SEEDED = """
import os, random, runpy, sys
del sys.argv[0]
sys.path[0] = os.path.dirname(sys.argv[0])
source = open(sys.argv[0], "rb").read()
random.seed(0)
if b"numpy" in source: __import__("numpy").random.seed(0)
if b"import torch" in source: __import__("torch").manual_seed(0)
runpy.run_path(sys.argv[0], run_name="__main__")
"""


@dataclass
class Run:
    """One executable's run."""

    name: str
    verdict: Verdict
    detail: str
    arguments: list[str] = field(default_factory=list)
    compiled: bool = False
    warnings: list[str] = field(default_factory=list)
    output: str = ""  # the program's, or the compiler's if the build failed


@dataclass
class ExampleResult(Result):
    arch: str
    runs: list[Run]


@dataclass(frozen=True)
class Options:
    arguments: Sequence[str] | None = None
    script_arguments: Sequence[str] | None = None
    shape: Shape = "ragged"
    limits: Limits = field(default_factory=Limits)


def run_example(tree: Tree, example: Example, options: Options | None = None) -> ExampleResult:
    """An example passes when all its executables do."""
    options = options or Options()
    if example.generators or (example.options_off and not example.executables):
        try:
            tree, example = with_options_on(tree, example, options.limits)
        except BuildFailure as failure:
            return ExampleResult(example.name, failure.verdict, failure.detail, example.arch, [])
    if example.obstacle:
        return ExampleResult(example.name, *example.obstacle, example.arch, [])
    runs = [_run_executable(tree, example, executable, options) for executable in example.executables]
    if not runs:
        return ExampleResult(example.name, "untried", "its CMake file declares no executable", example.arch, runs)
    worst = min(runs, key=lambda run: _WORST_FIRST.index(run.verdict))
    detail = worst.detail
    if worst.verdict == "pass":
        detail += f" of {example.arch}" + (f", {len(runs)} executables" if len(runs) > 1 else "")
    elif len(runs) > 1:
        detail = f"{worst.name}: {detail}"
    if worst.arguments:
        detail += f" [{shlex.join(worst.arguments)}]"
    return ExampleResult(example.name, worst.verdict, detail, example.arch, runs)


def _run_executable(tree: Tree, example: Example, executable: Executable, options: Options) -> Run:
    """The device compiler works out a kernel's type by itself, so the one in a CMake file may be too narrow."""
    run = _build_and_run(tree, example, executable, options)
    if executable.program.kernel_type != "mix" and run.verdict == "fail" and _MISSES_A_CORE.search(run.detail):
        mixed = Executable(executable.name, replace(executable.program, kernel_type="mix"))
        if not _MISSES_A_CORE.search((second := _build_and_run(tree, example, mixed, options)).detail):
            return second
    return run


def _build_and_run(tree: Tree, example: Example, executable: Executable, options: Options) -> Run:
    try:
        built = build(tree, executable.program)
    except BuildFailure as failure:
        return Run(executable.name, failure.verdict, failure.detail, compiled=True, output=failure.log)
    recipe = read_recipe(tree, example, executable.name)
    with scratch_folder() as scratch:
        stage = _Stage(tree, example, recipe, built.path, scratch, options)
        usage = execute([built.path], stage.folder, replace(options.limits, seconds=min(options.limits.seconds, 20)))
        names = [] if records(usage, "ran") else parameter_names(usage.stdout + usage.stderr, executable.name)
        choices = default_arguments(names, recipe.documented, options.shape)
        run = Run(executable.name, "needs-input", f"give its arguments after --: {' '.join(names)}")
        refused = True
        for arguments in choices if options.arguments is None else [list(options.arguments)]:
            judgement, outcome = stage.run(arguments, len(names))
            output = outcome.stdout + outcome.stderr if outcome else ""
            warnings = [record.text() for record in records(outcome, "warning", "gap")] if outcome else []
            run = Run(executable.name, *judgement, arguments, warnings=warnings, output=output)
            refused = outcome is None or not (outcome.model_log or outcome.timed_out or outcome.status < 0)
            if not refused or judgement.verdict == "blocked":
                break
        if run.verdict == "fail" and options.arguments is None and options.shape == "ragged" and not refused:
            run.detail += _only_on_tails(stage, default_arguments(names, recipe.documented, "aligned"), run, len(names))
    run.compiled = built.compiled
    return run


def _only_on_tails(stage: "_Stage", aligned: list[list[str]], failed: Run, required: int) -> str:
    worth_trying = aligned and aligned[0] != failed.arguments and "time limit" not in failed.detail
    if worth_trying and stage.run(aligned[0], required)[0].verdict == "pass":
        return f"; it passes with {shlex.join(aligned[0])}, but not with"
    return ""


class _Stage:
    """A throwaway copy of the example's folder, from which each of the usual relative paths leads to its data."""

    def __init__(
        self, tree: Tree, example: Example, recipe: Recipe, program: Path, root: Path, options: Options
    ) -> None:
        self.recipe, self.program, self.root, self.options = recipe, program, root, options
        # An example that is kept elsewhere expects to be run from among the others.
        self.folder, original = root / EXAMPLES / Path(example.name).name, root / example.folder
        self.folder.mkdir(parents=True)
        self._home = example.folder
        # Old data must not stand in for what the script fails to make.
        for path in (path for path in example.files if not recipe.script or path.endswith(".py")):
            self._staged(path).parent.mkdir(parents=True, exist_ok=True)
            self._staged(path).write_bytes(tree.read(path) or b"")
        if is_inside(example.folder, ".") and not os.path.lexists(original):
            original.parent.mkdir(parents=True, exist_ok=True)
            original.symlink_to(self.folder)
        for top in {EXAMPLES, example.folder.partition("/")[0]}:
            if not os.path.lexists(self.folder / top):
                (self.folder / top).symlink_to(root / top)
        (root / PROGRAMS).mkdir(parents=True, exist_ok=True)
        for name in {self.folder.name, *(Path(executable.name).name for executable in example.executables)}:
            (root / PROGRAMS / name).symlink_to(program)

    def run(self, arguments: list[str], required: int) -> tuple[Judgement, Outcome | None]:
        if script := self.recipe.script:
            words = self.options.script_arguments or self.recipe.script_arguments(arguments, required)
            if words is None:
                like = shlex.quote(shlex.join(self.recipe.script_line.values))
                return Judgement("needs-input", f"say what {script} should get, such as --data-args {like}"), None
            command = [sys.executable, "-B", "-c", _SEEDED, str(self._staged(script).resolve()), *words]
            made = self._execute(command)
            if missing := _missing_dependency(made, script):
                return missing, made
            if self.recipe.script_runs_program:
                return judge(made), made
            if trouble(made):
                return Judgement("fail", f"{script} made no data{last_words(made)}"), made
        outcome = self._execute([str(self.program), *arguments])
        judgement = judge(outcome)
        if judgement.verdict == "untried":
            judgement = _missing_dependency(outcome, "its comparison") or judgement
        return judgement, outcome

    def _staged(self, path: str) -> Path:
        return self.folder / os.path.relpath(path, self._home)

    def _execute(self, command: list[str]) -> Outcome:
        environment = {
            # A program may start `python3` to compare its result.
            "PATH": os.pathsep.join([os.path.dirname(sys.executable), os.environ.get("PATH", os.defpath)]),
            # torch would load torch_npu, which needs the toolkit.
            "TORCH_DEVICE_BACKEND_AUTOLOAD": "0",
        }
        return execute(command, self.folder, self.options.limits, environment)


def _missing_dependency(outcome: Outcome, who: str) -> Judgement | None:
    if module := re.search(r"ModuleNotFoundError: No module named '(\w+)", outcome.stderr):
        return Judgement("blocked", f"{who} needs the Python module {module[1]}; install it")
    if library := re.search(r"ImportError: (\S+): cannot open shared object", outcome.stderr):
        return Judgement("blocked", f"{who} needs {library[1]}, which is not installed")
    return None
