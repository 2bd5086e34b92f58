"""One server in a JSON settings file, which may have comments and trailing commas. All other bytes stay."""

import json
import re
from dataclasses import dataclass
from typing import Any, NamedTuple

from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.text import decode, newline_of

_TOKEN = re.compile(rb'"(?:[^"\\\n]|\\.)*+"?|//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)|[\w.+-]+|[!-~]')
_COMMENT = (b"//", b"/*")


class _Member(NamedTuple):
    key: str
    # Indexes of tokens.
    start: int
    value: int
    last: int
    comma: int | None


class _Object(NamedTuple):
    opening: int
    closing: int
    members: list[_Member]

    def member(self, key: str) -> _Member | None:
        # Of two equal keys, parsers keep the last.
        return next((member for member in reversed(self.members) if member.key == key), None)


@dataclass
class JsonEntry:
    """The member `name` of the top-level object `table`."""

    path: str
    table: str
    name: str

    def read(self, data: bytes) -> Any:
        settings = _Document(data).value(self.path)
        if not isinstance(settings, dict):
            raise UserError(f"{self.path}: the top level is not a JSON object; fix the file")
        if not isinstance(servers := settings.get(self.table, {}), dict):
            raise UserError(f"{self.path}: '{self.table}' is not a JSON object; fix the file")
        return servers.get(self.name)

    def write(self, data: bytes, value: Any) -> bytes:
        document = _Document(data)
        if not document.code:
            separator = newline_of(data) if document.tokens else b""
            return self.write(data + separator + b"{}" + newline_of(data), value)
        top = document.object_at(document.code[0])
        if not (table := top.member(self.table)):
            return document.with_member(top, self.table, {self.name: value})
        return document.with_member(document.object_at(table.value), self.name, value)

    def remove(self, data: bytes) -> bytes:
        document = _Document(data)
        top = document.object_at(document.code[0])
        table = top.member(self.table)
        servers = table and document.object_at(table.value)
        ours = servers and servers.member(self.name)
        assert table and servers and ours, "only an entry that was read is removed"
        if len(servers.members) == 1 and not document.comments(table.start, table.last):
            return document.without(top, table)
        return document.without(servers, ours)


class _Document:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.tokens = list(_TOKEN.finditer(data))
        self.code = [index for index, token in enumerate(self.tokens) if not token[0].startswith(_COMMENT)]

    def value(self, path: str) -> Any:
        # An unclosed comment stays, for the parser to refuse.
        comments = self.comments(0, len(self.tokens))
        blanked = [token for token in comments if token[0].startswith(b"//") or token[0][2:].endswith(b"*/")]
        code = [self.tokens[index] for index in self.code]
        blanked += [
            token
            for before, token, after in zip(code, code[1:], code[2:], strict=False)
            if token[0] == b"," and after[0] in b"}]" and before[0] not in b"{["
        ]
        blanks = (Edit(*token.span(), b" " + b"\n" * token[0].count(b"\n")) for token in blanked)
        strict = decode(splice(self.data, blanks), path)
        try:
            return json.loads(strict) if strict.strip() else {}
        except json.JSONDecodeError as error:
            raise UserError(f"{path}:{error.lineno}: not valid JSON: {error.msg}; fix the file") from error
        except RecursionError as error:
            raise UserError(f"{path}: nested too deeply to read") from error

    def comments(self, first: int, last: int) -> list[re.Match[bytes]]:
        return [token for token in self.tokens[first:last] if token[0].startswith(_COMMENT)]

    def object_at(self, opening: int) -> _Object:
        members, depth = [], 0
        own: list[int] = []
        for index in self.code[self.code.index(opening) + 1 :]:
            text = self.tokens[index][0]
            if depth == 0 and text in (b",", b"}"):
                if own:
                    key = json.loads(self.tokens[own[0]][0])
                    members.append(_Member(key, own[0], own[2], own[-1], index if text == b"," else None))
                if text == b"}":
                    break
                own = []
            else:
                depth += (text in (b"{", b"[")) - (text in (b"}", b"]"))
                own.append(index)
        return _Object(opening, index, members)

    def with_member(self, parent: _Object, key: str, value: Any) -> bytes:
        """Sets a member. A new one goes last, and follows the file's indentation and its use of trailing commas."""
        newline, outer = newline_of(self.data), self._margin(parent.opening)
        first_indented = re.search(rb'\n([ \t]+)"', self.data)
        step = first_indented[1] if first_indented else b"  "
        text = json.dumps(value, ensure_ascii=False, indent=step.decode()).encode()
        text = text.replace(b"\n", newline + outer + step)
        if old := parent.member(key):
            return splice(self.data, [Edit(self.tokens[old.value].start(), self.tokens[old.last].end(), text)])
        text = newline + outer + step + json.dumps(key).encode() + b": " + text
        edits = []
        if parent.members and parent.members[-1].comma is None:
            end = self.tokens[parent.members[-1].last].end()
            edits.append(Edit(end, end, b","))
        elif parent.members:
            text += b","
        end = self.tokens[parent.closing - 1].end()
        if b"\n" not in self.data[end : self.tokens[parent.closing].start()]:
            text += newline + outer
        return splice(self.data, [*edits, Edit(end, end, text)])

    def without(self, parent: _Object, member: _Member) -> bytes:
        start, end = self.tokens[member.start - 1].end(), self.tokens[member.last].end()
        if self.tokens[member.start - 1][0].startswith(b"//") and not re.match(rb",?[ \t]*\r?\n", self.data[end:]):
            # The line end must stay, or the comment before the member would swallow what follows it.
            start = self.tokens[member.start].start()
        kept = b"".join(b" " + token[0] + newline_of(self.data) for token in self.comments(member.start, member.last))
        edits = [Edit(start, end, kept)]
        comma = member.comma or (parent.members[-2].comma if len(parent.members) > 1 else None)
        if comma:
            edits.append(Edit(*self.tokens[comma].span(), b""))
        return splice(self.data, edits)

    def _margin(self, index: int) -> bytes:
        position = self.tokens[index].start()
        line = self.data[self.data.rfind(b"\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]
