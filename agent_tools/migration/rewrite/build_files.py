"""The new example's CMake file, and how its project chooses an architecture."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection

from agent_tools.migration.analysis.library import Library
from agent_tools.migration.rewrite.naming import Renaming
from agent_tools.project.cmake.syntax import BUILD_FILE, parse
from agent_tools.project.layouts import arch_variables
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.tree import is_inside, joined

_OLD_ARCH = re.compile(rb"(dav-|CATLASS_ARCH=|set\(CATLASS_ARCH \"?)2201|dav-c220")
_OWN_PATH = re.compile(
    r'("?(?:-I)?(\$\{(?:CMAKE_CURRENT_LIST|CMAKE_(?:CURRENT_)?SOURCE|PROJECT_SOURCE)_DIR\}/)?)([\w.-]+)'
)


def with_new_arch(data: bytes) -> bytes:
    return _OLD_ARCH.sub(lambda match: match[1] + b"3510" if match[1] else b"dav-c310", data)


def new_build_file(library: Library, renaming: Renaming, copied: Collection[str]) -> bytes:
    """Paths to what stays behind in the old folder, such as a vendored library, still lead there."""
    data, edits = library.read(joined(renaming.old_folder, BUILD_FILE)), []
    is_project = library.checkout.top(renaming.old_folder) == renaming.old_folder
    for command in parse(data):
        for word, span in zip(command.words, command.spans, strict=True):
            if not (path := _OWN_PATH.match(word)) or not ("/" in word or "director" in command.name):
                continue
            old = joined(renaming.old_folder, path[3])
            stays = library.repo.exists(old) and (path[3] == ".." or not any(is_inside(new, old) for new in copied))
            if stays and (is_project or "CURRENT" in (path[2] or "CURRENT")):
                new = path[1] + posixpath.relpath(library.repo.root / old, library.repo.root / renaming.folder)
                edits.append(Edit(span.start, span.start + len(path[0].encode()), new.encode()))
    return with_new_arch(renaming.in_build_file(splice(data, edits)))


def arch_option(library: Library, folder: str) -> tuple[str, str] | None:
    """The variable that makes the CMake project around a folder build for Ascend 950, and its value."""
    if switch := library.checkout.arch_switch(folder):
        return switch.name, switch.set_to("3510")[switch.name]
    text = b"".join(map(library.checkout.build_file, (folder, *library.checkout.parents(folder))))
    used = (
        option for option in arch_variables("3510").items() if re.search(rb"[({ ]%s[ })]" % option[0].encode(), text)
    )
    return next(used, None)


def fixed_arch_file(library: Library, folder: str) -> str | None:
    """A CMake file above the folder that builds all below it for Atlas A2, and offers no choice."""
    checkout = library.checkout
    above = (parent for parent in checkout.parents(folder) if is_inside(parent, checkout.top(folder)))
    fixing = (one for one in above if _OLD_ARCH.search(checkout.build_file(one)) and not arch_option(library, one))
    return next((joined(parent, BUILD_FILE) for parent in fixing), None)
