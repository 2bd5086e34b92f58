"""Finds skills and reads their manifests."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from agent_tools.workspace.errors import UserError
from agent_tools.workspace.schemas import parse_yaml

MANIFEST = "SKILL.md"
_FRONT_MATTER = re.compile(rb"(?:\xef\xbb\xbf)?---[ \t]*(\r?\n(?:.*\n)*?)---[ \t]*(?:\r?\n|\Z)")
_LITTER = frozenset((".git", "node_modules", "__pycache__", ".DS_Store"))


def find_skills(folder: Path) -> Iterator[Path]:
    """The folders at or below `folder` that have a SKILL.md. A link counts only if it leads straight to one."""
    if (folder / MANIFEST).is_file():
        yield folder
        return
    with os.scandir(folder) as entries:
        children = sorted(entry.name for entry in entries if entry.is_dir() and entry.name not in _LITTER)
    for child in (folder / name for name in children):
        if (child / MANIFEST).is_file() or not (child.is_symlink() or (child / "pyvenv.cfg").exists()):
            yield from find_skills(child)


def files_of(skill: Path) -> list[str]:
    paths = (path.relative_to(skill) for path in skill.rglob("*") if path.is_file())
    return sorted(path.as_posix() for path in paths if _LITTER.isdisjoint(path.parts))


def read_manifest(data: bytes, name: str) -> dict[str, Any]:
    """The front matter of a SKILL.md, not yet checked against the schema."""
    found = _FRONT_MATTER.match(data)
    if not found:
        raise UserError(f"{name}:1: no manifest; start the file with name and description between two --- lines")
    manifest = parse_yaml(found[1], name)
    if not isinstance(manifest, dict):
        raise UserError(f"{name}:2: the manifest is not a mapping of fields")
    return manifest


def field_of(skill: Path, field: str) -> str:
    """One field's text on one line; empty where it cannot be read, which `skills check` explains."""
    try:
        value = read_manifest((skill / MANIFEST).read_bytes(), MANIFEST).get(field)
    except UserError:
        return ""
    return " ".join(value.split()) if isinstance(value, str) else ""


def first_sentence(description: str) -> str:
    return re.split(r"(?<=\.) (?=[^a-z])|(?<=。)", description)[0]
