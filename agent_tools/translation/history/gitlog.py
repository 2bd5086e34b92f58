"""Asks git, in bulk, how Markdown files changed: in commits, in the index and in the working tree.

Plumbing commands are used throughout, because users' settings change what `git log` and `git diff` print.
"""

import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from agent_tools.markdown.pages import PAGES, SUFFIXES
from agent_tools.workspace.cache import code_stamp, digest, keep, recall
from agent_tools.workspace.diffs import RAW, parse_changes
from agent_tools.workspace.parallel import thread_pool
from agent_tools.workspace.repo import Repo

# Git looks for edited renames only among this many new and deleted files, which keeps a long history quick.
RENAME_LIMIT = 500
COMMITS_PER_PROCESS = 400
MOST_SIDE_COMMITS = 300
FEWEST_CACHED = 50


class Change(NamedTuple):
    # Empty where the file is new.
    old_path: str
    # An id is empty where the file is not there.
    old_id: str
    new_id: str


class Commit(NamedTuple):
    parents: list[str]
    time: int
    # The pages that differ from the first parent's, by their new path. The old name of a renamed page is deleted.
    changes: dict[str, Change]


# Children first.
Log = dict[str, Commit]


def own_log(repo: Repo, base: str | None) -> Log:
    """The commits that lead from `base` to HEAD."""
    return _log(repo, "own", _listed(repo, *(("--ancestry-path", f"{base}..HEAD") if base else ("HEAD",))))


def unmerged_commits(repo: Repo) -> Log:
    """The newest commits that HEAD lacks, those from before a rebase included, without their changes."""
    tips = ("--branches", "--remotes", "--reflog", "--ignore-missing", "MERGE_HEAD", "CHERRY_PICK_HEAD")
    return _listed(repo, "--no-merges", f"--max-count={MOST_SIDE_COMMITS}", *tips, "--not", "HEAD")


def side_log(repo: Repo, base: str | None, own: Log, unmerged: Log) -> Log:
    """The commits of other branches, those merged since `base` included."""
    listed = unmerged | (_listed(repo, "--no-merges", f"{base}..HEAD") if base and own else {})
    return _log(repo, "side", {name: commit for name, commit in listed.items() if name not in own and commit.parents})


def all_renames(repo: Repo, name: str, parents: list[str]) -> dict[str, Change]:
    return _changes_in(repo, {name: parents}, 10_000)[name]


def _listed(repo: Repo, *which: str) -> Log:
    lines = repo.git("rev-list", "--topo-order", "--parents", "--timestamp", *which, "--").splitlines()
    return {name: Commit(parents, int(time), {}) for time, name, *parents in map(str.split, lines)}


def _log(repo: Repo, kind: str, listed: Log) -> Log:
    """A long log is cached. A commit's changes hold as long as its parents do, which a shallow clone hides."""
    entry = digest(str(repo.root), kind, code_stamp("translation/history"))
    known: Log = (len(listed) >= FEWEST_CACHED and recall("git-log", entry)) or {}
    new = {name: commit.parents for name, commit in listed.items() if known.get(name, (None,))[0] != commit.parents}
    changes = _changes_in(repo, new, RENAME_LIMIT)
    known |= {name: listed[name]._replace(changes=changes.get(name, {})) for name in new}
    if new and len(listed) >= FEWEST_CACHED:
        keep("git-log", entry, known)
    return {name: known[name] for name in listed}


def _changes_in(repo: Repo, parents: dict[str, list[str]], limit: int) -> dict[str, dict[str, Change]]:
    lines = [" ".join([commit, *above[:1]]) + "\n" for commit, above in parents.items()]
    if not lines:
        return {}

    def compare(share: list[str]) -> str:
        options = ("--stdin", "-r", "--root", *RAW, f"-l{limit}")
        return repo.git("diff-tree", *options, stdin="".join(share).encode(), only=PAGES)

    shares = [lines[k : k + COMMITS_PER_PROCESS] for k in range(0, len(lines), COMMITS_PER_PROCESS)]
    with thread_pool() as pool:
        listing = "".join(pool.map(compare, shares))
    changes: dict[str, dict[str, Change]] = {}
    for commit, path, change in _parse(listing):
        found = changes.setdefault(commit, {})
        found[path] = change
        if change.old_path not in ("", path):
            found[change.old_path] = change._replace(new_id="")
    return changes


def may_hide_renames(changes: dict[str, Change]) -> bool:
    added = sum(not change.old_path for change in changes.values())
    renamed = sum(change.old_path not in ("", path) for path, change in changes.items())
    return added * (sum(not change.new_id for change in changes.values()) - renamed) > RENAME_LIMIT**2


def staged_ids(repo: Repo) -> dict[str, str]:
    listing = repo.git("diff-index", "--cached", "--diff-filter=AMR", *RAW, "HEAD", only=PAGES)
    return {path: change.new_id for _, path, change in _parse(listing) if change.new_id}


def page_ids(repo: Repo, commit: str, wanted: list[str]) -> dict[str, str]:
    """Of all pages; or only of the `wanted` ones, if they are few and all there."""
    if len(wanted) < FEWEST_CACHED and not any("\n" in path for path in wanted):
        ids = repo.object_ids([f"{commit}:{path}" for path in wanted])
        if all(ids):
            return dict(zip(wanted, ids, strict=True))
    entries = (entry.partition("\t") for entry in repo.git("ls-tree", "-r", "-z", commit).split("\0"))
    return {path: head.split()[2] for head, _, path in entries if path.endswith(SUFFIXES)}


def uncommitted_renames(repo: Repo, new_pages: list[str]) -> dict[str, str]:
    """From new path to old. Git sees a rename only in an index, so the new pages go into a copy of it."""
    if not repo.git("diff-index", "--name-only", "--diff-filter=D", "HEAD", only=PAGES):
        return {}
    with tempfile.TemporaryDirectory() as folder:
        index = Path(folder, "index")
        shutil.copy2(repo.index_file, index)
        names = "\0".join(new_pages).encode(errors="surrogateescape")
        repo.git("add", "-fN", "--pathspec-from-file=-", "--pathspec-file-nul", stdin=names, index=index)
        listing = repo.git("diff-index", "--diff-filter=R", *RAW, "HEAD", only=PAGES, index=index)
    return {path: change.old_path for _, path, change in _parse(listing)}


def uncommitted_copies(repo: Repo, new_pages: list[str], ids: dict[str, str]) -> dict[str, str]:
    """From new path to the page among `ids` that had the same bytes. Git sees no rename if the old name is in use."""
    if not new_pages:
        return {}
    page_with = {object_id: path for path, object_id in ids.items()}
    hashes = repo.git("hash-object", "--stdin-paths", stdin=os.fsencode("\n".join(new_pages)), may_fail=True).split()
    return {path: page_with[found] for path, found in zip(new_pages, hashes, strict=False) if found in page_with}


def _parse(listing: str) -> Iterator[tuple[str, str, Change]]:
    for each in parse_changes(listing):
        old_id, new_id = (blob if blob.strip("0") else "" for blob in (each.old_blob, each.new_blob))
        yield each.commit, each.new_path, Change("" if each.status == "A" else each.old_path, old_id, new_id)
