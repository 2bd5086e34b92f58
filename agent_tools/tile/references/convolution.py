"""The copies of a convolution: feature maps (N, C1, H, W, C0) and filters (C1, Kh, Kw, Cout, C0)."""

from __future__ import annotations

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from agent_tools.cpp.model import Parameter
from agent_tools.tile import calls
from agent_tools.tile.calls import I64, U32, Code
from agent_tools.tile.components import Component
from agent_tools.tile.elements import per_block
from agent_tools.tile.layouts import FRACTAL_ROWS, Fixed, round_up
from agent_tools.tile.references.experiment import Buffer, Experiment, Plan, Wanted, matrix, named, number, places_of
from agent_tools.tile.references.signature import Signature
from agent_tools.tile.references.values import Numbers, Places, grid
from agent_tools.tile.scenes import UNIT_FLAG, Operand
from agent_tools.tile.variants import NoReference

MAP, FILTER = "NC1HWC0", "CI1KHKWCOCI0"
_TYPES = ("half", "float", "int8_t", "bfloat16_t")
Four = tuple[int, int, int, int]


class _Window(NamedTuple):
    """A tile of a tensor whose fifth axis is one block of channels."""

    kind: str
    element: str
    extent: Four
    size: Four
    start: Four = (0, 0, 0, 0)

    @property
    def strides(self) -> list[int]:
        return [math.prod(self.size[axis + 1 :]) * per_block(self.element) for axis in range(4)]

    @property
    def first(self) -> int:
        return int(np.dot(self.start, self.strides))

    @property
    def places(self) -> Places:
        return grid(*zip(self.extent, self.strides, strict=True), (per_block(self.element), 1), first=self.first)


class _Sliding(NamedTuple):
    """How a filter moves over an image. Pairs are (down, across)."""

    image: tuple[int, int]
    filter: tuple[int, int]
    stride: tuple[int, int] = (1, 1)
    dilation: tuple[int, int] = (1, 1)
    padding: Four = (0, 0, 0, 0)  # left, right, top, bottom
    blocks: int = 3  # of channels

    def columns(self, image: Numbers) -> Numbers:
        """From (C1, H, W, C0) to a row for each place of the filter, ordered (C1, Kh, Kw, C0)."""
        left, right, top, bottom = self.padding
        padded = np.pad(image, ((0, 0), (top, bottom), (left, right), (0, 0)))
        reach = tuple((length - 1) * step + 1 for length, step in zip(self.filter, self.dilation, strict=True))
        views = np.lib.stride_tricks.sliding_window_view(padded, reach, axis=(1, 2))
        taken = views[:, :: self.stride[0], :: self.stride[1], :, :: self.dilation[0], :: self.dilation[1]]
        return np.array(taken.transpose(1, 2, 0, 4, 5, 3).reshape(taken.shape[1] * taken.shape[2], -1))


_SLIDINGS = (
    _Sliding((11, 13), (2, 3), (2, 1), (3, 2), (1, 2, 3, 0)),
    _Sliding((9, 14), (3, 2), (1, 3), (1, 2), (0, 3, 1, 2)),
    _Sliding((4, 8), (1, 1)),
    _Sliding((1, 1), (1, 1), blocks=1),
    # In turn, the height, the width, the number of rows and that of channels need more than 8 bits.
    _Sliding((260, 9), (1, 2), (8, 3), blocks=2),
    _Sliding((9, 260), (2, 1), (3, 8), blocks=2),
    _Sliding((20, 21), (1, 1), blocks=2),
    _Sliding((4, 5), (1, 1), blocks=35),
)
# A tile, its margin, and more width around it. In the later ones, a count needs over 8 bits or a stride over 16.
_MAP_TILES = (
    *(((3, 5, 7), 2, 0), ((1, 1, 1), 0, 0), ((2, 18, 4), 0, 0), ((4, 1, 19), 1, 0)),
    *(((2, 64, 65), 0, 9), ((2, 260, 3), 0, 30), ((1, 2, 260), 1, 4200), ((260, 1, 2), 0, 0)),
)
_FILTER_TILES = (
    *(((4, 2, 3, 21), 2, 0), ((1, 1, 1, 1), 0, 0), ((2, 5, 3, 32), 0, 0), ((3, 3, 1, 7), 1, 0)),
    *(((8, 7, 7, 9), 0, 5), ((2, 1, 1, 300), 1, 4200), ((1, 17, 16, 3), 0, 0)),
)
_OPERAND_TILES = (
    *(((4, 2, 3, 37), 2, 0), ((1, 1, 1, 1), 0, 0), ((2, 3, 5, 32), 0, 0), ((3, 3, 1, 16), 1, 0)),
    *(((2, 1, 1, 300), 1, 0), ((2, 1, 1, 20), 0, 4096)),
)
# Only a load that can start inside K has room for filters whose size needs a ninth bit.
_LARGE_FILTERS = (_Sliding((2, 290), (1, 258)), _Sliding((290, 2), (258, 1)))


