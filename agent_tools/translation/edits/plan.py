"""Lays out the next version of a translation: what stays, what we can write, and what needs words or a person."""

from itertools import groupby

from agent_tools.markdown.blocks import IN_CODE, Block
from agent_tools.markdown.parser import CHINESE
from agent_tools.translation.edits.agreement import Agreement
from agent_tools.translation.edits.carry import carry_block, copy_block
from agent_tools.translation.edits.columns import Columns, follow_columns
from agent_tools.translation.edits.layout import TOP, Layout, runs_out_of_order
from agent_tools.translation.edits.literals import NeedsWords
from agent_tools.translation.edits.relink import Linker, Unsure
from agent_tools.translation.edits.reuse import Memory
from agent_tools.translation.edits.slot import Slot
from agent_tools.translation.provenance.block_diff import match_versions
from agent_tools.translation.provenance.ledger import Ledger
from agent_tools.translation.provenance.sequences import in_order
from agent_tools.translation.provenance.source_changes import SourceChanges
from agent_tools.translation.tokens import wording

_OWN_NUMBERS = "the source changed here, and the translation numbers this list in another order"
_ALREADY_THERE = "it seems new, but the translation has its text already; check that it stands in the right place"
_EDITED_BY_HAND = "its source was deleted, but it has an uncommitted edit; delete it or commit it"


def make_plan(
    ledger: Ledger, changes: SourceChanges, linker: Linker, committed: set[str] | None, missing: bool
) -> list[Slot]:
    """`committed` holds the texts of the translation's blocks in HEAD; None where it has no uncommitted edit.

    With `missing`, blocks that the translation plainly never had are owed too.
    """
    return _Planner(ledger, changes, linker, committed, missing).slots()


