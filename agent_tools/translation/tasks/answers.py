"""Checks an answer, whoever wrote it, and turns it into a block's text."""

import json
import re
from dataclasses import replace
from typing import TYPE_CHECKING

from agent_tools.markdown.blocks import IN_CODE
from agent_tools.markdown.parser import CHINESE
from agent_tools.translation.edits.own_markup import with_own_markup
from agent_tools.translation.edits.relink import Linker
from agent_tools.translation.edits.slot import Slot
from agent_tools.translation.reports import Answer, Refusal, Task
from agent_tools.translation.rules.table import reasons
from agent_tools.translation.rules.texts import Texts
from agent_tools.translation.tasks.task import asked_span
from agent_tools.translation.tokens import other, with_punctuation_of
from agent_tools.workspace.changes import Edit, splice

if TYPE_CHECKING:
    from agent_tools.glossary.glossary import Glossary

_BROKEN = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffd]")


def take_answer(slot: Slot, task: Task, answer: Answer, linker: Linker, glossary: "Glossary") -> str | Refusal:
    """The block's new text, or all that is wrong with the answer."""
    assert slot.source
    text = answer.text.replace("\r\n", "\n").strip()
    if not text or _BROKEN.search(text):
        return Refusal(task.id, "it holds control characters or broken text" if text else "it is empty")
    if slot.mismatch and slot.target and answer.insist and text == task.old_target.strip():
        return slot.target.body

    def as_in_source(translation: str) -> str:
        return linker.as_in_source(translation, task.new_source, task.old_source, task.old_target)

    text, wrong_terms = as_in_source(text), list[str]()
    if slot.source.kind not in IN_CODE:
        text = text if CHINESE.search(text) else with_punctuation_of(other(linker.pair.language), text)
        text, wrong_terms = _with_right_terms(task, text, glossary)
    in_full = linker.references.as_in_source
    texts = Texts(in_full(task.new_source), in_full(text), linker.pair.language, task.kind, slot.source.info, True)
    if task.old_target:
        texts.old_source, texts.old_translation = in_full(task.old_source), in_full(as_in_source(task.old_target))
    faults, doubts = _reasons(texts)
    if faults or ((doubts or wrong_terms) and not answer.insist):
        return Refusal(task.id, "; ".join([*faults, *wrong_terms, *doubts]), may_insist=not faults)
    return _block_text(slot, text, linker)


def _reasons(texts: Texts) -> tuple[list[str], list[str]]:
    """What would damage the page, and what may be the wrong meaning."""
    faults, doubts = reasons(texts, "form"), reasons(texts, "fact", "wording")
    markup = reasons(texts, "markup")
    if markup and texts.old_translation:
        # A link, a tag or an emphasis that the old translation added or left out was its own choice.
        chosen = reasons(replace(texts, source=texts.old_source, translation=texts.old_translation), "markup")
        markup = [reason for reason in markup if reason not in chosen]
    return faults + markup, doubts


def _block_text(slot: Slot, answer: str, linker: Linker) -> str:
    assert slot.source
    start, end = asked_span(slot, slot.source, linker.pair.language)
    before, after = slot.source.body[:start], slot.source.body[end:]
    if slot.source.kind == "field":
        return _field_text(before, answer, after)
    if slot.source.kind in IN_CODE:
        return before + answer + after
    # The old translation's own spelling of a link stays.
    old = (slot.origin.body, slot.target.body) if slot.origin and slot.target else ("", "")
    text = before + linker.localise_text(answer, *old, anyway=True) + after
    return with_own_markup(text, *old) if old[0] and not slot.mismatch else text


def _field_text(before: str, value: str, after: str) -> str:
    if after == "'":
        return before + value.replace("'", "''") + after
    if after == '"':
        return before + re.sub(r'(?<!\\)"', r"\"", value) + after
    plain = not re.search(r": | #|:$|^[-?:,\[\]{}#&*!|>'\"%@`]", value) or not before.strip()
    return before + (value if plain or value.startswith("[") else json.dumps(value, ensure_ascii=False))


def _with_right_terms(task: Task, text: str, glossary: "Glossary") -> tuple[str, list[str]]:
    """A wrong form that the source or the old translation has too is fixed; one that the answer brings in is named."""
    data, edits, wrong = text.encode(), [], []
    for misuse in glossary.find_in_markdown(data, task.target):
        if misuse.certain and misuse.wrong in task.new_source + task.old_target:
            edits.append(Edit(misuse.start, misuse.end, misuse.right.encode()))
        elif misuse.certain:
            wrong.append(f"write '{misuse.right}', not '{misuse.wrong}': {misuse.reason}")
    return splice(data, edits).decode(), list(dict.fromkeys(wrong))
