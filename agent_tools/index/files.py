"""Which files the index reads, and a cheap way to tell that none has changed."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from agent_tools.workspace.repo import Repo
from agent_tools.workspace.stamps import Stamp, settled_stamps, stamps

HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".cuh", ".inc")
CPP_SUFFIXES = (*HEADER_SUFFIXES, ".cpp", ".cc", ".cxx", ".c", ".asc", ".cce")
EXAMPLE_FOLDERS = ("examples/", "experimental/")
LARGEST_FILE = 8 * 2**20
_UNDECODED = frozenset(map(chr, range(0xDC80, 0xDD00)))


class Snapshot(NamedTuple):
    """Stamps of files, and of the folders and ignore lists that decide which files there are."""

    files: dict[str, Stamp]
    folders: dict[str, Stamp]

    def summary(self) -> tuple[bytes, int]:
        """All that `is_current` needs, in a form that loads at once."""
        paths = "\0".join([*self.folders, *self.files])
        return os.fsencode(paths), hash((*self.folders.values(), *self.files.values()))


def is_current(root: Path, paths: bytes, fingerprint: int) -> bool:
    return hash(tuple(stamps(root, paths.split(b"\0")))) == fingerprint


def take_snapshot(repo: Repo, is_wanted: Callable[[str], bool], left_out: tuple[str, ...]) -> Snapshot:
    """Tracked and untracked files, but no ignored ones, and none in the folders that are `left_out`."""
    root, started = repo.root, time.time_ns()
    listed = [path for path in _list_files(repo, "--cached", "--others") if not path.startswith(left_out)]
    folders = {""}
    for path in listed:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    for untracked in _list_files(repo, "--others", "--directory"):  # empty folders show only here
        if untracked.endswith("/"):
            folders.update(os.path.relpath(folder, root) for folder, _, _ in os.walk(root / untracked))
    files = sorted({path for path in listed if is_wanted(path)})
    watched = sorted(folders) + [path for path in listed if path.endswith(".gitignore")]

    return Snapshot(settled_stamps(root, files, started), settled_stamps(root, watched, started))


def _list_files(repo: Repo, *options: str) -> list[str]:
    paths = repo.git("ls-files", "-z", "--exclude-standard", *options).split("\0")[:-1]
    return [path for path in paths if not _UNDECODED.intersection(path)]  # a name that is not UTF-8 cannot be stored


def read_file(root: Path, path: str) -> bytes | None:
    """None for what is gone, too large, or a link, which could lead out of the repository."""
    try:
        status = os.lstat(f"{root}/{path}")
        if not stat.S_ISREG(status.st_mode) or status.st_size > LARGEST_FILE:
            return None
        with open(f"{root}/{path}", "rb") as file:
            return file.read()
    except OSError:
        return None