class _Planner:
    """Indices named k are the ledger's, and those named i the source's."""

    def __init__(
        self, ledger: Ledger, changes: SourceChanges, linker: Linker, committed: set[str] | None, missing: bool
    ) -> None:
        self.ledger, self.changes, self.linker, self.committed = ledger, changes, linker, committed
        self.source, self.missing, self.language = changes.source, missing, linker.pair.language
        self.agreement = Agreement(ledger, self.language)
        self.memory = Memory(ledger, self.source, self.language)
        with_origin = [k for k, entry in enumerate(ledger) if entry.origin]
        became = match_versions([entry.origin for entry in ledger if entry.origin], self.source)
        self.heir = {with_origin[k]: i for k, i in became.items()}
        # Why a block stays where it is, though its source moved.
        self.held: dict[int, str] = {}

    def slots(self) -> list[Slot]:
        placed = self._placed()
        unmoved = dict(in_order(list(placed.items())))
        layout = Layout(self.ledger, self.source, self.heir, placed)
        entry_of = {i: k for k, i in self.heir.items()}
        slots = []
        for k in layout.order:
            if k != TOP:
                slots.append(self._update(k))
                slots[-1].moved = k in placed and k not in unmoved
            neighbours = layout.trailing[k]
            slots += self._trailing_slots(neighbours)
            for i in layout.inserted[k]:
                slots.append(self._untranslated(entry_of[i], neighbours) if i in entry_of else self._add(i, neighbours))
        _leave_renumbering_to_a_person(slots)
        _add_nothing_twice(slots)
        if unmoved:
            self._drop_uncaused_edits(slots)
        if self.linker.pair.is_misplaced:
            self._mend_links_after_move(slots)
        return slots

    def _placed(self) -> dict[int, int]:
        """The entries that take their place from the source's order."""
        placed = {k: i for k, i in sorted(self.heir.items()) if self.ledger[k].target and not self.ledger[k].own_place}
        if list(placed.values()) == sorted(placed.values()):
            return placed
        for k in [k for k in placed if self._loses_its_meaning(k)]:
            del placed[k], self.heir[k]
        unmoved = dict(in_order(list(placed.items())))
        for run in runs_out_of_order(placed, unmoved):
            if not self.changes.moved([placed[k] for k in run]):
                self.held |= dict.fromkeys(run, "")
            elif doubt := next(filter(None, map(self.agreement.against_moving, run)), ""):
                self.held |= dict.fromkeys(run, "") | {run[0]: doubt}
        return {k: i for k, i in placed.items() if k not in self.held}

    def _loses_its_meaning(self, k: int) -> bool:
        """Whether the block went to another section or table, where its translation may not fit."""
        i, block = self.heir[k], self.source[self.heir[k]]
        if block.kind not in ("paragraph", "row") or not wording(block, self.language):
            return False
        which = block.kind == "row"
        was, now = self.memory.old_places[k][which], self.memory.new_places[i][which]
        went_elsewhere = self.heir.get(was, now) != now and now in self.heir.values()
        return went_elsewhere and self.changes.moved([i, now]) and not self.memory.holds_at(k, i)

    def _drop_uncaused_edits(self, slots: list[Slot]) -> None:
        """Nothing is added or deleted in a place where the source is as it always was."""
        index = {block.line: i for i, block in enumerate(self.source)}

        def has_cause(slot: Slot) -> bool:
            if slot.source:
                return slot.needs_words or self.missing or self.changes.wrote(index[slot.source.line])
            return bool(slot.origin and self.changes.dropped(slot.origin))

        for comes_or_goes, group in groupby(slots, lambda slot: slot.is_new or slot.remove):
            run = list(group)
            if comes_or_goes and not any(map(has_cause, run)):
                for slot in run:
                    slot.body, slot.remove, slot.origin = None, False, slot.source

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
            origin, target = self.ledger[k][:2]
            if target:
                slots.append(self._without_source(k))
            elif origin and k not in self.heir and self._has_strays(neighbours):
                review = f"a source block was deleted, and its translation is not known: {origin.body[:40]}"
                slots.append(Slot(None, origin, None, review=review))
        return slots

    def _without_source(self, k: int) -> Slot:
        slot = Slot(None, self.ledger[k].origin, self.ledger[k].target)
        if slot.origin and slot.target:
            is_edited = self.committed is not None and slot.target.body not in self.committed
            slot.review = self.ledger[k].doubt or self.agreement.against_deleting(k) or _EDITED_BY_HAND * is_edited
            slot.remove = not slot.review
        return slot

    def _update(self, k: int) -> Slot:
        entry, i = self.ledger[k], self.heir[k]
        slot = Slot(self.source[i], entry.origin, entry.target)
        assert entry.origin and entry.target
        columns = self._columns(k, i)
        if entry.origin.body != self.source[i].body or (columns and columns.reordered):
            self._fill(slot, i, columns)
            if slot.body == entry.target.body:
                slot.body = None
        if slot.needs_words or slot.body is not None:
            doubt = (self.agreement.against_rewording if slot.needs_words else self.agreement.against_editing)(k)
            if doubt and not self.agreement.is_ahead(k, self.source[i]):
                slot.body, slot.needs_words, slot.review = None, False, doubt
        elif not slot.is_owed:
            slot.review = slot.review or entry.doubt or self.held.get(k, "")
        return slot

    def _columns(self, k: int, i: int) -> Columns | None:
        kind = self.source[i].kind
        if kind not in ("row", "head"):
            return None
        was, now = (k, i) if kind == "head" else (self.memory.old_places[k].lead, self.memory.new_places[i].lead)
        old_head = self.ledger[was].origin if was >= 0 else None
        if not old_head or now < 0:
            return None
        return follow_columns(old_head, self.source[now], self.ledger[was].target, self.language)

    def _add(self, i: int, neighbours: list[int]) -> Slot:
        slot = Slot(self.source[i], None, None)
        # Here both pages have blocks that could not be paired, so there is no telling where a new one belongs.
        if self._has_strays(neighbours) and any(not self.ledger[k].target for k in neighbours):
            slot.review = "it is new, and the pages differ too much here to tell where its translation belongs"
        else:
            self._fill(slot, i)
        return slot

    def _untranslated(self, k: int, neighbours: list[int]) -> Slot:
        entry, block = self.ledger[k], self.source[self.heir[k]]
        slot = Slot(block, entry.origin, None)
        if self.missing and not self._has_strays(neighbours):
            self._fill(slot, self.heir[k])
        elif entry.doubt:
            slot.review = entry.doubt
        elif entry.origin and entry.origin.key != block.key:
            reworded = wording(entry.origin, self.language) != wording(block, self.language)
            if reworded or self._has_strays(neighbours) or self.agreement.may_be_elsewhere(entry.origin):
                slot.review = "it changed, and no block of the translation is known to render it"
        return slot

    def _fill(self, slot: Slot, i: int, columns: Columns | None = None) -> None:
        try:
            slot.body = self._text(slot, i, columns)
        except NeedsWords:
            slot.needs_words = True
        except Unsure as doubt:
            slot.review = str(doubt)

    def _text(self, slot: Slot, i: int, columns: Columns | None) -> str:
        source = self.source[i]
        try:
            if slot.origin and slot.target:
                return carry_block(slot.origin, source, slot.target, self.linker, columns)
            return copy_block(source, self.linker)
        except NeedsWords:
            same_words = slot.origin and wording(slot.origin, self.language) == wording(source, self.language)
            if same_words or not (known := self.memory.recall(i)):
                raise
        return carry_block(known[0], source, known[1], self.linker)


def _add_nothing_twice(slots: list[Slot]) -> None:
    """A text that stays in the translation with no source may be the very one that a new block would get."""
    staying = {slot.target.body for slot in slots if slot.target and not slot.source and not slot.remove}
    for slot in slots:
        if slot.is_new and slot.body in staying and slot.source and CHINESE.search(slot.source.body + slot.body):
            slot.body, slot.review = None, _ALREADY_THERE


def _leave_renumbering_to_a_person(slots: list[Slot]) -> None:
    """The source's numbers do not fit a list that the translation has in another order."""
    for _, group in groupby(slots, lambda slot: any(block and block.depth for block in (slot.source, slot.target))):
        run = list(group)
        numbered = [(slot.origin, slot.target) for slot in run if slot.origin and slot.target and _number(slot.target)]
        old, own = ([_number(pair[side]) for pair in numbered] for side in (0, 1))
        if old == own or sorted(old) != sorted(own):
            continue
        for slot in run:
            if slot.remarked and slot.origin and slot.source:
                slot.origin = slot.source._replace(body=slot.origin.body, key=slot.origin.key)
            elif slot.is_new or slot.remove:
                slot.body, slot.needs_words, slot.remove, slot.review = None, False, False, _OWN_NUMBERS


def _number(block: Block) -> str:
    return "".join(filter(str.isdigit, block.prefix))
