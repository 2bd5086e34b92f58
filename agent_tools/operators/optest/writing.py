"""Adds the links that an integration lacks, each in the place and form that the repository gives it."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from agent_tools.cpp.masking import code_only
from agent_tools.operators.optest.chain import Chain, Integration, Row
from agent_tools.operators.optest.design import Design
from agent_tools.operators.optest.files import FOLDER, KERNEL_LIST, OPS, README, REGISTRY, OptestFiles, whole_lines
from agent_tools.operators.optest.removal import cut_with_comments
from agent_tools.operators.recording import RECORDER
from agent_tools.operators.rendering import render
from agent_tools.operators.spec import Spec
from agent_tools.workspace.changes import Edit
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.generating import licence_of
from agent_tools.workspace.numbering import number_of

_LICENCE_MODELS = {".py": OPS, ".txt": KERNEL_LIST}


def add_new(tree: OptestFiles, spec: Spec) -> Design:
    chain = Chain(tree)
    design = Design.of(spec, chain)
    writer = _Writer(chain, design)
    for link in (writer.kernel, writer.declaration, writer.registration, writer.wrapper, writer.test):
        link()
    _list(chain, spec.executable, spec.example, spec.arch, {design.wrapper: design.wrapper})
    return design


def complete(tree: OptestFiles, found: Integration, example: str, arch: str, spec: Callable[[], Spec]) -> None:
    """Keeps all that is there. The spec is asked for only if code is missing, and not just a line of a list."""
    chain = Chain(tree)
    declared = {function.name for function in chain.declarations}
    is_declared = any(function.name in declared for function in found.functions)
    modules = {wrapper.name: wrapper.path.rpartition("/")[2].removesuffix(".py") for wrapper in found.wrappers}
    if not (is_declared and found.registrations and found.wrappers and found.tests):
        design = Design.of(spec(), chain)
        design.function = next((f.name for f in found.functions), design.function)
        design.operator = next((r.operator for r in found.registrations), design.operator)
        design.wrapper = next(iter(modules), design.wrapper)
        writer = _Writer(chain, design)
        present = found.functions, is_declared, found.registrations, found.wrappers, found.tests
        for link, exists in zip(
            (writer.kernel, writer.declaration, writer.registration, writer.wrapper, writer.test), present, strict=True
        ):
            if not exists:
                link()
        modules = modules or {design.wrapper: design.wrapper}
    _list(Chain(tree), found.folder, example, arch, modules)


class _Writer:
    def __init__(self, chain: Chain, design: Design) -> None:
        self.chain, self.tree, self.design, self.spec = chain, chain.tree, design, design.spec

    def kernel(self) -> None:
        folder, name = f"kernels/{self.spec.executable}", self.design.operator
        self._create(f"{folder}/CMakeLists.txt", "optest/CMakeLists.txt")
        if self.design.is_jit:
            self._create(f"{folder}/{name}.cpp", "optest/entry.cpp")
        self._create(f"{folder}/{name}{'_impl' * self.design.is_jit}.cpp", "optest/kernel.cpp", **self.design.code())
        if self.spec.recording and f"{folder}/{RECORDER}" not in self.tree:
            self.tree.put(f"{folder}/{RECORDER}", self.spec.recording.recorder.encode())

    def declaration(self) -> None:
        """Takes the place of a reservation, and otherwise keeps to the order of the examples' numbers."""
        path, function = self.design.header, self.design.function
        text = render("optest/declaration.h", self.spec, design=self.design) + "\n"
        prototypes = re.compile(rb"(?m)^[^\n;{}]*\bvoid\s+(\w+)\s*\([^;{}]*\)\s*;")
        reserved = [
            p.span() for p in prototypes.finditer(code_only(self.tree.read(path))[0]) if p[1].decode() == function
        ]
        cut_with_comments(self.tree, path, reserved)
        data = self.tree.read(path)
        end = data.rfind(b'} // extern "C"') if self.design.is_jit else -1
        if end < 0:
            end = self._closing_brace(path)
            text = text.replace("\nvoid ", '\nextern "C" void ') if self.design.is_jit else text
        first = max(data.rfind(b'extern "C" {', 0, end), data.rfind(b"struct PrebuiltParams", 0, end), 0)
        comments = re.compile(rb"(?m)^/\*\*(?:(?!\*/)[^\0])*?interface for example (\d+)_").finditer(data, first, end)
        later = (comment.start() for comment in comments if int(comment[1]) > number_of(self.spec.executable) >= 0)
        self.tree.insert_lines(path, next(later, end), text)

    def registration(self) -> None:
        design, family = self.design, self.design.family
        header = f"template/{family.header if family else f'{design.operator}_op.h'}"
        if not family:
            self._create(f"src/include/{header}", "optest/adapter.h")
        text = render("optest/registration.cpp", self.spec, design=design) + "\n"
        self.tree.insert_lines(REGISTRY, self._closing_brace(REGISTRY), text)
        data = self.tree.read(REGISTRY)
        if f'"{header}"'.encode() not in data:
            ends = [include.end() for include in re.finditer(rb'(?m)^#include ".*\n', data)]
            self.tree.insert_lines(REGISTRY, max(ends, default=0), f'#include "{header}"\n')

    def wrapper(self) -> None:
        template = "optest/family_wrapper.py" if self.design.family else "optest/wrapper.py"
        self._create(f"torch_catlass/ops/{self.design.wrapper}.py", template)

    def test(self) -> None:
        self._create(f"tests/test_{self.spec.executable}.py", "optest/test.py")

    def _create(self, path: str, template: str, **values: object) -> None:
        if path not in self.tree:
            licence = licence_of(self.tree.read(_LICENCE_MODELS.get(path[path.rindex(".") :], REGISTRY)))
            self.tree.put(path, render(template, self.spec, licence, design=self.design, **values).encode())

    def _closing_brace(self, path: str) -> int:
        """The start of the line that closes the file's last namespace."""
        data = self.tree.read(path)
        brace = code_only(data)[0].rfind(b"}")
        if brace < 0 or data[brace - 1 : brace] != b"\n":
            raise UserError(f"{FOLDER}/{path} does not end with a namespace's closing brace on a line of its own")
        return brace


