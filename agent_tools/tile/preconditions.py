"""Turns the table of preconditions into the limits of one variant's shapes."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from math import lcm
from pathlib import Path
from typing import Any

import yaml

from agent_tools.cpp.dtypes import BITS
from agent_tools.tile import expressions, layouts
from agent_tools.tile.elements import per_block
from agent_tools.tile.layouts import Pair
from agent_tools.tile.settings import Stated

Row = dict[str, Any]
_NO_LIMITS = {"family", "when", "unless", "reason", "src", "dst", "depth", "requires", "overwrites", "own"}


@dataclass
class SideLimits:
    size: Pair
    start: Pair
    padding: Pair
    pitch_below: int = 0
    margins: str = "all"
    placed: bool = True
    sees: str = "tile"


@dataclass
class Limits:
    """Pairs are (rows, columns)."""

    src: SideLimits
    dst: SideLimits
    square: int
    extent: Pair = (1, 1)
    most: Pair = (0, 0)
    bits: list[int] = field(default_factory=list)
    refuses: list[str] = field(default_factory=list)
    overread: int = 1
    spill: bool = False
    exact_shape: bool = False
    unscaled: bool = False
    rows: list[Row] = field(default_factory=list)
    families: list[str] = field(default_factory=list)


@cache
def table() -> list[dict[str, Any]]:
    text = Path(__file__).with_suffix(".yaml").read_text(encoding="utf-8")
    rows: list[dict[str, Any]] = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    return rows


def rows_for(facts: Mapping[str, Any], stated: Stated) -> list[Row]:
    """`facts` has a value, or a set of them, for each key that a `when` may ask about."""
    rows = (row for row in (*table(), *stated.preconditions) if _matches(row["when"], facts))
    return [row for row in rows if "unless" not in row or not _matches(row["unless"], facts)]


def holds(row: Row, sizes: Mapping[str, int]) -> bool | None:
    """Whether its `requires` is met. None if it has none, or if that speaks of sizes which this tile lacks."""
    if "requires" not in row or not expressions.names_in(row["requires"]) <= sizes.keys():
        return None
    return bool(expressions.evaluate(row["requires"], sizes))


def limits_for(facts: Mapping[str, Any], elements: tuple[str, str], stated: Stated) -> Limits:
    spaces = facts["route"].split("-")
    kinds = facts["src"], facts["dst"]
    block = max(map(per_block, elements))
    sides = [_by_storage(*side) for side in zip(kinds, spaces, elements, strict=True)]
    if spaces[1] == "GM" and layouts.is_linear(kinds[1]):
        sides[1].padding = (1, 1)
    limits = Limits(sides[0], sides[1], square=max(block, layouts.FRACTAL_ROWS))
    if "VectorLayout" in kinds:
        limits.most = (1, 0)
    limits.rows = rows_for(facts, stated)
    for row in limits.rows:
        limits.families.append(row["family"])
        _apply_settings(row, limits, kinds[0], block)
        if depth := row.get("depth"):
            _require_multiples(limits, (1, depth) if spaces[1] == "L0A" else (depth, 1))
    return limits


def _apply_settings(row: Mapping[str, Any], limits: Limits, source_kind: str, block: int) -> None:
    def number(unit: int | str) -> int:
        if isinstance(unit, int):
            return unit
        return {"block": block, "square": limits.square}.get(unit) or int(unit.removesuffix("B")) * block // 32

    # Only the table may start a tile inside a fractal.
    multiples = ("extent", "size", "start") if row.get("own") else ("extent", "size")
    for target, settings in ((limits, row), (limits.src, row.get("src", {})), (limits.dst, row.get("dst", {}))):
        for key in settings.keys() - _NO_LIMITS:
            value: Any = number(settings[key]) if key == "overread" else settings[key]
            if isinstance(getattr(target, key), tuple):
                value = layouts.oriented(source_kind, (number(value[0]), number(value[1])))
            setattr(target, key, _both(getattr(target, key), value) if key in multiples else value)


def _require_multiples(limits: Limits, unit: Pair) -> None:
    limits.extent = _both(limits.extent, unit)
    for side in (limits.src, limits.dst):
        side.size, side.start = _both(side.size, unit), _both(side.start, unit)


def _both(first: Pair, second: Pair) -> Pair:
    return lcm(first[0], second[0]), lcm(first[1], second[1])


def _by_storage(kind: str, space: str, element: str) -> SideLimits:
    """What holds for any copy: tiles start on whole fractals, on whole blocks on the chip, and on whole bytes."""
    unit = layouts.unit_of(kind, per_block(element))
    if layouts.is_linear(kind):
        unit = layouts.oriented(kind, (1, per_block(element) if space != "GM" else max(8 // BITS[element], 1)))
    if kind.startswith("Padding"):
        # A tile lies within one padding block, which fits in L1.
        return SideLimits(unit, unit, unit, pitch_below=4096)
    return SideLimits(unit, unit, unit)


def _matches(conditions: Mapping[str, Any], facts: Mapping[str, Any]) -> bool:
    for key, wanted in conditions.items():
        known = facts.get(key, set())
        known = known if isinstance(known, set) else {known}
        if key == "name":
            matches = any(re.fullmatch(wanted, name) for name in known)
        else:
            matches = not set(map(str, known)).isdisjoint(map(str, wanted if isinstance(wanted, list) else [wanted]))
        if not matches:
            return False
    return True
