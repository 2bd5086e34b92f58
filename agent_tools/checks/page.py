"""Reads one page into all that the checks need of it. What needs no other page is judged here."""

import html
import re
from collections.abc import Callable
from typing import Any

from agent_tools.checks import markup
from agent_tools.checks.code_blocks import block_problems, span_problems
from agent_tools.checks.directives import MARK, read_directives
from agent_tools.checks.facts import Facts, Heading, Link
from agent_tools.checks.fences import fence_problems
from agent_tools.checks.rules import Problem
from agent_tools.checks.shell import prose_dash_problems
from agent_tools.checks.structure import Item, heading_problems, list_item, list_problems
from agent_tools.glossary.glossary import Glossary
from agent_tools.markdown import links
from agent_tools.markdown.anchors import html_anchors
from agent_tools.markdown.parser import definitions, some_events
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.patterns import lazy_pattern

_SPACING = lazy_pattern(rb"\A\xef\xbb\xbf|\s+")
# In UTF-8, a Chinese character starts with one of the bytes E4 to E9.
_NOT_FIRST_OF_CHINESE = bytes(byte for byte in range(256) if not 0xE4 <= byte <= 0xE9)
_WITH_TEXT = frozenset(("Heading", "Link", "Image", "CodeBlock"))
_HAS_DESTINATION = lazy_pattern(rb"=(?<=[fFcCtT\s]=)")


def read_page(data: bytes, name: str, glossary: Glossary) -> Facts:
    try:
        if b"\0" in data:
            raise UserError("it holds NUL bytes, as UTF-16 does; save it as UTF-8")
        if b"\r" in data and data.count(b"\r") > 2 * data.count(b"\n"):
            raise UserError("its lines end in a bare CR; save it with LF or CRLF")
        return _Reader(data, name, glossary).read()
    except UserError as error:
        start = error.__cause__.start if isinstance(error.__cause__, UnicodeDecodeError) else 0
        cause = re.sub(rf"^{re.escape(name)}[:\d]*: ", "", str(error))
        return Facts(readable=False, problems=[tuple(Problem(start, start, "unreadable", cause))])


