"""What one instruction costs on a chip, but for L2 and HBM, which the player adds. In cycles."""

import re
from typing import NamedTuple

from agent_tools.timing.chips import Chip, VectorRate
from agent_tools.timing.recording import Act, Form, Trait

# What stands in for a rate that is not known.
_FULL_RATE = VectorRate("", bytes=256)


class Cost(NamedTuple):
    issue: float  # of the scalar unit
    busy: float = 0  # of its pipe
    latency: float = 0  # from then until its result is there
    line_cycles: float = 0  # of its pipe, for each 512 bytes to or from L2
    port: int = 0
    unknown: str = ""  # why part of this is a guess


def cost_of(form: Form, chip: Chip) -> Cost:
    figures = chip.figures
    if form.act >= Act.SEND:  # the receiver sees it with its next read
        return Cost(0, latency=figures.l2_latency)
    if form.polls:
        return Cost(0, unknown="waits for another core by reading GM, as often as the CPU model needed")
    if form.act > Act.IN_PLACE:
        latency = {Act.SIGNAL: figures.event_latency, Act.FLAG_SET: figures.flag_latency}
        return Cost(figures.sync_issue, latency=latency.get(form.act, 0))
    if form.pipe == "scalar":
        return Cost(0, figures.issue)
    if form.pipe == "vec":
        return _vector(form, chip)
    if form.pipe == "mac":
        return _product(form, chip)
    return _transfer(form, chip) if form.reaches_gm else _move(form, chip)


def _vector(form: Form, chip: Chip) -> Cost:
    known = next((rate for rate in chip.rates.vector if _fits(rate, form)), None)
    rate, in_register = known or _FULL_RATE, form.act == Act.IN_PLACE
    size = 256 if in_register else form.pieces * form.piece_bytes
    busy = form.padded_operations / rate.elements if rate.elements else size / rate.bytes
    unknown = "" if known else "has no published rate"
    if in_register:  # the vector unit runs such a function by itself
        return Cost(0, busy, chip.figures.vector_start, port=rate.port, unknown=unknown)
    return Cost(chip.figures.issue, busy + chip.figures.vector_start, unknown=unknown)


def _fits(rate: VectorRate, form: Form) -> bool:
    of_its_type = rate.bits in (None, form.src_bits) and rate.is_float in (None, form.is_float)
    return of_its_type and bool(re.fullmatch(rate.names, form.instruction, re.IGNORECASE | re.VERBOSE))


def _product(form: Form, chip: Chip) -> Cost:
    operands = "hf32" if form.src_bits == 32 and form.traits & Trait.HF32 else form.src_bits
    busy = form.padded_operations / chip.rates.multiply_adds[operands]
    return Cost(chip.figures.issue, busy, chip.rates.mmad_latency)


def _out_of_l0c(form: Form, chip: Chip) -> float:
    size = form.pieces * form.piece_bytes
    return max(size * 8 / form.dst_bits / chip.rates.fixpipe_elements, size / chip.rates.fixpipe_bytes)


def _transfer(form: Form, chip: Chip) -> Cost:
    figures = chip.figures
    reading = figures.vector_request if form.dst == "UB" else figures.cube_request
    request = figures.write_request if form.dst == "GM" else reading
    # An atomic write reads the line first.
    request += figures.vector_request if form.traits & Trait.ATOMIC else 0
    return Cost(figures.issue, _out_of_l0c(form, chip) if form.src == "L0C" else 0, figures.l2_latency, request)


def _move(form: Form, chip: Chip) -> Cost:
    if form.src == "L0C":
        return Cost(chip.figures.issue, _out_of_l0c(form, chip), chip.rates.fixpipe_latency)
    # Only loads from L1 into the cube's buffers have a published rate. A fill is taken to go as fast as a load.
    rate = chip.rates.bytes_to.get(form.dst) if form.dst != "UB" else None
    unknown = "" if rate or form.src == form.dst else f"has no published rate from {form.src} to {form.dst}"
    busy = form.pieces * form.piece_bytes / (rate or _FULL_RATE.bytes)
    return Cost(chip.figures.issue, busy, chip.rates.load_latency, unknown=unknown)
