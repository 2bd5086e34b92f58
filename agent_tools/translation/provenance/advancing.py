"""Carries a pair's ledger from one version of its pages to the next."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from agent_tools.markdown.blocks import IN_CODE, Block
from agent_tools.translation.history.trailers import checked_key
from agent_tools.translation.provenance.alignment import STRONG, align, block_score
from agent_tools.translation.provenance.block_diff import ALIKE_IN_PLACE, likeness, match_versions
from agent_tools.translation.provenance.edit_classifier import (
    contradiction,
    is_reworded,
    is_untranslated,
    origin_after_edit,
    shares_no_literal,
)
from agent_tools.translation.provenance.ledger import Entry, Ledger, blank, interleave
from agent_tools.translation.provenance.sequences import gaps, in_order, units
from agent_tools.translation.provenance.strays import pair_strays, suspects
from agent_tools.translation.tokens import Language, wording

# What it adds to a pair's score that both blocks descend from blocks that were a pair. Less than one more pair would.
ANCESTRY_BONUS = 0.7

_PARTLY_TRANSLATED = "only some of the blocks that came with it were translated, and it is not clear which"
_SUSPECT = "it may translate a block that the source no longer has; delete it if so, or else reword it"
_DROPPED = "its translation was deleted or joined to another block; restore it, or commit that if it is meant"


@dataclass
class Revision:
    """A pair's next version."""

    source: Sequence[Block]
    target: Sequence[Block]
    language: Language
    # Keys of the source and target texts that someone acknowledged as a pair.
    checked: frozenset[str] = frozenset()
    committed: bool = True
    # What earlier texts of the translation rendered.
    past: Mapping[str, Block] = field(default_factory=dict)


def advance(ledger: Ledger, revision: Revision) -> Ledger:
    return _Step(ledger, revision).ledger()


