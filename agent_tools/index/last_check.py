"""The findings of the last `index check`, which hold for as long as no page and no code changes."""

from pathlib import Path

from agent_tools.index.files import take_snapshot
from agent_tools.index.library import Index, is_read
from agent_tools.workspace.cache import code_stamp, digest, until_files_change
from agent_tools.workspace.reports import Finding


def findings_on(index: Index, typed: list[str]) -> list[Finding]:
    repo = index.repo
    # A module index that is kept elsewhere, such as in a skill, is checked against this checkout.
    outside = [
        name
        for name in typed
        if name.endswith(".md") and Path(name).is_file() and not Path(name).resolve().is_relative_to(repo.root)
    ]
    if outside:
        return _check(index, typed, outside)
    key = digest(str(repo.root), code_stamp("cpp", "project", "index", "markdown"), *map(repo.relative, typed))

    def stamp_files() -> tuple[bytes, int]:
        # The check searches the private folders too, which the index leaves out.
        return take_snapshot(repo, index.checkout, is_read, private_too=True).summary()

    return until_files_change("index-check", key, repo.root, stamp_files, lambda: _check(index, typed, []))


def _check(index: Index, typed: list[str], outside: list[str]) -> list[Finding]:
    from agent_tools.index.checking import check

    return check(index, typed, outside)
