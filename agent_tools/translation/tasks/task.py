"""Tasks for a translator, and the ids by which their answers find their way back."""

import re
from collections import Counter
from typing import NamedTuple

from agent_tools.markdown.blocks import Block
from agent_tools.translation.edits.plan import Slot
from agent_tools.translation.pairs import Pair
from agent_tools.translation.reports import Task
from agent_tools.translation.tokens import other, prose
from agent_tools.workspace.cache import digest

_ID = re.compile(r"([0-9a-f]{8})-[0-9a-f]{10}(-m)?(?:-([0-9a-f]{12}))?")
_KIND_NAMES = {"head": "table row", "row": "table row", "field": "front-matter value", "code": "line of code"}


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
    tasks, heading, seen = {}, "", Counter[str]()
    ending = "-m" * mode.missing + (f"-{mode.base[:12]}" if mode.base else "")
    for slot in slots:
        if not slot.source:
            continue
        seen[slot.source.key] += 1
        if slot.needs_words:
            new_source = prose(slot.source, pair.language)
            is_comment = slot.source.kind == "code" and new_source != slot.source.body.lstrip()
            old_source = prose(slot.origin, pair.language) if slot.origin and slot.target else ""
            old_target = (
                old_translation(slot.target)
                if slot.target and slot.origin and (old_source or not slot.origin.body)
                else ""
            )
            code = digest(slot.source.body, slot.target.body if slot.target else "", str(seen[slot.source.key]))[:10]
            kind = "comment" if is_comment else _KIND_NAMES.get(slot.source.kind, slot.source.kind)
            tasks[slot] = Task(
                f"{pair_code(pair)}-{code}{ending}",
                pair.source,
                pair.target,
                new_source,
                old_source,
                old_target,
                other(pair.language),
                kind,
                slot.source.line,
                heading,
            )
        if slot.source.kind == "heading":
            heading = slot.source.body
    return tasks


def old_translation(target: Block) -> str:
    # Read as English, a line of code has only its comment for prose.
    return prose(target, "en" if target.kind == "code" else "zh") or target.body.lstrip()
