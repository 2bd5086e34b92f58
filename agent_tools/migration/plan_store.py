"""Keeps a plan between the command that shows it and the one that writes it. Its id is the digest of its content."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path

from agent_tools.workspace.cache import digest
from agent_tools.workspace.changes import Changes
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.reports import Verdict

_ID_LENGTH = 12
_BYTES_AS_TEXT = "latin-1"


@dataclass
class StoredPlan:
    files: dict[str, str]
    relied_on: dict[str, str | None]  # digests of the files that it replaces or was tried with; None if absent
    results: list[tuple[str, Verdict, str]]
    device_commands: list[str]

    @classmethod
    def of(
        cls,
        files: Mapping[str, bytes],
        relied_on: Mapping[str, bytes | None],
        results: Iterable[tuple[str, Verdict, str]],
        device_commands: list[str],
    ) -> StoredPlan:
        contents = {path: data.decode(_BYTES_AS_TEXT) for path, data in files.items()}
        return cls(contents, {path: _stamp(data) for path, data in relied_on.items()}, list(results), device_commands)

    def save(self) -> str:
        data = json.dumps(asdict(self), sort_keys=True).encode()
        name = digest(data)[:_ID_LENGTH]
        _location(name).parent.mkdir(parents=True, exist_ok=True)
        _location(name).write_bytes(data)
        return name

    @classmethod
    def load(cls, name: str) -> StoredPlan:
        if re.fullmatch(f"[0-9a-f]{{{_ID_LENGTH}}}", name):
            location = _location(name)
            if location.exists() and digest(data := location.read_bytes()).startswith(name):
                return cls(**json.loads(data))
        raise UserError(
            f"there is no plan '{name}'; run `cann-skills migrate plan EXAMPLE` and use the id that it gives"
        )

    def changes(self, repo: Repo) -> Changes:
        now = {path: repo.read(path) for path in self.relied_on}
        planned = {path: text.encode(_BYTES_AS_TEXT) for path, text in self.files.items()}
        if all(now[path] == data for path, data in planned.items()):
            raise UserError("this plan has been applied already; nothing was written")
        if changed := [path for path, stamp in self.relied_on.items() if _stamp(now[path]) != stamp]:
            others = f" and {len(changed) - 1} more" if len(changed) > 1 else ""
            raise UserError(f"{changed[0]}{others} changed since the plan was made; nothing was written, so plan again")
        changes = Changes(repo.root)
        for path, data in planned.items():
            changes.put(path, now[path], data)
        return changes


def _location(name: str) -> Path:
    """Not in the cache: a person approves this very plan, and planning again may give another."""
    from platformdirs import user_state_path

    return user_state_path("cann-skills") / "plans" / f"{name}.json"


def _stamp(data: bytes | None) -> str | None:
    return None if data is None else digest(data)
