"""Compares evaluated types. Each answer is TRUE, FALSE, or UNKNOWN where a part of a type is not known."""

from __future__ import annotations

from collections.abc import Iterable

from agent_tools.cpp.type_names import TypeName

UNKNOWN, TRUE, FALSE = TypeName("?"), TypeName("true"), TypeName("false")
PACK = TypeName("?...")  # any number of arguments
WILDCARD = "$"  # in a specialization's pattern, before the name of a template parameter


def negated(value: TypeName) -> TypeName:
    return {TRUE: FALSE, FALSE: TRUE}.get(value, UNKNOWN)


def all_of(values: Iterable[TypeName]) -> TypeName:
    seen = set(values)
    return FALSE if FALSE in seen else TRUE if seen <= {TRUE} else UNKNOWN


def any_of(values: Iterable[TypeName]) -> TypeName:
    return negated(all_of(map(negated, values)))


def unify(pattern: TypeName, actual: TypeName, bindings: dict[str, TypeName] | None = None) -> TypeName:
    """Whether two types are the same. With `bindings`, it gets what the wildcards of `pattern` stand for."""
    if bindings is not None and pattern.name.startswith(WILDCARD):
        name = pattern.name.removeprefix(WILDCARD)
        if name in bindings:
            return unify(bindings[name], actual)
        bindings[name] = actual
        return TRUE
    if pattern.name.startswith(("?", WILDCARD)) or actual.name.startswith(("?", WILDCARD)):
        return UNKNOWN
    wanted, given = pattern.arguments or (), actual.arguments or ()
    if PACK in wanted and wanted.index(PACK) <= len(given):
        wanted, given = wanted[: wanted.index(PACK)], given[: wanted.index(PACK)]
    if pattern.name != actual.name or (len(wanted) != len(given) and PACK not in given):
        return FALSE
    answers = [unify(*pair, bindings) for pair in zip(wanted, given, strict=False)]
    is_open = PACK in given or (bindings is None and PACK in (pattern.arguments or ()))
    return all_of([*answers, UNKNOWN if is_open else TRUE])


def strictness(pattern: TypeName) -> int:
    """Grows whenever a wildcard is fixed or made equal to another, so the more specialized pattern has more."""
    names = [node.name for node in pattern.walk() if node not in (UNKNOWN, PACK)]
    return len(names) - len({name for name in names if name.startswith(WILDCARD)})
