"""Follows an example's types through the library, choosing specializations as the compiler would for Ascend 950."""

from __future__ import annotations

from typing import NamedTuple

from agent_tools.cpp.lists import find_calls
from agent_tools.cpp.model import Declaration
from agent_tools.cpp.type_names import TypeName, parse_type
from agent_tools.index.model import Example, Symbol
from agent_tools.migration.analysis.evaluation import FALSE, TRUE, UNKNOWN, Evaluator, Scope
from agent_tools.migration.analysis.library import EXAMPLE_LAYER, NEW_ARCH, NEW_TAG, OLD_ARCH, OLD_TAG, Library

_ANYTHING = "$"
_MOST_INSTANCES = 20_000
# Tuples, layouts and tensors are the same on both architectures, and their templates recurse.
_NOT_FOLLOWED = "TLA"


class Match(NamedTuple):
    symbol: Symbol
    bindings: dict[str, TypeName]
    score: int
    certain: bool


class Unmatched(NamedTuple):
    """An instance that no specialization for Ascend 950 takes."""

    instance: TypeName
    needed_at: str
    original: Symbol | None  # the specialization that takes it on Atlas A2


class Instantiation(Evaluator):
    """`reached` holds each class and example function that the example instantiates, inner functions included."""

    def __init__(self, library: Library, example: Example) -> None:
        super().__init__(library, library.own_table(example))
        self.reached: list[Scope] = []
        self.unmatched: list[Unmatched] = []
        self.displaced: list[tuple[Symbol, Symbol]] = []  # a block of A2's, and the other one that 950 takes for it
        self._scopes: dict[TypeName, Scope | None] = {}
        self._patterns: dict[int, TypeName] = {}
        for symbol in self.own.symbols:
            found = symbol.declaration
            if found.kind == "function" and found.body and not found.parameters:
                self._enter(Scope(symbol, found, {}))
        called = {id(scope.declaration) for scope in self.reached}
        for symbol in self.own.symbols:
            found = symbol.declaration
            if found.kind == "function" and found.body and id(found) not in called:
                self._enter(self.bound(found, Scope(symbol, found, {}), ()))

    def instantiate(self, instance: TypeName, user: Scope, offset: int) -> Scope | None:
        template = self.templates.get(instance.name)
        is_pattern = any(node.name.startswith(_ANYTHING) for node in instance.walk())
        if template is None or template.library == _NOT_FOLLOWED or is_pattern or len(self._scopes) > _MOST_INSTANCES:
            return None
        if instance not in self._scopes:
            self._scopes[instance] = None
            if match := self._select(instance, template, user, offset):
                scope = Scope(match.symbol, self.library.with_bodies(match.symbol), match.bindings)
                self._scopes[instance] = scope
                self._enter(scope)
        return self._scopes[instance]

    def _enter(self, scope: Scope) -> None:
        self.reached.append(scope)
        owner = scope.declaration
        for base in owner.bases:
            scope.bases.append(self.evaluate(base.text, scope, base.span.start))
            self.instantiate(scope.bases[-1], scope, base.span.start)
        for found in owner.members:
            if NEW_ARCH in owner.archs and NEW_ARCH not in found.archs:
                continue
            if found.kind == "alias" and found.parameters is None:
                self.value_of(found, scope)
            elif found.kind == "variable":
                self.instantiate(self.evaluate(found.type, scope, found.span.start), scope, found.span.start)
            elif found.body and found.kind != "enum":
                self._enter(self.bound(found, scope, ()))
        if owner.kind == "function" and scope.symbol.layer == EXAMPLE_LAYER:
            self._follow_calls(scope)

    def _follow_calls(self, scope: Scope) -> None:
        """An example's function templates get their types from its own calls."""
        for call in find_calls(self.library.source(scope.symbol.path), within=scope.declaration.body):
            arguments = tuple(self.evaluate(item.text, scope, call.span.start) for item in call.template_arguments)
            key = TypeName(f"{call.name}()", arguments)
            if not arguments or key in self._scopes or len(self._scopes) > _MOST_INSTANCES:
                continue
            self._scopes[key] = None
            for symbol in self.own.named(call.name):
                if symbol.declaration.kind == "function" and symbol.declaration.body:
                    self._enter(self.bound(symbol.declaration, Scope(symbol, symbol.declaration, {}), arguments))

    def _select(self, instance: TypeName, template: Symbol, user: Scope, offset: int) -> Match | None:
        table = self.own if template.layer == EXAMPLE_LAYER else self.library.table
        family = [found for found in table.named(template.qualified_name) if found.declaration.is_specialization]
        matches = self._matches([found for found in family if self.library.can_serve(found)], instance)
        compiled = [match for match in matches if NEW_ARCH in match.symbol.compiled_archs]
        if matches:
            choices = compiled if any(match.certain for match in compiled) else matches
            best = max(choices, key=lambda match: (match.score, match.certain))
            if best.certain and best.symbol.layer == "Block":
                passed_over = [match.symbol for match in matches if match.certain and match not in choices]
                self.displaced += [(symbol, best.symbol) for symbol in passed_over]
            return best if best.certain or len(matches) == 1 else None
        if _is_usable(template.declaration) and self.library.can_serve(template):
            scope = self.bound(
                template.declaration, Scope(template, template.declaration, {}), instance.arguments or ()
            )
            return Match(template, scope.bindings, 0, True)
        originals = self._matches([found for found in family if OLD_ARCH in found.compiled_archs], _on_a2(instance))
        original = max(originals, key=lambda match: (match.certain, match.score), default=None)
        if original or not self.library.can_serve(template):
            line = self.library.source(user.symbol.path).line(offset)
            self.unmatched.append(Unmatched(instance, f"{user.symbol.path}:{line}", original and original.symbol))
        return None

    def _matches(self, family: list[Symbol], instance: TypeName) -> list[Match]:
        matches = []
        for symbol in family:
            found = symbol.declaration
            bindings: dict[str, TypeName] = {}
            agreement = _unify(self._pattern(symbol), instance, bindings)
            if agreement is None:
                continue
            scope = Scope(
                symbol, found, {item.name: bindings.get(item.name, UNKNOWN) for item in found.parameters or ()}
            )
            conditions = {self.evaluate(text, scope, found.span.start) for text in _conditions(found)}
            if FALSE not in conditions:
                certain = agreement.certain and conditions <= {TRUE}
                matches.append(Match(symbol, scope.bindings, agreement.score + len(conditions), certain))
        return matches

    def _pattern(self, symbol: Symbol) -> TypeName:
        found = symbol.declaration
        if id(found) not in self._patterns:
            wildcards = {item.name: TypeName(_ANYTHING + item.name) for item in found.parameters or ()}
            scope = Scope(symbol, found, wildcards | {"ANY_": TypeName(_ANYTHING)})
            arguments = ["ANY_" if "enable_if" in item.text else item.text for item in found.arguments or ()]
            text = f"{found.qualified_name}<{', '.join(arguments)}>"
            self._patterns[id(found)] = self.evaluate(text, scope, found.span.start)
        return self._patterns[id(found)]


