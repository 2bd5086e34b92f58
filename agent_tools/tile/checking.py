"""Checks many components with few compiler runs, and remembers verdicts by content."""

from __future__ import annotations

import tempfile
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import as_completed
from pathlib import Path

from agent_tools.cpu_model.compiler import find_compiler
from agent_tools.cpu_model.toolchain import model_digest
from agent_tools.tile.catalog import Catalog
from agent_tools.tile.components import Component
from agent_tools.tile.driver import Driver
from agent_tools.tile.reports import CopyResult
from agent_tools.tile.trials import Case, Trial, try_variants
from agent_tools.tile.variants import NoOracle, Variant, variants_of
from agent_tools.workspace import progress
from agent_tools.workspace.cache import code_stamp, digest, keep, recall
from agent_tools.workspace.parallel import core_count, thread_pool
from agent_tools.workspace.reports import Result
from agent_tools.workspace.text import counted

# Each program pays for the same headers again, so more than one for an architecture must have this many calls.
_WORTH_A_PROGRAM = 100


def check_components(catalog: Catalog, components: list[Component]) -> list[CopyResult]:
    tools = find_compiler().identity, model_digest(), code_stamp("tile")
    keys = {component: digest(*tools, catalog.fingerprint(component)) for component in components}
    results = {c: CopyResult(c.name, *known) for c, key in keys.items() if (known := recall("tile", key))}
    for component, result, cases in try_components(catalog, [c for c in components if c not in results]):
        assumed = list(dict.fromkeys(name for case in cases for name in case.scene.variant.limits.families))
        results[component] = CopyResult(result.name, result.verdict, result.detail, assumed)
        # A compiler that crashed or was killed says nothing lasting about the code.
        if not result.detail.startswith("the compiler "):
            keep("tile", keys[component], [result.verdict, result.detail, assumed])
    return [results[component] for component in components]


def try_components(catalog: Catalog, components: list[Component]) -> Iterator[tuple[Component, Result, list[Case]]]:
    """Each with its verdict and the cases that passed."""
    by_arch: dict[str, dict[Component, list[Variant]]] = defaultdict(lambda: defaultdict(list))
    for component in components:
        try:
            for variant in variants_of(component, catalog.components, catalog.symbols):
                by_arch[variant.arch][component].append(variant)
        except NoOracle as reason:
            yield component, Result(component.name, "not-modelled", f"{_place(component)}: {reason}"), []

    trials: dict[Component, list[Trial]] = defaultdict(list)
    with thread_pool() as pool:
        shares = [share for work in by_arch.values() for share in _shares(work, core_count() // len(by_arch))]
        progress.report(0, len(shares), f"building {counted(len(components), 'specialization')}")
        for done, job in enumerate(as_completed([pool.submit(_try_share, catalog, share) for share in shares]), 1):
            for component, trial in job.result().items():
                trials[component].append(trial)
            progress.report(done, len(shares), "checking copies")
    for component, found in trials.items():
        yield component, _verdict(component, found), [case for trial in found for case in trial.passed]


def _shares(work: dict[Component, list[Variant]], cores: int) -> list[dict[Component, list[Variant]]]:
    total = sum(map(len, work.values()))
    shares: list[dict[Component, list[Variant]]] = [{} for _ in range(max(1, min(cores, total // _WORTH_A_PROGRAM)))]
    before = 0
    for component, variants in work.items():
        shares[before * len(shares) // total][component] = variants
        before += len(variants)
    return [share for share in shares if share]


def _try_share(catalog: Catalog, share: dict[Component, list[Variant]]) -> dict[Component, Trial]:
    with tempfile.TemporaryDirectory() as scratch:
        driver = Driver(catalog, [variant for variants in share.values() for variant in variants], Path(scratch))
        return {component: try_variants(driver, variants) for component, variants in share.items()}


def _verdict(component: Component, trials: list[Trial]) -> Result:
    if failures := dict.fromkeys(failure for trial in trials for failure in trial.failures):
        return Result(component.name, "fail", "\n".join(failures))
    if lacking := dict.fromkeys(reason for trial in trials for reason in trial.unmodelled):
        return Result(component.name, "not-modelled", "; ".join(lacking))
    cases = [case for trial in trials for case in trial.passed]
    if not cases:
        return Result(component.name, "untried", f"{_place(component)}: no shape meets its preconditions")
    branches = {branch for trial in trials for branch in trial.branches if branch.outcome != "entered"}
    missed = sorted(branches - {branch for trial in trials for branch in trial.reached})
    types = ", ".join(dict.fromkeys(case.scene.variant.element_label for case in cases))
    detail = f"{counted(len(cases), 'case')} on the CPU model ({types})"
    if branches:
        detail += f", {len(branches) - len(missed)} of {len(branches)} branches"
    if missed:
        detail += "; never " + ", ".join(f"{branch.outcome} on line {branch.line}" for branch in missed)
    return Result(component.name, "pass", detail)


def _place(component: Component) -> str:
    return f"{component.path}:{component.symbol.line}"
