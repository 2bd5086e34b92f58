"""Ends a call of a tool, and every program that it started, when its caller no longer waits for it."""

import os
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar


class Cancelled(BaseException):
    """Like KeyboardInterrupt, it passes every handler of errors, so it never becomes a verdict."""


class Call:
    def __init__(self) -> None:
        self.cancelled = False
        self._groups: set[int] = set()

    def cancel(self) -> None:
        """From any thread."""
        self.cancelled = True
        for group in list(self._groups):
            _kill(group)

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    @contextmanager
    def owning(self, group: int) -> Iterator[None]:
        """The process group ends with the block, or with the call if that comes first."""
        try:
            self._groups.add(group)
            self.check()
            yield
        finally:
            self._groups.discard(group)
            _kill(group)
        self.check()


_current: ContextVar[Call | None] = ContextVar("call", default=None)


def current() -> Call:
    return _current.get() or Call()


def join(call: Call) -> None:
    """Makes this thread's work part of the call."""
    _current.set(call)


@contextmanager
def new_call() -> Iterator[Call]:
    call = Call()
    token = _current.set(call)
    try:
        yield call
    finally:
        _current.reset(token)


@contextmanager
def on_stop_signals(react: Callable[[int], None]) -> Iterator[None]:
    """For Ctrl-C, `kill` and a closed terminal. A signal that is ignored, as under `nohup`, stays so."""
    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    may_listen = threading.current_thread() is threading.main_thread()
    heard = [number for number in numbers if may_listen and signal.getsignal(number) != signal.SIG_IGN]
    before = {number: signal.signal(number, lambda received, _: react(received)) for number in heard}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _kill(group: int) -> None:
    with suppress(ProcessLookupError):
        os.killpg(group, signal.SIGKILL)
