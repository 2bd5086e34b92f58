"""Type expressions as trees."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from agent_tools.cpp.lists import split_list

_TEMPLATE_NAME = re.compile(r"((?:::)?\w+(?:::\w+)*)\s*<(?![ <=])")
DISAMBIGUATOR = re.compile(r"\b(?:typename|template) ")
_PATH = re.compile(r"(?:::)?\w+(?:::\w+)*")
_BRACKET_OR_OPERATOR = re.compile(r"[<(]|[>)]|&&|\|\|")
_DEEPEST_NESTING = 64


class TypeName(NamedTuple):
    """`name<arguments>suffix`. Anything else, a number or an expression, is all `name`."""

    name: str
    arguments: tuple[TypeName, ...] | None = None
    suffix: str = ""

    def __str__(self) -> str:
        if self.arguments is None:
            return self.name
        return f"{self.name}<{', '.join(map(str, self.arguments))}>{self.suffix}"

    @property
    def base_name(self) -> str:
        """The name without its namespaces."""
        return self.name.rpartition("::")[2]

    def walk(self) -> Iterator[TypeName]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.arguments or ())


class Step(NamedTuple):
    name: str
    arguments: tuple[TypeName, ...] | None


def parse_type(text: str) -> TypeName:
    return _parse_type(DISAMBIGUATOR.sub("", text).strip(), _DEEPEST_NESTING)


@lru_cache(maxsize=8192)
def _parse_type(text: str, levels_left: int) -> TypeName:
    match = _TEMPLATE_NAME.match(text)
    if not match or not levels_left:
        return TypeName(text)
    code = text.encode()
    items, end = split_list(code, len(match[0].encode()) - 1)
    return TypeName(match[1], tuple(_parse_type(item.text, levels_left - 1) for item in items), code[end:].decode())


def path_steps(text: str) -> list[Step]:
    """`A::B<C>::D` as A, B<C> and D. Nothing for an expression of any other form."""
    steps: list[Step] = []
    while text:
        node = parse_type(text)
        if not _PATH.fullmatch(node.name) or (steps and not node.name.startswith("::")):
            return []
        *leading, last = node.name.removeprefix("::").split("::")
        steps += [*(Step(name, None) for name in leading), Step(last, node.arguments)]
        text = node.suffix.strip()
    return steps


def operands(text: str, operator: str) -> list[str]:
    """The parts that `&&` or `||` joins outside all brackets."""
    parts, depth, start = [], 0, 0
    for mark in _BRACKET_OR_OPERATOR.finditer(text) if operator in text else ():
        depth += (mark[0] in "<(") - (mark[0] in ">)")
        if mark[0] == operator and depth == 0:
            parts.append(text[start : mark.start()])
            start = mark.end()
    return [*parts, text[start:]]
