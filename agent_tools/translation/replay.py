"""Replays a pair's versions from git, and plans its working files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

from agent_tools.markdown.blocks import Block, Page, read_page
from agent_tools.translation.comparison import Comparison, Pages
from agent_tools.translation.edits.plan import make_plan
from agent_tools.translation.edits.relink import Linker, Site
from agent_tools.translation.edits.slot import Slot
from agent_tools.translation.history.record import Record, Written
from agent_tools.translation.history.trail import Trail
from agent_tools.translation.provenance.bookkeeping import Bookkeeper
from agent_tools.translation.provenance.source_changes import SourceChanges
from agent_tools.translation.reports import PairStatus, Review, StaleBlock
from agent_tools.translation.tasks.task import Mode
from agent_tools.translation.tokens import wording
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo

_CONFLICT = re.compile(rb"^<{7} .*\n(?:.*\n){0,2000}?={7}\r?$", re.MULTILINE)


class Replay:
    def __init__(self, repo: Repo, trail: Trail, site: Site, mode: Mode, blobs: dict[str, bytes]) -> None:
        self.repo, self.trail, self.pair, self.mode = repo, trail, trail.pair, mode
        self.linker = Linker(site, self.pair)
        self._pages: dict[bytes, Page] = {}
        self._blobs = blobs
        if (repo.root / self.pair.target).resolve() != repo.root / self.pair.target:
            raise UserError(f"{self.pair.target} lies behind a symbolic link, so to write it would change another page")
        self.source_data = repo.read(self.pair.source) or b""
        self.target_data = repo.read(self.pair.found_at)
        self.committed_data = blobs.get(trail.committed_target)
        self.source = self._page(self.source_data, self.pair.source).blocks
        for path, data in ((self.pair.source, self.source_data), (self.pair.found_at, self.target_data or b"")):
            if _CONFLICT.search(data):
                raise UserError(f"{path} has merge conflict markers; resolve the conflict first")
        self._bookkeeper = Bookkeeper(trail, self._blocks)
        if not self.source:
            raise UserError(f"{self.pair.source} is empty; restore it, or delete the translation yourself")

    def close(self) -> None:
        """Frees the pages. Its helpers refer back to it, so all pairs' pages would otherwise pile up."""
        vars(self).clear()

    def without_record(self) -> "Replay":
        """The pair as another clone would see it."""
        if self.trail.record == Record():
            return self
        replay = Replay(self.repo, replace(self.trail, record=Record()), self.linker.site, self.mode, self._blobs)
        replay._pages = self._pages
        return replay

    def page(self, target_data: bytes) -> Page:
        return self._page(target_data, self.pair.found_at)

    def is_as_committed(self, target_data: bytes) -> bool:
        return _same_text(target_data, self.committed_data or b"")

    def is_committed_with(self, target_data: bytes) -> bool:
        """Whether HEAD has both this translation and today's source."""
        source = self._blobs.get(self.trail.committed_source, b"")
        return self.is_as_committed(target_data) and _same_text(self.source_data, source)

    @property
    def committed_source(self) -> list[Block]:
        return self._blocks(self.trail.committed_source) or []

    def plan(
        self, target_data: bytes, written: Sequence[Written] = (), checked: Sequence[str] = ()
    ) -> tuple[Page, list[Slot]]:
        """The plan that a run would make if it found `target_data` in the working tree, and more in the record."""
        page = self.page(target_data)
        committed = None
        if self.committed_data is None or not self.is_as_committed(target_data):
            # What a sync wrote may be removed as freely as what is committed.
            ours = {each.key for each in (*self.trail.record.written, *written)}
            committed = {block.body for block in self._blocks(self.trail.committed_target) or ()}
            committed.update(block.body for block in page.blocks if block.key in ours)
        ledger = self._bookkeeper.working_ledger(self.source, page.blocks, written, checked)
        slots = make_plan(ledger, self._changes, self.linker, committed, self.mode.missing)
        self._comparison.mark(slots, self.trail.checked.union(checked))
        return page, slots

    def status(self, slots: list[Slot]) -> PairStatus:
        blocks = [self.stale_block(slot) for slot in slots if slot.is_owed]
        review = self.reviews(slots)
        renamed = self.pair.is_misplaced
        status = PairStatus(self.pair.source, self.pair.target, "in-sync", blocks, review, self.pair.found_at * renamed)
        if blocks or renamed or review:
            status.state = "stale" if blocks or renamed else "needs-review"
        return status

    def reviews(self, slots: list[Slot]) -> list[Review]:
        places, in_run = [], False
        for slot in slots:
            block = slot.source or slot.target
            path, line = self.pair.source if slot.source else self.pair.target, block.line if block else 1
            differs = self.trail.start == "first" and _differs(slot)
            if slot.review:
                places.append(Review(path, line, slot.review, owed=True))
            elif differs and not in_run:
                reason = (
                    "the translation seems to lack this; `docs sync --missing` asks for it"
                    if slot.source
                    else "the source has no such block"
                )
                places.append(Review(path, line, reason, owed=False))
            in_run = differs
        return places

    @cached_property
    def _comparison(self) -> Comparison:
        return Comparison(self.source, self.pair.language, self._pages_at_base)

    def _pages_at_base(self) -> Pages:
        source, target = (self._blocks(object_id) or [] for object_id in self.trail.at_base)
        return (source, target) if source and target else ([], [])

    @cached_property
    def _changes(self) -> SourceChanges:
        return SourceChanges(self.source, self._earlier_sources)

    def _earlier_sources(self) -> Iterator[list[Block]]:
        ids = [*(version.source_id for version in self.trail.versions), *self._bookkeeper.side_sources]
        yield from filter(None, map(self._blocks, dict.fromkeys(ids)))

    def stale_block(self, slot: Slot) -> StaleBlock:
        source, origin, target = slot.source, slot.origin, slot.target
        if slot.mismatch and source and target:
            return StaleBlock(source.line, target.line, "mismatch", True, "", list(slot.mismatch))
        block = StaleBlock(
            source.line if source else 0, target.line if target else 0, "edited", slot.needs_words, self._since(slot)
        )
        if not source or not target:
            block.change = "added" if source else "removed"
        elif origin and wording(origin, self.pair.language) != wording(source, self.pair.language):
            block.change = "reworded"
        elif slot.moved:
            block.change = "moved"
        return block

    def _since(self, slot: Slot) -> str:
        """The oldest commit from which on the source has not been what the translation renders."""

        def state(blocks: list[Block]) -> object:
            if slot.origin and slot.source and slot.origin[:4] == slot.source[:4]:
                # It only moved, so its neighbours tell.
                return [
                    blocks[k - 1].key if k else "" for k, block in enumerate(blocks) if block.key == slot.origin.key
                ]
            watched = slot.origin or slot.source
            return sum(block[:4] == watched[:4] for block in blocks if watched)

        since, now = "", state(self.source)
        for version in reversed(self.trail.versions[1:]):
            if state(self._blocks(version.source_id) or []) != now:
                break
            since = version.commit
        return since or "uncommitted"

    def _blocks(self, object_id: str) -> list[Block] | None:
        """None for an old version that cannot be read, which tells nothing."""
        try:
            return self._page(self._blobs[object_id], self.pair.source).blocks if object_id else None
        except UserError:
            return None

    def _page(self, data: bytes, name: str) -> Page:
        if data not in self._pages:
            self._pages[data] = read_page(data, name)
        return self._pages[data]


def _same_text(one: bytes, other: bytes) -> bool:
    """Git may convert line endings on the way into a commit."""
    return one == other or one.replace(b"\r", b"") == other.replace(b"\r", b"")


def _differs(slot: Slot) -> bool:
    """Whether one page has a block that the other lacks. A translator may add a plain paragraph, or a comment."""
    if slot.source:
        return not slot.target and not slot.is_new and slot.source.kind != "other"
    block = slot.target
    if not block or slot.origin or block.kind in ("other", "html", "comment"):
        return False
    return block.kind != "paragraph" or bool(block.prefix.strip(" \t>"))
