"""Tiles that multiply matrices: on the cube unit, and by a vector on the vector unit."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agent_tools.tile import calls, layouts
from agent_tools.tile.calls import FLAG, Code
from agent_tools.tile.elements import per_block
from agent_tools.tile.layouts import round_up
from agent_tools.tile.references.experiment import Experiment, Plan, Wanted, matrix, named, number, places_of
from agent_tools.tile.references.signature import Signature
from agent_tools.tile.references.values import Numbers, grid
from agent_tools.tile.scenes import UNIT_FLAG, Operand
from agent_tools.tile.variants import NoReference

# Ascend C's manual: an Mmad with a smaller result needs a barrier before the next adds to it.
_FRACTALS_WITHOUT_BARRIER = 10


class _Product(NamedTuple):
    element: str
    source: str  # how A lay before it came to L0A: RowMajor, ColumnMajor or VectorLayout
    m: int
    n: int
    k: int
    fresh: bool | None = None  # None leaves initC and unitFlag to their defaults


def mmad_plans(signature: Signature) -> list[Plan]:
    if len(signature.tensors) not in (3, 4):
        raise NoReference("no reference for a matrix product of these tensors")
    has_bias = len(signature.tensors) == 4
    reference = "A @ B + bias" if has_bias else "A @ B"
    return [Plan("matrix product", reference, [_mmad(signature, one) for one in _products(signature, has_bias)])]


def _products(signature: Signature, has_bias: bool) -> Iterator[_Product]:
    for element in ("half", "float", "int8_t", "bfloat16_t"):
        yield _Product(element, "RowMajor", 37, 53, 69)
        yield _Product(element, "RowMajor", 16, 32, 64, True)
        yield from (_Product(element, "RowMajor", m, n, 7) for m, n in ((70, 53), (63, 63), (17, 150), (150, 31)))
        yield from (_Product(element, "RowMajor", *sizes) for sizes in ((300, 20, 9), (20, 300, 9), (17, 20, 300)))
        yield _Product(element, "RowMajor", 1, 19, 40, True)
        if signature.takes("initC") and not has_bias:
            yield _Product(element, "RowMajor", 70, 35, 21, False)
        if element in ("half", "float"):
            yield _Product(element, "ColumnMajor", 37, 19, 21)
        if not has_bias and not signature.takes("l0Batch") and "VectorLayout" in signature.code:
            yield _Product(element, "VectorLayout", 1, 35, 70)


def _mmad(signature: Signature, product: _Product) -> Experiment:
    element, source, m, n, k, fresh = product
    total, batch = "int32_t" if element == "int8_t" else "float", 3 if signature.takes("l0Batch") else 1
    setting = f"A from {source}" + {None: "", True: ", initC", False: ", adding to C"}[fresh]
    experiment = Experiment(signature, (element,), {"m": m, "n": n, "k": k}, setting)
    small = (m // layouts.FRACTAL_ROWS) * (n // layouts.FRACTAL_ROWS) < _FRACTALS_WITHOUT_BARRIER
    # A tile with no such barrier at all leaves it to its caller.
    experiment.needs_barrier = small and bool(re.search(r"PipeBarrier<\s*PIPE_M\s*>", signature.body))
    arguments = {"m": number(m), "n": number(n), "k": number(k), "l0Batch": number(batch)}
    if fresh is not None:
        arguments |= {"initC": Code(FLAG, (fresh,)), "unitFlag": Code(f"uint8_t{{{UNIT_FLAG}}}")}
        experiment.unit_flag = UNIT_FLAG * signature.takes("unitFlag")
    # On Atlas A2, the load that transposes floats pads K to 16.
    depth = round_up(k, 16) if (signature.arch, element, source) == ("2201", "float", "ColumnMajor") else k
    operands = [
        ("L0C", matrix("L0C", total, (m, n))),
        ("L0A", matrix("zZ" if signature.arch == "2201" else "zN", element, (m, k), (m, depth))),
        ("L0B", matrix("nZ", element, (k, n))),
        ("BT", matrix("VectorLayout", total, (1, n), (1, round_up(n, 16)))),
    ]
    held: list[Numbers] = []
    for parameter, (space, operand) in zip(signature.tensors, operands, strict=False):
        buffer = experiment.buffer(parameter.name, space, operand.element, batch * operand.layout.footprint)
        arguments[parameter.name] = experiment.tensor(parameter, buffer, operand)
        places = grid((1, 0), (1, 0), (k, 1)) if (space, source) == ("L0A", "VectorLayout") else _batch(operand, batch)
        held.append(buffer.hold(places, experiment.small_integers(places.shape)))
    start = held[3] if len(held) == 4 else held[0] * (fresh is False)
    experiment.buffers[0].want(Wanted(_batch(operands[0][1], batch), held[1] @ held[2] + start), slice(None))
    experiment.call(_mmad_instance(signature, element, source), arguments)
    return experiment


def _batch(operand: Operand, count: int) -> np.typing.NDArray[np.int64]:
    return grid((count, operand.layout.footprint), (1, 0), (1, 0)) + places_of(operand)


def _mmad_instance(signature: Signature, element: str, source: str) -> str:
    given = {name: "void" if "Bias" in name else element for name in signature.element_parameters}
    in_l1 = {"RowMajor": "zN", "ColumnMajor": "nZ"}.get(source, source)
    given |= {name: f"layout::{in_l1}" for name in signature.component.parameters if "Layout" in name}
    return signature.instance(given, source)


def gemv_plans(signature: Signature) -> list[Plan]:
    """It takes y, x, the matrix and room to work in, then the layouts of the buffer and of the tile."""
    kind = re.search(r"\b(?:Row|Column)Major\b", signature.code)
    element = signature.element_of(signature.tensors[2])
    if not kind:
        raise NoReference("its declaration does not say the layout of its matrix")
    element = (signature.asked(element) or ["half"])[0]
    vector = 8 * per_block(element)
    shapes = [(21, 2 * vector + 19), (32, vector), (5, 7), (1, 1), (vector + 9, vector + 70), (2 * vector - 3, 29)]
    shapes += [(17, 32), (19, 3 * vector), (70, vector // 2), (45, 7), (vector - 3, 3 * vector + 5)]
    return [Plan("matrix by vector", "y + A @ x", [_gemv(signature, element, kind[0], *shape) for shape in shapes])]


def _gemv(signature: Signature, element: str, kind: str, m: int, n: int) -> Experiment:
    block = per_block(element)
    rows, columns = round_up(m + 3, block if m + 3 <= 8 * block else 8 * block), round_up(n, 8 * block)
    columns = columns if kind == "RowMajor" else round_up(n, block)
    experiment = Experiment(signature, (element,), {"m": m, "n": n, "rows": rows, "columns": columns}, kind)
    whole, tile = matrix(kind, element, (rows, columns)), matrix(kind, element, (m, n), (rows, columns))
    names = [parameter.name for parameter in signature.tensors]
    y, x = experiment.buffer(names[0], "UB", element, rows), experiment.buffer(names[1], "UB", element, columns)
    a = experiment.buffer(names[2], "UB", element, rows * columns, scratch=True)
    experiment.buffer(names[3], "UB", "float", rows * 64, scratch=True)
    pieces = ((y, grid((m, 1))), (x, grid((n, 1))), (a, places_of(tile)))
    before, vector, factors = (
        buffer.hold(places, experiment.small_integers(places.shape)) for buffer, places in pieces
    )
    y.want(Wanted(grid((m, 1)), before + factors @ vector), slice(None))
    arguments = {name: Code(name) for name in names}
    for pattern, operand in (("layout.*dst|dst.*layout", whole), ("layout.*src|src.*layout", tile)):
        if parameter := named(signature, pattern):
            arguments[parameter.name] = calls.plain_layout(operand)
    experiment.call(signature.instance(dict.fromkeys(signature.element_parameters, element)), arguments)
    return experiment


def vector_load_plans(signature: Signature) -> list[Plan]:
    """Mmad reads the single row of a GEMV as a plain vector, whatever the layout of L0A says."""
    types = ("half", "float", "int8_t", "bfloat16_t")
    experiments = [_vector_load(signature, element, k) for element in types for k in (300, 1, 64, 512, 770)]
    return [Plan("vector into L0A", "the vector at the start of L0A", experiments)]


def _vector_load(signature: Signature, element: str, k: int) -> Experiment:
    experiment, block = Experiment(signature, (element,), {"k": k}), per_block(element)
    room = layouts.FRACTAL_ROWS * round_up(k, block * block)
    source, target = matrix("VectorLayout", element, (1, k), start=(0, 3 * block)), matrix("zN", element, (1, k))
    dst, src = signature.tensors
    written, read = experiment.buffer("dst", "L0A", element, room), experiment.buffer("src", "L1", element, room + 96)
    numbers = read.hold(places_of(source), experiment.small_integers((1, k), 100))
    written.want(Wanted(grid((1, 0), (k, 1)), numbers), slice(None))
    arguments = {dst.name: experiment.tensor(dst, written, target), src.name: experiment.tensor(src, read, source)}
    tag = signature.component.arguments[0]
    experiment.call(
        f"{signature.component.symbol.qualified_name}<{tag}, decltype(srcTile), decltype(dstTile)>", arguments
    )
    return experiment
