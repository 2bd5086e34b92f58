"""Lists new examples in the build, and in the device tests where their originals are."""

from __future__ import annotations

import re
from collections.abc import Sequence

from agent_tools.migration.analysis.library import NEW_ARCH, OLD_ARCH, Library
from agent_tools.migration.rewrite.naming import Renaming
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.text import newline_of

BUILD_FILE = "examples/CMakeLists.txt"
_BUILD_LIST = re.compile(rb"^[ \t]*set\s*\(\s*EXAMPLE_ASCEND950\b((?:[^)#]|#[^\n]*)*+)\)", re.M)
_TEST_FILE = "tests/test_example.py"


def registered(library: Library, renamings: Sequence[Renaming]) -> dict[str, bytes]:
    build, tests = library.read(BUILD_FILE), library.read(_TEST_FILE)
    for renaming in renamings:
        build = _add_to_build(build, renaming.name)
        tests = _add_to_tests(tests, renaming)
    return {path: data for path, data in ((BUILD_FILE, build), (_TEST_FILE, tests)) if data != library.read(path)}


def is_registered(library: Library, name: str) -> bool:
    listed = _BUILD_LIST.search(library.read(BUILD_FILE))
    return listed is not None and name.encode() in re.sub(rb"#.*", b"", listed[1]).split()


def _add_to_build(data: bytes, name: str) -> bytes:
    listed = _BUILD_LIST.search(data)
    if listed is None:
        raise UserError(f"{BUILD_FILE} has no set(EXAMPLE_ASCEND950 ...) to list the example in; add one")
    end = listed.start(1) + len(listed[1].rstrip())
    indents = re.findall(rb"\n([ \t]+)\S", listed[1])
    gap = newline_of(data) + (indents[-1] if indents else b"    ") if b"\n" in listed[1] else b" "
    return data[:end] + gap + name.encode() + data[end:]


def _add_to_tests(data: bytes, renaming: Renaming) -> bytes:
    old, new = (
        re.search(rb"^normal_cases_%s = \[(.*?)^\]" % arch.encode(), data, re.M | re.S) for arch in (OLD_ARCH, NEW_ARCH)
    )
    if old is None or new is None:
        return data
    cases = re.findall(rb'^([ \t]*"(\w+)[^"\n]*")', old[1], re.M)
    added = b"".join(
        renaming.apply(case) + b"," + newline_of(data) for case, name in cases if name.decode() in renaming.names
    )
    if not added:
        return data
    listed = re.sub(rb'(?m)^([ \t]*"[^"\n]*")(?=(?:\s|#[^\n]*)*+\Z)', rb"\1,", new[1])
    return data[: new.start(1)] + listed + added + data[new.end(1) :]
