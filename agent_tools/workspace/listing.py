"""The working tree's files, remembered for as long as no folder and no ignore list changes.

Looking at the folders costs a tenth of what git's walk through them does.
"""

import os
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from agent_tools.workspace.cache import digest, keep, recall
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.stamps import UNSETTLED, is_current, settled_stamps

_GIT_FILES = ("index", "config", "info/exclude")


class Listing(NamedTuple):
    # Paths are joined with NUL, which loads at once.
    joined: str
    watched: bytes
    # It stays the same only while the names, the symbolic links and git's index and settings do.
    fingerprint: int

    @property
    def files(self) -> list[str]:
        return self.joined.split("\0") if self.joined else []

    @property
    def deciding_places(self) -> list[str]:
        """The folders, ignore lists and files of git's own whose change may change the list."""
        return os.fsdecode(self.watched).split("\0")


def listing_of(repo: Repo) -> Listing:
    """The same files as `Repo.files`."""
    key = digest(str(repo.root), *sorted(f"{name}={value}" for name, value in os.environ.items() if "GIT_" in name))
    known: Listing | None = recall("listings", key)
    if known and is_current(repo.root, known.watched, known.fingerprint):
        return known
    from agent_tools.workspace.parallel import thread_pool

    began = time.time_ns()
    with thread_pool(1) as pool:
        watched = pool.submit(lambda: sorted({*_deciding_places(repo), *_git_files(repo)}))
        files = repo.files()
    settled = settled_stamps(repo.root, watched.result(), began).values()
    fingerprint = began if UNSETTLED in settled else hash(tuple(settled))
    listing = Listing("\0".join(files), os.fsencode("\0".join(watched.result())), fingerprint)
    keep("listings", key, listing)
    return listing


def _deciding_places(repo: Repo) -> Iterator[str]:
    """The folders, empty ones too, and the ignore lists in them. The root is the empty string."""
    listed = repo.git("ls-files", "-z", "--exclude-standard", "--cached", "--others", "--directory").split("\0")
    yield from folders_of(listed)
    yield from (path for path in listed if path.endswith(".gitignore"))
    for untracked in (path for path in listed if path.endswith("/")):
        for folder, _, names in os.walk(repo.root / untracked):
            yield os.path.relpath(folder, repo.root)
            if ".gitignore" in names:
                yield os.path.relpath(f"{folder}/.gitignore", repo.root)


def folders_of(paths: Iterable[str]) -> set[str]:
    folders = {""}
    for path in paths:
        while (path := path.rpartition("/")[0]) not in folders:
            folders.add(path)
    return folders


def _git_files(repo: Repo) -> list[str]:
    own = repo.git("rev-parse", *(word for name in _GIT_FILES for word in ("--git-path", name)))
    ignored = repo.git("config", "--path", "core.excludesFile", may_fail=True)
    settings = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    users = map(os.path.expanduser, ("~/.gitconfig", f"{settings}/git/config", f"{settings}/git/ignore"))
    return [os.path.relpath(repo.root / path, repo.root) for path in (*(own + ignored).splitlines(), *users)]