class _Reader:
    def __init__(self, data: bytes, name: str, glossary: Glossary) -> None:
        self.data, self.name, self.glossary = data, name, glossary
        self.headings: list[Heading] = []
        self.links: list[Link] = []
        self.problems: list[Problem] = []
        self.markup: list[tuple[int, int]] = []
        self.block_ends: dict[int, int] = {}
        self.reference_texts: dict[str, str] = {}
        # For each open list, its items if it is numbered; and for each depth, the items that a list may carry on.
        self.lists: list[list[Item] | None] = []
        self.interrupted: dict[int, list[Item]] = {}
        self.sequences: list[list[Item]] = []
        self.opens_list = False
        # The detail, start and first piece of each element whose text is still being gathered.
        self.opened: list[tuple[Any, int, int]] = []
        self.pieces: list[str] = []
        self.text_start = self.text_end = self.quotes = 0

    def read(self) -> Facts:
        self._walk()
        data, name = self.data, self.name
        ids = self._read_markup()
        labels = set()
        for label, destination, start, _ in definitions(data, name):
            labels.add(label.casefold())
            span = links.definition_destination(data, start)
            self._add_link(*span, destination, self.reference_texts.get(label.casefold(), ""))
        self.headings.sort()
        self.problems += heading_problems(data, self.headings)
        self.problems += prose_dash_problems(data, name)
        self.problems += markup.unparsed_links(data, name, labels)
        for items in self.sequences:
            self.problems += list_problems(data, items)
        for start, end, wrong, right, reason, certain, _ in self.glossary.find_in_markdown(data, name):
            message = f"'{wrong}' should be '{right}'" + (f": {reason}" if reason else "")
            self.problems.append(Problem(start, end, "term", message, ((start, end, right),) * certain, (right,)))
        silences, bad = read_directives(data, self.markup, self.block_ends) if MARK in data else ([], [])
        return Facts(
            empty=not _SPACING.sub(b"", markup.without_comments(data)) if len(self.headings) == 0 else False,
            chinese=_is_chinese(data),
            headings=self.headings,
            ids="\n".join(ids),
            links=self.links,
            problems=[tuple(problem) for problem in self.problems + bad],
            silences=silences,
        )

    def _walk(self) -> None:
        for kind, detail, start, end in some_events(self.data, self.name, _HANDLERS, _WITH_TEXT):
            if kind == "Text":
                self.pieces.append(detail)
                self.text_start, self.text_end = self.text_start or start, end
            else:
                _HANDLERS[kind](self, detail, start, end)

    def _open(self, detail: Any, start: int, end: int) -> None:
        self.opened.append((detail, start, len(self.pieces)))
        self.text_start, self.text_end = 0, start

    def _close(self) -> tuple[Any, int, str]:
        """The detail, start and text of what was opened last."""
        detail, start, first_piece = self.opened.pop()
        text = "".join(self.pieces[first_piece:])
        if not self.opened:
            self.pieces.clear()
        return detail, start, text

    def _add_piece(self, text: str | None, start: int, end: int) -> None:
        if self.opened:
            self.pieces.append(text or " ")
            self.text_end = end

    def _add_code_span(self, code: str, start: int, end: int) -> None:
        self._add_piece(code, start, end)
        if not code.isascii():
            self.problems += span_problems(self.data, start, end)

    def _add_markup(self, _: Any, start: int, end: int) -> None:
        self.markup.append((start, end))
        self.text_end = end

    def _close_code_block(self, _: Any, start: int, end: int) -> None:
        detail, start, _text = self._close()
        self.block_ends[start] = end
        if is_fenced := isinstance(detail, dict):
            self.problems += fence_problems(self.data, start, self.text_end, end)
        if self.text_start:
            info, code = detail["Fenced"] if is_fenced else "", (start, self.text_start, self.text_end)
            self.problems += block_problems(self.data, info, *code, self.glossary, quoted=self.quotes > 0)

    def _close_heading(self, _: Any, start: int, end: int) -> None:
        detail, start, title = self._close()
        self.headings.append((start, end, int(detail["level"][1]), title))
        self.interrupted.clear()

    def _close_image(self, _: Any, start: int, end: int) -> None:
        del self.pieces[self.opened[-1][2] :]
        self._close_link(None, start, end)

    def _open_quote(self, *_: Any) -> None:
        self.quotes += 1

    def _close_quote(self, *_: Any) -> None:
        self.quotes -= 1

    def _close_list(self, *_: Any) -> None:
        self.interrupted.pop(len(self.lists), None)
        self.lists.pop()

    def _open_list(self, first_number: int | None, *_: int) -> None:
        depth, items = len(self.lists), None
        if first_number is not None:
            items = self.interrupted.get(depth) if first_number > 1 else None
            if items is None:
                self.sequences.append(items := [])
            self.interrupted[depth] = items
        self.lists.append(items)
        self.opens_list = True

    def _add_item(self, _: Any, start: int, end: int) -> None:
        self.interrupted.pop(len(self.lists), None)
        if (items := self.lists[-1]) is not None and (item := list_item(self.data, start, opens_list=self.opens_list)):
            items.append(item)
        self.opens_list = False

    def _close_link(self, _: Any, start: int, end: int) -> None:
        detail, start, text = self._close()
        text_end, self.text_end = self.text_end, end
        if detail["link_type"] == "Inline":
            self._add_link(*links.inline_destination(self.data, text_end), detail["dest_url"], text)
        elif detail["link_type"] == "Autolink":
            self._add_link(start + 1, end - 1, detail["dest_url"], "")
        else:
            self.reference_texts.setdefault(detail["id"].casefold(), text)

    def _add_link(self, start: int, end: int, destination: str, text: str) -> None:
        if target := links.resolve(self.name, destination):
            self.links.append((start, end, "", *target, text))
        elif hosted := links.resolve_hosted(destination):
            self.links.append((start, end, hosted[0], *hosted[1], text))

    def _read_markup(self) -> list[str]:
        """Takes the links and headings from the page's HTML, and returns its anchors."""
        pieces = []
        for start, end in self.markup:
            tags = markup.without_comments(self.data[start:end])
            pieces.append(tags)
            if _HAS_DESTINATION.search(tags):
                for first, last in links.html_destinations(tags, 0, len(tags)):
                    destination = html.unescape(tags[first:last].decode()).strip()
                    self._add_link(
                        start + first, start + last, destination, markup.html_link_text(self.data, start + last)
                    )
            if b"</h" in tags:
                self.headings += markup.html_headings(tags, start)
        return html_anchors(b"".join(pieces).decode())


_HANDLERS: dict[str, Callable[[_Reader, Any, int, int], None]] = {
    **dict.fromkeys(_WITH_TEXT, _Reader._open),
    **dict.fromkeys(("HtmlBlock", "InlineHtml"), _Reader._add_markup),
    **dict.fromkeys(("InlineMath", "SoftBreak"), _Reader._add_piece),
    "Code": _Reader._add_code_span,
    "Item": _Reader._add_item,
    "List": _Reader._open_list,
    "BlockQuote": _Reader._open_quote,
    "/Heading": _Reader._close_heading,
    "/Link": _Reader._close_link,
    "/Image": _Reader._close_image,
    "/CodeBlock": _Reader._close_code_block,
    "/List": _Reader._close_list,
    "/BlockQuote": _Reader._close_quote,
}


def _is_chinese(data: bytes) -> bool:
    """A few characters are only a link to the other language."""
    return len(data.translate(None, _NOT_FIRST_OF_CHINESE)) > len(data) // 200
