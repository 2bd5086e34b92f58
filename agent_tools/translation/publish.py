"""Commits a sync in the way of CATLASS: on its own branch, with the text of the pull request as its message."""

import posixpath
import re
import tempfile
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from agent_tools.markdown.pages import PAGES
from agent_tools.translation.edits.plan import Slot
from agent_tools.translation.history.gitlog import ids_at, staged_ids
from agent_tools.translation.history.trailers import READY, scope_line
from agent_tools.translation.job import Job, PairUpdate
from agent_tools.translation.pairs import Pair
from agent_tools.translation.replay import Replay
from agent_tools.translation.reports import Answer, Commit, Review, SyncReport
from agent_tools.translation.tasks.task import Mode
from agent_tools.translation.update import Update, update
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo

if TYPE_CHECKING:
    from agent_tools.glossary.glossary import Glossary

BRANCH_PREFIX = "agent-translation/"


class _Share(NamedTuple):
    """What a pair gives to the commit."""

    data: bytes | None
    # False where the working file also has edits of the user's, which stay out.
    is_whole_file: bool


@dataclass
class PreparedCommit:
    repo: Repo
    # None removes the file.
    files: dict[str, bytes | None]
    scope: str
    body: str

    def make(self) -> Commit:
        repo, title = self.repo, f"[AI Skill Translation] docs({self.scope}): sync translations"
        started_on = repo.git("branch", "--show-current").strip()
        branch = started_on if started_on.startswith(BRANCH_PREFIX) else self._free_branch()
        if branch != started_on:
            repo.git("switch", "--quiet", "--create", branch)
        try:
            # An index of its own keeps whatever the user has staged out of the commit.
            with tempfile.TemporaryDirectory() as folder:
                index = Path(folder, "index")
                repo.git("read-tree", "HEAD", index=index)
                entries = "".join(self._index_entry(*each) for each in self.files.items()).encode(
                    errors="surrogateescape"
                )
                repo.git("update-index", "-z", "--index-info", stdin=entries, index=index)
                message = f"{title}\n\n{self.body}\n".encode()
                repo.git(
                    "commit", "--quiet", "--allow-empty", "--cleanup=whitespace", "--file=-", stdin=message, index=index
                )
        except UserError:
            if branch != started_on:
                repo.git("switch", "--quiet", *([started_on] if started_on else ["--detach"]))
                repo.git("branch", "--quiet", "--delete", branch)
            raise
        repo.git("update-index", "-z", "--index-info", stdin=entries)
        return Commit(branch, repo.commit_of("HEAD"), title, self.body)

    def _free_branch(self) -> str:
        taken = self.repo.git("branch", "--list", "--format=%(refname:short)", BRANCH_PREFIX + "*").split()
        names = (f"{BRANCH_PREFIX}{self.scope}{f'-{number}' * (number > 1)}" for number in count(1))
        return next(name for name in names if name not in taken)

    def _index_entry(self, path: str, data: bytes | None) -> str:
        if data is None:
            return f"0 {'0' * len(self.repo.head or '')}\t{path}\0"
        blob = self.repo.git("hash-object", "-w", "--stdin", f"--path={path}", stdin=data).strip()
        mode = self.repo.git("ls-tree", "HEAD", "--", path)[:6] or "100644"
        return f"{mode} {blob}\t{path}\0"


