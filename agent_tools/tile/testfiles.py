"""Where a component's tests go in the repository's suite, and how the build comes to see them."""

from __future__ import annotations

import posixpath
import re
from dataclasses import dataclass, field

from agent_tools.project.layouts import TILE_FOLDER
from agent_tools.tile.cases import camel
from agent_tools.tile.catalog import Catalog
from agent_tools.tile.components import TAG_OF_ARCH, Component
from agent_tools.tile.recording import STUB_HEADERS, template
from agent_tools.tile.suite import CMAKE, ROOT, STUBS, Suite
from agent_tools.workspace.additions import appended, like
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.generating import licence_of

_FIXTURES = "stub/ascendc_test_fixture.h"
_USUAL_FOLDER = f"{ROOT}/{TILE_FOLDER}"


@dataclass
class Draft:
    """One file of tests. What it already holds stays as it is."""

    path: str
    entry: str  # the compiled file that includes it
    arch: str
    fixture: str
    data: bytes
    added: list[str] = field(default_factory=list)
    passed: set[str] = field(default_factory=set)

    def add(self, name: str, text: str) -> None:
        if not re.search(rb"TEST_F\(\s*\w+,\s*%s\s*\)" % name.encode(), self.data):
            end = self.data.rfind(b"} // namespace")
            if end < 0:
                raise UserError(
                    f"{self.path} has no line '}} // namespace' to add tests before; restore it or move it away"
                )
            self.data = self.data[:end] + like(self.data, text) + self.data[end:]
            self.added.append(name)


def draft_of(catalog: Catalog, suite: Suite, component: Component, arch: str) -> Draft:
    entry = _entry(suite, component)
    words = [word for word in component.name.split(".") if word not in TAG_OF_ARCH.values()]
    title = "".join(camel(word.replace("-", " To ")) for word in words)
    snake = "_".join(re.findall(r"L0[ABC]|L1|[A-Z]+(?![a-z])|[A-Z][a-z]+|\d+", words[0])).replace("_2_", "_to_")
    stem = "_".join([snake, *words[1:]]).replace("-", "_to_").lower()
    path = f"{posixpath.dirname(entry)}/{TAG_OF_ARCH[arch].lower()}/test_{stem}.cpp"
    fixture = f"{title}PlacementTest"
    if (data := suite.tree.read(path)) is None:
        declared = suite.tree.text(f"{ROOT}/{_FIXTURES}")
        wanted = (
            "UBTileCopyTest" if "UB" in component.route else "TileCopyTlaTest" if component.is_tla else "TileCopyTest"
        )
        bases = (name for name in (wanted, "TileCopyTest", "AscendCTest") if re.search(rf"class {name}\b", declared))
        if not (base := next(bases, None)):
            raise UserError(f"{ROOT}/{_FIXTURES} declares no fixture AscendCTest; restore it from CATLASS's {STUBS}")
        text = template("test_file.cpp.j2").render(
            stub_headers=[_FIXTURES, *STUB_HEADERS],
            includes=catalog.includes([component]),
            arch=arch,
            name=component.name,
            namespace=f"{title}Placement",
            scope=component.declaration.scope or "Catlass",
            fixture=fixture,
            base=base,
            computes=component.computes,
        )
        data = _new_file(suite, text)
    return Draft(path, entry, arch, fixture, data)


def register(suite: Suite, drafts: list[Draft], archs: list[str]) -> dict[str, bytes]:
    """The drafts, and the files that must change for CMake to build them."""
    files = {draft.path: draft.data for draft in drafts}
    for draft in sorted(drafts, key=lambda draft: (draft.arch, draft.path)):
        entry = files.get(draft.entry) or suite.tree.read(draft.entry) or _new_file(suite, "").rstrip()
        files[draft.entry] = _including(entry, posixpath.relpath(draft.path, ROOT), draft.arch)
    for entry_path in sorted({draft.entry for draft in drafts if not suite.compiles(draft.entry)}):
        cmake = files.get(CMAKE) or suite.tree.read(CMAKE) or b""
        place = "${CMAKE_CURRENT_SOURCE_DIR}/" + posixpath.relpath(entry_path, ROOT)
        files[CMAKE] = appended(cmake, "".join(f"testcase(STUB {arch} {place})\n" for arch in archs))
    return files


def _entry(suite: Suite, component: Component) -> str:
    """Each data path has one compiled file, which includes the tests of both architectures."""
    ending = "compute.cpp" if component.computes else f"copy_{component.route.replace('-', '_to_')}.cpp".lower()
    copies = [path for path in suite.entries if "copy" in posixpath.basename(path)]
    folder = posixpath.dirname(copies[0]) if copies else _USUAL_FOLDER
    return next((path for path in copies if path.endswith(ending)), f"{folder}/test_tile_{ending}")


def _including(entry: bytes, name: str, arch: str) -> bytes:
    """At the end, where no `using namespace` of the new file can change what the older tests mean."""
    if f'"{name}"'.encode() in entry:
        return entry
    guard, line = f"#if defined(CATLASS_ARCH) && CATLASS_ARCH == {arch}", f'#include "{name}"\n'
    blocks = rb"(?:\s*#if .*\n(?:#include .*\n)+#endif.*)*\s*\Z"
    if last := re.search(rb"(?m)^%s\r?\n(?:#include .*\n)+(?=#endif.*%s)" % (re.escape(guard).encode(), blocks), entry):
        return entry[: last.end()] + like(entry, line) + entry[last.end() :]
    return appended(entry, f"{guard}\n{line}#endif\n")


def _new_file(suite: Suite, text: str) -> bytes:
    """With the licence header and line endings of the suite's other files."""
    model = suite.tree.read(next(iter(suite.entries), f"{STUBS}/kernel_operator.h")) or b""
    return like(model, licence_of(model) + text)
