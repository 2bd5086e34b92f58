"""Tells tile copies from the other tile components by what their code does."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

from agent_tools.cpp.model import Source
from agent_tools.index.model import Symbol

_MOVE = r"DataCopy\w*|LoadData\w*|Fixpipe|Copy|(?:copy|load)_[a-z0-9]+_to_\w+"
# These neither move an element nor change one.
_NEUTRAL = rf"{_MOVE}|(?:Set|Get|Wait|Is|Ceil|Align|Reset)\w*|\w*(?:Params?|Tensor|Barrier|Config|Info)\w*|[Aa]ssert"
_ARITHMETIC = "Mmad|Cast|Adds?|Sub|Muls?|Div|Exp|Ln|Sqrt|Relu|Axpy|Brcb|Duplicate"
_ARGUMENTS = r"\s*(?:<[^;(){}]*>\s*)?\("
_MOVES = re.compile(rf"\b(?:{_MOVE})(?<!Params){_ARGUMENTS}")
_COMPUTES = re.compile(rf"\bAscendC::(?:\w+::)*(?!(?:{_NEUTRAL})\b)(\w+){_ARGUMENTS}|\b({_ARITHMETIC}){_ARGUMENTS}")


def sort_out(symbols: Iterable[Symbol], read: Callable[[str], Source]) -> tuple[list[Symbol], list[tuple[Symbol, str]]]:
    """The classes that may be copies, and the other tile code, each with the reason why it is none."""
    tiles = [s for s in symbols if s.declaration.body and ("/tile/" in s.path or s.declaration.scope.endswith("Tile"))]
    # Its author says that it is one, so it gets a verdict whatever it does.
    copies = [symbol for symbol in tiles if "Copy" in symbol.name and _is_callable(symbol) and symbol.archs]
    known = set(map(id, copies))
    others = [
        (s, read(s.path).code[slice(*s.declaration.span)].decode(errors="replace")) for s in tiles if id(s) not in known
    ]
    while more := [symbol for symbol, code in others if id(symbol) not in known and _copies(symbol, code, copies)]:
        copies += more
        known.update(map(id, more))
    reasons = ((symbol, _why_skipped(symbol, code)) for symbol, code in others if id(symbol) not in known)
    return copies, [(symbol, reason) for symbol, reason in reasons if reason]


def _has_operator(symbol: Symbol) -> bool:
    return symbol.declaration.member("operator()") is not None


def _is_callable(symbol: Symbol) -> bool:
    return _has_operator(symbol) or bool(symbol.declaration.bases)


def _works_in_place(symbol: Symbol) -> bool:
    counts = [len(member.inputs) for member in symbol.declaration.members if member.name == "operator()"]
    return max(counts, default=2) < 2


def _copies(symbol: Symbol, code: str, copies: list[Symbol]) -> bool:
    """Whether it moves data, by itself or through another copy, and computes nothing."""
    if not symbol.archs or not _is_callable(symbol) or _works_in_place(symbol) or _COMPUTES.search(code):
        return False
    used = code if _has_operator(symbol) else " ".join(base.text for base in symbol.declaration.bases)
    return bool(_MOVES.search(used)) or not {copy.name for copy in copies}.isdisjoint(re.findall(r"\w+", used))


def _why_skipped(symbol: Symbol, code: str) -> str | None:
    """None for what does no work on data, such as a table of types."""
    if not _has_operator(symbol):
        return "it moves data, but has no operator()" if _MOVES.search(code) else None
    if not symbol.archs:
        return "no architecture compiles it"
    if _COMPUTES.search(code):
        return "it computes"
    return "it has no source and destination" if _works_in_place(symbol) else "it calls no copy instruction"
