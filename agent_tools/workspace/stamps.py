"""Tells that a file has not changed without reading it, as git's index does."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from stat import S_ISLNK

Stamp = tuple[int, ...]
_Stat = Callable[[bytes], os.stat_result]
# Stands for the stamp of a file that is too new to tell, and equals no real one.
UNSETTLED: Stamp = (-1,)
_ABSENT: Stamp = ()
_CLOCK_STEP_NS = 50_000_000
_COARSE_CLOCK_STEP_NS = 2_000_000_000


def stamps(root: Path, paths: Iterable[bytes], stat: _Stat = os.stat) -> list[Stamp]:
    prefix = os.fsencode(root) + b"/"
    found: list[Stamp] = []
    for path in paths:
        try:
            status = stat(prefix + path)
            found.append((status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino, status.st_mode))
        except OSError:
            found.append(_ABSENT)
    return found


def is_current(root: Path, paths: bytes, fingerprint: int) -> bool:
    """`paths` are joined with NUL, and `fingerprint` is the hash of the tuple of their stamps."""
    return hash(tuple(stamps(root, paths.split(b"\0")))) == fingerprint


def settled_stamps(root: Path, paths: list[str], reading_began_ns: int, stat: _Stat = os.stat) -> dict[str, Stamp]:
    """Stamps that are fit to be stored."""
    found = zip(paths, stamps(root, os.fsencode("\0".join(paths)).split(b"\0"), stat) if paths else (), strict=True)
    return {path: UNSETTLED if _is_recent(stamp, reading_began_ns) else stamp for path, stamp in found}


def is_link(stamp: Stamp) -> bool:
    """Of a settled stamp that was taken with `os.lstat`."""
    return stamp != _ABSENT and S_ISLNK(stamp[-1])


def _is_recent(stamp: Stamp, now: int) -> bool:
    """A second write within one step of the file system's clock would leave the stamp as it is."""
    if stamp == _ABSENT:
        return False
    changed = stamp[1]
    return changed > now - (_CLOCK_STEP_NS if changed % 10**9 else _COARSE_CLOCK_STEP_NS)
