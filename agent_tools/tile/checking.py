"""Checks many components with few compiler runs, and remembers verdicts by content."""

from __future__ import annotations

import re
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from agent_tools.cpu_model.compiler import find_compiler
from agent_tools.cpu_model.toolchain import model_digest
from agent_tools.project.model import KernelType
from agent_tools.tile.catalog import Catalog
from agent_tools.tile.components import Component
from agent_tools.tile.references.families import has_reference, plans_of
from agent_tools.tile.references.trials import Choices, core_for, try_plans
from agent_tools.tile.reports import CopyResult
from agent_tools.tile.trials import Case, CopyDriver, Trial, try_variants
from agent_tools.tile.variants import NoReference, Variant, variants_of
from agent_tools.workspace import progress
from agent_tools.workspace.cache import code_stamp, digest, keep, recall
from agent_tools.workspace.parallel import core_count, thread_pool
from agent_tools.workspace.reports import Result
from agent_tools.workspace.text import counted

# Each program pays for the same headers again, so more than one for an architecture must have this many calls.
_WORTH_A_PROGRAM = 100
# Such a verdict may not last: the compiler was killed, or the error lies in another tile, which the key leaves out.
_BUILD_TROUBLE = re.compile("^the compiler |does not compile|does not link|the CPU model lacks")
_Program = Callable[[Path], dict[Component, Trial]]


def check_components(catalog: Catalog, components: list[Component]) -> list[CopyResult]:
    tools = find_compiler().identity, model_digest(), code_stamp("tile")
    keys = {component: digest(*tools, catalog.fingerprint(component)) for component in components}
    known = {component: recall("tile", key) for component, key in keys.items()}
    for component, result, cases in try_components(catalog, [c for c in components if not known[c]]):
        known[component] = [result.verdict, result.detail, _assumed(cases)]
        if result.verdict == "pass" or not _BUILD_TROUBLE.search(result.detail):
            keep("tile", keys[component], known[component])
    return [CopyResult(c.name, known[c][0], known[c][1], known[c][2], c.kind) for c in components]


def try_components(catalog: Catalog, components: list[Component]) -> Iterator[tuple[Component, Result, list[Case]]]:
    """Each with its verdict and the cases that passed."""
    copies: dict[str, dict[Component, list[Variant]]] = defaultdict(lambda: defaultdict(list))
    others: dict[tuple[str, KernelType], dict[Component, Choices]] = defaultdict(lambda: defaultdict(list))
    for component in components:
        try:
            if has_reference(component):
                for signature, plans in list(plans_of(component, catalog.symbols)):
                    others[signature.arch, core_for(plans)][component].append((signature, plans))
            else:
                for variant in variants_of(component, catalog.components, catalog.symbols):
                    copies[variant.arch][component].append(variant)
        except NoReference as reason:
            yield component, Result(component.name, "not-modelled", f"{_place(component)}: {reason}"), []

    shares = [share for work in copies.values() for share in _shares(work, core_count() // len(copies))]
    programs: list[_Program] = [partial(_try_share, catalog, share) for share in shares]
    programs += [partial(try_plans, catalog, work, core) for (_, core), work in others.items()]
    progress.report(0, len(programs), f"building {counted(len(components), 'specialization')}")
    for component, found in _trials(programs).items():
        yield component, _verdict(component, found), [case for trial in found for case in trial.passed]


def _trials(programs: list[_Program]) -> dict[Component, list[Trial]]:
    def run(program: _Program) -> dict[Component, Trial]:
        with tempfile.TemporaryDirectory() as scratch:
            return program(Path(scratch))

    trials: dict[Component, list[Trial]] = defaultdict(list)
    with thread_pool() as pool:
        for done, some in enumerate(pool.map(run, programs), 1):
            for component, trial in some.items():
                trials[component].append(trial)
            progress.report(done, len(programs), "checking tiles")
    return trials


def _shares(work: dict[Component, list[Variant]], cores: int) -> list[dict[Component, list[Variant]]]:
    total = sum(map(len, work.values()))
    shares: list[dict[Component, list[Variant]]] = [{} for _ in range(max(1, min(cores, total // _WORTH_A_PROGRAM)))]
    before = 0
    for component, variants in work.items():
        shares[before * len(shares) // total][component] = variants
        before += len(variants)
    return [share for share in shares if share]


def _try_share(catalog: Catalog, share: dict[Component, list[Variant]], scratch: Path) -> dict[Component, Trial]:
    driver = CopyDriver(catalog, [variant for variants in share.values() for variant in variants], scratch)
    return {component: try_variants(driver, variants) for component, variants in share.items()}


def _assumed(cases: list[Case]) -> list[str]:
    return list(dict.fromkeys(name for case in cases for name in case.scene.assumes))


def _verdict(component: Component, trials: list[Trial]) -> Result:
    if failures := dict.fromkeys(failure for trial in trials for failure in trial.failures):
        return Result(component.name, "fail", "\n".join(failures))
    if lacking := dict.fromkeys(reason for trial in trials for reason in trial.unmodelled):
        return Result(component.name, "not-modelled", "; ".join(lacking))
    cases = [case for trial in trials for case in trial.passed]
    if not cases:
        return Result(component.name, "untried", f"{_place(component)}: no shape meets its preconditions")
    return Result(component.name, "pass", "; ".join(_coverage(component, trials, cases)))


def _coverage(component: Component, trials: list[Trial], cases: list[Case]) -> Iterator[str]:
    """What a pass stands on, and what it leaves out."""
    branches = {branch for trial in trials for branch in trial.branches if branch.is_decision}
    missed = sorted(branches - {branch for trial in trials for branch in trial.reached})
    types = ", ".join(dict.fromkeys(case.scene.element_label for case in cases))
    reached = f", {len(branches) - len(missed)} of {len(branches)} branches" * bool(branches)
    yield f"{counted(len(cases), 'case')} on the CPU model ({types}){reached}"
    if missed:
        yield "never " + ", ".join(f"{branch.outcome} on line {branch.line}" for branch in missed)
    if component.computes:
        yield "against " + " and ".join(dict.fromkeys(one for trial in trials for one in trial.references))
    yield from dict.fromkeys(remark for trial in trials for remark in trial.remarks)
    if own := [row["family"] for row in component.stated.preconditions if row["family"] in _assumed(cases)]:
        yield f"only under the checkout's own preconditions: {', '.join(own)}"


def _place(component: Component) -> str:
    return f"{component.path}:{component.symbol.line}"
