"""Runs one built program at each shape, and says what the runs covered."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field

from agent_tools.cpu_model.arguments import Usage
from agent_tools.cpu_model.coverage import Reach, reach_of
from agent_tools.cpu_model.findings import Finding
from agent_tools.cpu_model.process import Outcome
from agent_tools.cpu_model.recipe import parameter_names
from agent_tools.cpu_model.shapes import FEW_CORES, Shape, ShapeName, cube_cores, shapes_for
from agent_tools.cpu_model.stage import Stage
from agent_tools.cpu_model.verdict import (
    NO_DATA,
    Judgement,
    findings,
    had_nothing_to_do,
    is_refusal,
    printed,
    records,
    warnings,
)
from agent_tools.workspace.reports import Verdict
from agent_tools.workspace.text import counted

WORST_FIRST: tuple[Verdict, ...] = ("fail", "not-modelled", "blocked", "needs-input", "untried", "pass")
_KEPT_LINES = 200
_OWN, _GIVEN = "own", "given"
_CONSTANT = "the addresses in one input: its elements are all equal, so a wrong one gives the same result"
_PURPOSES = {_OWN: "the example's own arguments", _GIVEN: "the given arguments"}
_ASKS_FOR_ARGUMENTS = re.compile(r"usage|argument|\bargs\b|参数|用法|\[[a-z]\w*\]", re.IGNORECASE)


@dataclass
class Run:
    """One executable's run with one list of arguments."""

    name: str
    verdict: Verdict
    detail: str
    arguments: list[str] = field(default_factory=list)
    compiled: bool = False
    warnings: list[str] = field(default_factory=list)
    output: str = ""  # the program's, or the compiler's if the build failed
    shape: str = ""
    cores: int | None = None  # the cube cores that the program was told of, if not the chip's
    reach: Reach = field(default_factory=Reach)
    findings: list[Finding] = field(default_factory=list)  # about synchronization
    printed: list[str] = field(default_factory=list)  # by its kernels
    wrong: list[str] = field(default_factory=list)  # where the wrong numbers are, and who wrote them
    gdb: str = ""

    def read(self, outcome: Outcome) -> None:
        self.output, self.reach = outcome.stdout + outcome.stderr, reach_of(outcome)
        self.warnings, self.findings = [*warnings(outcome, "gap"), *outcome.doubts], findings(outcome)
        self.printed, self.wrong = printed(outcome), list(outcome.wrong)
        if (left := len(self.printed) - _KEPT_LINES) > 0:
            self.printed[_KEPT_LINES:] = [f"and {counted(left, 'more line')}; print on fewer cores"]

    def command(self) -> str:
        """What repeats this run, after the example's name."""
        cores = f"--cores {self.cores} -- " if self.cores else ""
        return f"[{cores}{shlex.join(self.arguments)}]" if self.arguments else cores and f"[--cores {self.cores}]"


