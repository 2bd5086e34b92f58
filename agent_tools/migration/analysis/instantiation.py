"""Follows an example's types through the library, choosing specializations as the compiler would for Ascend 950."""

from __future__ import annotations

from typing import NamedTuple

from agent_tools.cpp.lists import find_calls
from agent_tools.cpp.model import Declaration, Span
from agent_tools.cpp.templates.evaluation import Match, best_match, is_usable
from agent_tools.cpp.templates.scopes import Scope, closest
from agent_tools.cpp.type_names import Step, TypeName
from agent_tools.index.model import Symbol
from agent_tools.index.symbols import Types
from agent_tools.migration.analysis.library import (
    EXAMPLE_LAYER,
    NEW_ARCH,
    NEW_TAG,
    OLD_ARCH,
    OLD_TAG,
    Library,
    is_tile,
    place,
)
from agent_tools.migration.rewrite.kept_blocks import KeptBlock, keepable
from agent_tools.migration.rewrite.l0a_layout import Relaid, as_on_new_arch, find_selector
from agent_tools.project.model import Example

_MOST_CALLS = 20_000
# Tuples, layouts and tensors are the same on both architectures, and their templates recurse.
_NOT_FOLLOWED = "TLA"


class Unmatched(NamedTuple):
    """An instance that no specialization for Ascend 950 takes."""

    instance: TypeName
    needed_at: str
    original: Symbol | None  # the specialization that takes it on Atlas A2


