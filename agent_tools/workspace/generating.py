"""What every generator of source files needs: its templates, and the checkout's licence notice."""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

from agent_tools.workspace.cache import digest, keep, recall

if TYPE_CHECKING:
    from jinja2 import Environment

_LEADING_COMMENT = re.compile(r"\s*(/\*.*?\*/|(?:(?://|#(?!\w))[^\n]*\n)+)", re.S)


class _CompiledTemplates:
    def get(self, key: str) -> bytes:
        return recall("templates", digest(key)) or b""

    def set(self, key: str, value: bytes, timeout: int | None = None) -> None:
        keep("templates", digest(key), value)


def templates_in(folder: Path) -> Environment:
    """For code, not for HTML: nothing is escaped."""
    from jinja2 import Environment, FileSystemLoader, MemcachedBytecodeCache, StrictUndefined

    return Environment(
        loader=FileSystemLoader(folder),
        bytecode_cache=MemcachedBytecodeCache(_CompiledTemplates()),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )


def licence_of(data: bytes | None) -> str:
    """The notice that opens one of the checkout's files, for a new file of the same language."""
    comment = _LEADING_COMMENT.match((data or b"").decode("utf-8-sig", errors="replace").replace("\r\n", "\n"))
    return f"{comment[1].rstrip()}\n\n" if comment and re.search(r"(?i)copyright|licen[sc]e", comment[1]) else ""
