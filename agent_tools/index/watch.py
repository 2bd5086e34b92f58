"""Lets a long-lived process, such as the MCP server, skip looking at every file when Linux saw no change."""

import os
import select
import sys
import weakref
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

# On network and shared file systems, another machine's writes raise no event.
_LOCAL_FILE_SYSTEMS = ("ext2", "ext3", "ext4", "xfs", "btrfs", "f2fs", "zfs", "tmpfs", "overlay")


class Watch:
    """Events are queued before a write returns and are never taken out, so one change ends the quiet for good."""

    def __init__(self, root: Path, folders: Iterable[str]) -> None:
        self._root = root
        self._inode = root.stat().st_ino
        self._events = None
        # Such as git's settings for the user, whose folder is not watched.
        self._absent: list[str] = []
        if sys.platform != "linux" or _file_system(root) not in _LOCAL_FILE_SYSTEMS:
            return
        from inotify_simple import INotify, flags

        changes = flags.MODIFY | flags.ATTRIB | flags.CREATE | flags.DELETE | flags.DELETE_SELF
        changes |= flags.MOVED_FROM | flags.MOVED_TO | flags.MOVE_SELF
        with suppress(OSError):  # the user's watches are used up
            events = INotify()
            weakref.finalize(self, events.close)
            for folder in folders:
                try:
                    events.add_watch(f"{root}/{folder}", changes)
                except (FileNotFoundError, NotADirectoryError):
                    self._absent.append(f"{root}/{folder}")
            self._events = events

    @property
    def works(self) -> bool:
        return self._events is not None

    def is_quiet(self) -> bool:
        if self._events is None:
            return False
        events = select.poll()
        events.register(self._events, select.POLLIN)
        is_same_tree = self._root.stat().st_ino == self._inode and not any(map(os.path.exists, self._absent))
        return is_same_tree and not events.poll(0)


def _file_system(root: Path) -> str:
    try:
        mounts = [line.split() for line in Path("/proc/self/mounts").read_text(errors="replace").splitlines()]
    except OSError:
        return ""
    around = [(point.replace("\\040", " "), kind) for _, point, kind, *_ in reversed(mounts)]
    return max(
        ((point, kind) for point, kind in around if root.is_relative_to(point)),
        key=lambda m: len(m[0]),
        default=("", ""),
    )[1]
