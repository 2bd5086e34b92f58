"""Which column of a table's new version each old column became."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

from agent_tools.glossary.glosses import overlap
from agent_tools.markdown.blocks import Block, cells
from agent_tools.translation.provenance.sequences import best_pairs, gaps
from agent_tools.translation.tokens import Language


class Columns(NamedTuple):
    # For each new column the old one, or None for one that is new.
    sources: Sequence[int | None]
    old_count: int
    # Whether the translation has its columns in the source's order.
    is_mirrored: bool

    @property
    def reordered(self) -> bool:
        kept = [k for k in self.sources if k is not None]
        return kept != sorted(kept)


@lru_cache(maxsize=64)
def follow_columns(old_head: Block, new_head: Block, translated: Block | None, language: Language) -> Columns:
    was, now = inner_cells(old_head.body), inner_cells(new_head.body)
    own = inner_cells(translated.body) if translated else []
    is_mirrored = len(own) != len(was) or not _has_traded_columns(*((was, own) if language == "zh" else (own, was)))
    return Columns(cell_sources(was, now, may_move=True), len(was), is_mirrored)


def cell_sources(was: list[str], now: list[str], *, may_move: bool) -> list[int | None]:
    """Equal cells are one column, and so are cells that take each other's place between those."""
    old, new = ([cell.strip() for cell in row] for row in (was, now))
    if old == new or (len(old) == len(new) and not may_move):
        return list(range(len(new)))
    equal = best_pairs(len(new), len(old), lambda j, k: (new[j] == old[k]) * (1 + (j == k) / 4))
    found = {j: k for j, k, margin in equal if margin}
    if may_move:
        found |= {j: old.index(cell) for j, cell in enumerate(new) if old.count(cell) == new.count(cell) == 1}
    for right, left in list(gaps(found, len(new), len(old))):
        if len(left) == len(right):
            found.update(zip(right, left, strict=True))
    return [found.get(j) for j in range(len(new))]


def inner_cells(row: str) -> list[str]:
    pieces = cells(row)
    return pieces[not pieces[0] : len(pieces) - (not pieces[-1])]


def _has_traded_columns(chinese: list[str], english: list[str]) -> bool:
    def share(zh: int, en: int) -> float:
        return 1.0 if chinese[zh].strip() == english[en].strip() else overlap(chinese[zh], english[en]).share

    poor = [k for k in range(len(chinese)) if share(k, k) < 0.6]
    return any(max(share(a, b), share(b, a)) > max(share(a, a), share(b, b)) + 0.5 for a, b in combinations(poor, 2))
