"""Hands a recording and a chip to the player. The order of the plan's numbers is that of player/plan.h."""

import json
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from agent_tools.cpu_model.process import Limits, execute
from agent_tools.cpu_model.verdict import trouble
from agent_tools.timing.chips import Chip
from agent_tools.timing.costs import cost_of
from agent_tools.timing.programs import player
from agent_tools.timing.recording import PIPES, Act, Recording, Trait
from agent_tools.workspace.errors import UserError

_FLAG_COUNTERS = 64


class Wanted(NamedTuple):
    spans: int = 0  # for a picture, at most
    transfers: int = 0  # stop at this one
    critical_path: bool = False


@dataclass
class Lane:
    """One pipe of one core. All times are in cycles."""

    busy: float
    bin: float
    bins: list[int]  # how busy it was in each stretch of `bin`, in percent
    spans: list[list[int]]  # start, end, form, and the number of instructions


@dataclass
class PlayedCore:
    name: str
    lanes: list[Lane]  # in the order of PIPES
    until: float  # where its spans stop; negative if they are all there


@dataclass
class Played:
    ends: list[float]  # of each launch
    launches: list[list[PlayedCore]]
    requests: int
    hits: int
    hbm_read: int
    hbm_written: int
    issuing: float  # of the critical path
    path: list[list[float]]  # a form, its cycles on the critical path, how often, and the form that it waits for


def play(recording: Recording, chip: Chip, wanted: Wanted, limits: Limits | None = None) -> Played:
    with tempfile.NamedTemporaryFile("w") as plan:
        plan.writelines(" ".join(map(str, row)) + "\n" for row in _plan(recording, chip, wanted))
        plan.flush()
        outcome = execute([player(), plan.name, recording.stream], recording.stream.parent, limits)
    if problem := trouble(outcome):
        raise UserError(f"the time cannot be estimated for {chip.name}: the player {problem.detail}")
    said = json.loads(outcome.stdout)
    launches = said.pop("launches")
    cores = [
        [
            PlayedCore(core.name, [Lane(**lane) for lane in played["pipes"]], played["until"])
            for core, played in zip(recorded, launch["cores"], strict=True)
        ]
        for recorded, launch in zip(recording.launches, launches, strict=True)
    ]
    return Played([launch["end"] for launch in launches], cores, **said)


def _plan(recording: Recording, chip: Chip, wanted: Wanted) -> Iterator[list[float]]:
    figures, rates, forms = chip.figures, chip.rates, recording.forms
    events = sorted({form.channel for form in forms if form.act in (Act.SIGNAL, Act.WAIT)})
    channels = {event: number for number, event in enumerate(events, _FLAG_COUNTERS)}
    lines = {line: number for number, line in enumerate(dict.fromkeys((form.place, form.act) for form in forms))}
    in_a_cycle = 1e6 / chip.mhz  # bytes, at 1 TB/s
    yield [chip.cube_cores, _FLAG_COUNTERS + len(events), max((buffer.end for buffer in recording.buffers), default=0)]
    yield [int(chip.l2_mib * figures.l2_usable) << 20, rates.aligned_bytes]
    yield [figures.launch_us * chip.mhz, figures.core_start_us * chip.mhz]
    yield [rates.l2_tb_per_s * figures.l2_share * in_a_cycle, rates.hbm_tb_per_s * figures.hbm_share * in_a_cycle]
    yield [figures.write_back, figures.transfer_start, 1 / figures.in_flight, figures.hbm_latency, figures.shared_line]
    yield [wanted.spans, wanted.transfers, int(wanted.critical_path), len(forms)]
    for form in forms:
        cost = cost_of(form, chip)
        channel = channels[form.channel] if form.act in (Act.SIGNAL, Act.WAIT) else form.channel
        way = int(form.traits & (Trait.READS_GM | Trait.WRITES_GM))
        yield [int(form.act), PIPES.index(form.pipe), cost.port, cost.issue, cost.busy, cost.latency, channel]
        yield [form.mode, way, int(Trait.SKIPS_L2 in form.traits), cost.line_cycles, lines[form.place, form.act]]
        yield [*form.guarded, len(form.runs), *(number for run in form.runs for number in run)]
