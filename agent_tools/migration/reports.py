"""What the migration commands return."""

from dataclasses import dataclass, field
from textwrap import indent

from agent_tools.migration.analysis.counterparts import Counterpart
from agent_tools.migration.analysis.hazards import Hazard
from agent_tools.migration.analysis.missing import Missing
from agent_tools.migration.direct.comparison import Comparison
from agent_tools.migration.direct.fusion import Shortcut
from agent_tools.migration.verify.contract import Contract
from agent_tools.workspace.reports import Report, Result, results_table
from agent_tools.workspace.text import counted

NOT_ON_A_DEVICE = "Not proven on a device: the CPU model sees neither the real timing nor the device compiler."
_MOST_IN_FULL = 3


@dataclass
class Trial(Result):
    arguments: list[str]
    warnings: list[str]


@dataclass
class Migration(Result):
    """One example. `pass` speaks of the CPU model; only the `device_commands` can prove it on a device."""

    route: str = ""
    target: str | None = None
    steps: list[str] = field(default_factory=list)
    missing: list[Missing] = field(default_factory=list)
    hazards: list[Hazard] = field(default_factory=list)
    counterparts: list[Counterpart] = field(default_factory=list)
    l0c_to_ub: list[Shortcut] = field(default_factory=list)
    profile: Comparison | None = None  # with --l0c-to-ub
    contract: Contract | None = None
    breaches: list[str] = field(default_factory=list)
    doc_findings: list[str] = field(default_factory=list)  # in the new READMEs, and not safe to fix unasked
    runs: list[Trial] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    proven_on_device: bool = False
    device_commands: list[str] = field(default_factory=list)

    def text(self) -> str:
        findings: list[Missing | Counterpart | Shortcut] = [*self.missing, *self.counterparts, *self.l0c_to_ub]
        lines = [*self.steps, *(finding.text() for finding in findings)]
        lines += [f"{hazard.text()}\n  {hazard.remedy}\n  {hazard.source}" for hazard in self.hazards]
        lines += self.doc_findings
        lines += [f"contract broken: {breach}" for breach in self.breaches]
        if self.contract and not self.breaches:
            lines.append(f"contract kept:\n{indent(self.contract.text(), '  ')}")
        lines += [f"{run.name}: {run.verdict}: {run.detail}" for run in self.runs]
        lines += [f"not checked: {line}" for line in self.not_checked]
        lines += dict.fromkeys(f"warning: {warning}" for run in self.runs for warning in run.warnings)
        if self.profile:
            lines.append(self.profile.text())
        if self.device_commands:
            lines.append("on an Ascend 950 machine:\n" + indent("\n".join(self.device_commands), "  "))
        title = f"{self.name} -> {self.target}" if self.target not in (None, self.name) else self.name
        return f"{title}\n" + indent("\n".join(lines), "  ") if lines else ""


def _in_full(results: list[Migration]) -> list[str]:
    if len(results) > _MOST_IN_FULL:
        return [f"{result.name}\n{indent(result.profile.text(), '  ')}" for result in results if result.profile]
    return [text for result in results if (text := result.text())]


@dataclass
class Survey(Report):
    results: list[Migration]

    def text(self) -> str:
        details = _in_full(self.results)
        more = "`migrate survey EXAMPLE` gives details; " if len(self.results) > _MOST_IN_FULL else ""
        hint = f"Nothing was compiled. {more}`migrate plan EXAMPLE` tries one."
        return "\n\n".join([results_table(self.results), *details, hint])

    def ok(self) -> bool:
        return all(result.verdict == "untried" for result in self.results)


@dataclass
class Plan(Report):
    id: str | None  # None when there is nothing that may be applied
    results: list[Migration]
    reruns: list[Result]
    regressions: list[str]
    files: list[str]
    diff: str
    next_step: str

    def text(self) -> str:
        parts = [self.diff.rstrip(), *_in_full(self.results), results_table(self.results)]
        if self.reruns:
            others = [rerun for rerun in self.reruns if rerun.verdict != "pass"]
            passed = len(self.reruns) - len(others)
            summary = f"Reran {counted(len(self.reruns), 'example')} that include a changed header: {passed} pass."
            parts.append("\n".join([summary, *(f"  {run.name}: {run.verdict}: {run.detail}" for run in others)]))
        if any(result.verdict == "pass" for result in self.results):
            parts.append(NOT_ON_A_DEVICE)
        return "\n\n".join(filter(None, [*parts, self.next_step]))

    def ok(self) -> bool:
        return not self.regressions and all(result.verdict == "pass" for result in self.results)


@dataclass
class Applied(Report):
    results: list[Result]
    written: bool
    files: list[str]
    diff: str
    device_commands: list[str]

    def text(self) -> str:
        files = "\n".join(f"wrote {path}" for path in self.files) if self.written else self.diff.rstrip()
        commands = indent("\n".join(self.device_commands), "  ")
        return f"{files}\n\n{results_table(self.results)}\n\n{NOT_ON_A_DEVICE} On an Ascend 950 machine:\n{commands}"

    def ok(self) -> bool:
        return all(result.verdict == "pass" for result in self.results)
