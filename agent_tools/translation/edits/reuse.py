"""When a translation that the page already has may serve in another place."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from agent_tools.glossary.glosses import chinese_words, english_stems, glosses, overlap
from agent_tools.markdown.blocks import IN_CODE, Block, cells
from agent_tools.translation.provenance.alignment import block_score
from agent_tools.translation.provenance.ledger import Ledger
from agent_tools.translation.tokens import Language, wording, words_in

# A text with this many Chinese words says enough to mean the same wherever it stands.
_WHOLE_SENTENCE = 5
# From this many on, it is enough that its translation takes no word from the headings above it.
_PHRASE = 3
_LONGEST_TITLE = 80


class Place(NamedTuple):
    """The indices of what gives a block its meaning; -1 for none."""

    heading: int
    # A row's table head, an item's parent, or else the paragraph before.
    lead: int


def places(blocks: Sequence[Block | None]) -> Iterator[Place]:
    heading = head = -1
    # The last paragraph at each depth.
    paragraphs: dict[int, int] = {}
    for index, block in enumerate(blocks):
        if not block:
            yield Place(heading, -1)
            continue
        outer = [k for depth, k in paragraphs.items() if depth < max(block.depth, 1)]
        yield Place(heading, head if block.kind == "row" else max(outer, default=-1))
        if block.kind == "heading":
            heading, paragraphs = index, {}
        elif block.kind == "head":
            head = index
        elif block.kind == "paragraph":
            paragraphs = {depth: k for depth, k in paragraphs.items() if depth < block.depth} | {block.depth: index}


def _above(index: int, found: list[Place], blocks: Sequence[Block | None]) -> list[int]:
    """A block's lead and all the headings over it, the nearest first."""
    heading, lead = found[index]
    above, level = [lead] if lead >= 0 else [], 7
    while heading >= 0 and level > 1:
        block = blocks[heading]
        if block and block.prefix.count("#") < level:
            above.append(heading)
            level = block.prefix.count("#")
        heading = found[heading].heading
    return above


def stands_alone(origin: Block, target: Block, language: Language, around: str | None = None) -> bool:
    """Whether the translation takes nothing from its place, as `No input` does that renders `无` under `Input`.

    `around` is the English of its headings and its lead, where those are known.
    """
    texts = [cells(block.body) if block.kind in ("row", "head") else [block.body] for block in (origin, target)]
    chinese, english = texts if language == "zh" else texts[::-1]
    return len(chinese) == len(english) and all(
        _says_the_same(zh, en, around) for zh, en in zip(chinese, english, strict=True)
    )


def _says_the_same(chinese: str, english: str, around: str | None) -> bool:
    words = chinese_words(chinese)
    # A particle that stands alone, as `是` does in a cell, is a word.
    own = english_stems(english).difference(
        english_stems(chinese), glosses(chinese.strip(" 。")), *(word.stems for word in words)
    )
    if len(words) < (_WHOLE_SENTENCE if around is None else _PHRASE):
        return not own and (not words or overlap(chinese, english).share >= 0.5)
    return own.isdisjoint(english_stems(around or "")) and overlap(chinese, english).share >= 0.5


class Memory:
    """Indices named k are the ledger's, and those named i the source's."""

    def __init__(self, ledger: Ledger, source: Sequence[Block], language: Language) -> None:
        self.ledger, self.source, self.language = ledger, source, language

    def recall(self, i: int) -> tuple[Block, Block] | None:
        """Another block with the same words and its translation, if that means the same here."""
        for k in self._by_words.get(self._key(self.source[i]), ()):
            origin, target = self.ledger[k][:2]
            if origin and target and block_score(origin, target, self.language) > 1 and self.holds_at(k, i):
                return origin, target
        return None

    def holds_at(self, k: int, i: int) -> bool:
        origin, target = self.ledger[k][:2]
        assert origin and target
        above = _above(k, self.old_places, self._origins)
        was = [self._words(self._origins[n]) for n in above]
        now = [self._words(self.source[n]) for n in _above(i, self.new_places, self.source)]
        if origin.kind in ("row", "html"):
            # A cell takes its meaning from its column and from the rest of its row.
            if origin.key == self.source[i].key and was[:1] == now[:1]:
                return True
        elif was == now:
            return True
        english = (self.ledger[n].target if self.language == "zh" else self._origins[n] for n in above)
        titles = " ".join(block.body for block in english if block and len(block.body) < _LONGEST_TITLE)
        return stands_alone(origin, target, self.language, titles)

    @cached_property
    def _origins(self) -> list[Block | None]:
        return [entry.origin for entry in self.ledger]

    @cached_property
    def old_places(self) -> list[Place]:
        return list(places(self._origins))

    @cached_property
    def new_places(self) -> list[Place]:
        return list(places(self.source))

    @cached_property
    def _by_words(self) -> dict[tuple[str, str], list[int]]:
        found = defaultdict(list)
        for k, (origin, target, *_) in enumerate(self.ledger):
            if origin and target and origin.key != target.key:
                found[self._key(origin)].append(k)
        return found

    def _key(self, block: Block) -> tuple[str, str]:
        return block.kind + block.info * (block.kind in IN_CODE), self._words(block)

    def _words(self, block: Block | None) -> str:
        if block and block.kind in ("row", "head"):
            return "|".join(
                words_in(cell, self.language) or cell * (block.kind == "head") for cell in cells(block.body)
            )
        return wording(block, self.language) if block else ""