class Instantiation(Types):
    """`reached` holds each class and example function that the example instantiates, inner functions included."""

    def __init__(self, library: Library, example: Example, *, keeps_blocks: bool) -> None:
        super().__init__(library.table, NEW_ARCH)
        self.library = library
        self.own = library.own_table(example)
        self.reached: list[Scope[Symbol]] = []
        self.unmatched: list[Unmatched] = []
        self.displaced: list[tuple[Symbol, Symbol]] = []  # a block of A2's, and the other one that 950 takes for it
        self.guarded_members: dict[int, tuple[Symbol, Declaration]] = {}  # asked for, but only A2 compiles them
        self.keeps_blocks = keeps_blocks
        self.kept: dict[str, KeptBlock] = {}  # those of A2's blocks that are followed all the same
        self.selector = find_selector(library)
        self.relaid: dict[tuple[str, Span], Relaid] = {}  # aliases that have to follow the architecture
        self._calls: set[TypeName] = set()
        functions = [found for found in self.own.symbols if _is_function(found)]
        for function in functions:
            if not function.declaration.parameters:
                self._follow(self.scope_of(function))
        called = {id(scope.declaration) for scope in self.reached}
        for function in functions:
            if id(function.declaration) not in called:
                self._follow(self.bound(function.declaration, self.scope_of(function), ()))

    def named(self, written: str, user: Symbol) -> list[Symbol]:
        own = self.own.named(written) if user.layer == EXAMPLE_LAYER else []
        return own if closest(own, written, user, self.arch) else self.table.named(written)

    def instance_of(self, symbol: Symbol, arguments: tuple[TypeName, ...] | None, user: Scope[Symbol]) -> TypeName:
        if symbol.name == OLD_TAG and user.symbol.layer in (EXAMPLE_LAYER, "Policy"):  # where a migration swaps it
            return self.evaluate(f"{symbol.declaration.scope}::{NEW_TAG}", user)
        return super().instance_of(symbol, arguments, user)

    def member(self, owner: TypeName, step: Step, user: Scope[Symbol], offset: int) -> TypeName:
        """A member that only A2 compiles counts too, since its guard can be lifted."""
        for _, inside in self.lineage(owner, user, offset):
            if inside and inside.declared(step.name):
                break
            if inside and (found := inside.declaration.member(step.name)) and inside.leaves_out(found):
                self.guarded_members[id(found)] = inside.symbol, found
                return self.value_of(found, inside, step.arguments)
        return super().member(owner, step, user, offset)

    def value_of(
        self, found: Declaration, scope: Scope[Symbol], arguments: tuple[TypeName, ...] | None = None
    ) -> TypeName:
        """A class of the library that is given Ascend 950's tag gets that chip's layout of L0A."""
        value = super().value_of(found, scope, arguments)
        if found.name == "LayoutDst" and any(one.original is scope.symbol for one in self.unmatched):
            return as_on_new_arch(scope.symbol.declaration, value) or value  # as its skeleton will have it
        if not self.selector or scope.symbol.layer == EXAMPLE_LAYER or not (new := as_on_new_arch(found, value)):
            return value
        if self.evaluate("ArchTag", scope, found.span.start).base_name != NEW_TAG:
            return value
        self.relaid[scope.symbol.path, found.span] = Relaid(scope.symbol, found, new.arguments is not None)
        return new

    def choose(self, instance: TypeName, template: Symbol, user: Scope[Symbol], offset: int) -> Match[Symbol] | None:
        """What Ascend 950 compiles comes first, and then what it could once a guard lets it in."""
        if template.library == _NOT_FOLLOWED:
            return None
        matches = self.matches(filter(self.library.can_serve, self.specializations(template)), instance)
        compiled = [match for match in matches if NEW_ARCH in match.symbol.compiled_archs]
        if any(match.certain for match in compiled):
            best = best_match(compiled, template)
            olds = [old for old in matches if old.certain and old not in compiled]
            return self._instead_of(best, olds) if best and best.symbol.layer == "Block" and olds else best
        if matches:
            return best_match(matches, template)
        if is_usable(template.declaration) and self.library.can_serve(template):
            return self.primary_match(template, instance)
        return self._borrow(instance, template, user, offset)

    def _instead_of(self, new: Match[Symbol], olds: list[Match[Symbol]]) -> Match[Symbol]:
        """A2's block where it can get a policy of its own, and else the one that displaces it."""
        old = max(olds, key=lambda match: match.strictness)
        if self.keeps_blocks and (kept := keepable(self.library, old.symbol)):
            self.kept[place(old.symbol)] = kept
            return old
        self.displaced += [(old.symbol, new.symbol) for old in olds]
        return new

    def _borrow(self, instance: TypeName, template: Symbol, user: Scope[Symbol], offset: int) -> Match[Symbol] | None:
        """Notes what is missing. A2's tile is followed in its place, since Ascend 950's is made from it."""
        on_a2 = [found for found in self.specializations(template) if OLD_ARCH in found.compiled_archs]
        originals = self.matches(on_a2, _retagged(instance, NEW_TAG, OLD_TAG))
        original = max(originals, key=lambda match: (match.certain, match.strictness), default=None)
        if original or not self.library.can_serve(template):
            line = self.library.source(user.symbol.path).line(offset)
            symbol = original.symbol if original else None
            self.unmatched.append(Unmatched(instance, f"{user.symbol.path}:{line}", symbol))
        if not (original and is_tile(original.symbol)):
            return None
        bindings = {name: _retagged(value, OLD_TAG, NEW_TAG) for name, value in original.bindings.items()}
        return Match(original.symbol, bindings, original.strictness, original.certain)

    def enter(self, inside: Scope[Symbol]) -> None:
        inside.declaration = self.library.with_bodies(inside.symbol)
        self._follow(inside)

    def _follow(self, scope: Scope[Symbol]) -> None:
        """Instantiates all that a class or function inherits, names and holds."""
        self.reached.append(scope)
        owner = scope.declaration
        for base in owner.bases:
            self.instantiate(self.evaluate(base.text, scope, base.span.start), scope, base.span.start)
        for found in owner.members:
            if scope.leaves_out(found):
                continue
            if found.kind == "alias" and found.parameters is None:
                self.value_of(found, scope)
            elif found.kind == "variable":
                self.instantiate(self.evaluate(found.type, scope, found.span.start), scope, found.span.start)
            elif found.body and found.kind != "enum":
                self._follow(self.bound(found, scope, ()))
        if owner.kind == "function" and scope.symbol.layer == EXAMPLE_LAYER:
            self._follow_calls(scope)

    def _follow_calls(self, scope: Scope[Symbol]) -> None:
        """An example's function templates get their types from its own calls."""
        for call in find_calls(self.library.source(scope.symbol.path), within=scope.declaration.body):
            arguments = tuple(self.evaluate(item.text, scope, call.span.start) for item in call.template_arguments)
            key = TypeName(call.name, arguments)
            functions = list(filter(_is_function, self.own.named(call.name)))
            if arguments and functions and key not in self._calls and len(self._calls) < _MOST_CALLS:
                self._calls.add(key)
                for function in functions:
                    self._follow(self.bound(function.declaration, self.scope_of(function), arguments))


def _is_function(symbol: Symbol) -> bool:
    return symbol.declaration.kind == "function" and symbol.declaration.body is not None


def _retagged(value: TypeName, old: str, new: str) -> TypeName:
    name = value.name.removesuffix(old) + new if value.base_name == old else value.name
    return TypeName(name, value.arguments and tuple(_retagged(item, old, new) for item in value.arguments))
