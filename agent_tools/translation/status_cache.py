"""Remembers each pair's status, so that its history is not replayed again. It only saves time."""

from dataclasses import replace
from typing import NamedTuple

from agent_tools.translation.edits.relink import Site
from agent_tools.translation.history.trail import Trail
from agent_tools.translation.reports import PairStatus
from agent_tools.translation.tasks.task import Mode
from agent_tools.translation.tokens import Language
from agent_tools.workspace.cache import code_stamp, digest, keep, recall
from agent_tools.workspace.repo import Repo

# What was asked of a site, as a method's name and its arguments, and what it answered.
Looks = dict[tuple[str, ...], object]


class WatchedSite(Site):
    """Notes what a pair's links have looked at."""

    def __init__(self, repo: Repo, twins: dict[str, str], written: dict[str, bytes] | None = None) -> None:
        super().__init__(repo, twins, written)
        self.looks: Looks = {}

    def exists(self, path: str) -> bool:
        found = self.looks["exists", path] = super().exists(path)
        return found

    def twin(self, path: str, language: Language) -> str | None:
        found = self.looks["twin", path, language] = super().twin(path, language)
        return found

    def translated_anchor(self, path: str, twin: str, anchor: str, language: Language) -> str | None:
        for page in (path, twin):
            if ("fingerprint", page) not in self.looks:
                self.looks["fingerprint", page] = self.fingerprint(page)
        return super().translated_anchor(path, twin, anchor, language)

    def fingerprint(self, path: str) -> str:
        return digest(self.read(path))

    def still_shows(self, looks: Looks) -> bool:
        return all(getattr(self, method)(*arguments) == answer for (method, *arguments), answer in looks.items())


class _Entry(NamedTuple):
    key: str
    # A status can hang on other pages, which links lead to.
    looks: Looks
    status: PairStatus
    # The list of pages. A new one may turn out to be what an outdated pair's source has become.
    pages: str


class StatusCache:
    def __init__(self, site: WatchedSite, mode: Mode, pages: list[str]) -> None:
        self._pages = digest("\0".join(pages))
        self.site, self.mode = site, mode
        self._name = digest(str(site.repo.root), code_stamp("translation", "markdown", "glossary"))
        self._entries: dict[str, _Entry] = recall("translation", self._name) or {}
        self._keys: dict[str, str] = {}

    def find(self, trail: Trail) -> PairStatus | None:
        """Call this before the pair's pages are read for the work: it notes the key under which `add` keeps them."""
        pair = trail.pair
        # The answers in a record may still need their trailers, and only a replay finds those.
        if trail.record.accepted or trail.record.held:
            return None
        history = repr((self.mode, replace(trail, committed_checks=frozenset()), sorted(trail.committed_checks)))
        key = self._keys[pair.target] = digest(history, self.site.read(pair.source), self.site.read(pair.found_at))
        entry = self._entries.get(pair.target)
        if not entry or entry.key != key or (entry.status.state != "in-sync" and entry.pages != self._pages):
            return None
        return entry.status if self.site.still_shows(entry.looks) else None

    def add(self, found: list[tuple[PairStatus, Looks]]) -> None:
        new = {
            status.target: _Entry(self._keys[status.target], looks, status, self._pages)
            for status, looks in found
            if status.target in self._keys and not status.rename_from
        }
        if new:
            self._entries |= new
            keep("translation", self._name, self._entries)
