"""Carries out a plan on a page in memory, and sees what the next run would make of the result."""

from dataclasses import dataclass, field

from agent_tools.markdown.blocks import Page
from agent_tools.translation.edits.render import render
from agent_tools.translation.edits.slot import Slot
from agent_tools.translation.edits.waiting import waiting_edits
from agent_tools.translation.history.record import Written
from agent_tools.translation.history.trailers import checked_key
from agent_tools.translation.replay import Replay
from agent_tools.workspace.text import newline_of

_MOST_ROUNDS = 3


@dataclass
class Draft:
    data: bytes
    # The plan that was carried out, and the plan for `data`.
    slots: list[Slot] = field(default_factory=list)
    after: list[Slot] = field(default_factory=list)
    # The slots whose edits are not in `data`.
    left_out: set[Slot] = field(default_factory=set)
    # What this draft and those before it wrote, and the keys of the answers among that.
    written: list[Written] = field(default_factory=list)
    checked: list[str] = field(default_factory=list)

    @property
    def is_as_planned(self) -> bool:
        """Whether the edited page lacks nothing but what was knowingly left open, and none of that is forgotten."""
        still_open = [slot for slot in self.slots if slot.needs_words or slot.review or slot in self.left_out]
        owing = [slot for slot in self.after if (slot.is_owed and not slot.mismatch) or slot.review]
        answered = _lines([slot for slot in self.slots if slot.answered and slot.target])
        tasks = _lines([slot for slot in self.slots if slot.needs_words and not slot.mismatch])
        return (
            sum(not slot.source for slot in owing) <= sum(not slot.source for slot in still_open)
            and tasks <= _lines([slot for slot in owing if not slot.review])
            and _lines(owing) <= _lines(still_open) | answered
        )


def carry_out(replay: Replay, before: Draft, page: Page, slots: list[Slot]) -> Draft:
    """`page` and `slots` are the plan for the draft `before`."""
    data, left_out = write_page(replay, before.data, page, slots)
    draft = Draft(data, slots, slots, left_out, [*before.written], [*before.checked])
    for slot in slots:
        if slot.source and slot.body is not None and not (slot in left_out or slot.needs_words or slot.review):
            block = slot.source._replace(key="".join(slot.body.split()))
            if not slot.target or slot.target.key != block.key:
                draft.written.append(Written(block.key, slot.source, replay.trail.committed_target))
            if slot.answered:
                draft.checked.append(checked_key(slot.source, block))
    if data != before.data or draft.checked != before.checked:
        draft.after = replay.plan(data, draft.written, draft.checked)[1]
    return draft


def finish_draft(replay: Replay, draft: Draft) -> Draft:
    """An answer may serve other blocks that have the same words, and one edit may free another that waited for it."""
    for _ in range(_MOST_ROUNDS):
        if draft.after is draft.slots:
            break
        draft = carry_out(replay, draft, replay.page(draft.data), draft.after)
    return draft


def write_page(replay: Replay, data: bytes, page: Page, slots: list[Slot]) -> tuple[bytes, set[Slot]]:
    """The new page, and the slots whose edits had to be left out of it."""
    waiting = waiting_edits(slots, replay.pair.language, page_is_new=not page.blocks)
    ready = [_without_edit(slot) if slot in waiting else slot for slot in slots]
    if not any(slot.body is not None or slot.remove or slot.moved or slot.remarked for slot in ready):
        return data, waiting
    newline = newline_of(data or replay.source_data).decode()
    new_data, refused = render(page, ready, replay.source, newline, replay.pair.target)
    return new_data, waiting | refused


def _without_edit(slot: Slot) -> Slot:
    return Slot(slot.source, slot.source, slot.target, moved=slot.moved)


def _lines(slots: list[Slot]) -> set[int]:
    return {slot.source.line for slot in slots if slot.source}
