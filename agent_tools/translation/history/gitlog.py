"""Asks git, in bulk, how Markdown files changed: in commits, in the index and in the working tree.

Plumbing commands are used throughout, because users' settings change what `git log` and `git diff` print.
"""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from agent_tools.markdown.pages import PAGES
from agent_tools.workspace.diffs import RAW, parse_changes
from agent_tools.workspace.parallel import thread_pool
from agent_tools.workspace.repo import Repo

# Git looks for edited renames only among this many new and deleted files, which keeps a long history quick.
RENAME_LIMIT = 500
COMMITS_PER_PROCESS = 400


class Change(NamedTuple):
    # Empty where the file is new.
    old_path: str
    old_id: str
    new_id: str


def commits(repo: Repo, base: str | None) -> dict[str, list[str]]:
    """Each commit since `base` with its parents, children first."""
    which = ["--ancestry-path", f"{base}..HEAD"] if base else ["HEAD"]
    lines = repo.git("rev-list", "--topo-order", "--parents", *which, "--").splitlines()
    return {commit: parents for commit, *parents in map(str.split, lines)}


def changes_in(repo: Repo, parents: dict[str, list[str]], limit: int = RENAME_LIMIT) -> dict[str, dict[str, Change]]:
    """For each commit, the pages that differ from its first parent's, by their new path."""

    lines = [" ".join([commit, *above[:1]]) + "\n" for commit, above in parents.items()]

    def compare(share: list[str]) -> str:
        return repo.git(
            "diff-tree", "--stdin", "-r", "--root", *RAW, f"-l{limit}", stdin="".join(share).encode(), only=PAGES
        )

    with thread_pool() as pool:
        listing = "".join(
            pool.map(compare, (lines[k : k + COMMITS_PER_PROCESS] for k in range(0, len(lines), COMMITS_PER_PROCESS)))
        )
    changes: dict[str, dict[str, Change]] = {}
    for commit, path, change in _parse(listing):
        changes.setdefault(commit, {})[path] = change
    return changes


def may_hide_renames(changes: dict[str, Change]) -> bool:
    added = sum(not change.old_path for change in changes.values())
    return added * sum(not change.new_id.strip("0") for change in changes.values()) > RENAME_LIMIT**2


def staged_ids(repo: Repo) -> dict[str, str]:
    listing = repo.git("diff-index", "--cached", "--diff-filter=AMR", *RAW, "HEAD", only=PAGES)
    return {path: change.new_id for _, path, change in _parse(listing) if change.new_id.strip("0")}


def ids_at(repo: Repo, commit: str, paths: list[str]) -> dict[str, str]:
    """The object ids of these files at a commit, and perhaps of others."""
    listing = repo.git("ls-tree", "-r", "-z", commit, "--", *(paths if len(paths) < 100 else ()))
    return {path: head.split()[2] for head, _, path in (entry.partition("\t") for entry in listing.split("\0")[:-1])}


def uncommitted_renames(repo: Repo, new_pages: list[str]) -> dict[str, str]:
    """From new path to old. Git sees a rename only in an index, so the new pages go into a copy of it."""
    if not repo.git("diff-index", "--name-only", "--diff-filter=D", "HEAD", only=PAGES):
        return {}
    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder, "index")
        shutil.copy2(repo.root / repo.git("rev-parse", "--git-path", "index").removesuffix("\n"), index)
        names = "\0".join(new_pages).encode(errors="surrogateescape")
        repo.git("add", "-fN", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=names, index=index)
        listing = repo.git("diff-index", "--diff-filter=R", *RAW, "HEAD", only=PAGES, index=index)
    return {path: change.old_path for _, path, change in _parse(listing)}


def _parse(listing: str) -> Iterator[tuple[str, str, Change]]:
    for each in parse_changes(listing):
        yield (
            each.commit,
            each.new_path,
            Change("" if each.status == "A" else each.old_path, each.old_blob, each.new_blob),
        )
