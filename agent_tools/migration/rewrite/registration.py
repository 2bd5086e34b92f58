"""Lists new examples in the build, and in the device tests, where their originals are."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence

from agent_tools.cpp.architectures import arch_named
from agent_tools.migration.analysis.library import NEW_ARCH, OLD_ARCH, Library
from agent_tools.migration.rewrite.build_files import arch_option, fixed_arch_file
from agent_tools.migration.rewrite.naming import Renaming
from agent_tools.project.cmake.syntax import BUILD_FILE, Command, parse
from agent_tools.project.layouts import DEVICE_TESTS
from agent_tools.workspace.additions import appended
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.text import newline_of
from agent_tools.workspace.tree import folder_of, joined


def registered(library: Library, renamings: Sequence[Renaming]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for renaming in renamings:
        if build := _listing_file(library, renaming):
            files[build] = _add_to_build(library, build, files.get(build, library.read(build)), renaming)
        tests = library.checkout.owner(renaming.folder).path(DEVICE_TESTS)
        files[tests] = _add_to_tests(files.get(tests, library.read(tests)), renaming)
    return {path: data for path, data in files.items() if data != library.read(path)}


def _listing_file(library: Library, renaming: Renaming) -> str | None:
    """The CMake file that should add the new folder. None where the original is in no build either."""
    folder = renaming.old_folder
    while folder != "." and not fixed_arch_file(library, renaming.old_folder):
        if data := library.read(path := joined(folder := folder_of(folder), BUILD_FILE)):
            has_list = folder == folder_of(renaming.old_folder) and _list_for(NEW_ARCH, data)
            return path if has_list or _names(parse(data), path, renaming.old_folder) else None
    return None


def missing_line(library: Library, renaming: Renaming) -> str | None:
    """Where the build should name the new folder, if it does not."""
    if not (build := _listing_file(library, renaming)):
        return None
    listed = _list_for(NEW_ARCH, library.read(build))
    if _names([listed] if listed else parse(library.read(build)), build, renaming.folder):
        return None
    return f"{listed.words[0]} of {build}" if listed else build


def _names(commands: list[Command], build: str, folder: str) -> bool:
    name = posixpath.relpath(folder, folder_of(build))
    words = (word.strip('"').removeprefix("${CMAKE_CURRENT_SOURCE_DIR}/") for one in commands for word in one.words)
    return name in map(posixpath.normpath, words)


def _list_for(arch: str, data: bytes) -> Command | None:
    """Such as `set(EXAMPLE_ASCEND950 ...)`."""
    lists = (command for command in parse(data) if command.name == "set" and command.words)
    return next((found for found in lists if arch_named(found.words[0].rpartition("_")[2]) == arch), None)


def _add_to_build(library: Library, path: str, data: bytes, renaming: Renaming) -> bytes:
    name = posixpath.relpath(renaming.folder, folder_of(path))
    name = name if re.fullmatch(r"[\w./-]+", name) else f'"{name}"'
    if listed := _list_for(NEW_ARCH, data):
        text = data[listed.spans[0].end : listed.span.end - 1]
        end = listed.spans[0].end + len(text.rstrip())
        indents = re.findall(rb"\n([ \t]+)\S", text)
        gap = newline_of(data) + (indents[-1] if indents else b"    ") if b"\n" in text else b" "
        return data[:end] + gap + name.encode() + data[end:]
    if _list_for(OLD_ARCH, data):
        raise UserError(f"{path} has no set(EXAMPLE_ASCEND950 ...) to list the example in; add one")
    if option := arch_option(library, folder_of(path)):
        return appended(data, f'if({option[0]} STREQUAL "{option[1]}")\n    add_subdirectory({name})\nendif()\n')
    return appended(data, f"add_subdirectory({name})\n")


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
