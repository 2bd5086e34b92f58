"""Decides whether a run gave the reference's results, and touched nothing else."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent_tools.tile.references import values
from agent_tools.tile.references.experiment import Buffer, Experiment, Wanted
from agent_tools.tile.references.values import Numbers
from agent_tools.tile.traces import Trace, locate, space_base


class Problem(NamedTuple):
    line: int
    sentence: str


class _Outcome(NamedTuple):
    written: NDArray[np.bool_]
    numbers: Numbers
    right: NDArray[np.bool_]


def judge(experiment: Experiment, reference: str, trace: Trace) -> Problem | None:
    if trace.fault:
        return Problem(trace.fault_line, trace.fault)
    for buffer in experiment.buffers:
        if buffer.wanted and not (outcome := _outcome(buffer, buffer.wanted, trace)).right.all():
            return _wrong(buffer, buffer.wanted, outcome, reference, trace)
    if trace.unit_flag != experiment.unit_flag:
        return Problem(trace.line_of(0), f"passes on the unit flag {trace.unit_flag}, which is not the caller's")
    if trace.mode_left_on:
        return Problem(0, f"leaves {trace.mode_left_on} on, which changes what the caller's next instruction does")
    return _stray(experiment, trace) or _overread(experiment, trace)


def resembles(experiment: Experiment, trace: Trace) -> bool:
    """Whether it wrote something, and all that it wrote of the results is right."""
    outcomes = [_outcome(buffer, buffer.wanted, trace) for buffer in experiment.buffers if buffer.wanted]
    return all(outcome.written.any() and outcome.right[outcome.written].all() for outcome in outcomes)


def _first(buffer: Buffer) -> int:
    return (space_base(buffer.space) + buffer.address) * 8 // values.bits_of(buffer.element)


def _outcome(buffer: Buffer, wanted: Wanted, trace: Trace) -> _Outcome:
    written, patterns = trace.elements_at(_first(buffer) + wanted.places, values.bits_of(buffer.element))
    numbers = np.where(written, values.from_patterns(patterns, buffer.element), buffer.before[wanted.places])
    exact, slack = np.nan_to_num(wanted.numbers, posinf=np.inf, neginf=-np.inf), np.nan_to_num(wanted.slack)
    low, high = (values.rounded(exact + sign * slack, buffer.element) for sign in (-1, 1))
    return _Outcome(written, numbers, ((low <= numbers) & (numbers <= high)) | np.isnan(wanted.numbers))


def _wrong(buffer: Buffer, wanted: Wanted, outcome: _Outcome, reference: str, trace: Trace) -> Problem:
    wrong = np.argwhere(~outcome.right)
    at = tuple(wrong[0])
    operands = (f"{name} = {np.broadcast_to(one, outcome.right.shape)[at]:g}" for name, one in wanted.operands.items())
    given = f" for {', '.join(operands)}" * bool(wanted.operands)
    found = f"is {outcome.numbers[at]:.7g}" if outcome.written[at] else "is never written"
    right = float(values.rounded(np.array(wanted.numbers[at]), buffer.element))
    sentence = (
        f"element ({','.join(map(str, at))}) of {buffer.name} {found}, but should be {right:.7g}{given}\n"
        f"reference: {reference}; {len(wrong)} of {outcome.right.size} elements differ, "
        f"the last at ({','.join(map(str, wrong[-1]))})"
    )
    return Problem(trace.line_of((_first(buffer) + wanted.places[at]) * values.bits_of(buffer.element) // 8), sentence)


def _stray(experiment: Experiment, trace: Trace) -> Problem | None:
    # A buffer of no size stands for the whole of its space, which the tile shares out itself.
    own = {buffer.space for buffer in experiment.buffers if not buffer.before.size}
    allowed = np.concatenate([_writable_bytes(buffer) for buffer in experiment.buffers])
    allowed.sort()
    starts, ends = trace.runs.T
    partly = np.searchsorted(allowed, ends) - np.searchsorted(allowed, starts) < ends - starts
    for start, end in trace.runs[partly].tolist():
        if locate(start)[0] not in own:
            address = int(np.setdiff1d(np.arange(start, min(end, start + allowed.size + 1)), allowed)[0])
            return Problem(trace.line_of(address), f"writes {_name(experiment, address)}, outside its results")
    return None


def _writable_bytes(buffer: Buffer) -> NDArray[np.int64]:
    bits = values.bits_of(buffer.element)
    flags = np.repeat(buffer.writable, bits // 8) if bits > 4 else buffer.writable[::2]
    return np.flatnonzero(flags) + space_base(buffer.space) + buffer.address


def _overread(experiment: Experiment, trace: Trace) -> Problem | None:
    """On the chip, instructions read whole vectors and fractals, which does no harm."""
    starts, ends = trace.reads[:, 0], trace.reads[:, 1]
    inside = starts >= space_base("L1")
    for buffer in experiment.buffers:
        if buffer.space == "GM":
            inside |= (starts >= buffer.address) & (ends <= buffer.end)
    if inside.all():
        return None
    address = int(ends[~inside][0]) - 1
    return Problem(trace.line_of(address, write=False), f"reads {_name(experiment, address)}, outside its source")


def _name(experiment: Experiment, address: int) -> str:
    space, byte = locate(address)
    near = [buffer for buffer in experiment.buffers if buffer.space == space]
    if not near:
        return f"byte {byte} of {space}"
    buffer = min(near, key=lambda one: max(one.address - byte, byte - one.end + 1))
    return f"{buffer.name}[{(byte - buffer.address) * 8 // values.bits_of(buffer.element)}]"
