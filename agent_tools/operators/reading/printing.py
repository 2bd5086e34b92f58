"""Writes the kept statements of a function out again."""

from __future__ import annotations

import re
from collections.abc import Container

from agent_tools.cpp.model import Source
from agent_tools.cpp.statements import Statement

_INDENT = "    "


def write_out(source: Source, statements: list[Statement], kept: Container[Statement]) -> list[str]:
    """The kept statements as lines, in the paragraphs that the source has."""
    lines: list[str] = []
    new_paragraph = False
    for statement in statements:
        before = source.data[len(source.code[: statement.span.start].rstrip()) : statement.span.start]
        new_paragraph |= bool(re.search(rb"\n\s*\n", before))
        if statement not in kept:
            continue
        is_binding = "= $" in statement.text and "using" not in statement.text
        if new_paragraph and lines and not (is_binding and "= $" in lines[-1]):
            lines.append("")
        new_paragraph = False
        if any(declared.kind == "alias" or "constexpr" in declared.type for declared in statement.declares):
            above = before.decode(errors="replace").splitlines()[1:]
            lines += [line.strip() for line in above if line.lstrip().startswith("//")]
        lines += _lines_of(source, statement, kept)
    return lines


def _lines_of(source: Source, statement: Statement, kept: Container[Statement]) -> list[str]:
    def inside(branch: list[Statement]) -> list[str]:
        return [line and _INDENT + line for line in write_out(source, branch, kept)]

    if statement.kind == "simple":
        return statement.text.split("\n")
    first, *rest = statement.branches or [[]]
    lines = [*f"{statement.text} {{".lstrip().split("\n"), *inside(first)]
    otherwise = [inner for branch in rest for inner in branch if inner in kept]
    if len(otherwise) == 1 and otherwise[0].kind == "if":
        head, *tail = _lines_of(source, otherwise[0], kept)
        return [*lines, f"}} else {head}", *tail]
    return [*lines, *(["} else {", *inside(rest[0])] if otherwise else []), "}"]
