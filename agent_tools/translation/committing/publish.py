"""Commits a sync in the way of CATLASS: on its own branch, with the text of the pull request as its message."""

import posixpath
import re
from dataclasses import replace
from functools import partial

from agent_tools.markdown.twins import read_name
from agent_tools.translation.committing.branch import PreparedCommit
from agent_tools.translation.committing.shares import Share, share_of
from agent_tools.translation.history.gitlog import staged_ids
from agent_tools.translation.history.trailers import READY, scope_line
from agent_tools.translation.job import Job, PairUpdate
from agent_tools.translation.pairs import Pair
from agent_tools.translation.replay import Replay
from agent_tools.translation.reports import Review, SyncReport
from agent_tools.translation.tasks.task import Mode
from agent_tools.translation.update import Update, update
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo

_STAYS_OUT = "it has edits that are no part of this sync; they stay uncommitted"


def prepare_commit(
    job: Job, updates: list[PairUpdate], relinked: list[PairUpdate], report: SyncReport
) -> PreparedCommit | None:
    """Call this before the changes are written. None where there is nothing to commit.

    The `relinked` pages were not synced, so the message does not list them as up to date.
    """
    updates = [each for each in updates if _is_concerned(each, job.uncommitted)]
    shares = _shares(job, updates)
    _refuse_staged(job.repo, updates, shares)
    report.review += [Review(pair.target, 1, _STAYS_OUT, False) for pair in shares if not shares[pair].is_whole_file]
    pages = {pair: data for pair, (data, _) in shares.items() if data is not None}
    committed = [each for each in updates if each.trail.pair in pages]
    trailers = list(report.trailers)
    for each in committed:
        # Without these, the source's later commit would look newer than its translation.
        trailers += each.update.acknowledgements * (each.trail.pair.source in job.uncommitted)
    if not committed and not trailers:
        return None
    is_ready = _is_ready(job, committed, shares, report)
    scope = [
        scope_line(each.trail.pair.target, each.trail.committed_source) if is_ready else f"- `{each.trail.pair.target}`"
        for each in sorted(committed, key=lambda each: each.trail.pair)
    ]
    return PreparedCommit(
        job.repo,
        [pair.target for pair in pages if shares[pair].is_whole_file]
        + [each.trail.pair.target for each in relinked if each.trail.pair.target not in job.uncommitted],
        {pair.target: data for pair, data in pages.items() if not shares[pair].is_whole_file},
        [each.trail.committed_path for each in committed if each.trail.is_renamed],
        _scope([each.trail.pair.target for each in committed or updates]),
        _body(scope, report, [*dict.fromkeys(trailers), *[READY] * is_ready]),
    )


def _is_concerned(each: PairUpdate, uncommitted: set[str]) -> bool:
    is_renamed_by_user = each.trail.is_renamed and not each.update.record.created
    is_edited = each.trail.pair.target in uncommitted and not is_renamed_by_user
    return each.changes_file or bool(each.update.trailers) or is_edited


def _shares(job: Job, updates: list[PairUpdate]) -> dict[Pair, Share]:
    shares = {}
    for each in updates:
        if each.update.is_all_ours:
            shares[each.trail.pair] = Share(None if each.update.is_as_committed else each.update.data, True)
    results = {each.trail.pair: each.update for each in updates if each.trail.pair not in shares}
    trails = [replace(each.trail, record=each.update.record) for each in updates if each.trail.pair in results]
    for pair, share in zip(results, job.each(trails, partial(_share, results)), strict=True):
        shares[pair] = Share(None, False) if isinstance(share, Review) else share
    return shares


def _share(results: dict[Pair, Update], replay: Replay) -> Share:
    return share_of(replay, results[replay.pair])


def _refuse_staged(repo: Repo, updates: list[PairUpdate], shares: dict[Pair, Share]) -> None:
    """The index gets the page that we commit, so a line that only the index has would be lost."""
    staged = staged_ids(repo) if updates else {}
    for each in updates:
        page, data = each.trail.pair.found_at, shares[each.trail.pair].data
        if data is not None and page in staged:
            committed = repo.blob(each.trail.committed_target) if each.trail.committed_target else b""
            replaced = each.old if shares[each.trail.pair].is_whole_file else b""
            if _lines(repo.blob(staged[page])) - _lines(data) - _lines(committed) - _lines(replaced):
                raise UserError(f"{page} has a staged edit of yours; commit or unstage it, and run this again")


def _lines(data: bytes | None) -> set[bytes]:
    return set((data or b"").splitlines())


def _is_ready(job: Job, committed: list[PairUpdate], shares: dict[Pair, Share], report: SyncReport) -> bool:
    if report.tasks or report.refused or any(place.owed for place in report.review):
        return False
    for each in committed:
        pair = each.trail.pair
        if not shares[pair].is_whole_file or pair.source in job.uncommitted or each.update.review:
            return False
    return not job.mode.base or _lacks_nothing_older(job.repo, committed)


def _lacks_nothing_older(repo: Repo, committed: list[PairUpdate]) -> bool:
    """A baseline would also hide what has been out of date in these pairs since before --base."""
    job = Job(repo, Mode())
    written = {each.trail.pair: each.update for each in committed}
    try:
        trails = [replace(trail, record=written[trail.pair].record) for trail in job.history.trace(list(written))]
    except UserError:
        return False
    return all(outcome is True for outcome in job.each(trails, partial(_is_up_to_date, written)))


def _is_up_to_date(written: dict[Pair, Update], replay: Replay) -> bool:
    data = written[replay.pair].data
    left = update(replay, data, {}, None)
    return left.data == data and not left.review and not left.tasks


def _scope(pages: list[str]) -> str:
    pages = [read_name(page).plain for page in pages]
    common = posixpath.splitext(pages[0])[0] if len(pages) == 1 else posixpath.commonpath(pages)
    parts = [part for part in re.split(r"[^a-z0-9]+", common.lower()) if part]
    return "-".join(parts[-4:]) or "docs"


def _body(scope: list[str], report: SyncReport, trailers: list[str]) -> str:
    sections = [
        "## AI skill translation",
        "Made with the `catlass-docs-translation` skill of cann-skills.",
        "## Scope",
        "\n".join(scope) or "No page changed; translations that still hold are acknowledged.",
        "## Validation",
        "- Each answer was compared with its source for code, links, math, numbers and untranslated text. "
        "Where they differ, the translator confirmed it\n"
        "- Two Markdown parsers agree on the structure of each edited page\n"
        "- Only blocks that were out of date, disagreed with their source or linked to a changed heading were edited",
    ]
    if left := len(report.tasks) + sum(place.owed for place in report.review):
        sections.append(f"Blocks that still need a translator or a review: {left}.")
    return "\n\n".join([*sections, "\n".join(trailers)]).rstrip()
