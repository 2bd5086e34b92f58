"""Finds the libraries that a checkout is or uses: at its root, in a folder of it, or where its settings say."""

import os
from collections.abc import Iterator
from dataclasses import dataclass

from agent_tools.project.layouts import HEADERS, LAYOUTS, PLAIN, VENDOR_FOLDERS, Layout
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.settings import SETTINGS_FILE, load_settings
from agent_tools.workspace.tree import Tree, joined

_DEEPEST = 3  # folders such as third_party/ do not count


@dataclass(frozen=True)
class Library:
    layout: Layout
    root: str  # in the tree: `.`, `third_party/catlass` or `../catlass`

    def path(self, *parts: str) -> str:
        return joined(self.root, *parts)

    def paths(self, *paths: str) -> tuple[str, ...]:
        return tuple(map(self.path, paths))


def find_libraries(tree: Tree) -> list[Library]:
    """The checkout itself comes first, whatever its layout. Of two copies of a library, the nearer counts."""
    found = [Library(layout_at(tree, ".") or PLAIN, "."), *_in_settings(tree)]
    for folder in _candidates(tree):
        if (layout := layout_at(tree, folder)) and all(layout != library.layout for library in found):
            found.append(Library(layout, folder))
    return found


def layout_at(tree: Tree, folder: str) -> Layout | None:
    marked = (layout for layout in LAYOUTS if tree.is_folder(joined(folder, HEADERS, layout.header_folders[0])))
    return next(marked, None)


def _in_settings(tree: Tree) -> Iterator[Library]:
    if b"libraries" not in (tree.read(SETTINGS_FILE) or b""):  # a fault elsewhere in the file is no matter here
        return
    for name, written in load_settings(Repo(tree.root), "libraries").items():
        folder = os.path.relpath(tree.root / os.path.expanduser(written), tree.root)
        layout = next(layout for layout in LAYOUTS if layout.name == name)
        if not tree.is_folder(joined(folder, marker := f"{HEADERS}/{layout.header_folders[0]}")):
            raise UserError(f"{SETTINGS_FILE}: libraries: {written} has no {marker}; give the root of a copy of {name}")
        if folder != ".":
            yield Library(layout, folder)


def _candidates(tree: Tree) -> Iterator[str]:
    """The folders that have an `include/`, nearest first."""
    pending = [(".", 0)]
    for folder, depth in pending:
        try:
            with os.scandir(tree.root / folder) as entries:
                names = sorted(entry.name for entry in entries if entry.is_dir() and entry.name[0] != ".")
        except OSError:
            continue
        if HEADERS in names:
            yield folder
        steps = ((joined(folder, name), depth + (name not in VENDOR_FOLDERS)) for name in names if name != HEADERS)
        pending += [step for step in steps if step[1] <= _DEEPEST and step[0].count("/") < 2 * _DEEPEST]
