"""Says what went wrong in a failed call, with a picture of what lies where."""

from __future__ import annotations

import numpy as np

from agent_tools.cpp.dtypes import BITS
from agent_tools.tile import oracle
from agent_tools.tile.elements import per_block
from agent_tools.tile.oracle import Move, Problem
from agent_tools.tile.scenes import Scene
from agent_tools.tile.traces import Addresses, Trace, locate, space_base

# One run's data is too narrow to name an element; its values over this many runs are not.
SHIFTS = tuple(range(0, 12 * 331, 331))
_CELLS = 6
_MOST_SEARCHED = 1 << 17


def explain(scene: Scene, problem: Problem, traces: list[Trace]) -> tuple[int, str, list[str]]:
    """The line to blame, a sentence, and the picture's lines. `traces` are of one run for each of `SHIFTS`."""
    trace, move = traces[0], problem.move
    if not move:
        return 0, "gives other results from one run to the next; a value may be uninitialized", []
    if problem.kind == "fault":
        return trace.fault_line, trace.fault, []
    if problem.kind == "flag":
        return trace.line_of(0), f"passes on the unit flag {trace.unit_flag}, which is not the caller's", []
    if problem.kind == "overread":
        space, byte = locate(problem.address)
        sentence = f"reads up to byte {byte} of {space}, but the source ends at byte {scene.src.end - 1}"
        return trace.line_of(problem.address, write=False), sentence, []

    bits = BITS[move.dst.element]
    placement = _Placement(scene, move, traces)
    address = problem.address * 8 // bits
    stray = oracle.first_stray(list(oracle.moves_of(scene)), trace)
    places, blamed = [address], problem.address
    if problem.kind == "stray":
        sentence = f"writes {_name(address, bits)}, outside the destination"
    else:
        # Of a byte's two four-bit elements, it may be the second that is wrong.
        address += address not in placement.belongs or placement.holds(address) == placement.belongs[address]
        label = placement.belongs.get(address, "")
        sentence = f"element ({label}) belongs at {_name(address, bits)}"
        if (found := placement.find(label)) is not None:
            sentence += f", but is at {_name(found, bits)}"
            places, blamed = [address, found], found * bits // 8
        else:
            origin = int(move.origins[move.targets == address][0])
            unread = f"gets other data; {_name(origin, BITS[move.src.element])} is never read"
            was_read = trace.touching(origin * BITS[move.src.element] // 8, write=False).size
            there = {"-": "is never written", "?": "gets a wrong value" if was_read else unread}
            sentence += f", which {there.get(held := placement.holds(address), f'gets element ({held})')}"
            places += [] if stray is None else [stray * 8 // bits]
    return trace.line_of(blamed), sentence, placement.picture(places)


def _split(address: int, bits: int) -> tuple[str, int]:
    space = locate(address * bits // 8)[0]
    return space, address - space_base(space) * 8 // bits


def _name(address: int, bits: int) -> str:
    return "{}[{}]".format(*_split(address, bits))


class _Placement:
    """Elements are labelled `row,column`, after the matrix's number in a batch."""

    def __init__(self, scene: Scene, move: Move, traces: list[Trace]) -> None:
        self._move, self._traces, self._bits = move, traces, BITS[move.dst.element]
        batch = move.targets.shape[0] > 1
        labels = [f"{f'{m}:' * batch}{row},{column}" for m, row, column in np.ndindex(move.targets.shape)]
        values = np.stack([oracle.expected(scene, move, shift).ravel() for shift in SHIFTS], axis=1)
        self._labels = {tuple(signature): label for signature, label in zip(values.tolist(), labels, strict=True)}
        self.belongs: dict[int, str] = dict(zip(move.targets.ravel().tolist(), labels, strict=True))

    def holds(self, address: int) -> str:
        return self._held(np.array([address]))[0]

    def find(self, label: str) -> int | None:
        runs = self._traces[0].runs[:_MOST_SEARCHED] * 8 // self._bits
        spans = [np.arange(start, min(end, start + _MOST_SEARCHED)) for start, end in runs]
        written = np.concatenate([runs[:0, 0], *spans])[:_MOST_SEARCHED]
        held = self._held(written)
        return int(written[held.index(label)]) if label in held else None

    def picture(self, places: list[int]) -> list[str]:
        step = per_block(self._move.dst.element) if self._move.targets.size > _CELLS else 1
        around = (-1, 0, 1) if len(places) > 1 else range(-2, _CELLS - 2)
        cells = sorted({p + n * step for p in places for n in around if _split(p, self._bits)[1] + n * step >= 0})
        rows = {
            "at": [_name(cell, self._bits) for cell in cells],
            "expected": [self.belongs.get(cell, "-") for cell in cells],
            "actual": self._held(np.array(cells)),
        }
        width = max(len(text) for row in rows.values() for text in row)
        return [f"{title:9}{'  '.join(text.rjust(width) for text in row)}" for title, row in rows.items()]

    def _held(self, addresses: Addresses) -> list[str]:
        """A label, `-` for what was never written, or `?` for data from outside the tile."""
        found = [trace.elements_at(addresses, self._bits) for trace in self._traces]
        signatures = np.stack([values for _, values in found], axis=1).tolist()
        pairs = zip(found[0][0].tolist(), signatures, strict=True)
        return [self._labels.get(tuple(signature), "?") if written else "-" for written, signature in pairs]
