"""The shapes to try: chosen to reach every branch, then fitted to a variant's preconditions."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from random import Random
from typing import Any, NamedTuple

from agent_tools.cpp.dtypes import BITS
from agent_tools.tile import layouts
from agent_tools.tile.elements import per_block
from agent_tools.tile.layouts import Pair, round_up
from agent_tools.tile.preconditions import SideLimits, holds
from agent_tools.tile.variants import Variant

# Strides at and beyond this do not fit the 16-bit fields of the copy instructions.
LONG = 65536


class Frame(NamedTuple):
    """The matrix around a tile."""

    start: Pair = (0, 0)
    size: Pair = (0, 0)


class Shape(NamedTuple):
    extent: Pair
    src: Frame = Frame()
    dst: Frame = Frame()
    overhang: int = 0  # by how much a tail tile's shape() exceeds its originShape()
    matrices: int = 1
    gap: int = 0  # between the matrices of a batch in GM
    # The other of two ways: the whole buffer's layout, matrices row by row, several depths, the second core.
    other_way: bool = False


def planned(variant: Variant) -> list[Shape]:
    """Extents and strides all differ, so that no mix-up of two of them goes unseen."""
    block, square = per_block(variant.elements[0]), variant.limits.square
    block = 2 if variant.kinds[0].startswith("Mx") else block
    tail = (2 * square + 5, 3 * max(block, 16) + 3)

    def framed(extent: Pair, src: bool = True, dst: bool = True, **rest: Any) -> Shape:
        src_frame = Frame((square + 3, 2 * square + 1), (extent[0] + 3 * square + 3, extent[1] + 4 * square + 7))
        dst_frame = Frame((2 * square + 5, square), (extent[0] + 4 * square + 9, extent[1] + 2 * square))
        return Shape(extent, src_frame if src else Frame(), dst_frame if dst else Frame(), **rest)

    shapes = [framed(tail, matrices=3, gap=40), Shape((square, 2 * square), matrices=2, other_way=True)]
    if variant.thorough:
        last = Frame((5, block), (0, 0))
        shapes += [
            framed((3 * square, 2 * square), other_way=True, matrices=2),
            framed((square + 1, 4 * square + 9), dst=False, matrices=2, gap=LONG),
            framed((3 * square + 1, square + 1), src=False, other_way=True, matrices=3, gap=LONG + 24),
            framed((3, 5 * block + 2)),
            framed((1, 2 * block + 3), other_way=True),
            framed((5, 3 * block + 1), matrices=2),
            framed((19, block), dst=False),
            framed((18, 2 * block), dst=False)._replace(src=Frame(size=(0, 2 * block + 3))),
            framed((2 * block + 3, block), dst=False)._replace(src=Frame(size=(0, 2 * block + 1))),
            Shape((27, 2 * block + 5), last, last, overhang=21),
            Shape((1, 1)),
            # More fractals in one direction than a fractal has rows or columns.
            Shape((2, (square + 2) * block + 1)),
            Shape((17 * square + 1, 3)),
            Shape((17, block)),
            Shape((18, block), Frame(size=(0, 2 * block))),
            Shape((21, block - 1), Frame(size=(0, block))),
            Shape((16, 3 * block), dst=Frame(size=(48, 5 * block))),
            # One side is dense and the other's pitch equals the number of lines, so only a mix-up finds both dense.
            Shape((3 * square, 2 * square), Frame(size=(0, 3 * square))),
            Shape((3 * square, 2 * square), dst=Frame(size=(0, 3 * square))),
            Shape((5 * square - 3, 2 * square - 1), matrices=2),
            *_long_strides(variant, framed(tail), block),
        ]
        # A loop that splits its work at some constant runs twice only beyond it.
        for limit in {int(number) for number in re.findall(r"= (\d{3,4});", variant.worker.text)}:
            shapes += [Shape((limit + 3, block), Frame(size=(0, 3 * block))), Shape((limit + 3, block), dst=last)]
            shapes += [Shape((limit + 3, block), dst=Frame(size=(0, 3 * block))), Shape((64, limit * block // 4 + 64))]
    return fitted(variant, (_oriented(variant, shape) for shape in shapes))


def _long_strides(variant: Variant, base: Shape, block: int) -> Iterator[Shape]:
    for side, (space, kind) in enumerate(zip(variant.spaces, variant.kinds, strict=True)):
        if space != "GM":
            continue
        start = (base.src, base.dst)[side].start
        if layouts.is_linear(kind) or kind.startswith("Mx"):
            pitches = (LONG + 3 * block + 1, LONG, LONG - 1, LONG // 16, LONG // 16 - 1)
            tried = [(base.extent, Frame(start, (0, pitch))) for pitch in pitches]
            # Gaps that count blocks get long only later; and whole blocks may take a way of their own.
            tried += [((3, 2 * block), Frame(size=(0, (LONG + extra) * block))) for extra in (5, 2, 1)]
            tried += [((2 * block + 3, 2 * block), Frame(size=(0, LONG + 1))), ((48, 5), Frame(size=(0, LONG // 8)))]
        else:
            tried = [(base.extent, Frame(start, (lines, 0))) for lines in (LONG + 400, LONG + 48, LONG, LONG - 16)]
        for extent, frame in tried:
            yield base._replace(extent=extent, dst=frame) if side else base._replace(extent=extent, src=frame)


def at_random(variant: Variant, count: int) -> list[Shape]:
    random, block = Random(count), per_block(variant.elements[0])

    def length() -> int:
        return max(1, random.choice((1, block, 16)) * random.randint(1, 5) + random.choice((0, 0, 1, -1, 7)))

    def frame(extent: Pair) -> Frame:
        size = extent[0] + length(), extent[1] + length()
        return random.choice((Frame(), Frame(size=size), Frame((length(), length()), size)))

    extents = [(length(), length()) for _ in range(count)]
    return fitted(
        variant, (Shape(e, frame(e), frame(e), 0, random.randint(1, 3), 0, random.random() < 0.5) for e in extents)
    )


def fitted(variant: Variant, shapes: Iterable[Shape]) -> list[Shape]:
    """Each shape moved to the nearest that the preconditions allow, without repeats."""
    return list(dict.fromkeys(filter(None, (_fit(variant, shape) for shape in shapes))))


def smaller(shape: Shape) -> Iterator[list[Shape]]:
    """For each number in a shape, the shapes in which it is lower, lowest first."""

    def below(number: int, least: int = 0) -> list[int]:
        steps = {least, number - 1, number - 16, *(2**power + extra for power in range(8) for extra in (0, 1))}
        steps |= {LONG // 16, LONG, LONG + 16}
        return sorted(step for step in steps if least <= step < number)

    def lowered(pair: Pair, axis: int, least: int = 0) -> list[Pair]:
        return [(n, pair[1]) if axis == 0 else (pair[0], n) for n in below(pair[axis], least)]

    yield [shape._replace(src=Frame(), dst=Frame()), shape._replace(dst=Frame()), shape._replace(src=Frame())]
    yield [shape._replace(overhang=n) for n in below(shape.overhang)]
    yield [shape._replace(matrices=n) for n in below(shape.matrices, 1)]
    yield [shape._replace(gap=n) for n in below(shape.gap)]
    for axis in (0, 1):
        yield [shape._replace(src=shape.src._replace(start=p)) for p in lowered(shape.src.start, axis)]
        yield [shape._replace(dst=shape.dst._replace(start=p)) for p in lowered(shape.dst.start, axis)]
    for axis in (0, 1):
        yield [shape._replace(extent=p) for p in lowered(shape.extent, axis, 1)]
        yield [shape._replace(src=shape.src._replace(size=p)) for p in lowered(shape.src.size, axis)]
        yield [shape._replace(dst=shape.dst._replace(size=p)) for p in lowered(shape.dst.size, axis)]


def _oriented(variant: Variant, shape: Shape) -> Shape:
    def turned(frame: Frame) -> Frame:
        return Frame(frame.start[::-1], frame.size[::-1])

    if not layouts.is_mirrored(variant.kinds[0]):
        return shape
    return shape._replace(extent=shape.extent[::-1], src=turned(shape.src), dst=turned(shape.dst))


def _fit(variant: Variant, shape: Shape) -> Shape | None:
    limits = variant.limits
    rows, columns = (
        round_up(min(n, most or n), unit)
        for n, most, unit in zip(shape.extent, limits.most, limits.extent, strict=True)
    )
    matrices = shape.matrices if variant.batched else 1
    shape = shape._replace(extent=(rows, columns), matrices=matrices, gap=shape.gap if matrices > 1 else 0)
    dst_rows = rows * matrices if interleaves(variant, shape) else rows
    src = _fit_frame(shape.src, shape.extent, variant.kinds[0], limits.src)
    dst = _fit_frame(shape.dst, (dst_rows, columns), variant.kinds[1], limits.dst)
    if src is None or dst is None:
        return None
    bits = BITS[variant.elements[0]]
    sizes = {"rows": rows, "columns": columns, "matrices": matrices, "bits": bits, "block": 256 // bits}
    sizes |= {"src_rows": src.size[0], "src_columns": src.size[1], "dst_rows": dst.size[0], "dst_columns": dst.size[1]}
    if any(holds(row, sizes) is False for row in limits.rows):
        return None
    crops = variant.component.is_tla and not limits.exact_shape and variant.spaces[1] not in ("L0A", "L0B")
    return shape._replace(src=src, dst=dst, overhang=shape.overhang if crops else 0)


def interleaves(variant: Variant, shape: Shape) -> bool:
    """Whether the matrices of a batch go into one matrix, a row of each in turn."""
    return variant.kinds[0] == "BatchOfRows" or ("dstNzNStride" in variant.roles and shape.other_way)


def _fit_frame(frame: Frame, extent: Pair, kind: str, limits: SideLimits) -> Frame | None:
    start, size = [0, 0], [0, 0]
    for axis in (0, 1):
        free = limits.margins == "all" or (limits.margins == "slowest" and axis == layouts.slowest_axis(kind))
        if free and (axis or kind != "VectorLayout"):
            start[axis] = frame.start[axis] // limits.start[axis] * limits.start[axis] * limits.placed
            size[axis] = frame.size[axis]
        size[axis] = round_up(max(size[axis], start[axis] + extent[axis]), limits.size[axis])
    if limits.pitch_below and layouts.oriented(kind, (size[0], size[1]))[1] >= limits.pitch_below:
        return None
    return Frame((start[0], start[1]), (size[0], size[1]))
