"""Where a name is looked up: inside a class or function, and among the declarations of all files."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from agent_tools.cpp.model import CLASS_KINDS, Declaration, Span
from agent_tools.cpp.type_names import TypeName

TOP_LEVEL = Declaration("function", "", "", Span(0, 0), Span(0, 0), 0, "")  # around text that no declaration holds


class Defined(Protocol):
    """A declaration at namespace level."""

    declaration: Declaration
    path: str
    compiled_archs: tuple[str, ...]


S = TypeVar("S", bound=Defined)


@dataclass
class Scope(Generic[S]):
    """The inside of a class or function whose template parameters are known, as an architecture compiles it."""

    symbol: S
    declaration: Declaration
    arch: str | None
    bindings: dict[str, TypeName] = field(default_factory=dict)
    outer: Scope[S] | None = None
    values: dict[object, TypeName] = field(default_factory=dict)  # of what was evaluated here before

    def leaves_out(self, member: Declaration) -> bool:
        return self.arch in self.declaration.archs and self.arch not in member.archs

    def declared(self, name: str, offset: int | None = None) -> Declaration | None:
        """The member or local of that name that is visible at a byte, or to those outside."""
        for found in reversed(self.declaration.members):
            if found.name != name or found.kind == "function" or self.leaves_out(found):
                continue
            if offset is None or (found.span.end <= offset and (found.block is None or found.block.holds(offset))):
                return found
        return None

    def owner_of(self, name: str, offset: int) -> Scope[S] | None:
        """The innermost scope in which a name is declared or is a template parameter."""
        if name in self.bindings or self.declared(name, offset):
            return self
        return self.outer and self.outer.owner_of(name, offset)


def closest(candidates: Iterable[S], written: str, user: S, arch: str | None) -> S | None:
    """The class, alias or constant that a name means to its user; of two, the one that the architecture compiles."""

    def closeness(symbol: S) -> tuple[int, bool, bool, bool]:
        around = symbol.declaration.qualified_name.removesuffix(written)
        depth = len(around) if f"{user.declaration.scope}::".startswith(around) else -1
        return depth, arch in symbol.compiled_archs, symbol.path == user.path, symbol.declaration.body is not None

    return max((found for found in candidates if _is_type_or_constant(found.declaration)), key=closeness, default=None)


def _is_type_or_constant(found: Declaration) -> bool:
    is_constant = found.kind == "variable" and "constexpr" in found.type
    return not found.is_specialization and (found.kind in (*CLASS_KINDS, "alias") or is_constant)
