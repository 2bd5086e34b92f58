"""The record of what was installed, so that only that is ever replaced or removed."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.schemas import load_json


def digest(data: bytes) -> str:
    """The same for a file that git checked out with CRLF."""
    return _exact_digest(data.replace(b"\r\n", b"\n"))


def _exact_digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def digest_of_value(value: Any) -> str:
    return digest(json.dumps(value, sort_keys=True, default=str).encode())


@dataclass
class Touchup:
    """What removing our entry cannot know: that there was no file, an empty table, or no final line end."""

    # Of the file once the entry is removed. If the user has changed it since, the touch-up does not apply.
    digest: str
    start: int = 0
    end: int = 0
    # None deletes the file.
    text: str | None = None

    @classmethod
    def between(cls, removed: bytes, original: bytes | None) -> Self:
        from rapidfuzz.distance import Postfix, Prefix

        if original is None:
            return cls(digest(removed))
        start = Prefix.similarity(removed, original)
        tail = Postfix.similarity(removed[start:], original[start:])
        # Latin-1 carries any bytes, even half a character.
        text = original[start : len(original) - tail].decode("latin-1")
        return cls(_exact_digest(removed), start, len(removed) - tail, text)

    def applied_to(self, removed: bytes) -> bytes | None:
        if self.text is None:
            return None if digest(removed) == self.digest else removed
        # Offsets hold only for the very same bytes, line ends included.
        if _exact_digest(removed) != self.digest:
            return removed
        return splice(removed, [Edit(self.start, self.end, self.text.encode("latin-1"))])


@dataclass
class Receipt:
    version: int = 1
    clients: list[str] = field(default_factory=list)
    # A digest for each skill's folder, and for each file that holds an entry of ours.
    skills: dict[str, str] = field(default_factory=dict)
    entries: dict[str, str] = field(default_factory=dict)
    touchups: dict[str, Touchup] = field(default_factory=dict)
    # The folders that installing made.
    folders: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, data: bytes | None, name: str) -> Self:
        if data is None:
            return cls()
        fields = load_json(data, name, "installed")
        touchups = {path: Touchup(**touchup) for path, touchup in fields.pop("touchups", {}).items()}
        return cls(**fields, touchups=touchups)

    def dump(self) -> bytes | None:
        if not self.clients:
            return None
        return json.dumps(asdict(self), ensure_ascii=False, indent=2, sort_keys=True).encode() + b"\n"
