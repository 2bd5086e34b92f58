"""Lets a class that fixes L0A's layout as Atlas A2 has it (zZ) take the layout of its architecture."""

from __future__ import annotations

import re
from typing import NamedTuple

from agent_tools.cpp.model import Declaration
from agent_tools.cpp.type_names import TypeName
from agent_tools.index.model import Symbol
from agent_tools.migration.analysis.library import NEW_TAG, OLD_TAG, Library
from agent_tools.workspace.changes import Edit

OLD_LAYOUT, NEW_LAYOUT = "zZ", "zN"
_IN_L0A = re.compile(r"L0A(?![a-z])|AInL0")


class Selector(NamedTuple):
    """The library's template that gives L0A's layout for an architecture."""

    symbol: Symbol
    member: str


class Relaid(NamedTuple):
    owner: Symbol
    alias: Declaration
    is_operand: bool  # an element type with a layout and a position, and not a bare layout


def find_selector(library: Library) -> Selector | None:
    """By what it gives, whatever its name."""
    gives = {
        (symbol.qualified_name, member.name, found.arguments[0].text.rpartition("::")[2], member.value.text[-2:])
        for symbol in library.table.symbols
        if (found := symbol.declaration).arguments and len(found.arguments) == 1
        for member in found.members
        if member.kind == "alias" and member.value
    }
    for name, member, tag, layout in sorted(gives):
        primary = library.table.primary(name)
        if primary and (tag, layout) == (OLD_TAG, OLD_LAYOUT) and (name, member, NEW_TAG, NEW_LAYOUT) in gives:
            return Selector(primary, member)
    return None


def as_on_new_arch(alias: Declaration, value: TypeName) -> TypeName | None:
    """What an alias has to mean on Ascend 950, if it names L0A with A2's layout."""
    if not _IN_L0A.search(alias.name):
        return None
    if value.base_name == OLD_LAYOUT:
        return TypeName(value.name.removesuffix(OLD_LAYOUT) + NEW_LAYOUT)
    match value.arguments:
        case (element, layout, position) if layout.base_name == OLD_LAYOUT and position.base_name == "A2":
            return TypeName(value.name, (element, as_on_new_arch(alias, layout) or layout, position))
    return None


def relay(selector: Selector, relaid: Relaid) -> Edit:
    value = relaid.alias.value
    assert value
    name = selector.symbol.qualified_name.removeprefix(
        "Catlass::" * relaid.owner.qualified_name.startswith("Catlass::")
    )
    layout = f"typename {name}<ArchTag>::{selector.member}"
    if not relaid.is_operand:
        return Edit(*value.span, layout.encode())
    element = f"typename {value.text.removeprefix('typename ')}::Element"
    return Edit(*value.span, f"Gemm::GemmType<{element}, {layout}, AscendC::TPosition::A2>".encode())
