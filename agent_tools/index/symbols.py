"""The table of the library's symbols: layers, architectures, and what a written type refers to."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import TYPE_CHECKING

from agent_tools.cpp.architectures import ARCH_OF_TAG, ARCHS, common_archs
from agent_tools.cpp.model import CLASS_KINDS, Declaration
from agent_tools.cpp.templates.evaluation import Evaluator
from agent_tools.cpp.templates.matching import UNKNOWN
from agent_tools.cpp.templates.scopes import TOP_LEVEL, Scope
from agent_tools.cpp.type_names import TypeName
from agent_tools.index.model import Symbol, is_named
from agent_tools.project.layouts import HEADERS, PLAIN, TITLES

if TYPE_CHECKING:
    from agent_tools.index.includes import IncludeGraph
    from agent_tools.project.checkout import Checkout

_LAYER_OF_FOLDER = ("epilogue", "device", "kernel", "block", "tile", "layout", "arch")
_WORD = re.compile(r"[A-Za-z_]\w*")
_DEEPEST_POLICY_CHAIN = 8
_ARCH_TEST = r"\(?std::is_same_v<ArchTag_?, [\w:]+>\)?"
_ARCH_ASSERTION = re.compile(rf"{_ARCH_TEST}(?: \|\| {_ARCH_TEST})*(?: && [^|]*)?")
_TESTED_TRAIT = re.compile(r"(\w+)<[^<>]*>::value")


def _library_and_layer(checkout: Checkout, path: str) -> tuple[str, str]:
    """A library that we do not know is taken to sort its headers as CATLASS does."""
    *folders, file = (checkout.header_name(path) or path).split("/")
    library = TITLES.get(folders[0], folders[0]) if folders else HEADERS
    if not folders or (folders[0] not in TITLES and checkout.owner(path).layout != PLAIN):
        return library, "Utility"
    if "policy" in folders or "policy" in file:
        return library, "Policy"
    if "block" in folders and ("swizzle" in file or "scheduler" in file):
        return library, "Scheduler"
    if library == "TLA" and file.startswith(("layout", "tensor")):
        return library, "Layout"
    return library, next((name.title() for name in _LAYER_OF_FOLDER if name in folders), "Utility")


class SymbolTable:
    def __init__(self, symbols: Iterable[Symbol]) -> None:
        self.symbols = list(symbols)
        self.by_name: dict[str, list[Symbol]] = defaultdict(list)
        for symbol in self.symbols:
            self.by_name[symbol.name].append(symbol)
        self._types: dict[str | None, Types] = {}

    def named(self, written: str, namespaces: Iterable[str] = ()) -> list[Symbol]:
        """The symbols that a name can mean. Where namespaces differ, those in `namespaces` win."""
        candidates = self._bearing(written.rpartition("::")[2])
        if "::" in written:
            candidates = [symbol for symbol in candidates if is_named(symbol.qualified_name, written)]
        if len(candidates) > 1 and namespaces:
            spellings = tuple(f"::{written}" if not space else f"::{space}::{written}" for space in namespaces)
            return [symbol for symbol in candidates if f"::{symbol.qualified_name}".endswith(spellings)] or candidates
        return candidates

    def _bearing(self, name: str) -> list[Symbol]:
        return self.by_name.get(name, [])

    def primary(self, written: str, namespaces: Iterable[str] = ()) -> Symbol | None:
        types = [
            symbol
            for symbol in self.named(written, namespaces)
            if symbol.declaration.kind in (*CLASS_KINDS, "alias") and not symbol.declaration.is_specialization
        ]
        return max(types, key=lambda symbol: symbol.declaration.body is not None, default=None)

    def types(self, arch: str | None = None) -> Types:
        if arch not in self._types:
            self._types[arch] = Types(self, arch)
        return self._types[arch]

    def unaliased(self, written: str, user: Declaration = TOP_LEVEL) -> TypeName:
        """What a type means in a declaration, whatever its template arguments."""
        types, unknown = self.types(), {parameter.name: UNKNOWN for parameter in user.parameters or ()}
        return types.evaluate(written, types.scope_of(Symbol(user, "", "", ""), unknown))

    def policies_in(self, text: str) -> tuple[str, ...]:
        """The policies that a specialization's arguments name, themselves or through a trait that they test."""
        words = _WORD.findall(text)
        for trait in _TESTED_TRAIT.findall(text):
            cases = [symbol.declaration.label for symbol in self.named(trait) if symbol.declaration.is_specialization]
            words += _WORD.findall(" ".join(cases))
        return tuple(dict.fromkeys(word for word in words if (named := self.primary(word)) and named.layer == "Policy"))

    def policy_names(self, policy: str) -> set[str]:
        """A policy, its bases and the schedule tag that it stands for."""
        types, instance = self.types(), self.unaliased(f"{policy}<>")
        bases = [heir for heir, _ in types.lineage(instance, types.file_scope(""), 0)]
        return {policy, *(found.base_name for found in (*bases, self.unaliased(f"{policy}<>::ScheduleType")))}

    def pinned_archs(self, symbol: Symbol, depth: int = 0) -> tuple[str, ...]:
        """The architectures that a declaration ties itself to by a tag or a policy."""
        found = symbol.declaration
        if found.name in ARCH_OF_TAG:
            return (ARCH_OF_TAG[found.name],)
        tag = found.member("ArchTag")
        ties = [*(found.arguments or ()), *found.bases, tag.value if tag else None]
        ties += [condition for condition in found.assertions if _ARCH_ASSERTION.fullmatch(condition.text)]
        if found.kind == "alias":
            ties.append(found.value)
        own = {parameter.name for parameter in found.parameters or ()}
        archs: set[str] = set()
        for word in {word for tie in ties if tie for word in _WORD.findall(tie.text)} - own - {found.name}:
            other = self.primary(word)
            if word in ARCH_OF_TAG:
                archs.add(ARCH_OF_TAG[word])
            elif other and other.layer == "Policy" and depth < _DEEPEST_POLICY_CHAIN:
                pinned = self.pinned_archs(other, depth + 1)
                archs.update(pinned if pinned != ARCHS else ())
        return tuple(sorted(archs)) or ARCHS


