"""Finds the hazards of `hazards.yaml` in the code that an example instantiates."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal

from agent_tools.cpp.lists import find_calls
from agent_tools.cpp.model import Source
from agent_tools.cpp.statements import read_body, walk
from agent_tools.cpp.templates.scopes import Scope
from agent_tools.index.model import Symbol
from agent_tools.migration.analysis.host_code import conditions_around
from agent_tools.migration.analysis.instantiation import Instantiation
from agent_tools.migration.analysis.library import EXAMPLE_LAYER, NEW_ARCH, NEW_TAG, OLD_TAG

_CUBE_CALL = r"Mmad(?:With\w+)?"
_ARCH_TEST = re.compile(
    rf"(?:else )?if constexpr ?\((?P<not>!)?[\w:]+<[\w: ]+, [\w:]*?(?P<tag>{OLD_TAG}|{NEW_TAG})>(?:::value)?\)\W*"
)
_RETARGETED = (EXAMPLE_LAYER, "Policy")
_OPERAND_NAMES = ("ElementA", "ElementB")


@dataclass
class Hazard:
    rule: str
    effect: Literal["refuses", "blocks", "review"]
    path: str
    line: int
    reason: str
    remedy: str
    source: str

    @property
    def is_lacking(self) -> bool:
        """An instruction that Ascend 950 does not have. It is a fault even where no shape reaches it."""
        return self.effect == "blocks" and self.rule != "unwritten"

    def text(self) -> str:
        return f"{self.path}:{self.line}: {self.reason} [{self.rule}]"


@cache
def _rules() -> list[dict[str, Any]]:
    import yaml

    data = Path(__file__).with_name("hazards.yaml").read_bytes()
    rules: list[dict[str, Any]] = yaml.load(data, getattr(yaml, "CSafeLoader", yaml.SafeLoader))["hazards"]
    return rules


def find_hazards(types: Instantiation) -> list[Hazard]:
    """The worst first; one of each kind for a class."""
    hazards: dict[tuple[str, int], Hazard] = {}
    read: set[int] = set()
    for scope in types.reached:
        source = types.library.source(scope.symbol.path)
        owner = id(scope.symbol)
        found = list(_operand_hazards(types, scope, source))
        if owner not in read:
            read.add(owner)
            found += (one for one in _pattern_hazards(scope, source) if not _is_rewritten(types, scope.symbol, one[0]))
        for rule, offset in found:
            details = (rule[key] for key in ("reason", "remedy", "source"))
            hazard = Hazard(rule["rule"], rule["effect"], scope.symbol.path, source.line(offset), *details)
            hazards.setdefault((hazard.rule, owner), hazard)
    return sorted(hazards.values(), key=lambda hazard: ("refuses", "blocks", "review").index(hazard.effect))


def _is_rewritten(types: Instantiation, symbol: Symbol, rule: dict[str, Any]) -> bool:
    """The plan itself changes the tag of a tile that it derives, and the layout that a mere list of types gives L0A."""
    if rule["rule"] == "fixed-tag":
        return any(unmatched.original is symbol for unmatched in types.unmatched)
    is_list = all(member.kind != "function" for member in symbol.declaration.members)
    return rule["rule"] == "l0a-layout" and is_list and bool(types.relaid)


def _pattern_hazards(scope: Scope[Symbol], source: Source) -> Iterator[tuple[dict[str, Any], int]]:
    for rule in _rules():
        if "pattern" in rule and not (rule.get("library_only") and scope.symbol.layer in _RETARGETED):
            text = source.data if rule.get("in_strings") else source.code
            for match in re.compile(rule["pattern"].encode()).finditer(text, *scope.symbol.declaration.span):
                if _is_live(source, scope, match.start()):
                    yield rule, match.start()


def _operand_hazards(
    types: Instantiation, scope: Scope[Symbol], source: Source
) -> Iterator[tuple[dict[str, Any], int]]:
    """Goes by the declared types of a Cube call's two inputs, or else by those of the class that makes it."""
    function = scope.declaration
    if function.kind != "function" or function.body is None or b"Mmad" not in source.code[slice(*function.body)]:
        return
    for call in find_calls(source, _CUBE_CALL, function.body):
        offset = call.span.start
        declared = [_declared_type(scope, re.split(r"\W", operand.text)[0]) for operand in call.arguments[1:3]]
        values = [types.evaluate(text, scope, offset) for text in (*declared, *_OPERAND_NAMES)]
        elements = {node.base_name for value in values for node in value.walk()}
        for rule in _rules():
            if elements.intersection(rule.get("operands", ())) and _is_live(source, scope, offset):
                yield rule, offset


def _declared_type(scope: Scope[Symbol] | None, variable: str) -> str:
    while scope:
        if found := scope.declared(variable):
            return found.type
        if given := [item.type for item in scope.declaration.inputs if item.name == variable]:
            return given[0]
        scope = scope.outer
    return "?"


def _is_live(source: Source, scope: Scope[Symbol], offset: int) -> bool:
    """A guard around the whole class may be lifted; a branch inside it that is for A2 stays so."""
    inside = [guard for guard in source.guards_at(offset) if scope.symbol.declaration.span.holds(guard.body.start)]
    return all(NEW_ARCH in guard.archs for guard in inside) and not _is_discarded(source, offset)


def _is_discarded(source: Source, offset: int) -> bool:
    """Whether an `if constexpr` on the architecture keeps a byte from Ascend 950."""
    functions = (found for found in source.walk() if found.kind == "function" and found.body)
    for function in (found for found in functions if found.span.holds(offset)):
        for statement in (one for one in walk(read_body(source, function)) if one.span.holds(offset)):
            for head, is_else in conditions_around(statement):
                test = _ARCH_TEST.fullmatch(head.code)
                if test and ((test["tag"] == OLD_TAG) != bool(test["not"])) != is_else:
                    return True
    return False
