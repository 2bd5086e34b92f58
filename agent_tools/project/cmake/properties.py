"""The commands that set properties, as far as those reach the compiler."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from agent_tools.project.cmake.values import items

SETTERS = ("set_property", "set_target_properties", "set_source_files_properties", "set_directory_properties")

_KINDS = {
    "COMPILE_DEFINITIONS": "defines",
    "COMPILE_OPTIONS": "options",
    "COMPILE_FLAGS": "options",
    "INCLUDE_DIRECTORIES": "include_dirs",
    "SOURCES": "sources",
    "LINK_LIBRARIES": "links",
}
_SCOPE = re.compile(r"set_(target|source|directory)_")


class Setting(NamedTuple):
    scope: str  # TARGET, SOURCE or DIRECTORY
    names: list[str]
    kind: str  # the field of `Usage`
    values: list[str]
    replaces: bool


def settings(command: str, words: list[str]) -> Iterator[Setting]:
    keyword = "PROPERTY" if command == "set_property" else "PROPERTIES"
    if keyword not in words[:-1]:
        return
    at = words.index(keyword)
    names, rest = words[:at], words[at + 1 :]
    if named := _SCOPE.match(command):
        scope, given = named[1].upper(), dict(zip(rest[::2], rest[1::2], strict=False))
    else:
        scope, names, given = words[0], names[1:], {rest[0]: ";".join(rest[1:])}
    appends = any(name.startswith("APPEND") for name in names)
    for name, value in given.items():
        if kind := _KINDS.get(name.removeprefix("INTERFACE_")):
            # One field holds a property and its INTERFACE_ twin, and the options hold COMPILE_FLAGS too.
            replaces = not appends and name in _KINDS and name != "COMPILE_FLAGS"
            yield Setting(
                scope, [each for each in names if not each.startswith("APPEND")], kind, items(value), replaces
            )
