"""What each block of a pair's new version descends from. Indices named i are the source's, and j the target's."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from agent_tools.markdown.blocks import IN_CODE, Block
from agent_tools.translation.provenance.block_diff import match_versions
from agent_tools.translation.provenance.ledger import Entry, Ledger
from agent_tools.translation.provenance.sequences import in_order, units
from agent_tools.translation.tokens import Language, wording

_DROPPED = "its translation was deleted or joined to another block; restore it, or commit that if it is meant"


@dataclass
class Revision:
    """A pair's next version, and what is known of its blocks from elsewhere. The maps go by a target block's key."""

    source: Sequence[Block]
    target: Sequence[Block]
    language: Language
    # Keys of the source and target texts that someone acknowledged as a pair.
    checked: frozenset[str] = frozenset()
    committed: bool = True
    # What earlier texts of the translation rendered, for a text that a revert brings back.
    past: Mapping[str, Block] = field(default_factory=dict)
    # The source block that stood beside a text when it was first committed, on another branch.
    witnessed: Mapping[str, Block] = field(default_factory=dict)
    # The source blocks for which a sync wrote a text, in the order of writing.
    written: Mapping[str, Sequence[Block]] = field(default_factory=dict)
    # Whether the translation goes back to what it was. A block that it loses so is not left out on purpose.
    is_revert: bool = False
    # Reads the source as it was just before this version.
    previous_source: Callable[[], Sequence[Block]] = list


class Lineage:
    def __init__(self, ledger: Ledger, revision: Revision) -> None:
        self.revision, self.source, self.target = revision, revision.source, revision.target
        self.old = ledger
        translated = [k for k, entry in enumerate(ledger) if entry.target]
        became = match_versions([entry.target for entry in ledger if entry.target], self.target)
        self.ancestor = {j: ledger[translated[k]] for k, j in became.items()}
        self.moved = set(became.values()) - {j for _, j in in_order(sorted(became.items()))}
        # For each target block, the source block that its origin became; and the same for entries with no target.
        self.heir: dict[int, int] = {}
        self.untranslated: dict[int, Entry] = {}
        self._credit_own_writing()
        self._follow_origins({translated[k]: j for k, j in became.items()})
        self._pair_identical()

    def parents(self, j: int) -> tuple[Block | None, Block | None]:
        """What a target block rendered, and what it was."""
        return self.ancestor[j][:2] if j in self.ancestor else (None, None)

    @cached_property
    def source_keys(self) -> set[str]:
        return {block.key for block in self.source}

    def dropped(self, origin: Block, i: int) -> Entry | None:
        """The entry of a source block that has lost its translation. With none, it counts as new."""
        # To drop a translation brings nothing up to date; and before a commit, a sync may have dropped it.
        is_meant = origin.key == self.source[i].key and self.revision.committed
        return None if self.revision.is_revert else Entry(self.source[i], None, doubt="" if is_meant else _DROPPED)

    def own_places(self, pairs: dict[int, int]) -> set[int]:
        """The target blocks that stand out of the source's order because the translators put them there."""
        if len(in_order(sorted(pairs.items()))) == len(pairs):
            return set()
        own = self.moved | {j for j, entry in self.ancestor.items() if entry.own_place}
        others = [(i, j) for i, j in sorted(pairs.items()) if j not in own]
        new = {(i, j) for i, j in others if self.heir.get(j) != i}
        fixed = in_order([pair for pair in others if pair not in new])
        lefts, rights = [i for i, _ in fixed], [j for _, j in fixed]
        fitting = in_order([(i, j) for i, j in sorted(new) if bisect(lefts, i) == bisect(rights, j)])
        return own | {j for _, j in new.difference(fitting)}

    def was_repeated(self, j: int, origin: Block) -> bool:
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

    def _credit_own_writing(self) -> None:
        """A text that a sync wrote renders what it was written for, whatever has become of the source since."""
        places = defaultdict(list)
        for j, block in enumerate(self.target if self.revision.written else ()):
            before = self.parents(j)[1]
            if block.key in self.revision.written and (not before or before.key != block.key):
                places[block.key].append(j)
        for key, found in places.items():
            # Where a text was written more often than it stands here, the last writing counts.
            for j, origin in zip(reversed(found), reversed(self.revision.written[key]), strict=False):
                self.ancestor[j] = Entry(origin, self.target[j], j in self.ancestor and self.ancestor[j].own_place)

    def _follow_origins(self, survivors: dict[int, int]) -> None:
        """Matches the origins, in the new target's order, against the new source."""
        line_up = self._line_up(survivors)
        for k, i in match_versions([origin for origin, _ in line_up], self.source).items():
            origin, holder = line_up[k]
            if isinstance(holder, int):
                self.heir[holder] = i
            elif not holder.target:
                self.untranslated[i] = holder
            elif entry := self.dropped(origin, i):
                self.untranslated[i] = entry

    def _line_up(self, survivors: dict[int, int]) -> list[tuple[Block, int | Entry]]:
        """Each origin with the target block that has it, or with its old entry where no block does."""
        trailing: defaultdict[int, list[tuple[Block, Entry]]] = defaultdict(list)
        last = -1
        for k, entry in enumerate(self.old):
            if k in survivors:
                last = survivors[k]
            elif entry.origin:
                trailing[last].append((entry.origin, entry))
        # A repeated block stands in with the origin of its twin, so that both sides agree on which copy is new.
        twins = {entry.target.key: entry.origin for entry in self.old if entry.target and entry.origin}
        line_up: list[tuple[Block, int | Entry]] = [*trailing[-1]]
        for j, block in enumerate(self.target):
            if origin := self.ancestor[j].origin if j in self.ancestor else twins.get(block.key):
                line_up.append((origin, j))
            line_up += trailing.get(j, ())
        return line_up

    def _pair_identical(self) -> None:
        """A text that stands once in each page is a pair, whatever a reformat made its ancestry look like."""
        strayed = [
            j
            for j, entry in self.ancestor.items()
            if entry.origin and entry.origin.key != self.target[j].key in self.source_keys
        ]
        if not strayed:
            return
        counts = Counter(block.key for block in (*self.source, *self.target))
        places = {block.key: i for i, block in enumerate(self.source)}
        for j in strayed:
            block = self.target[j]
            source = self.source[i := places[block.key]]
            is_alike = counts[block.key] == 2 and block.kind == source.kind not in IN_CODE
            if is_alike and not wording(source, self.revision.language):
                for rival in [k for k, heir in self.heir.items() if heir == i]:
                    del self.heir[rival]
                    self.ancestor.pop(rival, None)
                self.heir[j], self.ancestor[j] = i, Entry(source, block)
