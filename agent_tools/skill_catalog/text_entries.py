"""Our parts of files that grow at the end: a server's table in TOML, and the marked table in AGENTS.md."""

import codecs
import re
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from agent_tools.markdown.parser import events
from agent_tools.workspace.additions import appended, like
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.text import decode

if TYPE_CHECKING:
    from tomlkit import TOMLDocument

_EMPTIED = "cann-skills-emptied-table"
BEGIN = "<!-- cann-skills:begin -->"
END = "<!-- cann-skills:end -->"


@dataclass
class TomlEntry:
    """The table `[table.name]`."""

    path: str
    table: str
    name: str

    def read(self, data: bytes) -> Any:
        if not isinstance(servers := self._parse(data).unwrap().get(self.table, {}), dict):
            raise UserError(f"{self.path}: '{self.table}' is not a table; fix the file")
        return servers.get(self.name)

    def write(self, data: bytes, value: Any) -> bytes:
        import tomlkit

        servers = self._parse(data).get(self.table)
        if isinstance(servers, tomlkit.items.InlineTable):
            raise UserError(
                f"{self.path}: '{self.table}' is an inline table, which [{self.table}.{self.name}] cannot join; "
                f"give each server a [{self.table}.NAME] table"
            )
        others = data if self.read(data) is None else self.remove(data)
        return appended(others, tomlkit.dumps({self.table: {self.name: value}}))

    def remove(self, data: bytes) -> bytes:
        """Deleting the table would take along the user's comments that follow it, so it is emptied and its name cut."""
        from tomlkit.items import Table

        document: Any = self._parse(data)
        ours, is_exact = document[self.table][self.name], data.endswith(document.as_string().encode())
        if is_exact and isinstance(ours, Table):
            ours.clear()
            ours.display_name = _EMPTIED
            emptied = codecs.BOM_UTF8 * data.startswith(codecs.BOM_UTF8) + document.as_string().encode()
            if header := re.search(rf"[ \t]*\[{_EMPTIED}\].*\n?".encode(), emptied):
                return _cut(emptied, *header.span())
        raise UserError(f"{self.path}: {self.table}.{self.name} was rewritten in another form; delete it by hand")

    def _parse(self, data: bytes) -> "TOMLDocument":
        import tomlkit

        try:
            return tomlkit.parse(decode(data, self.path))
        except (tomlkit.exceptions.TOMLKitError, RecursionError) as error:
            raise UserError(f"{self.path}: not valid TOML: {error}; fix the file") from error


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


def _cut(data: bytes, start: int, end: int) -> bytes:
    """Also takes the blank line before the part, unless the text around it would then run together."""
    before, after = data[:start], data[end:]
    if re.match(rb"\r?\n|\Z", after):
        before = re.sub(rb"(?<=\n)\r?\n\Z", b"", before)
    return before + after
