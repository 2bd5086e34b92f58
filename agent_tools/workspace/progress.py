"""Lets a tool say how far it is, without knowing whether a terminal or an MCP client listens."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from agent_tools.workspace import cancellation

Listener = Callable[[int, int, str], None]
_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


def report(done: int, total: int, message: str) -> None:
    """Call this from the tool's own thread."""
    cancellation.current().check()
    if listener := _listener.get():
        listener(done, total, message)


@contextmanager
def sent_to(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)
