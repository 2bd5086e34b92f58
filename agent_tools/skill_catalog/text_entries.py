"""Our parts of files that grow at the end: a server's table in TOML, and the marked table in AGENTS.md."""

import contextlib
import json
import re
import tomllib
from dataclasses import dataclass
from typing import Any

from agent_tools.markdown.parser import events
from agent_tools.workspace.additions import appended, like
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.text import decode

BEGIN = "<!-- cann-skills:begin -->"
END = "<!-- cann-skills:end -->"


@dataclass
class TomlEntry:
    """The table `[table.name]`, of strings, numbers and lists of strings, which TOML and JSON spell alike."""

    path: str
    table: str
    name: str

    def read(self, data: bytes) -> Any:
        if not isinstance(servers := self._parse(data).get(self.table, {}), dict):
            raise UserError(f"{self.path}: '{self.table}' is not a table; mend the file")
        return servers.get(self.name)

    def write(self, data: bytes, value: Any) -> bytes:
        header = f"[{self.table}.{self.name}]"
        lines = [header, *(f"{key} = {json.dumps(item, ensure_ascii=False)}" for key, item in value.items())]
        new = appended(data if self.read(data) is None else self.remove(data), "\n".join([*lines, ""]))
        try:
            self._parse(new)
        except UserError as error:
            raise UserError(
                f"{self.path}: '{self.table}' is an inline table, which {header} cannot join; "
                f"give each server a [{self.table}.NAME] table"
            ) from error
        return new

    def remove(self, data: bytes) -> bytes:
        header = rf"""^(?:\xef\xbb\xbf)?+([ \t]*\[\s*{self.table}\s*\.\s*["']?{self.name}["']?\s*\].*\n?"""
        # The parser judges each match, since a long string may hold the same lines.
        for found in re.finditer(header.encode() + rb"(?:(?![ \t]*\[).+\n?|\n)*)", data, re.MULTILINE):
            # Comments and blank lines after the last key belong to whatever comes next.
            lines = found[1].splitlines(keepends=True)
            last = max(index for index, line in enumerate(lines) if line.strip()[:1] not in b"#")
            comments = b"".join(line for line in lines[:last] if line.lstrip().startswith(b"#"))
            new = _cut(data, found.start(1), found.start(1) + sum(map(len, lines[: last + 1])), comments)
            with contextlib.suppress(UserError):
                if self.read(new) is None and self._others(new) == self._others(data):
                    return new
        raise UserError(f"{self.path}: {self.table}.{self.name} was rewritten in another form; delete it by hand")

    def _others(self, data: bytes) -> dict[str, Any]:
        settings = self._parse(data)
        settings.setdefault(self.table, {}).pop(self.name, None)
        return settings

    def _parse(self, data: bytes) -> dict[str, Any]:
        try:
            return tomllib.loads(decode(data, self.path))
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            raise UserError(f"{self.path}: not valid TOML: {error}; mend the file") from error


@dataclass
class MarkedEntry:
    """The Markdown between two marker comments."""

    path: str

    def read(self, data: bytes) -> Any:
        if not (span := self._span(data)):
            return None
        text = data[slice(*span)].decode().strip().removeprefix(BEGIN).removesuffix(END)
        # A formatter that pads the table's cells has not edited it.
        tidy = (" ".join(re.sub("-{3,}", "---", line).split()) for line in text.strip().splitlines())
        return "\n".join(tidy)

    def write(self, data: bytes, value: Any) -> bytes:
        text = f"{BEGIN}\n\n{value}\n\n{END}"
        if span := self._span(data):
            return splice(data, [Edit(*span, like(data, f"{text}\n"))])
        new = appended(data, f"{text}\n")
        if not self._span(new):
            raise UserError(f"{self.path}: it ends inside a code block or a comment; close that")
        return new

    def remove(self, data: bytes) -> bytes:
        span = self._span(data)
        assert span, "only an entry that was read is removed"
        return _cut(data, *span)

    def _span(self, data: bytes) -> tuple[int, int] | None:
        marks = [
            (text, start, end)
            for kind, _, start, end in events(data, self.path)
            if kind == "HtmlBlock" and (text := data[start:end].decode().strip()) in (BEGIN, END)
        ]
        if marks and [text for text, _, _ in marks] != [BEGIN, END]:
            raise UserError(f"{self.path}: needs one {BEGIN} and then one {END}, or neither")
        return (marks[0][1], marks[1][2]) if marks else None


def _cut(data: bytes, start: int, end: int, kept: bytes = b"") -> bytes:
    """Also takes the blank line before the part, unless the text around it would then run together."""
    before, after = data[:start], kept + data[end:]
    if re.match(rb"\r?\n|\Z", after):
        before = re.sub(rb"(?<=\n)\r?\n\Z", b"", before)
    return before + after
