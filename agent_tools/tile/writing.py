"""Turns the cases that the oracle passed into registered unit tests, and proves that they build and pass."""

from __future__ import annotations

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from agent_tools.cpp.dtypes import BITS
from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.tile import gtests
from agent_tools.tile.branches import Branch
from agent_tools.tile.cases import UnitCase, unit_case
from agent_tools.tile.catalog import Catalog
from agent_tools.tile.checking import try_components
from agent_tools.tile.components import Component
from agent_tools.tile.recording import record
from agent_tools.tile.references.experiment import Experiment
from agent_tools.tile.scenes import Scene
from agent_tools.tile.suite import Suite
from agent_tools.tile.testfiles import Draft, draft_of, register
from agent_tools.tile.trials import Case
from agent_tools.workspace import progress
from agent_tools.workspace.changes import Changes
from agent_tools.workspace.parallel import thread_pool
from agent_tools.workspace.reports import Result
from agent_tools.workspace.text import counted


class _Way(NamedTuple):
    """To call a tile."""

    arch: str
    call: tuple[object, ...]
    elements: tuple[str, ...]
    kinds: tuple[str, ...] = ()
    thorough: bool = True


@dataclass
class _Work:
    checked: Result
    cases: list[UnitCase]
    drafts: list[Draft] = field(default_factory=list)
    inexpressible: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    troubles: list[str] = field(default_factory=list)


def write_tests(catalog: Catalog, suite: Suite, components: list[Component]) -> tuple[list[Result], Changes]:
    works = {c: _Work(result, list(_chosen(cases))) for c, result, cases in try_components(catalog, components)}
    by_arch: dict[str, list[UnitCase]] = defaultdict(list)
    for case in (case for component in components for case in works[component].cases):
        by_arch[case.arch].append(case)

    with thread_pool() as pool:
        progress.report(0, 2, "running the cases on the repository's stubs")
        list(pool.map(lambda some: _draft(catalog, suite, some, works), by_arch.values()))
        by_entry: dict[tuple[str, str], list[tuple[_Work, Draft]]] = defaultdict(list)
        for component in components:
            for draft in works[component].drafts:
                by_entry[draft.entry, draft.arch].append((works[component], draft))
        progress.report(1, 2, "building the tests")
        list(pool.map(lambda drafts: _verify(suite, drafts), by_entry.values()))

    sound = [draft for component in components if not works[component].troubles for draft in works[component].drafts]
    changes = Changes(suite.repo.root)
    for path, data in register(suite, sound, catalog.archs).items():
        changes.put(path, suite.tree.read(path), data)
    return [_result(works[component]) for component in components], changes


def _chosen(cases: list[Case]) -> Iterator[UnitCase]:
    """For each element width of each way to call, the first case; then any that takes a new branch."""
    seen: Counter[object] = Counter()
    covered: set[tuple[str, Branch]] = set()
    leaders: dict[object, object] = {}
    # A block of 16-bit elements is as long as a fractal is high, which hides a mix-up of the two; others lead.
    for scene, branches in sorted(cases, key=lambda case: BITS[_way(case.scene).elements[0]] in (16, 4)):
        way = _way(scene)
        taken = {(way.arch, branch) for branch in branches}
        # The first three cases of a copy are a tile, a whole matrix, and a tile with the layout of its whole buffer.
        wanted = 3 if leaders.setdefault((way.arch, way.call), way) == way else 1
        if way.thorough and (seen[way] < wanted or not taken <= covered):
            seen[way] += 1
            covered |= taken
            yield unit_case(scene)


def _way(scene: Scene | Experiment) -> _Way:
    if isinstance(scene, Experiment):
        return _Way(scene.signature.arch, (scene.signature.overload.line,), scene.elements)
    variant = scene.variant
    return _Way(variant.arch, (variant.overload.line, variant.roles), variant.elements, variant.kinds, variant.thorough)


def _draft(catalog: Catalog, suite: Suite, cases: list[UnitCase], works: dict[Component, _Work]) -> None:
    drafts: dict[Component, Draft] = {}
    for case, logged in zip(cases, record(catalog, suite, cases), strict=True):
        component = case.component
        if isinstance(logged, str):
            works[component].inexpressible[logged].append(case.name)
            continue
        if component not in drafts:
            drafts[component] = draft_of(catalog, suite, component, case.arch)
            works[component].drafts.append(drafts[component])
        drafts[component].add(case.name, gtests.test_case(drafts[component].fixture, case, logged))


def _verify(suite: Suite, drafts: list[tuple[_Work, Draft]]) -> None:
    """Builds the file that includes the drafts, with the tests that it already has."""
    entry, arch = drafts[0][1].entry, drafts[0][1].arch
    overlay = register(suite, [draft for _, draft in drafts], [arch])
    try:
        printed = suite.run(entry, arch, overlay, ["--gtest_color=no", "--gtest_filter=*PlacementTest.*"], gtest=True)
    except BuildFailure as failure:
        for work, _ in drafts:
            work.troubles.append(f"{posixpath.basename(entry)} does not build for {arch}: {failure.detail}")
        return
    for work, draft in drafts:
        ran = re.findall(rf"\[ +(RUN|OK) +\] {draft.fixture}\.(\w+)", printed)
        draft.passed = {name for state, name in ran if state == "OK"}
        if failed := sorted(({name for _, name in ran} | set(draft.added)) - draft.passed):
            remedy = "" if set(failed) & set(draft.added) else "; if the change is meant, delete them and write again"
            work.troubles.append(f"{draft.path}: {', '.join(failed)} did not pass{remedy}")


def _result(work: _Work) -> Result:
    checked = work.checked
    lines = [
        f"{draft.path}: {counted(len(draft.passed), 'test')} built and passed on the stubs, {len(draft.added)} new"
        for draft in sorted(work.drafts, key=lambda draft: draft.path)
    ]
    lines = [*work.troubles, "nothing was written"] if work.troubles else lines
    lines += [
        f"the stubs cannot express {', '.join(dict.fromkeys(names))}: {why}"
        for why, names in work.inexpressible.items()
    ]
    if checked.verdict != "pass":
        preface = "only cases that passed on the CPU model were written; " * bool(work.drafts and not work.troubles)
        return Result(checked.name, checked.verdict, "\n".join([preface + checked.detail, *lines]))
    if work.troubles or not work.drafts:
        return Result(checked.name, "fail" if work.troubles else "blocked", "\n".join(lines))
    return Result(checked.name, "pass", "\n".join([checked.detail, *lines]))
