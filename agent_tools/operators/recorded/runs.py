"""Runs the recording copy of an example on the CPU model, as `run` would, and keeps what each run saved."""

from __future__ import annotations

import pickle
import re
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path

from agent_tools import __version__
from agent_tools.cpu_model.build import build
from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.cpu_model.process import Limits, Outcome
from agent_tools.cpu_model.recipe import read_recipe
from agent_tools.cpu_model.scripts import Scripts
from agent_tools.cpu_model.series import Series
from agent_tools.cpu_model.shapes import SHAPES
from agent_tools.cpu_model.stage import Stage, Watch
from agent_tools.cpu_model.verdict import Judgement
from agent_tools.operators.reading.program import Unreadable
from agent_tools.operators.recorded.shapes import NOTE_ARRAYS
from agent_tools.operators.recording import Record, Records
from agent_tools.operators.targets import Target
from agent_tools.project.checkout import Checkout
from agent_tools.project.examples import choose_examples
from agent_tools.project.model import Example, Program
from agent_tools.workspace.cache import digest, made
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import Tree

_BLOCK = 16
Cases = dict[str, dict[str, float]]


class ExampleFails(Exception):
    def __init__(self, judgement: Judgement) -> None:
        self.judgement = judgement


@dataclass
class _RecordingStage(Stage):
    root: Path = Path()
    folders: dict[tuple[str, int | None], str] = field(default_factory=dict)

    def run(self, arguments: list[str], required: int, cores: int | None) -> tuple[Judgement, Outcome | None]:
        folder = self.root / self.folders.setdefault((repr(arguments), cores), str(len(self.folders)))
        folder.mkdir(exist_ok=True)
        self.watch = Watch({"CATLASS_RECORD": str(folder)})
        return super().run(arguments, required, cores)


def record(
    repo: Repo, target: Target, source: Mapping[str, str], names: dict[int, str], *, once: bool = False
) -> Records:
    """`names` are for arguments that the usage line leaves out. Raises Unreadable and ExampleFails."""
    cases: Cases | None = None if once else (target.given or {}).get("cases") or {}
    [example] = choose_examples(repo, target.example, None, None)
    programs = (one.program for one in example.executables if re.sub(r"\W", "_", one.name) == target.executable)
    if not (program := next(programs, None)):
        raise Unreadable("its CMake file does not build it")
    tree = Tree(repo.root, {path: text.encode() for path, text in source.items()})
    try:
        return _record(tree, example, target, program, names, cases)
    except ExampleFails as failure:
        # The device compiler works out a kernel's type by itself, so the one in a CMake file may be too narrow.
        if program.kernel_type == "mix" or not re.search(
            "waits for flag|needs a kernel with", failure.judgement.detail
        ):
            raise
    return _record(tree, example, target, replace(program, kernel_type="mix"), names, cases)


def _record(
    tree: Tree, example: Example, target: Target, program: Program, names: dict[int, str], cases: Cases | None
) -> Records:
    try:
        built = build(tree, program).path
    except BuildFailure as failure:
        # No spec gets around a library header that does not compile, but for the adapters, which it leaves out.
        place = failure.detail.partition(":")[0]
        if failure.verdict == "fail" and Checkout(tree).header_name(place) and "/device/" not in place:
            raise ExampleFails(Judgement("fail", failure.detail)) from failure
        raise Unreadable(f"it does not build for the CPU model: {failure.detail}") from failure
    recipe = read_recipe(tree, example, target.executable)

    def run(root: Path) -> None:
        with ExitStack() as stack:
            stage = _RecordingStage(tree, example, recipe, built, Scripts(stack, NOTE_ARRAYS), Limits(), root=root)
            (root / "records").write_bytes(pickle.dumps(_run_all(stage, target.executable, names, cases)))

    root = made(
        "records",
        digest(str(built), repr((__version__, cases, SHAPES, recipe, NOTE_ARRAYS)), *_data_files(tree, example)),
        run,
    )
    records: Records = pickle.loads((root / "records").read_bytes())
    return replace(records, names=names | records.names, root=root, program=built, kernel_type=program.kernel_type)


def _data_files(tree: Tree, example: Example) -> list[bytes]:
    return [tree.read(path) or b"" for path in sorted(example.files)]


