"""Makes a dispatch policy take the architecture as a parameter. Its A2 name stays, as an alias."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_tools.cpp.model import Declaration, Source, Span
from agent_tools.cpp.type_names import parse_type
from agent_tools.index.model import Symbol
from agent_tools.migration.analysis.library import NEW_TAG, OLD_ARCH, OLD_TAG, Library
from agent_tools.workspace.changes import Edit
from agent_tools.workspace.text import newline_of

_PARAMETER = "ArchTag_"
_OPENING = re.compile(rb"\s*<(\s*>)?")
OLD_TAG_SPELLING = re.compile(rb"(?:\w+::)*\b%s\b" % OLD_TAG.encode())


class Policy(NamedTuple):
    """An A2 policy, and the one for any architecture that stands in for it."""

    old: Symbol
    name: str
    twin: Symbol | None = None  # the stand-in, if the library has it already
    fixed: tuple[str, ...] = ()  # the arguments after the tag, when the old policy is an alias that gives them

    @property
    def is_alias(self) -> bool:
        return self.old.declaration.kind == "alias"


class Policies:
    """The library's A2 policies, by name."""

    def __init__(self, library: Library) -> None:
        self.library = library
        self._pinned = {
            symbol.name: symbol
            for symbol in library.table.symbols
            if symbol.layer == "Policy" and symbol.archs == (OLD_ARCH,) and not symbol.declaration.is_specialization
        }
        self._pattern = re.compile(rb"\b(?:%s)\b" % ("|".join(self._pinned) or "(?!)").encode())

    def named_in(self, code: bytes, within: Span | None = None) -> Iterator[tuple[Symbol, Span]]:
        for match in self._pattern.finditer(code, *within or (0, len(code))):
            yield self._pinned[match[0].decode()], Span(*match.span())

    def as_it_is(self, old: Symbol) -> Policy | None:
        """The stand-in that the library already has: what the old name is an alias of, or a policy named like it."""
        found = old.declaration
        if found.value:
            target = parse_type(found.value.text)
            first, *rest = target.arguments or [target]
            if first.base_name != OLD_TAG:
                return None
            fixed = () if found.parameters else tuple(map(str, rest))
            return Policy(old, target.base_name, self.library.table.primary(target.name), fixed)
        twin = self.library.table.primary(f"{found.scope}::{found.name.replace(OLD_TAG, '')}")
        if twin and twin is not old and _takes_same_arguments(twin.declaration, found):
            return Policy(old, twin.name, twin)
        return None

    def generalised(self, old: Symbol) -> Policy:
        """The stand-in of which the old policy can be an alias."""
        existing = self.as_it_is(old)
        if existing and (existing.is_alias or (existing.twin and self._can_be_alias(old, existing.twin))):
            return existing
        taken = self.library.index.library_words()
        names = [old.name.replace(OLD_TAG, word) for word in ("", "Common")] + [f"{old.name}ForArch"]
        return Policy(old, next((name for name in names if name not in taken), names[-1]))

    def _can_be_alias(self, old: Symbol, twin: Symbol) -> bool:
        """The alias has to follow the twin, so nothing before that may need the old name."""
        between = self.library.source(old.path).code[old.declaration.span.end : twin.declaration.span.end]
        return _is_same_policy(twin, old) and not re.search(rb"\b%s\b" % old.name.encode(), between)


def _takes_same_arguments(twin: Declaration, old: Declaration) -> bool:
    if not twin.parameters or not twin.parameters[0].name.startswith("ArchTag"):
        return False
    wanted = [(item.name, item.default) for item in old.parameters or ()]
    offered = [(item.name, item.default) for item in twin.parameters[1:]]
    return offered[: len(wanted)] == wanted and all(default for _, default in offered[len(wanted) :])


def _is_same_policy(twin: Symbol, old: Symbol) -> bool:
    def members(symbol: Symbol) -> set[str]:
        return {member.signature for member in symbol.declaration.members if member.name != "ArchTag"}

    same_count = len(twin.declaration.parameters or ()) == len(old.declaration.parameters or ()) + 1
    return same_count and twin.path == old.path and members(twin) == members(old)


