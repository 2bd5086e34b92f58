"""What the index knows."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

from agent_tools.cpp.model import Declaration
from agent_tools.project.layouts import HEADERS

LAYERS = ("Device", "Kernel", "Block", "Scheduler", "Tile", "Epilogue", "Policy", "Layout", "Arch", "Utility")


def label_key(label: str) -> str:
    return label.lower().replace("_", "").replace(" ", "")


def is_named(qualified_name: str, written: str) -> bool:
    return f"::{qualified_name}".endswith(f"::{written.removeprefix('::')}")


@dataclass(slots=True)
class Symbol:
    """One declaration at namespace level in a header under `include/`."""

    declaration: Declaration
    path: str
    library: str
    layer: str
    compiled_archs: tuple[str, ...] = ()  # let through by the guards here and on the way from the including headers
    archs: tuple[str, ...] = ()  # those of them that its arguments, policy and `ArchTag` allow
    include: str = ""  # what a user writes between the quotes of `#include`
    included: str = ""  # the path of that header
    policies: tuple[str, ...] = ()  # that select this specialization
    selects: list[str] = field(default_factory=list)  # of a policy: the specializations, as `Name path:line`
    docs: list[str] = field(default_factory=list)
    examples: list[str] = field(default_factory=list)  # folders
    tests: list[str] = field(default_factory=list)  # files that name it
    headers: list[str] = field(default_factory=list)  # other library headers that name it

    @property
    def name(self) -> str:
        return self.declaration.name

    @property
    def qualified_name(self) -> str:
        return self.declaration.qualified_name

    @property
    def home(self) -> str:
        """Its header, or the header of the same name that stands for the variants of each architecture."""
        return self.included if self.included.rpartition("/")[2] == self.path.rpartition("/")[2] else self.path

    @property
    def line(self) -> int:
        return self.declaration.line


def in_layer_order(symbols: list[Symbol]) -> list[Symbol]:
    def place(symbol: Symbol) -> tuple[bool, bool, str, int]:
        is_own = symbol.path.startswith(f"{HEADERS}/")
        return not is_own, symbol.library not in ("CATLASS", "Blaze"), symbol.library, LAYERS.index(symbol.layer)

    return sorted(symbols, key=place)


class Part(NamedTuple):
    """One component of a stack. `path` and `line` are those of the specialization that it selects."""

    name: str
    type: str  # with every alias and constant of the example expanded
    path: str | None  # None when the library does not define it
    line: int | None


@dataclass(slots=True)
class Stack:
    """One kernel type that an example or test puts together."""

    path: str
    line: int
    kernel: Part
    device: Part | None
    blocks: tuple[Part, ...]
    policy: Part | None  # of the first block
    scheduler: Part | None
    epilogues: tuple[Part, ...]
    tiles: dict[str, str]  # {"L1": "128x256x256", "L0": ...}
    dtypes: dict[str, str]  # {"A": "half", ...}
    layouts: dict[str, str]  # {"A": "RowMajor", ...}
    library: str

    @property
    def parts(self) -> list[Part]:
        listed = (self.device, self.kernel, *self.blocks, self.policy, self.scheduler, *self.epilogues)
        return [part for part in listed if part]
