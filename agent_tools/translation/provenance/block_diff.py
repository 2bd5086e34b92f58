"""Finds which block of a page's new version each block of its old version became."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from itertools import pairwise

from rapidfuzz.distance import Indel

from agent_tools.markdown.blocks import IN_CODE, Block
from agent_tools.translation.provenance.sequences import best_pairs, gaps, units

# Likeness, from 0 to 1, from which two texts are taken for versions of one: in place, and after a move.
ALIKE_IN_PLACE = 0.55
ALIKE_AFTER_MOVE = 0.75
MAX_MOVE_COMPARISONS = 40_000
# A shorter line of code, such as a brace, is too common to have come from anywhere.
SHORTEST_MOVED_LINE = 5

# A heading may become a list item and keep its translation, but a table row never becomes code.
_FAMILY = {"heading": "paragraph", "comment": "code"}
_Item = tuple[str, str]


def match_versions(old: Sequence[Block], new: Sequence[Block]) -> dict[int, int]:
    """Maps old indices to new ones: unchanged, moved and edited blocks alike."""
    if len(old) == len(new) and _edited_in_place(old, new):
        return {i: i for i in range(len(old))}
    old_units, new_units = units(old), units(new)
    old_items, new_items = (
        [_item(side, unit) for unit in spans] for side, spans in ((old, old_units), (new, new_units))
    )

    def same_kind(i: int, j: int) -> bool:
        before, after = old[old_units[i].start], new[new_units[j].start]
        return before.kind == after.kind or before.kind in IN_CODE

    pairs: dict[int, int] = {}
    for i, j in _match(old_items, new_items, same_kind).items():
        was, now = old_units[i], new_units[j]
        if len(was) == len(now) and (old_items[i] == new_items[j] or old_items[i][0] != "fence"):
            pairs.update(zip(was, now, strict=True))
        else:
            lines = ([_line_item(side[k]) for k in unit] for side, unit in ((old, was), (new, now)))
            pairs.update((was[a], now[b]) for a, b in _match(next(lines), next(lines), lambda a, b: True).items())
    if len(pairs) < min(len(old), len(new)):
        _follow_lines_between_code_blocks(old, new, pairs)
    return pairs


def _edited_in_place(old: Sequence[Block], new: Sequence[Block]) -> bool:
    """The usual revision: a few blocks, none beside another, are touched up where they stand."""
    edited = [
        i for i, (was, now) in enumerate(zip(old, new, strict=True)) if was.key != now.key or was.kind != now.kind
    ]
    return (
        all(after - before > 1 for before, after in pairwise(edited))
        and all(old[i].kind == new[i].kind and likeness(old[i].key, new[i].key) >= ALIKE_AFTER_MOVE for i in edited)
        and {old[i].key for i in edited}.isdisjoint(new[i].key for i in edited)
    )


def _follow_lines_between_code_blocks(old: Sequence[Block], new: Sequence[Block], pairs: dict[int, int]) -> None:
    """A code block may be split in two, or two joined; their comments keep their translations."""
    taken = set(pairs.values())
    left = [i for i, block in enumerate(old) if i not in pairs and block.kind in ("code", "comment")]
    right = [j for j, block in enumerate(new) if j not in taken and block.kind in ("code", "comment")]
    lines = _unchanged([old[i].key for i in left], [new[j].key for j in right])
    pairs.update((left[a], right[b]) for a, b in lines.items() if len(old[left[a]].key) >= SHORTEST_MOVED_LINE)


def _unchanged(old: Sequence[Hashable], new: Sequence[Hashable]) -> dict[int, int]:
    pairs: dict[int, int] = {}
    for i, j, size in Indel.opcodes(old, new).as_matching_blocks():
        pairs.update(zip(range(i, i + size), range(j, j + size), strict=True))
    return pairs


def likeness(old: str, new: str) -> float:
    return Indel.normalized_similarity(old, new)


def _item(blocks: Sequence[Block], unit: range) -> _Item:
    first = blocks[unit.start]
    if first.kind in IN_CODE:
        return "fence", "\n".join([block.key for block in blocks[unit.start : unit.stop]])
    is_bold_line = first.key.startswith("**") and first.key.endswith("**") and first.key.count("**") == 2
    return _FAMILY.get(first.kind, first.kind), first.key[2:-2] if is_bold_line else first.key


def _line_item(block: Block) -> _Item:
    return _FAMILY.get(block.kind, block.kind), block.key


def _match(old: list[_Item], new: list[_Item], same_kind: Callable[[int, int], bool]) -> dict[int, int]:
    """The surest kinds of match come first, and each later one takes only what is left."""
    matcher = _Matcher(old, new)
    if not matcher.is_done:
        matcher.pair_moved()
        matcher.pair_in_place(ALIKE_AFTER_MOVE)
    if not matcher.is_done:
        matcher.pair_moved_and_edited()
        matcher.pair_in_place(ALIKE_IN_PLACE)
        # What is left in one place and is of one kind was rewritten.
        matcher.pair_in_place(0, same_kind)
    return matcher.pairs


class _Matcher:
    def __init__(self, old: list[_Item], new: list[_Item]) -> None:
        self.old, self.new = old, new
        self.pairs = _unchanged(old, new)

    @property
    def is_done(self) -> bool:
        return len(self.pairs) == min(len(self.old), len(self.new))

    def pair_moved(self) -> None:
        left, right = self._unpaired()
        arrivals: defaultdict[_Item, deque[int]] = defaultdict(deque)
        for j in right:
            arrivals[self.new[j]].append(j)
        self.pairs.update((i, arrivals[self.old[i]].popleft()) for i in left if arrivals[self.old[i]])

    def pair_moved_and_edited(self) -> None:
        left, right = self._unpaired()
        if len(left) * len(right) > MAX_MOVE_COMPARISONS:
            return
        moves = [(value, i, j) for i in left for j in right if (value := self._likeness(i, j)) >= ALIKE_AFTER_MOVE]
        free = set(right)
        for _, i, j in sorted(moves, reverse=True):
            if i not in self.pairs and j in free:
                self.pairs[i] = j
                free.remove(j)

    def pair_in_place(self, least: float, allowed: Callable[[int, int], bool] | None = None) -> None:
        def score(left: list[int], right: list[int], a: int, b: int) -> float:
            value = self._likeness(left[a], right[b])
            if value < least or (allowed and not allowed(left[a], right[b])):
                return 0
            # Two texts with nothing in common are still a pair.
            return value if least else value + 0.05

        for left, right in list(gaps(self.pairs, len(self.old), len(self.new))):
            found = best_pairs(len(left), len(right), partial(score, left, right))
            self.pairs.update((left[a], right[b]) for a, b, _ in found)

    def _likeness(self, i: int, j: int) -> float:
        return likeness(self.old[i][1], self.new[j][1]) if self.old[i][0] == self.new[j][0] else -1

    def _unpaired(self) -> tuple[list[int], list[int]]:
        taken = set(self.pairs.values())
        return [i for i in range(len(self.old)) if i not in self.pairs], [
            j for j in range(len(self.new)) if j not in taken
        ]