def layout_of_tensors(component: Component) -> str | None:
    """Which of the two a copy moves. TLA's tensors do not say, so then its comment or its name must."""
    stated = [*component.src.layouts, *component.dst.layouts]
    if component.route == "L1-L0A" and "NDC1HWC0" in stated:
        return "NDC1HWC0"
    if "Conv" in component.declaration.scope and not component.dst.layouts:
        stated += re.findall(r"\w+", component.declaration.comment)
        stated.append(FILTER if re.search(r"L[01]B(?![a-z])", component.symbol.name) else MAP)
    return next((kind for kind in stated if kind in (MAP, FILTER)), None)


def plans(signature: Signature, result_types: list[tuple[str, str]]) -> list[Plan]:
    kind, route = layout_of_tensors(signature.component), signature.component.route
    if len(signature.tensors) != 2:
        raise NoReference("no reference for a convolution's copy of these tensors")
    if route == "L0C-GM" and kind == MAP:
        shapes = ((2, 3, 7), (1, 1, 1), (3, 4, 8), (1, 5, 2), (2, 2, 260), (2, 260, 2), (17, 2, 3))
        stores = [_store(signature, pair, shape, n == 1) for pair in result_types for n, shape in enumerate(shapes)]
        return [Plan("feature map out of L0C", "each pixel's channels at their place", stores)]
    makers: dict[tuple[str, str | None], tuple[str, Callable[[Signature, str], list[Experiment]]]] = {
        ("GM-L1", MAP): ("feature map into L1", _map_loads),
        ("GM-L1", FILTER): ("filter into L1", _filter_loads),
        ("L1-L0B", FILTER): ("filter into L0B", _filter_operands),
        **dict.fromkeys((("L1-L0A", MAP), ("L1-L0A", "NDC1HWC0")), ("image to columns", _unfoldings)),
    }
    if (route, kind) not in makers:
        raise NoReference(f"no reference for {kind} on the route {route}")
    does, make = makers[route, kind]
    types = signature.asked(signature.element_of(signature.tensors[1])) or _TYPES
    return [Plan(does, does, [experiment for element in types for experiment in make(signature, element)])]


class _Call:
    """Collects the arguments of a copy, whichever way it takes its tensors and layouts."""

    def __init__(self, signature: Signature, elements: tuple[str, ...], sizes: dict[str, int], note: str = "") -> None:
        optional = "when compiled" * (elements[-1] != "half")
        self.experiment = Experiment(signature, elements, sizes, note, optional)
        self.arguments: dict[str, Code] = {}
        self._signature = signature

    def _tensor(self, side: str) -> Parameter:
        return self._signature.tensors[side == "src"]

    def _layout(self, side: str, code: Code) -> None:
        if parameter := named(self._signature, f"layout.*{side}|{side}.*layout"):
            self.arguments[parameter.name] = code

    def window(self, side: str, space: str, window: _Window, described: Four | None = None) -> Buffer:
        block, parameter = per_block(window.element), self._tensor(side)
        buffer = self.experiment.buffer(side, space, window.element, math.prod(window.size) * block)
        shape, strides = described or window.extent, window.strides
        if self._signature.is_tla(parameter):
            stride: list[object] = [*strides[:3], Fixed(block), Fixed(1)]
            made = calls.tla_code([*shape, Fixed(block)], stride, (*shape, block), (*window.start, 0), self._component)
            self.arguments[parameter.name] = self.experiment.tla_tensor(buffer, *made)
            return buffer
        self.arguments[parameter.name] = Code(f"{side}[{U32}]", (window.first,))
        if window.kind == "NDC1HWC0":
            self._layout(side, Code(f"layout::NDC1HWC0::MakeLayout({', '.join([U32] * 6)})", (1, *shape, block)))
        else:
            marks = ", ".join([U32] * 5 + [I64] * 5)
            self._layout(side, Code(f"layout::{window.kind}({marks})", (*shape, block, *strides, 1)))
        return buffer

    @property
    def _component(self) -> Component:
        return self._signature.component

    def matrix(self, side: str, space: str, operand: Operand) -> Buffer:
        buffer = self.experiment.buffer(side, space, operand.element, operand.layout.footprint)
        self.arguments[self._tensor(side).name] = self.experiment.tensor(self._tensor(side), buffer, operand)
        self._layout(side, calls.plain_layout(operand))
        return buffer

    def fill(self, buffer: Buffer, places: Places) -> Numbers:
        return buffer.hold(places, self.experiment.small_integers(places.shape, 100))

    def made(self, given: dict[str, str] | None = None, constructed: Code | None = None) -> Experiment:
        bound = dict.fromkeys(self._signature.element_parameters, self.experiment.elements[0])
        self.experiment.call(self._signature.instance(bound | (given or {})), self.arguments, constructed)
        return self.experiment


