"""Tiles that change numbers on their way into GM: conversions of a whole matrix, and stores that add."""

from __future__ import annotations

import re

import numpy as np

from agent_tools.cpp.model import Declaration
from agent_tools.tile import calls, layouts
from agent_tools.tile.calls import Code
from agent_tools.tile.components import TAG_OF_ARCH
from agent_tools.tile.elements import per_block
from agent_tools.tile.layouts import Pair, round_up
from agent_tools.tile.references import values
from agent_tools.tile.references.experiment import Experiment, Plan, Wanted, matrix, named, places_of
from agent_tools.tile.references.signature import Signature
from agent_tools.tile.variants import NoReference

# How a name calls a type; the type of its numbers; and the type that the tile is given, which for fp8 is a byte.
_TYPES = {
    "int4": (values.INT4, values.INT4),
    "int8": ("int8_t", "int8_t"),
    "fp8": ("float8_e4m3_t", "int8_t"),
    "fp16": ("half", "half"),
    "bf16": ("bfloat16_t", "bfloat16_t"),
    "fp32": ("float", "float"),
}
_LENGTH, _SCALE, _ZERO_POINT = 4096, 0.5, 3.0
# Lines, and elements along one: odd and even shares for two cores, one round and several, lines beyond a round.
_SHAPES = ((5, 70), (1, 1), (2, 64), (131, 96), (128, 128), (200, 33), (41, 600), (3, 2100), (4, 4096), (3, 4400))
_FAR_APART = (4, 50)  # its pitches need more than 16 bits
_FLAGS = ("V_MTE2>(0)", "V_MTE2>(1)", "MTE3_V>(0)", "MTE3_V>(1)")


def conversion_plans(signature: Signature) -> list[Plan]:
    """Its C++ types do not say what the bytes mean, so its name must."""
    types = [word for word in signature.words if word in _TYPES]
    if len(types) != 2 or not signature.length_parameter:
        raise NoReference("no reference for a tile in GM whose name gives no two types, as in Int8ToFp16")
    settings = signature.component.declaration.member("Params")
    given = _dequantization(settings) if settings else []
    reference = "(a + zero point) * scale" if given else "a"
    experiments = [
        _conversion(signature, (types[0], types[1]), kind, shape, given)
        for kind in ("RowMajor", "ColumnMajor")
        for shape in (*_SHAPES, _FAR_APART)
    ]
    return [Plan("conversion in GM", reference, experiments)]


def _dequantization(settings: Declaration) -> list[float]:
    """The arguments that its Params take."""
    makers = [member.inputs for member in settings.members if member.kind == "function" and member.inputs]
    names = [one.name for one in makers[0]] if makers else [m.name for m in settings.members if m.kind == "variable"]
    given = [_ZERO_POINT if "zero" in name.lower() else _SCALE * ("scal" in name.lower()) for name in names]
    if given and sorted(given) != [_SCALE, _ZERO_POINT]:
        raise NoReference("no reference for Params other than a scale and a zero point")
    return given


