"""Finds the stretches of a Markdown page that are prose: paragraphs, headings and table cells, in HTML too."""

import re
from bisect import bisect_right
from collections.abc import Iterable

from agent_tools.glossary.tables import form_columns
from agent_tools.markdown.parser import some_events

_NOT_PROSE = re.compile(
    rb"<(?P<element>table|code|pre|kbd|samp|tt|var|script|style|del|s)(?=[\s>])|(?P<comment><!--)"
    rb"""|</?[a-zA-Z](?:[^<>"]|"[^"<]*")*+>|`[^`\n]*`|\$[^$\n]*\$""",
    re.IGNORECASE,
)
# In these the text is the address, or the label that finds the address.
_TEXT_IS_TARGET = ("Autolink", "Email", "Shortcut", "Collapsed")
_HTML, _HIDDEN = ("HtmlBlock", "InlineHtml"), ("CodeBlock", "MetadataBlock", "Strikethrough")
_KINDS = frozenset((*_HTML, *_HIDDEN, "Link", "Image", "Table", "TableHead"))


class Ranges:
    """A set of byte ranges."""

    def __init__(self, ranges: Iterable[tuple[int, int]]) -> None:
        self.starts: list[int] = []
        self.ends: list[int] = []
        for start, end in sorted(ranges):
            if self.ends and start <= self.ends[-1]:
                self.ends[-1] = max(end, self.ends[-1])
            else:
                self.starts.append(start)
                self.ends.append(end)

    def __contains__(self, offset: int) -> bool:
        index = bisect_right(self.starts, offset)
        return index > 0 and offset < self.ends[index - 1]


class Prose:
    """Answers `offset in prose`."""

    def __init__(self, data: bytes, name: str) -> None:
        shown: list[tuple[int, int]] = []
        hidden: list[tuple[int, int]] = []
        table = (0, 0)
        for kind, detail, start, end in some_events(data, name, _KINDS):
            if kind == "Text":
                shown.append((start, end))
            elif kind in _HTML:
                shown.append((start, end))
                if not hidden or hidden[-1][1] < end:
                    hidden += _hidden_in_html(data, start, end)
            elif kind in _HIDDEN:
                hidden.append((start, end))
            elif kind in ("Link", "Image"):
                if detail["link_type"] in _TEXT_IS_TARGET:
                    hidden.append((start, end))
            elif kind == "Table":
                table = (start, end)
            elif kind == "TableHead" and form_columns(data[start:end].decode().split("|")):
                hidden.append(table)
        self._shown, self._hidden = Ranges(shown), Ranges(hidden)

    def __contains__(self, offset: int) -> bool:
        return offset in self._shown and offset not in self._hidden


def _hidden_in_html(data: bytes, position: int, end: int) -> Iterable[tuple[int, int]]:
    while found := _NOT_PROSE.search(data, position, end):
        position = found.end()
        if found.lastgroup and (found["element"] != b"table" or _lists_forms(data, position)):
            closer = b"</%b>" % found["element"] if found["element"] else b"-->"
            closed = data.find(closer, position)
            position = len(data) if closed < 0 else closed + len(closer)
        elif found.lastgroup:
            position = max(position, data.find(b">", position, end) + 1)
        yield found.start(), position


def _lists_forms(data: bytes, table: int) -> bool:
    first_row = data[table : table + 2000].partition(b"</tr>")[0].decode(errors="ignore")
    return form_columns([text.strip() for text in re.split("<[^<>]*>", first_row)]) is not None
