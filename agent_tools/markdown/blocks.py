"""Cuts a page into blocks of whole lines. Joined again, they give back every byte."""

import re
from bisect import bisect_right
from functools import lru_cache
from itertools import accumulate, groupby
from typing import Literal, NamedTuple

from agent_tools.markdown.code import family_of
from agent_tools.markdown.parser import events, page_text
from agent_tools.markdown.site_syntax import INDENTING_CONTAINER, MODULE_LINE
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.patterns import lazy_pattern

Kind = Literal[
    "heading", "paragraph", "math", "head", "row", "open", "code", "comment", "close", "html", "field", "other"
]
IN_CODE = frozenset(("open", "code", "comment", "close"))
MAX_DEPTH = 40
_CONTAINERS = frozenset(("Item", "BlockQuote", "FootnoteDefinition"))
_CONTAINER_ENDS = frozenset("/" + name for name in _CONTAINERS)
_LEAVES = frozenset(("Paragraph", "Heading", "TableHead", "TableRow", "CodeBlock", "HtmlBlock", "MetadataBlock"))
_BLOCK_EVENTS = _LEAVES | _CONTAINERS | _CONTAINER_ENDS | {"List", "/List", "Table", "/Table", "TaskListMarker", "Rule"}
_ATX = lazy_pattern(r"(#{1,6}[ \t]*)((?:[ \t]*+[^ \t]++)*?)((?:[ \t]++#++)?[ \t]*+)$")
_DISPLAY_MATH = lazy_pattern(r"\$\$[^$]*\$\$[ \t]*")
_PARAGRAPH_PART = lazy_pattern(rf"(\A\[![A-Za-z]+\][ \t]*$|^{_DISPLAY_MATH.pattern}$)", re.MULTILINE)
_COMMENT_MARKERS = {"c": ("//",), "json": ("//",), "shell": ("# ",), "hash": ("# ",), "other": ("// ", "# ")}


class Block(NamedTuple):
    kind: Kind
    # How many list items and quotes hold it.
    depth: int
    # What stands before the text on the first line: indentation, `> `, `- `, `## `.
    prefix: str
    # The text, without the margins of its later lines.
    body: str
    # What follows the text on its last line.
    suffix: str
    # A table's delimiter row or a heading's underline.
    underline: str
    # In a code block, its info string.
    info: str
    # The blank lines before it and its own lines, exactly as in the file.
    lead: str
    raw: str
    line: int
    # The text without white space, which a reformat leaves as it is.
    key: str


class Page(NamedTuple):
    bom: str
    blocks: list[Block]
    # The blank lines after the last block.
    end: str


def read_page(data: bytes, name: str) -> Page:
    text, bom_size = page_text(data, name)
    plain = text.replace("\r\n", "\n")
    if "\r" in plain and "\n" not in plain:
        raise UserError(f"{name}: its lines end in CR alone; save it with LF or CRLF")
    cutter = _Cutter(text, plain)
    cutter.cut(name)
    return Page("\ufeff" * bool(bom_size), cutter.blocks, cutter.finish())


@lru_cache(maxsize=256)
def margin_under(prefix: str) -> str:
    """What later lines of a block start with, given the prefix of its first."""
    return re.sub(r"[^>\s]", " ", re.sub(r"(#+\s*|\[[ xX]\]\s+)$", "", prefix))


def cells(row: str) -> list[str]:
    """A pipe table row's pieces between pipes, the empty ones outside the first and last pipe included."""
    return re.split(r"(?<!\\)\|", row)


