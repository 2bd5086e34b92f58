"""Brings one translation as far as our own edits and the answers at hand can take it."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING

from agent_tools.markdown.blocks import Page, read_page
from agent_tools.markdown.guard import outline
from agent_tools.translation.edits.plan import Slot
from agent_tools.translation.edits.render import render
from agent_tools.translation.edits.waiting import waiting_edits
from agent_tools.translation.history.trailers import checked_trailer
from agent_tools.translation.replay import Replay
from agent_tools.translation.reports import Answer, Refusal, Review, Task
from agent_tools.translation.tasks.answers import take_answer
from agent_tools.translation.tasks.task import make_tasks, old_translation
from agent_tools.translation.tokens import prose
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.text import newline_of

if TYPE_CHECKING:
    from agent_tools.glossary.glossary import Glossary

_MOST_ROUNDS = 3
_WAITS = "it is good, but can only be written together with the open task beside it; send both"


@dataclass
class Update:
    data: bytes
    tasks: list[Task] = field(default_factory=list)
    review: list[Review] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    # The ids of the answers that were written, each with the trailer that would acknowledge it.
    written: dict[str, str] = field(default_factory=dict)
    # Those trailers without which the block would be asked again.
    trailers: list[str] = field(default_factory=list)
    # The translations of the texts that the source no longer has, which may have moved to another page.
    departed: dict[str, str] = field(default_factory=dict)


def update(replay: Replay, data: bytes, answers: dict[str, Answer], glossary: "Glossary | None") -> Update:
    pair = replay.pair
    refusals: dict[str, Refusal] = {}
    while True:
        page, slots = replay.plan(data)
        tasks = make_tasks(pair, replay.mode, slots)
        answered = _take_answers(replay, tasks, answers, refusals, glossary)
        open_lines = {task.line for slot, task in tasks.items() if slot not in answered}
        new_data, left_out = _write(replay, data, page, slots)
        for slot in answered & left_out:
            reason = _WAITS if open_lines else "it would change the structure of the page around it"
            refusals[tasks[slot].id] = Refusal(tasks[slot].id, reason)
        after = replay.plan(new_data)[1] if answered or new_data != data else slots
        # Git is the only state, so the next run must be able to tell from the page which new blocks are still owed.
        mistaken = _mistaken(slots, answered - left_out, open_lines, after)
        refusals |= {tasks[slot].id: Refusal(tasks[slot].id, _WAITS) for slot in mistaken}
        if mistaken or answered & left_out:
            continue
        if new_data == data or not open_lines or _is_as_planned(slots, left_out, after):
            break
        # The half-edited page would mislead the next run, so it is edited only when all its answers are there.
        if not answered:
            new_data, after = data, slots
            break
        refusals |= {tasks[slot].id: Refusal(tasks[slot].id, _WAITS) for slot in answered}

    departed = {
        prose(slot.origin, pair.language): old_translation(slot.target)
        for slot in slots
        if slot.origin and slot.target and (slot.remove or slot.needs_words) and not slot.mismatch
    }
    # An answer may serve other blocks that have the same words, and one edit may free another that waited for it.
    written = data
    for _ in range(_MOST_ROUNDS if answered or left_out else 0):
        if new_data == written:
            break
        written = new_data
        page, slots = replay.plan(written)
        new_data, left_out = _write(replay, written, page, slots)
        after = slots if new_data == written else replay.plan(new_data)[1]
    result = Update(new_data, refused=list(refusals.values()), departed=departed)
    done = {tasks[slot].line: tasks[slot].id for slot in answered}
    for slot in after:
        if slot.source and slot.target and slot.source.line in done:
            result.written[done[slot.source.line]] = trailer = checked_trailer(slot.source, slot.target, pair.target)
            result.trailers += [trailer] * slot.needs_words
    result.written = dict.fromkeys(done.values(), "") | result.written
    result.tasks = [task for task in make_tasks(pair, replay.mode, after).values() if task.line not in done]
    result.review = replay.reviews(after)
    if left_out and not result.tasks:
        result.review += [_structure_review(replay, slot) for slot in _first_of_each_run(slots, left_out)]
    if new_data != data:
        _ask_second_parser(data, new_data, pair.target)
    return result


def _take_answers(
    replay: Replay,
    tasks: dict[Slot, Task],
    answers: dict[str, Answer],
    refusals: dict[str, Refusal],
    glossary: "Glossary | None",
) -> set[Slot]:
    answered = set()
    for slot, task in tasks.items():
        if glossary and slot.source and task.id in answers and task.id not in refusals:
            outcome = take_answer(slot, task, answers[task.id], replay.linker, glossary)
            if isinstance(outcome, Refusal):
                refusals[task.id] = outcome
            else:
                slot.body, slot.needs_words, slot.answered = outcome, False, True
                answered.add(slot)
    return answered


def _write(replay: Replay, data: bytes, page: Page, slots: list[Slot]) -> tuple[bytes, set[Slot]]:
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


def _mistaken(slots: list[Slot], written: set[Slot], open_lines: set[int], after: list[Slot]) -> set[Slot]:
    """The answers which, once written, would be taken for the translation of an open task beside them."""
    lost = open_lines - {slot.source.line for slot in after if slot.source and slot.is_owed}
    mistaken = set()
    for _, group in groupby(slots, lambda slot: slot.is_owed):
        run = [(slot.source, slot) for slot in group if slot.source]
        candidates = [(block, slot) for block, slot in run if slot in written]
        for block in (block for block, _ in run if block.line in lost and candidates):
            _, nearest = min(candidates, key=lambda each: (each[0].kind != block.kind, abs(each[0].line - block.line)))
            mistaken.add(nearest)
    return mistaken


def _is_as_planned(slots: list[Slot], left_out: set[Slot], after: list[Slot]) -> bool:
    """Whether the edited page owes nothing but what was knowingly left open."""
    still_open = [slot for slot in slots if slot.needs_words or slot.review or slot in left_out]
    lines = {slot.source.line for slot in still_open if slot.source}
    removals = sum(not slot.source for slot in still_open)
    owing = [slot for slot in after if slot.is_owed or slot.review]
    acknowledged = {slot.source.line for slot in slots if slot.answered and slot.target and slot.source}
    return sum(not slot.source for slot in owing) <= removals and all(
        slot.source.line in lines or (slot.needs_words and slot.source.line in acknowledged)
        for slot in owing
        if slot.source
    )


def _first_of_each_run(slots: list[Slot], chosen: set[Slot]) -> list[Slot]:
    return [next(run) for is_chosen, run in groupby(slots, chosen.__contains__) if is_chosen]


def _structure_review(replay: Replay, slot: Slot) -> Review:
    block = slot.source or slot.target
    path = replay.pair.source if slot.source else replay.pair.target
    return Review(
        path, block.line if block else 1, "carrying this change over would bend the translation's structure", True
    )


def _ask_second_parser(old: bytes, new: bytes, name: str) -> None:
    """The edit was checked with one parser. Another must see the same headings, tables and code come and go."""

    def disagreement(data: bytes) -> dict[str, int]:
        ours = Counter(block.kind for block in read_page(data, name).blocks)
        theirs = Counter("heading" if tag[1:].isdigit() else tag for tag, _ in outline(data, name))
        return {
            "headings": ours["heading"] - theirs["heading"],
            "table rows": ours["head"] + ours["row"] - theirs["tr"],
            "code blocks": ours["open"] - theirs["fence"],
        }

    after = disagreement(new)
    if any(after.values()):
        for what, before in disagreement(old).items():
            if abs(after[what]) > abs(before):
                raise UserError(
                    f"{name}: Markdown parsers would disagree about its {what} after the edit; sync it by hand"
                )
