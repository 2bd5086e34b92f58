"""Tiles that work element by element in UB: arithmetic, activations, casts and broadcasts."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agent_tools.cpp.dtypes import BITS
from agent_tools.cpp.model import Parameter
from agent_tools.tile import calls, expressions
from agent_tools.tile.calls import U32, Code
from agent_tools.tile.elements import per_block
from agent_tools.tile.layouts import Pair, round_up
from agent_tools.tile.references import values
from agent_tools.tile.references.experiment import Experiment, Plan, Wanted, matrix, number, places_of
from agent_tools.tile.references.formulas import Formula, fits, formulas_for
from agent_tools.tile.references.signature import Signature
from agent_tools.tile.references.values import Numbers
from agent_tools.tile.scenes import Operand
from agent_tools.tile.variants import NoReference

_SCALARS = {"s": 0.75, "t": 2.5}
# An epilogue gets sums of products, which may come near the end of half's range.
_USUAL, _LARGE = 8, 60000
# On Atlas A2, Reciprocal and Rsqrt give only an estimate.
_NINE_BITS = 1e-2
_RESULT = re.compile("dst|(?<!lay)out", re.I)
_CASTS = (("float", "half"), ("float", "bfloat16_t"), ("half", "float"), ("bfloat16_t", "float"))
# Halfway between two values of half, and of bfloat16.
_TIES = (2049, -2051, 257, -259, 2051, 259)


class _Roles(NamedTuple):
    """What each parameter is for."""

    result: Parameter
    tensors: dict[str, Parameter]  # by their names in a formula
    scalars: dict[str, Parameter]
    scratch: list[Parameter]
    layouts: list[Parameter]
    length: Parameter | None
    shape: Parameter | None


class _Size(NamedTuple):
    tile: Pair
    used: Pair  # less than the tile, where the call can say so
    largest: int = _USUAL  # of its inputs


def plans(signature: Signature) -> list[Plan]:
    roles = _roles(signature)
    operands = {*roles.tensors, *roles.scalars}
    if stated := signature.component.stated.formula_of(signature.component.names):
        if not fits(stated, operands):
            raise NoReference(f"its formula '{stated}' must use exactly its operands: {_legend(roles)}")
        formulas, guessed = [Formula(frozenset(), stated)], False
    else:
        formulas, guessed = formulas_for(signature.words, operands)
    found = [Plan("element-wise", f.text, list(_experiments(signature, roles, f)), guessed) for f in formulas]
    if not (found := [plan for plan in found if plan.experiments]):
        raise NoReference(
            unknown_formula(signature) if guessed else "its declaration does not say the size of its tile"
        )
    return found


def unknown_formula(signature: Signature) -> str:
    remedy = f"state its own under tile.formulas in .cann-skills.yaml, with {_legend(_roles(signature))}"
    return f"its results match no known formula that its name allows; {remedy}"


def _legend(roles: _Roles) -> str:
    operands = (roles.tensors | roles.scalars) or {"out": roles.result}
    return ", ".join(f"{letter} for {parameter.name}" for letter, parameter in operands.items())


def _roles(signature: Signature) -> _Roles:
    scratch = [p for p in signature.tensors if re.search("te?mp|work|scratch", p.name, re.I)]
    tensors = [p for p in signature.tensors if p not in scratch]
    if not tensors or len(tensors) > 5 or any("GlobalTensor" in p.type for p in tensors):
        raise NoReference("no reference for a tile that computes with these tensors")
    result = next((p for p in tensors if _RESULT.search(p.name)), tensors[0])
    others = [p for p in signature.inputs if p not in signature.tensors]
    length = next((p for p in others if re.search("(?i)len|count|size|num|^n$", p.name) and "int" in p.type), None)
    numeric = (*signature.element_parameters, *values.TOLERANCE)
    scalars = [p for p in others if p is not length and signature.resolved(p.type) in numeric]
    return _Roles(
        result,
        dict(zip("abcd", (p for p in tensors if p is not result), strict=False)),
        dict(zip(_SCALARS, scalars, strict=False)),
        scratch,
        [p for p in others if re.search("Layout|RowMajor", p.type)][: len(tensors)],
        length,
        next((p for p in others if "MatrixCoord" in p.type), None),
    )


def _experiments(signature: Signature, roles: _Roles, formula: Formula) -> Iterator[Experiment]:
    for bound, optional in _element_choices(signature, roles):
        sizes = _sizes(signature, roles, formula, bound)
        for size in (*sizes, *(first._replace(largest=_LARGE) for first in sizes[:1])):
            yield _Builder(signature, roles, formula, bound, size, optional).experiment


def _element_choices(signature: Signature, roles: _Roles) -> Iterator[tuple[dict[str, str], str]]:
    """A type for each element that the tensors name."""
    inputs = [signature.element_of(parameter) for parameter in roles.tensors.values()]
    elements = list(dict.fromkeys([*inputs, signature.element_of(roles.result, written=True)]))
    asked = {element: signature.asked(element) for element in elements}
    if len(elements) == 2 and not any(asked.values()):
        # Whether a rounding mode is legal depends on the pair, and nothing says which pairs it serves.
        yield from ((dict(zip(elements, pair, strict=True)), "always") for pair in _CASTS)
        return
    choices = {element: types or ["float", "half"] for element, types in asked.items()}
    for turn in range(max(map(len, choices.values()))):
        # Elements whose types are listed take them out of step, so that no two are alike by chance.
        shifts = {element: place * bool(asked[element]) for place, element in enumerate(elements)}
        bound = {element: types[(turn + shifts[element]) % len(types)] for element, types in choices.items()}
        yield bound, "" if all(asked.values()) else "when compiled"


def _sizes(signature: Signature, roles: _Roles, formula: Formula, bound: dict[str, str]) -> list[_Size]:
    block = max(map(per_block, bound.values()))
    vector, forms = 8 * block, {formula.form_of(operand) for operand in (*roles.tensors, "out")}
    is_tla = signature.is_tla(roles.result)
    if signature.shape_parameter or roles.shape or roles.layouts or (is_tla and not signature.length_parameter):
        # Whole vectors, tails, more rows than one instruction repeats, and the longest row that its strides reach.
        tiles = [(16, vector), (5, 2 * vector + 3 * block), (19, block), (1, 3 * vector), (12, 2 * vector)]
        tiles += [
            (261, vector + block),
            (515, 2 * block),
            (3, 255 * min(map(per_block, bound.values())) // block * block),
        ]
        sizes = [_Size(tile, tile) for tile in tiles]
        if roles.shape or (is_tla and "hape()" in signature.body):
            sizes += [_Size(tiles[1], (3, vector + 5)), _Size(tiles[4], (1, 1)), _Size(tiles[6], (258, block + 3))]
        return sizes
    if not signature.length_parameter and not roles.length:
        return []
    if formula.text == "column(a)":
        return [_Size((rows, block), (rows, block)) for rows in (32, 19, 1, 2040, 2100, 4200)]
    lengths = (3 * vector, 5 * vector + block + 3, block, 1, 4096, 9000) if forms == {"full"} else ()
    spare = 2 * vector if signature.length_parameter and roles.length else 0
    return [_Size((1, length + spare), (1, length)) for length in lengths]


class _Builder:
    def __init__(
        self, signature: Signature, roles: _Roles, formula: Formula, bound: dict[str, str], size: _Size, optional: str
    ) -> None:
        self._signature, self._roles, self._formula, self._bound, self._size = signature, roles, formula, bound, size
        rows, columns = size.used
        tile = f"in a tile of {size.tile[0]}x{size.tile[1]}" * (size.tile != size.used)
        self._result = bound[signature.element_of(roles.result, written=True)]
        elements = (*(bound[signature.element_of(p)] for p in roles.tensors.values()), self._result)
        sizes = {"rows": rows, "columns": columns, "largest": size.largest}
        self.experiment = Experiment(signature, elements, sizes, tile, optional, decisive=size.largest == _LARGE)
        self._arguments: dict[str, Code] = {}
        self._matrices: dict[str, Operand] = {}
        operands = {letter: self._input(letter, parameter) for letter, parameter in roles.tensors.items()}
        self._output(operands | {letter: self._scalar(letter, p) for letter, p in roles.scalars.items()})
        self._call()

    @property
    def _width(self) -> int:
        """Where a layout gives the pitch, a row may be written up to the end of its last vector."""
        lanes = 8 * min(map(per_block, self._bound.values()))
        return round_up(self._size.tile[1], lanes if self._roles.layouts else 1)

    def _place(self, parameter: Parameter, element: str, form: str) -> Operand:
        (rows, columns), (tile_rows, _), block = self._size.used, self._size.tile, per_block(element)
        order = len(self._matrices) + 1
        # A TLA tile that never looks at coordinates is always given whole buffers.
        skipped = order if self._signature.is_tla(parameter) and ".coord()" in self._signature.body else 0
        if form in ("row", "column"):
            length, room = (columns, self._width) if form == "row" else (rows, round_up(tile_rows, 8))
            found = matrix("VectorLayout", element, (1, length), (1, room + skipped * block), (0, skipped * block))
        else:
            pitch = (
                block if form == "block" else round_up(self._width, block) + order * block * bool(self._roles.layouts)
            )
            extent = rows, block if form == "block" else columns
            found = matrix("RowMajor", element, extent, (self._rows_written + skipped, pitch), (skipped, 0))
        self._matrices[parameter.name] = found
        return found

    @property
    def _rows_written(self) -> int:
        """Brcb fills eight blocks at a time."""
        return round_up(self._size.tile[0], 8 if self._formula.text == "column(a)" else 1)

    def _numbers(self, element: str, shape: Pair) -> Numbers:
        random = self.experiment.random
        sizes = random.uniform(0.25, 4, shape)
        if self._size.largest == _LARGE:
            sizes = random.permutation(np.geomspace(0.01, _LARGE, sizes.size)).reshape(shape)
        elif values.is_integer(element):
            return self.experiment.small_integers(shape, 7 if BITS[element] == 4 else 100)
        numbers: Numbers = sizes * random.choice([-1, 1], shape)
        special = _TIES if self._formula.text == "a" else (8, -8, 6.5)
        numbers.flat[1 : 1 + len(special)] = special[: max(numbers.size - 1, 0)] or 0
        return np.abs(numbers) if self._formula.needs_positive else numbers

    def _input(self, letter: str, parameter: Parameter) -> Numbers:
        element, form = self._bound[self._signature.element_of(parameter)], self._formula.form_of(letter)
        operand = self._place(parameter, element, form)
        buffer = self.experiment.buffer(parameter.name, "UB", element, operand.layout.footprint)
        self._arguments[parameter.name] = self.experiment.tensor(parameter, buffer, operand)
        shape = (operand.extent[0], 1) if form == "block" else operand.extent
        numbers = buffer.hold(places_of(operand), self._numbers(element, shape))
        return numbers.T if form == "column" else numbers

    def _scalar(self, letter: str, parameter: Parameter) -> Numbers:
        named = self._signature.resolved(parameter.type)
        element = self._bound.get(named, named)
        value = 3 if values.is_integer(element) else _SCALARS[letter]
        self._arguments[parameter.name] = Code(f"static_cast<{element}>({value:.2f}F)")
        return np.array(float(value))

    def _output(self, operands: dict[str, Numbers]) -> None:
        parameter, element, formula = self._roles.result, self._result, self._formula
        operand = self._place(parameter, element, "full")
        buffer = self.experiment.buffer(parameter.name, "UB", element, operand.layout.footprint)
        self._arguments[parameter.name] = self.experiment.tensor(parameter, buffer, operand)
        places, (rows, columns) = places_of(operand), operand.extent
        if "out" in expressions.names_in(formula.text):
            forms = {"row": (places[:1], (1, columns)), "block": (places[:, : per_block(element)], (rows, 1))}
            held, shape = forms.get(formula.form_of("out"), (places, operand.extent))
            operands["out"] = buffer.hold(held, self._numbers(element, shape))
        share = max(values.TOLERANCE.get(name, 1e-5) for name in self.experiment.elements)
        if self._signature.arch == "2201" and re.search(r"\b(?:Reciprocal|Rsqrt)\b", self._signature.code):
            share = max(share, _NINE_BITS)
        exact, slack = formula.results(operands, share)
        # What a result beyond its type becomes depends on the chip's mode.
        exact = np.where(np.isfinite(values.rounded(np.abs(exact) + slack, element)), exact, np.nan)
        padding = places_of(operand, (self._rows_written, round_up(self._width, per_block(element))))
        buffer.want(Wanted(places, exact, slack, operands), padding)

    def _call(self) -> None:
        signature, roles, arguments, experiment = self._signature, self._roles, self._arguments, self.experiment
        (rows, columns), used, _ = self._size
        for parameter in roles.scratch:
            named = signature.element_of(parameter)
            element = self._bound.get(named, named)
            count = rows * self._width * max(32 // BITS.get(element, 32), 1)
            buffer = experiment.buffer(parameter.name, "UB", element, count, scratch=True)
            arguments[parameter.name] = experiment.tensor(
                parameter, buffer, matrix("RowMajor", "float", (rows, columns))
            )
        sources = iter(roles.tensors.values())
        for parameter in roles.layouts:
            tensor = roles.result if _RESULT.search(parameter.name) else next(sources, roles.result)
            arguments[parameter.name] = calls.plain_layout(self._matrices[tensor.name])
        if roles.length:
            arguments[roles.length.name] = number(used[0] * used[1])
        if roles.shape:
            arguments[roles.shape.name] = Code(f"MatrixCoord({U32}, {U32})", used)
        length = rows if self._formula.text == "column(a)" else rows * columns
        given = {signature.shape_parameter: f"MatrixShape<{rows}, {columns}>", signature.length_parameter: str(length)}
        experiment.call(signature.instance(self._bound | {k: v for k, v in given.items() if k}), arguments)
