"""Runs a program with limits on its time and memory."""

import contextlib
import errno
import os
import re
import resource
import shutil
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, NamedTuple, Protocol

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
    wrong: tuple[str, ...] = ()  # where its wrong numbers are, once that is known
    doubts: tuple[str, ...] = ()  # about a comparison that agreed


class Start(NamedTuple):
    env: dict[str, str]  # what to add to the environment
    stdout: IO[bytes]
    stderr: IO[bytes]


class Process(Protocol):
    """It leads a process group."""

    pid: int

    def wait(self, timeout: float | None) -> int: ...


def execute(
    command: Sequence[str | Path], cwd: Path, limits: Limits | None = None, env: Mapping[str, str] | None = None
) -> Outcome:
    """`env` adds to this process's environment. Whatever the program started ends with it."""

    def start(request: Start) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            command,
            cwd=cwd,
            env={**os.environ, **request.env},
            stdin=subprocess.DEVNULL,
            stdout=request.stdout,
            stderr=request.stderr,
            start_new_session=True,
        )

    return observe(start, cwd, limits or Limits(), env or {})


def observe(
    start: Callable[[Start], AbstractContextManager[Process]], cwd: Path, limits: Limits, env: Mapping[str, str]
) -> Outcome:
    with NamedTemporaryFile() as stdout, NamedTemporaryFile() as stderr, NamedTemporaryFile() as log:
        started = time.monotonic()
        # The model has a log of its own, because a script that starts the program may swallow its output.
        request = Start({"CPU_MODEL_LOG": log.name, **env}, stdout, stderr)
        with start(request) as process, cancellation.current().owning(process.pid):
            _limit(process.pid, limits)
            timed_out = not _ends_within(process, limits.seconds)
        seconds = time.monotonic() - started
        outcome = Outcome(process.wait(None), _text(stdout), _text(stderr), seconds, timed_out, _text(log))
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


def _ends_within(process: Process, seconds: float) -> bool:
    try:
        process.wait(seconds)
    except subprocess.TimeoutExpired:
        return False
    return True


def _text(file: IO[bytes]) -> str:
    file.seek(max(0, file.seek(0, os.SEEK_END) - _KEPT_OUTPUT))
    return file.read().decode(errors="replace")
