"""Decides whether a run put each element where the layouts say, and touched nothing else."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent_tools.cpp.dtypes import BITS
from agent_tools.tile import layouts, tags
from agent_tools.tile.layouts import Pair, round_up
from agent_tools.tile.scenes import UNIT_FLAG, Operand, Scene
from agent_tools.tile.traces import Addresses, Trace, space_base


class Move(NamedTuple):
    """Addresses count elements, and tell the memory space by their high bits. Arrays are (matrix, row, column)."""

    src: Operand
    dst: Operand
    origins: Addresses
    targets: Addresses
    allowed: Addresses  # the targets, and the padding around them


class Problem(NamedTuple):
    kind: str  # fault, misplaced, stray, overread or flag
    move: Move | None = None
    address: int = 0  # in bytes


def moves_of(scene: Scene) -> Iterator[Move]:
    limits, dst = scene.variant.limits, scene.dst
    padding = (1, limits.dst.padding[1]) if dst.row_step > 1 else limits.dst.padding
    padded = _padded(dst.start, dst.extent, padding)
    grid = _split(scene, padded) if {"SPLIT_M", "SPLIT_N"} & {*scene.variant.worker.modes} else _grid(dst, padded)
    targets, allowed = grid[:, : dst.extent[0], : dst.extent[1]], grid.ravel()
    if limits.spill:
        squares = round_up(dst.extent[0], limits.square) * round_up(dst.extent[1], limits.square)
        allowed = allowed[0] + np.arange((dst.matrices - 1) * dst.matrix_stride + squares)
    yield Move(scene.src, dst, _grid(scene.src, scene.src.extent), targets, allowed)
    if scene.scales and (to := scene.scales_dst):
        grid = _grid(to, _padded(to.start, to.extent, (to.layout.axes[0].group, to.layout.axes[1].group)))
        targets = grid[:, : to.extent[0], : to.extent[1]]
        yield Move(scene.scales, to, _grid(scene.scales, to.extent), targets, grid.ravel())


def judge(scene: Scene, trace: Trace) -> Problem | None:
    moves = list(moves_of(scene))
    if trace.fault:
        return Problem("fault", moves[0])
    accounted = 0
    for move in moves:
        bits = BITS[move.dst.element]
        written, values = trace.elements_at(move.targets, bits)
        right = written & (values == expected(scene, move, 0))
        if not right.all():
            return Problem("misplaced", move, int(move.targets[~right].min()) * bits // 8)
        count = right.size if move.allowed.size == right.size else trace.elements_at(move.allowed, bits)[0].sum()
        accounted += int(count) * bits
    if accounted != trace.bytes_written * 8 and (stray := first_stray(moves, trace)) is not None:
        return Problem("stray", moves[0], stray)
    if trace.unit_flag != UNIT_FLAG * ("unitFlag" in scene.variant.roles):
        return Problem("flag", moves[0])
    return _overread(scene, trace, moves[0])


def expected(scene: Scene, move: Move, shift: int) -> tags.Values:
    """The bit pattern that each target must hold."""
    table = tags.source_table(scene.variant)
    if table == "bits":
        bits = BITS[move.src.element]
        return tags.look_up(tags.table_elements(table, bits), _within(move.origins, move.src), shift)
    values = tags.look_up(tags.numbers(table), _within(move.origins, move.src), shift).astype(np.float32)
    if scene.variant.relu:
        values = np.maximum(values, 0)
    if scene.scales:
        columns = _within(_grid(scene.scales, scene.scales.extent), scene.scales)
        values *= tags.look_up(tags.numbers("scales"), columns, shift).astype(np.float32)
    return tags.encoded(values * np.float32(scene.tensor_scale), move.dst.element)


def first_stray(moves: list[Move], trace: Trace) -> int | None:
    """The first byte that was written outside the destination."""
    allowed = []
    for move in moves:
        bits = BITS[move.dst.element]
        allowed.append((move.allowed[:, None] * bits // 8 + np.arange(max(bits // 8, 1))).ravel())
    everywhere = np.concatenate(allowed)
    # One more byte than is allowed is enough to look at, however long a run is.
    runs = [np.arange(start, min(end, start + everywhere.size + 1)) for start, end in trace.runs[: everywhere.size + 1]]
    outside = np.setdiff1d(np.concatenate([everywhere[:0], *runs]), everywhere)
    return int(outside[0]) if outside.size else None


def _overread(scene: Scene, trace: Trace, move: Move) -> Problem | None:
    starts, ends = trace.reads[:, 0], trace.reads[:, 1]
    inside: NDArray[np.bool_] = np.zeros(len(starts), bool)
    for operand in filter(None, (scene.src, scene.scales)):
        base, end = space_base(operand.space), operand.end
        if operand is scene.src and (unit := scene.variant.limits.overread) > 1:
            along = layouts.oriented(operand.layout.kind, operand.extent)[1]
            end += (round_up(along, unit) - along) * BITS[operand.element] // 8
        inside |= (starts >= base + operand.address) & (ends <= base + end)
    return None if inside.all() else Problem("overread", move, int(ends[~inside][0]) - 1)


def _padded(start: Pair, extent: Pair, unit: Pair) -> Pair:
    return round_up(start[0] + extent[0], unit[0]) - start[0], round_up(start[1] + extent[1], unit[1]) - start[1]


def _grid(operand: Operand, extent: Pair) -> Addresses:
    down, across = operand.layout.axes
    first = (space_base(operand.space) + operand.address) * 8 // BITS[operand.element]
    rows = down.offset(operand.start[0] + np.arange(extent[0]) * operand.row_step) + first
    columns = across.offset(operand.start[1] + np.arange(extent[1]))
    lines = np.arange(operand.matrices)[:, None] * operand.matrix_stride + rows
    grid: Addresses = lines[:, :, None] + columns
    return grid


def _split(scene: Scene, padded: Pair) -> Addresses:
    """Each of the two vector cores gets one half, at the same place in its own UB."""
    axis = int("SPLIT_N" in scene.variant.worker.modes)
    half = list(padded)
    half[axis] = round_up(scene.dst.extent[axis], scene.variant.limits.dst.padding[axis]) // 2
    halves = [_grid(scene.dst._replace(space=space), (half[0], half[1])) for space in ("UB", "UB1")]
    return np.concatenate(halves, axis=1 + axis)


def _within(addresses: Addresses, operand: Operand) -> Addresses:
    return addresses - space_base(operand.space) * 8 // BITS[operand.element]
