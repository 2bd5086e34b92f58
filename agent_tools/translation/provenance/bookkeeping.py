"""Keeps a pair's ledger through all its versions in git, and on to its working files."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property

from agent_tools.markdown.blocks import Block
from agent_tools.translation.history.record import Written
from agent_tools.translation.history.trail import NOW, Trail, Version
from agent_tools.translation.provenance.advancing import advance
from agent_tools.translation.provenance.alignment import align
from agent_tools.translation.provenance.ledger import Ledger, open_ledger
from agent_tools.translation.provenance.lineage import Revision
from agent_tools.translation.tokens import wording

# A first translation that is nothing but a part of its source, and lacks this share of its blocks, is unfinished.
UNFINISHED_SHARE = 0.5


class Bookkeeper:
    def __init__(self, trail: Trail, blocks: Callable[[str], list[Block] | None]) -> None:
        """`blocks` reads an object; it gives None for a version that is absent or cannot be read."""
        self.trail, self.language, self._blocks = trail, trail.pair.language, blocks
        self._checked = trail.checked
        self._past: dict[str, Block] = {}
        self._witnesses: dict[tuple[str, str], dict[str, Block]] = {}
        # The source's versions on other branches that some text of the translation was written for.
        self.side_sources: list[str] = []
        # What syncs wrote and no version has brought yet, and for each text the first version that can.
        self._to_come = list(trail.record.written)
        self._place_after = {each.target_id: place + 1 for place, each in reversed([*enumerate(trail.versions)])}

    def working_ledger(
        self, source: list[Block], target: list[Block], written: Sequence[Written] = (), checked: Sequence[str] = ()
    ) -> Ledger:
        """`written` and `checked` are what this run adds to the record."""
        ledger = self._committed if target else []
        if _targets(ledger) == target and not (self._checked or checked) and all(entry.origin for entry in ledger):
            return ledger
        if self.trail.is_absent and _is_another_text(ledger, target):
            ledger = []
        revision = self._revision(ledger, source, target, [*self._to_come, *written], len(self.trail.versions))
        revision.checked = self._checked.union(checked)
        return advance(ledger, revision)

    @cached_property
    def _committed(self) -> Ledger:
        ledger: Ledger = []
        seen_target, was_absent = "", False
        for place, version in enumerate(self.trail.versions):
            # Where only the source changed, nothing was brought up to date.
            if version.target_id == seen_target and not self._checked and not was_absent:
                continue
            source, target = self._blocks(version.source_id), self._blocks(version.target_id)
            if not source or not target:
                was_absent = True
                continue
            if was_absent and _is_another_text(ledger, target):
                ledger = []
            ledger = self._next(ledger, version, place, source, target)
            seen_target, was_absent = version.target_id, False
            self._past.update((entry.target.key, entry.origin) for entry in ledger if entry.target and entry.origin)
        return ledger

    def _next(self, ledger: Ledger, version: Version, place: int, source: list[Block], target: list[Block]) -> Ledger:
        written = self._take_written(_new_keys(_targets(ledger), target), place) if self._to_come else []
        if not ledger and place == 0 and self.trail.start == "declared":
            return open_ledger(source, target, self.language)
        if ledger or (self.trail.record.created and any(not each.after for each in written)):
            return advance(ledger, self._revision(ledger, source, target, written, place))
        return self._first_ledger(source, target, version)

    def _first_ledger(self, source: list[Block], target: list[Block], version: Version) -> Ledger:
        earlier = (edit for edit in self.trail.side_edits if edit.time <= version.time)
        made_for = next((edit.source_id for edit in earlier if edit.after_id == version.target_id), "")
        self.side_sources.append(made_for)
        ledger = open_ledger(self._blocks(made_for) or source, target, self.language)
        # With no entry, a block counts as new in the source.
        return [entry for entry in ledger if entry.target] if self._is_unfinished(ledger) else ledger

    def _is_unfinished(self, ledger: Ledger) -> bool:
        if self.trail.is_incomplete:
            return True
        if all(entry.target for entry in ledger) or not all(entry.origin for entry in ledger):
            return False
        lacks = [not entry.target for entry in ledger if entry.origin and wording(entry.origin, self.language)]
        return sum(lacks) > max(2, len(lacks) * UNFINISHED_SHARE)

    def _take_written(self, new_keys: set[str], place: int) -> list[Written]:
        """Each text of ours explains one version. Whoever writes it again later has reasons of their own."""

        def comes_now(each: Written) -> bool:
            return each.key in new_keys and place >= self._place_after.get(each.after, 0)

        taken = list(filter(comes_now, self._to_come))
        self._to_come = [each for each in self._to_come if not comes_now(each)]
        return taken

    def _revision(
        self, ledger: Ledger, source: list[Block], target: list[Block], written: list[Written], place: int
    ) -> Revision:
        """`place` is that of the version in the trail. The working files come after the last."""
        versions = self.trail.versions
        commit, time = (versions[place].commit, versions[place].time) if place < len(versions) else ("", NOW)
        revision = Revision(source, target, self.language, self._checked, bool(commit), self._past)
        revision.written = origins = defaultdict[str, list[Block]](list)
        for each in written:
            origins[each.key].append(each.origin)
        if self.trail.side_edits:
            revision.witnessed = self._witnessed(_new_keys(_targets(ledger), target), time)
        if commit:
            revision.is_revert = versions[place].is_revert or self._place_after[versions[place].target_id] < place
        if place:
            revision.previous_source = lambda: self._blocks(versions[place - 1].source_id) or []
        return revision

    def _witnessed(self, new_keys: set[str], time: int) -> dict[str, Block]:
        """For the texts that an earlier commit of another branch brought: the source block that they stood beside."""
        found: dict[str, Block] = {}
        for edit in self.trail.side_edits:
            if edit.time > time or not new_keys:
                break
            after = self._blocks(edit.after_id) or []
            if brought := new_keys & _new_keys(self._blocks(edit.before_id) or [], after):
                self.side_sources.append(edit.source_id)
                beside = self._beside(edit.source_id, edit.after_id)
                found |= {key: beside[key] for key in brought if key in beside}
                new_keys = new_keys - brought
        return found

    def _beside(self, source_id: str, target_id: str) -> dict[str, Block]:
        if (source_id, target_id) not in self._witnesses:
            source, target = self._blocks(source_id) or [], self._blocks(target_id) or []
            counts = Counter(block.key for block in target)
            pairs = align(source, target, self.language).items()
            found = {target[j].key: source[i] for i, j in pairs if counts[target[j].key] == 1}
            self._witnesses[source_id, target_id] = found
        return self._witnesses[source_id, target_id]


def _targets(ledger: Ledger) -> list[Block]:
    return [entry.target for entry in ledger if entry.target]


def _new_keys(before: list[Block], after: list[Block]) -> set[str]:
    return set(Counter(block.key for block in after) - Counter(block.key for block in before))


def _is_another_text(ledger: Ledger, target: list[Block]) -> bool:
    """Whether a page that came back after it was deleted was written anew."""
    return len(_new_keys(_targets(ledger), target)) * 2 > len({block.key for block in target}) + 1
