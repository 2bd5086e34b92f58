"""The user's cache folder. Deleting it changes nothing but speed.

An entry is a file or a folder at `<version>/<kind>/<key>`. Its time of modification is that of its last use.
"""

from __future__ import annotations

import hashlib
import os
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from agent_tools import __version__
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.stamps import is_current

Answer = TypeVar("Answer")

SCRATCH = "scratch"
# The tally gets a byte for each unit that is stored. So its length bounds the cache's size, and needs no lock.
TALLY, TALLY_UNIT = "tally", 16 << 10
_DEFAULT_MEGABYTES = 4096


def digest(*parts: str | bytes) -> str:
    """A short key for some content."""
    hasher = hashlib.sha256()
    for part in parts:
        data = part.encode(errors="surrogateescape") if isinstance(part, str) else part
        hasher.update(b"%d:" % len(data))
        hasher.update(data)
    return hasher.hexdigest()[:20]


@cache
def code_stamp(*packages: str) -> str:
    """Ties an entry to the packages that made it, which in a development install change within one version."""
    root = Path(__file__).parent.parent
    found = [(file.name, file.stat()) for package in packages for file in _files(root / package)]
    return digest(str(sorted((name, status.st_size, status.st_mtime_ns) for name, status in found)))


def pack(value: object) -> bytes:
    data = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    return zlib.crc32(data).to_bytes(4) + data


def unpack(blob: bytes) -> Any:
    data = memoryview(blob)[4:]
    if not data or zlib.crc32(data).to_bytes(4) != blob[:4]:
        raise pickle.UnpicklingError("the checksum is wrong")
    return pickle.loads(data)


def recall(kind: str, key: str) -> Any:
    """None if it was never kept, or is damaged."""
    location = _root().joinpath(__version__, kind, key)
    with suppress(OSError, pickle.UnpicklingError):
        return unpack(used(location).read_bytes())
    return None


def keep(kind: str, key: str, value: object) -> None:
    """Other processes find the old value or the new, never a part. A cache that is full or read-only keeps nothing."""
    with suppress(OSError, UserError):
        location = cache_dir(kind) / key
        scratch = location.with_name(f"{key}.{os.urandom(8).hex()}")
        try:
            scratch.write_bytes(pack(value))
            scratch.replace(location)
        finally:
            scratch.unlink(missing_ok=True)
        grew(location)


def remembered(kind: str, key: str, question: object, work_out: Callable[[], Answer]) -> Answer:
    """The entry holds the last question and its answer. The question has to be all that the answer depends on."""
    last: tuple[object, Answer] | None = recall(kind, key)
    if last is None or last[0] != question:
        last = question, work_out()
        keep(kind, key, last)
    return last[1]


def until_files_change(
    kind: str, key: str, root: Path, stamp_files: Callable[[], tuple[bytes, int]], work_out: Callable[[], Answer]
) -> Answer:
    """`stamp_files` gives what `is_current` takes. It runs before the work, so an edit during the work is seen."""
    last: tuple[tuple[bytes, int], Answer] | None = recall(kind, key)
    if last is None or not is_current(root, *last[0]):
        last = stamp_files(), work_out()
        keep(kind, key, last)
    return last[1]


def made(kind: str, key: str, make: Callable[[Path], object]) -> Path:
    """The entry's folder. If it is not there yet, `make` fills an empty one, which then takes its place whole."""
    location = cache_dir(kind) / key
    if not location.exists():
        with scratch_folder() as scratch:
            (scratch / key).mkdir()
            make(scratch / key)
            with suppress(OSError):  # another process has finished the same work first
                (scratch / key).rename(location)
        grew(location)
    return used(location)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """An empty folder for the length of a job. Meanwhile no entry that the job uses is dropped."""
    import errno
    import tempfile

    try:
        with tempfile.TemporaryDirectory(dir=cache_dir(SCRATCH)) as folder:
            yield Path(folder)
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS, errno.EFBIG):
            raise unusable(error.strerror) from error
        raise


def cache_dir(kind: str) -> Path:
    """For entries that are changed in place. Their owner calls `used` and `grew`."""
    folder = _root().joinpath(__version__, kind)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise unusable(error.strerror) from error
    return folder


def used(entry: Path) -> Path:
    with suppress(OSError):
        os.utime(entry)
    return entry


def grew(entry: Path) -> None:
    with suppress(OSError), open(_root() / TALLY, "ab") as tally:
        tally.write(bytes(size_of(entry) // TALLY_UNIT + 1))


def size_of(entry: Path) -> int:
    if entry.is_dir():
        return sum(file.stat(follow_symlinks=False).st_size for file in _files(entry))
    return entry.lstat().st_size


@contextmanager
def within_limit() -> Iterator[None]:
    """Makes room after the block, so that nothing is dropped that the block still needs."""
    typed = os.environ.get("CANN_SKILLS_CACHE_MB") or str(_DEFAULT_MEGABYTES)
    if not typed.isdecimal():
        raise UserError(f"CANN_SKILLS_CACHE_MB is '{typed}'; set it to a whole number of MiB")
    try:
        yield
    finally:
        with suppress(OSError):
            if (_root() / TALLY).stat().st_size * TALLY_UNIT > int(typed) << 20:
                _trim(int(typed) << 20)


def unusable(cause: object) -> UserError:
    return UserError(f"cannot write to the cache {_root()}: {cause}; make room there, or set XDG_CACHE_HOME")


def _trim(limit: int) -> None:
    """Drops the entries that were used longest ago, those of other versions too."""
    import shutil
    import time

    entries = sorted(_entries())
    # A scratch folder that is a day old was left by a process that was killed.
    at_work = [when for when, _, entry in entries if entry.parent.name == SCRATCH and when > time.time() - 86400]
    in_use_since = min(at_work, default=float("inf")) - 3600
    total = sum(size for _, size, _ in entries)
    for when, size, entry in entries:
        # Going well below the limit makes this walk rare.
        if total <= limit * 0.8 or when > in_use_since:
            break
        if entry.is_dir():
            shutil.rmtree(entry.rename(entry.with_name(os.urandom(8).hex())), ignore_errors=True)
        else:
            entry.unlink(missing_ok=True)
        total -= size
    os.truncate(_root() / TALLY, total // TALLY_UNIT)


def _entries() -> Iterator[tuple[float, int, Path]]:
    for entry in _root().glob("*/*/*"):
        with suppress(OSError):
            yield entry.lstat().st_mtime, size_of(entry), entry


def _files(folder: str | Path) -> Iterator[os.DirEntry[str]]:
    for entry in os.scandir(folder):
        if not entry.is_dir(follow_symlinks=False):
            yield entry
        elif entry.name != "__pycache__":
            yield from _files(entry.path)


def _root() -> Path:
    # Importing platformdirs would be a fifth of a warm lookup, and on Linux the XDG rule is one line.
    if sys.platform == "linux":
        return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "cann-skills")
    else:
        from platformdirs import user_cache_path

        return user_cache_path("cann-skills")
