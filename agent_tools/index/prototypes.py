"""Compares the declarations that a page shows with those in the headers."""

import re
from collections.abc import Iterator, Sequence

from agent_tools.cpp.model import CLASS_KINDS, Declaration, Parameter
from agent_tools.cpp.type_names import TypeName, parse_type
from agent_tools.index.library import near_names
from agent_tools.index.symbols import SymbolTable

Difference = tuple[str, int, str]  # rule, line in the sample, message

_INCIDENTAL = re.compile(r"\b(?:\w+::|typename |struct |const\b|__\w+__)|[\s&]|_\b")
_CONCRETE_TYPE = re.compile(r"(?:u?int\d+_t|float|half|bfloat16_t|bool)\*?|(?:Local|Global)Tensor")
_PLAIN_VALUES = (re.compile(r"\d+|true|false"), re.compile(r"layout::\w+"))


def _plain(text: str | None) -> str:
    """Without namespaces, const, spacing and the trailing underscores of parameters, which pages leave out freely."""
    return _INCIDENTAL.sub("", text or "")


def _is_elided(parameters: Sequence[Parameter] | None) -> bool:
    return any(parameter.text.startswith("...") or parameter.text.endswith(" ...") for parameter in parameters or ())


def members_of(found: Declaration, table: SymbolTable) -> list[Declaration] | None:
    """With those it inherits. None when its body or a base is unknown, so that anything may be a member."""
    if found.body is None:
        return None
    lineage, seen = [found], set()
    for heir in lineage:
        for base in (table.unaliased(written.text, heir) for written in heir.bases):
            defined = [symbol.declaration for symbol in table.named(base.name) if symbol.declaration.body]
            if not defined:
                return None
            if base.name not in seen:
                seen.add(base.name)
                lineage += defined
    return [member for heir in lineage for member in heir.members]


def class_differences(shown: Declaration, real: list[Declaration], table: SymbolTable) -> list[Difference]:
    """Against whichever of the real declarations the page is closest to."""
    if shown.is_specialization:
        if "..." in shown.label:
            return []
        matching = [found for found in real if found.is_specialization and _same_case(shown, found)]
        if not matching:
            return [("stale-prototype", shown.line, f"the code has no specialization {shown.label}")]
        return min((list(_member_differences(shown, found, table)) for found in matching), key=len)
    primaries = [found for found in real if not found.is_specialization]
    heads = min((list(_template_differences(shown, found)) for found in primaries), key=len, default=[])
    # A page often shows the primary's head over the members that its specializations have.
    bodies = min((list(_member_differences(shown, found, table)) for found in real), key=len)
    return heads + bodies


def _same_case(shown: Declaration, real: Declaration) -> bool:
    free = {parameter.name for found in (shown, real) for parameter in found.parameters or ()}

    def agree(first: TypeName, second: TypeName) -> bool:
        if {first.name, second.name} & free or "enable_if" in first.name + second.name:
            return True
        return first.base_name == second.base_name and all(map(agree, first.arguments or (), second.arguments or ()))

    pairs = zip(shown.arguments or (), real.arguments or (), strict=False)
    return all(agree(parse_type(ours.text), parse_type(theirs.text)) for ours, theirs in pairs)


def _template_differences(shown: Declaration, real: Declaration) -> Iterator[Difference]:
    theirs = list(real.parameters or ())
    if shown.parameters is None or _is_elided(shown.parameters) or any("..." in found.type for found in theirs):
        return
    ours = list(shown.parameters)
    if len(ours) == len(theirs) - 1 and theirs[-1].name in ("", "Enable"):  # there only for enable_if
        theirs.pop()
    if len(ours) != len(theirs) or any(_differ(our, their) for our, their in zip(ours, theirs, strict=True)):
        is_reordered = {_plain(our.name) for our in ours} == {_plain(their.name) for their in theirs}
        is_renaming = len(ours) == len(theirs) and not is_reordered
        listed = [", ".join(parameter.name or parameter.type for parameter in side) for side in (ours, theirs)]
        message = f"{shown.name} takes <{listed[1]}> in the code, not <{listed[0]}>"
        yield "renamed-parameter" if is_renaming else "stale-prototype", shown.line, message
        return
    for our, their in zip(ours, theirs, strict=True):
        if our.default and "..." not in our.default and _plain(our.default) != _plain(their.default):
            truth = f"defaults to {their.default}" if their.default else "has no default"
            yield "stale-prototype", shown.line, f"{shown.name}'s {their.name} {truth} in the code, not {our.default}"


