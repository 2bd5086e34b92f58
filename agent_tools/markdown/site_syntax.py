"""What site generators add to Markdown: components, shortcodes, containers, attributes and titles of fences."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from agent_tools.markdown.parser import CHINESE
from agent_tools.workspace.patterns import lazy_pattern

# These are parts of verbose patterns.
TAG = r"""</?(?:[A-Z]\w*\.)?[a-zA-Z][a-zA-Z0-9-]*(?:\s(?:="[^"\n]{0,1000}"|=>|[^<>])*+)?/?>"""
SHORTCODE = r"\{\{[<%][^{}]{1,2000}?[>%]\}\}|\{%[^{}]{1,2000}?%\}|\{\{\ ?[A-Za-z.$][\ -+\--z|]{0,200}\}\}"
ATTRIBUTE_LIST = r"""\{(?::\ ?[.a-z]|\ ?\.[a-z][\w-]*(?=\ [.a-z#}]|\})|\ ?[a-z-]+=(?="))[^{}\n]{0,1000}\}"""
CONTAINER = r"""^\ *(?::{3,}|!!!|\?\?\?\+?|===\+?(?=\ "))(?:\ ?(?:\{[a-z-]+\}|[A-Za-z][A-Za-z-]*))?"""
WIKI_TARGET = r"(?<=\[\[)[^\[\]|,，\n]{1,200}(?=\]\]|\|)"

# MkDocs: what such a line holds is indented under it.
INDENTING_CONTAINER = lazy_pattern(r"""(?:!!!|\?\?\?\+?) ?[a-z].*|===\+? ".*""")
MODULE_LINE = lazy_pattern(
    r"""import (?:[\w{*][^'"]* from )?['"]|export (?:const \w+ =|default \w+[ (;]|function \w+\()"""
)

_VALUE = lazy_pattern(
    r"""(?:(?<![\w:-])([\w:-]+)\s*=\s*\{?)?(?:"([^"]*)"|(?<!\w)'([^']*)')|\b(href|src|alt|title)=([^\s"'>{]+)"""
)
_LINK_NAMES = frozenset(("href", "src", "to"))
_PROSE_NAMES = frozenset(("alt", "title", "label", "aria-label", "caption", "description", "placeholder", "summary"))
# What an HTML tag says with these is for the browser, even in Chinese.
_FIXED_NAME = lazy_pattern(
    r"id|name|value|class(?:Name)?|style|width|height|v?align|(?:col|row)span|headers|border|cell\w+|frame|rules|type"
    r"|srcset|media|target|rel|key|for|groupId|defaultValue|d|viewBox|data-.*|on[A-Za-z]+"
)
_PATH = lazy_pattern(r"[^\s]*(?:\.[a-z]{1,5}(?:#.*)?|/)|[./#]\S*")
_FENCE_TITLE = lazy_pattern(r"""\b(?:title|caption|label|tab)=(["'])(.*?)\1| \[([^\[\]]+)\]|^[`~]+\{[a-z-]+\} +(.+)""")
_SYNTAX_LINE = lazy_pattern(
    rf"(?P<container>{CONTAINER})(?P<title>.*)|^\ *(?:{SHORTCODE})\ *$", re.VERBOSE | re.MULTILINE
)


class Value(NamedTuple):
    """A value in a tag, a shortcode or a list of attributes."""

    # Of a `free` value, only the text tells whether it is for a reader.
    role: Literal["link", "prose", "free"]
    text: str
    start: int
    end: int

    @property
    def is_prose(self) -> bool:
        if self.role != "free":
            return self.role == "prose"
        return not _PATH.fullmatch(self.text) and bool(
            CHINESE.search(self.text) or re.match("[A-Z][a-z]+( |$)", self.text)
        )


def values(text: str, start: int, end: int) -> Iterator[Value]:
    """The values in `text[start:end]` that a translation may change. Which they are is the same in any language."""
    for found in _VALUE.finditer(text, start, end):
        name, group = found[1] or found[4] or "", found.lastindex or 0
        if name in _LINK_NAMES:
            yield Value("link", found[group], *found.span(group))
        elif name in _PROSE_NAMES:
            yield Value("prose", found[group], *found.span(group))
        elif not _FIXED_NAME.fullmatch(name) or (name == "name" and text[start] == "{"):
            yield Value("free", found[group], *found.span(group))


def fence_title(fence: str) -> tuple[int, int]:
    """Where a fence's first line has words for a reader; an empty span if it has none."""
    spans = [found.span(found.lastindex or 0) for found in _FENCE_TITLE.finditer(fence)]
    spans += [found.span() for found in CHINESE.finditer(fence)]
    return (min(spans)[0], max(end for _, end in spans)) if spans else (len(fence), len(fence))


def syntax_lines(text: str) -> list[str]:
    """The lines that open or close a container or a shortcode, with `…` in the place of their words."""
    return [
        found["container"].strip() + _title_marks(found["title"]) if found["container"] else "{…}"
        for found in _SYNTAX_LINE.finditer(text)
    ]


def _title_marks(title: str) -> str:
    title = re.sub(r"\{[^{}]*\}\s*$", "", title).rstrip()
    if title.startswith("[") and title.endswith("]"):
        return "[…]"
    return ' "…"' if re.fullmatch('[a-z ]*"[^"]*"', title) else " …" if title.startswith(" ") else "…" * bool(title)
