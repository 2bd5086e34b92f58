"""Which files the index reads, and a cheap way to tell that none has changed."""

from __future__ import annotations

import os
import stat
import time
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agent_tools.workspace.listing import folders_of, listing_of
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.settings import SETTINGS_FILE
from agent_tools.workspace.stamps import Stamp, settled_stamps

if TYPE_CHECKING:
    from agent_tools.project.checkout import Checkout

LARGEST_FILE = 8 * 2**20


class Snapshot(NamedTuple):
    """Stamps of files, and of the folders, ignore lists and settings that decide which files there are."""

    files: dict[str, Stamp]
    folders: dict[str, Stamp]
    libraries: list[str]

    def summary(self) -> tuple[bytes, int]:
        """All that `is_current` needs, in a form that loads at once."""
        paths = "\0".join([*self.folders, *self.files])
        return os.fsencode(paths), hash((*self.folders.values(), *self.files.values()))


def take_snapshot(repo: Repo, checkout: Checkout, is_wanted: Callable[[str], bool], private_too: bool) -> Snapshot:
    """Tracked and untracked files, and those of the libraries, but no ignored ones."""
    root, started, listing = repo.root, time.time_ns(), listing_of(repo)
    private = (folder for library in checkout.libraries for folder in library.paths(*library.layout.private))
    left_out = () if private_too else tuple(f"{folder}/" for folder in private)
    listed = [path for path in checkout.with_libraries(listing.files) if not path.startswith(left_out)]
    # git lists a submodule as a file, even while it is empty.
    submodules = [path for path in listed if "." not in path.rpartition("/")[2] and (root / path).is_dir()]
    deciding = [path for path in listing.deciding_places if not f"{path}/".startswith(left_out)]
    watched = sorted({*deciding, *folders_of(listed), *submodules, SETTINGS_FILE})
    roots = [f"{library.layout.name} {library.root}" for library in checkout.libraries]
    files = list(filter(is_wanted, listed))
    return Snapshot(settled_stamps(root, files, started), settled_stamps(root, watched, started), roots)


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
