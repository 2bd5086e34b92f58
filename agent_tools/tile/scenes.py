"""One call laid out in memory: where its operands lie, and where each element has to arrive."""

from __future__ import annotations

from typing import NamedTuple

from agent_tools.cpp.dtypes import BITS
from agent_tools.tile import layouts
from agent_tools.tile.elements import MX_SCALE, per_block
from agent_tools.tile.layouts import Layout, Pair, layout_of, round_up
from agent_tools.tile.preconditions import SideLimits
from agent_tools.tile.shapes import Frame, Shape, interleaves
from agent_tools.tile.variants import Variant

# Scales lie in the upper half of L1, clear of the data.
SCALES_AT = 384 * 1024
MX_GROUP = 32
TENSOR_SCALE = 0.5
UNIT_FLAG = 3


class Operand(NamedTuple):
    space: str
    element: str
    layout: Layout  # of the matrix around the tile
    start: Pair
    extent: Pair
    described: Pair  # the extent that its layout argument gives
    overhang: int = 0
    address: int = 0  # of the matrix, in bytes
    matrices: int = 1
    matrix_stride: int = 0
    row_step: int = 1

    @property
    def end(self) -> int:
        """The byte after the last matrix."""
        beyond = (self.matrices - 1) * self.matrix_stride if self.row_step == 1 else 0
        return self.address + round_up((self.layout.footprint + beyond) * BITS[self.element], 8) // 8


class Scene(NamedTuple):
    variant: Variant
    shape: Shape
    src: Operand
    dst: Operand
    scales: Operand | None = None  # one for each column, MX scales in L1, or a sparse matrix's indices
    scales_dst: Operand | None = None  # where the last two go

    @property
    def tensor_scale(self) -> float:
        scaled = "PER_TENSOR" in self.variant.worker.modes and not self.variant.limits.unscaled
        return TENSOR_SCALE if scaled else 1.0

    @property
    def element_label(self) -> str:
        return self.variant.element_label

    @property
    def assumes(self) -> list[str]:
        return self.variant.limits.families

    def describe(self) -> str:
        def placed(operand: Operand) -> str:
            where = f" at {operand.start}" if any(operand.start) else ""
            return f"{operand.layout.kind} {_by(operand.layout.size)}{where} in {operand.space}"

        shape, words = self.shape, []
        if shape.matrices > 1:
            words.append(f"{shape.matrices} matrices, {self.src.matrix_stride} apart, then {self.dst.matrix_stride}")
        if shape.overhang:
            words.append(f"a tail tile whose shape() is {shape.overhang} larger")
        if self.variant.relu:
            words.append("ReLU on")
        head = f"{self.variant.element_label} {_by(shape.extent)} from {placed(self.src)} to {placed(self.dst)}"
        return ", ".join([head, *words])


def scene_of(variant: Variant, shape: Shape) -> Scene:
    limits = variant.limits
    src = _operand(variant, shape, 0, shape.src, limits.src)
    dst = _operand(variant, shape, 1, shape.dst, limits.dst)
    if interleaves(variant, shape):
        described = max(dst.described[0], shape.extent[0] * shape.matrices), dst.described[1]
        dst = dst._replace(described=described, matrix_stride=dst.layout.axes[0].step, row_step=shape.matrices)
    if src.layout.kind == "NDC1HWC0" and shape.other_way:
        # The same memory, as an image with one block of channels at each depth, of which every second is read.
        pixels, channels = src.layout.axes
        dilated = src.layout._replace(axes=(pixels, channels._replace(stride=2 * channels.stride)))
        src = src._replace(layout=dilated, described=(src.described[0], per_block(src.element)))
    if "subBlockId" in variant.roles and shape.other_way:
        dst = dst._replace(space="UB1")
    if "scaleTensor" in variant.roles:
        return Scene(variant, shape, src, dst, *_mx_scales(src, dst))
    if "idxTensor" in variant.roles:
        return Scene(variant, shape, src, dst, *_sparse_indices(src, dst))
    if "quantTensor" in variant.roles:
        # Atlas A2 takes them from the Fixpipe buffer, in which a table starts at a multiple of 128 bytes.
        start, extent = (0, 16 * any(shape.dst.start)), (1, shape.extent[1])
        layout = layout_of("VectorLayout", (1, start[1] + round_up(extent[1], 16)), 4)
        space = "FP" if variant.arch == "2201" else "L1"
        return Scene(variant, shape, src, dst, Operand(space, "uint64_t", layout, start, extent, extent))
    return Scene(variant, shape, src, dst)


def _operand(variant: Variant, shape: Shape, side: int, frame: Frame, limits: SideLimits) -> Operand:
    kind, element, space = variant.kinds[side], variant.elements[side], variant.spaces[side]
    layout = layout_of(kind, frame.size, per_block(element))
    described = shape.extent
    if limits.sees == "matrix" or (limits.sees == "either" and shape.other_way and not variant.component.is_tla):
        described = frame.size
    elif limits.sees == "either" and shape.other_way:
        described = frame.size[0] - frame.start[0], frame.size[1] - frame.start[1]
    stride = layout.footprint + (round_up(shape.gap, 2) if space == "GM" else 0)
    if shape.gap >= 65536 and space == "GM":
        stride = max(layout.footprint, shape.gap)
    overhang = shape.overhang if described == shape.extent else 0
    return Operand(space, element, layout, frame.start, shape.extent, described, overhang, 0, shape.matrices, stride)


def _mx_scales(src: Operand, dst: Operand) -> tuple[Operand, Operand]:
    kind, space = ("MxScaleForzZ", "ScaleA") if dst.space == "L0A" else ("MxScaleFornN", "ScaleB")

    def per_group(pair: Pair) -> Pair:
        lines, depth = layouts.oriented(kind, pair)
        return layouts.oriented(kind, (lines, depth // MX_GROUP))

    extent = per_group(src.extent)
    around = layout_of(kind, per_group(src.layout.size), 2)
    # The scales of a tile lie at a sixteenth of its address.
    address = dst.layout.offset(dst.start) * BITS[dst.element] // 8 // 16
    return (
        Operand("L1", MX_SCALE, around, per_group(src.start), extent, extent, address=SCALES_AT),
        Operand(space, MX_SCALE, layout_of(kind, extent, 2), (0, 0), extent, extent, address=address),
    )


def _sparse_indices(src: Operand, dst: Operand) -> tuple[Operand, Operand]:
    """Two bits for each element, so a byte for every four along K, in fractals that are a quarter as deep."""

    def quarter(operand: Operand, space: str, address: int) -> Operand:
        size, start, extent = (
            (-(-depth // 4), lines) for depth, lines in (operand.layout.size, operand.start, operand.extent)
        )
        return Operand(space, "uint8_t", layout_of("nZ", size, 8), start, extent, extent, address=address)

    return quarter(src, "L1", SCALES_AT), quarter(dst, "SparseIndex", 0)


def _by(pair: Pair) -> str:
    return f"{pair[0]}x{pair[1]}"
