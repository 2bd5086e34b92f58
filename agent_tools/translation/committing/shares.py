"""Parts the edits of a translation that belong in our commit from those that are the user's own."""

import re
from typing import NamedTuple

from agent_tools.translation.drafts import write_page
from agent_tools.translation.edits.slot import Slot
from agent_tools.translation.replay import Replay
from agent_tools.translation.update import Update

_ADDRESS = re.compile(r'\]\([^)]*\)|(?:src|href)="[^"]*"')


class Share(NamedTuple):
    """What a pair gives to the commit."""

    # None where the page stays as HEAD has it.
    data: bytes | None
    # False where the working file has other edits too.
    is_whole_file: bool


def share_of(replay: Replay, result: Update) -> Share:
    """Ours is what syncs wrote, and a fix by hand to a block that is out of date with its committed source."""
    trail, committed = replay.trail, replay.committed_data or b""
    if trail.is_absent and not result.record.created:
        return Share(None, False)
    page, planned = replay.plan(committed)
    working = replay.plan(result.data)[1]
    ours = _our_blocks(replay, planned, working)
    is_whole = _rest(replay, planned, ours) == _rest(replay, working, ours)
    data = result.data
    if not is_whole:
        for slot in planned:
            _keep_only(ours, slot)
        data = write_page(replay, committed, page, planned)[0]
        is_whole = data == result.data
    return Share(None if replay.is_as_committed(data) and not trail.is_renamed else data, is_whole)


def _our_blocks(replay: Replay, planned: list[Slot], working: list[Slot]) -> dict[int, Slot]:
    """By the source's line, the places of the working page that the commit takes."""
    written = {each.key for each in replay.trail.record.written if each.after == replay.trail.committed_target}
    in_head = {block.key for block in replay.committed_source}
    due = {s.source.line for s in planned if s.source and (s.is_owed or s.review) and s.source.key in in_head}
    remarked = {s.source.line for s in planned if s.source and s.body is None and s.is_owed and not s.needs_words}
    return {
        slot.source.line: slot
        for slot in working
        if slot.source and slot.target and (not slot.is_owed or (slot.mismatch and slot.target.key in written))
        if slot.target.key in written or slot.source.line in due or slot.source.line in remarked
    }


def _rest(replay: Replay, slots: list[Slot], ours: dict[int, Slot]) -> list[str]:
    """The texts that a sync has no reason to touch; it may fix links in any of them when it renames the page."""
    kept = (slot for slot in slots if not slot.remove and not (slot.source and slot.source.line in ours))
    texts = [slot.target.raw.replace("\r", "").strip() for slot in kept if slot.target]
    return [_ADDRESS.sub("", text) for text in texts] if replay.trail.is_renamed else texts


def _keep_only(ours: dict[int, Slot], slot: Slot) -> None:
    if not slot.source:
        return
    if slot.source.line in ours and (block := ours[slot.source.line].target):
        slot.body = None if slot.target and slot.target.body == block.body else block.body
        slot.answered, slot.needs_words = slot.needs_words, False
    elif slot.body is not None and slot.origin != slot.source:
        slot.body, slot.needs_words = None, True