class Agreement(NamedTuple):
    score: int  # how many names the pattern fixes
    certain: bool


def _unify(pattern: TypeName, actual: TypeName, bindings: dict[str, TypeName]) -> Agreement | None:
    if pattern.name.startswith(_ANYTHING):
        earlier = bindings.setdefault(pattern.name[1:], actual)
        return Agreement(0, True) if earlier == actual or pattern.name == _ANYTHING else _unify(earlier, actual, {})
    if pattern == UNKNOWN:
        return Agreement(0, True)
    if actual == UNKNOWN:
        return Agreement(0, False)
    if pattern.name != actual.name or len(pattern.arguments or ()) != len(actual.arguments or ()):
        return None
    score, certain = 1, True
    for inner_pattern, inner in zip(pattern.arguments or (), actual.arguments or (), strict=True):
        if (agreement := _unify(inner_pattern, inner, bindings)) is None:
            return None
        score, certain = score + agreement.score, certain and agreement.certain
    return Agreement(score, certain)


def _conditions(specialization: Declaration) -> list[str]:
    tests = [parse_type(item.text) for item in specialization.arguments or () if "enable_if" in item.text]
    return [str(test.arguments[0]) if test.arguments else "?" for test in tests]


def _is_usable(primary: Declaration) -> bool:
    """Many primary templates are there only to reject what no specialization takes."""
    return primary.body is not None and not any("DEPENDENT_FALSE" in test.text for test in primary.assertions)


def _on_a2(value: TypeName) -> TypeName:
    name = value.name.removesuffix(NEW_TAG) + OLD_TAG if value.base_name == NEW_TAG else value.name
    return TypeName(name, value.arguments and tuple(map(_on_a2, value.arguments)))
