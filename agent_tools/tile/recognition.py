"""Tells tile copies from compute tiles by what their code does."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from agent_tools.cpp.model import Source
from agent_tools.index.model import Symbol

_MOVE = r"DataCopy\w*|LoadData\w*|Fixpipe|Copy|(?:copy|load)_[a-z0-9]+_to_\w+"
# These neither move an element nor change one.
_NEUTRAL = rf"{_MOVE}|(?:Set|Get|Wait|Is|Ceil|Align|Reset)\w*|\w*(?:Params?|Tensor|Barrier|Config|Info)\w*|[Aa]ssert"
_ARITHMETIC = (
    r"Mmad|Cast|Abs|Adds?|Subs?|Muls?|Divs?|Maxs|Mins|Exp|Ln|R?[Ss]qrt|Reciprocal|\w*Relu|Tanh|Sigmoid|Gelu|Silu|Axpy|"
    "MulAddDst|Brcb|Duplicate|SetValue"
)
_ARGUMENTS = r"\s*(?:<[^;(){}]*>\s*)?\("
_MOVES = re.compile(rf"\b(?:{_MOVE})(?<!Params){_ARGUMENTS}")
_COMPUTES = re.compile(rf"\bAscendC::(?:\w+::)*(?!(?:{_NEUTRAL})\b)(\w+){_ARGUMENTS}|\b({_ARITHMETIC}){_ARGUMENTS}")


class Sorted(NamedTuple):
    copies: list[Symbol]  # or classes that may inherit one
    computing: list[Symbol]
    skipped: list[tuple[Symbol, str]]  # each with the reason


def sort_out(symbols: Iterable[Symbol], read: Callable[[str], Source]) -> Sorted:
    tiles = [s for s in symbols if s.declaration.body and ("/tile/" in s.path or s.declaration.scope.endswith("Tile"))]
    # Its author says that it is one, so it gets a verdict whatever it does.
    copies = [symbol for symbol in tiles if "Copy" in symbol.name and _is_callable(symbol) and symbol.archs]
    known = set(map(id, copies))
    others = [
        (s, read(s.path).code[slice(*s.declaration.span)].decode(errors="replace")) for s in tiles if id(s) not in known
    ]
    computing: list[Symbol] = []
    for found, belongs in ((computing, _computes), (copies, _copies)):
        while more := [symbol for symbol, code in others if id(symbol) not in known and belongs(symbol, code, found)]:
            found += more
            known.update(map(id, more))
    # What else takes tensors computes in some way that is not known here, or is still empty.
    rest = [symbol for symbol, _ in others if id(symbol) not in known and symbol.archs and _takes_tensors(symbol)]
    computing += rest
    known.update(map(id, rest))
    reasons = ((symbol, _why_skipped(symbol, code, computing)) for symbol, code in others if id(symbol) not in known)
    return Sorted(copies, computing, [(symbol, reason) for symbol, reason in reasons if reason])


def _has_operator(symbol: Symbol) -> bool:
    return symbol.declaration.member("operator()") is not None


def _takes_tensors(symbol: Symbol) -> bool:
    overloads = (member for member in symbol.declaration.members if member.name == "operator()")
    return any("Tensor" in parameter.type for overload in overloads for parameter in overload.inputs)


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
    return bool(_MOVES.search(used)) or _uses(used, copies)


def _computes(symbol: Symbol, code: str, computing: list[Symbol]) -> bool:
    """Whether it changes numbers, by itself or through another tile, or spreads them within one buffer."""
    if not symbol.archs or not _has_operator(symbol):
        return False
    spreads = _works_in_place(symbol) and _MOVES.search(code)
    return bool(spreads or _COMPUTES.search(code)) or _uses(code, computing)


def _uses(code: str, tiles: list[Symbol]) -> bool:
    return not {tile.name for tile in tiles}.isdisjoint(re.findall(r"\w+", code))


def _why_skipped(symbol: Symbol, code: str, computing: list[Symbol]) -> str | None:
    """None for what does no work on data, such as a table of types."""
    if not _has_operator(symbol):
        if _uses(" ".join(base.text for base in symbol.declaration.bases), computing):
            return "it only inherits from a compute tile"
        work = (
            "moves data"
            if _MOVES.search(code)
            else "computes"
            if re.search(rf"\b(?:{_ARITHMETIC}){_ARGUMENTS}", code)
            else ""
        )
        return f"it {work}, but has no operator()" if work else None
    return "it takes no tensor" if symbol.archs else "no architecture compiles it"
