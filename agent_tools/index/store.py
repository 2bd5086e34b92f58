"""A SQLite cache that follows the working tree. It rebuilds itself when damaged, and processes can share it."""

from __future__ import annotations

import os
import pickle
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from agent_tools.index.files import read_file, take_snapshot
from agent_tools.workspace.cache import cache_dir, code_stamp, digest, grew, pack, unpack, unusable, used
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.stamps import UNSETTLED, is_current
from agent_tools.workspace.tree import Tree

if TYPE_CHECKING:
    from agent_tools.index.watch import Watch
    from agent_tools.project.checkout import Checkout

Answer = TypeVar("Answer")
Changed = dict[str, bytes | None]  # None for a file that is gone

_WAIT_FOR_WRITER_S = 600
_DAMAGE = (sqlite3.DatabaseError, pickle.UnpicklingError, UnicodeDecodeError, TypeError)
_NOT_DAMAGE = ("SQLITE_BUSY", "SQLITE_FULL", "SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_IOERR_WRITE")
_UNDECODED = frozenset(map(chr, range(0xDC80, 0xDD00)))  # a name that is not UTF-8 cannot be stored
_MOST_WATCHES = 8
_watches: dict[Path, tuple[int | None, Watch | None]] = {}  # with the fingerprint that held when it began


class Contents(NamedTuple):
    """What a cache holds, and how to bring it up to date."""

    name: str
    is_wanted: Callable[[str], bool]
    tables: tuple[str, ...]
    update: Callable[[sqlite3.Connection, Checkout, Changed], None]
    private_too: bool = True  # see `Layout.private`


# A server is asked for the same large templates again and again, and unpacking was most of such a call.
_unpack_shared = lru_cache(maxsize=256)(unpack)


class Store:
    def __init__(self, repo: Repo, contents: Contents) -> None:
        self.repo = repo
        self.contents = contents
        self._is_fresh = False
        key = digest(str(repo.root), code_stamp("cpp", "project", "index"))
        self.path = used(cache_dir("index") / f"{key}-{contents.name}.sqlite")

    def read(self, query: Callable[[sqlite3.Connection], Answer]) -> Answer:
        """Runs a query. The first one looks at the working tree; later ones trust that look."""
        try:
            return self._read(query)
        except _DAMAGE as error:
            if getattr(error, "sqlite_errorname", "").startswith(_NOT_DAMAGE):
                raise unusable(error) from error
        # Emptied in place: a process that still holds the file then sees the same locks as its successors.
        with suppress(FileNotFoundError):
            os.truncate(self.path, 0)
        self._is_fresh = False
        return self._read(query)

    def rows(self, sql: str, *arguments: object) -> list[Any]:
        return self.read(lambda database: database.execute(sql, arguments).fetchall())

    def values(self, sql: str, *arguments: object) -> list[Any]:
        """The unpacked first column of each row. The values are shared between calls, and must not be changed."""
        return self.read(lambda database: [_unpack_shared(row[0]) for row in database.execute(sql, arguments)])

    def _read(self, query: Callable[[sqlite3.Connection], Answer]) -> Answer:
        with closing(sqlite3.connect(self.path, timeout=_WAIT_FOR_WRITER_S, isolation_level=None)) as database:
            if not self._is_fresh:
                if not self._is_current(database):
                    self._refresh(database)
                    grew(self.path)
                self._is_fresh = True
            return query(database)

    def _is_current(self, database: sqlite3.Connection) -> bool:
        if not _has_state(database):
            return False
        (fingerprint,) = database.execute("SELECT fingerprint FROM state").fetchone()
        seen = _watches.get(self.path)
        if seen and seen[0] == fingerprint and seen[1] and seen[1].is_quiet():
            return True
        fingerprint, paths, folder_count = database.execute("SELECT fingerprint, paths, folders FROM state").fetchone()
        watch = seen[1] if seen else None
        if seen and (watch is None or watch.works):  # a process that asks twice will ask again
            from agent_tools.index.watch import Watch

            watch = Watch(self.repo.root, os.fsdecode(paths).split("\0")[:folder_count])
        current = is_current(self.repo.root, paths, fingerprint)
        if len(_watches) >= _MOST_WATCHES:
            _watches.clear()
        _watches[self.path] = (fingerprint if current else None), watch
        return current

    def _is_wanted(self, path: str) -> bool:
        return self.contents.is_wanted(path) and _UNDECODED.isdisjoint(path)

    def _refresh(self, database: sqlite3.Connection) -> None:
        from agent_tools.project.checkout import Checkout

        database.execute("PRAGMA synchronous = OFF")
        database.execute("BEGIN IMMEDIATE")
        # Read only now: another process may have done the work while this one waited.
        old = unpack(database.execute("SELECT snapshot FROM state").fetchone()[0]) if _has_state(database) else None
        if old is None:
            own = (
                "TABLE state (fingerprint, folders, paths, snapshot)",
                "TABLE checksums (path PRIMARY KEY, checksum)",
            )
            for table in (*own, *self.contents.tables):
                database.execute(f"CREATE {table}")
        checkout = Checkout(Tree(self.repo.root))
        new = take_snapshot(self.repo, checkout, self._is_wanted, self.contents.private_too)
        # What a file is to the index depends on where the libraries lie.
        is_same = old is not None and old.libraries == new.libraries
        before = old.files if old and is_same else {}
        suspects = [path for path, stamp in new.files.items() if stamp == UNSETTLED or before.get(path) != stamp]
        checksums = dict(database.execute("SELECT path, checksum FROM checksums"))
        changed: Changed = dict.fromkeys(checksums.keys() - new.files.keys())
        for path in suspects:
            data = read_file(self.repo.root, path)
            if _checksum(data) != checksums.get(path) or not is_same:
                changed[path] = data
        database.executemany(
            "INSERT OR REPLACE INTO checksums VALUES (?, ?)",
            [(path, _checksum(data)) for path, data in changed.items()],
        )
        database.execute("DELETE FROM checksums WHERE checksum IS NULL")
        if changed or not is_same:
            self.contents.update(database, checkout, changed)
        paths, fingerprint = new.summary()
        database.execute("DELETE FROM state")
        database.execute("INSERT INTO state VALUES (?, ?, ?, ?)", (fingerprint, len(new.folders), paths, pack(new)))
        database.execute("COMMIT")


def _has_state(database: sqlite3.Connection) -> bool:
    return bool(database.execute("SELECT 1 FROM sqlite_master WHERE name = 'state'").fetchone())


def _checksum(data: bytes | None) -> str | None:
    return None if data is None else digest(data)
