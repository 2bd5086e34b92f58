"""Works out what a type expression means once an example is on Ascend 950, as far as text can tell."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from agent_tools.cpp.model import Declaration
from agent_tools.cpp.type_names import TypeName, parse_type
from agent_tools.index.model import Symbol
from agent_tools.index.symbols import SymbolTable
from agent_tools.migration.analysis.library import EXAMPLE_LAYER, NEW_TAG, OLD_TAG, Library, find_type

UNKNOWN, VOID, TRUE, FALSE = TypeName("?"), TypeName("void"), TypeName("true"), TypeName("false")
_SPECIFIERS = re.compile(r"\b(?:const|static|constexpr|inline|mutable|__\w+__)\b|&(?<!&&)(?!&)\s*$")
_PATH = re.compile(r"(?:::)?\w+(?:::\w+)*")
_BRACKET_OR_OPERATOR = re.compile(r"[<(]|[>)]|&&|\|\|")
_DEEPEST = 80

Step = tuple[str, tuple[TypeName, ...] | None]


@dataclass
class Scope:
    """The inside of a class or function whose template parameters are known."""

    symbol: Symbol
    declaration: Declaration
    bindings: dict[str, TypeName]
    outer: Scope | None = None
    bases: list[TypeName] = field(default_factory=list)
    values: dict[int, TypeName] = field(default_factory=dict)

    def declared(self, name: str, offset: int | None = None) -> Declaration | None:
        """The member or local of that name that is visible at a byte, or to those outside."""
        for found in reversed(self.declaration.members):
            if found.name != name or found.kind == "function" or _is_old_branch(found, self.declaration):
                continue
            if offset is None or (found.span.end <= offset and (found.block is None or found.block.holds(offset))):
                return found
        return None

    def inner(self, declaration: Declaration, bindings: dict[str, TypeName]) -> Scope:
        return Scope(self.symbol, declaration, bindings, self)


def _is_old_branch(member: Declaration, owner: Declaration) -> bool:
    return len(member.archs) < len(owner.archs) and max(owner.archs) not in member.archs


class Evaluator(ABC):
    """A class evaluates to its qualified name with every default filled in; what is unclear evaluates to UNKNOWN."""

    def __init__(self, library: Library, own: SymbolTable) -> None:
        self.library = library
        self.own = own
        self.templates: dict[str, Symbol] = {}
        self.guarded_members: dict[int, tuple[Symbol, Declaration]] = {}  # asked for, but only A2 compiles them
        self._depth = 0
        self._found: dict[tuple[str, str, str], Symbol | None] = {}

    @abstractmethod
    def instantiate(self, instance: TypeName, user: Scope, offset: int) -> Scope | None: ...

    def find(self, written: str, user: Symbol) -> Symbol | None:
        key = written, user.declaration.scope, user.path
        if key not in self._found:
            tables = (self.own, self.library.table) if user.layer == EXAMPLE_LAYER else (self.library.table,)
            self._found[key] = find_type(tables, *key)
        return self._found[key]

    def evaluate(self, text: str, scope: Scope, offset: int) -> TypeName:
        if self._depth > _DEEPEST:
            return UNKNOWN
        self._depth += 1
        try:
            text = _SPECIFIERS.sub("", text).strip()
            if (truth := self._logic(text, scope, offset)) is not None:
                return truth
            steps = _steps(text)
            return self._follow(steps, scope, offset) if steps else UNKNOWN
        finally:
            self._depth -= 1

    def member(self, owner: TypeName, step: Step, scope: Scope, offset: int) -> TypeName:
        """`owner::name<arguments>`, where the arguments are already evaluated."""
        inside = self.instantiate(owner, scope, offset)
        if inside is None:
            return UNKNOWN
        if found := inside.declared(step[0]):
            return self.value_of(found, inside, step[1])
        for found in inside.declaration.members:
            if found.name == step[0] and _is_old_branch(found, inside.declaration):
                self.guarded_members[id(found)] = inside.symbol, found
                return self.value_of(found, inside, step[1])
        inherited = (self.member(base, step, inside, inside.declaration.span.start) for base in inside.bases)
        return next((value for value in inherited if value != UNKNOWN), UNKNOWN)

    def value_of(self, found: Declaration, scope: Scope, arguments: tuple[TypeName, ...] | None = None) -> TypeName:
        if found.value is None or (found.kind != "alias" and "const" not in found.type):
            return UNKNOWN
        if found.parameters is not None:
            return self.evaluate(found.value.text, self.bound(found, scope, arguments or ()), found.span.start)
        if id(found) not in scope.values:
            scope.values[id(found)] = UNKNOWN  # what a cycle comes to
            scope.values[id(found)] = self.evaluate(found.value.text, scope, found.span.start)
        return scope.values[id(found)]

    def bound(self, template: Declaration, outer: Scope, arguments: tuple[TypeName, ...]) -> Scope:
        scope = outer.inner(template, {})
        for position, parameter in enumerate(template.parameters or ()):
            if "..." in parameter.text:
                scope.bindings[parameter.name] = UNKNOWN
            elif position < len(arguments):
                scope.bindings[parameter.name or f"#{position}"] = arguments[position]
            else:
                default = self.evaluate(parameter.default or "?", scope, template.span.start)
                scope.bindings[parameter.name or f"#{position}"] = default
        return scope

    def _logic(self, text: str, scope: Scope, offset: int) -> TypeName | None:
        for operator, decisive, neutral in (("||", TRUE, FALSE), ("&&", FALSE, TRUE)):
            if operator in text and len(operands := _operands(text, operator)) > 1:
                values = {self.evaluate(operand, scope, offset) for operand in operands}
                return decisive if decisive in values else neutral if values == {neutral} else UNKNOWN
        if text.startswith("!"):
            return {TRUE: FALSE, FALSE: TRUE}.get(self.evaluate(text[1:], scope, offset), UNKNOWN)
        if text.startswith("(") and text.endswith(")"):
            return self.evaluate(text[1:-1], scope, offset)
        return None

    def _follow(self, steps: list[Step], scope: Scope, offset: int) -> TypeName:
        def given(step: Step) -> Step:
            name, arguments = step
            return name, arguments and tuple(self.evaluate(str(item), scope, offset) for item in arguments)

        value = self._local(steps[0][0], given(steps[0])[1], scope, offset) if _is_local(steps[0], scope) else None
        used = 1
        if value is None:
            for used, step in enumerate(steps, 1):
                written = "::".join(name for name, _ in steps[:used])
                symbol = None if steps[0][0] in ("std", "AscendC") else self.find(written, scope.symbol)
                if symbol:
                    value = self._of_symbol(symbol, given(step)[1], scope)
                    break
                if step[1] is not None or used == len(steps):
                    value = self._outside_library(step, scope, offset)
                    break
        assert value is not None
        for step in steps[used:]:
            value = self.member(value, given(step), scope, offset)
        return value

    def _local(
        self, name: str, arguments: tuple[TypeName, ...] | None, scope: Scope | None, offset: int
    ) -> TypeName | None:
        while scope:
            if found := scope.declared(name, offset):
                return self.value_of(found, scope, arguments)
            if name in scope.bindings:
                return scope.bindings[name] if arguments is None else UNKNOWN
            scope = scope.outer
        return None

    def _of_symbol(self, symbol: Symbol, arguments: tuple[TypeName, ...] | None, user: Scope) -> TypeName:
        found = symbol.declaration
        if found.name == OLD_TAG and user.symbol.layer in (EXAMPLE_LAYER, "Policy"):  # where a migration swaps it
            return self.evaluate(f"{found.scope}::{NEW_TAG}", user, 0)
        top = Scope(symbol, found, {})
        if found.value:
            return self.value_of(found, top, arguments)
        self.templates[symbol.qualified_name] = symbol
        if found.parameters is None:
            return TypeName(symbol.qualified_name)
        if arguments is None:
            return UNKNOWN
        if not any("..." in parameter.text for parameter in found.parameters):
            arguments = tuple(self.bound(found, top, arguments).bindings.values())
        return TypeName(symbol.qualified_name, arguments)

    def _outside_library(self, step: Step, scope: Scope, offset: int) -> TypeName:
        name, written = step
        if written is None:
            return TypeName(name)
        if name == "conditional_t" and len(written) == 3:
            branch = {TRUE: 1, FALSE: 2}.get(self.evaluate(str(written[0]), scope, offset))
            return self.evaluate(str(written[branch]), scope, offset) if branch else UNKNOWN
        arguments = tuple(self.evaluate(str(item), scope, offset) for item in written)
        if name in ("is_same_v", "is_one_of_v", "is_void_v") and arguments:
            if not all(map(is_concrete, arguments)):
                return UNKNOWN
            return TRUE if arguments[0] in (arguments[1:] or (VOID,)) else FALSE
        return UNKNOWN if name.endswith(("_v", "_t")) else TypeName(name, arguments)


def is_concrete(value: TypeName) -> bool:
    return not any(node.name[:1] in "?$" for node in value.walk())


def _is_local(step: Step, scope: Scope | None) -> bool:
    while scope and step[0] not in scope.bindings and not scope.declared(step[0]):
        scope = scope.outer
    return scope is not None


def _steps(text: str) -> list[Step]:
    """`A::B<C>::D` as A, B<C> and D. Nothing for an expression of any other form."""
    steps: list[Step] = []
    while text:
        node = parse_type(text)
        if not _PATH.fullmatch(node.name) or (steps and not node.name.startswith("::")):
            return []
        *leading, last = node.name.removeprefix("::").split("::")
        steps += [*((name, None) for name in leading), (last, node.arguments)]
        text = node.suffix.strip()
    return steps


def _operands(text: str, operator: str) -> list[str]:
    operands, depth, start = [], 0, 0
    for mark in _BRACKET_OR_OPERATOR.finditer(text):
        depth += (mark[0] in "<(") - (mark[0] in ">)")
        if mark[0] == operator and depth == 0:
            operands.append(text[start : mark.start()])
            start = mark.end()
    return [*operands, text[start:]]
