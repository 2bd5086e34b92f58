"""Runs the experiments of tiles that have a reference in NumPy."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from agent_tools.cpp.dtypes import BITS
from agent_tools.project.model import KernelType
from agent_tools.tile.branches import Branch, path_taken
from agent_tools.tile.catalog import Catalog
from agent_tools.tile.components import Component
from agent_tools.tile.driver import Driver, Request, Routine
from agent_tools.tile.isolation import is_in_our_call, without_origin
from agent_tools.tile.preconditions import Row, holds, rows_for
from agent_tools.tile.references import elementwise, judging, values
from agent_tools.tile.references.experiment import Experiment, Plan
from agent_tools.tile.references.signature import Signature
from agent_tools.tile.traces import Trace, space_base
from agent_tools.tile.trials import ROOM, Case, Trial

# What each overload of a tile may be meant to do.
Choices = list[tuple[Signature, list[Plan]]]
_OUR_KEYS = {"bits", "refuses", "overwrites"}
_Run = list[tuple[Experiment, Trace]]


def core_for(plans: list[Plan]) -> KernelType:
    """A tile may ask which kind of core it is compiled for."""
    spaces = {buffer.space for plan in plans for one in plan.experiments[:1] for buffer in one.buffers}
    return "vec" if "UB" in spaces else "cube"


def try_plans(
    catalog: Catalog, work: Mapping[Component, Choices], core: KernelType, scratch: Path
) -> dict[Component, Trial]:
    """All are of one architecture."""
    work = {c: [(signature, list(map(_legal, plans))) for signature, plans in found] for c, found in work.items()}
    plans = [plan for choices in work.values() for _, some in choices for plan in some]
    routines = {one: _routine(one) for plan in plans for one in plan.experiments}
    driver = Driver(catalog, list(dict.fromkeys(routines.values())), scratch, core)
    trials = {component: Trial() for component in work}
    for component, choices in work.items():
        for signature, some in choices:
            _Attempt(driver, routines, signature, trials[component]).make(some)
    return trials


def _legal(plan: Plan) -> Plan:
    return plan._replace(experiments=[one for one in plan.experiments if _is_legal(one, _preconditions(plan, one))])


def _is_legal(experiment: Experiment, rows: list[Row]) -> bool:
    """It also notes in the experiment what the rows assume and allow."""
    element, bits = experiment.elements[0], BITS[experiment.elements[0]]
    sizes = experiment.sizes | {"bits": bits, "block": 256 // bits}
    # A checkout's row may be meant for a matrix copy of the same name.
    rows = [row for row in rows if not row.get("own") or holds(row, sizes) is not None or row.keys() & _OUR_KEYS]
    experiment.assumes = [row["family"] for row in rows]
    for buffer in experiment.buffers:
        buffer.writable |= any(buffer.name in row.get("overwrites", ()) for row in rows)
    return (
        all(bits in row.get("bits", [bits]) and element not in row.get("refuses", ()) for row in rows)
        and all(holds(row, sizes) is not False for row in rows)
        and all(buffer.end <= ROOM[buffer.space] for buffer in experiment.buffers)
    )


def _preconditions(plan: Plan, experiment: Experiment) -> list[Row]:
    signature, component = experiment.signature, experiment.signature.component
    facts = {
        "name": component.names,
        "does": plan.does,
        "arch": signature.arch,
        "takes": {parameter.name for parameter in signature.inputs},
        "elements": ">".join((experiment.elements[0], experiment.elements[-1])),
        "layout": set(re.findall(r"\w+Major|VectorLayout", experiment.setting)),
    }
    return rows_for(facts, component.stated)


def _routine(experiment: Experiment) -> Routine:
    signature = experiment.signature
    memories = [buffer.memory for buffer in experiment.buffers]
    text = " ".join(code.text for code in experiment.code)
    if (cores := experiment.cores) > 1:
        identity = f"auto& own = cpu_model::registers(); own.sub_block = core, own.sub_blocks = {cores};"
        share = f"{identity} {{ {text} }} AscendC::PipeBarrier<PIPE_ALL>();"
        text = f"for (int core = 0; core < {cores}; ++core) {{ {share} }}"
    return Routine(
        signature.component, signature.component, signature.overload, signature.arch, "", tuple(memories), text
    )


def _request(experiment: Experiment, routine: Routine) -> Request:
    numbers = [buffer.address for buffer in experiment.buffers]
    numbers += [number for code in experiment.code for number in code.numbers]
    loads = [(space_base(b.space) + b.address, values.to_bytes(b.before, b.element)) for b in experiment.buffers]
    return Request(routine, numbers, loads=loads)


class _Attempt:
    """Of one overload."""

    def __init__(
        self, driver: Driver, routines: Mapping[Experiment, Routine], signature: Signature, trial: Trial
    ) -> None:
        self._driver, self._routines, self._signature, self._trial = driver, routines, signature, trial
        self._path = signature.component.path

    def make(self, plans: list[Plan]) -> None:
        runs = [(plan, self._run(plan.experiments)) for plan in plans]
        plan, run = max(runs, key=lambda one: _likeness(*one)) if len(runs) > 1 else runs[0]
        self._note_unbuilt(plan, bool(run))
        if plan.guessed and _is_unlike(plan, run):
            place = f"{self._path}:{self._signature.overload.line}"
            self._trial.unmodelled.append(f"{place}: {elementwise.unknown_formula(self._signature)}")
            return
        self._trial.references.append(f"{plan.reference}{', recognized by its results' * plan.guessed}")
        self._trial.remarks += [f"{name}() is not checked" for name in self._signature.other_entries]
        self._judge(plan, self._without_refused(run))

    def _run(self, experiments: Iterable[Experiment]) -> _Run:
        built = [one for one in experiments if self._routines[one] not in self._driver.unbuilt]
        traces = self._driver.run([_request(one, self._routines[one]) for one in built])
        return list(zip(built, traces, strict=False))

    def _note_unbuilt(self, plan: Plan, any_built: bool) -> None:
        broken = [
            (one, failure) for one in plan.experiments if (failure := self._driver.unbuilt.get(self._routines[one]))
        ]
        for experiment, failure in broken:
            # An assertion of the tile's own says that it is not meant for this type or size.
            refused = (
                re.search(r"error: static[ _]assert", failure.log) and self._path in failure.log.partition("\n")[0]
            )
            if any_built and (experiment.optional or refused):
                if all(
                    one.elements != experiment.elements or self._routines[one] in self._driver.unbuilt
                    for one in plan.experiments
                ):
                    self._trial.remarks.append(f"does not compile for {experiment.element_label}")
            elif failure.verdict == "fail" and not is_in_our_call(failure.detail) and not refused:
                self._trial.failures.append(without_origin(failure.detail))
            else:
                self._trial.unmodelled.append(without_origin(failure.detail))

    def _without_refused(self, run: _Run) -> _Run:
        """Leaves out the types that were tried on trust, if an instruction refuses them and takes others."""
        served = {experiment.elements for experiment, trace in run if not trace.fault}
        refused = [one for one, _ in run if served and one.optional == "always" and one.elements not in served]
        self._trial.remarks += [f"its instructions refuse {experiment.element_label}" for experiment in refused]
        return [pair for pair in run if pair[0] not in refused]

    def _judge(self, plan: Plan, run: _Run) -> None:
        trial, marks = self._trial, self._driver.marks_of.get((self._path, self._signature.overload.line), range(0))
        trial.branches |= {self._driver.branches[mark] for mark in marks if run}
        failures: dict[str, list[tuple[Experiment, Trace, judging.Problem]]] = defaultdict(list)
        for experiment, trace in run:
            branches = frozenset(self._driver.branches[mark] for mark in trace.marks)
            trial.reached |= branches
            if trace.not_modelled:
                trial.unmodelled.append(f"{self._path}:{trace.fault_line}: {trace.fault}")
            elif not trace.fault and marks[0] not in trace.marks:
                trial.unmodelled.append(f"{experiment.element_label} selects another specialization or overload")
            elif problem := judging.judge(experiment, plan.reference, trace) or _unordered(experiment, branches):
                failures[experiment.element_label].append((experiment, trace, problem))
            else:
                trial.passed.append(Case(experiment, branches))
        if failures:
            first, *others = failures
            smallest = min(
                failures[first], key=lambda failure: sum(buffer.before.size for buffer in failure[0].buffers)
            )
            trial.failures.append(self._describe(*smallest, others))

    def _describe(self, experiment: Experiment, trace: Trace, problem: judging.Problem, also: list[str]) -> str:
        lines = [f"{self._path}:{problem.line or self._signature.overload.line}: {problem.sentence}"]
        lines.append(f"smallest case: {experiment.describe()}" + f"; {', '.join(also)} fail too" * bool(also))
        return "\n".join([*lines, *path_taken(self._driver.branches[mark] for mark in trace.marks)])


def _unordered(experiment: Experiment, branches: frozenset[Branch]) -> judging.Problem | None:
    if experiment.needs_barrier and all(branch.outcome != "barrier" for branch in branches):
        return judging.Problem(0, "skips its PipeBarrier<PIPE_M>, which a result of under 10 fractals needs")
    return None


def _is_unlike(plan: Plan, run: _Run) -> bool:
    """Whether the tile computes something else. Where every case faults, the faults are the verdict."""
    ended = [(experiment, trace) for experiment, trace in run if not trace.fault]
    differs = any(one.decisive and not judging.resembles(one, trace) for one, trace in ended)
    return bool(ended) and (differs or 2 * _likeness(plan, run)[0] <= 1)


def _likeness(plan: Plan, run: _Run) -> tuple[float, int]:
    """The share of the runs whose results look like the plan's, and the number that pass."""
    ended = [(experiment, trace) for experiment, trace in run if not trace.fault]
    alike = sum(judging.resembles(*pair) for pair in ended)
    return alike / max(len(ended), 1), sum(not judging.judge(one, plan.reference, trace) for one, trace in ended)
