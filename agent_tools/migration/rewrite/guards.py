"""Takes includes and declarations out of an `#if` that keeps them from Ascend 950."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable

from agent_tools.cpp.model import Guard, Source, Span
from agent_tools.migration.analysis.library import NEW_ARCH
from agent_tools.workspace.changes import Edit
from agent_tools.workspace.text import newline_of

_IF = re.compile(rb"\s*#\s*if")
_ENDIF = re.compile(rb"[ \t]*#\s*endif[^\n]*\n?")
_BLANK_LINES = re.compile(rb"(?:[ \t\r]*\n)*")


def barrier(source: Source, offset: int) -> Guard | None:
    return next((guard for guard in source.guards_at(offset) if NEW_ARCH not in guard.archs), None)


def can_lift(source: Source, offset: int) -> bool:
    """Not where Ascend 950 has a branch of its own, nor from under several conditions."""
    guard = barrier(source, offset)
    if guard is None:
        return True
    is_plain = _IF.match(source.data, guard.directive.start) and _ENDIF.match(source.data, guard.body.end)
    return bool(is_plain) and source.guards_at(offset)[-1] == guard


def lift(source: Source, spans: Iterable[Span]) -> list[Edit]:
    behind: dict[Guard, list[Span]] = defaultdict(list)
    for span in sorted(spans):
        if guard := barrier(source, span.start):
            behind[guard].append(span)
    return [edit for guard, held in behind.items() for edit in _lift_from(source, guard, held)]


def _lift_from(source: Source, guard: Guard, spans: list[Span]) -> list[Edit]:
    data = source.data
    endif = _ENDIF.match(data, guard.body.end)
    assert endif
    runs = _runs(source, spans)
    if _is_empty(source, guard.body.start, runs[0].start) and _is_empty(source, runs[0].end, guard.body.end):
        return [Edit(*guard.directive, b""), Edit(*endif.span(), b"")]
    lines = {include.span for include in source.includes}
    moved = [span for span in spans if span in lines]
    edits = [_deletion(data, run) for run in _runs(source, moved, comments_join=False)]
    if moved:
        edits.append(_above(source, guard, b"".join(data[slice(*span)] for span in moved)))
    for run in _runs(source, [span for span in spans if span not in lines]):
        if _is_empty(source, guard.body.start, run.start):
            edits.append(Edit(*guard.directive, b""))
        else:
            close = _end_of_previous_item(source, run.start)
            edits.append(Edit(close, close, b"#endif" + newline_of(data)))
        if _is_empty(source, run.end, guard.body.end):
            edits.append(Edit(data.index(b"\n", len(data[: guard.body.end].rstrip())) + 1, endif.end(), b""))
        else:
            blank = _BLANK_LINES.match(data, data.index(b"\n", run.end) + 1)
            assert blank
            edits.append(Edit(blank.end(), blank.end(), data[slice(*guard.directive)]))
    return edits


def _deletion(data: bytes, lines: Span) -> Edit:
    """Lines that stood between two blank ones take one of those with them."""
    blank_below = _BLANK_LINES.match(data, lines.end)
    blank_above = data.endswith((b"\n\n", b"\n\r\n"), 0, lines.start)
    return Edit(lines.start, blank_below.end() if blank_below and blank_above else lines.end, b"")


def _runs(source: Source, spans: list[Span], *, comments_join: bool = True) -> list[Span]:
    runs: list[Span] = []
    for span in spans:
        between = source.data[runs[-1].end : span.start].strip() if runs else b""
        if runs and _is_empty(source, runs[-1].end, span.start) and (comments_join or not between):
            runs[-1] = Span(runs[-1].start, span.end)
        else:
            runs.append(span)
    return runs


def _directives(source: Source) -> list[Span]:
    ends = [Span(guard.body.end, guard.body.end + 1) for guard in source.guards]
    listed = [item.span for item in source.includes] + [item.span for item in source.macros]
    return [*listed, *(guard.directive for guard in source.guards), *ends]


def _is_empty(source: Source, start: int, end: int) -> bool:
    """Whether there is nothing but comments."""
    return not source.code[start:end].strip() and not any(start <= span.start < end for span in _directives(source))


def _end_of_previous_item(source: Source, offset: int) -> int:
    """The start of the line after the last code or directive before `offset`."""
    last = max(
        [len(source.code[:offset].rstrip()), *(span.start for span in _directives(source) if span.start < offset)]
    )
    return source.data.index(b"\n", last) + 1 if source.data[:offset].strip() else 0


def _above(source: Source, guard: Guard, lines: bytes) -> Edit:
    """Not below: the headers that stay behind the guard may lean on what these include."""
    group_end = _end_of_previous_item(source, guard.directive.start)
    if any(include.span.end == group_end for include in source.includes):
        return Edit(group_end, group_end, lines)
    newline = newline_of(source.data)
    return Edit(group_end, group_end, newline + lines) if group_end else Edit(0, 0, lines + newline)
