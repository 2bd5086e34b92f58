"""Tasks for a translator, and the ids by which their answers find their way back."""

import re
from collections import Counter
from typing import NamedTuple

from agent_tools.markdown.blocks import Block
from agent_tools.translation.edits.slot import Slot
from agent_tools.translation.pairs import Pair
from agent_tools.translation.reports import Task
from agent_tools.translation.tokens import Language, other, prose, prose_span
from agent_tools.workspace.cache import digest

_ID = re.compile(r"([0-9a-f]{8})-[0-9a-f]{10}(-m)?(?:-([0-9a-f]{12}))?")
_KIND_NAMES = {
    "head": "table row",
    "row": "table row",
    "field": "front-matter value",
    "code": "line of code",
    "open": "title of a code block",
}


class Mode(NamedTuple):
    """The options that decide which tasks there are. An id carries them, so that `docs apply` needs none."""

    base: str | None = None
    missing: bool = False


def pair_code(pair: Pair) -> str:
    return digest(pair.source, pair.target)[:8]


def parse_id(task_id: str) -> tuple[str, Mode] | None:
    found = _ID.fullmatch(task_id)
    return (found[1], Mode(found[3], bool(found[2]))) if found else None


def make_tasks(pair: Pair, mode: Mode, slots: list[Slot]) -> dict[Slot, Task]:
    tasks, heading, header, seen = {}, "", "", Counter[str]()
    ending = "-m" * mode.missing + (f"-{mode.base[:12]}" if mode.base else "")
    for slot in slots:
        if not (source := slot.source):
            continue
        seen[source.key] += 1
        if slot.needs_words:
            code = digest(source.body, slot.target.body if slot.target else "", str(seen[source.key]))[:10]
            tasks[slot] = task = _task(f"{pair_code(pair)}-{code}{ending}", pair, slot, source)
            task.heading, task.header = heading, header * (source.kind == "row")
        heading = source.body if source.kind == "heading" else heading
        header = source.body if source.kind == "head" else header
    return tasks


def _task(task_id: str, pair: Pair, slot: Slot, source: Block) -> Task:
    new_source = source.body[slice(*asked_span(slot, source, pair.language))]
    is_comment = source.kind == "code" and new_source != source.body.lstrip()
    kind = "comment" if is_comment else kind_name(source)
    old_source, old_target = _old_texts(slot, pair.language)
    task = Task(
        task_id, pair.source, pair.target, new_source, old_source, old_target, other(pair.language), kind, source.line
    )
    task.mismatch = list(slot.mismatch)
    return task


def _old_texts(slot: Slot, language: Language) -> tuple[str, str]:
    if not (slot.origin and slot.target):
        return "", ""
    if slot.mismatch and slot.target.kind == "code":
        return slot.origin.body.lstrip(), slot.target.body.lstrip()
    old_source = prose(slot.origin, language)
    return old_source, old_translation(slot.target) if old_source or slot.mismatch or not slot.origin.body else ""


def asked_span(slot: Slot, source: Block, language: Language) -> tuple[int, int]:
    """The part of a block that a task asks for. A mismatch in a line of code may lie outside its comment."""
    if slot.mismatch and source.kind == "code":
        return len(source.body) - len(source.body.lstrip()), len(source.body)
    return prose_span(source, language)


def kind_name(block: Block) -> str:
    return _KIND_NAMES.get(block.kind, block.kind)


def old_translation(target: Block) -> str:
    # Read as English, a line of code has only its comment for prose.
    return prose(target, "en" if target.kind == "code" else "zh") or target.body.lstrip()
