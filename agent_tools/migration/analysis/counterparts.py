"""Ascend 950 examples that do the job of an A2 one, and how they differ from it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from agent_tools.index.model import Stack
from agent_tools.migration.analysis.library import NEW_ARCH, Library
from agent_tools.migration.rewrite.naming import Renaming, stem
from agent_tools.migration.verify.contract import Terms, Values, breaches, changed_values
from agent_tools.project.model import Example


@dataclass
class Counterpart:
    name: str
    same_contract: bool
    differences: list[str]

    def text(self) -> str:
        how = "the same contract" if self.same_contract else "; ".join(self.differences)
        return f"counterpart {self.name}: {how}"


def terms_of(library: Library, example: Example) -> Terms:
    return Terms(library, {path: library.read(path) for path in library.files_of(example)})


def departures(library: Library, old: Example, new: Example) -> list[str]:
    return breaches(terms_of(library, old), terms_of(library, new), Renaming(library, old, new.name, new.folder))


def counterparts(library: Library, example: Example) -> list[Counterpart]:
    """By name or by kernel, with or without TLA."""
    found, stacks = [], library.index.stacks
    # A library's example is no migration of one that merely uses the library.
    owner = library.checkout.owner(example.folder)
    for other in library.examples:
        same_name = stem(other.name).removesuffix("_tla") == stem(example.name).removesuffix("_tla")
        if other.only_arch == NEW_ARCH and (same_name or _parts(stacks(other)) & _parts(stacks(example))):
            differences = list(changed_values(_operands(stacks(example)), _operands(stacks(other)), names_may_go=True))
            is_namesake = stem(other.name) == stem(example.name) and library.checkout.owner(other.folder) == owner
            if not differences and (not is_namesake or departures(library, example, other)):
                differences = ["its host code differs"]
            found.append(Counterpart(other.name, not differences, differences))
    return sorted(found, key=lambda other: (not other.same_contract, stem(other.name) != stem(example.name)))


def _parts(stacks: list[Stack]) -> set[tuple[str, bool]]:
    return {(stack.kernel.name.removesuffix("Tla"), bool(stack.epilogues)) for stack in stacks}


def _operands(stacks: list[Stack]) -> Values:
    values: Values = {topic: defaultdict(set) for topic in ("dtypes", "layouts", "tiles")}
    for stack in stacks:
        for topic, table in values.items():
            for name, value in getattr(stack, topic).items():
                table[name].add(value)
    return values
