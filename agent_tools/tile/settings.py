"""What a checkout states about its own tiles: preconditions, and formulas."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from agent_tools.tile.expressions import objection
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.settings import SETTINGS_FILE, load_settings

# What a precondition may name. Each kind of tile has some of them.
SIZES = (
    *("rows", "columns", "bits", "block", "src_rows", "src_columns", "dst_rows", "dst_columns", "matrices"),
    *("largest", "length", "m", "n", "k", "c1", "height", "width", "kh", "kw", "cout"),
)
OPERANDS = ("a", "b", "c", "d", "s", "t", "out")


@dataclass
class Stated:
    preconditions: list[dict[str, Any]] = field(default_factory=list)
    formulas: dict[str, str] = field(default_factory=dict)

    def formula_of(self, names: Collection[str]) -> str | None:
        return next(
            (self.formulas[name] for name in sorted(names, key=len, reverse=True) if name in self.formulas), None
        )

    def unused(self, names: Collection[str]) -> list[str]:
        """A line for each entry that names none of the checkout's tiles."""
        patterns = (row["when"].get("name", ".*") for row in self.preconditions)
        strays = [name for name in self.formulas if name not in names]
        strays += [pattern for pattern in patterns if not any(re.fullmatch(pattern, name) for name in names)]
        return [f"{SETTINGS_FILE}: no tile is called '{stray}', so that entry does nothing" for stray in strays]


def stated_in(repo: Repo) -> Stated:
    section = load_settings(repo, "tile")
    stated = Stated([row | {"own": True} for row in section.get("preconditions", ())], section.get("formulas", {}))
    for name, formula in stated.formulas.items():
        _require(f"formulas.{name}", formula, objection(formula, OPERANDS))
    for place, row in enumerate(stated.preconditions):
        if "requires" in row:
            _require(f"preconditions[{place}].requires", row["requires"], objection(row["requires"], SIZES))
        for key in row.keys() & {"when", "unless"}:
            try:
                re.compile(pattern := row[key].get("name", ""))
            except re.error as error:
                _require(f"preconditions[{place}].{key}.name", pattern, f"it is no regular expression ({error.msg})")
    return stated


def _require(key: str, text: str, problem: str | None) -> None:
    if problem:
        raise UserError(f"{SETTINGS_FILE}: tile.{key}: cannot use '{text}': {problem}")