def _conversion(signature: Signature, types: tuple[str, str], kind: str, shape: Pair, given: list[float]) -> Experiment:
    (meant, source), result = _TYPES[types[0]], _TYPES[types[1]][0]
    sizes = {"rows": shape[0], "columns": shape[1], "length": _LENGTH}
    experiment = Experiment(signature, (meant, result), sizes, kind, cores=2)
    gap = 65536 * (shape == _FAR_APART)
    src, dst = (
        matrix(kind, element, layouts.oriented(kind, shape), layouts.oriented(kind, (shape[0], pitch)))
        for element, pitch in ((source, round_up(shape[1] + gap + 21, 2)), (result, round_up(shape[1] + gap + 45, 2)))
    )
    read = experiment.buffer("src", "GM", source, src.layout.footprint)
    written = experiment.buffer("dst", "GM", result, dst.layout.footprint)
    experiment.buffer("ub", "UB", "uint8_t", 0, scratch=True)
    half_range = 2 ** (values.bits_of(source) - 1)
    numbers = read.hold(places_of(src), experiment.random.integers(-half_range, half_range, src.extent).astype(float))
    if meant != source:
        numbers = values.from_patterns(numbers.astype(np.int8), meant)
    exact = values.rounded(numbers + _ZERO_POINT, result) * _SCALE if given else numbers
    written.want(Wanted(places_of(dst), exact, np.abs(exact) * 1e-3 * bool(given), {"a": numbers}))

    arguments = {p.name: Code("dst" if "dst" in p.name.lower() else "src") for p in signature.tensors}
    for pattern, operand in (("layout.*dst|dst.*layout", dst), ("layout.*src|src.*layout", src)):
        if parameter := named(signature, pattern):
            arguments[parameter.name] = calls.plain_layout(operand)
    bound = {name: result if "Dst" in name else source for name in signature.element_parameters}
    experiment.say(
        f"using Converter = {signature.instance(bound | {str(signature.length_parameter): str(_LENGTH)}, kind)};"
    )
    experiment.say(f"Arch::Resource<Arch::{TAG_OF_ARCH[signature.arch]}> resource;")
    # A caller that counts the buffers also owns their flags.
    flags = _FLAGS if signature.takes("bufferIndex") else ()
    experiment.say("uint32_t bufferIndex = 0;" + "".join(f" AscendC::SetFlag<AscendC::HardEvent::{f};" for f in flags))
    settings = ", ".join(f"half({value}F)" for value in given)
    constructed = Code(f"resource, Converter::Params{{{settings}}}")
    experiment.call("Converter", arguments | {"bufferIndex": Code("bufferIndex")}, constructed)
    experiment.code += [Code(f"AscendC::WaitFlag<AscendC::HardEvent::{flag};") for flag in flags]
    return experiment


def adding_store_plans(signature: Signature) -> list[Plan]:
    component = signature.component
    kinds = {*component.src.layouts, *component.dst.layouts}
    if component.route != "UB-GM" or component.is_tla or kinds not in ({"VectorLayout"}, {"RowMajor"}):
        raise NoReference("no reference for a copy that adds to a destination of this layout")
    if re.search("SetAtomicM(?:ax|in)", signature.code):
        raise NoReference("no reference for a copy that keeps the larger or smaller value")
    kind, element = kinds.pop(), signature.element_of(signature.tensors[0])
    shapes = [
        (1 if kind == "VectorLayout" else rows, columns)
        for rows, columns in ((5, 77), (1, 1), (18, 256), (2, 17000), (260, 9))
    ]
    types = signature.asked(element) or ["half", "float", "int32_t"]
    experiments = [_adding_store(signature, kind, type_, shape) for type_ in types for shape in shapes]
    return [Plan("adding store", "dst + src", experiments)]


def _adding_store(signature: Signature, kind: str, element: str, shape: Pair) -> Experiment:
    experiment = Experiment(signature, (element,), {"rows": shape[0], "columns": shape[1]})
    pitches = {"dst": shape[1] + 5, "src": round_up(shape[1], per_block(element)) + 2 * per_block(element)}
    arguments, total = {}, np.zeros(shape)
    for (side, pitch), tensor in zip(pitches.items(), signature.tensors, strict=False):
        operand = matrix(kind, element, shape, (shape[0], pitch))
        buffer = experiment.buffer(side, "GM" if side == "dst" else "UB", element, operand.layout.footprint)
        total += buffer.hold(places_of(operand), experiment.small_integers(shape, 100))
        arguments[tensor.name] = Code(side)
        if parameter := named(signature, f"layout.*{side}|{side}.*layout"):
            arguments[parameter.name] = calls.plain_layout(operand)
    experiment.buffers[0].want(Wanted(values.grid((shape[0], pitches["dst"]), (shape[1], 1)), total))
    experiment.call(signature.instance(dict.fromkeys(signature.element_parameters, element), kind), arguments)
    return experiment
