"""Finds the code for the hardware sync address, which Ascend 950 does without."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence

from agent_tools.cpp.lists import find_calls
from agent_tools.cpp.model import Source, Span

_GETTER = re.compile(
    rb"(?<=[;{}])\s*+((?:\w+\s*\(\s*)?(?:aclrtGetHardwareSyncAddr|rtGetC2cCtrlAddr)\s*\([^;]*?&\s*(\w+)[^;]*;)"
)
_LAUNCHER = "RunAdapter"


def sync_address_code(sources: Mapping[str, Source], named_elsewhere: bytes) -> dict[str, list[Span]]:
    """The variable goes too if every use of it is understood. Otherwise it stays zero, which the library ignores.

    `named_elsewhere` is the text of the example's other files, which may generate code that passes it on.
    """
    getters = {path: list(_GETTER.finditer(source.code)) for path, source in sources.items()}
    removed = {path: [Span(*match.span(1)) for match in matches] for path, matches in getters.items()}
    for name in {match[2] for matches in getters.values() for match in matches}:
        takers = {
            found.name
            for source in sources.values()
            for found in source.walk()
            if any(item.name == name.decode() for item in found.inputs)
        }
        uses = {path: _understood_uses(source, name.decode(), takers) for path, source in sources.items()}
        understood = all(
            any(span.holds(match.start()) for span in uses[path] + removed[path])
            for path, source in sources.items()
            for match in re.finditer(rb"\b%s\b" % name, source.code)
        )
        if understood and name not in named_elsewhere:
            for path in sources:
                removed[path] += uses[path]
    return removed


def _understood_uses(source: Source, name: str, takers: set[str]) -> list[Span]:
    setter = re.compile(rb"(?:AscendC::)?SetSyncBaseAddr\s*\(\s*%s\s*\)\s*;" % name.encode())
    statements = [Span(*match.span()) for match in setter.finditer(source.code)]
    variables = {found.name for found in source.walk() if found.kind == "variable"}
    uses = []
    for found in source.walk():
        if found.kind == "variable" and found.name == name and "," not in found.signature:
            statements.append(found.span)
        uses += _list_items([item.span for item in found.inputs], [item.name == name for item in found.inputs])
    for call in find_calls(source):
        given = [argument.text == name for argument in call.arguments]
        is_adapter = call.name == _LAUNCHER or call.name in variables
        if call.name.rpartition("::")[2] in takers or (is_adapter and given[-1:] == [True] and len(given) > 1):
            uses += _list_items([argument.span for argument in call.arguments], given)
    return statements + uses


def _list_items(spans: Sequence[Span], chosen: Sequence[bool]) -> list[Span]:
    """The chosen item, with one of the commas beside it."""
    if True not in chosen:
        return []
    index = chosen.index(True)
    if index + 1 < len(spans):
        return [Span(spans[index].start, spans[index + 1].start)]
    return [Span(spans[index - 1].end if index else spans[index].start, spans[index].end)]
