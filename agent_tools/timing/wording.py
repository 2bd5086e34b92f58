"""A profile in words, for the terminal and the page."""

from collections.abc import Iterator, Sequence

from agent_tools.timing.chips import Accuracy
from agent_tools.timing.counts import CoreWork, Counts, GlobalBuffer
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
        yield "The kernel's own scalar arithmetic and bank conflicts in UB take no time in this estimate."
        yield f"{error_of(estimate.accuracy)}\nTo measure it on a card: {profile.confirm}"


def count_rows(counts: Counts) -> dict[str, list[str]]:
    gm = sorted(counts.gm, key=lambda buffer: -buffer.read - buffer.written)[:_MOST_BUFFERS]
    working = [core for core in counts.cores if not core.only_loads] or [c for c in counts.cores if not c.is_idle]
    wasted = [one for one in counts.padding if one.useful < one.total]
    return {
        "buffers": [
            f"{use.name} {size(use.used)} of {size(use.capacity)} ({use.used / use.capacity:.0%})"
            for use in counts.buffers
        ],
        "moved": [
            f"{one.path} {size(one.bytes)} in {counted(one.instructions, 'instruction')}" for one in counts.paths
        ],
        "GM": [_allocation(one, counts.gm) for one in counts.gm if one in gm and one.read + one.written],
        "cores": [
            _work(kind, [core for core in working if core.name.startswith(kind)], has)
            for kind, has in counts.chip_cores.items()
            if any(core.name.startswith(kind) for core in counts.cores)
        ],
        "padding": [f"{1 - one.useful / one.total:.1%} of the {one.what}" for one in wasted] or ["none"],
        "not counted": ["the lanes that Reg instructions mask off"] * any(one.reg_instructions for one in counts.cores)
        + ["any launch after the first copy to the host, where a large job is ended"] * counts.is_cut,
        "not exact": [f"the reads at {place}, which repeat until another core writes" for place in counts.polls],
    }


def estimate_rows(estimate: Estimate) -> dict[str, list[str]]:
    launches = f" in {len(estimate.launches_us)} launches" if len(estimate.launches_us) > 1 else ""
    kinds = {use.cores: [one for one in estimate.pipes if one.cores == use.cores] for use in estimate.pipes}
    return {
        "time": [f"{duration(estimate.us)}{launches}, of which {duration(estimate.start_us)} to start and signal"],
        "busy": [f"{kind} cores: {', '.join(f'{u.pipe} {u.share:.0%}' for u in uses)}" for kind, uses in kinds.items()],
        "memory": [f"copies find {estimate.l2_hits:.0%} of their data in L2; HBM moves {size(estimate.hbm_bytes)}"]
        * bool(estimate.hbm_bytes),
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


def _allocation(one: GlobalBuffer, all_of_them: list[GlobalBuffer]) -> str:
    amount = " of ".join(dict.fromkeys([size(one.touched), size(one.bytes)]))
    uses = [f"read {one.times_read:g}x"] * bool(one.read) + [f"written {one.times_written:g}x"] * bool(one.written)
    shares_its_line = sum(other.allocated_at == one.allocated_at for other in all_of_them) > 1
    first = f", first at {one.first_used_at.rpartition('/')[2]}" * shares_its_line
    return f"{amount} at {one.allocated_at}: {', '.join(uses)}{first}"


def _work(kind: str, working: list[CoreWork], of_the_chip: int) -> str:
    if not working:
        return f"0 of {of_the_chip} {kind} cores have work"
    amounts = {
        "tiles" if kind == "cube" else "copies out": [core.tiles for core in working],
        "multiply-adds": [core.multiply_adds for core in working],
        "vector elements": [core.vector_elements for core in working],
        "Reg instructions": [core.reg_instructions for core in working],
    }
    each = (
        ", ".join(f"{noun} {_range(values)}" for noun, values in amounts.items() if any(values))
        or "only loads or scalar code"
    )
    if len(working) <= of_the_chip:
        return f"{len(working)} of {of_the_chip} {kind} cores have work; on each, {each}"
    turns = -(-len(working) // of_the_chip)
    return f"{len(working)} blocks take {turns} turns on {of_the_chip} {kind} cores; in each block, {each}"


def _range(values: Sequence[int]) -> str:
    return " to ".join(f"{value:,}" for value in sorted({min(values), max(values)}))


def _table(rows: dict[str, list[str]]) -> Iterator[str]:
    for title, lines in rows.items():
        yield from (f"  {'' if at else title:15}{line}" for at, line in enumerate(lines))
