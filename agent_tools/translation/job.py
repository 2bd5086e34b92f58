"""Finds the pairs that a command is about, and works on each of them."""

import os
import posixpath
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from agent_tools.markdown.pages import PAGES, docs_among
from agent_tools.markdown.twins import configured_twins
from agent_tools.translation.history.displaced import follow_displaced
from agent_tools.translation.history.tracing import History
from agent_tools.translation.history.trail import Trail
from agent_tools.translation.pairs import Pair, find_pairs, wants_translation
from agent_tools.translation.reports import Answer, PairStatus, Review
from agent_tools.translation.status_cache import Looks, StatusCache, WatchedSite
from agent_tools.translation.tasks.task import Mode
from agent_tools.workspace import progress
from agent_tools.workspace.diffs import fork_point
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.parallel import parallel_map
from agent_tools.workspace.repo import Repo

if TYPE_CHECKING:
    from agent_tools.glossary.glossary import Glossary
    from agent_tools.translation.replay import Replay
    from agent_tools.translation.update import Update

PAIRS_PER_BATCH = 12
Outcome = TypeVar("Outcome")


@dataclass
class PairUpdate:
    trail: Trail
    old: bytes | None
    update: "Update"

    @property
    def changes_file(self) -> bool:
        return self.update.data != (self.old or b"") or self.trail.pair.is_misplaced


class Job:
    def __init__(self, repo: Repo, mode: Mode) -> None:
        self.repo, self.mode = repo, mode
        self.named: set[str] = set()
        self._cache: StatusCache | None = None
        self._known: dict[Pair, PairStatus] = {}
        self.history = History(self.repo, self.mode.base)
        self._pages = repo.files(only=PAGES, sparse=True)
        self.catalogue = find_pairs(repo, self._pages)
        if self.catalogue.orphans and self.catalogue.alone:
            self.catalogue.follow_renames(self.history.renames([pair.source for pair in self.catalogue.alone]))
        self.all_pairs = list(self.catalogue.pairs)
        self._alone = list(self.catalogue.alone)

    @classmethod
    def since(cls, repo: Repo, ref: str | None, *, missing: bool = False) -> "Job":
        return cls(repo, Mode(None if ref is None else fork_point(repo, ref), missing))

    def narrow(self, typed: list[str]) -> None:
        """Keeps the pages that the user named, or all docs. A page that is named itself is translated from scratch."""
        self.named = {self.repo.relative(name) for name in typed}
        chosen = self.catalogue.paths
        if typed:
            chosen = self.repo.select(typed, chosen, "page that is translated")
        in_settings = {path for twins in configured_twins(self.repo).items() for path in twins}
        docs = set(docs_among(chosen, self.named | in_settings))
        self.catalogue.keep(lambda pair: not docs.isdisjoint(pair.paths))

    def is_named(self, pair: Pair) -> bool:
        return not self.named.isdisjoint(pair.paths)

    def is_blank(self, pair: Pair) -> bool:
        is_small = not self.repo.exists(pair.found_at) or os.path.getsize(f"{self.repo.root}/{pair.found_at}") < 16
        return is_small and not (self.repo.read(pair.found_at) or b"").strip(b"\xef\xbb\xbf \r\n")

    def in_scope(self, pairs: list[Pair]) -> list[Pair]:
        if not self.mode.base or self.mode.missing:
            return pairs
        return [pair for pair in pairs if not self._changed.isdisjoint(pair.paths) or self.is_named(pair)]

    def untranslated(self, pairs: list[Pair], alone: list[Pair]) -> list[Pair]:
        return [pair for pair in (*filter(self.is_blank, pairs), *alone) if wants_translation(self.repo, pair)]

    def with_earlier_rounds(self, pairs: list[Pair]) -> list[Pair]:
        """Adds the pairs that have edits or answers of earlier runs which no commit holds yet."""
        records, present = self.history.records, set(pairs)
        earlier = (pair for pair in self.catalogue.pairs if pair not in present and pair.target in records)
        return pairs + list(filter(self._awaits_commit, earlier))

    def _awaits_commit(self, pair: Pair) -> bool:
        return pair.target in self.uncommitted or bool(self.history.records.load(pair.target).accepted)

    @cached_property
    def uncommitted(self) -> set[str]:
        return set(self.repo.changed_since(self.repo.head, only=PAGES, among=self._pages) if self.repo.head else ())

    @cached_property
    def _changed(self) -> set[str]:
        assert self.mode.base
        return set(self.repo.changed_since(self.mode.base, only=PAGES, among=self._pages))

    @cached_property
    def glossary(self) -> "Glossary":
        from agent_tools.glossary.glossary import load_glossary

        return load_glossary(self.repo)

    def each(
        self, trails: list[Trail], work: Callable[["Replay"], Outcome], written: dict[str, bytes] | None = None
    ) -> list[Outcome | Review]:
        """Does `work` on each pair. A page that cannot be read gives a review, and stops no other."""
        batches = [trails[k : k + PAIRS_PER_BATCH] for k in range(0, len(trails), PAIRS_PER_BATCH)]
        pairs = [trail.pair for trail in trails]
        moving = {pair.target: self.repo.read(pair.found_at) or b"" for pair in pairs if pair.is_misplaced}
        coming = moving | (written or {})
        twins = self.catalogue.twins | dict(pair.chinese_and_english for pair in pairs if pair.target in coming)
        run = partial(_work_on_batch, self.repo.root, twins, coming, self.mode, work)
        progress.report(0, len(trails), "reading history")
        outcomes = [outcome for batch in parallel_map(run, batches, worth_it=5) for outcome in batch]
        progress.report(len(trails), len(trails), "reading history")
        if self._cache:
            self._cache.add([(status, looks) for outcome, looks in outcomes if (status := _status_in(outcome))])
        return [outcome for outcome, _ in outcomes]

    def trace(self, pairs: list[Pair], *, to_commit: bool = False) -> list[Trail]:
        """The trails of those pairs that are not known to be in sync, and of those that a commit may take."""
        trails = self.history.trace(pairs)
        if len(trails) > PAIRS_PER_BATCH:
            self._cache = StatusCache(WatchedSite(self.repo, self.catalogue.twins), self.mode, self._pages)
            self._known = {trail.pair: status for trail in trails if (status := self._cache.find(trail))}
        in_sync = {pair for pair, status in self._known.items() if status.state == "in-sync"}
        if to_commit:
            in_sync = {pair for pair in in_sync if not self._awaits_commit(pair)}
        trails = [trail for trail in trails if trail.pair not in in_sync]
        moved = follow_displaced(self.repo, [trail for trail in trails if trail.pair not in self._known], self._alone)
        for pair, trail in moved.items():
            self.catalogue.hand_over(pair, trail.pair)
        return [moved.get(trail.pair, trail) for trail in trails]

    def statuses(self, pairs: list[Pair]) -> list[PairStatus]:
        trails = [trail for trail in self.trace(self.in_scope(pairs)) if trail.pair not in self._known]
        # As in any other clone, an answer that changed no word needs its trailer once there is a new commit.
        trails = [replace(trail, record=trail.record.accepted_at(self.repo.head)) for trail in trails]
        found = {pair.found_at: self._known.get(pair) or PairStatus(*pair[:2], "in-sync") for pair in pairs}
        for trail, outcome in zip(trails, self.each(trails, _status), strict=True):
            if isinstance(outcome, Review):
                outcome = PairStatus(trail.pair.source, trail.pair.target, "needs-review", review=[outcome])
            found[trail.pair.found_at] = outcome
        return list(found.values())

    def updates(
        self, trails: list[Trail], answers: dict[str, Answer], *, with_links: bool = False
    ) -> list[PairUpdate | Review]:
        """`with_links` adds the other pairs whose links the answers make stale."""
        work = partial(
            _update, answers, self.glossary if answers or any(trail.record.held for trail in trails) else None
        )
        outcomes = self.each(trails, work)
        written = {
            each.trail.pair.target: each.update.data
            for each in outcomes
            if isinstance(each, PairUpdate) and each.update.written and each.update.data
        }
        # Links may lead to the pages and headings that the answers have just given.
        if not written:
            return outcomes
        linking = self.history.trace(self._linking_to(written, {trail.pair for trail in trails})) if with_links else []
        before, after = self.each(linking, work), self.each(trails + linking, work, written)
        return after[: len(trails)] + [new for old, new in zip(before, after[len(trails) :], strict=True) if new != old]

    def _linking_to(self, written: dict[str, bytes], leaving_out: set[Pair]) -> list[Pair]:
        """The other pairs whose source seems to link to a heading of these pages."""
        names = [f"{posixpath.basename(pair.source)}#".encode() for pair in leaving_out if pair.target in written]
        others = (pair for pair in self.in_scope(self.catalogue.pairs) if pair not in leaving_out)
        return [pair for pair in others if any(map((self.repo.read(pair.source) or b"").__contains__, names))]


