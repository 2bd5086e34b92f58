"""Brings one translation as far as our own edits and the answers at hand can take it."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING

from agent_tools.markdown.blocks import Block, read_page
from agent_tools.markdown.guard import outline
from agent_tools.translation.drafts import Draft, carry_out, finish_draft
from agent_tools.translation.edits.reuse import stands_alone
from agent_tools.translation.edits.slot import Slot
from agent_tools.translation.history.record import Record, edit_mark
from agent_tools.translation.history.trailers import checked_key, checked_trailer, incomplete_trailer
from agent_tools.translation.replay import Replay
from agent_tools.translation.reports import Answer, Refusal, Review, Task
from agent_tools.translation.tasks.answers import take_answer
from agent_tools.translation.tasks.task import make_tasks, old_translation
from agent_tools.translation.tokens import Language, prose
from agent_tools.workspace.errors import UserError

if TYPE_CHECKING:
    from agent_tools.glossary.glossary import Glossary

_BENDS = "it would change the structure of the page around it"


@dataclass
class Update:
    data: bytes
    # The page's record, with what this run adds.
    record: Record
    tasks: list[Task] = field(default_factory=list)
    review: list[Review] = field(default_factory=list)
    refused: list[Refusal] = field(default_factory=list)
    # The ids of the answers that were accepted.
    written: list[str] = field(default_factory=list)
    # The trailers that no commit has yet: for all accepted answers, and those that another clone cannot do without.
    acknowledgements: list[str] = field(default_factory=list)
    trailers: list[str] = field(default_factory=list)
    # Whether syncs made all the uncommitted edits, and the source has not left any of them behind.
    is_all_ours: bool = False
    is_as_committed: bool = False
    # The translations of the texts that the source no longer has, which may have moved to another page.
    departed: dict[str, str] = field(default_factory=dict)
    # Those of them that the page loses.
    removed: dict[str, str] = field(default_factory=dict)


def update(replay: Replay, data: bytes, answers: dict[str, Answer], glossary: "Glossary | None") -> Update:
    held = {task_id: Answer(task_id, *rest) for task_id, rest in replay.trail.record.held.items()}
    run = _Run(replay, data, held | answers if held else answers, glossary)
    first = run.first_draft()
    draft = finish_draft(replay, first) if run.answered or first.left_out else first
    done = {task.line for task in (*run.answered.values(), *run.held)}
    result = Update(draft.data, _record(replay, data, draft, run), refused=list(run.refusals.values()))
    result.written = [task.id for task in (*run.answered.values(), *run.held)]
    result.tasks = [
        task for task in make_tasks(replay.pair, replay.mode, draft.after).values() if task.line not in done
    ]
    result.review = replay.reviews(draft.after)
    if draft.left_out and not result.tasks:
        result.review += [_structure_review(replay, slot) for slot in _first_of_each_run(draft.slots, draft.left_out)]
    result.departed = _departed(first.slots, replay.pair.language)
    result.removed = _departed([slot for slot in first.slots if slot.remove], replay.pair.language)
    _add_trailers(replay, draft, result)
    result.is_all_ours = bool(result.record.all_ours) and not _is_left_behind(replay, draft.after)
    result.is_as_committed = replay.is_as_committed(draft.data) and not replay.trail.is_renamed
    if draft.data != data:
        _ask_second_parser(data, draft.data, replay.pair.target)
    return result


class _Run:
    """Sorts the answers into those to write, those to hold until an open task is answered, and those to refuse."""

    def __init__(self, replay: Replay, data: bytes, answers: dict[str, Answer], glossary: "Glossary | None") -> None:
        self.replay, self.data, self.answers, self.glossary = replay, data, answers, glossary
        self.answered: dict[Slot, Task] = {}
        self.held: list[Task] = []
        self.refusals: dict[str, Refusal] = {}

    def first_draft(self) -> Draft:
        while True:
            page, slots = self.replay.plan(self.data)
            tasks = make_tasks(self.replay.pair, self.replay.mode, slots)
            self._take_answers(tasks)
            is_unfinished = len(self.answered) < len(tasks)
            draft = carry_out(self.replay, Draft(self.data), page, slots)
            unplaced = [task for slot, task in self.answered.items() if slot in draft.left_out]
            if not unplaced and is_unfinished and draft.data != self.data and not draft.is_as_planned:
                # The half-edited page would mislead the next run, so it is edited only when all its answers are there.
                unplaced, draft = list(self.answered.values()), Draft(self.data, slots, slots, draft.left_out)
            if not unplaced:
                return draft
            if is_unfinished:
                self.held += unplaced
            else:
                self.refusals |= {task.id: Refusal(task.id, _BENDS) for task in unplaced}

    def _take_answers(self, tasks: dict[Slot, Task]) -> None:
        self.answered = {}
        set_aside = {*self.refusals, *(task.id for task in self.held)}
        for slot, task in tasks.items():
            if self.glossary and task.id in self.answers and task.id not in set_aside:
                outcome = take_answer(slot, task, self.answers[task.id], self.replay.linker, self.glossary)
                if isinstance(outcome, Refusal):
                    self.refusals[task.id] = outcome
                else:
                    slot.body, slot.needs_words, slot.answered = outcome, False, True
                    self.answered[slot] = task


def _departed(slots: list[Slot], language: Language) -> dict[str, str]:
    """Only a translation that takes nothing from its section or its columns can serve in another page."""
    found = {}
    for slot in slots:
        is_leaving = slot.remove or (slot.needs_words and not slot.mismatch)
        if is_leaving and slot.origin and slot.target and stands_alone(slot.origin, slot.target, language):
            found[prose(slot.origin, language)] = old_translation(slot.target)
    return found


def _record(replay: Replay, data: bytes, draft: Draft, run: _Run) -> Record:
    trail, old = replay.trail, replay.trail.record
    lines = {task.line for task in run.answered.values()}
    keys = [checked_key(s.source, s.target) for s in draft.after if s.source and s.target and s.source.line in lines]
    was_ours = replay.is_as_committed(data) or old.all_ours == edit_mark(trail.committed_target, data)
    return Record(
        [*old.written, *draft.written],
        old.accepted | dict.fromkeys(keys, replay.repo.head or "" if keys else ""),
        old.need_trailer,
        {task.id: (run.answers[task.id].text, run.answers[task.id].insist) for task in run.held},
        old.created or replay.pair.is_misplaced or (not data.strip() and draft.data != data),
        edit_mark(trail.committed_target, draft.data) if was_ours else "",
    )


def _add_trailers(replay: Replay, draft: Draft, result: Update) -> None:
    trail, target = replay.trail, replay.pair.target
    answers = _uncommitted_answers(draft, result.record.accepted.keys() - trail.committed_checks)
    needed = [key for key in result.record.need_trailer if key in answers]
    if answers:
        # A trailer is needed where a clone without our record would read the page otherwise.
        unaided = replay.without_record().plan(draft.data)[1]
        clear = {(slot.source, slot.target) for slot in unaided if not (slot.is_owed or slot.review)}
        needed = [key for key, blocks in answers.items() if key in needed or blocks not in clear]
    result.acknowledgements = [checked_trailer(*blocks, target) for blocks in answers.values()]
    result.trailers = [checked_trailer(*answers[key], target) for key in needed]
    result.record.need_trailer = needed
    if result.record.accepted and not replay.mode.base and replay.is_committed_with(draft.data):
        result.record = result.record.without(result.record.accepted.keys() - needed)
    if trail.is_absent and result.record.created and draft.data and any(slot.is_new for slot in draft.after):
        result.trailers.append(incomplete_trailer(target))


def _uncommitted_answers(draft: Draft, keys: set[str]) -> dict[str, tuple[Block, Block]]:
    """Those of the accepted answers that the pages still have."""
    blocks = [(slot.source, slot.target) for slot in draft.after if keys and slot.source and slot.target]
    return {key: each for each in blocks if (key := checked_key(*each)) in keys}


def _is_left_behind(replay: Replay, slots: list[Slot]) -> bool:
    """Whether the source has changed again under a text that an earlier run wrote."""
    ours = {each.key for each in replay.trail.record.written if each.after == replay.trail.committed_target}
    return any(slot.target.key in ours for slot in slots if slot.target and slot.is_owed and not slot.mismatch)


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
