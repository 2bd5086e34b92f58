"""A folder as it would be after some edits. Nothing here writes to it."""

import os
import posixpath
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Tree:
    """A folder, with some files replaced, added or (as None) deleted. It need not be a git checkout.

    Paths are relative to `root`, with forward slashes. An absolute path, or `../`, leads outside it.
    """

    root: Path
    overlay: Mapping[str, bytes | None] = field(default_factory=dict)

    def read(self, path: str) -> bytes | None:
        if path in self.overlay:
            return self.overlay[path]
        try:
            with open(os.path.join(self.root, path), "rb") as file:
                return file.read()
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return None

    def text(self, path: str) -> str:
        return (self.read(path) or b"").decode("utf-8-sig", errors="replace").replace("\r\n", "\n")

    def is_file(self, path: str) -> bool:
        return self.overlay[path] is not None if path in self.overlay else os.path.isfile(os.path.join(self.root, path))

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(os.path.join(self.root, path)) or any(new.startswith(f"{path}/") for new in self.overlay)

    def files(self, folder: str, skips: Callable[[str], bool] = lambda folder: False) -> list[str]:
        """Every file below a folder, sorted, but for those in the folders that it `skips`."""
        found = {path for path in self.overlay if is_inside(path, folder)}
        top = os.path.join(self.root, folder)
        for parent, folders, names in os.walk(top):
            prefix = joined(folder, parent[len(top) + 1 :])
            folders[:] = [name for name in folders if not skips(joined(prefix, name))]
            found.update(names if prefix == "." else (f"{prefix}/{name}" for name in names))
        return sorted(path for path in found if self.overlay.get(path, b"") is not None)

    def with_files(self, files: Mapping[str, bytes | None]) -> "Tree":
        return Tree(self.root, {**self.overlay, **files})

    def copy(self, paths: Iterable[str], destination: Path) -> None:
        for path in paths:
            (destination / path).parent.mkdir(parents=True, exist_ok=True)
            (destination / path).write_bytes(self.read(path) or b"")


def joined(*parts: str) -> str:
    """A path in its shortest form. The root is `.`."""
    return posixpath.normpath(posixpath.join(*parts))


def folder_of(path: str) -> str:
    return posixpath.dirname(path) or "."


def is_inside(path: str, folder: str) -> bool:
    """Whether the path is the folder itself, or lies below it."""
    return not f"{path}/".startswith(("/", "../")) if folder == "." else f"{path}/".startswith(f"{folder}/")
