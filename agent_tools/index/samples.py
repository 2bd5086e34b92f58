"""The code in a Markdown page: fenced samples, inline code and table rows."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from agent_tools.cpp.masking import code_only
from agent_tools.cpp.model import Source
from agent_tools.cpp.reader import read_source
from agent_tools.markdown.code import family_of
from agent_tools.markdown.parser import events

_UNFINISHED_PROTOTYPE = re.compile(
    rb"(?:\)(?: const)?|\b(?:struct|class) \w+(?:<[^;{}]*>)?)(?=\s*+\Z|[ \t\r]*+\n\s*+(?:template|__\w+__|void))"
)
_BASES_WITHOUT_BODY = re.compile(rb"(\b(?:struct|class) \w+\s*:\s*public [^;{}]*);")
_ELLIPSIS = re.compile(r"(?m)^[ \t]*(?:\.\.\.|…+);?[ \t]*\r?$")


class Sample(NamedTuple):
    line: int  # of the first line of code
    code: bytes


class Cell(NamedTuple):
    column: str
    text: str
    codes: list[str]
    links: list[str]


class Row(NamedTuple):
    line: int
    cells: list[Cell]


class PageCode(NamedTuple):
    samples: list[Sample]
    inline: list[tuple[int, str]]  # with its line
    rows: list[Row]


class _Event(NamedTuple):
    kind: str
    detail: Any
    line: int


def read_page(path: str, data: bytes) -> PageCode:
    page = list(_with_lines(path, data))
    samples = [
        Sample(block[0].line + 1, _ELLIPSIS.sub("", _text(block)).encode())
        for block in _elements(page, "CodeBlock")
        if isinstance(info := block[0].detail, dict) and (not info["Fenced"] or family_of(info["Fenced"]) == "c")
    ]
    inline = [(event.line, event.detail) for event in page if event.kind == "Code"]
    return PageCode(samples, inline, [row for table in _elements(page, "Table") for row in _rows(table)])


def _with_lines(path: str, data: bytes) -> Iterator[_Event]:
    line, counted = 1, 0
    for kind, detail, start, _ in events(data, path):
        if start > counted:
            line, counted = line + data.count(b"\n", counted, start), start
        yield _Event(kind, detail, line)


def _elements(within: list[_Event], kind: str) -> Iterator[list[_Event]]:
    """The events of each element of a kind that does not nest."""
    marks = [place for place, event in enumerate(within) if event.kind in (kind, f"/{kind}")]
    return (within[start : end + 1] for start, end in zip(marks[::2], marks[1::2], strict=True))


def _text(element: list[_Event]) -> str:
    return "".join(event.detail for event in element if event.kind in ("Text", "Code"))


def _rows(table: list[_Event]) -> Iterator[Row]:
    columns = [_text(cell).strip() for head in _elements(table, "TableHead") for cell in _elements(head, "TableCell")]
    for row in _elements(table, "TableRow"):
        yield Row(row[-1].line, list(map(_cell, columns, _elements(row, "TableCell"))))


def _cell(column: str, cell: list[_Event]) -> Cell:
    codes = [event.detail for event in cell if event.kind == "Code"]
    links = [event.detail["dest_url"] for event in cell if event.kind == "Link"]
    return Cell(column, _text(cell).strip(), codes, links)


def read_sample(code: bytes) -> Source:
    """Pages often leave the semicolon off a prototype, so it is put back. Lines stay as they are."""
    code = _BASES_WITHOUT_BODY.sub(rb"\1{};", code)
    for match in reversed(list(_UNFINISHED_PROTOTYPE.finditer(code_only(code)[0]))):
        code = code[: match.end()] + b";" + code[match.end() :]
    return read_source(code, bodies=False)
