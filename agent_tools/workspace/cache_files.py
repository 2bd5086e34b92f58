"""Files in the cache, which several processes and several states of our code may share."""

import os
from collections.abc import Iterator
from pathlib import Path


def write_whole(location: Path, data: bytes) -> None:
    """A reader finds the old bytes or the new, never a part."""
    scratch = location.with_name(f"{location.name}.{os.urandom(8).hex()}")
    scratch.write_bytes(data)
    scratch.replace(location)


def code_stamp(*packages: str) -> str:
    """Ties a cache to the packages that filled it, which in a development install change within one version."""
    root = Path(__file__).parent.parent
    return str(sorted(stamp for package in packages for stamp in _stamps(root / package)))


def _stamps(folder: str | Path) -> Iterator[tuple[str, int, int]]:
    for entry in os.scandir(folder):
        if entry.is_file():
            yield entry.name, entry.stat().st_size, entry.stat().st_mtime_ns
        elif entry.name != "__pycache__":
            yield from _stamps(entry.path)
