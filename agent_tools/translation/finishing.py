"""Writes what a sync has worked out: the pages, their records, and the commit if one was asked for."""

from collections.abc import Iterator
from contextlib import contextmanager

from agent_tools.translation.job import Job, PairUpdate
from agent_tools.translation.reports import Review, SyncReport
from agent_tools.translation.tasks.terms import add_terms
from agent_tools.workspace.changes import Changes
from agent_tools.workspace.lock import locked
from agent_tools.workspace.repo import Repo


@contextmanager
def writing(repo: Repo, *, commit: bool, dry_run: bool) -> Iterator[None]:
    """Holds the lock. A commit that cannot be made is refused before anything is written or sent."""
    if dry_run:
        yield
        return
    with locked(repo):
        if commit:
            from agent_tools.translation.committing.branch import check_can_commit

            check_can_commit(repo)
        yield


def finish(job: Job, outcomes: list[PairUpdate | Review], *, commit: bool, dry_run: bool) -> SyncReport:
    report = SyncReport([], [], [each for each in outcomes if isinstance(each, Review)], [], [], 0, "", dry_run)
    updates = [each for each in outcomes if isinstance(each, PairUpdate)]
    for each in updates:
        report.tasks += each.update.tasks
        report.review += each.update.review
        report.refused += each.update.refused
        report.trailers += each.update.trailers
    if report.tasks:
        add_terms(job.repo, report.tasks, job.catalogue.twins, job.glossary)
    relinked = _follow_headings(job, updates)
    changes = _changes(job.repo, updates + relinked)
    report.edited, prepared = changes.paths, None
    if commit and not dry_run:
        from agent_tools.translation.committing.publish import prepare_commit

        prepared = prepare_commit(job, updates, relinked, report)
    if not dry_run:
        _save_records(job, updates + relinked)
    report.diff = changes.apply(dry_run=dry_run)
    if prepared:
        report.commit = prepared.make()
        _forget_committed(job, updates, report.commit.body)
    return report


def _follow_headings(job: Job, updates: list[PairUpdate]) -> list[PairUpdate]:
    if not any(each.changes_file for each in updates):
        return []
    from agent_tools.translation.following import follow_headings

    return follow_headings(job, updates)


def _forget_committed(job: Job, updates: list[PairUpdate], message: str) -> None:
    keys = set(message.split())
    for each in updates:
        if not keys.isdisjoint(each.update.record.accepted):
            job.history.records.save(each.trail.pair.target, each.update.record.without(keys))


def _changes(repo: Repo, updates: list[PairUpdate]) -> Changes:
    changes = Changes(repo.root)
    for each in updates:
        pair = each.trail.pair
        if pair.is_misplaced:
            changes.put(pair.target, None, each.update.data)
            changes.put(pair.found_at, each.old, None)
        elif each.update.data:
            changes.put(pair.target, each.old, each.update.data)
    return changes


def _save_records(job: Job, updates: list[PairUpdate]) -> None:
    """Before the pages: a record of a text that never came does no harm, and a text without its record may."""
    job.history.records.add_removed_texts({key: text for each in updates for key, text in each.update.removed.items()})
    for each in updates:
        old, new = each.trail.record, each.update.record
        if each.changes_file or (old.accepted, old.held) != (new.accepted, new.held):
            job.history.records.save(each.trail.pair.target, new)
