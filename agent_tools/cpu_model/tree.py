"""The files that a build sees."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path


@dataclass(frozen=True)
class Tree:
    """A folder, with some files replaced, added or (as None) deleted. It need not be a git checkout.

    Paths are relative to `root`, with forward slashes. An absolute path names a file outside it.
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

    def files(self, folder: str) -> list[str]:
        """Every file below a folder, sorted."""
        found = {path for path in self.overlay if path.startswith(f"{folder}/")}
        for parent, _, names in os.walk(self.root / folder):
            prefix = Path(parent).relative_to(self.root).as_posix()
            found.update(f"{prefix}/{name}" for name in names)
        return sorted(path for path in found if self.overlay.get(path, b"") is not None)

    def copy(self, paths: Iterable[str], destination: Path) -> None:
        for path in paths:
            (destination / path).parent.mkdir(parents=True, exist_ok=True)
            (destination / path).write_bytes(self.read(path) or b"")
