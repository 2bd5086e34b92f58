"""What the `tile` commands return."""

from collections.abc import Sequence
from dataclasses import dataclass

from agent_tools.workspace.reports import Report, Result, ResultsReport, results_table
from agent_tools.workspace.text import counted


@dataclass
class Listed:
    name: str
    path: str
    line: int
    arch: str  # 2201, 3510 or both
    route: str
    tested: bool | None  # None where that could not be found out
    tests: list[str]
    kind: str  # copy or compute


@dataclass
class Skipped:
    """Tile code that is not checked."""

    name: str
    path: str
    line: int
    reason: str


@dataclass
class Listing(Report):
    components: list[Listed]
    notes: list[str]
    total: int  # with the tested ones, where those are left out
    skipped: list[Skipped]

    def text(self) -> str:
        width = max((len(component.name) for component in self.components), default=0)
        states = {True: "tested", False: "untested", None: "?"}
        rows = [f"{states[c.tested]:10}{c.name:{width}}  {c.path}:{c.line}" for c in self.components]
        untested = sum(component.tested is False for component in self.components)
        rows += _skipped_lines(self.skipped)
        return "\n".join([*rows, f"{untested} of {counted(self.total, 'specialization')} untested", *self.notes])


@dataclass
class CopyResult(Result):
    assumes: list[str]  # the families of preconditions that its shapes kept to
    kind: str  # copy or compute


@dataclass
class Checked(ResultsReport):
    preconditions: dict[str, str]  # the reason for each family that a result assumes
    skipped: list[Skipped]
    notes: list[str]

    def text(self) -> str:
        assumed = [f"    assumes ({family}): {reason}" for family, reason in self.preconditions.items()]
        return "\n".join(
            [
                *self.notes,
                *_skipped_lines(self.skipped),
                _table(self.results),
                *(assumed if len(self.results) == 1 else []),
            ]
        )


@dataclass
class Written(ResultsReport):
    files: list[str]
    diff: str
    dry_run: bool

    def text(self) -> str:
        done = f"{'would change' if self.dry_run else 'changed'} {counted(len(self.files), 'file')}"
        return "\n".join([*([self.diff] if self.dry_run and self.diff else []), _table(self.results), done])


def _skipped_lines(skipped: list[Skipped]) -> list[str]:
    return [
        f"skipped, since {reason}: {', '.join(sorted({one.name for one in skipped if one.reason == reason}))}"
        for reason in dict.fromkeys(one.reason for one in skipped)
    ]


def _table(results: Sequence[Result]) -> str:
    """Failures come last, where a person sees them, and a long detail starts on a line of its own."""
    ordered = sorted(results, key=lambda result: (result.verdict != "pass", result.verdict == "fail"))
    spaced = [Result(r.name, r.verdict, f"\n{r.detail}") if "\n" in r.detail else r for r in ordered]
    return "\n".join(line.rstrip() for line in results_table(spaced).split("\n"))
