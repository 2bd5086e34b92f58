"""An example, and the programs that it builds."""

import posixpath
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from agent_tools.cpp.architectures import Arch
from agent_tools.project.layouts import CPP_SUFFIXES, HEADERS
from agent_tools.workspace.numbering import number_of
from agent_tools.workspace.reports import Verdict

KernelType = Literal["cube", "vec", "mix"]


@dataclass(frozen=True)
class Program:
    """What to build. Sources and include folders are paths in the tree; `flags` go to the compiler as they are."""

    sources: tuple[str, ...]
    arch: Arch
    kernel_type: KernelType = "cube"
    include_dirs: tuple[str, ...] = (HEADERS,)
    defines: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    link_flags: tuple[str, ...] = ()
    shared: bool = False
    optimize: bool = False  # the host code; it pays where that computes a reference


@dataclass(frozen=True)
class Executable:
    name: str
    program: Program
    device_options: tuple[str, ...] = ()  # what CMake gives the device compiler, such as --enable-simt


class Obstacle(NamedTuple):
    """Why an example cannot be built as it was asked for."""

    verdict: Verdict
    detail: str


@dataclass(frozen=True)
class Example:
    """A folder or a CMake target that builds a kernel, or a single source file."""

    name: str
    folder: str
    arch: Arch  # the one that it was read for
    archs: tuple[Arch, ...]  # those that it is meant for
    files: tuple[str, ...]  # its own: sources, scripts, pages and data
    executables: tuple[Executable, ...] = ()
    obstacle: Obstacle | None = None
    given: Mapping[str, str] = field(default_factory=dict)  # the `-D` options that it was read with
    settable: Mapping[str, str] = field(default_factory=dict)  # the variables that its CMake file reads, with help
    options_off: tuple[str, ...] = ()  # CMake options, which may hide further executables
    generators: tuple[tuple[str, str], ...] = ()  # a Python script that CMake runs, and the folder that it runs in
    configured: Mapping[str, bytes] = field(default_factory=dict)  # the C++ files that `configure_file` writes
    unread: tuple[str, ...] = ()  # the commands of its CMake file that we do not know

    @property
    def sources(self) -> tuple[str, ...]:
        """Its own C++ files, headers included."""
        return tuple(path for path in self.files if path.endswith(CPP_SUFFIXES))

    @property
    def pages(self) -> tuple[str, ...]:
        return tuple(path for path in self.files if path.endswith(".md"))

    @property
    def only_arch(self) -> Arch | None:
        return self.archs[0] if len(self.archs) == 1 else None


def folders_named(folders: Iterable[str], typed: str) -> list[str]:
    """The folders that a user may mean: by the end of a path, else by a number, else by a name without its number."""
    names = {folder: posixpath.basename(folder) for folder in folders}
    return (
        [folder for folder in names if f"/{folder}".endswith(f"/{typed}")]
        or [folder for folder, name in names.items() if typed.isdecimal() and number_of(name) == int(typed)]
        or [folder for folder, name in names.items() if re.sub(r"^\d+_", "", name) == typed]
    )
