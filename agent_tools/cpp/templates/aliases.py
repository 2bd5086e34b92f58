"""Expands the aliases of one file as text, so that a type keeps the spelling of its author."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from types import SimpleNamespace

from agent_tools.cpp.lists import find_calls
from agent_tools.cpp.model import Declaration, Source
from agent_tools.cpp.templates.evaluation import Evaluator
from agent_tools.cpp.templates.matching import FALSE, TRUE, UNKNOWN
from agent_tools.cpp.templates.scopes import TOP_LEVEL, Scope
from agent_tools.cpp.type_names import DISAMBIGUATOR, parse_type

_UNQUALIFIED_NAME = re.compile(r"(?<![\w.])(?<!::)(?<!->)[A-Za-z_]\w*")
_CONDITIONAL = re.compile(r"\b(?:\w+::)*conditional_t<")
_LONGEST_EXPANSION = 20_000
_MOST_BINDINGS = 16


class Aliases:
    """The aliases and compile-time constants of a file, each visible in its own block."""

    def __init__(self, declarations: Iterable[Declaration]) -> None:
        self._own: dict[str, list[Declaration]] = defaultdict(list)
        self._expanded: dict[int, str] = {}
        for top in declarations:
            for found in top.walk():
                if _is_substitutable(found):
                    self._own[found.name].append(found)

    def lookup(self, name: str, offset: int) -> Declaration | None:
        """The declaration that `name` means at a byte of the file."""
        for found in reversed(self._own.get(name, ())):
            if found.span.end <= offset and (found.block is None or found.block.holds(offset)):
                return found
        return None

    def expand(self, text: str, offset: int) -> str:
        """`text` as it reads at a byte of the file, with every alias and constant replaced."""

        def replace(match: re.Match[str]) -> str:
            found = self.lookup(match[0], offset)
            return self.value_of(found) if found else match[0]

        expanded = _UNQUALIFIED_NAME.sub(replace, DISAMBIGUATOR.sub("", text))
        return _choose_branches(expanded) if len(expanded) <= _LONGEST_EXPANSION else text

    def value_of(self, found: Declaration) -> str:
        key = id(found)
        if key not in self._expanded:
            self._expanded[key] = found.name  # what a cycle, or too long a chain, expands to
            if found.value:
                try:
                    value = self.expand(found.value.text, found.span.start)
                except RecursionError:
                    return found.name
                is_sum = found.kind == "variable" and " " in value and not value.endswith(">")
                self._expanded[key] = f"({value})" if is_sum else value
        return self._expanded[key]


def substitute(text: str, given: Mapping[str, str]) -> str:
    """`text` with template parameters replaced by their arguments."""
    return _choose_branches(_UNQUALIFIED_NAME.sub(lambda name: given.get(name[0], name[0]), text)) if given else text


def template_bindings(source: Source, aliases: Aliases, function: Declaration) -> list[dict[str, str]]:
    """The arguments with which the file calls a function template; one empty binding if it shows none."""
    bindings: list[dict[str, str]] = []
    if function.kind != "function" or not function.parameters:
        return [{}]
    for call in find_calls(source, re.escape(function.name)):
        start = call.span.start
        caller = next((found for found in source.declarations if found.span.holds(start)), None)
        if caller and call.template_arguments and start >= function.span.end:
            given = {parameter.name: parameter.default for parameter in function.parameters if parameter.default}
            for parameter, argument in zip(function.parameters, call.template_arguments, strict=False):
                given[parameter.name] = aliases.expand(argument.text, start)
            for outer in template_bindings(source, aliases, caller):
                bindings.append({name: substitute(value, outer) for name, value in given.items()})
            if len(bindings) >= _MOST_BINDINGS:
                break
    return bindings[:_MOST_BINDINGS] or [{}]


def _is_substitutable(found: Declaration) -> bool:
    if found.value is None or found.parameters is not None:
        return False
    return found.kind == "alias" or (found.kind == "variable" and "constexpr" in found.type)


def _choose_branches(text: str) -> str:
    """Replaces each `conditional_t` whose condition is plain from its text by the branch taken."""
    for match in reversed(list(_CONDITIONAL.finditer(text))):
        choice = parse_type(text[match.start() :])
        if choice.arguments and len(choice.arguments) == 3:
            condition, if_true, if_false = map(str, choice.arguments)
            if (holds := truth(condition)) is not None:
                text = text[: match.start()] + (if_true if holds else if_false) + choice.suffix
    return text


def truth(condition: str) -> bool | None:
    """Whether a condition holds, if its text alone tells. A capitalised name may be a template parameter."""
    names = [name for name in _UNQUALIFIED_NAME.findall(condition) if not name[0].islower() and name != "AscendC"]
    nowhere = SimpleNamespace(declaration=TOP_LEVEL, path="", compiled_archs=())
    scope = Scope(nowhere, TOP_LEVEL, None, dict.fromkeys(names, UNKNOWN))
    return {TRUE: True, FALSE: False}.get(Evaluator[SimpleNamespace](None).evaluate(condition, scope))
