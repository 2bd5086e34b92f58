"""Carries a pair's ledger from one version of its pages to the next."""

from collections import Counter, defaultdict

from agent_tools.markdown.blocks import IN_CODE, Block
from agent_tools.translation.history.trailers import checked_key
from agent_tools.translation.provenance.alignment import STRONG, align, block_score, has_same_code, plain_pairs
from agent_tools.translation.provenance.block_diff import ALIKE_AFTER_MOVE, ALIKE_IN_PLACE, likeness
from agent_tools.translation.provenance.edit_classifier import (
    contradiction,
    is_reworded,
    is_untranslated,
    origin_after_edit,
    shares_nothing,
)
from agent_tools.translation.provenance.ledger import Entry, Ledger, blank, interleave
from agent_tools.translation.provenance.lineage import Lineage, Revision
from agent_tools.translation.provenance.polish import is_polish
from agent_tools.translation.provenance.sequences import gaps
from agent_tools.translation.provenance.strays import pair_strays, suspects

# What it adds to a pair's score that both blocks descend from blocks that were a pair. Less than one more pair would.
ANCESTRY_BONUS = 0.7
# By this much a text has to fit today's source better, to be taken for a translation that came before its source.
AHEAD_MARGIN = 0.1
REPLACING_MARGIN = 0.5
_CERTAIN, _NEVER = 10, -10

_PARTLY_TRANSLATED = "only some of the blocks that came with it were translated, and it is not clear which"
_SUSPECT = "it may translate a block that the source no longer has; delete it if so, or else reword it"


def advance(ledger: Ledger, revision: Revision) -> Ledger:
    step = _Step(Lineage(ledger, revision))
    step.keep_unedited_blocks()
    step.keep_touched_up_strays()
    step.pair_the_gaps()
    step.keep_edited_leftovers()
    step.pair_strays()
    step.pair_rewritten_strays()
    step.replace_outdated()
    step.keep_blocks_without_source()
    step.accept_checked()
    return step.ledger()


def _is_other_line(old: Block, new: Block) -> bool:
    """A line of code has no words to tell that another took its place."""
    return new.kind == "code" and likeness(old.key, new.key) < ALIKE_IN_PLACE


