"""`index show` and `index list`."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from agent_tools.cpp.model import CLASS_KINDS, Declaration
from agent_tools.index.library import Index, near_names
from agent_tools.index.model import LAYERS, Part, Stack, Symbol
from agent_tools.index.reports import (
    Described,
    Listed,
    Shown,
    ShownExample,
    StackSummary,
    SymbolList,
    TemplateParameter,
)
from agent_tools.workspace.errors import UserError

if TYPE_CHECKING:
    from agent_tools.project.model import Example

_FEW = 4
_NOISE = re.compile(r"\b(?:CATLASS_(?:HOST_)?DEVICE|__aicore__|__forceinline__|inline) ")


def resolve_name(index: Index, typed: str, arch: str | None = None) -> list[Symbol]:
    """`Name<words>` keeps the specializations whose arguments or policies hold those words."""
    name, _, arguments = typed.strip().partition("<")
    name = name.strip()
    symbols = index.find(name) or index.find_by_label(re.sub(r"^.*/|\.h(pp)?$", "", name))
    symbols = [symbol for symbol in symbols if not arch or arch in symbol.archs]
    if wanted := set(re.findall(r"\w+(?!\w|::)", arguments)):

        def shared(symbol: Symbol) -> int:
            return len(wanted & {*re.findall(r"\w+", symbol.declaration.label), *symbol.policies})

        most = max(map(shared, symbols), default=0)
        symbols = [symbol for symbol in symbols if shared(symbol) == most]
    sizes = Counter(symbol.qualified_name for symbol in symbols)
    return sorted(symbols, key=lambda s: (-sizes[s.qualified_name], s.qualified_name, s.declaration.is_specialization))


def show(index: Index, typed: str, arch: str | None, full: bool) -> Shown:
    symbols = resolve_name(index, typed, arch)
    if not symbols and (example := index.find_example(typed)):
        return Shown([], [_shown_example(index, example)], [], "")
    symbols = symbols or _members(index, typed, arch)
    if symbols:
        brief = not full and len(symbols) > _FEW
        said: set[str] = set()
        described = [_described(symbol, said, brief, full) for symbol in symbols]
        has_more = brief and any(symbol.declaration.is_specialization for symbol in symbols)
        note = f"For a specialization's members, show '{symbols[0].name}<WORDS OF ITS ARGUMENTS>'." * has_more
        return Shown(described, [], [], note)
    if arch and resolve_name(index, typed):
        return Shown([], [], [], f"{typed} exists, but not on {arch}.")
    known = index.names() + [example.name for example in index.examples()]
    near = near_names(typed.partition("<")[0].rpartition("::")[2], known)
    advice = f"Did you mean {', '.join(near)}?" if near else "Try `cann-skills index search`."
    return Shown([], [], near, f"No symbol or example is named {typed}. {advice}")


def _members(index: Index, typed: str, arch: str | None) -> list[Symbol]:
    owner, _, name = typed.rpartition("::")
    return [
        Symbol(member, found.path, found.library, found.layer, archs=found.archs, include=found.include)
        for found in (index.find(owner) if owner else index.find_by_label(f".{name}"))
        for member in found.declaration.members
        if member.name == name and (not arch or arch in found.archs)
    ]


def _described(symbol: Symbol, said: set[str], brief: bool, full: bool) -> Described:
    def unsaid(paths: Sequence[str]) -> list[str]:
        fresh = [path for path in paths if full or f"{symbol.qualified_name} {path}" not in said]
        said.update(f"{symbol.qualified_name} {path}" for path in fresh)
        return fresh

    found = symbol.declaration
    described = Described(**vars(Listed.of(symbol)), include=symbol.include, signature=_NOISE.sub("", found.signature))
    described.docs = unsaid(symbol.docs)
    described.selects = symbol.selects
    described.examples = symbol.examples if found.is_specialization else unsaid(symbol.examples)
    described.tests, described.headers = unsaid(symbol.tests), unsaid(symbol.headers)
    if brief and found.is_specialization:
        described.signature = described.title
        return described
    described.comment = found.comment if full else found.comment[:160]
    described.parameters = [TemplateParameter(*parameter[:3]) for parameter in found.parameters or ()]
    described.members = [member_line(member) for member in found.members if full or member.access == "public"]
    if not full and len(described.members) > 12:
        described.members = _condensed(found)
    return described


def member_line(member: Declaration) -> str:
    line = _NOISE.sub("", member.signature)
    if member.kind in (*CLASS_KINDS, "enum"):
        fields = [inner.signature for inner in member.members if inner.kind == "variable"]
        return f"{line} {{ {(', ' if member.kind == 'enum' else '; ').join(fields)} }}"
    return line


def _condensed(found: Declaration) -> list[str]:
    """Aliases and constants by name alone; calls and nested types in full."""
    public = [member for member in found.members if member.access == "public"]
    lines = []
    for kind, title in (("alias", "types"), ("variable", "values")):
        if names := [member.name for member in public if member.kind == kind]:
            lines.append(f"{title}: {', '.join(names)}")
    return lines + [member_line(member) for member in public if member.kind not in ("alias", "variable")]


def summarize(stack: Stack) -> StackSummary:
    roles: dict[str, Sequence[Part | None]] = {
        "device": [stack.device],
        "kernel": [stack.kernel],
        "block": stack.blocks,
        "policy": [stack.policy],
        "scheduler": [stack.scheduler],
        "epilogue": stack.epilogues,
    }
    parts = {}
    for role, listed in roles.items():
        names = [
            part.type if role in ("policy", "scheduler") else f"{part.name} ({part.path or 'its own'})"
            for part in listed
            if part
        ]
        if names:
            parts[role] = ", ".join(dict.fromkeys(names))
    return StackSummary(stack.path, stack.line, parts, stack.tiles, stack.dtypes, stack.layouts)


def _shown_example(index: Index, example: "Example") -> ShownExample:
    stacks = [summarize(stack) for stack in index.stacks(example)]
    return ShownExample(example.name, example.folder, example.only_arch, list(example.pages), stacks)


def list_symbols(
    index: Index, layer: str | None, arch: str | None, library: str | None, kind: str | None
) -> SymbolList:
    if not (libraries := index.libraries()):
        raise UserError("this repository has no C++ headers under include/; `index search` works without them")
    layers = _chosen("layer", layer, LAYERS)
    kinds = (*CLASS_KINDS, "enum") if kind == "type" else (kind,)
    return SymbolList(
        [
            symbol
            for symbol in index.listed(_chosen("library", library, libraries), layers)
            if (not arch or arch in symbol.archs) and (symbol.kind in kinds if kind else symbol.kind != "variable")
        ]
    )


def _chosen(title: str, typed: str | None, known: Sequence[str]) -> list[str]:
    if chosen := [name for name in known if not typed or name.lower() == typed.lower()]:
        return chosen
    raise UserError(f"'{typed}' is no {title} here; give one of {', '.join(known)}")
