"""Edits to users' files: previewed as a diff, or written all or nothing."""

import difflib
import os
import re
import shutil
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from agent_tools.workspace import cancellation
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.tree import Tree

_SCRATCH_PREFIX = "cann-skills-writing-"
_one_writer = threading.Lock()


class Edit(NamedTuple):
    """Replaces the bytes from `start` up to `end`."""

    start: int
    end: int
    new: bytes


def splice(data: bytes, edits: Iterable[Edit]) -> bytes:
    """Applies edits that do not overlap. Insertions at one place keep their order."""
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: edit[:2]):
        if edit.start < position:
            raise ValueError(f"edits overlap at byte {edit.start}")
        pieces += [data[position : edit.start], edit.new]
        position = edit.end
    return b"".join([*pieces, data[position:]])


class Changes:
    """New contents for files under `root`. None stands for a file that does not exist."""

    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self.files: dict[str, tuple[bytes | None, bytes | None]] = {}

    def put(self, path: str, old: bytes | None, new: bytes | None) -> None:
        """`old` is what the caller read. A second `put` of a path builds on the first."""
        location = (self.root / path).resolve()
        if not location.is_relative_to(self.root) or ".git" in location.relative_to(self.root).parts:
            raise UserError(f"{path} lies outside the working tree {self.root}; nothing was written")
        original = self.files.pop(path, (old, None))[0]
        if new != original:
            self.files[path] = (original, new)

    def tree(self) -> Tree:
        """The folder as it would be afterwards."""
        return Tree(self.root, {path: new for path, (_, new) in self.files.items()})

    @property
    def paths(self) -> list[str]:
        return sorted(self.files)

    def diff(self) -> str:
        return "".join(_file_diff(path, *self.files[path]) for path in self.paths)

    def apply(self, *, dry_run: bool) -> str:
        """Writes the changes unless `dry_run`, and returns their diff either way."""
        if not dry_run:
            self.write()
        return self.diff()

    def write(self) -> None:
        with _one_writer:
            cancellation.current().check()
            self._write()

    def _write(self) -> None:
        for path, (old, _) in self.files.items():
            location = self.root / path
            if (location.read_bytes() if location.exists() else None) != old:
                raise UserError(f"{path} changed while the command ran; nothing was written, so run it again")
        written: list[str] = []
        try:
            for path, (_, new) in self.files.items():
                self._replace(path, new)
                written.append(path)
        except BaseException:
            for path in written:
                self._replace(path, self.files[path][0])
            raise

    def _replace(self, path: str, data: bytes | None) -> None:
        location = (self.root / path).resolve()
        if data is None:
            location.unlink()
            return
        location.parent.mkdir(parents=True, exist_ok=True)
        # Inside .git, a kill leaves nothing for the user to find or commit; a rename must stay on one file system.
        hidden = self.root / ".git"
        usable = hidden.is_dir() and hidden.stat().st_dev == location.parent.stat().st_dev
        scratch = (hidden if usable else location.parent) / f".{_SCRATCH_PREFIX}{os.getpid()}"
        try:
            scratch.write_bytes(data)
            if location.exists():
                shutil.copymode(location, scratch)
            scratch.replace(location)
        finally:
            scratch.unlink(missing_ok=True)


def _file_diff(path: str, old: bytes | None, new: bytes | None) -> str:
    before, after = (re.findall(r"[^\n]*\n|[^\n]+", (data or b"").decode(errors="replace")) for data in (old, new))
    names = "/dev/null" if old is None else f"a/{path}", "/dev/null" if new is None else f"b/{path}"
    return "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n"
        for line in difflib.unified_diff(before, after, *names, n=2)
    )
