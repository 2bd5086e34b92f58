"""The order of a translation's next version. Indices named k are the ledger's, and those named i the source's."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import groupby

from agent_tools.markdown.blocks import Block
from agent_tools.translation.provenance.ledger import Ledger

# Stands for the start of the page.
TOP = -1


class Layout:
    def __init__(self, ledger: Ledger, source: Sequence[Block], heir: dict[int, int], placed: dict[int, int]) -> None:
        """`heir` gives each entry's source block. Those in `placed` take their place from the source's order."""
        self.ledger, self.source, self.heir = ledger, source, heir
        travelling: defaultdict[int, list[int]] = defaultdict(list)
        # After each translated block, the entries that have no translation or no source.
        self.trailing: defaultdict[int, list[int]] = defaultdict(list)
        last_placed = last = TOP
        for k, entry in enumerate(ledger):
            if k in heir and entry.target:
                last, last_placed = k, k if k in placed else last_placed
                # A block with a place of its own travels with the block before it.
                travelling[last_placed].append(k)
            else:
                self.trailing[last].append(k)
        self.order = [TOP, *(k for lead in (TOP, *sorted(placed, key=placed.__getitem__)) for k in travelling[lead])]
        # After each translated block and what trails it, the source blocks that have no translation.
        self.inserted = self._insertions()

    def _insertions(self) -> defaultdict[int, list[int]]:
        """A new block follows the translation of the block before it, wherever that stands."""
        inserted: defaultdict[int, list[int]] = defaultdict(list)
        positions = {self.heir[k]: position for position, k in enumerate(self.order) if k != TOP}
        position = 0
        for i in range(len(self.source)):
            if i in positions:
                position = positions[i]
                continue
            while position + 1 < len(self.order) and self._ends_before(self.order[position + 1], i):
                position += 1
            inserted[self.order[position]].append(i)
        return inserted

    def _ends_before(self, k: int, i: int) -> bool:
        """Whether the entry is in a list, table or section that ends where the new block comes."""
        return self.heir[k] < i and _level(self.source[self.heir[k]]) > _level(self.source[i])


def runs_out_of_order(placed: dict[int, int], unmoved: dict[int, int]) -> list[list[int]]:
    """The entries that would have to move, with those that would move together in one list."""
    rank = {i: n for n, i in enumerate(sorted(placed.values()))}
    together = groupby(enumerate(placed), lambda each: None if each[1] in unmoved else rank[placed[each[1]]] - each[0])
    return [[k for _, k in run] for shift, run in together if shift is not None]


def _level(block: Block) -> float:
    if block.kind == "heading" and not block.depth:
        return (block.prefix.count("#") or 1) - 7
    is_continued = block.kind == "paragraph" and not block.prefix.strip(" \t>")
    return block.depth + (0.7 if block.kind in ("row", "code", "comment", "close") else 0.5 * is_continued)
