"""The places in an example's source where it chooses its tiles and its swizzle."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from agent_tools.cpp.masking import code_only
from agent_tools.workspace.changes import Edit, splice

Tile = tuple[int, int, int]
Kind = Literal["l1", "l0", "swizzle", "kernel"]

_ALIAS = re.compile(rb"\busing\s+(\w+)\s*=\s*([^;{}]*?)\s*;")
_TILE_NAME = re.compile(rb"(L[01])_?(?:Tile)?_?Shape", re.IGNORECASE)
_SHAPE = re.compile(rb"((?:\w+::)*\w*Shape)\s*<\s*(?:((?:\w+::)*)(?:Int\s*<|_\d))?")
_SWIZZLE = re.compile(rb"Swizzle\w*\s*<\s*(\d+)\s*,\s*([01])\s*>")


class Choice(NamedTuple):
    l1: Tile
    l0: Tile
    swizzle: tuple[int, int] | None = None  # offset and direction; None: as the source has it


@dataclass(frozen=True)
class Knob:
    """An alias. One of a kernel is not changed, but shows which branch of the program runs."""

    kind: Kind
    name: bytes
    start: int  # of its value
    end: int
    after: int  # its semicolon


class Source:
    def __init__(self, data: bytes) -> None:
        self.data, self.code = data, code_only(data)[0]
        self.knobs = list(self._knobs())

    def _knobs(self) -> Iterator[Knob]:
        for alias in _ALIAS.finditer(self.code):
            name, value = alias.groups()
            if (level := _TILE_NAME.fullmatch(name)) and _SHAPE.search(value):
                yield Knob("l1" if level[1].endswith(b"1") else "l0", name, *alias.span(2), alias.end())
            elif _SWIZZLE.search(value) and b"Kernel::" not in value:
                yield Knob("swizzle", name, *alias.span(2), alias.end())
            elif b"Kernel::" in value and name.endswith(b"Kernel"):
                yield Knob("kernel", name, *alias.span(2), alias.end())

    def swizzle_of(self, knob: Knob) -> tuple[int, int]:
        found = _SWIZZLE.search(self.code, knob.start)
        assert found
        return int(found[1]), int(found[2])

    def edits(self, knobs: Collection[Knob], choice: Choice, current: Choice) -> list[Edit]:
        """Only what differs is written anew."""
        edits = []
        for knob in knobs:
            if knob.kind in ("l1", "l0") and getattr(choice, knob.kind) != getattr(current, knob.kind):
                edits.append(Edit(knob.start, knob.end, self._shape(knob, getattr(choice, knob.kind))))
            elif knob.kind == "swizzle" and choice.swizzle and (found := _SWIZZLE.search(self.code, knob.start)):
                edits += [Edit(*found.span(at), b"%d" % value) for at, value in enumerate(choice.swizzle, 1)]
        return edits

    def changed(self, knobs: Collection[Knob], choice: Choice, current: Choice) -> bytes:
        return splice(self.data, self.edits(knobs, choice, current))

    def _shape(self, knob: Knob, tile: Tile) -> bytes:
        written = _SHAPE.search(self.code, knob.start)
        assert written
        sides = (b"%d" % side if written[2] is None else b"%sInt<%d>" % (written[2], side) for side in tile)
        return b"%s<%s>" % (written[1], b", ".join(sides))
