"""Reads the working tree's pages, and keeps their facts in the cache for as long as their bytes stay the same."""

import marshal
import threading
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
from agent_tools.workspace.stamps import UNSETTLED, Stamp, settled_stamps

# Starting workers costs about as much as reading this many pages.
_WORTH_WORKERS = 300

# A page's digest, its file's state, and its marshalled facts.
_Entry = tuple[str, Stamp, bytes]


class Store:
    def __init__(self, repo: Repo, glossary: Glossary) -> None:
        self.repo, self.glossary = repo, glossary
        self._key = digest(str(repo.root), repr(glossary.terms), code_stamp("checks", "glossary", "markdown"))
        self._entries: dict[str, _Entry] = recall("checks", self._key) or {}
        self._facts: dict[str, Facts] = {}
        self._bytes: dict[str, bytes] = {}
        self._changed = False

    def prepare(self, pages: Sequence[str]) -> None:
        """Brings many pages up to date at once."""
        pages = [page for page in pages if page not in self._facts]
        stale = [page for page in pages if not self._is_fresh(page)]
        if stale:
            # Imported only when a page must be read, and before workers fork.
            from agent_tools.checks.page import read_page

            scan = partial(_scan, self.repo, partial(read_page, glossary=self.glossary))
            self._entries.update(zip(stale, parallel_map(scan, stale, worth_it=_WORTH_WORKERS), strict=True))
            self._changed = True
        self._facts.update((page, Facts._make(marshal.loads(self._entries[page][2]))) for page in pages)

    def list_files(self) -> list[str]:
        """The repository's files. While git looks for them, the facts that still hold are unpacked."""

        def unpack() -> None:
            for page, (_, state, facts) in self._entries.items():
                if state != UNSETTLED and state == _state(self.repo, page):
                    self._facts[page] = Facts._make(marshal.loads(facts))

        helper = threading.Thread(target=unpack)
        helper.start()
        try:
            return self.repo.files()
        finally:
            helper.join()

    def facts(self, page: str) -> Facts:
        if page not in self._facts:
            self.prepare([page])
        return self._facts[page]

    def read(self, page: str) -> bytes:
        """The bytes that the page's facts describe."""
        if page not in self._bytes:
            self.facts(page)
            data = self.repo.read(page) or b""
            if digest(data) != self._entries[page][0]:
                raise UserError(f"{page} changed while the command ran; nothing was written, so run it again")
            self._bytes[page] = data
        return self._bytes[page]

    def save(self, files: Collection[str]) -> None:
        if self._changed:
            keep("checks", self._key, {page: entry for page, entry in self._entries.items() if page in files})

    def _is_fresh(self, page: str) -> bool:
        if page not in self._entries:
            return False
        known_digest, known_state, facts = self._entries[page]
        state = _state(self.repo, page)
        if state != UNSETTLED and state == known_state:
            return True
        if known_digest != digest(self.repo.read(page) or b""):
            return False
        self._entries[page] = known_digest, state, facts
        self._changed |= state != known_state
        return True


def _scan(repo: Repo, read_page: Callable[[bytes, str], Facts], page: str) -> _Entry:
    state, data = _state(repo, page), repo.read(page) or b""
    fields: tuple[Any, ...] = read_page(data, page)[:]
    return digest(data), state, marshal.dumps(fields)


def _state(repo: Repo, page: str) -> Stamp:
    return settled_stamps(repo.root, [page], time.time_ns())[page]
