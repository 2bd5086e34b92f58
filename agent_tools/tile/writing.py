"""Turns the cases that the oracle passed into registered unit tests, and proves that they build and pass."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

from agent_tools.cpp.dtypes import BITS
from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.tile import gtests
from agent_tools.tile.branches import Branch
from agent_tools.tile.catalog import Catalog
from agent_tools.tile.checking import try_components
from agent_tools.tile.components import Component
from agent_tools.tile.recording import record
from agent_tools.tile.scenes import Scene
from agent_tools.tile.suite import Suite
from agent_tools.tile.testfiles import Draft, draft_of, register
from agent_tools.tile.trials import Case
from agent_tools.tile.variants import Variant
from agent_tools.workspace import progress
from agent_tools.workspace.changes import Changes
from agent_tools.workspace.parallel import thread_pool
from agent_tools.workspace.reports import Result
from agent_tools.workspace.text import counted


@dataclass
class _Work:
    checked: Result
    scenes: list[Scene]
    drafts: list[Draft] = field(default_factory=list)
    inexpressible: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    troubles: list[str] = field(default_factory=list)


def write_tests(catalog: Catalog, suite: Suite, components: list[Component]) -> tuple[list[Result], Changes]:
    works = {c: _Work(result, list(_chosen(cases))) for c, result, cases in try_components(catalog, components)}
    scenes: dict[str, list[Scene]] = defaultdict(list)
    for scene in (scene for component in components for scene in works[component].scenes):
        scenes[scene.variant.arch].append(scene)

    with thread_pool() as pool:
        progress.report(0, 2, "running the cases on the repository's stubs")
        list(pool.map(lambda some: _draft(catalog, suite, some, works), scenes.values()))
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


def _chosen(cases: list[Case]) -> Iterator[Scene]:
    """For each element width of each way to call, the first case; then any that takes a new branch."""
    seen: dict[Variant, int] = defaultdict(int)
    covered: set[tuple[str, Branch]] = set()
    leaders: dict[tuple[object, ...], Variant] = {}
    # A block of 16-bit elements is as long as a fractal is high, which hides a mix-up of the two; others lead.
    for scene, branches in sorted(cases, key=lambda case: BITS[case.scene.variant.elements[0]] in (16, 4)):
        variant = scene.variant
        leader = leaders.setdefault((variant.arch, variant.overload.line, variant.roles), variant)
        taken = {(variant.arch, branch) for branch in branches}
        # The first three cases are a tile, a whole matrix, and a tile with the layout of its whole buffer.
        if variant.thorough and (seen[variant] < (3 if variant is leader else 1) or not taken <= covered):
            seen[variant] += 1
            covered |= taken
            yield scene


def _draft(catalog: Catalog, suite: Suite, scenes: list[Scene], works: dict[Component, _Work]) -> None:
    drafts: dict[Component, Draft] = {}
    for scene, logged in zip(scenes, record(catalog, suite, scenes), strict=True):
        component, name = scene.variant.component, gtests.test_name(scene)
        if isinstance(logged, str):
            works[component].inexpressible[logged].append(name)
            continue
        if component not in drafts:
            drafts[component] = draft_of(catalog, suite, component, scene.variant.arch)
            works[component].drafts.append(drafts[component])
        drafts[component].add(name, gtests.test_case(drafts[component].fixture, scene, logged))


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
    lines += [f"the stubs cannot express {', '.join(names)}: {why}" for why, names in work.inexpressible.items()]
    if checked.verdict != "pass":
        preface = "only cases that passed on the CPU model were written; " * bool(work.drafts and not work.troubles)
        return Result(checked.name, checked.verdict, "\n".join([preface + checked.detail, *lines]))
    if work.troubles or not work.drafts:
        return Result(checked.name, "fail" if work.troubles else "blocked", "\n".join(lines))
    return Result(checked.name, "pass", "\n".join([checked.detail, *lines]))
