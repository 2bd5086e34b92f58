"""A profile in words, for the terminal and the page."""

from collections.abc import Iterator, Sequence

from agent_tools.timing.chips import Accuracy
from agent_tools.timing.counts import CoreWork, Counts
from agent_tools.timing.estimate import Estimate
from agent_tools.timing.profiling import Profile
from agent_tools.workspace.text import counted

_MOST_BUFFERS, _MOST_LINES = 8, 4


def size(count: float) -> str:
    unit = next((unit for unit in (3, 2, 1) if count >= 1024**unit), 0)
    return f"{round(count / 1024**unit, 1):g} {('bytes', 'KiB', 'MiB', 'GiB')[unit]}"


def duration(microseconds: float) -> str:
    return f"{microseconds:,.{0 if microseconds >= 100 else 1 if microseconds >= 1 else 2}f} us"


def error_of(known: Accuracy) -> str:
    if not known.points:
        return "Its error is not known: it has not been compared with times measured on this architecture."
    return (
        f"On {known.points} published times of {counted(known.kernels, 'kernel')}, the median error was "
        f"{known.median_error:.0%} and the worst {known.worst_error:.0%}."
    )


def profile_text(profile: Profile) -> Iterator[str]:
    counts, estimate = profile.counts, profile.estimate
    yield from (f"not checked: {line}" for line in profile.not_checked)
    if counts and estimate:
        yield "\nCounted, exactly:"
        yield from _table(count_rows(counts))
        partial = ", and partial" if estimate.unknown else ""
        yield f"\nEstimated for {profile.chip}, not measured{partial}:"
        yield from _table(estimate_rows(estimate))
        yield f"{error_of(estimate.accuracy)}\nTo measure it on a card: {profile.confirm}"


def count_rows(counts: Counts) -> dict[str, list[str]]:
    gm = sorted(counts.gm, key=lambda buffer: -buffer.read - buffer.written)[:_MOST_BUFFERS]
    wasted = [one for one in counts.padding if one.useful < one.total]
    return {
        "buffers": [
            f"{use.name} {size(use.used)} of {size(use.capacity)} ({use.used / use.capacity:.0%})"
            for use in counts.buffers
        ],
        "moved": [
            f"{one.path} {size(one.bytes)} in {counted(one.instructions, 'instruction')}" for one in counts.paths
        ],
        "GM": [
            f"{size(one.bytes)} at {one.allocated_at}: "
            + ", ".join(
                [f"read {one.times_read:g}x"] * bool(one.read) + [f"written {one.times_written:g}x"] * bool(one.written)
            )
            for one in counts.gm
            if one in gm and one.read + one.written
        ],
        "cores": [_work(kind, cores) for kind in ("cube", "vector") if (cores := _of_kind(counts, kind))],
        "padding": [f"{1 - one.useful / one.total:.1%} of the {one.what}" for one in wasted] or ["none"],
    }


def estimate_rows(estimate: Estimate) -> dict[str, list[str]]:
    launches = f" in {len(estimate.launches_us)} launches" if len(estimate.launches_us) > 1 else ""
    kinds = {use.cores: [one for one in estimate.pipes if one.cores == use.cores] for use in estimate.pipes}
    return {
        "time": [f"{duration(estimate.us)}{launches}, of which {duration(estimate.start_us)} to start and signal"],
        "busy": [f"{kind} cores: {', '.join(f'{u.pipe} {u.share:.0%}' for u in uses)}" for kind, uses in kinds.items()],
        "memory": [f"{estimate.l2_hits:.0%} of reads find their data in L2; HBM moves {size(estimate.hbm_bytes)}"],
        "critical path": [
            f"{line.share:4.0%} {line.instruction} on {line.pipe} at {line.path}:{line.line}"
            for line in estimate.lines[:_MOST_LINES]
        ]
        + [f"{estimate.issuing_us / estimate.us:4.0%} the scalar unit issues instructions"]
        * (estimate.issuing_us >= estimate.us / 20),
        "waits": [
            f"{line.share:4.0%} {line.pipe} at {line.path}:{line.line}, for {line.waits_for}"
            for line in estimate.waits[:_MOST_LINES]
        ],
        "no known cost": estimate.unknown,
    }


def _of_kind(counts: Counts, kind: str) -> list[CoreWork]:
    return [core for core in counts.cores if core.name.startswith(kind)]


def _work(kind: str, cores: list[CoreWork]) -> str:
    working = [core for core in cores if not core.is_idle]
    if not working:
        return f"0 of {len(cores)} {kind} cores have work"
    tiles = _range([core.tiles for core in working])
    work = _range([core.multiply_adds if kind == "cube" else core.vector_elements for core in working])
    nouns = ("tiles", "multiply-adds") if kind == "cube" else ("copies out", "vector elements")
    return f"{len(working)} of {len(cores)} {kind} cores have work; on each, {nouns[0]} {tiles}, {nouns[1]} {work}"


def _range(values: Sequence[int]) -> str:
    return " to ".join(f"{value:,}" for value in sorted({min(values), max(values)}))


def _table(rows: dict[str, list[str]]) -> Iterator[str]:
    for title, lines in rows.items():
        yield from (f"  {'' if at else title:15}{line}" for at, line in enumerate(lines))
