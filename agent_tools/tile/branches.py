"""Marks the branches of a copy in a private copy of its header, so that a run says which it took."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_tools.cpp.lists import split_list
from agent_tools.cpp.model import Declaration, Source
from agent_tools.workspace.changes import Edit

_IF = re.compile(rb"\bif\s*(constexpr\s*)?\(")
_BARRIER = re.compile(rb"(?:AscendC::)?PipeBarrier<\s*PIPE_M\s*>")
_BRACE = re.compile(rb"\s*\{")


class Branch(NamedTuple):
    path: str
    line: int
    outcome: str  # true or false; or entered, or barrier

    @property
    def is_decision(self) -> bool:
        return self.outcome in ("true", "false")


def path_taken(branches: Iterable[Branch]) -> list[str]:
    """The line of a failure's report that says which way it went."""
    taken = ", ".join(f"line {branch.line} {branch.outcome}" for branch in branches if branch.is_decision)
    return [f"branches: {taken}"] if taken else []


def marks(path: str, source: Source, overload: Declaration, branches: list[Branch]) -> Iterator[Edit]:
    """Edits that keep every line in its place. The number of a mark is its index in `branches`, which this extends."""
    assert overload.body
    start, end = overload.body

    def numbered(line: int, *outcomes: str) -> int:
        branches.extend(Branch(path, line, outcome) for outcome in outcomes)
        return len(branches) - len(outcomes)

    yield Edit(start + 1, start + 1, b"::tile_check::reach(%d);" % numbered(overload.line, "entered"))
    for match in _BARRIER.finditer(source.code, start, end):
        mark = numbered(source.line(match.start()), "barrier")
        yield Edit(match.start(), match.start(), b"::tile_check::reach(%d), " % mark)
    for match in _IF.finditer(source.code, start, end):
        after, line = split_list(source.code, match.end() - 1)[1], source.line(match.start())
        if not match[1] and b";" not in source.code[match.end() : after]:
            yield Edit(match.end(), match.end(), b"::tile_check::decide(%d, bool(" % numbered(line, "false", "true"))
            yield Edit(after, after, b"))")
        elif match[1] and (brace := _BRACE.match(source.code, after)):
            yield Edit(brace.end(), brace.end(), b"::tile_check::reach(%d);" % numbered(line, "true"))
