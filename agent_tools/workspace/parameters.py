"""Markers that a tool puts on a parameter, with `Annotated`, where the two front ends must treat it differently."""

from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple


class Marker(Enum):
    # Not offered over MCP, where text in a repository can steer the caller.
    SHELL_ONLY = auto()
    # In a shell, the words after `--`.
    AFTER_DASHES = auto()


class Short(NamedTuple):
    """In a shell, a second name for the option."""

    flag: str


class FromFile(NamedTuple):
    """In a shell the value is read from a file (`-` is standard input); over MCP it is passed as it is."""

    parse: Callable[[bytes, str], object]
