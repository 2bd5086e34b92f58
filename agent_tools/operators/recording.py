"""What is kept of an example's own runs, for an operator that has no formula."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from agent_tools.cpu_model.recipe import Recipe

RECORDER = "record_example.cpp"
_LARGEST_MODE = 4


class Record(NamedTuple):
    """One run that passed the example's own comparison."""

    label: str
    folder: str
    script_words: list[str]
    cores: int | None


@dataclass
class Records:
    names: dict[int, str]  # of the program's arguments, by position
    runs: list[Record]
    not_checked: list[str]
    recipe: Recipe
    root: Path = Path()
    program: Path = Path()
    kernel_type: str = "mix"

    def words(self, record: Record) -> list[str]:
        """The program's own arguments, which a script that starts it may have chosen."""
        return self.file(record, "command").read_text("utf-8", "replace").split("\0")[1:-1]

    def file(self, record: Record, name: str) -> Path:
        return self.root / record.folder / name


@dataclass
class Recording:
    records: Records
    recorder: str  # the source of the example's copy that saves its data
    sources: list[str]  # what else that copy is built from
    include_dirs: list[str]
    defines: list[str]
    words: list[str] = field(default_factory=list)  # the command line, with `$name` for an argument of the operator
    cases: dict[str, dict[str, int | list[int]]] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # in a record, by tensor
    lengths: dict[str, str] = field(default_factory=dict)  # in words, with the example's names, by tensor
    axes: dict[str, list[int]] = field(default_factory=dict)  # places among the sizes that a record has for a tensor
    numbers: list[str] = field(default_factory=list)  # inputs of one element, which the operator takes as numbers
    optional: list[str] = field(default_factory=list)

    def tested(self, name: str) -> list[str]:
        return list(dict.fromkeys(str(case[name]) for case in self.cases.values()))

    def least(self, name: str) -> int:
        """Host code divides by sizes, so those must not be zero. A small number may be a mode or a padding."""
        values = [case[name] for case in self.cases.values()]
        return int(all(isinstance(value, int) and value > 0 for value in values) and max(values) > _LARGEST_MODE)  # type: ignore[operator]


@dataclass
class Evidence:
    """One run of an example, or why there is none."""

    folder: Path = Path()
    command: str = ""
    numbers: dict[str, int] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)  # the example's, by the name in the spec
    obstacle: str = ""
    has_wrong_numbers: bool = False