def _run_all(stage: _RecordingStage, name: str, names: dict[int, str], cases: Cases | None) -> Records:
    """With no `cases`, at the shapes of `run`; with None, at the first of them alone."""
    series = _Series(stage, name, None)
    names = dict(sorted((names | dict(enumerate(series.usage.names))).items()))
    if cases:
        series.run_cases(cases, names)
    else:
        series.run_shapes("ragged" if cases is None else None)
        series.run_variations(names)
    verdict, detail = series.judgement()
    if verdict in ("fail", "blocked"):
        raise ExampleFails(Judgement(verdict, detail))
    if verdict != "pass":
        raise Unreadable(f"`run` says {verdict}: {detail}")
    required = len(series.usage.names)
    if cases is not None and _passes_idle(stage, series.runs[0].arguments, required):
        raise Unreadable("its own comparison also passes when no kernel runs")
    # Of the runs with the same arguments, the last has the fewest cores.
    runs = [
        Record(
            run.shape,
            stage.folders[repr(run.arguments), run.cores],
            (stage.recipe.script and stage.recipe.script_arguments(run.arguments, required)) or [],
            run.cores,
        )
        for run in {tuple(run.arguments): run for run in series.runs}.values()
    ]
    # If every group is empty, there is nothing to compare.
    runs = [run for run in runs if any(any(path.read_bytes()) for path in (stage.root / run.folder).glob("*.out"))]
    if not runs:
        raise Unreadable("its results are all zeros")
    return Records(names, runs, series.not_checked, stage.recipe)


def _passes_idle(stage: Stage, arguments: list[str], required: int) -> bool:
    idle = Stage(stage.tree, stage.example, stage.recipe, stage.program, stage.scripts, stage.limits)
    idle.watch = Watch({"CPU_MODEL_SKIP_KERNELS": "1"})
    outcome = idle.run(arguments, required, None)[1]
    said = (
        set(re.findall(r"compare (success|pass|fail|false)", f"{outcome.stdout}{outcome.stderr}".lower()))
        if outcome
        else ()
    )
    return bool(said) and set(said) <= {"success", "pass"}


class _Series(Series):
    def run_cases(self, cases: Cases, names: dict[int, str]) -> None:
        """What a case leaves out is as in the README."""
        if unknown := sorted({key for case in cases.values() for key in case}.difference(names.values())):
            known = ", ".join(names.values())
            raise UserError(f"spec: cases: the example has no argument {unknown[0]}; it has {known}")
        documented = dict.fromkeys(range(len(self.usage.names)), "") | dict(enumerate(self.usage.documented or ()))
        for label, case in cases.items():
            self.run_given([str(case.get(names.get(at, ""), word)) for at, word in documented.items()])
            self.runs[-1].shape = label

    def run_variations(self, names: dict[int, str]) -> None:
        """Where only the README's arguments are known, they are varied. What the example refuses is left out."""
        own = self.runs[0]
        if own.shape != "own" or own.verdict != "pass" or self.stage.recipe.script:
            return
        for label, vary in _VARIATIONS.items():
            words = [
                str(vary(int(word), names.get(at, ""))) if word.isdecimal() else word
                for at, word in enumerate(own.arguments)
            ]
            if all(words != run.arguments for run in self.runs):
                run, is_taken = self._first_taken([words], label, None)
                self.runs += [run] * is_taken
                self.not_checked += [] if is_taken else [f"the example runs no problem for {run.command()}"]
        if any(word.isdecimal() and int(word) and int(word) % _BLOCK == 0 for word in own.arguments):
            self.not_checked.append(f"sizes that are no multiples of {_BLOCK}, where the README's are")


def _smaller(value: int, _: str) -> int:
    """A small number may be a mode or a stride, and a multiple of the block may have to be one."""
    size = value * 3 // 4
    return value if value <= _BLOCK else size | 1 if value % _BLOCK else size // _BLOCK * _BLOCK


def _larger(value: int, _: str) -> int:
    """More tiles along the sizes in whole blocks, such as channels. The other sizes shrink, to keep the run short."""
    return value if value <= _BLOCK else value // 3 | 1 if value % _BLOCK else 2 * value + _BLOCK


def _uneven(value: int, name: str) -> int:
    """A window's height, stride and dilation then differ from those along the width."""
    if value <= _BLOCK and re.fullmatch(r"[a-z]h|\w+(?:H|_h)", name):
        return value - 1 if value > 1 else value + 1
    return _smaller(value, name)


_VARIATIONS = {"smaller": _smaller, "larger": _larger, "uneven": _uneven}
