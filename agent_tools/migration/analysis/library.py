"""The checkout as a migration reads it: its files, its names, and what each architecture compiles."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

from agent_tools.cpp.architectures import ARCH_OF_TAG, arch_named
from agent_tools.cpp.masking import code_only
from agent_tools.cpp.model import Declaration, Source
from agent_tools.index.library import open_index
from agent_tools.index.model import Symbol
from agent_tools.index.symbols import SymbolTable
from agent_tools.migration.analysis.parsed import parsed
from agent_tools.project.cmake.syntax import BUILD_FILE, parse
from agent_tools.project.includes import resolve
from agent_tools.project.layouts import HEADER_SUFFIXES
from agent_tools.project.model import Example
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import is_inside

OLD_TAG, NEW_TAG = "AtlasA2", "Ascend950"
OLD_ARCH, NEW_ARCH = ARCH_OF_TAG[OLD_TAG], ARCH_OF_TAG[NEW_TAG]
EXAMPLE_LAYER = "Example"


def place(symbol: Symbol) -> str:
    return f"{symbol.path}:{symbol.line}"


def is_tile(symbol: Symbol) -> bool:
    return symbol.layer != EXAMPLE_LAYER and "tile" in symbol.path.split("/")[:-1]


def mentions(declaration: Declaration, name: str) -> bool:
    """Whether a specialization is selected by this name."""
    return any(name in re.findall(r"\w+", argument.text) for argument in declaration.arguments or ())


class Library:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.index = open_index(repo)
        self.checkout = self.index.checkout
        self.examples = self.index.examples()
        if not self.examples or not self.index.find(NEW_TAG):
            raise UserError(
                f"{repo.root} is not a CATLASS checkout with examples and Arch::{NEW_TAG}, and uses none; "
                "change to one, or name a copy under `libraries` in the settings"
            )
        self.table = self.index.table
        self._contents: dict[str, bytes | None] = {}
        self._sources: dict[str, Source] = {}

    @cached_property
    def files(self) -> list[str]:
        return self.checkout.with_libraries(self.repo.files())

    @cached_property
    def own_examples(self) -> list[Example]:
        return [example for example in self.examples if self.checkout.owner(example.folder).root == "."]

    @cached_property
    def host_code(self) -> list[str]:
        """The folders of headers that the examples share, with the golden results and the comparisons."""
        return [folder for library in self.checkout.libraries for folder in library.paths(*library.layout.host_code)]

    def files_in(self, *folders: str) -> list[str]:
        return [path for path in self.files if any(is_inside(path, folder) for folder in folders)]

    def files_of(self, example: Example) -> list[str]:
        """What a migration copies. Of an example at the root, that is not the whole repository."""
        own = sorted(set(self.checkout.own_files(example.folder)).intersection(self.files))
        if example.folder != ".":
            return own
        return [
            path for path in own if path in (BUILD_FILE, *example.sources) or re.fullmatch(r"(scripts/)?\w+\.py", path)
        ]

    def included(self, includer: str, target: str) -> str | None:
        """The library header that an `#include` means."""
        return resolve(includer, target, self.checkout.include_dirs, self._headers.__contains__)

    @cached_property
    def _headers(self) -> set[str]:
        return set(filter(self.checkout.header_name, self.files))

    def as_read(self, path: str) -> bytes | None:
        """A file as this command first saw it, so that an edit made during a long run is noticed afterwards."""
        if path not in self._contents:
            self._contents[path] = self.repo.read(path)
        return self._contents[path]

    def read(self, path: str) -> bytes:
        return self.as_read(path) or b""

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = parsed(self.read(path))
        return self._sources[path]

    def with_bodies(self, symbol: Symbol) -> Declaration:
        """The index leaves out what functions declare."""
        wanted = symbol.declaration.name_span
        declarations = self.source(symbol.path).declarations
        return next((found for found in declarations if found.name_span == wanted), symbol.declaration)

    def own_table(self, example: Example) -> SymbolTable:
        return SymbolTable(
            Symbol(found, path, example.name, EXAMPLE_LAYER, (OLD_ARCH, NEW_ARCH))
            for path in self._built_sources(example)
            for found in self.source(path).declarations
        )

    def _built_sources(self, example: Example) -> list[str]:
        """All but a source that no program is built from, and that no other file of the example names."""
        built = {path for executable in example.executables for path in executable.program.sources}
        commands = parse(self.checkout.build_file(example.folder))
        if not built or any(command.name.endswith(("add_library", "add_subdirectory")) for command in commands):
            return list(example.sources)
        texts = {path: self.read(path) for path in self.files_of(example) if not path.endswith(".md")}

        def is_named(path: str) -> bool:
            name = re.compile(rb"(?<![\w.-])%s\b" % re.escape(path.rpartition("/")[2].encode()))
            return any(name.search(text) for other, text in texts.items() if other != path)

        return [path for path in example.sources if path in built or path.endswith(HEADER_SUFFIXES) or is_named(path)]

    @cached_property
    def _includes(self) -> dict[str, list[str]]:
        return self.index.includes()

    def includers(self, header: str) -> list[str]:
        """The library headers that include one directly."""
        return sorted(path for path, included in self._includes.items() if header in included and path in self._headers)

    def include_chains(self, roots: Iterable[str]) -> dict[str, str]:
        """Each library header that some files include on any architecture, with the file that first brings it in."""
        includer: dict[str, str] = {}
        pending = list(roots)
        for path in pending:
            for header in self._includes.get(path, ()):
                if header not in includer:
                    includer[header] = path
                    pending.append(header)
        return includer

    def can_serve(self, symbol: Symbol) -> bool:
        """Whether Ascend 950 compiles the symbol, or could once a guard lets it in."""
        return NEW_ARCH in symbol.compiled_archs or symbol.path not in self._for_a2_alone

    @cached_property
    def _for_a2_alone(self) -> set[str]:
        """The headers in an `atlasa2` folder that name its tag, or have a namesake in the `ascend950` folder."""
        homes = {path: path.rsplit("/", 2) for path in self._headers if path.count("/") > 1}
        known = {(parent, arch_named(folder), file) for parent, folder, file in homes.values()}
        return {
            path
            for path, (parent, folder, file) in homes.items()
            if arch_named(folder) == OLD_ARCH
            if (parent, NEW_ARCH, file) in known or OLD_TAG.encode() in code_only(self.read(path))[0]
        }
