"""The edits that migrations make to shared headers."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from agent_tools.cpp.model import Span
from agent_tools.index.model import Symbol
from agent_tools.migration.analysis.library import Library
from agent_tools.migration.rewrite import guards, kept_blocks
from agent_tools.migration.rewrite.includes import add_includes
from agent_tools.migration.rewrite.kept_blocks import KeptBlock
from agent_tools.migration.rewrite.l0a_layout import Relaid, find_selector, relay
from agent_tools.migration.rewrite.policies import Policies, Policy, generalise, open_specialization, respell
from agent_tools.migration.rewrite.ports import Port, port_edits
from agent_tools.workspace.changes import Edit, splice


@dataclass
class HeaderWork:
    """Edits to shared headers, described so that the work for several examples can be joined."""

    policies: dict[str, Policy] = field(default_factory=dict)
    specializations: dict[str, Symbol] = field(default_factory=dict)  # by place
    lifted: dict[tuple[str, Span], str] = field(default_factory=dict)  # what comes out of a guard, and its name
    includes: dict[str, list[str]] = field(default_factory=dict)  # what a header has to include from now on
    ports: dict[str, Port] = field(default_factory=dict)  # by the place of A2's version
    relaid: dict[tuple[str, Span], Relaid] = field(default_factory=dict)
    kept: dict[str, KeptBlock] = field(default_factory=dict)  # by the place of A2's block
    inner_policies: dict[tuple[str, Span], str] = field(default_factory=dict)  # A2's, where a class fixes one inside

    @classmethod
    def joined(cls, parts: Iterable[HeaderWork]) -> HeaderWork:
        whole = cls()
        for part in parts:
            whole.policies |= part.policies
            whole.specializations |= part.specializations
            whole.lifted |= part.lifted
            for path, targets in part.includes.items():
                whole.includes[path] = sorted({*whole.includes.get(path, ()), *targets})
            whole.ports |= part.ports
            whole.relaid |= part.relaid
            whole.kept |= part.kept
            whole.inner_policies |= part.inner_policies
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
            *(kept.step() for kept in self.kept.values()),
            *(f"let {name} follow the architecture in {path}" for (path, _), name in self.inner_policies.items()),
        ]

    def paths(self) -> set[str]:
        return {
            *(path for path, _ in (*self.lifted, *self.relaid, *self.inner_policies)),
            *self.includes,
            *(port.home for port in self.ports.values()),
            *(kept.home for kept in self.kept.values()),
            *(symbol.path for symbol in self.specializations.values()),
            *(policy.old.path for policy in self.policies.values() if not policy.is_alias),
        }

    def edited(self, library: Library, policies: Policies) -> dict[str, bytes]:
        def uses(symbol: Symbol, start: int) -> list[tuple[Policy, Span]]:
            within = Span(start, symbol.declaration.span.end)
            named = policies.named_in(library.source(symbol.path).code, within)
            return [(self.policies[old.name], span) for old, span in named]

        edits = self._component_edits(library)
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

    def _component_edits(self, library: Library) -> dict[str, list[Edit]]:
        edits: dict[str, list[Edit]] = defaultdict(list)
        for path, edit in port_edits(library, self.ports.values()):
            edits[path].append(edit)
        for kept in self.kept.values():
            if library.as_read(kept.home) is None:
                edits[kept.home].append(Edit(0, 0, kept_blocks.header(library, kept)))
        for (path, span), name in self.inner_policies.items():
            edits[path].append(respell(library.read(path), span, self.policies[name], "ArchTag"))
        if self.relaid and (selector := find_selector(library)):
            for (path, _), relaid in self.relaid.items():
                edits[path].append(relay(selector, relaid))
        return edits