def _work_on_batch(
    root: Path,
    twins: dict[str, str],
    written: dict[str, bytes],
    mode: Mode,
    work: Callable[["Replay"], Outcome],
    trails: list[Trail],
) -> list[tuple[Outcome | Review, Looks]]:
    # Slow to import, and a status that the cache knows needs none of it.
    from agent_tools.translation.replay import Replay

    outcomes: list[tuple[Outcome | Review, Looks]] = []
    with Repo(root) as repo:
        site = WatchedSite(repo, twins, written)
        blobs = repo.blobs({object_id for trail in trails for object_id in trail.object_ids})
        for trail in trails:
            site.looks = {}
            try:
                with closing(Replay(repo, trail, site, mode, blobs)) as replay:
                    outcomes.append((work(replay), site.looks))
            except UserError as error:
                outcomes.append((Review(trail.pair.target, 1, str(error), owed=True), {}))
    return outcomes


def _status_in(outcome: object) -> PairStatus | None:
    """A sync that finds nothing to do or to say has found the status too."""
    if not isinstance(outcome, PairUpdate):
        return outcome if isinstance(outcome, PairStatus) else None
    result = outcome.update
    is_quiet = not (outcome.changes_file or result.tasks or result.review or result.written or result.trailers)
    return PairStatus(*outcome.trail.pair[:2], "in-sync") if is_quiet else None


def _status(replay: "Replay") -> PairStatus:
    return replay.status(replay.plan(replay.target_data or b"")[1])


def _update(answers: dict[str, Answer], glossary: "Glossary | None", replay: "Replay") -> PairUpdate:
    from agent_tools.translation.update import update

    return PairUpdate(replay.trail, replay.target_data, update(replay, replay.target_data or b"", answers, glossary))