class _Step:
    """Indices named i are the new source's, and those named j the new target's."""

    def __init__(self, ledger: Ledger, revision: Revision) -> None:
        self.revision, self.source, self.target = revision, revision.source, revision.target
        self.old = ledger
        translated = [k for k, entry in enumerate(ledger) if entry.target]
        became = match_versions([entry.target for entry in ledger if entry.target], self.target)
        self.ancestor = {j: ledger[translated[k]] for k, j in became.items()}
        self.moved = set(became.values()) - {j for _, j in in_order(sorted(became.items()))}
        # For each target block, the source block that its origin became; and the same for entries with no target.
        self.heir: dict[int, int] = {}
        self.unowed: dict[int, Entry] = {}
        self._follow_origins({translated[k]: j for k, j in became.items()})
        self.origins: dict[int, Block] = {}
        self.pairs: dict[int, int] = {}

    def ledger(self) -> Ledger:
        self._pair_identical()
        fresh = self._keep_unedited()
        hinted = {i: j for j, i in self.heir.items() if j in fresh}
        for left, right in list(gaps(self.pairs, len(self.source), len(self.target))):
            # A line such as a brace may lose its origin to another copy while the source still has it here.
            free = {self.source[i].key: i for i in reversed(left)}
            for j in right:
                if j in self.origins and (i := free.pop(self.origins[j].key, None)) is not None:
                    self._link(i, j, self.origins[j])
            left, right = [i for i in left if i not in self.pairs], [j for j in right if j not in self.origins]
            if left and right:
                self._align_gap(left, right, fresh, hinted)
        self._keep_edited_leftovers(fresh)
        self._link_strays(fresh)
        if self.revision.checked:
            self._accept_checked()
        ordered = len(in_order(sorted(self.pairs.items()))) == len(self.pairs)
        entries = [
            Entry(
                self.origins.get(j), block, not ordered and (j in self.moved or self._had_own_place(j)), self._doubt(j)
            )
            for j, block in enumerate(self.target)
        ]
        return interleave(entries, {i: entry for i, entry in self.unowed.items() if i not in self.pairs}, self.pairs)

    def _doubt(self, j: int) -> str:
        """An uncommitted edit may be ours, made for a text of the source that has been edited again since."""
        origin, before = self.origins.get(j), self.ancestor[j].target if j in self.ancestor else None
        if origin and before and self.ancestor[j].doubt == _SUSPECT and j not in self.heir:
            return _SUSPECT
        if self.revision.committed or not origin or (before and before.key == self.target[j].key):
            return ""
        old_origin = self.ancestor[j].origin if j in self.ancestor else None
        if j not in self._settled or not (
            what := contradiction(old_origin, origin, before, self.target[j], self.revision.language)
        ):
            return ""
        return f"its uncommitted translation does not have {what}; mend it, or commit it if that is meant"

    @cached_property
    def _settled(self) -> set[int]:
        return {j for i, j in self.pairs.items() if self.origins[j].body == self.source[i].body}

    def _had_own_place(self, j: int) -> bool:
        return j in self.ancestor and self.ancestor[j].own_place

    def _follow_origins(self, survivors: dict[int, int]) -> None:
        """Matches the origins, in the new target's order, against the new source."""
        trailing: defaultdict[int, list[Entry]] = defaultdict(list)
        last = -1
        for k, entry in enumerate(self.old):
            if k in survivors:
                last = survivors[k]
            elif entry.origin:
                trailing[last].append(entry)
        # A repeated block stands in with the origin of its twin, so that both sides agree on which copy is new.
        twins = {entry.target.key: entry.origin for entry in self.old if entry.target and entry.origin}
        line_up: list[tuple[Block, int | Entry]] = []
        for j in range(-1, len(self.target)):
            if j >= 0 and (origin := self.ancestor[j].origin if j in self.ancestor else twins.get(self.target[j].key)):
                line_up.append((origin, j))
            if j in trailing:
                line_up += [(entry.origin, entry) for entry in trailing[j] if entry.origin]
        for k, i in match_versions([origin for origin, _ in line_up], self.source).items():
            holder = line_up[k][1]
            if isinstance(holder, int):
                self.heir[holder] = i
            elif not holder.target:
                self.unowed[i] = holder
            else:
                # Dropping a translation pays no debt; and before a commit, a sync of ours may have dropped it.
                was_current = holder.origin and holder.origin.key == self.source[i].key
                self.unowed[i] = Entry(
                    self.source[i], None, doubt="" if was_current and self.revision.committed else _DROPPED
                )

    def _pair_identical(self) -> None:
        """A text that stands once in each page is a pair, whatever a reformat made its ancestry look like."""
        strayed = [
            j
            for j, entry in self.ancestor.items()
            if entry.origin and entry.origin.key != self.target[j].key in self._source_keys
        ]
        if not strayed:
            return
        counts = Counter(block.key for block in (*self.source, *self.target))
        places = {block.key: i for i, block in enumerate(self.source)}
        for j in strayed:
            block = self.target[j]
            source = self.source[i := places[block.key]]
            if (
                counts[block.key] == 2
                and block.kind == source.kind not in IN_CODE
                and not wording(source, self.revision.language)
            ):
                for rival in [k for k, heir in self.heir.items() if heir == i]:
                    del self.heir[rival]
                    self.ancestor.pop(rival, None)
                self.heir[j], self.ancestor[j] = i, Entry(source, block)

    def _keep_unedited(self) -> set[int]:
        """Keeps the origin of each block whose words are as they were. Returns the blocks with new words."""
        fresh = set()
        for j, block in enumerate(self.target):
            origin, before = self.ancestor[j][:2] if j in self.ancestor else (None, None)
            i = self.heir.get(j)
            now = None if i is None else self.source[i]
            if before is None or (
                before.key != block.key and is_reworded(before, block, origin, now, self.revision.language)
            ):
                fresh.add(j)
            elif origin and now and i is not None:
                unedited = before.raw == block.raw
                self._link(
                    i, j, origin if unedited else origin_after_edit(origin, now, before, block, self.revision.language)
                )
            elif origin and not self._was_repeated(j, origin):
                self.origins[j] = origin
        return fresh

    def _was_repeated(self, j: int, origin: Block) -> bool:
        """If so, the source lost nothing: the translators wrote a block a second time."""
        key = self.target[j].key
        if self._gained[origin.key] < 0 or not any(self.target[k].key == key for k in self._new_with_heir):
            return False
        # The fences and braces of a code block that is gone are no repeats of another block's.
        unit = next(unit for unit in units(self.target) if j in unit)
        return len(unit) == 1 or any(k in self.heir for k in unit)

    @cached_property
    def _new_with_heir(self) -> list[int]:
        return [j for j in self.heir if j not in self.ancestor]

    @cached_property
    def _gained(self) -> Counter[str]:
        gained = Counter(block.key for block in self.source)
        gained.subtract(entry.origin.key for entry in self.old if entry.origin)
        return gained

    def _link(self, i: int, j: int, origin: Block) -> None:
        block, source = self.target[j], self.source[i]
        before = self.ancestor[j].target if j in self.ancestor else None
        if origin.body == source.body and (not before or before.key != block.key):
            if is_untranslated(source, block, self.revision.language):
                origin = blank(source)
            elif before and (past := self.revision.past.get(block.key)) and past.key not in self._source_keys:
                origin = source._replace(body=past.body, key=past.key)
        self.pairs[i], self.origins[j] = j, origin

    @cached_property
    def _source_keys(self) -> set[str]:
        return {block.key for block in self.source}

    def _link_fresh(self, i: int, j: int) -> None:
        origin, before = self.ancestor[j][:2] if j in self.ancestor else (None, None)
        if origin and before and self.heir.get(j) == i:
            self._link(i, j, origin_after_edit(origin, self.source[i], before, self.target[j], self.revision.language))
        else:
            self._link(i, j, self.source[i])

    def _align_gap(self, left: list[int], right: list[int], fresh: set[int], hinted: dict[int, int]) -> None:
        kinds = [self.source[i].kind for i in left]
        same_section = "heading" in kinds and kinds == [self.target[j].kind for j in right]

        def prior(a: int, b: int, score: float) -> float:
            i, j = left[a], right[b]
            if self.revision.checked and checked_key(self.source[i], self.target[j]) in self.revision.checked:
                return 10
            is_new_pair = len(left) == len(right) == 1 and j in fresh and hinted.get(i) != j
            if is_new_pair and shares_no_literal(self.source[i], [self.target[j]]):
                return -10
            if j in fresh:
                return score + ANCESTRY_BONUS * (hinted.get(i) == j)
            # An old block that only the translation had renders a new source block only if it plainly does.
            return score if score >= STRONG or i in self.unowed or same_section else -10

        blocks = [self.source[i] for i in left], [self.target[j] for j in right]
        found = align(*blocks, self.revision.language, prior)
        for a, b in found.items():
            i, j = left[a], right[b]
            if j in fresh:
                self._link_fresh(i, j)
            else:
                self._link(i, j, self._origin_of_old_block(i, j))
        for rest_left, rest_right in gaps(found, len(left), len(right)):
            written = Counter(self.target[right[b]].kind for b in rest_right if right[b] in fresh)
            texts = [self.target[right[b]] for b in rest_right]
            wanted = Counter(self.source[left[a]].kind for a in rest_left)
            for i in (left[a] for a in rest_left):
                kind = self.source[i].kind
                # The translators worked here, in a structure of their own.
                if (written[kind] or written.total() >= wanted.total()) and not shares_no_literal(
                    self.source[i], texts
                ):
                    self.unowed[i] = Entry(
                        self.source[i], None, doubt=_PARTLY_TRANSLATED * (written.total() < wanted.total())
                    )

    def _origin_of_old_block(self, i: int, j: int) -> Block:
        source = self.source[i]
        if i in self.unowed:
            return self.unowed[i].origin or source
        # The section may have been written in the translation first. A task lets a person say so.
        plainly = block_score(source, self.target[j], self.revision.language) >= STRONG
        return source if plainly else blank(source)

    def _keep_edited_leftovers(self, fresh: set[int]) -> None:
        for j in fresh - self.origins.keys():
            origin, before = self.ancestor[j][:2] if j in self.ancestor else (None, None)
            if not origin or not before:
                continue
            i = self.heir.get(j)
            if i is None:
                # Its source is gone. The plan must see that, to say why it leaves the edited block in place.
                if not self.revision.committed and not self._was_repeated(j, origin):
                    self.origins[j] = origin
            elif i not in self.pairs and likeness(before.key, self.target[j].key) >= ALIKE_IN_PLACE:
                self._link_fresh(i, j)
        for j, i in self.heir.items():
            if j in self.ancestor and i not in self.pairs:
                self.unowed.setdefault(i, Entry(self.source[i], None))

    def _link_strays(self, fresh: set[int]) -> None:
        strays, language = [j for j in range(len(self.target)) if j not in self.origins], self.revision.language
        for i, j in pair_strays(self.source, self.target, self.pairs, strays, language).items():
            if j in fresh:
                self._link(i, j, self.source[i])
            elif block_score(self.source[i], self.target[j], language) >= STRONG:
                self._link(i, j, self._origin_of_old_block(i, j))
        followed = {id(entry) for entry in self.unowed.values()}
        deleted = [e.origin for e in self.old if e.origin and not e.target and id(e) not in followed]
        deleted = [block for block in deleted if block.key not in self._source_keys]
        unedited = [j for j in strays if j not in self.origins and j not in fresh]
        for j, origin in suspects(deleted, self.target, unedited, language).items():
            self.origins[j], self.ancestor[j] = origin, self.ancestor[j]._replace(doubt=_SUSPECT)

    def _accept_checked(self) -> None:
        for i, j in self.pairs.items():
            if (
                self.origins[j].body != self.source[i].body
                and checked_key(self.source[i], self.target[j]) in self.revision.checked
            ):
                self.origins[j] = self.source[i]
