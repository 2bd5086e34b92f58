"""What one call did, as the driver reports it."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from agent_tools.tile.tags import Values, as_elements

Addresses = NDArray[np.int64]
# The CPU model's order, then the UB of the second vector core.
SPACES = ("GM", "L1", "L0A", "L0B", "L0C", "UB", "BT", "FP", "ScaleA", "ScaleB", "SparseIndex", "UB1")
SPACE_SHIFT = 40


def space_base(space: str) -> int:
    return SPACES.index(space) << SPACE_SHIFT


def locate(address: int) -> tuple[str, int]:
    return SPACES[address >> SPACE_SHIFT], address & ((1 << SPACE_SHIFT) - 1)


def _nothing(columns: int) -> Addresses:
    return np.zeros((0, columns), np.int64)


@dataclass
class Trace:
    fault: str = ""
    not_modelled: bool = False
    fault_line: int = 0
    ended_program: bool = False
    unit_flag: int = 0
    mode_left_on: str = ""
    marks: tuple[int, ...] = ()
    # (first byte, the byte after, source line) of each access.
    reads: Addresses = field(default_factory=lambda: _nothing(3))
    writes: Addresses = field(default_factory=lambda: _nothing(3))
    # The writes, merged and in order; and what is there now, each run widened to whole 8-byte words.
    runs: Addresses = field(default_factory=lambda: _nothing(2))
    contents: bytes = b""

    @property
    def bytes_written(self) -> int:
        return int((self.runs[:, 1] - self.runs[:, 0]).sum())

    def elements_at(self, addresses: Addresses, bits: int) -> tuple[NDArray[np.bool_], Values]:
        """Whether each element was written, and its bit pattern if so."""
        if not len(self.runs):
            return np.zeros(addresses.shape, bool), np.zeros(addresses.shape, np.uint8)
        starts, ends = self.runs.T
        first_words = starts & ~7
        lengths = ((ends + 7) & ~7) - first_words
        displacement = (np.cumsum(lengths) - lengths - first_words) * 8 // bits
        run = np.searchsorted(-(-starts * 8 // bits), addresses, side="right") - 1
        written = (run >= 0) & (addresses < (ends * 8 // bits)[run])
        return written, as_elements(self.contents, bits).take(addresses + displacement[run], mode="clip")

    def touching(self, address: int, *, write: bool) -> Addresses:
        accesses = self.writes if write else self.reads
        found: Addresses = accesses[(accesses[:, 0] <= address) & (address < accesses[:, 1])]
        return found

    def line_of(self, address: int, *, write: bool = True) -> int:
        """The line of the last instruction that touched a byte, or else of the last that wrote anything."""
        candidates = self.touching(address, write=write), self.writes
        return int(next((found[-1, 2] for found in candidates if len(found)), 0))
