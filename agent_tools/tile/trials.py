"""Tries one component: its shapes until every branch is reached, and the smallest shape of each failure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from agent_tools.cpp.dtypes import BITS
from agent_tools.tile import calls, oracle, pictures, shapes, tags
from agent_tools.tile.branches import Branch, path_taken
from agent_tools.tile.catalog import Catalog
from agent_tools.tile.driver import Driver, Request, Routine
from agent_tools.tile.isolation import is_in_our_call, without_origin
from agent_tools.tile.references.experiment import Experiment
from agent_tools.tile.scenes import Scene, scene_of
from agent_tools.tile.shapes import Frame, Shape
from agent_tools.tile.traces import Trace
from agent_tools.tile.variants import Variant

_KB = 1024
# The smaller of the two architectures' sizes. L1 keeps its top for scales.
ROOM = {"L1": 384 * _KB, "L0A": 60 * _KB, "L0B": 60 * _KB, "L0C": 128 * _KB, "UB": 192 * _KB, "BT": _KB, "FP": 2 * _KB}
ROOM |= {"UB1": ROOM["UB"], "GM": 1 << 29}
_RANDOM_ROUNDS = (8, 40)
_ANY_SHAPE = Shape((64, 64), Frame(size=(64, 64)), Frame(size=(64, 64)))


class Case(NamedTuple):
    scene: Scene | Experiment
    branches: frozenset[Branch]


@dataclass
class Trial:
    """What trying a component on one architecture showed."""

    passed: list[Case] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    unmodelled: list[str] = field(default_factory=list)
    references: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)  # what a pass leaves out
    branches: set[Branch] = field(default_factory=set)
    reached: set[Branch] = field(default_factory=set)
    failed: dict[Variant, Shape] = field(default_factory=dict)


class CopyDriver(Driver):
    """Runs scenes, on tagged data."""

    def __init__(self, catalog: Catalog, variants: list[Variant], scratch: Path) -> None:
        self.routines = {variant: _routine(variant) for variant in variants}
        super().__init__(catalog, list(dict.fromkeys(self.routines.values())), scratch)

    def play(self, scenes: Sequence[Scene], shifts: Sequence[int] = (0,)) -> list[Trace]:
        requests = []
        for scene in scenes:
            tensors = calls.tensors_of(scene)
            numbers = [tensor.address for tensor in tensors]
            numbers += [number for code in calls.statements(scene, tensors) for number in code.numbers]
            source = tags.TABLES.index(tags.source_table(scene.variant))
            other = tags.TABLES.index("scales") if scene.src.space == "L0C" else source
            requests += [Request(self.routines[scene.variant], numbers, (other, source), shift) for shift in shifts]
        return self.run(requests)


def _routine(variant: Variant) -> Routine:
    scene = scene_of(variant, _ANY_SHAPE)
    tensors = calls.tensors_of(scene)
    memories = tuple(tensor.memory for tensor in tensors)
    aliases, text = " ".join(calls.aliases(variant)), " ".join(code.text for code in calls.statements(scene, tensors))
    return Routine(variant.component, variant.worker, variant.overload, variant.arch, aliases, memories, text)


def try_variants(driver: CopyDriver, variants: list[Variant]) -> Trial:
    trial = Trial()
    for variant in variants:
        # A four-bit type that the copy does not name is tried on trust, and the library is free to reject it.
        on_trust = BITS[variant.elements[0]] == 4 and variant.elements[0] not in variant.worker.text
        if (failure := driver.unbuilt.get(driver.routines[variant])) and not on_trust:
            is_theirs = failure.verdict == "fail" and not is_in_our_call(failure.detail)
            (trial.failures if is_theirs else trial.unmodelled).append(without_origin(failure.detail))
    variants = [variant for variant in variants if driver.routines[variant] not in driver.unbuilt]
    trial.branches = {driver.branches[mark] for variant in variants for mark in _marks(driver, variant)}
    _run(driver, trial, ((variant, shapes.planned(variant)) for variant in variants))
    for number in _RANDOM_ROUNDS:
        if trial.branches - trial.reached and not trial.failed:
            _run(driver, trial, ((v, shapes.at_random(v, number)) for v in variants if v.thorough))
    by_overload: dict[tuple[int, str], list[Variant]] = defaultdict(list)
    for variant in trial.failed:
        by_overload[variant.overload.line, variant.kinds[0]].append(variant)
    for first, *others in by_overload.values():
        also = [label for label in dict.fromkeys(v.element_label for v in others) if label != first.element_label]
        trial.failures.append(_describe(driver, first, trial.failed[first], also))
    return trial


def _marks(driver: CopyDriver, variant: Variant) -> range:
    return driver.marks_of[variant.worker.path, variant.overload.line]


def _scenes(variant: Variant, tried: Iterable[Shape]) -> list[Scene]:
    scenes = (scene_of(variant, shape) for shape in tried)
    return [scene for scene in scenes if all(side.end <= ROOM[side.space] for side in (scene.src, scene.dst))]


def _run(driver: CopyDriver, trial: Trial, plan: Iterable[tuple[Variant, list[Shape]]]) -> None:
    scenes = [scene for variant, tried in plan for scene in _scenes(variant, tried)]
    for scene, trace in zip(scenes, driver.play(scenes), strict=False):
        variant = scene.variant
        branches = frozenset(driver.branches[mark] for mark in trace.marks)
        trial.reached |= branches
        if trace.not_modelled:
            trial.unmodelled.append(f"{variant.worker.path}:{trace.fault_line}: {trace.fault}")
        elif not trace.ended_program and _marks(driver, variant)[0] not in trace.marks:
            trial.unmodelled.append(f"{variant.element_label} selects another specialization or overload")
        elif oracle.judge(scene, trace):
            trial.failed.setdefault(variant, scene.shape)
        else:
            trial.passed.append(Case(scene, branches))


def _first_failure(driver: CopyDriver, scenes: list[Scene]) -> tuple[Scene, Trace] | None:
    results = zip(scenes, driver.play(scenes), strict=False)
    return next((result for result in results if not result[1].not_modelled and oracle.judge(*result)), None)


def _smallest(driver: CopyDriver, scene: Scene) -> Scene:
    """Lowers each number of a failing shape in turn, for as long as it still fails."""
    variant, seen = scene.variant, {scene.shape}
    for _ in range(3):
        before = scene.shape
        for step in range(len(list(shapes.smaller(before)))):
            fitted = shapes.fitted(variant, list(shapes.smaller(scene.shape))[step])
            fresh = [shape for shape in fitted if shape not in seen]
            seen.update(fresh)
            if found := _first_failure(driver, _scenes(variant, fresh)):
                scene = found[0]
                if found[1].ended_program:
                    return scene
        if scene.shape == before:
            break
    return scene


def _describe(driver: CopyDriver, variant: Variant, shape: Shape, also: list[str]) -> str:
    scene = _smallest(driver, scene_of(variant, shape))
    traces = driver.play([scene], pictures.SHIFTS)
    problem = oracle.judge(scene, traces[0]) or oracle.Problem("unsteady")
    line, sentence, picture = pictures.explain(scene, problem, traces)
    lines = [f"{variant.worker.path}:{line or variant.overload.line}: {sentence}"]
    lines.append(f"smallest case: {scene.describe()}" + (f"; {', '.join(also)} fail too" if also else ""))
    return "\n".join([*lines, *path_taken(driver.branches[mark] for mark in traces[0].marks), *picture])
