"""What stands between one example and Ascend 950, found without a compiler."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Literal

from agent_tools.cpp.model import Span
from agent_tools.cpp.templates.scopes import Scope
from agent_tools.cpp.type_names import TypeName
from agent_tools.index.model import Symbol
from agent_tools.migration.analysis.hazards import Hazard, find_hazards
from agent_tools.migration.analysis.instantiation import Instantiation, Unmatched
from agent_tools.migration.analysis.library import EXAMPLE_LAYER, NEW_ARCH, NEW_TAG, Library, is_tile, mentions, place
from agent_tools.migration.analysis.missing import Missing, describe
from agent_tools.migration.analysis.portability import why_by_hand
from agent_tools.migration.rewrite import guards
from agent_tools.migration.rewrite.header_work import HeaderWork
from agent_tools.migration.rewrite.includes import lost_includes
from agent_tools.migration.rewrite.policies import Policies, Policy
from agent_tools.migration.rewrite.ports import Port, home_of
from agent_tools.project.model import Example
from agent_tools.workspace.tree import is_inside

Route = Literal["retarget", "unblock", "reimplement", "redesign"]
_TEMPLATE_USE = re.compile(rb"(?<![\w:.])((?:\w+::)*[A-Z]\w*)\s*<")
_TYPE_NAME = re.compile(rb"(?<![\w:.])[A-Z]\w*")


class Assessment:
    def __init__(self, library: Library, policies: Policies, example: Example, *, keeps_blocks: bool = True) -> None:
        """Without `keeps_blocks`, a policy is left to select whichever block Ascend 950 has for it."""
        self.library = library
        self.policies = policies
        self.example = example
        self.types = Instantiation(library, example, keeps_blocks=keeps_blocks and example.only_arch != NEW_ARCH)
        self.hazards = find_hazards(self.types)
        self.work = HeaderWork()
        self.stand_ins: dict[str, Policy] = {}  # for the A2 policies that the example names
        self.missing: list[Missing] = []
        self._reached = list({id(scope.symbol): scope.symbol for scope in self.types.reached}.values())
        self._includers = library.include_chains(example.sources)
        self._admitted: set[int] = set()
        for unmatched in self.types.unmatched:
            self._derive(unmatched)
        self._relay()
        self.work.kept = self.types.kept
        for path in example.sources:
            for old, _ in policies.named_in(library.source(path).code):
                if old.name not in self.stand_ins:
                    self.stand_ins[old.name] = self._stand_in(old)
        for scope in self.types.reached:
            self._open_inner_policies(scope)
        for symbol in self._reached:
            self._admit(symbol, place(symbol))
        for owner, member in self.types.guarded_members.values():
            if guards.can_lift(library.source(owner.path), member.span.start):
                self.work.lifted[owner.path, member.span] = f"{owner.name}::{member.name}"

    def learn(self, missing: Iterable[Missing]) -> bool:
        """Takes in tiles that only the compiler found to be missing. Says whether there is now more to edit."""
        known, ports = len(self.types.unmatched), len(self.work.ports)
        scope = self.types.file_scope(self.example.folder)
        for one in missing:
            self.types.instantiate(self.types.evaluate(one.component, scope), scope, 0)
            self.hazards = find_hazards(self.types)
            for unmatched in self.types.unmatched[known:]:
                self._derive(unmatched._replace(needed_at=one.needed_at))
            known = len(self.types.unmatched)
        return len(self.work.ports) > ports

    def with_effect(self, effect: str) -> list[Hazard]:
        return [hazard for hazard in self.hazards if hazard.effect == effect]

    @property
    def route(self) -> Route:
        if self.with_effect("refuses"):
            return "redesign"
        if self.missing or self.types.displaced or self.with_effect("blocks"):
            return "reimplement"
        return "unblock" if self.work.steps() else "retarget"

    def outside(self) -> list[str]:
        """The headers that need edits and lie outside the repository."""
        return sorted(path for path in self.work.paths() if not is_inside(path, "."))

    def _miss(self, missing: Missing) -> None:
        if all(missing.component != known.component for known in self.missing):
            self.missing.append(missing)

    def _derive(self, unmatched: Unmatched) -> None:
        """Makes the missing tile from A2's, or else its skeleton."""
        original = unmatched.original
        if not (original and is_tile(original)):
            self._miss(describe(self.library, *unmatched))
            return
        port = Port(original, home_of(self.library, original))
        if why := why_by_hand(self.library, original, self.hazards):
            missing = describe(self.library, *unmatched)
            missing.why, missing.skeleton = why, port.home
            missing.tile_check = f"cann-skills tile check {port.home} --arch {NEW_ARCH}"
            port = port._replace(notes=missing.notes())
            self._miss(missing)
        self._port(port)

    def _port(self, port: Port) -> None:
        """With what it needs from headers that stay Atlas A2's alone, such as its primary template."""
        symbol = port.symbol
        if place(symbol) in self.work.ports:
            return
        self.work.ports[place(symbol)] = port
        for word in dict.fromkeys(_TYPE_NAME.findall(self.library.source(symbol.path).code, *symbol.declaration.span)):
            named = self.types.find(word.decode(), symbol)
            if named and not self.library.can_serve(named):
                is_helper = named.qualified_name != symbol.qualified_name
                cases = [case for case in self.types.specializations(named) if is_helper and case.path == named.path]
                for needed in (named, *cases):
                    self._port(Port(needed, home_of(self.library, needed)))

    def _relay(self) -> None:
        self.work.relaid = self.types.relaid
        if selector := self.types.selector:
            for path, _ in self.work.relaid:
                if selector.symbol.path not in (path, *self.library.include_chains([path])):
                    self.work.includes[path] = [selector.symbol.include]

    def _open_inner_policies(self, scope: Scope[Symbol]) -> None:
        """A kernel that takes the architecture may still choose A2's policy for a block that it builds itself."""
        symbol = scope.symbol
        if symbol.layer != "Kernel" or place(symbol) in self.work.specializations:
            return
        for alias in (found for found in scope.declaration.members if found.kind == "alias" and found.value):
            for old, span in self.policies.named_in(self.library.source(symbol.path).code, alias.span):
                if self.types.evaluate("ArchTag", scope, span.start).base_name == NEW_TAG:
                    self._stand_in(old, on_a2_too=True)
                    self.work.inner_policies[symbol.path, span] = old.name

    def _stand_in(self, old: Symbol, *, on_a2_too: bool = False) -> Policy:
        """With `on_a2_too`, the stand-in has to be the very same type on Atlas A2."""
        templates = {symbol.qualified_name for symbol in self._reached if mentions(symbol.declaration, old.name)}
        families = [self.library.table.named(name) for name in sorted(templates)]
        existing = self.policies.as_it_is(old)
        if existing and not existing.is_alias and not on_a2_too:
            takers = [[found for found in family if mentions(found.declaration, existing.name)] for family in families]
            if all(any(NEW_ARCH in found.compiled_archs for found in taker) for taker in takers):
                return existing
        # All of a template's specializations for the policy, or the choice among them would become ambiguous.
        for symbol in (found for family in families for found in family if mentions(found.declaration, old.name)):
            self.work.specializations[place(symbol)] = symbol
            self._generalise_named(symbol, symbol.declaration.span.start)
        return self._generalise(old)

    def _generalise(self, old: Symbol) -> Policy:
        if old.name not in self.work.policies:
            self.work.policies[old.name] = self.policies.generalised(old)
            if old.declaration.kind != "alias":
                self._generalise_named(old, old.declaration.name_span.end)
        return self.work.policies[old.name]

    def _generalise_named(self, symbol: Symbol, start: int) -> None:
        code = self.library.source(symbol.path).code
        for old, _ in self.policies.named_in(code, Span(start, symbol.declaration.span.end)):
            self._generalise(old)

    def _admit(self, symbol: Symbol, needed_at: str) -> None:
        """Lets Ascend 950 compile a symbol, and the templates that it names."""
        if id(symbol) in self._admitted:
            return
        self._admitted.add(id(symbol))
        is_shut_out = NEW_ARCH not in symbol.compiled_archs
        is_copied = place(symbol) in self.work.ports and not self.library.can_serve(symbol)
        is_copied |= place(symbol) in self.work.kept
        if is_shut_out and not is_copied and not self._lift_guards(symbol):
            if all(unmatched.instance.name != symbol.qualified_name for unmatched in self.types.unmatched):
                self._miss(describe(self.library, TypeName(symbol.qualified_name), needed_at, symbol))
        elif is_shut_out or symbol.layer == EXAMPLE_LAYER:
            source = self.library.source(symbol.path)
            for match in _TEMPLATE_USE.finditer(source.code, *symbol.declaration.span):
                if named := self.types.find(match[1].decode(), symbol):
                    self._admit(named, f"{symbol.path}:{source.line(match.start())}")

    def _lift_guards(self, symbol: Symbol) -> bool:
        found = symbol.declaration
        in_the_way = {(symbol.path, found.span): found.name} if NEW_ARCH not in found.archs else {}
        opened: dict[str, tuple[str, int]] = {}
        header = symbol.path
        while includer := self._includers.get(header):
            lines = self.library.source(includer).includes
            ways = [line for line in lines if self.library.included(includer, line.target) == header]
            if ways and all(NEW_ARCH not in line.archs for line in ways):
                in_the_way[includer, ways[0].span] = ways[0].target
                opened[header] = includer, ways[0].span.start
            header = includer
        liftable = all(guards.can_lift(self.library.source(path), span.start) for path, span in in_the_way)
        if not (liftable and self.library.can_serve(symbol)):
            return False
        self.work.lifted |= in_the_way
        for header, (includer, offset) in opened.items():
            if lost := lost_includes(self.library, header, includer, offset):
                self.work.includes[header] = lost
        for neighbour in self.library.table.symbols:
            if neighbour.path in opened and NEW_ARCH in neighbour.declaration.archs:
                self._admit(neighbour, place(neighbour))
        return True
