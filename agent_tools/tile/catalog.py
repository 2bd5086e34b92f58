"""Finds the components that a user means, and what their results depend on."""

from __future__ import annotations

import re
from functools import cache, cached_property

from agent_tools.cpp.architectures import required_arch
from agent_tools.cpp.model import Source
from agent_tools.cpp.reader import read_source
from agent_tools.cpp.type_names import parse_type
from agent_tools.index.library import near_names, open_index
from agent_tools.project.includes import resolve
from agent_tools.project.layouts import TILE_CALL_TYPES, TILE_FOUNDATIONS, VENDOR_FOLDERS
from agent_tools.tile.components import Component, find_components
from agent_tools.tile.recognition import sort_out
from agent_tools.tile.reports import Skipped
from agent_tools.tile.settings import stated_in
from agent_tools.workspace.cache import digest
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo


def _is_own(path: str) -> bool:
    return not path.startswith("/") and {"..", *VENDOR_FOLDERS}.isdisjoint(path.split("/"))


class Catalog:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._index = open_index(repo)
        self.checkout = self._index.checkout
        self.symbols = self._index.symbols()
        self.read = cache(lambda path: read_source(repo.read(path) or b""))
        copies, computing, others = sort_out(self._index.table.symbols, self.read)
        self.components = find_components(copies, computing, self._index.table, self.read)
        self.stated = stated_in(repo)
        for component in self.components:
            component.stated = self.stated
        taken = {id(component.symbol) for component in self.components}
        names = {component.symbol.name for component in self.components}
        for heir in (symbol for symbol in copies if id(symbol) not in taken):
            if any(parse_type(base.text).base_name in names for base in heir.declaration.bases):
                others.append((heir, "its base matches no specialization"))
        self._skipped = [Skipped(symbol.name, symbol.path, symbol.line, reason) for symbol, reason in others]
        if not self.components:
            raise UserError(f"{repo.root} has no tiles under include/; run this in a CATLASS checkout")
        self.archs = sorted({arch for component in self.components for arch in component.symbol.archs})
        self._shared_digest = cache(lambda path: self._shared_part(path, repo.read(path) or b""))

    def select(self, typed: str | None, arch: str | None) -> list[Component]:
        wanted = required_arch(arch)
        found = self._own() if typed is None else self._named(typed)
        if not (found := [component for component in found if not wanted or wanted in component.symbol.archs]):
            raise UserError(f"no such tile exists on {wanted}; leave out --arch")
        return found

    def _own(self) -> list[Component]:
        """Without the tiles of the libraries that the checkout uses, unless it has no others."""
        return [component for component in self.components if _is_own(component.path)] or self.components

    def skipped(self, typed: str | None, commit: str | None = None) -> list[Skipped]:
        """The tile code that a choice takes in, and that is not checked."""
        changed = set(self.repo.changed_since(commit)) if commit else None
        found = [one for one in self._skipped if changed is None or one.path in changed]
        if typed is None:
            return [one for one in found if _is_own(one.path)]
        path = self.repo.relative(typed)
        return [one for one in found if one.name == typed or path == "." or f"/{path}/" in f"/{one.path}/"]

    def _named(self, typed: str) -> list[Component]:
        """A full name, some of a name's dotted words, a header or folder, or HEADER:LINE."""
        exact = [component for component in self.components if component.name == typed]
        words = {word.lower() for word in re.split(r"\.|::", typed)} - {"catlass", "tile", "gemm"}
        found = exact or [
            c for c in self.components if words and words <= {*c.name.lower().split("."), c.route.lower()}
        ]
        if found := found or self._at(typed):
            return found
        for other in self.skipped(typed):
            raise UserError(f"{other.name} ({other.path}:{other.line}) is not checked: {other.reason}")
        names = sorted({name for component in self.components for name in (component.name, component.symbol.name)})
        hint = f"did you mean {' or '.join(near)}?" if (near := near_names(typed, names, 2)) else "see `tile list`"
        raise UserError(f"no tile is called '{typed}'; {hint}")

    def _at(self, typed: str) -> list[Component]:
        place = re.fullmatch(r"(.+?)(?::(\d{1,9}))?", typed)
        if not place:
            return []
        path = self.repo.relative(place[1])
        found = [c for c in self.components if path == "." or f"/{path}/" in f"/{c.path}/"]
        if place[2]:
            spans = {c: [c.source.line(offset) for offset in c.declaration.span] for c in found}
            return [component for component, (first, last) in spans.items() if first <= int(place[2]) <= last]
        return found

    def includes(self, components: list[Component]) -> list[str]:
        texts = [c.text for c in components if c.computes or "Conv" in c.declaration.scope]
        named = (header for type_, header in TILE_CALL_TYPES.items() if any(type_ in text for text in texts))
        present = [name for name in (*TILE_FOUNDATIONS, *named) if self._header(name)]
        return list(dict.fromkeys([*present, *(component.symbol.include for component in components)]))

    def headers_of(self, component: Component) -> list[str]:
        pending = [path for name in self.includes([component]) if (path := self._header(name))]
        seen = {component.path}
        pending += self._graph.get(component.path, ())
        while pending:
            if (path := pending.pop()) not in seen:
                seen.add(path)
                pending += self._graph.get(path, ())
        return sorted(seen)

    def fingerprint(self, component: Component) -> str:
        """Changes with anything in the checkout that bears on a result, but not with another copy's body."""
        own = [f"{c.path}:{c.symbol.line}:{c.text}" for c in (component, *component.workers)]
        rivals = [c.declaration.label for c in self.components if c.symbol.name == component.symbol.name]
        return digest(repr(self.stated), *own, *rivals, *map(self._shared_digest, self.headers_of(component)))

    def changed_since(self, commit: str, components: list[Component]) -> list[Component]:
        changed = set(self.repo.changed_since(commit))
        old = cache(lambda path: (self.repo.blob(f"{commit}:{path}") or b"").replace(b"\r\n", b"\n"))
        shared_changed = cache(lambda path: self._shared_part(path, old(path)) != self._shared_digest(path))

        def differs(component: Component) -> bool:
            own = (c for c in (component, *component.workers) if c.path in changed)
            if any(c.source.data[slice(*c.declaration.span)].replace(b"\r\n", b"\n") not in old(c.path) for c in own):
                return True
            return any(map(shared_changed, changed.intersection(self.headers_of(component))))

        return list(filter(differs, components))

    def _header(self, name: str) -> str | None:
        return resolve("", name, self.checkout.header_dirs, self.checkout.tree.is_file, angled=True)

    @cached_property
    def _graph(self) -> dict[str, list[str]]:
        return self._index.includes()

    def _shared_part(self, path: str, data: bytes) -> str:
        names = {component.symbol.name for component in self.components if component.path == path}
        if names:
            source: Source = self.read(path) if self.read(path).data == data else read_source(data)
            copies = (found for found in source.declarations if found.name in names and found.is_specialization)
            data = re.sub(rb"(?m)^\s*//.*", b"", splice(data, (Edit(*found.span, b"") for found in copies)))
        return digest(*data.split())
