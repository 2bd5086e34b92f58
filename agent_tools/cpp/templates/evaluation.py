"""Evaluates types and constant conditions, and chooses specializations as the compiler would for one architecture."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Generic

from agent_tools.cpp.model import Declaration
from agent_tools.cpp.templates.matching import (
    FALSE,
    PACK,
    TRUE,
    UNKNOWN,
    WILDCARD,
    all_of,
    any_of,
    negated,
    strictness,
    unify,
)
from agent_tools.cpp.templates.scopes import S, Scope, closest
from agent_tools.cpp.type_names import Step, TypeName, operands, parse_type, path_steps

_SPECIFIERS = re.compile(r"\b(?:const|static|constexpr|inline|mutable|__\w+__)\b|&(?<!&&)(?!&)\s*$")
_CONDITION = re.compile(r"enable_if|void_t|REQUIRES")
_QUALIFIED = re.compile(r"\bconst\b|&")
_REJECTION = re.compile(r"(?i)(?:dependent|always)_?false")
_INTEGER = re.compile(r"(0|[1-9]\d{0,19}|0[xX][\da-fA-F]{1,16})[uUlL]*")
_DEEPEST = 60
_MOST_NODES = 2000
_MOST_INSTANCES = 20_000


@dataclass
class Match(Generic[S]):
    symbol: S
    bindings: dict[str, TypeName]
    strictness: int
    certain: bool


class Evaluator(Generic[S]):
    """A class evaluates to its qualified name with every default filled in; what is unclear evaluates to UNKNOWN.

    A subclass gives the declarations by `named`. With no `arch`, those of every architecture take part.
    """

    def __init__(self, arch: str | None) -> None:
        self.arch = arch
        self.templates: dict[str, S] = {}  # the classes met so far, by qualified name
        self._depth = 0
        self._found: dict[tuple[str, str, str], S | None] = {}
        self._tops: dict[int, Scope[S]] = {}
        self._patterns: dict[int, TypeName] = {}
        self._insides: dict[TypeName, Scope[S] | None] = {}

    def named(self, written: str, user: S) -> Sequence[S]:
        """All that a name can mean in the file of `user`."""
        return ()

    def find(self, written: str, user: S) -> S | None:
        key = written, user.declaration.scope, user.path
        if key not in self._found:
            self._found[key] = closest(self.named(written, user), written, user, self.arch)
        return self._found[key]

    def scope_of(self, symbol: S, bindings: dict[str, TypeName] | None = None) -> Scope[S]:
        scope = Scope(symbol, symbol.declaration, self.arch, bindings or {})
        return scope if bindings else self._tops.setdefault(id(symbol), scope)

    def bound(self, template: Declaration, outer: Scope[S], arguments: tuple[TypeName, ...]) -> Scope[S]:
        """The inside of a template, where each parameter has its argument or else its default."""
        scope = Scope(outer.symbol, template, self.arch, outer=outer)
        for position, parameter in enumerate(template.parameters or ()):
            if "..." in parameter.text or PACK in arguments[: position + 1]:
                value = UNKNOWN
            elif position < len(arguments):
                value = arguments[position]
            else:
                value = self.evaluate(parameter.default or "?", scope, template.span.start)
            scope.bindings[parameter.name or f"#{position}"] = value
        return scope

    def evaluate(self, text: str, scope: Scope[S], offset: int = 0) -> TypeName:
        """What `text` means at a byte of a scope."""
        if (text, offset) not in scope.values and self._depth < _DEEPEST:
            self._depth += 1
            scope.values[text, offset] = self._expression(_SPECIFIERS.sub("", text).strip(), scope, offset)
            self._depth -= 1
        return scope.values.get((text, offset), UNKNOWN)

    def value_of(self, found: Declaration, scope: Scope[S], arguments: tuple[TypeName, ...] | None = None) -> TypeName:
        """Of an alias or a constant."""
        key = id(found), arguments
        if key not in scope.values and found.value and (found.kind == "alias" or "const" in found.type):
            scope.values[key] = UNKNOWN  # what a cycle comes to
            inside = scope if found.parameters is None else self.bound(found, scope, arguments or ())
            value = self.evaluate(found.value.text, inside, found.span.start)
            scope.values[key] = value if _is_small(value) else UNKNOWN
        return scope.values.get(key, UNKNOWN)

    def member(self, owner: TypeName, step: Step, user: Scope[S], offset: int) -> TypeName:
        """`owner::name<arguments>`, where the arguments are already evaluated."""
        for heir, inside in self.lineage(owner, user, offset):
            if inside and (found := inside.declared(step.name)):
                return self.value_of(found, inside, step.arguments)
            if step.name in ("value", "type") and heir.name not in self.templates:
                return self._standard(f"{heir.name}_{step.name[0]}", heir.arguments or (), user, offset)
        return UNKNOWN

    def lineage(self, instance: TypeName, user: Scope[S], offset: int) -> Iterator[tuple[TypeName, Scope[S] | None]]:
        """A class and all its bases, each with its inside if that is known."""
        classes = [instance]
        for heir in islice(classes, _DEEPEST):
            inside = self.instantiate(heir, user, offset)
            yield heir, inside
            if inside:
                bases = [self.evaluate(base.text, inside, base.span.start) for base in inside.declaration.bases]
                classes += [base for base in bases if base not in classes]

    def instantiate(self, instance: TypeName, user: Scope[S], offset: int) -> Scope[S] | None:
        template = self.templates.get(instance.name)
        if template is None or not _is_small(instance):
            return None
        if instance not in self._insides and len(self._insides) < _MOST_INSTANCES and self._depth < _DEEPEST:
            self._insides[instance] = None
            self._depth += 1
            is_pattern = any(node.name.startswith(WILDCARD) for node in instance.walk())
            if not is_pattern and (match := self.choose(instance, template, user, offset)):
                self._insides[instance] = inside = self.scope_of(match.symbol, match.bindings)
                self.enter(inside)
            self._depth -= 1
        return self._insides.get(instance)

    def enter(self, inside: Scope[S]) -> None:
        """Called once for each class that is instantiated."""

    def choose(self, instance: TypeName, template: S, user: Scope[S], offset: int) -> Match[S] | None:
        """The specialization that takes an instance, or else the primary template. None if that cannot be told."""
        family = [found for found in self.specializations(template) if self.arch in (None, *found.compiled_archs)]
        matches = self.matches(family, instance)
        return best_match(matches, template) if matches else self.primary_match(template, instance)

    def specializations(self, template: S) -> list[S]:
        named = self.named(template.declaration.qualified_name, template)
        return [found for found in named if found.declaration.is_specialization]

    def primary_match(self, template: S, instance: TypeName) -> Match[S]:
        inside = self.bound(template.declaration, self.scope_of(template), instance.arguments or ())
        return Match(template, inside.bindings, 0, True)

    def matches(self, specializations: Iterable[S], instance: TypeName) -> list[Match[S]]:
        """Those whose arguments and conditions do not rule an instance out."""
        matches = []
        for symbol in specializations:
            found, pattern = symbol.declaration, self._pattern(symbol)
            deduced: dict[str, TypeName] = {}
            if (fits := unify(pattern, instance, deduced)) == FALSE:
                continue
            bindings = {item.name: deduced.get(item.name, UNKNOWN) for item in found.parameters or ()}
            scope = self.scope_of(symbol, bindings)
            tests = [self.evaluate(text, scope, found.span.start) for text in conditions(found)]
            if (fits := all_of([fits, *tests])) != FALSE:
                matches.append(Match(symbol, bindings, strictness(pattern) + len(tests), fits == TRUE))
        return matches

    def _pattern(self, symbol: S) -> TypeName:
        """A specialization's arguments, with a wildcard for each of its parameters and conditions."""
        found = symbol.declaration
        if id(found) not in self._patterns:
            wildcards = {item.name: TypeName(WILDCARD + item.name) for item in found.parameters or ()}
            arguments = ["?" if _QUALIFIED.search(item.text) else item.text for item in found.arguments or ()]
            for place, item in enumerate(found.arguments or ()):
                if _CONDITION.search(item.text):
                    arguments[place] = name = f"condition_{place}"
                    wildcards[name] = TypeName(WILDCARD + name)
            text = f"{found.qualified_name}<{', '.join(arguments)}>"
            self._patterns[id(found)] = self.evaluate(text, self.scope_of(symbol, wildcards), found.span.start)
        return self._patterns[id(found)]

    def _expression(self, text: str, scope: Scope[S], offset: int) -> TypeName:
        for operator, join in (("||", any_of), ("&&", all_of)):
            if len(parts := operands(text, operator)) > 1:
                return join(self.evaluate(part, scope, offset) for part in parts)
        if text.startswith("!"):
            return negated(self.evaluate(text[1:], scope, offset))
        if text.startswith("(") and text.endswith(")"):
            return self.evaluate(text[1:-1], scope, offset)
        if text.endswith("..."):
            return PACK
        if text.endswith("*"):
            return TypeName("add_pointer_t", (self.evaluate(text[:-1], scope, offset),))
        if integer := _INTEGER.fullmatch(text):
            return TypeName(str(int(integer[1], 0)))
        return self._path(steps, scope, offset) if (steps := path_steps(text)) else UNKNOWN

    def _path(self, steps: list[Step], scope: Scope[S], offset: int) -> TypeName:
        value, used = self._first_type(steps, scope, offset)
        for step in steps[used:]:
            value = self.member(value, Step(step.name, self._arguments(step, scope, offset)), scope, offset)
        return value

    def _first_type(self, steps: list[Step], scope: Scope[S], offset: int) -> tuple[TypeName, int]:
        """The type or constant that a path begins with, and how many steps it takes with its namespaces."""
        first = steps[0]
        if owner := scope.owner_of(first.name, offset):
            if found := owner.declared(first.name, offset):
                return self.value_of(found, owner, self._arguments(first, scope, offset)), 1
            return owner.bindings[first.name] if first.arguments is None else UNKNOWN, 1
        longest = next((count for count, step in enumerate(steps, 1) if step.arguments is not None), len(steps))
        names = [step.name for step in steps[:longest]]
        for used in range(longest, 0, -1) if "std" not in map(str.lower, names) else ():
            if symbol := self.find("::".join(names[:used]), scope.symbol):
                return self.instance_of(symbol, self._arguments(steps[used - 1], scope, offset), scope), used
        return self._foreign(steps[longest - 1], scope, offset), longest

    def _arguments(self, step: Step, scope: Scope[S], offset: int) -> tuple[TypeName, ...] | None:
        return step.arguments and tuple(self.evaluate(str(item), scope, offset) for item in step.arguments)

    def instance_of(self, symbol: S, arguments: tuple[TypeName, ...] | None, user: Scope[S]) -> TypeName:
        found = symbol.declaration
        if found.value:
            is_specialized = found.kind == "variable" and self.specializations(symbol)
            return UNKNOWN if is_specialized else self.value_of(found, self.scope_of(symbol), arguments)
        self.templates[found.qualified_name] = symbol
        if found.parameters is None:
            return TypeName(found.qualified_name)
        if arguments is None:
            return UNKNOWN
        if PACK not in arguments and not any("..." in parameter.text for parameter in found.parameters):
            arguments = tuple(self.bound(found, self.scope_of(symbol), arguments).bindings.values())
        return TypeName(found.qualified_name, arguments)

    def _foreign(self, step: Step, scope: Scope[S], offset: int) -> TypeName:
        """What has no declaration here goes by its bare name."""
        if step.name == "conditional_t" and step.arguments and len(step.arguments) == 3:  # only one branch is followed
            branch = {TRUE: 1, FALSE: 2}.get(self.evaluate(str(step.arguments[0]), scope, offset))
            return self.evaluate(str(step.arguments[branch]), scope, offset) if branch else UNKNOWN
        arguments = self._arguments(step, scope, offset)
        if arguments is not None and step.name.endswith(("_v", "_t")):
            return self._standard(step.name, arguments, scope, offset)
        return TypeName(step.name, arguments)

    def _standard(self, trait: str, arguments: tuple[TypeName, ...], user: Scope[S], offset: int) -> TypeName:
        """The standard library's traits. `X<...>::value` and `X<...>::type` come as `X_v` and `X_t`."""
        match trait, arguments:
            case "is_same_v" | "is_one_of_v", (first, *others):
                return any_of(unify(first, other) for other in others)
            case "is_void_v", (only,):
                return unify(only, TypeName("void"))
            case "is_base_of_v", (base, derived):
                lineage = self.lineage(derived, user, offset)
                return any_of(any_of([unify(base, heir), FALSE if inside else UNKNOWN]) for heir, inside in lineage)
            case "conditional_t", (test, if_true, if_false):
                return {TRUE: if_true, FALSE: if_false}.get(test, UNKNOWN)
            case "bool_constant_v" | "integral_constant_v", (*_, value):
                return value
        return {"true_type_v": TRUE, "false_type_v": FALSE}.get(trait, UNKNOWN)


def best_match(matches: list[Match[S]], template: S) -> Match[S] | None:
    """The most specialized. An uncertain one counts only where nothing else could take the instance."""
    best = max(matches, key=lambda match: (match.strictness, match.certain))
    return best if best.certain or (len(matches) == 1 and not is_usable(template.declaration)) else None


def conditions(specialization: Declaration) -> list[str]:
    """What its `enable_if` arguments test; `?` for a test of another kind."""
    tests = [parse_type(item.text) for item in specialization.arguments or () if _CONDITION.search(item.text)]
    return [str(test.arguments[0]) if test.arguments and "enable_if" in test.name else "?" for test in tests]


def is_usable(primary: Declaration) -> bool:
    """Many primary templates are there only to reject what no specialization takes."""
    return primary.body is not None and not any(_REJECTION.search(test.text) for test in primary.assertions)


def _is_small(value: TypeName) -> bool:
    """Aliases can double a type at every step."""
    return next(islice(value.walk(), _MOST_NODES, None), None) is None
