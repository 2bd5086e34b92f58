"""Whose fault it is when a build misses a header or a definition: the code's, the checkout's set-up, or ours."""

import posixpath
import re
from collections.abc import Sequence
from difflib import get_close_matches

from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.project.checkout import Checkout
from agent_tools.project.layouts import LAYOUTS, TITLES
from agent_tools.workspace.reports import Verdict
from agent_tools.workspace.settings import SETTINGS_FILE
from agent_tools.workspace.tree import Tree, folder_of, joined

_NOT_FOUND = re.compile(r"(.+?):(\d+): does not compile: '(.+)' file not found")


def blamed(failure: BuildFailure, tree: Tree, include_dirs: Sequence[str], unread: Sequence[str] = ()) -> BuildFailure:
    """`unread` are the commands of the program's CMake file that we do not know."""
    if failure.verdict == "fail" and (missing := _NOT_FOUND.match(failure.detail)):
        verdict, why = _missing_header(Checkout(tree), missing[3], [folder_of(missing[1]), *include_dirs])
        return BuildFailure(verdict, f"{missing[1]}:{missing[2]}: {why}", failure.log)
    if failure.verdict == "fail" and unread and failure.detail.startswith("does not link"):
        return BuildFailure("not-modelled", f"{failure.detail}; we cannot read its CMake's {unread[0]}", failure.log)
    return failure


def _missing_header(checkout: Checkout, name: str, folders: list[str]) -> tuple[Verdict, str]:
    tree, (first, _, rest) = checkout.tree, name.partition("/")
    for layout in LAYOUTS:
        if first in layout.header_folders and first in TITLES and not checkout.library(layout):
            return "blocked", (
                f"{name} is {TITLES[layout.header_folders[0]]}'s, which is not in this checkout; run `git submodule "
                f"update --init`, or put `libraries: {{{layout.name}: PATH}}` in {SETTINGS_FILE}"
            )
    beside = (path for folder in folders for path in tree.files(folder_of(joined(folder, name)), lambda below: True))
    if meant := get_close_matches(posixpath.basename(name), list(map(posixpath.basename, beside)), 1, 0.85):
        return "fail", f"does not compile: '{name}' file not found; did you mean {meant[0]}?"
    if rest and first not in (".", "..") and any(tree.is_folder(joined(folder, first)) for folder in folders[1:]):
        return "fail", f"does not compile: '{name}' file not found"
    if held := next((path for path in tree.files(".", checkout.is_made) if f"/{path}".endswith(f"/{name}")), None):
        return "blocked", f"{name} is not on the include path that we read from CMake; add the folder of {held} there"
    for path in re.findall(r"(?m)^\s*path\s*=\s*(.*\S)", tree.text(".gitmodules")):
        if not tree.files(path, lambda below: True):
            return "blocked", f"needs {name}, and the submodule {path} is empty; run `git submodule update --init`"
    return "blocked", f"needs {name}, which neither the checkout nor the CPU model has"
