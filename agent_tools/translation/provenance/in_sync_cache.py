"""Remembers which pairs owed nothing, so that their history is not replayed again. It only saves time."""

import contextlib
from pathlib import Path

from agent_tools.translation.history.tracing import Trail
from agent_tools.workspace.cache import cache_dir, digest
from agent_tools.workspace.cache_files import code_stamp, write_whole
from agent_tools.workspace.repo import Repo


class SettledPairs:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.keys: dict[str, str] = {}
        with contextlib.suppress(OSError, ValueError):
            self.keys = dict(line.split() for line in self._file().read_text("ascii").splitlines())

    def __contains__(self, trail: Trail) -> bool:
        return self.keys.get(digest(trail.pair.target)) == self._key(trail)

    def add(self, trails: list[Trail]) -> None:
        if trails:
            self.keys |= {digest(trail.pair.target): self._key(trail) for trail in trails}
            with contextlib.suppress(OSError):
                write_whole(self._file(), "".join(f"{name} {key}\n" for name, key in self.keys.items()).encode())

    def _file(self) -> Path:
        return cache_dir("translation") / digest(str(self.repo.root), code_stamp("translation", "markdown"))

    def _key(self, trail: Trail) -> str:
        pair = trail.pair
        history = repr((pair, trail.versions, trail.start, trail.committed_target, sorted(trail.checked)))
        return digest(history, self.repo.read(pair.source) or b"", self.repo.read(pair.found_at) or b"")
