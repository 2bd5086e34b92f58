"""A checkout's libraries and CMake projects, each read once."""

import posixpath
import re
import threading
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

from agent_tools.cpp.architectures import ARCHS
from agent_tools.project.cmake.script import Folder, Script
from agent_tools.project.cmake.syntax import BUILD_FILE, parse
from agent_tools.project.layouts import HEADER_SUFFIXES, HEADERS, VENDOR_FOLDERS, Layout
from agent_tools.project.libraries import Library, find_libraries
from agent_tools.workspace.tree import Tree, folder_of, is_inside, joined

_ARCH_IN_CACHE = re.compile(rb'(?m)^[ \t]*set\(\s*(\w+)\s+"?((?:dav-)?)(%b)"?\s+CACHE' % "|".join(ARCHS).encode())
_ARCH_IN_OPTION = re.compile(rb"--npu-arch=((?:dav-)?)\$\{(\w+)\}")


class ArchSwitch(NamedTuple):
    name: str
    prefix: str
    default: str

    def set_to(self, arch: str) -> dict[str, str]:
        return {self.name: self.prefix + arch}


class Checkout:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self._scripts: dict[tuple[str, ...], Script] = {}
        self._one_reader = threading.Lock()

    @cached_property
    def libraries(self) -> list[Library]:
        """The checkout itself first."""
        return find_libraries(self.tree)

    def library(self, layout: Layout) -> Library | None:
        return next((library for library in self.libraries if library.layout == layout), None)

    def owner(self, path: str) -> Library:
        """The library that a path belongs to, or else the checkout itself."""
        return next((library for library in self.libraries[1:] if is_inside(path, library.root)), self.libraries[0])

    def header_name(self, path: str) -> str | None:
        """For a library's header, its path from the library's `include/`."""
        if path.endswith(HEADER_SUFFIXES) and path.startswith(prefix := f"{self.owner(path).path(HEADERS)}/"):
            return path.removeprefix(prefix)
        return None

    def may_be_example(self, path: str) -> bool:
        library = self.owner(path)
        return any(is_inside(path, folder) for folder in library.paths(*library.layout.example_folders))

    def with_libraries(self, listed: list[str]) -> list[str]:
        """Adds to git's list of files those of the libraries that git does not look into, such as submodules."""
        unseen = (
            one.root for one in self.libraries[1:] if not any(is_inside(path, one.path(HEADERS)) for path in listed)
        )
        hidden = (path for root in unseen for path in self.tree.files(root, self._is_foreign))
        return sorted({*listed, *hidden})

    @cached_property
    def include_dirs(self) -> tuple[str, ...]:
        """Where any program may find the libraries, even if its CMake file finds them in a way that we cannot see."""
        wanted = (one.paths(*one.layout.host_code, *one.layout.include_dirs) for one in self.libraries)
        return tuple(folder for folders in wanted for folder in folders if self.tree.is_folder(folder))

    @cached_property
    def header_dirs(self) -> tuple[str, ...]:
        """The same without the examples' shared headers."""
        return tuple(folder for folder in self.include_dirs if posixpath.basename(folder) == HEADERS)

    def own_files(self, folder: str) -> list[str]:
        """The files below a folder, without other people's code, hidden folders and what a build has left."""
        others = {path for one in self.libraries for path in one.paths(".", *one.layout.not_examples)}
        return self.tree.files(folder, lambda path: path in others or self._is_foreign(path))

    def is_made(self, folder: str) -> bool:
        """Whether a tool made the folder, and not a person."""
        name, signs = posixpath.basename(folder), ("CMakeCache.txt", "pyvenv.cfg")
        is_likely = name.startswith(("build", "out", "cmake-", "venv", "env"))
        return name.startswith((".", "__pycache__")) or (
            is_likely and any(self.tree.is_file(f"{folder}/{sign}") for sign in signs)
        )

    def _is_foreign(self, folder: str) -> bool:
        return posixpath.basename(folder) in VENDOR_FOLDERS or self.is_made(folder)

    def arch_switch(self, folder: str) -> ArchSwitch | None:
        """A cache variable of the project's own that holds an architecture, as in `set(NPU 2201 CACHE ...)`."""
        files = (self.build_file(above) for above in (folder, *self.parents(folder)))
        found = next(filter(None, map(_ARCH_IN_CACHE.search, files)), None)
        return ArchSwitch(*(part.decode() for part in found.groups())) if found else None

    def arch_setting(self, folder: str, arch: str) -> dict[str, str]:
        """What `-D` would choose an architecture here. Its variable may also be one that has no default."""
        if switch := self.arch_switch(folder):
            return switch.set_to(arch)
        files = (self.build_file(above) for above in (folder, *self.parents(folder)))
        used = next(filter(None, map(_ARCH_IN_OPTION.search, files)), None)
        return {used[2].decode(): arch if used[1] else f"dav-{arch}"} if used else {}

    def configure(self, folder: str, given: Mapping[str, str]) -> tuple[Script, Folder]:
        """Runs the CMake project around a folder."""
        top = self.top(folder)
        with self._one_reader:
            key = (top, *(f"{name}={value}" for name, value in sorted(given.items())))
            if key not in self._scripts:
                self._scripts[key] = Script(self.tree, top, given, lambda path: self._is_read(top, path))
            script = self._scripts[key]
            if folder not in script.folders:
                parent = next(script.folders[path] for path in self.parents(folder) if path in script.folders)
                script.add(folder, parent).is_listed = False
            return script, script.folders[folder]

    def _is_read(self, top: str, folder: str) -> bool:
        """Another library's own build declares nothing that its users need, and is long."""
        return self.owner(folder) == self.owner(top) and self.tree.is_file(joined(folder, BUILD_FILE))

    def top(self, folder: str) -> str:
        """The outermost folder whose CMake project this one is a part of."""
        parent = next(self.parents(folder), None)
        if parent is None:
            return folder
        stands_alone = any(command.name == "project" for command in parse(self.build_file(folder)))
        name = re.escape(posixpath.basename(folder).encode(errors="surrogateescape"))
        is_added = re.search(rb"(?<!\w)%s(?!\w)" % name, self.build_file(parent))
        return folder if stands_alone and not is_added else self.top(parent)

    def parents(self, folder: str) -> Iterator[str]:
        """The folders with a CMake file that might add this one. Experimental examples are built among the others."""
        library = self.owner(folder)
        usual, *others = library.paths(*library.layout.example_folders)
        while folder != library.root and posixpath.basename(folder) not in ("", ".."):
            folder = usual if folder in others else folder_of(folder)
            if self.tree.is_file(joined(folder, BUILD_FILE)):
                yield folder

    def build_file(self, folder: str) -> bytes:
        return self.tree.read(joined(folder, BUILD_FILE)) or b""
