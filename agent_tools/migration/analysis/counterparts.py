"""Ascend 950 examples that do the job of an A2 one, and how they differ from it."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from agent_tools.index.model import Example
from agent_tools.migration.analysis.library import NEW_ARCH, Library
from agent_tools.migration.rewrite.naming import Renaming, stem
from agent_tools.migration.verify.contract import Terms, Values, breaches, changed_values


@dataclass
class Counterpart:
    name: str
    same_contract: bool
    differences: list[str]

    def text(self) -> str:
        how = "the same contract" if self.same_contract else "; ".join(self.differences)
        return f"counterpart {self.name}: {how}"


def terms_of(library: Library, example: Example) -> Terms:
    return Terms(library, {path: library.read(path) for path in library.files_in(example.path)})


def departures(library: Library, old: Example, new: Example) -> list[str]:
    return breaches(terms_of(library, old), terms_of(library, new), old.path, Renaming(library, old, new.name))


def counterparts(library: Library, example: Example) -> list[Counterpart]:
    """By name or by kernel, with or without TLA."""
    found = []
    for other in library.examples:
        same_name = stem(other.name).removesuffix("_tla") == stem(example.name).removesuffix("_tla")
        if other.arch == NEW_ARCH and (same_name or _parts(other) & _parts(example)):
            differences = list(changed_values(_operands(example), _operands(other), names_may_go=True))
            if not differences and (stem(other.name) != stem(example.name) or departures(library, example, other)):
                differences = ["its host code differs"]
            found.append(Counterpart(other.name, not differences, differences))
    return sorted(found, key=lambda other: (not other.same_contract, stem(other.name) != stem(example.name)))


def _parts(example: Example) -> set[tuple[str, bool]]:
    return {(stack.kernel.name.removesuffix("Tla"), bool(stack.epilogues)) for stack in example.stacks}


def _operands(example: Example) -> Values:
    values: Values = {topic: defaultdict(set) for topic in ("dtypes", "layouts", "tiles")}
    for stack in example.stacks:
        for topic, table in values.items():
            for name, value in getattr(stack, topic).items():
                table[name].add(value)
    return values
