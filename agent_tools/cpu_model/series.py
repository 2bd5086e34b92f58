"""Runs one built program at each shape, until one fails, and says what the runs covered."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field

from agent_tools.cpu_model.arguments import Usage
from agent_tools.cpu_model.coverage import Reach, reach_of
from agent_tools.cpu_model.findings import Finding
from agent_tools.cpu_model.process import Outcome
from agent_tools.cpu_model.recipe import parameter_names
from agent_tools.cpu_model.shapes import FEW_CORES, Shape, ShapeName, shapes_for
from agent_tools.cpu_model.stage import Stage
from agent_tools.cpu_model.verdict import findings, records, warnings
from agent_tools.workspace.reports import Verdict
from agent_tools.workspace.text import counted

_OWN, _GIVEN = "own", "given"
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

    def read(self, outcome: Outcome) -> None:
        self.output, self.reach = outcome.stdout + outcome.stderr, reach_of(outcome)
        self.warnings, self.findings = warnings(outcome, "gap"), findings(outcome)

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

    def run_given(self, arguments: Sequence[str]) -> None:
        self._keep(self._first_taken([list(arguments)], _GIVEN, self.cores)[0], _PURPOSES[_GIVEN])

    def run_shapes(self, only: ShapeName | None) -> None:
        shapes = shapes_for({axis for axis in self.usage.axes if axis})
        # Data that is set by hand fits one list of arguments.
        chosen = [shape for shape in shapes if only in (None, shape.name)][: 1 if self.stage.script_arguments else None]
        for shape in chosen:
            self._run_shape(shape)
            if self.runs and self.runs[-1].verdict != "pass":
                return self._compare_with_full_tiles(shapes)
        if not self.runs:
            self._run_own()

    def _run_shape(self, shape: Shape) -> None:
        choices = self.usage.choices(shape)
        run, taken = self._first_taken(choices, shape.name, self.cores or shape.cores)
        if taken and run.verdict == "pass" and not self.cores and shape.cores and run.reach.blocks > 2 * shape.cores:
            # The program has its own number of blocks, so only a larger problem gives each several tiles.
            choices = self.usage.choices(shape.on_whole_chip(self.stage.example.arch))
            run, taken = self._first_taken(choices, shape.name, None)
        if not taken:
            why = f"the example refuses {run.command()}" if run.verdict == "fail" else run.detail
            self.not_checked.append(f"{shape.name} ({shape.purpose}): {why}")
            return
        is_exact = run.arguments == choices[0] and self.usage.takes(shape)
        self._keep(run, shape.purpose if is_exact else f"the nearest to {shape.name} that the example takes")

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
        shapes = shapes_for({axis for axis in self.usage.axes if axis})
        return self.usage.choices(shapes[0])[:1] if shapes else []

    def _first_taken(self, choices: list[list[str]], shape: str, cores: int | None) -> tuple[Run, bool]:
        """The run with the first arguments that the example does not refuse, or else with the last."""
        run = Run(self.name, "needs-input", f"give its arguments after --: {' '.join(self.usage.names)}")
        for arguments in choices:
            judgement, outcome = self.stage.run(arguments, len(self.usage.names), cores)
            run = Run(self.name, *judgement, arguments, shape=shape, cores=cores)
            if outcome:
                run.read(outcome)
                started = records(outcome, "ran", "fail", "not-modelled") or outcome.timed_out or outcome.status < 0
                if started or judgement.verdict == "blocked":
                    return run, True
        return run, False

    def _keep(self, run: Run, purpose: str) -> None:
        self.runs.append(run)
        if run.verdict == "pass":
            what = " ".join(filter(None, [purpose, run.command()]))
            self.checked.append(f"{what}: {run.reach.text()}" if run.reach.text() else what)

    def _compare_with_full_tiles(self, shapes: list[Shape]) -> None:
        """A fault that needs a tail is easier to find when one knows that."""
        failed = self.runs[-1]
        if failed.verdict != "fail" or "time limit" in failed.detail or self.stage.script_arguments:
            return
        passed = next((run for run in self.runs if run.shape == "aligned"), None)
        for shape in shapes if failed.shape == "ragged" else ():
            if shape.name == "aligned":
                passed, _ = self._first_taken(self.usage.choices(shape), shape.name, self.cores)
        if passed and passed.verdict == "pass":
            failed.detail += f"; it passes with {shlex.join(passed.arguments)}, but not with"


def summary(runs: Sequence[Run]) -> str:
    """Which shapes these runs were at."""
    names = list(dict.fromkeys(run.shape for run in runs))
    if len(names) > 1:
        return f"at {counted(len(names), 'shape')}"
    return f"at its own arguments only {runs[0].command()}".strip() if names == [_OWN] else runs[0].command()
