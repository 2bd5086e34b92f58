"""What optest holds, link by link. Each part is read when first asked for; make a new chain after an edit."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from agent_tools.cpp.lists import split_list
from agent_tools.cpp.masking import code_only
from agent_tools.cpp.model import Declaration, Span
from agent_tools.cpp.reader import read_source
from agent_tools.operators.optest.files import (
    FOLDER,
    KERNEL_LIST,
    OPS,
    PACKAGE,
    README,
    REGISTRY,
    OptestFiles,
    whole_lines,
)
from agent_tools.operators.optest.python_side import Exports, Wrapper, read_exports, read_wrappers, words_of
from agent_tools.project.cmake.syntax import BUILD_FILE, after, parse
from agent_tools.workspace.numbering import number_of
from agent_tools.workspace.text import line_at

_NAMESPACE = "CatlassKernel"
_MAY_HOLD_ENTRY = re.compile(rb"void\s+(?!run\b)[\w:]+\s*\([^)]*aclrtStream")


class Function(NamedTuple):
    path: str
    declaration: Declaration

    @property
    def name(self) -> str:
        return self.declaration.name

    @property
    def folder(self) -> str:
        return self.path.split("/")[1]

    @property
    def signature(self) -> tuple[str, ...]:
        """The parameters' types, without what does not tell two overloads apart."""
        types = (parameter.type.replace(f"{_NAMESPACE}::", "") for parameter in self.declaration.inputs)
        return tuple(
            "const " * ("const" in kind and bool(re.search(r"[&*]", kind))) + re.sub(r"\bconst\b|\s", "", kind)
            for kind in types
        )


class Registration(NamedTuple):
    operator: str
    line: int
    statements: list[Span]  # the alias, the reference and the macro call
    adapter: str  # the struct or template behind it
    arguments: str  # the alias's target, where the registry has one


class Row(NamedTuple):
    """A line of a list: an `add_subdirectory`, or an item of the README's checklist."""

    name: str
    line: int
    span: Span
    checked: bool = True


class Build(NamedTuple):
    """One `add_kernel` call."""

    line: int
    archs: list[str]
    is_jit: bool
    files: list[str]


