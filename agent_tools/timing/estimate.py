"""From what the player found to what a person wants to know."""

from collections import defaultdict
from dataclasses import dataclass

from agent_tools.timing.chips import Accuracy, Chip
from agent_tools.timing.costs import cost_of
from agent_tools.timing.playing import Played
from agent_tools.timing.recording import PIPES, Act, Pipe, Recording

_MOST_LINES = 8
_LEAST_SHARE = 0.005


@dataclass
class PipeUse:
    cores: str  # cube or vector
    pipe: Pipe
    busy_us: float  # the mean over the cores that have work
    share: float


@dataclass
class HotLine:
    """Its part of the critical path."""

    path: str
    line: int
    instruction: str
    pipe: Pipe
    us: float
    share: float
    waits_for: str = ""


@dataclass
class Estimate:
    us: float
    launches_us: list[float]
    start_us: float  # of `us`: starting and ending the tasks
    issuing_us: float  # of `us`: where pipes wait for the scalar unit
    pipes: list[PipeUse]  # the busiest first
    lines: list[HotLine]
    waits: list[HotLine]
    l2_hits: float  # of the requests
    hbm_bytes: int
    unknown: list[str]  # the instructions that make it partial
    accuracy: Accuracy


def estimate(recording: Recording, played: Played, chip: Chip) -> Estimate:
    total = played.ends[-1]
    hot = _hot_lines(recording, played, chip)
    working = sum(cycles for form, cycles, _, _ in played.path if recording.forms[int(form)].act <= Act.IN_PLACE)
    costs = ((form, cost_of(form, chip)) for form in recording.forms)
    return Estimate(
        microseconds(total, chip),
        [microseconds(end - start, chip) for start, end in zip([0, *played.ends], played.ends, strict=False)],
        microseconds(max(0, total - working - played.issuing), chip),
        microseconds(played.issuing, chip),
        pipe_uses(played, chip),
        [line for line in hot if not line.waits_for][:_MOST_LINES],
        [line for line in hot if line.waits_for][:_MOST_LINES],
        round(played.hits / (played.requests or 1), 3),
        played.hbm_read + played.hbm_written,
        sorted({f"{form.instruction} at {form.place} {cost.unknown}" for form, cost in costs if cost.unknown}),
        chip.accuracy,
    )


def microseconds(cycles: float, chip: Chip) -> float:
    return round(cycles / chip.mhz, 3)


def pipe_uses(played: Played, chip: Chip) -> list[PipeUse]:
    busy: dict[tuple[str, Pipe], float] = defaultdict(float)
    for launch in played.launches:
        working = [core for core in launch if any(lane.busy for lane in core.lanes[1:])] or launch
        for kind in dict.fromkeys(core.name.split()[0] for core in working):
            for number, pipe in enumerate(PIPES):
                blocks = [core.lanes[number].busy for core in working if core.name.startswith(kind)]
                busy[kind, pipe] += sum(blocks) / min(len(blocks), chip.cores[kind])
    uses = [
        PipeUse(kind, pipe, microseconds(cycles, chip), round(cycles / played.ends[-1], 3))
        for (kind, pipe), cycles in sorted(busy.items(), key=lambda item: -item[1])
    ]
    return [use for use in uses if use.busy_us] or uses[:1]


def _hot_lines(recording: Recording, played: Played, chip: Chip) -> list[HotLine]:
    cycles_of: dict[tuple[str, int, str, Pipe, str], float] = defaultdict(float)
    for number, cycles, _, cause in played.path:
        form, awaited = recording.forms[int(number)], ""
        if form.act > Act.IN_PLACE:
            other = recording.forms[int(cause)]
            awaited = f"{other.pipe} ({other.instruction} at {other.place})" if cause >= 0 else "a signal"
        cycles_of[*form.place, form.instruction, form.pipe, awaited] += cycles
    total = played.ends[-1]
    return [
        HotLine(path, line, instruction, pipe, microseconds(cycles, chip), round(cycles / total, 3), awaited)
        for (path, line, instruction, pipe, awaited), cycles in sorted(cycles_of.items(), key=lambda item: -item[1])
        if cycles >= total * _LEAST_SHARE
    ]