def with_new_tag(text: bytes) -> bytes:
    """For text that is not C++ itself."""
    return text.replace(f"Arch::{OLD_TAG}".encode(), f"Arch::{NEW_TAG}".encode())


def respell(data: bytes, name: Span, policy: Policy, tag: str) -> Edit:
    """Turns one use of the old policy into a use of its stand-in."""
    opening = _OPENING.match(data, name.end) if policy.old.declaration.parameters is not None else None
    if opening and not opening[1]:
        gap = "" if data[opening.end() : opening.end() + 1].isspace() else " "
        return Edit(name.start, opening.end(), f"{policy.name}<{tag},{gap}".encode())
    end = opening.end() if opening else name.end
    return Edit(name.start, end, f"{policy.name}<{', '.join([tag, *policy.fixed])}>".encode())


def open_specialization(source: Source, found: Declaration, uses: list[tuple[Policy, Span]]) -> list[Edit]:
    """Lets a specialization for an A2 policy take its stand-in on any architecture."""
    name = _PARAMETER if _PARAMETER.encode() not in source.code[slice(*found.span)] else "PolicyArch_"
    return [_add_parameter(source, found, name), *(respell(source.data, span, policy, name) for policy, span in uses)]


def generalise(source: Source, policy: Policy, bases: list[tuple[Policy, Span]]) -> list[Edit]:
    found, newline = policy.old.declaration, newline_of(source.data)
    parameters = found.parameters or ()
    head = f"template <{', '.join(item.text for item in parameters)}>".encode() + newline if parameters else b""
    arguments = ", ".join([f"Arch::{OLD_TAG}", *(item.name for item in parameters)])
    alias = head + f"using {found.name} = {policy.name}<{arguments}>;".encode()
    if policy.twin:
        after = _end_of_line(source.data, policy.twin.declaration.span.end)
        if after < found.span.start:
            return [Edit(*found.span, alias)]
        gap = len(source.data[found.span.end :]) - len(source.data[found.span.end :].lstrip())
        return [Edit(found.span.start, found.span.end + gap, b""), Edit(after, after, newline * 2 + alias)]
    end = _end_of_line(source.data, found.span.end)
    tags = OLD_TAG_SPELLING.finditer(source.code, *found.span)
    return [
        *_widen_comment(source, found),
        _add_parameter(source, found, _PARAMETER),
        Edit(*found.name_span, policy.name.encode()),
        *(Edit(*tag.span(), _PARAMETER.encode()) for tag in tags),
        *(respell(source.data, span, base, _PARAMETER) for base, span in bases),
        Edit(end, end, newline * 2 + alias),
    ]


def _add_parameter(source: Source, found: Declaration, name: str) -> Edit:
    if found.parameters:
        start = source.code.index(b"<", found.span.start) + 1
        gap = "" if source.data[start : start + 1].isspace() else " "
        return Edit(start, start, f"class {name},{gap}".encode())
    head = f"template <class {name}>".encode()
    if found.parameters is None:
        return Edit(found.span.start, found.span.start, head + newline_of(source.data))
    return Edit(found.span.start, source.code.index(b">", found.span.start) + 1, head)


def _widen_comment(source: Source, found: Declaration) -> list[Edit]:
    """`// For AtlasA2, ...` above the policy would no longer be true."""
    end = source.data.rfind(b"\n", 0, found.span.start)
    start = source.data.rfind(b"\n", 0, max(end, 0)) + 1
    tag = re.compile(rb"//.*?\b%s\b" % OLD_TAG.encode()).match(source.data, start, max(end, 0))
    return [Edit(tag.end(), tag.end(), f" and {NEW_TAG}".encode())] if tag else []


def _end_of_line(data: bytes, offset: int) -> int:
    return offset + len(re.split(rb"\r?\n", data[offset:], maxsplit=1)[0])
