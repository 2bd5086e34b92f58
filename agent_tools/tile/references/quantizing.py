"""Tiles that turn numbers into 8-bit floats and the scales that go with them."""

from __future__ import annotations

import numpy as np

from agent_tools.tile.calls import Code
from agent_tools.tile.layouts import round_up
from agent_tools.tile.references import values
from agent_tools.tile.references.experiment import Experiment, Plan, Wanted, matrix, named, number
from agent_tools.tile.references.signature import Signature
from agent_tools.tile.references.values import Numbers, grid
from agent_tools.tile.scenes import MX_GROUP
from agent_tools.tile.variants import NoReference

_LARGEST = {"float8_e4m3_t": 448.0, "float8_e5m2_t": 57344.0}
_E8M0_BIAS = 127


def per_block_plans(signature: Signature) -> list[Plan]:
    """An input, an output, and one scale for all; the length counts vectors."""
    experiments = [_per_block(signature, vectors, peak) for vectors, peak in ((3, -1), (1, 0), (4, 131), (17, 1000))]
    return [Plan("quantization", "scale = max(abs(a)) / largest fp8; a / scale", experiments)]


def _per_block(signature: Signature, vectors: int, peak: int) -> Experiment:
    source, result, scale = (named(signature, pattern) for pattern in ("in$|src", "out|dst", "scale"))
    if not source or not result or not scale:
        raise NoReference("its parameters' names do not say which is the input and which the output")
    elements = [signature.element_of(parameter, parameter is result) for parameter in (source, result, scale)]
    usual = ("bfloat16_t", "float8_e4m3_t", "float")
    types = [(signature.asked(element) or [type_])[0] for element, type_ in zip(elements, usual, strict=True)]
    if types[1] not in _LARGEST:
        raise NoReference(f"no reference for a quantization to {types[1]}")
    length = vectors * 2048 // values.bits_of(types[0])
    experiment = Experiment(signature, (types[0], types[1]), {"rows": 1, "columns": length})
    arguments = {parameter.name: number(vectors) for parameter in signature.inputs if "oop" in parameter.name}
    for parameter, type_, count in zip((source, result, scale), types, (length, length, 1), strict=True):
        buffer = experiment.buffer(parameter.name, "UB", type_, count)
        arguments[parameter.name] = experiment.tensor(parameter, buffer, matrix("RowMajor", type_, (1, count)))
    numbers = experiment.random.uniform(-4, 4, length)
    numbers[peak] = 5.03 if peak else -5.03
    numbers = experiment.buffers[0].hold(grid((length, 1)), numbers)
    factor = np.abs(numbers).max(keepdims=True) / _LARGEST[types[1]]
    experiment.buffers[1].want(Wanted(grid((length, 1)), numbers / factor, np.abs(numbers / factor) * 1e-6))
    experiment.buffers[2].want(Wanted(grid((1, 1)), factor, factor * 1e-6), slice(None))
    experiment.call(signature.instance(dict(zip(elements, types, strict=True))), arguments)
    return experiment


def swiglu_mx_plans(signature: Signature) -> list[Plan]:
    """The scales follow the OCP Microscaling format: a power of two for every 32 elements."""
    shapes = ((5, 160), (1, 32), (3, 96), (40, 128), (9, 64))
    experiments = [_swiglu_mx(signature, element, *shape) for element in _LARGEST for shape in shapes]
    return [Plan("MX quantization", "act * sigmoid(act) * gate in bfloat16, then as MX fp8", experiments)]


def _swiglu_mx(signature: Signature, element: str, rows: int, columns: int) -> Experiment:
    experiment = Experiment(signature, ("float", element), {"rows": rows, "columns": columns})
    count, groups = rows * columns, rows * columns // MX_GROUP
    room, scales_room = round_up(count, 256), round_up(groups, 256)
    buffers = {
        "actData": experiment.buffer("actData", "UB", "float", count),
        "gateData": experiment.buffer("gateData", "UB", "float", count),
        "quantOut": experiment.buffer("quantOut", "UB", element, room),
        "quantScaleOut": experiment.buffer("quantScaleOut", "UB", "uint8_t", scales_room),
        "gluRes": experiment.buffer("gluRes", "UB", "bfloat16_t", room, scratch=True),
        "maxExp": experiment.buffer("maxExp", "UB", "uint16_t", scales_room, scratch=True),
        "halfScale": experiment.buffer("halfScale", "UB", "uint16_t", scales_room, scratch=True),
    }
    places = grid((groups, MX_GROUP), (MX_GROUP, 1))
    act = buffers["actData"].hold(places, experiment.random.uniform(-4, 4, places.shape))
    gate = buffers["gateData"].hold(places, _gates(experiment, groups))
    exact = values.rounded(act / (1 + np.exp(-act)) * gate, "bfloat16_t")
    top = int(np.log2(_LARGEST[element]))
    with np.errstate(all="ignore"):
        peaks = np.abs(exact).max(axis=1)
        powers = np.clip(np.floor(np.log2(peaks)) - top, -_E8M0_BIAS, _E8M0_BIAS + 1)
        quantized = np.where(np.isfinite(exact), exact / 2.0 ** powers[:, None], np.nan)
    buffers["quantOut"].want(Wanted(places, quantized, np.abs(quantized) / 2**7), slice(None))
    buffers["quantScaleOut"].want(Wanted(grid((groups, 1)), powers + _E8M0_BIAS), slice(None))

    pointers = {"quantOut": "int8_t", "quantScaleOut": "float8_e8m0_t"}
    arguments = {n: Code(f"(__ubuf__ {pointers.get(n, b.element)}*){n}.GetPhyAddr()") for n, b in buffers.items()}
    arguments |= {"mSize": number(rows), "nSize": number(columns), "nAligned": number(columns)}
    given = {"GluRes": "bfloat16_t", "QuantOut": element, "QuantScale": "float8_e8m0_t", "EMAX": str(top << 7)}
    parameters = (name for name in signature.component.parameters if not name.startswith("Arch"))
    bound = {name: next((value for key, value in given.items() if key in name), "float") for name in parameters}
    experiment.call(signature.instance(bound), arguments)
    return experiment


def _gates(experiment: Experiment, groups: int) -> Numbers:
    """Each group has a size of its own. Some are zero, below the smallest scale, or infinite."""
    sizes = 2.0 ** experiment.random.integers(-12, 12, groups)
    sizes[2:5] = (0, 2.0**-123, np.inf)[: max(groups - 2, 0)] or 0
    return experiment.random.uniform(0.5, 2, (groups, MX_GROUP)) * sizes[:, None]
