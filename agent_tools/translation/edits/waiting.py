"""Which edits would make no sense in the page while a task beside them is open."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from agent_tools.translation.edits.slot import Slot
from agent_tools.translation.provenance.alignment import shape
from agent_tools.translation.provenance.sequences import units
from agent_tools.translation.tokens import Language, wording


def waiting_edits(slots: list[Slot], language: Language, *, page_is_new: bool) -> set[Slot]:
    waiting = {*_rows_of_a_changing_table(slots), *(slot for slot in slots if slot.needs_words and slot.remarked)}
    for owed, group in groupby(slots, lambda slot: slot.is_owed):
        run = list(group)
        if owed and any(slot.needs_words and _changes_shape(slot) for slot in run):
            waiting.update(_reshaped(run, language))
        if owed and any(slot.needs_words and slot.target and not slot.mismatch for slot in run):
            # A reworded block may take in what the blocks beside it said, or still announce them.
            waiting.update(slot for slot in run if slot.remove and slot.target and slot.target.kind == "paragraph")
    for comes_or_goes, group in groupby(slots, lambda slot: slot.is_new or slot.remove):
        run = list(group)
        if comes_or_goes and any(slot.needs_words for slot in run):
            # Old text goes only when its replacement comes.
            waiting.update(slot for slot in run if slot.remove)
            waiting.update(_new_blocks([slot for slot in run if slot.is_new], page_is_new))
    return {slot for slot in waiting if slot.body is not None or slot.remove or slot.remarked}


def _reshaped(run: list[Slot], language: Language) -> Iterator[Slot]:
    """A block keeps its nesting, and its words, until the blocks that will hold them are there."""
    for slot in run:
        if slot.source and slot.origin and slot.target and not slot.answered:
            loses_words = wording(slot.origin, language) and not wording(slot.source, language)
            if loses_words or _changes_shape(slot):
                yield slot


def _changes_shape(slot: Slot) -> bool:
    return bool(slot.source and (not slot.origin or shape(slot.origin) != shape(slot.source)))


def _new_blocks(run: list[Slot], page_is_new: bool) -> Iterator[Slot]:
    """What needs no words waits for the task before it. An answer waits only for its code block, item or table."""
    blocks = [slot.source for slot in run if slot.source]
    open_task = blocks[0] if page_is_new and not any(slot.answered for slot in run) else None
    if any(slot.needs_words and slot.source and slot.source.kind == "field" for slot in run):
        # Half of a front matter is no front matter.
        open_task = blocks[0]
    for head, row in pairwise(run):
        if head.source and head.source.kind == "head" and row.needs_words and not any(slot.answered for slot in run):
            yield head
    for span in units(blocks):
        unit, first = run[span.start : span.stop], blocks[span.start]
        hangs_on = open_task and (first.depth > open_task.depth > 0 or (first.kind, open_task.kind) == ("row", "head"))
        if any(slot.needs_words for slot in unit):
            open_task = open_task if hangs_on else first
        elif not hangs_on and (not open_task or any(slot.answered for slot in unit)):
            open_task = None
            continue
        yield from unit


def _rows_of_a_changing_table(slots: list[Slot]) -> Iterator[Slot]:
    columns_change = False
    for slot in slots:
        if slot.source and slot.source.kind != "row":
            columns_change = slot.source.kind == "head" and slot.needs_words and slot.changes_columns
        elif columns_change and slot.source:
            yield slot
