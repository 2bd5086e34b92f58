"""Lays out the next version of a translation: what stays, what we can write, and what needs words or a person."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from agent_tools.markdown.blocks import IN_CODE, Block, cells
from agent_tools.translation.edits.carry import carry_block, copy_block
from agent_tools.translation.edits.literals import NeedsWords
from agent_tools.translation.edits.relink import Linker, Unsure
from agent_tools.translation.provenance.alignment import block_score, shape
from agent_tools.translation.provenance.block_diff import match_versions
from agent_tools.translation.provenance.ledger import Entry, Ledger
from agent_tools.translation.provenance.sequences import in_order
from agent_tools.translation.tokens import wording

_SPLIT = "it changed, and the two pages seem to divide this text into paragraphs differently"


@dataclass(eq=False)
class Slot:
    """A place in the next version. With no `target` it is new, and with no `source` it is the translation's own."""

    source: Block | None
    origin: Block | None
    target: Block | None
    # The block's new text, where that is known and differs.
    body: str | None = None
    needs_words: bool = False
    answered: bool = False
    remove: bool = False
    moved: bool = False
    # Why a person has to look at a change of the source.
    review: str = ""
    # Where the translation disagrees with its source.
    mismatch: tuple[str, ...] = ()

    @property
    def is_new(self) -> bool:
        return self.target is None and (self.needs_words or self.body is not None)

    @property
    def remarked(self) -> bool:
        """Whether the source's list marker, nesting or heading level changed, and the translation's has yet to."""
        if not (self.source and self.origin and self.target):
            return False
        if self.origin[:3] == self.source[:3] and self.origin.underline == self.source.underline:
            return False
        old, new, own = (_marks(block) for block in (self.origin, self.source, self.target))
        same_change = shape(self.origin) == shape(self.target) != shape(self.source)
        return old != new and (own == old or same_change)

    @property
    def changes_columns(self) -> bool:
        return bool(
            self.source
            and self.target
            and len(cells(self.source.body.strip("|"))) != len(cells(self.target.body.strip("|")))
        )

    @property
    def is_owed(self) -> bool:
        return self.needs_words or self.body is not None or self.remove or self.moved or self.remarked


def _joined(block: Block, other: Block) -> Block:
    return block._replace(body=f"{block.body} {other.body}", key=block.key + other.key)


def _marks(block: Block) -> tuple[object, ...]:
    alignment = "".join(mark for mark in block.underline if mark in ":|").strip("|")
    return block.kind, block.depth, "".join(block.prefix.split()), alignment


def make_plan(
    ledger: Ledger, source: list[Block], linker: Linker, committed: set[str] | None, missing: bool
) -> list[Slot]:
    """`committed` holds the texts of the translation's blocks in HEAD; None where it has no uncommitted edit.

    With `missing`, blocks that the translation plainly never had are owed too.
    """
    return _Planner(ledger, source, linker, committed, missing).slots()


