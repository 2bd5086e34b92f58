"""A plan's diff as a person reviews it, in a form that `git apply` takes."""

from collections.abc import Mapping

from agent_tools.migration.analysis.library import Library
from agent_tools.workspace.changes import Changes


def preview(library: Library, files: Mapping[str, bytes], originals: Mapping[str, str]) -> str:
    """First the edits to shared files; then each file in `originals`, as a copy with only the lines that differ."""
    whole = Changes(library.repo.root)
    for path in files.keys() - originals.keys():
        whole.put(path, library.as_read(path), files[path])
    return whole.diff() + "".join(_copy(library, originals[path], path, files[path]) for path in sorted(originals))


def _copy(library: Library, original: str, path: str, data: bytes) -> str:
    edited = Changes(library.repo.root)
    edited.put(path, library.read(original), data)
    lines = edited.diff().replace(f"--- a/{path}", f"--- a/{original}", 1)
    return f"diff --git a/{original} b/{path}\ncopy from {original}\ncopy to {path}\n{lines}"
