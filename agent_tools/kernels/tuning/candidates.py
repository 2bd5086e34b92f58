"""Which tile shapes are worth timing. A rough formula only picks them; the estimate ranks them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest

from agent_tools.kernels.tuning.knobs import Choice, Tile

SWIZZLES = [(offset, direction) for offset in (3, 1, 2, 4, 6, 8) for direction in (0, 1)]
_DEPTHS = (2048, 1024, 512, 256, 128, 64, 32, 16, 8)
_WIDEST = 1024
_RESULT_BYTES = 4
# A cube core does about this many multiply-adds in the time that it takes to load one element.
_WORK_IN_A_LOAD = 128


@dataclass(frozen=True)
class Room:
    """The elements that one tile may take of each buffer."""

    l1: int
    l0a: int
    l0b: int
    l0c: int
    in_block: int  # elements in 32 bytes

    @staticmethod
    def like(choice: Choice, bits: int, capacities: Mapping[str, int], used_l0c: int) -> "Room":
        """With as many stages as the example's own tiles leave room for, up to two."""

        def stage(space: str, needed: int) -> int:
            elements = capacities[space] * 8 // bits
            return elements // 2 if 2 * needed <= elements else elements

        (m, n, k), (rows, columns, depth) = choice.l1, choice.l0
        results = capacities["L0C"] // _RESULT_BYTES // (2 if used_l0c > m * n * _RESULT_BYTES else 1)
        return Room(
            stage("L1", (m + n) * k), stage("L0A", rows * depth), stage("L0B", columns * depth), results, 256 // bits
        )

    def choices(self, m: int, n: int, k: int) -> list[Choice]:
        """The deepest tiles with these sides that fit, and the usual ones, whose L1 tile is four L0 tiles."""
        depths = [depth for depth in _DEPTHS if self.in_block <= depth < 2 * max(k, self.in_block)]
        in_l1 = [depth for depth in depths if (m + n) * depth <= self.l1]
        in_l0 = [depth for depth in in_l1 if m * depth <= self.l0a and n * depth <= self.l0b]
        if m * n > self.l0c or not in_l0:
            return []
        deep = dict.fromkeys([min(in_l1[0], 4 * in_l0[0]), in_l1[0]])
        return [Choice((m, n, depth), (m, n, in_l0[0])) for depth in deep]


def tile_choices(problem: Tile, cores: int, room: Room) -> list[Choice]:
    """The most promising first. Round sides load faster than the formula knows, so each roundness gets its turn."""
    units = [unit for unit in (128, 64, 32, 16) if unit >= room.in_block]
    ranked = [list(_ranked(problem, cores, room, unit)) for unit in units]
    return list(dict.fromkeys(choice for turn in zip_longest(*ranked) for choice in turn if choice))


def _ranked(problem: Tile, cores: int, room: Room, unit: int) -> Iterator[Choice]:
    rows, columns, depth = problem

    def rough_time(sides: tuple[int, int]) -> tuple[float, int]:
        m, n = sides
        tiles, loaded = -(-rows // m) * -(-columns // n), min(m, rows) + min(n, columns)
        return -(-tiles // cores) * max(m * n / _WORK_IN_A_LOAD, loaded), tiles * loaded

    pairs = [(m, n) for m in _sides(rows, unit, room) for n in _sides(columns, unit, room)]
    for m, n in sorted(pairs, key=rough_time):
        yield from room.choices(m, n, depth)


def _sides(size: int, unit: int, room: Room) -> list[int]:
    """The shortest side for each number of tiles."""
    least = max(16, room.in_block)
    sides = range(unit, _WIDEST + 1, unit) if size > unit else [-(-size // least) * least]
    return sorted({-(-size // side): side for side in reversed(sides)}.values())