class _Planner:
    def __init__(
        self, ledger: Ledger, source: list[Block], linker: Linker, committed: set[str] | None, missing: bool
    ) -> None:
        self.ledger, self.source, self.linker, self.committed, self.missing = ledger, source, linker, committed, missing
        self.language = linker.pair.language
        self._place_of = {id(entry): k for k, entry in enumerate(ledger)}
        with_origin = [k for k, entry in enumerate(ledger) if entry.origin]
        became = match_versions([entry.origin for entry in ledger if entry.origin], source)
        self.heir = {with_origin[k]: i for k, i in became.items()}

    def slots(self) -> list[Slot]:
        placed = {k: i for k, i in sorted(self.heir.items()) if self.ledger[k].target and not self.ledger[k].own_place}
        unmoved = dict(in_order(list(placed.items())))
        # Whatever has no place in the source's order travels with the block before it.
        trailing: defaultdict[int, list[int]] = defaultdict(list)
        last = -1
        for k in range(len(self.ledger)):
            if k in placed:
                last = k
            else:
                trailing[last].append(k)
        entry_of = {i: k for k, i in self.heir.items()}
        slots, last = self._trailing_slots(trailing[-1]), -1
        for i, block in enumerate(self.source):
            k = entry_of.get(i, -1)
            if k in placed:
                slots.append(self._update(self.ledger[k], block))
                slots[-1].moved = k not in unmoved
                slots += self._trailing_slots(trailing[k])
                last = k
            elif k < 0:
                slots.append(self._add(block, trailing[last]))
            elif not self.ledger[k].target:
                slots.append(self._untranslated(self.ledger[k], block, trailing[last]))
        if self.linker.pair.is_misplaced:
            self._mend_links_after_move(slots)
        return slots

    def _mend_links_after_move(self, slots: list[Slot]) -> None:
        for slot in slots:
            if slot.target and slot.target.kind not in IN_CODE and slot.body is None and not slot.remove:
                mended = self.linker.after_move(slot.target.body)
                slot.body = mended if mended != slot.target.body else None

    def _has_strays(self, neighbours: list[int]) -> bool:
        return any(not self.ledger[k].origin for k in neighbours)

    def _trailing_slots(self, neighbours: list[int]) -> list[Slot]:
        slots = []
        for k in neighbours:
            entry = self.ledger[k]
            slot = Slot(None, entry.origin, entry.target)
            if k in self.heir:
                if entry.target:
                    slots.append(self._update(entry, self.source[self.heir[k]]))
                continue
            if entry.origin and entry.target:
                slot.remove = self.committed is None or entry.target.body in self.committed
                if self._is_split_differently(entry):
                    slot.remove, slot.review = False, _SPLIT
                elif not slot.remove:
                    slot.review = "its source was deleted, but it has an uncommitted edit; delete it or commit it"
            elif entry.origin and self._has_strays(neighbours):
                slot.review = f"a source block was deleted, and its translation is not known: {entry.origin.body[:40]}"
            if entry.target or slot.review:
                slots.append(slot)
        return slots

    def _update(self, entry: Entry, block: Block) -> Slot:
        slot = Slot(block, entry.origin, entry.target)
        if entry.origin and entry.target and entry.origin.body != block.body:
            self._fill(slot)
            if slot.body == entry.target.body:
                slot.body = None
        if not slot.is_owed:
            slot.review = slot.review or entry.doubt
        elif slot.needs_words and self._is_split_differently(entry):
            slot.needs_words, slot.review = False, _SPLIT
        return slot

    def _is_split_differently(self, entry: Entry) -> bool:
        """Whether one side makes two paragraphs of what the other has as this one."""
        origin, target = entry[:2]
        if not origin or not target or origin.kind != "paragraph":
            return False
        k, alone = self._place_of[id(entry)], block_score(origin, target, self.language)
        for beside in self.ledger[max(k - 1, 0) : k + 2]:
            if (
                (extra := beside.origin or beside.target)
                and extra.kind == "paragraph"
                and not (beside.origin and beside.target)
            ):
                sides = (_joined(origin, extra), target) if beside.origin else (origin, _joined(target, extra))
                if block_score(*sides, self.language) > alone + 0.1:
                    return True
        return False

    def _add(self, block: Block, neighbours: list[int]) -> Slot:
        slot = Slot(block, None, None)
        # Here both pages have blocks that could not be paired, so there is no telling where a new one belongs.
        if self._has_strays(neighbours) and any(not self.ledger[k].target for k in neighbours):
            slot.review = "it is new, and the pages differ too much here to tell where its translation belongs"
        else:
            self._fill(slot)
        return slot

    def _untranslated(self, entry: Entry, block: Block, neighbours: list[int]) -> Slot:
        slot = Slot(block, entry.origin, None)
        if self.missing and not self._has_strays(neighbours):
            self._fill(slot)
        elif entry.doubt:
            slot.review = entry.doubt
        elif entry.origin and entry.origin.key != block.key:
            reworded = wording(entry.origin, self.language) != wording(block, self.language)
            if reworded or self._has_strays(neighbours):
                slot.review = "it changed, and no block of the translation is known to render it"
        return slot

    def _fill(self, slot: Slot) -> None:
        assert slot.source
        try:
            try:
                if slot.origin and slot.target:
                    slot.body = carry_block(slot.origin, slot.source, slot.target, self.linker)
                else:
                    slot.body = copy_block(slot.source, self.linker)
            except NeedsWords:
                origin, target = self._said_before(slot)
                slot.body = carry_block(origin, slot.source, target, self.linker)
        except NeedsWords:
            slot.needs_words = True
        except Unsure as doubt:
            slot.review = str(doubt)

    def _said_before(self, slot: Slot) -> tuple[Block, Block]:
        """Another block of this page with the same words, and its translation."""
        assert slot.source
        known = self._memory.get(self._memory_key(slot.source))
        if not known or (slot.origin and self._memory_key(slot.origin) == self._memory_key(slot.source)):
            raise NeedsWords
        return known

    def _memory_key(self, block: Block) -> tuple[str, str]:
        return block.kind + block.info * (block.kind in IN_CODE), wording(block, self.language)

    @cached_property
    def _memory(self) -> dict[tuple[str, str], tuple[Block, Block]]:
        return {
            self._memory_key(origin): (origin, target)
            for origin, target, *_ in reversed(self.ledger)
            if origin and target and origin.key != target.key and block_score(origin, target, self.language) > 1
        }
