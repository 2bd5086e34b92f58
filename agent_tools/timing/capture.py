"""Runs an example under the recorder."""

import shlex
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from agent_tools.cpu_model.arguments import Usage
from agent_tools.cpu_model.build import Built
from agent_tools.cpu_model.process import Outcome
from agent_tools.cpu_model.recipe import Recipe, read_recipe
from agent_tools.cpu_model.runner import ExampleResult, Options, follows_steps, run_example, steps_of
from agent_tools.cpu_model.scripts import Scripts
from agent_tools.cpu_model.self_check import SelfCheck
from agent_tools.cpu_model.series import Series
from agent_tools.cpu_model.stage import Stage, Watch, missing_dependency
from agent_tools.cpu_model.steps import Manual, Steps
from agent_tools.cpu_model.verdict import Judgement, Record, records
from agent_tools.project.model import Example
from agent_tools.timing.programs import recorder
from agent_tools.timing.recording import Recording, read_recording
from agent_tools.workspace.tree import Tree

# A data script's large products are its reference result, which nothing will look at.
_WITHOUT_LARGE_PRODUCTS = """
def _spare(module, *names):
    for name in names:
        def product(a, b, *more, _real=getattr(module, name), **options):
            shapes = [getattr(operand, "shape", ()) for operand in (a, b)]
            if more or list(map(len, shapes)) != [2, 2] or a.shape[0] * a.shape[1] * b.shape[1] < 1 << 31:
                return _real(a, b, *more, **options)
            return module.zeros((a.shape[0], b.shape[1]), dtype=options.get("dtype") or a.dtype)
        setattr(module, name, product)
with open(__import__("sys").argv[1], "rb") as _script:
    _text = _script.read()
if b"numpy" in _text: _spare(__import__("numpy"), "matmul", "dot")
if b"import torch" in _text: _spare(__import__("torch"), "matmul", "mm")
"""
# These take addresses from their data, so one of them may fail only because earlier arithmetic was skipped.
_INDEXED = ("gather", "scatter")


@dataclass(frozen=True)
class Depth:
    """How much of the program really runs."""

    values: bool = False  # all the arithmetic
    to_the_end: bool = False  # or else up to the first copy of a result to the host
    checked_bytes: int = 0  # without `values`: how much of the first work runs, for the race checker to see


@dataclass
class Capture:
    judgement: Judgement  # `pass` means only that there is a recording, and may name a harmless race
    runnable: "Runnable | None" = None
    recording: Recording | None = None
    arguments: list[str] = field(default_factory=list)
    said: list[Record] = field(default_factory=list)  # by the probes of `tune`
    log: str = ""  # of a build that failed


def capture(tree: Tree, example: Example, options: Options, folder: Path, depth: Depth | None = None) -> Capture:
    """Builds the example as `run` does. The recording lies in `folder`."""
    captures: list[Capture] = []

    def record(tree: Tree, example: Example, name: str, built: Built, manual: Manual) -> ExampleResult:
        captures.append(Runnable(tree, example, name, built, manual, options).capture(folder, depth or Depth()))
        return ExampleResult(name, *captures[-1].judgement, example.arch)

    result = run_example(tree, example, replace(options, instead=record))
    if captures:
        return captures[-1]
    return Capture(Judgement(result.verdict, result.detail), log="".join(run.output for run in result.runs))


