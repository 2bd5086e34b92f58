"""Bracketed, comma-separated lists: arguments, parameters and calls."""

from __future__ import annotations

import re
from itertools import pairwise

from agent_tools.cpp.model import Call, Parameter, Piece, Source, Span

_PUNCTUATION = re.compile(rb"<<|<=|->|[=!]=|(?<=\s)(?:>=|< )|[<>()\[\]{},;=]")
_BLANKED_TEXT = re.compile(r"""(["'])\s*\1""")
_BLANKED_BYTES = re.compile(_BLANKED_TEXT.pattern.encode())
_CLOSER = {b"(": b")", b"[": b"]", b"{": b"}", b"<": b">"}
_DECLARATOR = re.compile(r"(.*?[\s*&.>])(\w+)((?:\s?\[[^\]]*\])*)")
_TYPE_WORDS = frozenset(["int", "long", "short", "char", "double", "const"])
_ONLY_QUALIFIERS = re.compile(r"(?:(?:const|struct|volatile|__\w+__) ?)*")


def one_line(code: bytes) -> str:
    text = b" ".join(code.split()).decode(errors="replace")
    return text.replace("( ", "(").replace(" )", ")") if b"\n" not in code else _rejoin(text)


def _rejoin(text: str) -> str:
    """Takes out the spaces that a formatter's line breaks left inside brackets."""
    text = text.replace(" < ", "\0").replace("< ", "<").replace("\0", " < ")
    return text.replace("template < ", "template <").replace("( ", "(").replace(" )", ")")


def piece(code: bytes, start: int, end: int) -> Piece:
    raw = code[start:end]
    stripped = raw.strip()
    start += len(raw) - len(raw.lstrip())
    return Piece(one_line(stripped), Span(start, start + len(stripped)))


def with_literals(text: str, span: Span, source: Source) -> str:
    """Puts the contents of string and character literals back into text that was read from `source.code`."""
    if '"' not in text and "'" not in text:
        return text
    literals = (source.text(Span(*match.span())) for match in _BLANKED_BYTES.finditer(source.code, *span))
    return _BLANKED_TEXT.sub(lambda match: next(literals, match[0]), text)


def split_list(code: bytes, opening: int) -> tuple[tuple[Piece, ...], int]:
    """The items of the list whose bracket is at `opening`, and the offset after its closing bracket."""
    expected = [_CLOSER[code[opening : opening + 1]]]
    cuts = [opening]
    for match in _PUNCTUATION.finditer(code, opening + 1):
        mark = match[0]
        if mark in _CLOSER:
            expected.append(_CLOSER[mark])
        elif mark == b",":
            if len(expected) == 1:
                cuts.append(match.start())
        elif mark in (b")", b"]", b"}", b";"):
            while expected and expected[-1] == b">":  # those were comparisons
                expected.pop()
            if expected and (mark != b";" or expected[-1] != b"}"):
                expected.pop()
        elif mark == expected[-1]:
            expected.pop()
        if not expected:
            cuts.append(match.start())
            break
    else:
        cuts.append(len(code))
    items = [piece(code, start + 1, end) for start, end in pairwise(cuts)]
    return tuple(item for item in items if item.text), cuts[-1] + 1


def arguments_of(call: str) -> list[str]:
    """The items of the first parenthesised list in a line of code."""
    code = call.encode()
    return [item.text for item in split_list(code, code.index(b"("))[0]]


def parameter(item: Piece) -> Parameter:
    declared, equals, default = item.text.partition("=")
    if equals and (default.startswith("=") or (declared.endswith(("!", "<", ">")) and declared.count("<") > 0)):
        declared, equals, default = item.text.rpartition(" = ") if " = " in item.text else (item.text, "", "")
    declared = declared.strip()
    match = _DECLARATOR.fullmatch(declared)
    name, type_ = "", declared
    if match and match[2] not in _TYPE_WORDS and not _ONLY_QUALIFIERS.fullmatch(match[1]):
        name, type_ = match[2], match[1].strip() + match[3]
    return Parameter(name, type_, default.strip() if equals else None, item.text, item.span)


def parameters_at(code: bytes, opening: int) -> tuple[Parameter, ...]:
    return tuple(parameter(item) for item in split_list(code, opening)[0] if item.text != "void")


def find_calls(source: Source, name: str = r"[\w:]+", within: Span | None = None) -> list[Call]:
    """Each `name(...)`, `name{...}`, `name<...>(...)` and `name<<<...>>>(...)`; `name` is a regex."""
    code = source.code
    start, end = within or (0, len(code))
    calls = []
    for match in re.compile(rb"(?<!\w)(%s)\s*(?=[<({])" % name.encode()).finditer(code, start, end):
        position = match.end()
        template_arguments: tuple[Piece, ...] = ()
        launch: tuple[Piece, ...] = ()
        if code.startswith(b"<", position) and not code.startswith(b"<<", position):
            template_arguments, position = split_list(code, position)
            position = _skip_spaces(code, position)
        if code.startswith(b"<<<", position):
            launch, position = split_list(code, position + 2)
            position = _skip_spaces(code, position + 2)
        if code.startswith((b"(", b"{"), position):
            arguments, position = split_list(code, position)
            arguments = tuple(Piece(with_literals(*argument, source), argument.span) for argument in arguments)
            span = Span(match.start(), position)
            calls.append(Call(match[1].decode(), template_arguments, launch, arguments, span))
    return calls


def _skip_spaces(code: bytes, position: int) -> int:
    while code[position : position + 1].isspace():
        position += 1
    return position