def _load(signature: Signature, src: _Window, dst: _Window, sizes: dict[str, int]) -> Experiment:
    call = _Call(signature, (src.element,), sizes, f"at {src.start} of {src.size}")
    numbers = call.fill(call.window("src", "GM", src), src.places)
    padded = dst._replace(extent=(*dst.extent[:3], dst.size[3]))
    call.window("dst", "L1", dst, dst.size).want(Wanted(dst.places, numbers), padded.places)
    return call.made()


def _map_loads(signature: Signature, element: str) -> list[Experiment]:
    found = []
    for (c1, h, w), margin, wider in _MAP_TILES:
        size = 2, c1 + 2 * margin, h + 3 * margin, w + 6 * margin + wider
        src = _Window(MAP, element, (1, c1, h, w), size, (1, margin, 2 * margin, 5 * margin))
        dst = _Window(MAP, element, (1, c1, h, w), (1, c1 + 5 * margin, h, w), (0, 4 * margin, 0, 0))
        found.append(_load(signature, src, dst, {"c1": c1, "height": h, "width": w}))
    return found


def _filter_loads(signature: Signature, element: str) -> list[Experiment]:
    found = []
    for extent, margin, wider in _FILTER_TILES:
        c1, kh, kw, cout = extent
        around = c1 + margin, kh, kw, cout + 19 * margin + wider
        src = _Window(FILTER, element, extent, around, (margin, 0, 0, 7 * margin))
        size = c1 + 3 * margin, kh, kw, round_up(cout, FRACTAL_ROWS) + FRACTAL_ROWS * margin
        dst = _Window(FILTER, element, extent, size, (margin, 0, 0, 0))
        found.append(_load(signature, src, dst, {"c1": c1, "kh": kh, "kw": kw, "cout": cout}))
    return found


def _filter_operands(signature: Signature, element: str) -> list[Experiment]:
    found = []
    for extent, margin, wider in _OPERAND_TILES:
        c1, kh, kw, cout = extent
        size = c1 + margin, kh, kw, round_up(cout, FRACTAL_ROWS) + 2 * FRACTAL_ROWS * margin + wider
        src = _Window(FILTER, element, extent, size, (margin, 0, 0, FRACTAL_ROWS * margin))
        call = _Call(signature, (element,), {"c1": c1, "kh": kh, "kw": kw, "cout": cout}, f"at {src.start} of {size}")
        # A plain copy is given the layout of the whole buffer in L1.
        described = extent if signature.is_tla(signature.tensors[1]) else size
        numbers = call.fill(call.window("src", "L1", src, described), src.places)
        dst = matrix("nZ", element, (c1 * kh * kw * per_block(element), cout))
        wanted = Wanted(places_of(dst), numbers.transpose(0, 1, 2, 4, 3).reshape(dst.extent))
        call.matrix("dst", "L0B", dst).want(wanted, slice(None))
        found.append(call.made())
    return found


def _unfoldings(signature: Signature, element: str) -> list[Experiment]:
    slidings = (*_SLIDINGS, *(_LARGE_FILTERS if signature.takes("kStartPt") else ()))
    return [_unfolding(signature, element, sliding) for sliding in slidings]


