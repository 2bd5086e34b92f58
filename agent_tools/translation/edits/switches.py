"""Links between the two pages of a pair that name a language, such as `[English](README_en.md)`."""

import re
from collections.abc import Iterator

from agent_tools.markdown.links import relative_path, resolve
from agent_tools.translation.pairs import Pair

_NAME = r"(?P<name>(?P<zh>简体中文|中文(?:版|文档)?|(?:Simplified )?Chinese)|English|EN|英文版?)"
_SWITCHES = (
    re.compile(rf"\[[^\w\[\]]*{_NAME}[^\w\[\]]*\]\((?P<link>[^()\s#]+)\)"),
    re.compile(rf"""<a [^<>]*?href=["'](?P<link>[^"'#]+)["'][^<>]*>\W*{_NAME}"""),
)


def turned_round(text: str, pair: Pair) -> str:
    """A source's lone switch to its translation becomes a switch back to the source."""
    found = list(_switches(text, pair.source, pair))
    if len(found) != 1 or bool(found[0]["zh"]) == (pair.language == "zh"):
        return text
    start, end = found[0].span("name")
    return text[:start] + ("中文" if pair.language == "zh" else "English") + text[end:]


def true_to_their_names(text: str, pair: Pair) -> str:
    """Points each switch in a translation at the page in the language that it names."""
    for found in sorted(_switches(text, pair.target, pair), key=lambda each: -each.start()):
        page = pair.chinese_and_english[not found["zh"]]
        if (place := resolve(pair.target, found["link"])) and place.path != page:
            start, end = found.span("link")
            text = text[:start] + relative_path(pair.target, page, found["link"]) + text[end:]
    return text


def _switches(text: str, page: str, pair: Pair) -> Iterator[re.Match[str]]:
    for pattern in _SWITCHES:
        for found in pattern.finditer(text):
            if (place := resolve(page, found["link"])) and place.path in (pair.source, pair.target):
                yield found
