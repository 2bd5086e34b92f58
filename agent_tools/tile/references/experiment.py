"""One call with its data laid out in memory, and the results that it must give."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from agent_tools.cpp.model import Parameter
from agent_tools.tile import calls
from agent_tools.tile.calls import Code
from agent_tools.tile.elements import per_block, short_name
from agent_tools.tile.layouts import Pair, layout_of, round_up
from agent_tools.tile.references import values
from agent_tools.tile.references.signature import Signature
from agent_tools.tile.references.values import Numbers, Places
from agent_tools.tile.scenes import Operand
from agent_tools.tile.variants import NoReference

# Each buffer starts at a multiple of this, with as much unused memory before it.
_ALIGNMENT = {"L0A": 512, "L0B": 512, "L0C": 1024, "BT": 64}
# What lies around the data, so that a result which used it is wrong.
_FILLER = 113


class Wanted(NamedTuple):
    places: Places
    numbers: Numbers  # NaN where any will do
    slack: Numbers | float = 0.0
    operands: Mapping[str, Numbers] = {}


@dataclass(eq=False)
class Buffer:
    name: str
    space: str
    element: str
    address: int  # in bytes
    before: Numbers
    writable: NDArray[np.bool_]
    wanted: Wanted | None = None

    @property
    def memory(self) -> calls.Memory:
        return calls.Memory(self.name, self.space, self.element)

    @property
    def end(self) -> int:
        return self.address + self.before.size * values.bits_of(self.element) // 8

    def hold(self, places: Places, numbers: Numbers) -> Numbers:
        """Gives the numbers back as the type stores them."""
        self.before[places] = stored = values.rounded(numbers, self.element)
        return stored

    def want(self, wanted: Wanted, padding: Places | slice | None = None) -> None:
        self.wanted = wanted._replace(numbers=np.broadcast_to(wanted.numbers, wanted.places.shape))
        self.writable[wanted.places if padding is None else padding] = True


@dataclass(eq=False)
class Experiment:
    signature: Signature
    elements: tuple[str, ...]  # those of the inputs first
    sizes: dict[str, int]  # a precondition may name these
    setting: str = ""  # what else tells it from the others
    # A type that the tile does not name: it is free to reject it when compiled, or "always".
    optional: str = ""
    unit_flag: int = 0
    decisive: bool = False  # a formula is not guessed unless it fits this case
    needs_barrier: bool = False  # on the cube unit, before the next Mmad into the same result
    cores: int = 1  # the vector cores that share the work
    buffers: list[Buffer] = field(default_factory=list)
    code: list[Code] = field(default_factory=list)
    assumes: list[str] = field(default_factory=list)

    @cached_property
    def random(self) -> np.random.Generator:
        return np.random.default_rng(list(self.sizes.values()))

    @property
    def element_label(self) -> str:
        return ">".join(map(short_name, dict.fromkeys(self.elements)))

    def describe(self) -> str:
        sizes = ", ".join(f"{name}={size}" for name, size in self.sizes.items())
        return f"{self.element_label} {sizes}{f', {self.setting}' * bool(self.setting)}"

    def small_integers(self, shape: tuple[int, ...], most: int = 3) -> Numbers:
        """None is zero, and their sums and products are exact in every type."""
        return np.array(self.random.integers(1, most + 1, shape) * self.random.choice([-1, 1], shape), np.float64)

    def buffer(self, name: str, space: str, element: str, count: int, *, scratch: bool = False) -> Buffer:
        if not values.is_known(element):
            raise NoReference(f"no reference for the element type {element}")
        step = _ALIGNMENT.get(space, 256)
        address = round_up(max((other.end for other in self.buffers if other.space == space), default=0), step) + step
        count = round_up(count, 2 if space == "GM" and element == values.INT4 else 1)
        count = round_up(count, 1 if space == "GM" else 256 // values.bits_of(element))
        before = np.full(count, values.rounded(np.array(float(_FILLER)), element))
        self.buffers.append(Buffer(name, space, element, address, before, np.full(count, scratch)))
        return self.buffers[-1]

    def say(self, text: str, *numbers: int) -> None:
        self.code.append(Code(text, numbers))

    def tensor(self, parameter: Parameter, buffer: Buffer, operand: Operand) -> Code:
        """A matrix or a vector as the parameter takes it."""
        if self.signature.is_tla(parameter):
            return self.tla_tensor(buffer, *calls.tla_layout(operand, self.signature.component))
        if "*" in parameter.type:
            return Code(f"(__ubuf__ {buffer.element}*){buffer.name}.GetPhyAddr()")
        return Code(buffer.name)

    def tla_tensor(self, buffer: Buffer, layout: Code, coordinate: Code) -> Code:
        name, place = f"{buffer.name}Tile", f"Arch::PositionType<{calls.position_of(buffer.space)}>{{}}"
        made = f"tla::MakeTensor({buffer.name}, {layout.text}, {coordinate.text}, {place})"
        self.say(f"auto {name} = {made};", *layout.numbers, *coordinate.numbers)
        return Code(name)

    def call(self, instance: str, arguments: Mapping[str, Code], constructed: Code | None = None) -> None:
        made = constructed or Code("")
        self.say(f"{instance} tile{f'{{{made.text}}}' * bool(constructed)};", *made.numbers)
        given = calls.joined(arguments[name] for name in self.signature.passed(arguments))
        self.say(f"tile({given.text});", *given.numbers)


class Plan(NamedTuple):
    """What a tile is taken to do, and the experiments that hold it to that."""

    does: str  # the kind of work, for preconditions
    reference: str  # in words or as a formula
    experiments: list[Experiment]
    guessed: bool = False  # neither its name nor a setting says so


def matrix(kind: str, element: str, extent: Pair, size: Pair | None = None, start: Pair = (0, 0)) -> Operand:
    """A tile inside a matrix of `size`."""
    return Operand("", element, layout_of(kind, size or extent, per_block(element)), start, extent, extent)


def places_of(operand: Operand, extent: Pair | None = None) -> Places:
    (down, across), (rows, columns) = operand.layout.axes, extent or operand.extent
    lines = down.offset(operand.start[0] + np.arange(rows))
    places: Places = lines[:, None] + across.offset(operand.start[1] + np.arange(columns))
    return places


def number(value: int) -> Code:
    return Code(calls.U32, (value,))


def named(signature: Signature, pattern: str) -> Parameter | None:
    return next((parameter for parameter in signature.inputs if re.search(pattern, parameter.name, re.I)), None)