@dataclass
class Chain:
    tree: OptestFiles

    @cached_property
    def folders(self) -> list[str]:
        return [path.split("/")[1] for path in self.tree.matching(r"kernels/[^/]+/CMakeLists\.txt")]

    @cached_property
    def declarations(self) -> list[Function]:
        found = [
            function for path in self.tree.matching(r"include/catlass_kernel\w*\.h") for function in self._read(path)
        ]
        return [function for function in found if not function.declaration.body]

    @cached_property
    def definitions(self) -> list[Function]:
        return [function for folder in self.folders for function in self.defined_in(folder)]

    def defined_in(self, folder: str) -> list[Function]:
        """The entries of a kernel folder: functions that take a core count and a stream first."""
        paths = self.tree.matching(rf"kernels/{re.escape(folder)}/.*\.(?:cpp|asc)")
        return [
            function
            for path in paths
            if _MAY_HOLD_ENTRY.search(self.tree.read(path))
            for function in self._read(path)
            if function.declaration.body
            and function.signature[1:2] == ("aclrtStream",)
            and "static" not in function.declaration.type
            and function.declaration.parameters is None
        ]

    def builds(self, folder: str) -> list[Build]:
        commands = parse(data := self.tree.read(f"kernels/{folder}/{BUILD_FILE}"))
        words = [word.strip('"').rpartition("}/")[2] for command in commands for word in command.words]
        files = list(dict.fromkeys(word for word in words if re.fullmatch(r"\w[\w/]*\.(?:cpp|asc)", word)))
        return [
            Build(line_at(data, span.start), after("NPU_ARCH_LIST", given), "jit" in after("KERNEL_TYPE", given), files)
            for name, given, _, span in commands
            if name == "add_kernel"
        ]

    @cached_property
    def subdirectories(self) -> list[Row]:
        data = self.tree.read(KERNEL_LIST)
        return [
            Row(words[0].strip('"'), line_at(data, span.start), Span(*whole_lines(data, *span)))
            for name, words, _, span in parse(data)
            if name == "add_subdirectory" and words
        ]

    @cached_property
    def readme_rows(self) -> list[Row]:
        data = self.tree.read(README)
        found = re.finditer(rb"(?m)^[-*] \[([ xX])\] (\w+).*\n?", data)
        return [Row(row[2].decode(), line_at(data, row.start()), Span(*row.span()), row[1] != b" ") for row in found]

    @cached_property
    def registrations(self) -> list[Registration]:
        code = code_only(self.tree.read(REGISTRY))[0]
        aliases = {found[1]: found for found in re.finditer(rb"using\s+(\w+)\s*=\s*([^;]*);", code)}
        references = {found[1]: found for found in re.finditer(rb"(?:static\s+)?auto\s*&\s*(\w+)\s*=\s*([^;]*);", code)}
        registrations = []
        for call in re.finditer(rb"REGISTER_TORCH_FUNC\s*\(\s*(\w+)\s*\)\s*;", code):
            reference = references.get(call[1])
            written = reference[2].rpartition(b"::")[0] if reference else call[1]
            alias = aliases.get(written)
            target = (alias[2] if alias else written).decode(errors="replace")
            spans = [Span(*found.span()) for found in (alias, reference, call) if found]
            line = line_at(code, call.start())
            registrations.append(Registration(call[1].decode(), line, spans, target.partition("<")[0].strip(), target))
        return registrations

    @cached_property
    def adapters(self) -> dict[str, tuple[str, bytes]]:
        """The structs and aliases of the adapter headers, each with its header and its code."""
        found = {}
        for path in self.tree.matching(r"src/include/template/.*\.h"):
            code = code_only(self.tree.read(path))[0]
            for head in re.finditer(rb"(?m)^(?:struct (\w+)[^;{]*\{|using (\w+)\s*=[^;]*;)", code):
                end = split_list(code, head.end() - 1)[1] if head[1] else head.end()
                found[(head[1] or head[2]).decode()] = path, code[head.start() : end]
        return found

    def functions_behind(self, registration: Registration) -> set[str]:
        """Every `CatlassKernel::` name that a registration leads to; parameter structs are among them."""
        code = registration.arguments.encode()
        if _NAMESPACE not in registration.arguments:
            code = self.adapters.get(registration.adapter, ("", b""))[1]
        return {name.decode() for name in re.findall(rf"{_NAMESPACE}::(\w+)".encode(), code)}

    @cached_property
    def wrappers(self) -> list[Wrapper]:
        return read_wrappers(self.tree)

    @cached_property
    def exports(self) -> dict[str, Exports]:
        return {path: read_exports(self.tree, path) for path in (OPS, PACKAGE)}

    @cached_property
    def tests(self) -> dict[str, frozenset[str]]:
        return {path: words_of(self.tree.read(path)) for path in self.tree.matching(r"tests/(?:.*/)?test_\w+\.py")}

    @cached_property
    def projects(self) -> list[str]:
        """The checkout's folders that have a CMake file, optest's own aside."""
        files = (path for path in self.tree.repo.files() if not path.startswith(FOLDER))
        return [path.rpartition("/")[0] for path in files if path.endswith("/CMakeLists.txt")]

    def home_of(self, folder: str) -> str | None:
        """The project with a kernel folder's name, under any number or none."""
        name = re.compile(rf"(?:\d+_)?{re.escape(folder.partition('_')[2])}")
        return next((project for project in self.projects if name.fullmatch(project.rpartition("/")[2])), None)

    def integration(self, folder: str) -> Integration:
        functions = self.defined_in(folder)
        names = {function.name for function in functions}
        registrations = [found for found in self.registrations if self.functions_behind(found) & names]
        operators = {found.operator for found in registrations}
        wrappers = [wrapper for wrapper in self.wrappers if wrapper.operators & operators]
        called = {wrapper.name for wrapper in wrappers}
        # A test that only borrows the operator, to compare another with, belongs to that other one.
        tests = [
            path
            for path, words in self.tests.items()
            if path == f"tests/test_{folder}.py"
            or (words & (called | operators) and number_of(path.rpartition("/test_")[2]) in (-1, number_of(folder)))
        ]
        return Integration(folder, functions, registrations, wrappers, tests)

    def _read(self, path: str) -> Iterator[Function]:
        data = self.tree.read(path)
        for found in read_source(data, bodies=False).declarations:
            has_c_linkage = b'extern "C"' in data[slice(*whole_lines(data, found.span.start, found.name_span.end))]
            if found.kind == "function" and (found.scope == _NAMESPACE or has_c_linkage) and found.name != "run":
                yield Function(path, found)


class Integration(NamedTuple):
    """All that hangs on one kernel folder."""

    folder: str
    functions: list[Function]
    registrations: list[Registration]
    wrappers: list[Wrapper]
    tests: list[str]
