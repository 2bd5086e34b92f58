"""What `optest add` and `torch-op new` answer."""

from __future__ import annotations

from dataclasses import dataclass, field

from agent_tools.workspace.reports import Report, Result, Verdict, results_table
from agent_tools.workspace.text import counted

_WORST_FIRST: tuple[Verdict, ...] = ("fail", "refused", "blocked", "needs-input", "not-modelled", "untried", "pass")


@dataclass
class OperatorResult(Result):
    gaps: dict[str, str] = field(default_factory=dict)
    checked: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # the CPU model's
    spec: str = ""
    host_library: str = ""  # the extension as built for CPU PyTorch, in the cache

    @classmethod
    def with_gaps(cls, name: str, gaps: dict[str, str], spec: str) -> OperatorResult:
        first, *others = gaps
        more = f" (also open: {', '.join(dict.fromkeys(map(_field_of, others)))})" if others else ""
        return cls(name, "needs-input", f"{first}: {gaps[first]}{more}", gaps, spec=spec)


class Disproved(OperatorResult):
    """The reference is not what the example computes."""


def _field_of(gap: str) -> str:
    return f"{gap.rpartition('.')[2]}s" if gap.count(".") == 2 else gap


def summed_up(example: str, results: list[OperatorResult]) -> OperatorResult:
    """One row for an example, which passes when all its executables do."""
    worst = min(results, key=lambda result: _WORST_FIRST.index(result.verdict))
    if len(results) == 1:
        return OperatorResult(example, worst.verdict, worst.detail, worst.gaps)
    passed = sum(result.verdict == "pass" for result in results)
    return OperatorResult(
        example, worst.verdict, f"{passed} of {len(results)} pass; {worst.name}: {worst.detail}", worst.gaps
    )


def may_be_written(results: list[OperatorResult]) -> bool:
    return all(result.verdict in ("pass", "untried", "not-modelled") for result in results)


@dataclass
class OperatorReport(Report):
    results: list[OperatorResult]
    files: list[str] = field(default_factory=list)  # written, or to be written on a dry run
    on_npu: list[str] = field(default_factory=list)  # the commands that remain
    note: str = ""
    diff: str = ""

    def text(self) -> str:
        lines = [self.diff.rstrip("\n"), results_table(self.results)]
        lines += [f"warning: {text}" for text in dict.fromkeys(w for result in self.results for w in result.warnings)]
        lines += [f"checked: {step}" for step in dict.fromkeys(s for result in self.results for s in result.checked)]
        lines += [
            f"for CPU tensors: torch.ops.load_library({r.host_library!r})" for r in self.results if r.host_library
        ]
        if self.files and not self.diff:
            lines += [f"wrote {counted(len(self.files), 'file')}:", *(f"  {path}" for path in self.files)]
        if self.on_npu:
            lines += ["still to run on a machine with an NPU:", *(f"  {command}" for command in self.on_npu)]
        return "\n".join(filter(None, [*lines, self.note]))

    def ok(self) -> bool:
        return all(result.verdict == "pass" for result in self.results)


@dataclass
class SpecReport(OperatorReport):
    def text(self) -> str:
        return "---\n".join(result.spec for result in self.results).rstrip("\n")

    def ok(self) -> bool:
        return not any(result.gaps for result in self.results)
