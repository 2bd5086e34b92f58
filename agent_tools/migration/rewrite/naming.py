"""The name of a migrated example, and the words that change with it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import count

from agent_tools.index.model import Example
from agent_tools.migration.analysis.library import NEW_ARCH, Library
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.numbering import number_of

_MARK = "ascend950"
_NUMBERED_FOLDER = re.compile(r"(?<![^/])(\d+)_[^/]*/")
_NUMBERING_FOLDERS = ("examples/", "experimental/", "tests/optest/")


def stem(name: str) -> str:
    """The name without its number and architecture."""
    return re.sub(rf"^\d+_(?:(?:{_MARK}|a2|atlasa2)_)?", "", name)


def migrated_name(name: str, number: int) -> str:
    return f"{number:02}_{_MARK}_{stem(name)}"


def free_numbers(library: Library, first: int | None) -> Iterator[int]:
    """From the last Ascend 950 example on. Experimental examples and their tests hold numbers too."""
    paths = (path for path in library.files if path.startswith(_NUMBERING_FOLDERS))
    taken = {int(number) for path in paths for number in _NUMBERED_FOLDER.findall(path)}
    if first is not None and (first < 0 or first in taken):
        raise UserError(f"{first} is not a free number for an example; give another, or leave --number out")
    ours = [number_of(example.name) for example in library.examples if example.arch == NEW_ARCH]
    return (number for number in count(max(ours or taken) + 1 if first is None else first) if number not in taken)


class Renaming:
    """The example's name, and those of its other executables, which start with the same number."""

    def __init__(self, library: Library, example: Example, name: str) -> None:
        prefix = example.name.partition("_")[0]
        build = library.read(f"{example.path}/CMakeLists.txt").decode(errors="replace")
        targets: Iterable[str] = re.findall(rf"\b{prefix}_\w+\b(?![./])", re.sub("#.*", "", build))
        self.names = {target: migrated_name(target, number_of(name)) for target in targets} | {example.name: name}
        self.name = name
        self.folder = f"examples/{name}"
        self._pattern = re.compile(
            rb"(?<![A-Za-z0-9_])(?:%s)(?![A-Za-z0-9_]|\.md)" % "|".join(map(re.escape, self.names)).encode()
        )

    def apply(self, data: bytes) -> bytes:
        return self._pattern.sub(lambda match: self.names[match[0].decode()].encode(), data)
