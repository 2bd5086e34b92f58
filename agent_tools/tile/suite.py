"""The repository's own unit tests: where they are, and how they build on its stubs of Ascend C."""

from __future__ import annotations

import posixpath
import re
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path, PurePosixPath

from agent_tools.cpu_model.compiler import find_compiler
from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.cpu_model.process import Limits, Outcome, execute
from agent_tools.cpu_model.toolchain import run_compiler
from agent_tools.project.cmake.syntax import parse
from agent_tools.project.includes import gather
from agent_tools.project.layouts import GOOGLETEST, HEADERS, UNIT_TESTS
from agent_tools.workspace.cache import digest, keep, recall
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import Tree

ROOT = UNIT_TESTS
STUBS = f"{ROOT}/stub"
CMAKE = f"{ROOT}/CMakeLists.txt"
_INCLUDE_DIRS = (ROOT, STUBS, HEADERS)
_SYSTEM_GTEST = Path("/usr/src/googletest/googletest")


class Suite:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.tree = Tree(repo.root)

    @property
    def exists(self) -> bool:
        return self.tree.read(f"{STUBS}/kernel_operator.h") is not None

    @cached_property
    def entries(self) -> list[str]:
        """The files that CMake compiles on the stubs; the rest are included by these."""
        return [path for path in self.tree.files(ROOT) if self.compiles(path)]

    def compiles(self, path: str) -> bool:
        return any(PurePosixPath(f"/{path}").match(f"/{pattern}") for pattern in self._patterns)

    @cached_property
    def _patterns(self) -> list[str]:
        commands = parse(self.tree.read(CMAKE) or b"")
        listing = (one for one in commands if [one.name, *one.words[:1]] in (["file", "GLOB"], ["testcase", "STUB"]))
        names = (word.strip('"').rpartition("_DIR}/")[2] for command in listing for word in command.words)
        return [f"{ROOT}/{name}" for name in names if name.endswith(".cpp")]

    def files_of(self, source: str, overlay: Mapping[str, bytes]) -> dict[str, bytes]:
        return gather(Tree(self.repo.root, overlay), [source], _INCLUDE_DIRS)

    def diagnose(self, source: str, arch: str, files: Mapping[str, bytes], *warnings: str) -> Outcome:
        """What the compiler says about a source, without building it."""
        with _mirror(files) as folder:
            flags = [*self._flags(arch), *warnings, "-fsyntax-only", "-c", "-o", "unused.o", source]
            return execute([*find_compiler().command, *flags], folder, Limits(900, 16384), {"LC_ALL": "C"})

    def run(
        self, source: str, arch: str, overlay: Mapping[str, bytes], arguments: Sequence[str] = (), gtest: bool = False
    ) -> str:
        """Builds a source as the repository's CMake file would, and gives what it prints. Raises BuildFailure."""
        compiler, files = find_compiler(), self.files_of(source, overlay)
        contents = (part for path in sorted(files) for part in (path, files[path]))
        key = digest("printed", compiler.identity, source, arch, *arguments, *contents)
        if (printed := recall("tile", key)) is None:
            with _mirror(files) as folder:
                flags = [
                    *self._flags(arch),
                    "-ferror-limit=0",
                    source,
                    *(self._gtest() if gtest else ()),
                    "-o",
                    "program",
                ]
                try:
                    run_compiler(compiler, flags, folder)
                except BuildFailure as failure:
                    require_gtest(failure.log)
                    raise
                outcome = execute([folder / "program", *arguments], folder, Limits(seconds=120))
            printed = outcome.stdout
            if outcome.status == 0:
                keep("tile", key, printed)
        return str(printed)

    def _flags(self, arch: str) -> list[str]:
        return [
            *("-std=c++17", "-O0", "-g0", "-fno-sanitize=all", "-Wno-everything", "-fno-caret-diagnostics"),
            *("-ftemplate-backtrace-limit=0", f"-DCATLASS_ARCH={arch}", f"-D__NPU_ARCH__={arch}"),
            *(f"-I./{folder}" for folder in _INCLUDE_DIRS),
            *(("-isystem", str(sources / "include")) if (sources := self._gtest_sources) else ()),
        ]

    @cached_property
    def _gtest_sources(self) -> Path | None:
        """The repository's own GoogleTest. zig has its own C++ library, so it cannot link the system's build."""
        candidates = [self.repo.root / GOOGLETEST, *([_SYSTEM_GTEST] if len(find_compiler().command) > 1 else [])]
        return next((folder for folder in candidates if (folder / "src/gtest-all.cc").exists()), None)

    def _gtest(self) -> list[str]:
        if sources := self._gtest_sources:
            return [f"-I{sources}", str(sources / "src/gtest-all.cc"), str(sources / "src/gtest_main.cc"), "-pthread"]
        return ["-lgtest_main", "-lgtest", "-pthread"]


def require_gtest(log: str) -> None:
    if re.search(r"'gtest/gtest.h' file not found|(?:cannot|unable to) find .*gtest", log):
        raise UserError(f"GoogleTest is missing; install it (apt install libgtest-dev), or fetch {GOOGLETEST}")


@contextmanager
def _mirror(files: Mapping[str, bytes]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        for path, data in files.items():
            if not posixpath.normpath(path).startswith(("/", "../")):
                Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
                Path(scratch, path).write_bytes(data)
        yield Path(scratch)