def prepare_commit(
    job: Job, updates: list[PairUpdate], answers: dict[str, Answer], report: SyncReport
) -> PreparedCommit | None:
    """Call this before the changes are written. None where there is nothing to commit."""
    repo = job.repo
    if not repo.head:
        raise UserError("this repository has no commit yet; commit the source pages first")
    if not repo.git("var", "GIT_COMMITTER_IDENT", may_fail=True):
        raise UserError("git does not know who commits; set user.name and user.email")
    dirty = set(repo.changed_since(repo.head, only=PAGES))
    updates = [each for each in updates if each.changes_file or each.update.trailers or each.trail.pair.target in dirty]
    results = {each.trail.pair: each.update for each in updates}
    shares = job.each([each.trail for each in updates], partial(_share, results, answers, job.glossary))
    files: dict[str, bytes | None] = {}
    trailers, committed = list(report.trailers), []
    complete = not (report.tasks or report.refused or any(place.owed for place in report.review))
    for each, share in zip(updates, shares, strict=True):
        pair = each.trail.pair
        if isinstance(share, Review) or share.data is None:
            complete &= not each.update.trailers or pair.target not in dirty
            continue
        if not share.is_whole_file and pair.target in staged_ids(repo):
            raise UserError(f"{pair.target} has a staged edit of yours; commit or unstage it, and run this again")
        committed.append(each)
        files[pair.target] = share.data
        if each.trail.is_renamed:
            files[each.trail.committed_path] = None
        complete &= share.is_whole_file and pair.source not in dirty and not each.update.review
        if pair.source in dirty:
            # Without these, the source's later commit would look newer than its translation.
            trailers += filter(None, each.update.written.values())
    if not files and not trailers:
        return None
    if complete and job.mode.base:
        complete = _owes_nothing_older(repo, committed)
    pages = sorted(path for path, data in files.items() if data is not None)
    sources = ids_at(repo, repo.head, [each.trail.pair.source for each in committed])
    pairs = sorted(each.trail.pair for each in committed)
    scope = [scope_line(pair.target, sources[pair.source]) if complete else f"- `{pair.target}`" for pair in pairs]
    ending = [*dict.fromkeys(trailers), *[READY] * complete]
    return PreparedCommit(
        repo, files, _scope(pages or [each.trail.pair.target for each in updates]), _body(scope, report, ending)
    )


def _share(results: dict[Pair, Update], answers: dict[str, Answer], glossary: "Glossary", replay: Replay) -> _Share:
    committed, renamed = replay.committed_data or b"", replay.trail.is_renamed
    whole = _only_sync_edits(replay, committed)
    data = results[replay.pair].data if whole else update(replay, committed, answers, glossary).data
    unchanged = data.replace(b"\r\n", b"\n") == committed.replace(b"\r\n", b"\n") and not renamed
    return _Share(None if unchanged else data, whole)


def _only_sync_edits(replay: Replay, committed: bytes) -> bool:
    """Whether the uncommitted edits of a translation are all in blocks that it owed, as an earlier run's are."""
    _, owed = replay.plan(committed)
    _, working = replay.plan(replay.target_data or b"")
    owed_lines = {slot.source.line for slot in owed if slot.source and slot.is_owed}

    def rest(slots: list[Slot]) -> list[str]:
        """The texts that a sync has no reason to touch; it may mend links in any of them when it renames the page."""
        kept = (slot for slot in slots if not slot.remove and not (slot.source and slot.source.line in owed_lines))
        texts = [slot.target.raw.replace("\r", "").strip() for slot in kept if slot.target]
        return (
            [re.sub(r'\]\([^)]*\)|(?:src|href)="[^"]*"', "", text) for text in texts]
            if replay.trail.is_renamed
            else texts
        )

    return rest(owed) == rest(working)


def _owes_nothing_older(repo: Repo, committed: list[PairUpdate]) -> bool:
    """A baseline would also wipe out what these pairs have owed since before --base."""
    job = Job(repo, Mode())
    written = {each.trail.pair: each.update for each in committed}
    try:
        trails = job.history.trace(list(written))
    except UserError:
        return False
    return all(outcome is True for outcome in job.each(trails, partial(_is_settled, written)))


def _is_settled(written: dict[Pair, Update], replay: Replay) -> bool:
    result = written[replay.pair]
    left = update(replay, result.data, {}, None)
    return left.data == result.data and not left.review and len(left.tasks) <= len(result.trailers)


def _scope(pages: list[str]) -> str:
    common = posixpath.splitext(pages[0])[0] if len(pages) == 1 else posixpath.commonpath(pages)
    parts = [part for part in re.split(r"[^a-z0-9]+", common.lower()) if part not in ("", "en", "zh")]
    return "-".join(parts[-4:]) or "docs"


def _body(scope: list[str], report: SyncReport, trailers: list[str]) -> str:
    sections = [
        "## AI skill translation",
        "Made with the `catlass-docs-translation` skill of cann-skills.",
        "## Scope",
        "\n".join(scope) or "No page changed; translations that still hold are acknowledged.",
        "## Validation",
        "- Each answer keeps its source's code, links, math and numbers, and none of the source language\n"
        "- Two Markdown parsers agree on the structure of each edited page\n"
        "- Blocks whose source did not change are untouched",
    ]
    if left := len(report.tasks) + sum(place.owed for place in report.review):
        sections.append(f"Blocks that still need a translator or a review: {left}.")
    return "\n\n".join([*sections, "\n".join(trailers)]).rstrip()