class Series:
    def __init__(self, stage: Stage, name: str, cores: int | None) -> None:
        self.stage, self.name, self.cores = stage, name, cores
        self.runs: list[Run] = []
        self.checked: list[str] = []
        self.not_checked: list[str] = []
        said = stage.without_arguments()
        names = [] if records(said, "ran") else parameter_names(said.stdout + said.stderr, name) or stage.recipe.names
        self.usage = Usage(names, stage.recipe.documented, stage.recipe.readme)
        self.shapes = [] if stage.recipe.ties_sizes else shapes_for({axis for axis in self.usage.axes if axis})

    def run_given(self, arguments: Sequence[str]) -> None:
        self._keep(self._first_taken([list(arguments)], _GIVEN, self.cores)[0], _PURPOSES[_GIVEN])

    def run_shapes(self, only: ShapeName | None) -> None:
        """One fault may hide another that a later shape shows, so a failure does not end the series."""
        chosen = [shape for shape in self.shapes if only in (None, shape.name)]
        if only and not chosen:
            self.not_checked.append(f"{only}: the example's arguments have no place for its sizes")
        # Data that is set by hand fits one list of arguments.
        for shape in chosen[: 1 if self.stage.script_arguments else None]:
            self._run_shape(shape)
            if any(run.verdict == "blocked" for run in self.runs):
                break
        if not self.runs:
            self._run_own()

    def judgement(self) -> Judgement:
        worst = min(self.runs, key=lambda run: WORST_FIRST.index(run.verdict))
        if worst.verdict == "pass":
            return Judgement("pass", f"{worst.detail} of {self.stage.example.arch} {self._extent()}".strip())
        # A fault that needs a tail, or a second tile, is easier to find when one knows that.
        passed = [run for run in self.runs if run.shape == "aligned" and run.verdict == "pass"]
        hint = f"; it passes with {shlex.join(passed[0].arguments)}, but not with" if passed else ""
        return Judgement(worst.verdict, f"{worst.detail}{hint} {worst.command()}".strip())

    def _extent(self) -> str:
        names = {run.shape for run in self.runs}
        if names == {_OWN}:
            return f"with its own arguments only {self.runs[0].command()}" if self.runs[0].arguments else ""
        extent = f"at {counted(len(names), 'shape')}" if len(names) > 1 else self.runs[0].command()
        return f"{extent}; {len(self.not_checked)} not checked" if self.not_checked else extent

    def _run_shape(self, shape: Shape) -> None:
        run, taken = self._first_taken(self.usage.choices(shape), shape.name, self.cores or shape.cores)
        if taken and self._has_fixed_blocks(run):
            shape = shape.on_whole_chip(self.stage.example.arch)
            run, taken = self._first_taken(self.usage.choices(shape), shape.name, None)
        if not taken:
            is_refused = run.verdict in ("fail", "blocked")
            why = f"the example runs no problem for {run.command()}" if is_refused else run.detail
            self.not_checked.append(f"{shape.purpose}: {why}")
            return
        is_exact = self.usage.is_exactly(shape, run.arguments)
        purpose = shape.purpose if is_exact else f"the nearest to {shape.name} that the example takes"
        self._keep(run, purpose)
        # Its tiles may be larger than the shape reckons with, or its groups may leave rows out.
        if _falls_short(run, shape) and run.cores and run.reach.asked_for_cores and not self.cores:
            alone, taken = self._first_taken([run.arguments], shape.name, 1)
            if taken:
                self._keep(run := alone, purpose)
        if _falls_short(run, shape):
            most = run.reach.pieces
            self.not_checked.append(f"{shape.tiles_on_a_core} tiles on a core: {run.command()} gave at most {most}")

    def _has_fixed_blocks(self, run: Run) -> bool:
        """Whether the program ignored the few cores, so that only a larger problem gives each several tiles."""
        if run.verdict != "pass" or self.cores or not run.cores:
            return False
        is_constant = all(earlier.reach.blocks == run.reach.blocks for earlier in self.runs[:1])
        return is_constant and 2 * FEW_CORES < run.reach.blocks <= 2 * cube_cores(self.stage.example.arch)

    def _run_own(self) -> None:
        """With no sizes to choose, fewer cores are the one way to make a core use its buffers again."""
        run, taken = self._first_taken(self.usage.own_arguments() or self._refused_choice(), _OWN, self.cores)
        if not taken and run.verdict == "fail" and not run.arguments and _ASKS_FOR_ARGUMENTS.search(run.output):
            run.verdict, run.detail = "needs-input", f"give its arguments after --; with none it {run.detail}"
        self._keep(run, _PURPOSES[_OWN])
        if run.verdict == "pass" and not self.cores and run.reach.asked_for_cores:
            again, taken = self._first_taken([run.arguments], _OWN, FEW_CORES)
            if taken:
                self._keep(again, _PURPOSES[_OWN])

    def _refused_choice(self) -> list[list[str]]:
        """Arguments that the example has refused, so that the verdict has its reason."""
        return self.usage.choices(self.shapes[0])[:1] if self.shapes else []

    def _first_taken(self, choices: list[list[str]], shape: str, cores: int | None) -> tuple[Run, bool]:
        """The run with the first arguments that the example does not refuse, or else with the last."""
        run = Run(self.name, "needs-input", f"give its arguments after --: {' '.join(self.usage.names)}")
        for arguments in choices:
            judgement, outcome = self.stage.run(arguments, len(self.usage.names), cores)
            run = Run(self.name, *judgement, arguments, shape=shape, cores=cores)
            if outcome:
                run.read(outcome)
                # A program that deals the rows out evenly may leave every group empty.
                is_idle = shape in ("empty_groups", "empty_k") and had_nothing_to_do(outcome)
                is_blocked = judgement.verdict == "blocked" and NO_DATA not in judgement.detail
                if is_blocked or not (is_idle or is_refusal(outcome)):
                    return run, True
        return run, False

    def _keep(self, run: Run, purpose: str) -> None:
        self.runs.append(run)
        if run.verdict == "pass":
            if run.reach.constant_inputs and _CONSTANT not in self.not_checked:
                self.not_checked.append(_CONSTANT)
            what = " ".join(filter(None, [purpose, run.command()]))
            self.checked.append(f"{what}: {run.reach.text()}" if run.reach.text() else what)


def _falls_short(run: Run, shape: Shape) -> bool:
    return run.verdict == "pass" and 0 < run.reach.pieces < shape.tiles_on_a_core
