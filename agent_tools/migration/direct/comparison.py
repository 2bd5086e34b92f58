"""`profile` of an example before and after the rewrite."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass


@dataclass
class Measured:
    gm_bytes: int  # read and written, by all cores
    estimated_us: float
    busiest: str | None
    moved: dict[str, int]  # bytes on each path


@dataclass
class Comparison:
    chip: str
    arguments: list[str]
    before: Measured
    after: Measured
    tune: str  # the command to run once the plan is applied

    def text(self) -> str:
        rows = "\n".join(f"  {what:<22}{before:>12}{after:>12}" for what, before, after in self._rows())
        slower = self.after.estimated_us > self.before.estimated_us
        return (
            f"profile on {self.chip} at [{' '.join(self.arguments)}]; bytes are exact, times are estimates:\n{rows}\n"
            + "It is estimated to be SLOWER at this shape.\n" * slower
            + f"Other tiles may now be faster. After applying, try: {self.tune}"
        )

    def _rows(self) -> Iterator[tuple[str, str, str]]:
        from agent_tools.timing.wording import duration, size

        before, after = self.before, self.after
        yield "", "before", "after"
        yield "bytes through GM", size(before.gm_bytes), size(after.gm_bytes)
        for path in before.moved | after.moved:
            if before.moved.get(path) != after.moved.get(path):
                yield path, size(before.moved.get(path, 0)), size(after.moved.get(path, 0))
        yield "estimated time", duration(before.estimated_us), duration(after.estimated_us)
        yield "busiest pipe", str(before.busiest), str(after.busiest)