class _Step:
    """Indices named i are the new source's, and those named j the new target's."""

    def __init__(self, lineage: Lineage) -> None:
        self.lineage, self.revision = lineage, lineage.revision
        self.source, self.target, self.language = lineage.source, lineage.target, lineage.revision.language
        self.untranslated = dict(lineage.untranslated)
        self.pairs: dict[int, int] = {}
        self.origins: dict[int, Block] = {}
        # The target blocks that have new words.
        self.fresh: set[int] = set()
        self.suspects = {j for j, old in lineage.ancestor.items() if old.doubt == _SUSPECT and j not in lineage.heir}

    def keep_unedited_blocks(self) -> None:
        """Keeps the origin of each block whose words are as they were."""
        for j, block in enumerate(self.target):
            (origin, before), i = self.lineage.parents(j), self.lineage.heir.get(j)
            now = None if i is None else self.source[i]
            if not before or (before.key != block.key and self._is_rewritten(before, block, origin, now)):
                self.fresh.add(j)
            elif origin and now and i is not None:
                self._link(i, j, origin if before.raw == block.raw else self._origin_after_edit(i, j, origin, before))
            elif origin and not self.lineage.was_repeated(j, origin):
                self.origins[j] = origin

    def keep_touched_up_strays(self) -> None:
        """A block that stands out of the source's order keeps its source through a small edit."""
        for left, right in list(gaps(self.pairs, len(self.source), len(self.target))):
            for j in self.fresh.intersection(right):
                before, i = self.lineage.parents(j)[1], self.lineage.heir.get(j)
                is_stray = i is not None and i not in left and i not in self.pairs
                if is_stray and before and likeness(before.key, self.target[j].key) >= ALIKE_AFTER_MOVE:
                    self._link_fresh(self.lineage.heir[j], j)

    def pair_the_gaps(self) -> None:
        for left, right in list(gaps(self.pairs, len(self.source), len(self.target))):
            # A line such as a brace may lose its origin to another copy while the source still has it here.
            free = defaultdict[str, list[int]](list)
            for i in reversed(left):
                free[self.source[i].key].append(i)
            for j in right:
                if j in self.origins and (copies := free[self.origins[j].key]):
                    self._link(copies.pop(), j, self.origins[j])
            left, right = [i for i in left if i not in self.pairs], [j for j in right if j not in self.origins]
            if left and right:
                self._pair_gap(left, right)

    def keep_edited_leftovers(self) -> None:
        for j in sorted(self.fresh - self.origins.keys()):
            (origin, before), i = self.lineage.parents(j), self.lineage.heir.get(j)
            is_free = origin and i is not None and i not in self.pairs
            if is_free and before and likeness(before.key, self.target[j].key) >= ALIKE_IN_PLACE:
                self._link_fresh(self.lineage.heir[j], j)
        for j, i in self.lineage.heir.items():
            origin = self.lineage.parents(j)[0]
            if origin and i not in self.pairs and (entry := self.lineage.dropped(origin, i)):
                self.untranslated.setdefault(i, entry)

    def pair_strays(self) -> None:
        """Looks further afield for the sources of the blocks that have none, among the deleted ones too."""
        strays = [j for j in range(len(self.target)) if j not in self.origins]
        for i, j in pair_strays(self.source, self.target, self.pairs, strays, self.language).items():
            if j in self.fresh:
                self._link_fresh(i, j)
            elif block_score(self.source[i], self.target[j], self.language) >= STRONG:
                self._link(i, j, self._origin_of_old_block(i, j))
        followed = {id(entry) for entry in self.untranslated.values()}
        deleted = [e.origin for e in self.lineage.old if e.origin and not e.target and id(e) not in followed]
        deleted = [block for block in deleted if block.key not in self.lineage.source_keys]
        unedited = [j for j in strays if j not in self.origins and j not in self.fresh]
        found = suspects(deleted, self.target, unedited, self.language)
        self.origins |= found
        self.suspects.update(found)

    def pair_rewritten_strays(self) -> None:
        """Out of the source's order, a rewording looks like a deletion here and a new block there."""
        strays = [j for j in sorted(self.fresh - self.origins.keys()) if j not in self.lineage.heir]
        parents = {j: self.lineage.parents(j) for j in strays}
        edited = {j: (origin, before) for j, (origin, before) in parents.items() if origin and before}
        taken = self.pairs.keys() | self.untranslated.keys()
        new = [i for i, block in enumerate(self.source) if edited and i not in taken and block.kind not in IN_CODE]

        def score(i: int, j: int) -> float:
            return block_score(self.source[i], self.target[j], self.language) + ANCESTRY_BONUS

        for i, j in plain_pairs(new, list(edited), score).items():
            if not shares_nothing(self.source[i], [self.target[j]], self.language):
                self._link(i, j, self._origin_after_edit(i, j, *edited[j]))

    def replace_outdated(self) -> None:
        """New text that plainly renders a source block takes it from an old block that only stands in its place."""
        fresh = [j for j in sorted(self.fresh - self.origins.keys()) if self.target[j].kind not in IN_CODE]
        outdated = [i for i, j in self.pairs.items() if self.origins[j].key != self.source[i].key] if fresh else []

        def score(i: int, j: int) -> float:
            return block_score(self.source[i], self.target[j], self.language)

        for i, j in plain_pairs(outdated, fresh, score).items():
            if score(i, j) > score(i, self.pairs[i]) + REPLACING_MARGIN:
                self._link(i, j, self.source[i])

    def keep_blocks_without_source(self) -> None:
        """The plan has to see that new text renders a source block which is gone."""
        for j in sorted(self.fresh - self.origins.keys()):
            origin, before = self.lineage.parents(j)
            if not origin or not before:
                self._keep_older_origin(j)
            elif j not in self.lineage.heir:
                self._keep_without_source(j, origin, before)

    def accept_checked(self) -> None:
        for i, j in self.pairs.items() if self.revision.checked else ():
            if self.origins[j].body != self.source[i].body and self._is_checked(i, j):
                self.origins[j] = self.source[i]

    def ledger(self) -> Ledger:
        own_places = self.lineage.own_places(self.pairs)
        doubts = {} if self.revision.committed else {j: self._doubt(i, j) for i, j in self.pairs.items()}
        doubts |= dict.fromkeys(self.suspects & self.origins.keys(), _SUSPECT)
        entries = [
            Entry(self.origins.get(j), block, j in own_places, doubts.get(j, "")) for j, block in enumerate(self.target)
        ]
        return interleave(
            entries, {i: each for i, each in self.untranslated.items() if i not in self.pairs}, self.pairs
        )

    def _is_rewritten(self, before: Block, block: Block, origin: Block | None, source: Block | None) -> bool:
        if source and block.kind == "code" and not has_same_code(source, block):
            return True
        return _is_other_line(before, block) or is_reworded(before, block, origin, source, self.language)

    def _is_checked(self, i: int, j: int) -> bool:
        return bool(self.revision.checked) and checked_key(self.source[i], self.target[j]) in self.revision.checked

    def _doubt(self, i: int, j: int) -> str:
        """An uncommitted edit may have been made for a text of the source that has been edited again since."""
        (old_origin, before), origin, block = self.lineage.parents(j), self.origins[j], self.target[j]
        if (before and before.key == block.key) or origin.body != self.source[i].body or self._is_checked(i, j):
            return ""
        what = contradiction(old_origin, origin, before, block, self.language)
        return what and f"its uncommitted translation does not have {what}; fix it, or commit it if that is meant"

    def _link(self, i: int, j: int, origin: Block) -> None:
        block, source, before = self.target[j], self.source[i], self.lineage.parents(j)[1]
        if origin.body == source.body and (not before or before.key != block.key):
            if is_untranslated(source, block, self.language):
                origin = blank(source)
            elif older := self._older_origin(source, j):
                origin = source._replace(body=older.body, key=older.key)
        self.pairs[i], self.origins[j] = j, origin

    def _older_origin(self, source: Block, j: int) -> Block | None:
        """The source text that a block renders, if the block is not new but came back or came from another branch."""
        block, before = self.target[j], self.lineage.parents(j)[1]
        older = self.revision.past.get(block.key) if before or self.revision.is_revert else None
        if not older and (older := self.revision.witnessed.get(block.key)):
            gain = block_score(source, block, self.language) - block_score(older, block, self.language)
            if block.key == source.key or gain > AHEAD_MARGIN:
                return None
        return older if older and older.key not in self.lineage.source_keys else None

    def _keep_without_source(self, j: int, origin: Block, before: Block) -> None:
        """An edited block whose source is gone becomes the translation's own by a committed rewording, not a polish."""
        if self.lineage.was_repeated(j, origin):
            return
        if not self.revision.committed:
            self.origins[j] = origin
        elif origin.kind not in IN_CODE and self._is_polished_after_deletion(origin, before, self.target[j]):
            self.origins[j] = origin
            self.suspects.add(j)

    def _is_polished_after_deletion(self, origin: Block, before: Block, block: Block) -> bool:
        return (
            likeness(before.key, block.key) >= ALIKE_AFTER_MOVE
            and origin.key not in self.lineage.source_keys
            and all(each.key != origin.key for each in self.revision.previous_source())
        )

    def _keep_older_origin(self, j: int) -> None:
        """A block that came back, or came from another branch, for a source block which has gone since."""
        key = self.target[j].key
        origin = self.revision.witnessed.get(key) or (self.revision.past.get(key) if self.revision.is_revert else None)
        if origin and origin.key not in self.lineage.source_keys:
            self.origins[j] = origin

    def _link_fresh(self, i: int, j: int) -> None:
        origin, before = self.lineage.parents(j)
        if origin and before and self.lineage.heir.get(j) == i and not self._both_replaced(origin, before, i, j):
            self._link(i, j, self._origin_after_edit(i, j, origin, before))
        elif origin and before and j not in self.lineage.heir and self._only_polishes(i, j, origin, before):
            self._link(i, j, origin)
        else:
            self._link(i, j, self.source[i])

    def _only_polishes(self, i: int, j: int, origin: Block, before: Block) -> bool:
        is_small = likeness(before.key, self.target[j].key) >= ALIKE_AFTER_MOVE
        return is_small and is_polish(origin, self.source[i], before, self.target[j], self.language, lambda: True)

    def _both_replaced(self, origin: Block, before: Block, i: int, j: int) -> bool:
        source, block = self.source[i], self.target[j]
        return _is_other_line(origin, source) and _is_other_line(before, block) and has_same_code(source, block)

    def _origin_after_edit(self, i: int, j: int, origin: Block, before: Block) -> Block:
        source, block = self.source[i], self.target[j]
        found = origin_after_edit(origin, source, before, block, self.language)

        def came_together() -> bool:
            return all(each.key != source.key for each in self.revision.previous_source())

        if found.key != origin.key and is_polish(origin, source, before, block, self.language, came_together):
            return found._replace(body=origin.body, key=origin.key)
        return found

    def _pair_gap(self, left: list[int], right: list[int]) -> None:
        found = self._align_gap(left, right)
        for a, b in found.items():
            i, j = left[a], right[b]
            if j in self.fresh:
                self._link_fresh(i, j)
            else:
                self._link(i, j, self._origin_of_old_block(i, j))
        for rest_left, rest_right in gaps(found, len(left), len(right)):
            self._note_own_structure([left[a] for a in rest_left], [right[b] for b in rest_right])

    def _align_gap(self, left: list[int], right: list[int]) -> dict[int, int]:
        kinds = [self.source[i].kind for i in left]
        same_section = "heading" in kinds and kinds == [self.target[j].kind for j in right]

        def prior(a: int, b: int, score: float) -> float:
            i, j = left[a], right[b]
            if self._is_checked(i, j):
                return _CERTAIN
            if j not in self.fresh:
                # An old block that only the translation had renders a new source block only if it plainly does.
                return score if score >= STRONG or i in self.untranslated or same_section else _NEVER
            if self.lineage.heir.get(j) == i:
                return score + ANCESTRY_BONUS
            is_alone = len(left) == len(right) == 1
            return _NEVER if is_alone and shares_nothing(self.source[i], [self.target[j]], self.language) else score

        return align([self.source[i] for i in left], [self.target[j] for j in right], self.language, prior)

    def _note_own_structure(self, left: list[int], right: list[int]) -> None:
        """New source blocks beside new text that is not paired: the translators worked here, in a way of their own."""
        written = Counter(self.target[j].kind for j in right if j in self.fresh)
        is_partial = written.total() < len(left)
        texts = [self.target[j] for j in right]
        for i in left:
            if (written[self.source[i].kind] or not is_partial) and not shares_nothing(
                self.source[i], texts, self.language
            ):
                self.untranslated[i] = Entry(self.source[i], None, doubt=_PARTLY_TRANSLATED * is_partial)

    def _origin_of_old_block(self, i: int, j: int) -> Block:
        source = self.source[i]
        if i in self.untranslated:
            return self.untranslated[i].origin or source
        # The section may have been written in the translation first. A task lets a person say so.
        return source if block_score(source, self.target[j], self.language) >= STRONG else blank(source)
