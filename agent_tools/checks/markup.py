"""What a page's HTML holds, and what looks like a link in its text but is none."""

import html
import re
from collections.abc import Iterator

from agent_tools.checks.facts import Heading
from agent_tools.checks.rules import Problem
from agent_tools.glossary.prose import Prose
from agent_tools.markdown.parser import CHINESE
from agent_tools.workspace.patterns import lazy_pattern

_COMMENT = lazy_pattern(rb"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = lazy_pattern(rb"<h([1-6])\b[^<>]*>(.{0,2000}?)</h\1>", re.DOTALL)
_TAG = lazy_pattern(r"<[^<>]*>")
_LINK_TEXT = lazy_pattern(rb"[^<>]*>([^<>]*)</a>")
_REFERENCE = lazy_pattern(rb"(?<![\w\]\\)>])\[([^\[\]\n<>]{1,300})(?<!\\)\]\[([^\[\]\n\\:<>]{0,100})\](?![\[(])")
_SPACE_IN_DESTINATION = lazy_pattern(
    rb"""\]\((?<!\\\]\()([^\s()<>"']+ [^\n()<>"']*\.(?:md|png|jpe?g|svg|gif)(?:#[^\s()]*)?)\)"""
)
_WORDS = lazy_pattern(r"[A-Za-z]{2} [A-Za-z]|^[A-Za-z][a-z]{3,}$")


def without_comments(markup: bytes) -> bytes:
    """At the same offsets."""
    return _COMMENT.sub(lambda comment: b" " * len(comment[0]), markup) if b"<!--" in markup else markup


def html_headings(markup: bytes, offset: int) -> Iterator[Heading]:
    for found in _HEADING.finditer(markup):
        yield (
            offset + found.start(),
            offset + found.end(),
            int(found[1]),
            html.unescape(_TAG.sub("", found[2].decode())),
        )


def html_link_text(data: bytes, destination_end: int) -> str:
    found = _LINK_TEXT.match(data, destination_end, destination_end + 1000)
    return found[1].decode() if found else ""


def unparsed_links(data: bytes, name: str, labels: set[str]) -> Iterator[Problem]:
    """Links that a reader sees as plain text. `labels` are the defined ones, in lower case."""
    problems = []
    for found in _SPACE_IN_DESTINATION.finditer(data):
        destination = found[1].decode()
        message = "a space ends a link's destination, so this shows as plain text"
        problems.append(Problem(*found.span(1), "broken-link", message, (), (destination.replace(" ", "%20"),)))
    for found in _REFERENCE.finditer(data) if b"][" in data else ():
        text = found[1].decode()
        label = found[2].decode() or text
        # `[M][N]` and `[0][1]` are subscripts, and `[必选][输入]` are tags.
        is_link = (CHINESE.search(text) or _WORDS.search(text)) and (labels or not CHINESE.search(label))
        if is_link and " ".join(label.casefold().split()) not in labels:
            problems.append(Problem(*found.span(), "undefined-reference", f"no definition of [{label}] on this page"))
    if problems:
        prose = Prose(data, name)
        yield from (problem for problem in problems if problem.start in prose)