def _differ(ours: Parameter, theirs: Parameter) -> bool:
    return bool(ours.name and theirs.name) and _plain(ours.name) != _plain(theirs.name)


def instance_differences(instance: TypeName, line: int, table: SymbolTable) -> Iterator[Difference]:
    """Too few or too many template arguments for every template that the name can mean."""
    if instance.arguments is None:
        return
    limits = []
    for symbol in table.named(instance.name):
        found = symbol.declaration
        if not found.is_specialization:
            parameters = found.parameters or ()
            if found.kind not in (*CLASS_KINDS, "alias") or any("..." in item.type for item in parameters):
                return
            limits.append((sum(item.default is None for item in parameters), len(parameters)))
    count = len(instance.arguments)
    if limits and not any(least <= count <= most for least, most in limits):
        least, most = limits[0]
        expected = str(least) if least == most else f"{least} to {most}"
        yield "stale-prototype", line, f"{instance.name} takes {expected} template arguments in the code, not {count}"


def _member_differences(shown: Declaration, real: Declaration, table: SymbolTable) -> Iterator[Difference]:
    members = members_of(real, table)
    for member in shown.members:
        namesakes = [found for found in members or real.members if found.name == member.name]
        if not namesakes:
            if members is not None and member.name != shown.name:
                near = near_names(member.name, [found.name for found in members], 1)
                hint = f"; it has {near[0]}" if near else ""
                yield "unknown-member", member.line, f"{shown.label} has no member {member.name} in the code{hint}"
        elif member.kind in CLASS_KINDS:
            yield from _member_differences(member, namesakes[0], table)
        elif member.kind == "function":
            yield from function_differences(member, namesakes)
        elif member.value and (value := namesakes[0].value) and _values_differ(member.value.text, value.text):
            message = f"{shown.name}::{member.name} is {value.text} in the code, not {member.value.text}"
            yield "stale-prototype", member.line, message


def _values_differ(ours: str, theirs: str) -> bool:
    """Only plain values are compared: pages paraphrase expressions."""
    return ours != theirs and any(kind.fullmatch(ours) and kind.fullmatch(theirs) for kind in _PLAIN_VALUES)


def function_differences(shown: Declaration, overloads: list[Declaration]) -> Iterator[Difference]:
    """Inputs agree by type, or by name where a type may be an alias. Trailing defaulted ones may be left out."""
    overloads = [found for found in overloads if found.kind == "function"]
    if not overloads or _is_elided(shown.inputs) or any(_accepts(found, shown) for found in overloads):
        return

    def likeness(found: Declaration) -> tuple[int, int, int]:
        pairs = list(zip(shown.inputs, found.inputs, strict=False))
        return (
            sum(ours.name == theirs.name for ours, theirs in pairs),
            -abs(len(found.inputs) - len(shown.inputs)),
            sum(_plain(ours.type) == _plain(theirs.type) for ours, theirs in pairs),
        )

    nearest = max(overloads, key=likeness)
    if len(nearest.inputs) == len(shown.inputs):
        ours, theirs = next(pair for pair in zip(shown.inputs, nearest.inputs, strict=True) if not _agree(*pair, set()))
        message = f"no {shown.name} in the code takes {ours.text} there; the nearest takes {theirs.text}"
    else:
        listed = [", ".join(item.name or item.type for item in found.inputs) for found in (shown, nearest)]
        message = f"no {shown.name} in the code takes ({listed[0]}); the nearest takes ({listed[1]})"
    yield "stale-prototype", shown.line, message


def _accepts(real: Declaration, shown: Declaration) -> bool:
    if any("..." in parameter.type for parameter in real.inputs):
        return True
    left_out = real.inputs[len(shown.inputs) :]
    if len(shown.inputs) > len(real.inputs) or any(parameter.default is None for parameter in left_out):
        return False
    generic = {parameter.name for found in (real, shown) for parameter in found.parameters or ()}
    return all(_agree(ours, theirs, generic) for ours, theirs in zip(shown.inputs, real.inputs, strict=False))


def _agree(ours: Parameter, theirs: Parameter, generic: set[str]) -> bool:
    our_type, their_type = (_plain(parameter.type).partition("<")[0] for parameter in (ours, theirs))
    if our_type == their_type:
        return True
    if _CONCRETE_TYPE.fullmatch(our_type) and _CONCRETE_TYPE.fullmatch(their_type):
        return False
    return _plain(ours.name) == _plain(theirs.name) or our_type in generic or their_type in generic
