"""Whether an Atlas A2 tile can serve Ascend 950 as it is written."""

from __future__ import annotations

import re
from collections.abc import Iterable

from agent_tools.index.model import Symbol
from agent_tools.migration.analysis.hazards import Hazard
from agent_tools.migration.analysis.library import Library

_INTO_L0A = re.compile(r"(?i)l0_?a(?![a-z])|TPosition::A2\b")
_HARMLESS = ("subnormals", "fixed-tag")


def why_by_hand(library: Library, symbol: Symbol, hazards: Iterable[Hazard]) -> str:
    """Empty if its instructions and layouts are the same on both chips."""
    found = symbol.declaration
    if not any(member.kind == "function" for member in found.members):
        return ""
    if _INTO_L0A.search(found.label):
        return "it loads L0A, which Ascend 950 holds as zN and loads with other instructions"
    lines = range(found.line, library.source(symbol.path).line(found.span.end) + 1)
    inside = (hazard for hazard in hazards if hazard.path == symbol.path and hazard.line in lines)
    return next((hazard.reason for hazard in inside if hazard.rule not in _HARMLESS), "")