def _list(chain: Chain, folder: str, example: str, arch: str | None, modules: dict[str, str]) -> None:
    tree, number = chain.tree, number_of(folder)
    if all(row.name != folder for row in chain.subdirectories):
        rows = chain.subdirectories
        end = _place_among(rows, number) if rows else len(tree.read(KERNEL_LIST))
        tree.insert_lines(KERNEL_LIST, end, f"add_subdirectory({folder})\n")
    _tick_in_readme(chain, example.rpartition("/")[2] if number >= 0 else folder, arch)
    note = f"  # example {folder.partition('_')[0]}" if number >= 0 else ""
    for path, exports in chain.exports.items():
        data, edits = tree.read(path), []
        for name, module in modules.items():
            if path == OPS and all(item.name != name for item in exports.imports):
                earlier = [item for item in exports.imports if item.module <= module]
                above = max(earlier, key=lambda item: item.module) if earlier else None
                first = exports.imports[0].start if exports.imports else len(data)
                place = whole_lines(data, above.start, above.end)[1] if above else first
                edits.append(Edit(place, place, f"from .{module} import {name}{note}\n".encode()))
            if exports.list_start and all(item.name != name for item in exports.listed):
                # Above the last name, so that no comma is needed after it.
                place = exports.listed[-1].start if exports.listed else exports.list_start
                indent = data[whole_lines(data, place, place)[0] : place].decode(errors="replace")
                tail = f"{note * (path == OPS)}\n{indent}" if indent.isspace() else " "
                edits.append(Edit(place, place, f'"{name}",{tail}'.encode()))
        tree.edit(path, edits)


def _tick_in_readme(chain: Chain, name: str, arch: str | None) -> None:
    number = number_of(name)
    rows = [row for row in chain.readme_rows if row.name == name or number_of(row.name) == number >= 0]
    done = [row for row in chain.readme_rows if row.checked]
    if done and not any(row.checked for row in rows):
        place = _place_among(done, number)
        line = f"- [x] {name}{' (Ascend950)' * (arch == '3510')}\n"
        line = line if chain.tree.read(README)[place - 1 : place] == b"\n" else f"\n{line}"
        chain.tree.edit(README, [Edit(place, place, line.encode()), *(Edit(*row.span, b"") for row in rows)])


def _place_among(rows: Sequence[Row], number: int) -> int:
    """After the row with the nearest lower number."""
    earlier = [row for row in rows if number_of(row.name) <= number]
    if number < 0:
        return rows[-1].span.end
    return max(reversed(earlier), key=lambda row: number_of(row.name)).span.end if earlier else rows[0].span.start
