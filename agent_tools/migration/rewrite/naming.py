"""The name of a migrated example, and the words that change with it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import count

from agent_tools.migration.analysis.library import NEW_ARCH, Library
from agent_tools.project.cmake.syntax import parse
from agent_tools.project.layouts import EXAMPLES, OPTEST
from agent_tools.project.model import Example
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.numbering import number_of
from agent_tools.workspace.tree import folder_of, joined

_MARK = "ascend950"
_NUMBERED_FOLDER = re.compile(r"(?<![^/])(\d+)_[^/]*/")


def stem(name: str) -> str:
    """The name without its number and architecture."""
    return re.sub(rf"^(?:\d+_)?(?:(?:{_MARK}|a2|atlasa2)_)?", "", posixpath.basename(name))


def migrated_name(name: str, number: int) -> str:
    """It gets a number if the original has one."""
    return f"{number:02}_" * (number_of(posixpath.basename(name)) >= 0) + f"{_MARK}_{stem(name)}"


def is_migration(name: str) -> bool:
    return f"_{_MARK}_" in f"_{posixpath.basename(name)}"


def free_numbers(library: Library, first: int | None) -> Iterator[int]:
    """From the last Ascend 950 example on. Experimental examples and their tests hold numbers too."""
    homes = {folder_of(example.folder) for example in library.own_examples} - {"."}
    paths = [*library.files_in(*homes, OPTEST), *(f"{example.folder}/" for example in library.own_examples)]
    taken = {int(number) for path in paths for number in _NUMBERED_FOLDER.findall(path)}
    if first is not None and (first < 0 or first in taken):
        raise UserError(f"{first} is not a free number for an example; give another, or leave --number out")
    ours = {number_of(example.name) for example in library.own_examples if example.only_arch == NEW_ARCH} - {-1}
    start = max(ours or taken, default=-1) + 1 if first is None else first
    return (number for number in count(start) if number not in taken)


class Renaming:
    """The example's name, and those of its targets. The new folder lies beside the old, unless that is the root."""

    def __init__(self, library: Library, example: Example, name: str, folder: str | None = None) -> None:
        old_name = posixpath.basename(example.name)
        self.name, self.old_folder = name, example.folder
        self.folder = folder or joined(folder_of(example.folder), name)
        commands = parse(library.checkout.build_file(example.folder))
        targets = [
            one.words[0] for one in commands if one.words and one.name.endswith(("add_executable", "add_library"))
        ]
        if number_of(old_name) >= 0:  # a function may make a target of any word that starts with the same number
            words = " ".join(word for command in commands for word in command.words)
            targets += re.findall(rf"\b{old_name.partition('_')[0]}_\w+\b(?![./])", words)
        targets += [executable.name for executable in example.executables]
        self.names = {one: migrated_name(one, max(number_of(name), 0)) for one in targets if "$" not in one}
        self.names[old_name] = name
        numbered = "|".join(re.escape(old) for old in self.names if number_of(old) >= 0) or "(?!)"
        plain = "|".join(re.escape(old) for old in self.names if number_of(old) < 0) or "(?!)"
        anywhere = rf"(?<![A-Za-z0-9_])(?:{numbered})(?![A-Za-z0-9_]|\.md)"
        # A name without a number, such as `matmul`, is also a word of the code. It counts in commands and paths.
        places = ("./", "bin/", "build/", "build.sh ", "--target ", f"{EXAMPLES}/", f"{folder_of(example.folder)}/")
        in_scripts = [f"bin{quote}{joint}{quote}" for quote in "\"'" for joint in (", ", " / ")]
        behind = "|".join(f"(?<={re.escape(place)})" for place in (*places, *in_scripts))
        self._in_text = re.compile(rf"{anywhere}|(?:{behind})(?:{plain})(?![\w.-])".encode())
        self._in_build = re.compile(rf"{anywhere}|(?<![\w./{{-])(?:{plain})(?![\w./-])".encode())

    def moved(self, path: str) -> str:
        return joined(self.folder, posixpath.relpath(path, self.old_folder))

    def apply(self, data: bytes) -> bytes:
        return self._in_text.sub(self._new_name, data)

    def in_build_file(self, data: bytes) -> bytes:
        return self._in_build.sub(self._new_name, data)

    def _new_name(self, match: re.Match[bytes]) -> bytes:
        return self.names[match[0].decode()].encode()
