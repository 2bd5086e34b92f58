"""The statements of an example that read its command line, make its inputs and golden result, and compare."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from itertools import pairwise
from typing import NamedTuple

from agent_tools.cpp.lists import with_literals
from agent_tools.cpp.model import Declaration, Source
from agent_tools.cpp.statements import Statement, read_declaration, walk
from agent_tools.cpp.templates.aliases import Aliases
from agent_tools.migration.analysis.library import NEW_TAG, OLD_TAG

COMMAND_LINE, GOLDEN, TOLERANCES = "command line", "golden", "tolerances"
_COMPARISON = re.compile(r"Compare|ErrorMetrics|[ra]tol|[tT]olerance|[tT]hreshold")
_CHECKING = re.compile(r"golden::|\bCompare|\bReadFile|\bFillRandom")
_LAUNCHING = re.compile(rb"<<<|Device::|CATLASS_(?:DEVICE|GLOBAL)|__aicore__")
_NO_INPUT = re.compile(r"^(?:using |(?:static )?constexpr )|\baclrtMalloc\(")
_NAME = re.compile(r"(?<![\w.])(?<!::)[A-Za-z_]\w*")

Topics = dict[Statement, str]


class HostStatement(NamedTuple):
    topic: str
    path: str
    line: int
    text: str
    meaning: str  # with aliases and constants expanded, under the conditions around it, evenly spaced


class _Part:
    """One top-level declaration, and those of its statements that count."""

    def __init__(self, path: str, source: Source, aliases: Aliases, declaration: Declaration) -> None:
        self.path, self.source, self.aliases, self.declaration = path, source, aliases, declaration
        self.statements = [found for found in walk(read_declaration(source, declaration)) if found.code]
        for statement in self.statements:
            statement.code = with_literals(statement.code, statement.span, source).removesuffix(";")
        self.topics = _checking_part(declaration, self.statements)

    @property
    def is_helper(self) -> bool:
        found = self.declaration
        launches = _LAUNCHING.search(self.source.code, *found.span)
        return not launches and found.kind != "alias" and "constexpr" not in found.type

    def words(self) -> set[str]:
        return {word for statement in self.topics for word in re.findall(r"\w+", statement.code)}

    def described(self, statement: Statement) -> HostStatement:
        start = statement.span.start

        def expand(word: re.Match[str]) -> str:
            found = self.aliases.lookup(word[0], start)
            value = self.aliases.value_of(found) if found else word[0]
            return word[0] if OLD_TAG in value or NEW_TAG in value else value

        text = statement.code
        guards = [guard.condition for guard in self.source.guards_at(start)]
        heads = [head.code + " else" * is_else for head, is_else in conditions_around(statement)]
        meaning = _NAME.sub(expand, ";".join((*guards, *heads, text)))
        return HostStatement(self.topics[statement], self.path, self.source.line(start), text, _tokens(meaning))


def checking_statements(sources: Mapping[str, Source]) -> list[HostStatement]:
    files = [(path, source, Aliases(source.declarations)) for path, source in sorted(sources.items())]
    parts = [_Part(path, source, aliases, found) for path, source, aliases in files for found in source.declarations]
    named = _add_helpers(parts)
    statements = [part.described(statement) for part in parts for statement in part.topics]
    for path, source, _ in files:
        for macro in source.macros:
            if macro.body or macro.name in named:
                text = f"#define {macro.name} {macro.body}"
                statements.append(HostStatement(_topic(text), path, macro.line, text, _tokens(text)))
    return statements


def _add_helpers(parts: list[_Part]) -> set[str]:
    """What the chosen statements name counts whole, such as a golden function. Returns all the words in use."""
    named = {word for part in parts for word in part.words()}
    unused = [part for part in parts if not part.topics and part.is_helper]
    while helpers := [part for part in unused if part.declaration.name in named]:
        for part in helpers:
            unused.remove(part)
            part.topics = {found: _topic(part.declaration.name + found.code) for found in part.statements}
            named |= part.words()
    return named


def _checking_part(found: Declaration, statements: list[Statement]) -> Topics:
    checks = [statement for statement in statements if _CHECKING.search(statement.code)]
    if found.body and ((found.name == "main" and not checks) or found.member("Parse")):
        return dict.fromkeys(statements, COMMAND_LINE)
    if found.kind != "function" or not found.body:
        return {}
    data = _checked_data(found, checks)
    users = [statement for statement in statements if data & _names([statement])]
    kept = _with_their_inputs({*checks, *users}, statements)
    outcomes = {local.name for check in checks if _topic(check.code) == TOLERANCES for local in check.declares}
    return {
        statement: TOLERANCES if outcomes & _names([statement]) else _topic(statement.code)
        for statement in statements
        if statement in kept
    }


def _checked_data(function: Declaration, checks: list[Statement]) -> set[str]:
    """The variables that the checks declare or stand in, and the buffers that they are given."""
    buffers = {found.name for found in function.members if re.search(r"vector|\*", found.type)}
    lambdas = [head for check in checks for head in check.ancestors() if head.kind == "block"]
    results = {found.name for check in checks + lambdas for found in check.declares if found.kind == "variable"}
    return results | (buffers & _names(checks))


def _with_their_inputs(kept: set[Statement], statements: list[Statement]) -> set[Statement]:
    """Adds what writes to a variable that a kept statement, or a condition around it, reads."""
    more = kept
    while more:
        needed = _names(more) | _names(head for statement in more for head, _ in conditions_around(statement))
        more = {statement for statement in statements if statement not in kept and _written_by(statement) & needed}
        kept = kept | more
    return kept


def _written_by(statement: Statement) -> set[str]:
    """Constants are left out, since they are expanded where they are used, and so is the device's memory."""
    declared = (found.name for found in statement.declares if found.kind == "variable")
    return set() if _NO_INPUT.search(statement.code) else {*declared, *statement.writes}


def conditions_around(statement: Statement) -> list[tuple[Statement, bool]]:
    """The tests and loops around a statement, outermost first, and whether it stands in their `else`."""
    path = [statement, *statement.ancestors()]
    return [(head, inner not in head.branches[0]) for inner, head in pairwise(path) if head.kind != "block"][::-1]


def _names(statements: Iterable[Statement]) -> set[str]:
    return {name for statement in statements for name in _NAME.findall(statement.code)}


def _tokens(text: str) -> str:
    return " ".join(re.findall(r"\w+|\S", text))


def _topic(text: str) -> str:
    return TOLERANCES if _COMPARISON.search(text) else GOLDEN
