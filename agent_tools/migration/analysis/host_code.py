"""The statements of an example that read its command line, make its inputs and golden result, and compare."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from agent_tools.cpp.lists import one_line
from agent_tools.cpp.model import Declaration, Source, Span
from agent_tools.cpp.templates.aliases import Aliases
from agent_tools.migration.analysis.library import NEW_TAG, OLD_TAG

COMMAND_LINE, GOLDEN, TOLERANCES = "command line", "golden", "tolerances"
_COMPARISON = re.compile(r"Compare|ErrorMetrics|[ra]tol|[tT]olerance|[tT]hreshold")
_CHECKING = re.compile(r"golden::|\bCompare|\bReadFile|\bFillRandom")
_PUNCTUATION = re.compile(rb"[(){};]")
_OPENS_BLOCK = re.compile(rb"(?:^|[)\]:]|\b(?:else|do|try|const|noexcept))\s*$|\b(?:struct|class|namespace)\b[^=(]*$")
_CONTROL = re.compile(r"(?:if|else|for|while|switch)\b")
_ASSIGNED = re.compile(
    r"(\w+)(?:\.\w+|\[[^]]*\]|\(\))*\s*(?:[-+*/%|&^]?=(?!=)|<<=|>>=|\+\+|--)|(?:\+\+|--|[(,] ?&)(\w+)"
)
_NAME = re.compile(r"(?<![\w.])(?<!::)[A-Za-z_]\w*")
_STRING = re.compile(rb'"\s*"|\'\s*\'')


class Statement(NamedTuple):
    topic: str
    path: str
    line: int
    text: str
    meaning: str  # with aliases and constants expanded, under the conditions around it, evenly spaced


class _Piece(NamedTuple):
    span: Span
    text: str
    conditions: tuple[str, ...]


def checking_statements(sources: Mapping[str, Source]) -> list[Statement]:
    files = [_File(path, source) for path, source in sorted(sources.items())]
    chosen = {id(found): (file, file.checking_part(found)) for file in files for found in file.source.declarations}
    named = {word for _, part in chosen.values() for _, piece in part for word in re.findall(r"\w+", piece.text)}
    pending = [(file, found) for file in files for found in file.source.declarations if not chosen[id(found)][1]]
    # The example's own helpers count whole, such as a golden function, but not those that launch the kernel.
    while helpers := [(file, found) for file, found in pending if found.name in named and file.is_helper(found)]:
        for file, found in helpers:
            pending.remove((file, found))
            pieces = list(file.pieces(found.span))
            chosen[id(found)] = file, [(_topic(found.name + piece.text), piece) for piece in pieces]
            named.update(word for piece in pieces for word in re.findall(r"\w+", piece.text))
    statements = [file.statement(topic, piece) for file, part in chosen.values() for topic, piece in part]
    for file in files:
        for macro in file.source.macros:
            if macro.body or macro.name in named:
                text = f"#define {macro.name} {macro.body}"
                statements.append(Statement(_topic(text), file.path, macro.line, text, _tokens(text)))
    return statements


def _tokens(text: str) -> str:
    return " ".join(re.findall(r"\w+|\S", text))


def _topic(text: str) -> str:
    return TOLERANCES if _COMPARISON.search(text) else GOLDEN


class _File:
    def __init__(self, path: str, source: Source) -> None:
        self.path = path
        self.source = source
        self.aliases = Aliases(source.declarations)
        self.code = _STRING.sub(lambda match: source.data[match.start() : match.end()], source.code)

    def is_helper(self, found: Declaration) -> bool:
        launches = re.search(rb"<<<|Device::|CATLASS_(?:DEVICE|GLOBAL)|__aicore__", self.code[slice(*found.span)])
        return not launches and found.kind != "alias" and "constexpr" not in found.type

    def checking_part(self, found: Declaration) -> list[tuple[str, _Piece]]:
        if found.body is None:
            return []
        pieces = list(self.pieces(found.span))
        seeds = [piece for piece in pieces if _CHECKING.search(piece.text)]
        if (found.name == "main" and not seeds) or found.member("Parse"):
            return [(COMMAND_LINE, piece) for piece in pieces]
        if found.kind != "function" or not seeds:
            return []
        variables = [local for local in found.members if local.kind == "variable"]
        in_seeds = {word for piece in seeds for word in _NAME.findall(piece.text)}
        results = {local.name for local in variables if any(seed.span.holds(local.name_span.start) for seed in seeds)}
        buffers = {local.name for local in variables if local.name in in_seeds and re.search(r"vector|\*", local.type)}
        kept = {piece for piece in pieces if piece in seeds or (results | buffers) & set(_NAME.findall(piece.text))}
        written = {piece: _written_by(piece, variables) for piece in pieces}
        while True:
            needed = {word for piece in kept for word in _NAME.findall(" ".join((piece.text, *piece.conditions)))}
            more = {piece for piece in pieces if written[piece] & needed} - kept
            if not more:
                break
            kept |= more
        outcomes = {name for seed in seeds if _topic(seed.text) == TOLERANCES for name in written[seed] & results}
        return [
            (TOLERANCES if outcomes & set(_NAME.findall(piece.text)) else _topic(piece.text), piece)
            for piece in pieces
            if piece in kept
        ]

    def pieces(self, span: Span) -> Iterator[_Piece]:
        """Statements and the heads of blocks."""
        start, depth = span.start, 0
        heads: list[str] = []
        for mark in _PUNCTUATION.finditer(self.source.code, *span):
            opens_block = mark[0] == b"{" and not depth and _OPENS_BLOCK.search(self.source.code[start : mark.start()])
            if not opens_block and (mark[0] in b"({" or depth):
                depth += (mark[0] in b"({") - (mark[0] in b")}")
                continue
            raw = self.code[start : mark.start()]
            text = one_line(raw)
            if text:
                first = mark.start() - len(raw.lstrip())
                branches = [guard.condition for guard in self.source.guards_at(first)]
                yield _Piece(Span(first, mark.end()), text, (*branches, *filter(_CONTROL.match, heads)))
            if opens_block:
                heads.append(text)
            elif mark[0] == b"}" and heads:
                heads.pop()
            start = mark.end()

    def statement(self, topic: str, piece: _Piece) -> Statement:
        def expand(word: re.Match[str]) -> str:
            found = self.aliases.lookup(word[0], piece.span.start)
            value = self.aliases.value_of(found) if found else word[0]
            return word[0] if OLD_TAG in value or NEW_TAG in value else value

        meaning = _NAME.sub(expand, ";".join((*piece.conditions, piece.text)))
        return Statement(topic, self.path, self.source.line(piece.span.start), piece.text, _tokens(meaning))


def _written_by(piece: _Piece, variables: list[Declaration]) -> set[str]:
    """Constants are left out: they are expanded where they are used."""
    if piece.text.startswith("using ") or re.match(r"(?:static )?constexpr ", piece.text):
        return set()
    declared = {local.name for local in variables if piece.span.holds(local.name_span.start)}
    return declared | {assigned or touched for assigned, touched in _ASSIGNED.findall(piece.text)}