class TableOnDemand(SymbolTable):
    """Its `symbols` stay empty."""

    def __init__(self, find: Callable[[str], list[Symbol]]) -> None:
        super().__init__(())
        self._find = cache(find)

    def _bearing(self, name: str) -> list[Symbol]:
        return self._find(name)


class Types(Evaluator[Symbol]):
    """The evaluator over a table."""

    def __init__(self, table: SymbolTable, arch: str | None) -> None:
        super().__init__(arch)
        self.table = table
        self._files: dict[str, Symbol] = {}
        self._namespaces: dict[str, Iterable[str]] = {}

    def named(self, written: str, user: Symbol) -> list[Symbol]:
        return self.table.named(written, self._namespaces.get(user.path, ()))

    def file_scope(self, path: str, namespaces: Iterable[str] = ()) -> Scope[Symbol]:
        """The top level of a file outside the library, which opens or uses some namespaces."""
        self._namespaces[path] = namespaces
        return self.scope_of(self._files.setdefault(path, Symbol(TOP_LEVEL, path, "", "")))

    def select(self, written: TypeName, scope: Scope[Symbol]) -> Symbol | None:
        """The specialization that an instance is known to select, or else the template or alias that it names."""
        template = self.find(written.name, scope.symbol)
        if template is None or template.declaration.kind == "alias" or not self.specializations(template):
            return template
        inside = self.instantiate(self.evaluate(str(written._replace(suffix="")), scope), scope, 0)
        return inside.symbol if inside else template


def build_table(headers: Mapping[str, tuple[Declaration, ...]], graph: IncludeGraph) -> SymbolTable:
    everything = [(path, found) for path, declarations in headers.items() for found in declarations]
    # A library runs only where it has a tag; a header that is tied to another architecture stays so.
    tagged = {ARCH_OF_TAG[found.name] for _, found in everything if found.name in ARCH_OF_TAG} or ARCHS
    header_archs = {path: common_archs(archs, tagged) or archs for path, archs in graph.archs().items()}
    classes = {found.qualified_name for _, found in everything if found.kind in CLASS_KINDS and found.body}
    places = {path: _library_and_layer(graph.checkout, path) for path in headers}
    table = SymbolTable(
        Symbol(found, path, *places[path], common_archs(found.archs, header_archs[path]))
        for path, found in everything
        if not _repeats_a_class(found, classes)
    )
    for symbol in table.symbols:
        symbol.archs = common_archs(symbol.compiled_archs, table.pinned_archs(symbol))
        symbol.policies = table.policies_in(" ".join(argument.text for argument in symbol.declaration.arguments or ()))
        for policy in (policy for name in symbol.policies for policy in table.named(name)):
            if symbol.layer != "Policy" and symbol.declaration.member("operator()"):
                policy.selects.append(f"{symbol.name} {symbol.path}:{symbol.line}")
        symbol.included = _header_to_include(symbol, table, graph)
        symbol.include = graph.checkout.header_name(symbol.included) or symbol.included
    for alias in table.symbols:
        if alias.layer == "Policy" and alias.declaration.kind == "alias":
            target = table.primary(table.unaliased(f"{alias.qualified_name}<>").name)
            alias.selects = alias.selects or (target.selects if target else [])
    return table


def _repeats_a_class(found: Declaration, classes: set[str]) -> bool:
    """A member defined outside its class, or a forward declaration."""
    if found.kind in CLASS_KINDS:
        return found.body is None and not found.is_specialization and found.qualified_name in classes
    return found.scope in classes


def _header_to_include(symbol: Symbol, table: SymbolTable, graph: IncludeGraph) -> str:
    """The aggregator where there is one: the headers behind it lean on what it declares."""
    header = symbol.path
    primary = table.primary(symbol.qualified_name) if symbol.declaration.is_specialization else None
    if primary and header in graph.included[primary.path]:
        header = primary.path
    file = header.rpartition("/")[2]
    gates = [gate for gate in graph.gates(header) if gate.endswith(f"/{file}")] or graph.gates(header)
    return min(gates, default=header)
