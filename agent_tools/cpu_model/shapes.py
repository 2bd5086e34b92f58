"""The problem sizes that a verdict rests on, for `run`, `migrate`, and the tests of `optest add` and `torch-op new`.

They are chosen for tiles of up to 256 rows, 256 columns and 512 in K.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from agent_tools.cpp.architectures import Arch

ShapeName = Literal["ragged", "aligned", "reuse", "many_tiles", "tall", "deep", "empty_groups", "empty_k", "short"]
Sizes = Mapping[str, int]

FEW_CORES = 3
_CUBE_CORES = {"2201": 24, "3510": 32}
_TALLEST_TILE = 256
_SHALLOW = 77
_ROUND = 64


@dataclass(frozen=True)
class Shape:
    name: ShapeName
    purpose: str
    sizes: Sizes  # count, m, n and k of a matmul; queries, keys, sequences and heads of an attention
    cores: int | None = None  # fewer cube cores than the chip has, so that each gets several tiles of a small problem
    tiles_on_a_core: int = 1

    def on_whole_chip(self, arch: Arch) -> "Shape":
        """Tall and thin, with as many tiles on a core, for a program whose number of cores cannot be set."""
        if self.tiles_on_a_core == 1:
            return replace(self, cores=None)
        rows = (self.tiles_on_a_core - 1) * cube_cores(arch) * _TALLEST_TILE + self.sizes["m"] % _TALLEST_TILE
        return replace(self, sizes={**self.sizes, "m": rows, "n": 5}, cores=None)

    def shallow(self) -> "Shape":
        """For a kernel that holds all of K on the chip, or a cache of keys whose size is another argument."""
        sizes = dict(self.sizes)
        if "k" in sizes:
            sizes["k"] = min(sizes["k"], _SHALLOW if sizes["k"] % _ROUND else 2 * _ROUND)
        if "keys" in sizes:
            sizes["keys"] = max(sizes["queries"], sizes["keys"] // 2)
        return replace(self, sizes=sizes)

    def choices(self, *, in_groups: bool) -> Iterator[Sizes]:
        """Its sizes, then easier ones for a program that refuses those: equal groups, rounder, a smaller K."""
        yield self.sizes
        groups = {"m": self.sizes["count"]} if in_groups else {}
        for sizes in (self.sizes, self.shallow().sizes):
            for units in (groups, {**groups, "n": _ROUND, "k": _ROUND}):
                yield {axis: round_up(size, units.get(axis, 1)) for axis, size in sizes.items()}
        yield {axis: size for axis, size in self.sizes.items() if axis not in ("sequences", "heads", "kv_heads")}


SHAPES = (
    Shape("ragged", "a tail on every axis", {"count": 3, "m": 131, "n": 263, "k": 277, "queries": 131, "keys": 277}),
    Shape("aligned", "full tiles", {"count": 2, "m": 256, "n": 256, "k": 1024, "queries": 256, "keys": 1024}),
    Shape(
        "reuse",
        "a deep K, and several tiles on a core",
        {"count": 2, "m": 1667, "n": 19, "k": 1109, "queries": 769, "keys": 1667},
        cores=FEW_CORES,
        tiles_on_a_core=3,
    ),
    # A cross-core counter holds 15.
    Shape(
        "many_tiles",
        "K below one tile, a tail of one row, and many tiles on a core",
        {"count": 2, "m": 513, "n": 3079, "k": 13},
        cores=2,
        tiles_on_a_core=18,
    ),
    # Examples choose their order of tiles by whether M is above N, and their padding for each operand.
    Shape("tall", "M above N, with several tiles along both", {"count": 2, "m": 1667, "n": 512, "k": 72}),
    # Split-K and stream-K kernels share K out only when there are more cores than tiles.
    Shape("deep", "a deep K, and more cores than tiles", {"count": 2, "m": 35, "n": 1283, "k": 1109}),
    # However the program cuts 7 into 12 groups, some are empty.
    Shape("empty_groups", "more groups than rows", {"count": 12, "m": 7, "n": 307, "k": 77}, cores=2),
    Shape("empty_k", "more groups than K", {"count": 12, "m": 131, "n": 263, "k": 7}, cores=2),
    Shape(
        "short",
        "fewer keys than one tile, and several sequences and heads",
        {"queries": 77, "keys": 77, "sequences": 2, "heads": 4, "kv_heads": 2},
        cores=2,
    ),
)


def round_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


def cube_cores(arch: Arch) -> int:
    return _CUBE_CORES[arch]


def shapes_for(axes: set[str]) -> list[Shape]:
    """Those that mean something for a problem with these sizes."""
    if "m" in axes:
        return [shape for shape in SHAPES if "m" in shape.sizes and ("empty" not in shape.name or "count" in axes)]
    return [shape for shape in SHAPES if axes & {"queries", "keys"} & shape.sizes.keys()]
