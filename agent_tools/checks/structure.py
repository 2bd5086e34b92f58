"""Heading levels and list numbers."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from agent_tools.checks.facts import Heading
from agent_tools.checks.rules import Problem, Replacement
from agent_tools.glossary.number_words import CHINESE_DIGITS, ORDINALS
from agent_tools.workspace.patterns import lazy_pattern

_NUMBER = lazy_pattern(rb"[\s>]*(\d{1,9})[.)]")
_IN_WORDS = ORDINALS | CHINESE_DIGITS | {"十": 10}
_CITED = rf"(\d{{1,9}}|{'|'.join(_IN_WORDS)})"
_STEP_REFERENCE = lazy_pattern(
    rf"(?:步骤|[Ss]teps?|[Ii]tems?)\s*\[?{_CITED}|第\s*{_CITED}\s*[步条点项]|{_CITED} (?:step|item)"
)
_ANNOUNCES_VALUES = lazy_pattern(
    r"返回值|取值|枚举|[误态回]码|级别|\b(?:codes?|values?|levels?|returns?|status)\b", re.IGNORECASE
)
# A longer leap is more likely a year or a code than a slip.
_LARGEST_SLIP = 3


class Item(NamedTuple):
    start: int
    end: int
    number: int
    opens_list: bool


def heading_problems(data: bytes, headings: list[Heading]) -> Iterator[Problem]:
    for (_, _, previous, _), (start, _, level, _) in pairwise(headings):
        # A heading in HTML is usually there for its size, as in a centred motto.
        if level > previous + 1 and not data.startswith(b"<h", start):
            message = f"a level {level} heading follows a level {previous} one"
            yield Problem(start, start + level, "heading-level", message, (), ("#" * (previous + 1),))


def list_item(data: bytes, start: int, *, opens_list: bool) -> Item | None:
    found = _NUMBER.match(data, start)
    return Item(*found.span(1), int(found[1]), opens_list) if found else None


def list_problems(data: bytes, items: list[Item]) -> Iterator[Problem]:
    """`items` are those of one list, and of the lists that carry it on after an interruption."""
    faults = [(previous, item) for previous, item in pairwise(items) if item.number != previous.number + 1]
    if not faults or (items[0].number <= 1 and all(item.number == items[0].number for item in items)):
        return
    fix = _renumbering(data, items) if all(_is_slip(*fault) for fault in faults) else ()
    for previous, item in faults:
        message = f"item {item.number} follows item {previous.number}"
        yield Problem(item.start, item.end, "list-number", message, fix, (str(previous.number + 1),))
        # One problem carries the whole list's fix.
        fix = ()


def _is_slip(previous: Item, item: Item) -> bool:
    """Inside one list a reader never sees the numbers as written, so renumbering changes nothing on the page."""
    # A number that goes back starts a new list, or returns to an outer one.
    return not item.opens_list and 0 <= item.number - previous.number <= _LARGEST_SLIP


def _renumbering(data: bytes, items: list[Item]) -> tuple[Replacement, ...]:
    changed = [(item, number) for number, item in enumerate(items, items[0].number) if item.number != number]
    nearby = data[max(0, items[0].start - 5000) : items[-1].end + 5000].decode(errors="ignore")
    named = (word for groups in _STEP_REFERENCE.findall(nearby) for word in groups if word)
    cited = {int(_IN_WORDS.get(word, word)) for word in named}
    introduction = data[max(0, items[0].start - 300) : items[0].start].decode(errors="ignore").strip().rpartition("\n")
    are_values = items[0].number == 0 or _ANNOUNCES_VALUES.search(introduction[2])
    if are_values or any(item.number in cited for item, _ in changed):
        return ()
    return tuple((item.start, item.end, str(number)) for item, number in changed)