class _Cutter:
    def __init__(self, text: str, plain: str) -> None:
        self.data = plain.encode()
        self.lines = plain.split("\n")
        self.raw_lines = [line + "\n" for line in text.split("\n")]
        self.raw_lines[-1] = self.raw_lines[-1][:-1]
        self.starts = [0, *accumulate(len(line) + 1 for line in self.data.split(b"\n"))]
        self.blocks: list[Block] = []
        self.done = 0
        self.depth = 0

    def cut(self, name: str) -> None:
        # An item of a tight list has no paragraph of its own, only inline events.
        loose_start = loose_end = -1
        for kind, detail, start, end in events(self.data, name, opaque=_LEAVES):
            if kind not in _BLOCK_EVENTS:
                if loose_start < 0:
                    loose_start = start - (self.data[start - 1 : start] == b"\\")
                loose_end = end
                continue
            if loose_start >= 0:
                self._leaf("Paragraph", None, loose_start, loose_end)
                loose_start = -1
            if kind in _LEAVES:
                self._leaf(kind, detail, start, end)
            elif kind in _CONTAINERS:
                self.depth += 1
                if self.depth > MAX_DEPTH:
                    raise UserError(f"{name}: lists and quotes nest more than {MAX_DEPTH} deep")
            elif kind in _CONTAINER_ENDS:
                self.depth -= 1

    def finish(self) -> str:
        return self._skip_to(len(self.lines))

    def _leaf(self, kind: str, detail: object, start: int, end: int) -> None:
        first = bisect_right(self.starts, start) - 1
        last = first if end <= self.starts[first + 1] else bisect_right(self.starts, end - 1) - 1
        while last > first and not self.lines[last].strip(" \t>" if self.depth else " \t"):
            last -= 1
        if first < self.done:
            return
        prefix = self.data[self.starts[first] : start].decode()
        opening = self.lines[first][len(prefix) :]
        if kind == "Paragraph" and first == last and not opening.startswith(("$$", "import ", "export ")):
            self._add("paragraph", first, prefix, [opening])
        else:
            self._cut_leaf(kind, detail, first, last, prefix, opening)

    def _cut_leaf(self, kind: str, detail: object, first: int, last: int, prefix: str, opening: str) -> None:
        if kind == "Paragraph":
            self._paragraph(first, prefix, [opening, *map(self._unindented, range(first + 1, last + 1))])
        elif kind == "TableRow":
            self._add("row", first, prefix, [opening])
        elif kind == "TableHead":
            self._add("head", first, prefix, [opening], underline=self._unindented(first + 1))
        elif kind == "Heading":
            self._heading(first, last, prefix, opening)
        elif kind == "CodeBlock" and isinstance(detail, dict):
            self._code(first, last, prefix, detail["Fenced"])
        elif kind == "CodeBlock":
            self._indented(first, last, prefix)
        elif kind == "HtmlBlock":
            self._html(first, last, prefix)
        else:
            self._front_matter(first, last)

    def _heading(self, first: int, last: int, prefix: str, opening: str) -> None:
        if first == last and (atx := _ATX.match(opening)):
            self._add("heading", first, prefix + atx[1], [atx[2]], suffix=atx[3])
        else:
            texts = [opening, *map(self._unindented, range(first + 1, last))]
            self._add("heading", first, prefix, texts, underline=self._unindented(last))

    def _front_matter(self, first: int, last: int) -> None:
        for number in range(first, last + 1):
            if self.lines[number].strip():
                self._add("other" if number in (first, last) else "field", number, "", [self.lines[number]])

    def _paragraph(self, first: int, prefix: str, texts: list[str]) -> None:
        if len(texts) > 1 and INDENTING_CONTAINER.match(texts[0]):
            self._add("paragraph", first, prefix, texts[:1])
            self._add("paragraph", first + 1, self.lines[first + 1].removesuffix(texts[1]), texts[1:])
        elif len(texts) > 1 and (texts[0].startswith("[!") or "$$" in "".join(texts)):
            self._paragraph_parts(first, texts)
        elif _DISPLAY_MATH.fullmatch(texts[0]):
            self._add("math", first, prefix, texts)
        else:
            self._add("other" if MODULE_LINE.match(texts[0]) else "paragraph", first, prefix, texts)

    def _indented(self, first: int, last: int, prefix: str) -> None:
        """Under one of MkDocs' containers, what is indented is prose."""
        lines = range(first, last + 1)
        opener = next((block for block in reversed(self.blocks[-2:]) if not block.prefix.endswith("    ")), None)
        has_fence = any(self._unindented(number).startswith(("```", "~~~")) for number in lines)
        if has_fence or not opener or opener.kind != "paragraph" or not INDENTING_CONTAINER.match(opener.body):
            self._code(first, last, prefix, None)
            return
        for has_text, group in groupby(lines, lambda number: bool(self._unindented(number))):
            if has_text:
                start, *others = group
                margin = self.lines[start].removesuffix(self._unindented(start))
                self._add("paragraph", start, margin, [self._inside(number, margin) for number in (start, *others)])

    def _paragraph_parts(self, first: int, texts: list[str]) -> None:
        """An alert's marker and a displayed formula stand alone, whether or not blank lines set them off."""
        rest = "\n".join(texts)
        for index, part in enumerate(_PARAGRAPH_PART.split(rest)):
            if part := part.strip("\n"):
                lines = part.split("\n")
                kind: Kind = "paragraph" if index % 2 == 0 else "math" if part.startswith("$$") else "other"
                self._add(kind, first, self.lines[first].removesuffix(lines[0]), lines)
                first += len(lines)

    def _code(self, first: int, last: int, prefix: str, info: str | None) -> None:
        margin = margin_under(prefix)
        closed = False
        if info is not None:
            fence = self.lines[first][len(prefix) :]
            self._add("open", first, prefix, [fence], info=info)
            ending = self._unindented(last).rstrip()
            closed = last > first and ending.startswith(fence[:3]) and not ending.strip(fence[0])
            first += 1
        markers = _COMMENT_MARKERS[family_of(info or "")]
        number, stop = first, last + 1 - closed
        # A fence may be indented further than its code.
        if info is not None and not margin.strip():
            indents = [len(line) - len(line.lstrip()) for line in self.lines[first:stop] if line.strip()]
            margin = margin[: min(indents, default=len(margin))]
        while number < stop:
            texts = [self._inside(number, margin)]
            if texts[0].strip():
                # One comment may take more lines in one language than in the other.
                comment = texts[0].lstrip().startswith(markers)
                while comment and number + len(texts) < stop:
                    following = self._inside(number + len(texts), margin)
                    if not following.lstrip().startswith(markers):
                        break
                    texts.append(following)
                own_margin = self.lines[number].removesuffix(texts[0])
                self._add("comment" if comment else "code", number, own_margin, texts, info=info or "")
            number += len(texts)
        if closed:
            ending = self._unindented(last)
            self._add("close", last, self.lines[last].removesuffix(ending), [ending], info=info or "")

    def _html(self, first: int, last: int, prefix: str) -> None:
        """A table is cut into its rows and the lines between them; any other HTML stays whole."""
        margin = margin_under(prefix)
        texts = [self.lines[first][len(prefix) :], *(self._inside(n, margin) for n in range(first + 1, last + 1))]
        is_table = any("<tr" in text.lower() for text in texts)
        start, open_rows = 0, 0
        for index, text in enumerate(texts):
            open_rows = max(0, open_rows + text.lower().count("<tr") - text.lower().count("</tr"))
            if index == len(texts) - 1 or (is_table and not open_rows and text.rstrip().endswith(">")):
                own_margin = self.lines[first + start].removesuffix(texts[start])
                self._add("html", first + start, own_margin, texts[start : index + 1])
                start = index + 1

    def _unindented(self, number: int) -> str:
        return self.lines[number].lstrip(" \t>" if self.depth else " \t")

    def _inside(self, number: int, margin: str) -> str:
        """A line without its container's margin, but with its own indentation."""
        line = self.lines[number]
        if line.startswith(margin):
            return line[len(margin) :]
        return line[: len(margin)].lstrip(" \t>" if ">" in margin else " \t") + line[len(margin) :]

    def _add(
        self,
        kind: Kind,
        first: int,
        prefix: str,
        texts: list[str],
        *,
        suffix: str = "",
        underline: str = "",
        info: str = "",
    ) -> None:
        lead = self._skip_to(first) if first > self.done else ""
        if len(texts) == 1 and not underline:
            self.done, text, raw = first + 1, texts[0], self.raw_lines[first]
        else:
            self.done = first + len(texts) + bool(underline)
            text, raw = "\n".join(texts), "".join(self.raw_lines[first : self.done])
        if (body := text.rstrip()) is not text:
            suffix = text[len(body) :] + suffix
        fields = kind, self.depth, prefix, body, suffix, underline, info, lead, raw, first + 1, "".join(body.split())
        # Twice as quick as `Block(...)`, and a history has hundreds of thousands.
        self.blocks.append(tuple.__new__(Block, fields))

    def _skip_to(self, stop: int) -> str:
        """Returns the blank lines before `stop`. Lines with no event, such as link definitions, become blocks."""
        if stop == self.done + 1 and not self.lines[self.done]:
            return self.raw_lines[self.done]
        for number in range(self.done, stop):
            if text := self.lines[number].lstrip(" \t>"):
                blank = "".join(self.raw_lines[self.done : number])
                self.done = number
                self._add("other", number, self.lines[number].removesuffix(text), [text])
                self.blocks[-1] = self.blocks[-1]._replace(lead=blank, depth=0)
        return "".join(self.raw_lines[self.done : stop])
