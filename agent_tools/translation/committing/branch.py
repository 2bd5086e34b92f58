"""Makes the commit on a branch of its own, and leaves the user's index and other work as they are."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from agent_tools.translation.reports import Commit
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.lock import OWN_INDEX
from agent_tools.workspace.repo import Repo

BRANCH_PREFIX = "agent-translation/"
# What git keeps in its folder while it is in the middle of something.
_UNDER_WAY = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase or `git am`",
    "MERGE_HEAD": "a merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "sequencer": "a cherry-pick or revert",
    "SQUASH_MSG": "a squash merge",
    "BISECT_LOG": "a bisection",
}


def check_can_commit(repo: Repo) -> None:
    """A commit in the middle of a merge would conclude it, without the other side's files."""
    for name, work in _UNDER_WAY.items():
        if (repo.git_folder / name).exists():
            raise UserError(f"{work} is under way; finish or abort it first, or leave out --commit")
    if repo.git("ls-files", "--unmerged"):
        raise UserError("some files have unresolved conflicts; resolve them first, or leave out --commit")
    if not repo.head:
        raise UserError("this repository has no commit yet; commit the source pages first")
    if not repo.git("var", "GIT_COMMITTER_IDENT", may_fail=True):
        raise UserError("git does not know who commits; set user.name and user.email")


@dataclass
class PreparedCommit:
    repo: Repo
    # The pages that go in as the working tree has them, those that go in with other contents, and those that go.
    whole: list[str]
    parts: dict[str, bytes]
    removed: list[str]
    scope: str
    body: str

    def make(self) -> Commit:
        repo, title = self.repo, f"[AI Skill Translation] docs({self.scope}): sync translations"
        if repo.commit_of("HEAD") != repo.head:
            raise UserError("HEAD moved while the command ran; the pages are written, so run it again to commit them")
        started_on = repo.git("branch", "--show-current").strip()
        branch = started_on if started_on.startswith(BRANCH_PREFIX) else self._free_branch()
        try:
            if branch != started_on:
                repo.git("switch", "--quiet", "--no-track", "--create", branch)
            entries = self._commit(f"{title}\n\n{self.body}\n")
        except UserError:
            if branch != started_on:
                repo.git("switch", "--quiet", *([started_on] if started_on else ["--detach"]), may_fail=True)
                repo.git("branch", "--quiet", "--delete", branch, may_fail=True)
            raise
        repo.git("update-index", "-z", "--index-info", stdin=entries)
        return Commit(branch, repo.commit_of("HEAD"), title, self.body)

    def _commit(self, message: str) -> bytes:
        """Returns the index entries of the pages. An index of its own keeps what the user has staged out."""
        repo = self.repo
        with tempfile.TemporaryDirectory() as folder:
            index = Path(folder, OWN_INDEX)
            # From a copy, git knows which files are unchanged and need not be read.
            shutil.copy2(repo.index_file, index)
            repo.git("read-tree", "--reset", "HEAD", index=index)
            gone = [f"0 {'0' * len(repo.head or '')}\t{path}" for path in self.removed]
            parts = [self._entry(path, data) for path, data in self.parts.items()]
            repo.git("update-index", "-z", "--index-info", stdin=_joined(gone + parts), index=index)
            repo.git("update-index", "--add", "-z", "--stdin", stdin=_joined(self.whole), index=index)
            options = ("--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-")
            repo.git("commit", *options, stdin=os.fsencode(message), index=index)
            listed, pages = repo.git("ls-files", "-z", "--stage", index=index), {*self.whole, *self.parts}
        return _joined(gone + [entry for entry in listed.split("\0") if entry.partition("\t")[2] in pages])

    def _free_branch(self) -> str:
        taken = self.repo.git("for-each-ref", "--format=%(refname:lstrip=2)", f"refs/heads/{BRANCH_PREFIX}").split()
        names = (f"{BRANCH_PREFIX}{self.scope}{f'-{number}' * (number > 1)}" for number in count(1))
        return next(name for name in names if name not in taken)

    def _entry(self, path: str, data: bytes) -> str:
        blob = self.repo.git("hash-object", "-w", "--stdin", f"--path={path}", stdin=data).strip()
        mode = self.repo.git("ls-tree", "HEAD", "--", path)[:6] or "100644"
        return f"{mode} {blob}\t{path}"


def _joined(records: list[str]) -> bytes:
    return os.fsencode("".join(f"{record}\0" for record in records))
