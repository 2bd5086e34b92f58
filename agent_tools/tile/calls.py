"""The C++ that makes a scene's call. The check and the written tests use the same text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_tools.cpp.dtypes import BITS
from agent_tools.cpp.templates.aliases import substitute
from agent_tools.tile import layouts
from agent_tools.tile.components import TAG_OF_ARCH, Component
from agent_tools.tile.elements import per_block
from agent_tools.tile.layouts import FRACTAL_ROWS, IMAGE_WIDTH, Axis, Fixed, Pair
from agent_tools.tile.scenes import SCALES_AT, UNIT_FLAG, Operand, Scene
from agent_tools.tile.variants import Variant

POSITIONS = {"GM": "GM", "L1": "A1", "L0A": "A2", "L0B": "B2", "L0C": "CO1", "BT": "C2", "FP": "C2PIPE2GM"}
# A number that is known only at run time stands in the text as a mark for its type.
U32, I64, FLAG = "@u", "@l", "@f"
MARK = re.compile("@[ulf]")


class Code(NamedTuple):
    text: str
    numbers: tuple[int, ...] = ()


class Memory(NamedTuple):
    """A variable that holds a tensor of Ascend C."""

    name: str
    space: str
    element: str

    @property
    def type(self) -> str:
        return f"AscendC::{'Global' if self.space == 'GM' else 'Local'}Tensor<{self.element}>"


class Tensor(NamedTuple):
    """An operand as a call sees it. The caller declares `memory`, at `address`."""

    role: str
    operand: Operand
    element: str  # as the C++ names it
    address: int
    layout: Code
    coordinate: Code | None  # only TLA has one

    @property
    def memory(self) -> Memory:
        return Memory(self.operand.space.replace("UB1", "UB").lower() + self.role, self.operand.space, self.element)

    @property
    def position(self) -> str:
        return position_of(self.operand.space)


def position_of(space: str) -> str:
    return f"AscendC::TPosition::{POSITIONS.get(space, 'VECCALC')}"


def joined(arguments: Iterable[Code]) -> Code:
    codes = list(arguments)
    return Code(", ".join(code.text for code in codes), tuple(number for code in codes for number in code.numbers))


def tensors_of(scene: Scene) -> list[Tensor]:
    variant = scene.variant
    names = ("Element", "Element") if len(set(variant.elements)) == 1 else ("ElementSrc", "ElementDst")
    roles = [("Src", scene.src, names[0]), ("Dst", scene.dst, names[1])]
    if "idxTensor" in variant.roles:
        # The library describes the indices with the data's own layout.
        roles.append(("Scale", scene.src._replace(element="uint8_t", address=SCALES_AT), "uint8_t"))
    elif scene.scales:
        roles.append(("Scale", scene.scales, scene.scales.element))
    tensors = []
    for role, operand, element in roles:
        if variant.component.is_tla:
            tensors.append(Tensor(role, operand, element, operand.address, *tla_layout(operand, variant.component)))
        else:
            address = operand.address + operand.layout.offset(operand.start) * BITS[operand.element] // 8
            tensors.append(Tensor(role, operand, element, address, plain_layout(operand), None))
    return tensors


def aliases(variant: Variant) -> list[str]:
    if len(set(variant.elements)) == 1:
        return [f"using Element = {variant.elements[0]};"]
    return [f"using ElementSrc = {variant.elements[0]};", f"using ElementDst = {variant.elements[1]};"]


def statements(scene: Scene, tensors: list[Tensor]) -> Iterator[Code]:
    """From the layouts to the call. For one variant only the numbers vary."""
    for tensor in tensors:
        role, coordinate = tensor.role, tensor.coordinate
        if coordinate or f"layout{role}" in scene.variant.roles:
            yield Code(f"auto layout{role} = {tensor.layout.text};", tensor.layout.numbers)
        if coordinate:
            place = f"Arch::PositionType<{tensor.position}>{{}}"
            made = f"tla::MakeTensor({tensor.memory.name}, layout{role}, {coordinate.text}, {place})"
            yield Code(f"auto tensor{role} = {made};", coordinate.numbers)
    scale = f"{{{{{scene.tensor_scale}F}}}}" if "PER_TENSOR" in scene.variant.worker.modes else ""
    yield Code(f"{_instance(scene.variant, tensors)} tileCopy{scale};")
    given = {tensor.role: f"tensor{tensor.role}" if tensor.coordinate else tensor.memory.name for tensor in tensors}
    arguments = joined(_argument(scene, role, given) for role in scene.variant.roles)
    yield Code(f"tileCopy({arguments.text});", arguments.numbers)


def _argument(scene: Scene, role: str, given: dict[str, str]) -> Code:
    src, dst = scene.src, scene.dst
    match role:
        case "src" | "dst":
            return Code(given[role.title()])
        case "scaleTensor" | "quantTensor" | "idxTensor":
            return Code(given["Scale"])
        case "layoutSrc" | "layoutDst":
            return Code(role)
        case "actualShape":
            return Code(f"tla::MakeShape({U32}, {U32})", src.extent)
        case "unitFlag":
            return Code(f"uint8_t{{{UNIT_FLAG}}}")
        case "subBlockId":
            return Code(FLAG, (scene.shape.other_way,))
    numbers = {
        "len": src.extent[1],
        "ndNum": src.matrices,
        "l0Batch": src.matrices,
        "srcNdMatrixStride": src.matrix_stride,
        "dstNzMatrixStride": dst.matrix_stride,
        "dstNdStride": dst.matrix_stride,
        "dstNzNStride": dst.row_step,
        "dstNzC0Stride": dst.layout.size[0],
    }
    return Code(f"/*{role}=*/{U32}", (numbers[role],))


def _instance(variant: Variant, tensors: list[Tensor]) -> str:
    component, (src, dst) = variant.component, tensors[:2]
    bound = {component.dst.element: dst.element, component.src.element: src.element}
    for name, type_ in component.parameters.items():
        if type_ == "bool":
            bound[name] = str(variant.relu).lower()
        elif "TPosition" in type_:
            bound[name] = dst.position
        elif name.startswith("ArchTag"):
            bound[name] = f"Arch::{TAG_OF_ARCH[variant.arch]}"
        elif f"{name}::Element" in component.src.element:
            bound[name] = f"Gemm::GemmType<{src.element}, layout::{variant.kinds[0]}>"
        elif name not in bound:
            bound[name] = src.element
    arguments = [substitute(str(argument), bound) for argument in component.arguments]
    if component.src.tensor is not None and component.dst.tensor is not None:
        arguments[component.src.tensor] = "decltype(tensorSrc)"
        arguments[component.dst.tensor] = "decltype(tensorDst)"
        if "idxTensor" in variant.roles:
            arguments[component.dst.tensor + 1] = "decltype(tensorScale)"
        if "scaleTensor" in variant.roles:
            # The class is chosen by the data's type; only its operator sees the scaled one.
            rest = f"decltype(layoutDst), decltype(tensorDst)::Coord, {dst.position}"
            arguments[component.dst.tensor] = f"tla::Tensor<AscendC::LocalTensor<{src.element}>, {rest}>"
    return f"{component.symbol.qualified_name}<{', '.join(arguments)}>"


def _groups(axis: Axis, length: int) -> int:
    return -(-length // axis.group)


def plain_layout(operand: Operand) -> Code:
    kind, axes, size = operand.layout
    rows, columns = operand.described
    block = per_block(operand.element)

    def made(name: str, marks: str, *numbers: int) -> Code:
        return Code(f"layout::{name}({', '.join({'u': U32, 'l': I64}[mark] for mark in marks)})", numbers)

    if kind == "VectorLayout":
        return made(kind, "u", columns)
    if layouts.is_linear(kind):
        return made(kind, "uul", rows, columns, layouts.oriented(kind, size)[1])
    if kind.startswith("Padding"):
        return made(kind, "uuuu", rows, columns, *size)
    if kind == "NDC1HWC0":
        # A copy reads the depth of its source's layout as the dilation.
        image = axes[1].stride // (size[0] * block), columns // block, rows // IMAGE_WIDTH, IMAGE_WIDTH, block
        return made(f"{kind}::MakeLayout", "uuuuuu", 1, *image)
    if kind == "KDC1KHKWN1N0C0":
        return made(f"{kind}::MakeLayout", "uuuu", rows // block, columns // FRACTAL_ROWS, FRACTAL_ROWS, block)
    down, across = (a if a.group else Axis(a.step, n, n * a.step) for a, n in zip(axes, (rows, columns), strict=True))
    name = kind if kind in layouts.FRACTAL else {"MxScaleForzZ": "zZ"}.get(kind, "zN")
    shape = down.group, _groups(down, rows), across.group, _groups(across, columns)
    return made(name, "uuuuuullll", rows, columns, *shape, down.step, down.stride, across.step, across.stride)


def tla_layout(operand: Operand, component: Component) -> tuple[Code, Code]:
    """A tile's layout and coordinate, as GetTile gives them."""
    kind, axes, _ = operand.layout
    origin: tuple[int, ...] = operand.described
    start: tuple[int, ...] = operand.start
    nominal: Pair = operand.described[0] + operand.overhang, operand.described[1] + operand.overhang
    shape: list[object] = [(a.group, _groups(a, n)) if a.group else n for a, n in zip(axes, nominal, strict=True)]
    stride: list[object] = [(axis.step, axis.stride) if axis.group else axis.step for axis in axes]
    if kind == "VectorLayout":
        shape, stride, origin, start = shape[1:], stride[1:], origin[1:], start[1:]
    elif kind == "BatchOfRows":
        shape, stride = [operand.matrices, *shape], [operand.matrix_stride, *stride]
        origin, start = (operand.matrices, *origin), (0, *start)
    elif kind == "zNUnAlign":
        shape = [(nominal[0], Fixed(1)), (axes[1].group, _groups(axes[1], origin[1]))]
        stride[0] = axes[0].step, axes[0].step * nominal[0]
    elif kind == "RowOfBlocks":
        # One row of a padded matrix. Each row of the source goes into the next block along it.
        pitch, (blocks, width) = axes[0].step, origin
        shape, stride = [(pitch, 1), (width, blocks)], [(1, 3 * pitch), (Fixed(1), pitch)]
        origin, start = (1, blocks * width), (start[1], start[0] * width)
    return tla_code(shape, stride, origin, start, component)


def tla_code(
    shape: list[object], stride: list[object], origin: tuple[int, ...], start: tuple[int, ...], component: Component
) -> tuple[Code, Code]:
    numbers: list[int] = []

    def nested(maker: str, mark: str, value: object) -> str:
        if isinstance(value, Fixed):
            return f"tla::Int<{value}>{{}}"
        if isinstance(value, int):
            numbers.append(value)
            return mark
        assert isinstance(value, list | tuple)
        return f"tla::{maker}({', '.join(nested(maker, mark, part) for part in value)})"

    parts = [nested("MakeShape", U32, shape), nested("MakeStride", I64, stride)]
    parts += [nested("MakeShape", U32, origin)] if component.has_origin_shape else []
    layout = Code(f"tla::MakeLayout({', '.join(parts)})", tuple(numbers))
    return layout, Code(f"tla::MakeCoord({', '.join(U32 for _ in start)})", start)
