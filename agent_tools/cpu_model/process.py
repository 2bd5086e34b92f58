"""Runs a program with limits on its time and memory."""

import contextlib
import errno
import os
import re
import resource
import shutil
import subprocess
import tempfile
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from agent_tools.workspace import cancellation
from agent_tools.workspace.cache import unusable

_KEPT_OUTPUT = 32 << 20
_LARGEST_FILE = 4 << 30
_NO_ROOM = re.compile("No space left on device|Disk quota exceeded|NoSpaceLeft")


@dataclass(frozen=True)
class Limits:
    seconds: float = 300
    megabytes: int = 8192


@dataclass(frozen=True)
class Outcome:
    status: int  # the negative of a signal's number, if one ended the program
    stdout: str
    stderr: str
    seconds: float
    timed_out: bool = False
    model_log: str = ""


def execute(
    command: Sequence[str | Path], cwd: Path, limits: Limits | None = None, env: Mapping[str, str] | None = None
) -> Outcome:
    """`env` adds to this process's environment. Whatever the program started ends with it."""
    limits = limits or Limits()
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr, tempfile.NamedTemporaryFile() as log:
        started = time.monotonic()
        process = subprocess.Popen(
            command,
            cwd=cwd,
            # The model has a log of its own, because a script that starts the program may swallow its output.
            env={**os.environ, "CPU_MODEL_LOG": log.name, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        with process, cancellation.current().owning(process.pid):
            _limit(process.pid, limits)
            timed_out = not _ends_within(process, limits.seconds)
        seconds = time.monotonic() - started
        outcome = Outcome(process.returncode, _text(stdout), _text(stderr), seconds, timed_out, _text(log))
    _refuse_if_disk_is_full(outcome, cwd)
    return outcome


def _refuse_if_disk_is_full(outcome: Outcome, folder: Path) -> None:
    """What a program does on a full disk says nothing about its code."""
    cause = _NO_ROOM.search(outcome.stderr) if outcome.status else None
    if cause or shutil.disk_usage(folder).free == 0:
        raise unusable(cause[0] if cause else os.strerror(errno.ENOSPC))


def _limit(pid: int, limits: Limits) -> None:
    # RLIMIT_DATA counts only writable memory, not the addresses that the model reserves around buffers.
    # The limit on CPU time ends a runaway program even if this process is killed first.
    wanted = {
        resource.RLIMIT_DATA: limits.megabytes << 20,
        resource.RLIMIT_CPU: int(limits.seconds * (os.cpu_count() or 1)) + 5,
        resource.RLIMIT_FSIZE: _LARGEST_FILE,
        resource.RLIMIT_CORE: 0,
    }
    for kind, value in wanted.items():
        # The program may have ended already, or be under a tighter limit.
        with contextlib.suppress(ProcessLookupError, PermissionError, ValueError):
            resource.prlimit(pid, kind, (value, value))


def _ends_within(process: "subprocess.Popen[bytes]", seconds: float) -> bool:
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        return False
    return True


def _text(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _KEPT_OUTPUT))
    return file.read().decode(errors="replace")