def _unfolding(signature: Signature, element: str, sliding: _Sliding) -> Experiment:
    (h, w), (kh, kw), block = sliding.image, sliding.filter, per_block(element)
    c1 = sliding.blocks
    sizes = {"c1": c1, "height": h, "width": w, "kh": kh, "kw": kw}
    note = f"stride {sliding.stride}, dilation {sliding.dilation}, padding {sliding.padding}"
    call = _Call(signature, (element,), sizes, note)
    if layout_of_tensors(signature.component) == MAP:
        src = _Window(MAP, element, (1, c1, h, w), (1, c1 + 1, h, w), (0, 1, 0, 0))
    else:
        src = _Window("NDC1HWC0", element, (2, c1, h, w), (2, c1, h, w))
    numbers = sliding.columns(call.fill(call.window("src", "L1", src), src.places).reshape(-1, h, w, block))
    if signature.takes("kStartPt"):
        first = (FRACTAL_ROWS + 3) * (len(numbers) > 32), block * max(numbers.shape[1] // block - 25, h > 1)
        numbers = numbers[first[0] :, first[1] :]
        call.arguments |= {"mStartPt": number(first[0]), "kStartPt": number(first[1])}
    dst = matrix("zZ" if signature.arch == "2201" else "zN", element, (len(numbers), numbers.shape[1]))
    rows = len(numbers) if signature.is_tla(signature.tensors[0]) else round_up(len(numbers), FRACTAL_ROWS)
    written = call.matrix("dst", "L0A", dst._replace(described=(rows, dst.extent[1])))
    written.want(Wanted(places_of(dst), numbers), slice(None))
    call.experiment.say(f"uint8_t padList[] = {{{', '.join([f'uint8_t({U32})'] * 4)}}};", *sliding.padding)
    if pads := named(signature, "pad"):
        call.arguments[pads.name] = Code("padList")
    else:
        # It is not told of the image's edges, so its caller sets them.
        call.experiment.say(f"AscendC::SetFmatrix({U32}, {U32}, padList, AscendC::FmatrixMode::FMATRIX_LEFT);", h, w)
    call.arguments |= {"l1H": number(h), "l1W": number(w)}
    return call.made(constructed=_constructed(signature, sliding))


def _constructed(signature: Signature, sliding: _Sliding) -> Code:
    maker = signature.component.declaration.member(signature.component.symbol.name)
    inputs = maker.inputs if maker else ()
    if len(inputs) == 1:
        # The padding of the whole image, which is not that of a tile.
        numbers = (*sliding.filter, 4, 4, 4, 4, *sliding.stride, *sliding.dilation)
        return Code(f"Conv2dFilterParams({', '.join([U32] * len(numbers))})", numbers)
    pairs = {"stride": sliding.stride, "filter": sliding.filter, "dilationFilter": sliding.dilation}
    known = {f"{name}{axis}": pair[n] for name, pair in pairs.items() for n, axis in enumerate("HW")}
    if not inputs or any(parameter.name not in known for parameter in inputs):
        raise NoReference("no reference for the parameters of its constructor")
    return calls.joined(number(known[parameter.name]) for parameter in inputs)


def _store(signature: Signature, types: tuple[str, str], shape: tuple[int, int, int], plain: bool) -> Experiment:
    """`shape` counts channels in sixteens, then lines and pixels."""
    (source, result), (groups, h, w), margin = types, shape, 0 if plain else 2
    c1, rectified = groups * FRACTAL_ROWS // per_block(result), shape[0] == 3
    # A long tile lies in an image so large that its strides need more than 16 bits.
    beside = 20 * (max(h, w) > 255)
    size = 2, c1 + margin, h + 2 * margin + beside * (w > h), w + 3 * margin + beside * (h > w)
    dst = _Window(MAP, result, (1, c1, h, w), size, (1, margin // 2, margin, 2 * margin))
    call = _Call(
        signature, types, {"c1": c1, "height": h, "width": w}, f"at {dst.start} of {size}" + ", ReLU on" * rectified
    )
    src = matrix("L0C", source, (h * w, groups * FRACTAL_ROWS))
    numbers = call.fill(call.matrix("src", "L0C", src), places_of(src))
    numbers = numbers.reshape(1, h, w, c1, -1).transpose(0, 3, 1, 2, 4)
    call.window("dst", "GM", dst).want(Wanted(dst.places, np.maximum(numbers, 0) if rectified else numbers))
    if h == 5 and signature.takes("unitFlag"):
        call.arguments["unitFlag"], call.experiment.unit_flag = Code(f"uint8_t{{{UNIT_FLAG}}}"), UNIT_FLAG
    given = {name: str(rectified).lower() for name, type_ in signature.component.parameters.items() if type_ == "bool"}
    for name in signature.element_parameters:
        side = "dst" if "Dst" in name else "src"
        given[name] = f"decltype({side}Tile)" if "Tensor" in name else result if side == "dst" else source
    return call.made(given)