@dataclass
class Runnable:
    tree: Tree
    example: Example
    name: str
    built: Built
    manual: Manual
    options: Options

    def capture(self, folder: Path, depth: Depth) -> Capture:
        """Where the kernel's control flow needs values, they are computed."""
        (taken,) = self.captures(folder, depth, [{}])
        return taken

    def captures(self, folder: Path, depth: Depth, environments: Iterable[Mapping[str, str]]) -> Iterator[Capture]:
        """Each recording takes the place of the one before."""
        with ExitStack() as stack:
            scripts = Scripts(stack, _watch(folder, depth, {}).before_script)
            for settings in environments:
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir(parents=True)
                judgement, outcome = self._start(scripts, _watch(folder, depth, settings))
                if not depth.values and outcome and _needs_values(folder, outcome):
                    yield from self.captures(folder, replace(depth, values=True), [settings])
                elif self.has_steps and not depth.values and outcome and missing_dependency(outcome, ""):
                    yield self._without_data(folder, _watch(folder, depth, settings)) or Capture(judgement, self)
                else:
                    yield self._read(folder, judgement, outcome)

    def _without_data(self, folder: Path, watch: Watch) -> Capture | None:
        """A kernel that never looks at a value issues the same instructions when its data script cannot run."""
        judgement, outcome = self._by_steps(
            replace(steps_of(self.example, self.manual, self.options), before=()), watch
        )
        taken = self._read(folder, judgement, outcome)
        if not taken.recording or _needs_values(folder, outcome):
            return None
        looks = any(form.pipe == "scalar" and form.piece_bytes for form in taken.recording.forms)
        return None if looks else taken

    def _read(self, folder: Path, judgement: Judgement, outcome: Outcome | None) -> Capture:
        # The program's own comparison says nothing here, so only the model's faults count.
        faults, recording = _faults(outcome) if outcome else [], read_recording(folder)
        # A kernel that only loads, to measure that, has no result for a race on the chip to change.
        only_loads = recording and not any(buffer.written for buffer in recording.buffers)
        harmless = [fault for fault in faults if only_loads and fault.details and fault.finding().memory]
        if outcome and recording and faults == harmless:
            races = "; ".join(dict.fromkeys(fault.text() for fault in harmless))
            return Capture(Judgement("pass", races), self, recording, self.arguments, records(outcome, "knob"))
        if fault := next((fault for fault in faults if fault not in harmless), None):
            judgement = Judgement("fail" if fault.kind == "fail" else "not-modelled", fault.text())
        elif len(self.arguments) < len(self.usage.names):
            judgement = Judgement("needs-input", f"give its arguments after --: {' '.join(self.usage.names)}")
        command = f" [{shlex.join(self.arguments)}]" if self.arguments else ""
        return Capture(judgement._replace(detail=judgement.detail + command), self, None, self.arguments)

    @cached_property
    def has_steps(self) -> bool:
        return follows_steps(self.example, self.name, self.manual)

    @cached_property
    def arguments(self) -> list[str]:
        """The user's, or else the README's."""
        if self.has_steps:
            return list(steps_of(self.example, self.manual, self.options).arguments)
        return list((self._recipe.documented or ()) if self.options.arguments is None else self.options.arguments)

    @cached_property
    def usage(self) -> Usage:
        with ExitStack() as stack:
            stage = self._stage(Scripts(stack), Watch())
            return Usage((), None) if self.has_steps else Series(stage, self.name, self.options.cores).usage

    @cached_property
    def _recipe(self) -> Recipe:
        return read_recipe(self.tree, self.example, self.name)

    def _stage(self, scripts: Scripts, watch: Watch) -> Stage:
        limits, words = self.options.limits, self.options.script_arguments
        return Stage(self.tree, self.example, self._recipe, self.built.path, scripts, limits, words, watch=watch)

    def _start(self, scripts: Scripts, watch: Watch) -> tuple[Judgement, Outcome | None]:
        if self.has_steps:
            return self._by_steps(steps_of(self.example, self.manual, self.options), watch)
        required = len(self.usage.names) if self._recipe.script and self.arguments else 0
        return self._stage(scripts, watch).run(self.arguments, required, self.options.cores)

    def _by_steps(self, steps: Steps, watch: Watch) -> tuple[Judgement, Outcome]:
        limits, cores = self.options.limits, self.options.cores
        return SelfCheck(self.tree, self.example, steps, self.built.path, limits, cores, watch=watch).run()


def _faults(outcome: Outcome) -> list[Record]:
    """Without those about the result that the host copied."""
    return [record for record in records(outcome, "fail", "not-modelled") if not record.message.startswith("wrote NaN")]


def _needs_values(folder: Path, outcome: Outcome) -> bool:
    stops = [fault for fault in _faults(outcome) if not fault.details]
    if (folder / "stale-registers").exists() and any(fault.core.startswith("vector") for fault in stops):
        return True
    failed = " ".join(fault.instruction.lower() for fault in _faults(outcome))
    return (folder / "needs-values").exists() or any(word in failed for word in _INDEXED)


def _watch(folder: Path, depth: Depth, settings: Mapping[str, str]) -> Watch:
    own = {
        "CPU_MODEL_OBSERVER": str(recorder()),
        "CPU_MODEL_RECORDING": str(folder),
        "CPU_MODEL_RECORD_VALUES": str(int(depth.values)),
        "CPU_MODEL_RECORD_TO_THE_END": str(int(depth.to_the_end)),
        "CPU_MODEL_RECORD_CHECKED": str(depth.checked_bytes),
    }
    return Watch({**own, **settings}, "" if depth.values else _WITHOUT_LARGE_PRODUCTS)
