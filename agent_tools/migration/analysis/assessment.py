"""What stands between one example and Ascend 950, found without a compiler."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from agent_tools.cpp.model import Span
from agent_tools.cpp.type_names import TypeName
from agent_tools.index.model import Symbol
from agent_tools.migration.analysis.hazards import Hazard, find_hazards
from agent_tools.migration.analysis.instantiation import Instantiation, Unmatched
from agent_tools.migration.analysis.library import EXAMPLE_LAYER, NEW_ARCH, Library, is_tile, mentions, place
from agent_tools.migration.analysis.missing import Missing, describe
from agent_tools.migration.analysis.portability import why_by_hand
from agent_tools.migration.rewrite import guards
from agent_tools.migration.rewrite.includes import add_includes, lost_includes
from agent_tools.migration.rewrite.l0a_layout import Relaid, find_selector, relay
from agent_tools.migration.rewrite.policies import Policies, Policy, generalise, open_specialization
from agent_tools.migration.rewrite.ports import Port, home_of, port_edits
from agent_tools.project.model import Example
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.tree import is_inside

Route = Literal["retarget", "unblock", "reimplement", "redesign"]
_TEMPLATE_USE = re.compile(rb"(?<![\w:.])((?:\w+::)*[A-Z]\w*)\s*<")
_TYPE_NAME = re.compile(rb"(?<![\w:.])[A-Z]\w*")


@dataclass
class HeaderWork:
    """Edits to shared headers, described so that the work for several examples can be joined."""

    policies: dict[str, Policy] = field(default_factory=dict)
    specializations: dict[str, Symbol] = field(default_factory=dict)  # by place
    lifted: dict[tuple[str, Span], str] = field(default_factory=dict)  # what comes out of a guard, and its name
    includes: dict[str, list[str]] = field(default_factory=dict)  # what a header has to include from now on
    ports: dict[str, Port] = field(default_factory=dict)  # by the place of A2's version
    relaid: dict[tuple[str, Span], Relaid] = field(default_factory=dict)

    @classmethod
    def joined(cls, parts: Iterable[HeaderWork]) -> HeaderWork:
        whole = cls()
        for part in parts:
            whole.policies |= part.policies
            whole.specializations |= part.specializations
            whole.lifted |= part.lifted
            whole.includes |= part.includes
            whole.ports |= part.ports
            whole.relaid |= part.relaid
        return whole

    def without_skeletons(self) -> HeaderWork:
        return replace(self, ports={where: port for where, port in self.ports.items() if not port.notes})

    def steps(self) -> list[str]:
        relaid = self.relaid.items()
        return [
            *(f"generalise {old} to {new.name}<ArchTag>" for old, new in self.policies.items() if not new.is_alias),
            *(f"let {symbol.name} take it ({where})" for where, symbol in self.specializations.items()),
            *(f"lift the guard from {name} ({path})" for (path, _), name in self.lifted.items()),
            *(f"include {', '.join(targets)} in {path}" for path, targets in self.includes.items()),
            *(f"take L0A's layout from the architecture in {one.owner.name} ({path})" for (path, _), one in relaid),
            *(port.step() for port in self.ports.values()),
        ]

    def edited(self, library: Library, policies: Policies) -> dict[str, bytes]:
        def uses(symbol: Symbol, start: int) -> list[tuple[Policy, Span]]:
            within = Span(start, symbol.declaration.span.end)
            named = policies.named_in(library.source(symbol.path).code, within)
            return [(self.policies[old.name], span) for old, span in named]

        edits = self._tile_edits(library)
        for path in {path for path, _ in self.lifted}:
            edits[path] += guards.lift(library.source(path), [span for file, span in self.lifted if file == path])
        for path, targets in self.includes.items():
            edits[path].append(add_includes(library.source(path), targets))
        for policy in self.policies.values():
            if not policy.is_alias:
                old = policy.old
                edits[old.path] += generalise(
                    library.source(old.path), policy, uses(old, old.declaration.name_span.end)
                )
        for symbol in self.specializations.values():
            found = symbol.declaration
            edits[symbol.path] += open_specialization(
                library.source(symbol.path), found, uses(symbol, found.span.start)
            )
        return {path: splice(library.read(path), listed) for path, listed in edits.items()}

    def _tile_edits(self, library: Library) -> dict[str, list[Edit]]:
        edits: dict[str, list[Edit]] = defaultdict(list)
        for path, edit in port_edits(library, self.ports.values()):
            edits[path].append(edit)
        if self.relaid and (selector := find_selector(library)):
            for (path, _), relaid in self.relaid.items():
                edits[path].append(relay(selector, relaid))
        return edits


class Assessment:
    def __init__(self, library: Library, policies: Policies, example: Example) -> None:
        self.library = library
        self.policies = policies
        self.example = example
        self.types = Instantiation(library, example)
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
        for path in example.sources:
            for old, _ in policies.named_in(library.source(path).code):
                if old.name not in self.stand_ins:
                    self.stand_ins[old.name] = self._stand_in(old)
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
        work = self.work
        edited = {
            *(path for path, _ in work.lifted),
            *work.includes,
            *(path for path, _ in work.relaid),
            *(port.home for port in work.ports.values()),
            *(one.path for one in work.specializations.values()),
        }
        edited |= {policy.old.path for policy in work.policies.values() if not policy.is_alias}
        return sorted(path for path in edited if not is_inside(path, "."))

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

    def _stand_in(self, old: Symbol) -> Policy:
        templates = {symbol.qualified_name for symbol in self._reached if mentions(symbol.declaration, old.name)}
        families = [self.library.table.named(name) for name in sorted(templates)]
        existing = self.policies.as_it_is(old)
        if existing and not existing.is_alias:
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
