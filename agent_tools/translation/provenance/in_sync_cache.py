"""Remembers which pairs owed nothing, so that their history is not replayed again. It only saves time."""

from dataclasses import replace

from agent_tools.translation.history.trail import Trail
from agent_tools.workspace.cache import code_stamp, digest, keep, recall
from agent_tools.workspace.repo import Repo


class SettledPairs:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._entry = digest(str(repo.root), code_stamp("translation", "markdown", "glossary"))
        self.keys: dict[str, str] = recall("translation", self._entry) or {}

    def __contains__(self, trail: Trail) -> bool:
        return self.keys.get(trail.pair.target) == self._key(trail)

    def add(self, trails: list[Trail]) -> None:
        if trails:
            self.keys |= {trail.pair.target: self._key(trail) for trail in trails}
            keep("translation", self._entry, self.keys)

    def _key(self, trail: Trail) -> str:
        pair = trail.pair
        history = repr((replace(trail, committed_checks=frozenset()), sorted(trail.checked)))
        return digest(history, self.repo.read(pair.source) or b"", self.repo.read(pair.found_at) or b"")
