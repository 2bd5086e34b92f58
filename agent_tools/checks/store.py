"""Reads the working tree's pages, and keeps their facts in the cache for as long as their bytes stay the same."""

import marshal
import os
import time
from collections.abc import Callable, Collection, Sequence
from functools import partial
from typing import Any

from agent_tools.checks.facts import Facts
from agent_tools.glossary.glossary import Glossary
from agent_tools.workspace.cache import code_stamp, digest, keep, recall
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.parallel import parallel_map
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.stamps import UNSETTLED, Stamp, is_link, settled_stamps

# Starting workers costs about as much as reading this many pages.
_WORTH_WORKERS = 300
_MOST_RECENT = 100

# A page's stamp, the digests of its bytes and of its outside view, and its marshalled facts.
_Entry = tuple[Stamp, tuple[str, str], bytes]


class Store:
    def __init__(self, repo: Repo, glossary: Glossary) -> None:
        self.repo, self.glossary = repo, glossary
        self.key = digest(str(repo.root), repr(glossary.terms), code_stamp("checks", "glossary", "markdown"))
        # All pages' entries take long to write, so those that have changed since are kept apart.
        self._recent: dict[str, _Entry] = recall("checks", f"{self.key}-recent") or {}
        self._entries: dict[str, _Entry] = (recall("checks", self.key) or {}) | self._recent
        self._states: dict[str, Stamp] = {}
        self._facts: dict[str, Facts] = {}
        self._fresh: set[str] = set()
        self._bytes: dict[str, bytes] = {}
        self._changed = False

    def without_links(self, paths: list[str]) -> list[str]:
        """Leaves out the symbolic links. The same look gives the others' stamps."""
        root, unseen = self.repo.root, [path for path in paths if path not in self._states]
        links = set()
        for path, state in settled_stamps(root, unseen, time.time_ns(), os.lstat).items():
            if os.path.islink(root / path) if state == UNSETTLED else is_link(state):
                links.add(path)
            else:
                self._states[path] = state
        return [path for path in paths if path not in links]

    def prepare(self, pages: Sequence[str]) -> None:
        """Brings many pages up to date at once."""
        pages = [page for page in pages if page not in self._fresh]
        unseen = [page for page in pages if page not in self._states]
        states = settled_stamps(self.repo.root, unseen, time.time_ns())
        states |= {page: self._states[page] for page in pages if page in self._states}
        if stale := [page for page in pages if not self._is_fresh(page, states[page])]:
            # Imported only when a page must be read, and before workers fork.
            from agent_tools.checks.page import read_page

            scan = partial(_scan, self.repo, partial(read_page, glossary=self.glossary))
            scanned = zip(stale, parallel_map(scan, stale, worth_it=_WORTH_WORKERS), strict=True)
            for page, found in scanned:
                self._put(page, (states[page], *found))
        self._fresh.update(pages)

    def versions(self, pages: Sequence[str]) -> dict[str, tuple[str, str]]:
        self.prepare(pages)
        return {page: self._entries[page][1] for page in pages}

    @property
    def pages_read(self) -> set[str]:
        return set(self._bytes)

    def facts(self, page: str) -> Facts:
        if page not in self._facts:
            if page not in self._fresh:
                self.prepare([page])
            self._facts[page] = Facts._make(marshal.loads(self._entries[page][2]))
        return self._facts[page]

    def read(self, page: str) -> bytes:
        """The bytes that the page's facts describe."""
        if page not in self._bytes:
            self.facts(page)
            data = self.repo.read(page) or b""
            if digest(data) != self._entries[page][1][0]:
                raise UserError(f"{page} changed while the command ran; nothing was written, so run it again")
            self._bytes[page] = data
        return self._bytes[page]

    def save(self, files: Collection[str]) -> None:
        if len(self._recent) > _MOST_RECENT:
            keep("checks", self.key, {page: entry for page, entry in self._entries.items() if page in files})
            self._recent = {}
        if self._changed:
            keep("checks", f"{self.key}-recent", self._recent)

    def _put(self, page: str, entry: _Entry) -> None:
        self._entries[page] = self._recent[page] = entry
        self._changed = True

    def _is_fresh(self, page: str, state: Stamp) -> bool:
        if page not in self._entries:
            return False
        known_state, version, facts = self._entries[page]
        if state != UNSETTLED and state == known_state:
            return True
        if version[0] != digest(self.repo.read(page) or b""):
            return False
        if state != known_state:
            self._put(page, (state, version, facts))
        return True


def _scan(repo: Repo, read_page: Callable[[bytes, str], Facts], page: str) -> tuple[tuple[str, str], bytes]:
    data = repo.read(page) or b""
    facts = read_page(data, page)
    fields: tuple[Any, ...] = facts[:]
    return (digest(data), digest(facts.outside_view())), marshal.dumps(fields)
