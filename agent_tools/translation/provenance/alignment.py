"""Finds which block of a translation renders which block of its source, from their content alone."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from agent_tools.glossary.glosses import overlap
from agent_tools.markdown.blocks import IN_CODE, Block
from agent_tools.translation.provenance.sequences import best_pairs, units
from agent_tools.translation.tokens import Language
from agent_tools.workspace.patterns import lazy_pattern

# A pair counts only if every pairing without it scores at least this much lower.
SURE_MARGIN = 0.3
# Two blocks of one shape and length score 1.5. From STRONG on, their content alone makes them a pair.
POOR, PLAIN, FIRM, STRONG = 0.6, 1.7, 2.2, 2.4
# A pair that is out of order has to beat every rival by this much.
PLAIN_MARGIN = 0.5
# The share of words with a gloss in the other text that speaks neither for a pair nor against it.
NEUTRAL_SHARE = 0.4
_WORDS_WEIGHT = 2.4
NEARBY = 12
MAX_COMPARISONS = 40_000
# English letters for each Chinese character, in CANN's docs.
LETTERS_PER_CHARACTER = 3.0

_NAME = lazy_pattern(r"[a-z_][a-z0-9_]*|\d+")
_LITERAL = lazy_pattern(r"`([^`]+)`|\b(\d[\d.]*|[A-Za-z]++_\w+)", re.ASCII)
_CODE_SPAN = lazy_pattern(r"`[!-_a-~]+`")
_COMMENT = lazy_pattern("#|//")
_NOT_PROSE = lazy_pattern(r"\]\([^)]*\)|<[^<>]*>")
_LANGUAGE_NAMES = frozenset(("zh", "en", "cn", "md", "readme", "readme_en"))

# What history knows of a source block and a target block: turns their score into the one that counts.
Prior = Callable[[int, int, float], float]
Score = Callable[[int, int], float]


class _Traits(NamedTuple):
    names: frozenset[str]
    # Names that a translator would have copied and not chosen.
    literals: frozenset[str]
    log_length: float
    # The text in lower case, without white space.
    letters: str


def align(
    source: Sequence[Block], target: Sequence[Block], language: Language, prior: Prior | None = None
) -> dict[int, int]:
    """Maps source indices to target indices, leaving out every pair that is in doubt.

    Pairs cross where the words plainly show that the translation has another order.
    """
    return _Aligner(source, target, language, prior).pairs()


def plain_pairs(left: Sequence[int], right: Sequence[int], score: Score) -> dict[int, int]:
    """The pairs, in any order, in which each side is by far the best that the other can find."""
    if len(left) * len(right) > MAX_COMPARISONS:
        return {}
    offers: defaultdict[tuple[str, int], list[float]] = defaultdict(list)
    found = [(i, j, value) for i in left for j in right if (value := score(i, j)) > PLAIN - PLAIN_MARGIN]
    for i, j, value in found:
        offers["left", i].append(value)
        offers["right", j].append(value)

    def is_unrivalled(value: float, rivals: list[float]) -> bool:
        return sum(rival > value - PLAIN_MARGIN for rival in rivals) == 1

    return {
        i: j
        for i, j, value in found
        if value >= PLAIN and is_unrivalled(value, offers["left", i]) and is_unrivalled(value, offers["right", j])
    }


class _Aligner:
    """Indices named i and j are those of blocks, and a and b those of units: a code block is one unit."""

    def __init__(
        self, source: Sequence[Block], target: Sequence[Block], language: Language, prior: Prior | None
    ) -> None:
        self.source, self.target, self.language, self.prior = source, target, language, prior
        self.source_units, self.target_units = units(source), units(target)

    def pairs(self) -> dict[int, int]:
        if self._in_step(range(len(self.source)), range(len(self.target))):
            return {i: i for i in range(len(self.source))}
        matched = sorted(self._paired_units().items())
        return {i: j for a, b in matched for i, j in self._lines(self.source_units[a], self.target_units[b])}

    def _paired_units(self) -> dict[int, int]:
        count = len(self.source_units)
        # Often only the comments in a code block differ.
        if count == len(self.target_units) and _fit_by_position(count, self._unit_score):
            return {a: a for a in range(count)}
        left, right = range(count), range(len(self.target_units))
        head = self._mirrored_sections(left, right)
        tail = self._mirrored_sections(left[head:][::-1], right[head:][::-1])
        matched = {left[k]: right[k] for k in (*range(head), *range(-tail, 0))}
        rows, columns = len(left) - head - tail, len(right) - head - tail
        ordered = best_pairs(rows, columns, lambda a, b: self._unit_score(head + a, head + b))
        return self._with_crossings(matched | {head + a: head + b for a, b, margin in ordered if margin >= SURE_MARGIN})

    def _mirrored_sections(self, left: range, right: range) -> int:
        """How many units at one end need no search: those up to a heading, which all plainly fit by position."""
        size = 0
        for k, (a, b) in enumerate(zip(left, right, strict=False)):
            if (value := self._unit_score(a, b)) < POOR:
                break
            if value >= FIRM and self.source[self.source_units[a].start].kind == "heading":
                size = k + 1
        return size if _fit_by_position(size, lambda a, b: self._unit_score(left[a], right[b])) else 0

    def _score(self, i: int, j: int) -> float:
        value = block_score(self.source[i], self.target[j], self.language)
        return self.prior(i, j, value) if self.prior else value

    def _unit_score(self, a: int, b: int) -> float:
        left, right = self.source_units[a], self.target_units[b]
        if self.source[left.start].kind in IN_CODE and self.target[right.start].kind in IN_CODE:
            return 1.5 + content_score(self._texts[0][a], self._texts[1][b], self.language)
        return self._score(left.start, right.start)

    @cached_property
    def _texts(self) -> list[list[str]]:
        sides = (self.source, self.source_units), (self.target, self.target_units)
        return [["\n".join(blocks[k].body for k in unit) for unit in spans] for blocks, spans in sides]

    def _with_crossings(self, matched: dict[int, int]) -> dict[int, int]:
        """Gives each unit that has no partner, or a poor one, the partner that plainly renders it elsewhere."""
        firm = {a: b for a, b in matched.items() if self._unit_score(a, b) >= FIRM}
        taken = set(firm.values())
        left = [a for a in range(len(self.source_units)) if a not in firm]
        right = [b for b in range(len(self.target_units)) if b not in taken]
        found = plain_pairs(left, right, self._unit_score)
        taken = set(found.values())
        result = {a: b for a, b in matched.items() if a not in found and b not in taken} | found
        self._add_followers(result, [(a, b) for a, b in found.items() if a not in matched or matched[a] != b])
        return result

    def _add_followers(self, matched: dict[int, int], crossings: list[tuple[int, int]]) -> None:
        """What is too short or too common to be found alone, such as a table's head, goes with the unit before it."""
        free_left = set(range(len(self.source_units))) - matched.keys()
        free_right = set(range(len(self.target_units))) - set(matched.values())
        for a, b in crossings:
            while (a := a + 1) in free_left and (b := b + 1) in free_right and self._unit_score(a, b) >= PLAIN:
                matched[a] = b
                free_left.remove(a)
                free_right.remove(b)

    def _lines(self, left: range, right: range) -> Iterable[tuple[int, int]]:
        if self.source[left.start].kind not in IN_CODE or self._in_step(left, right):
            return zip(left, right, strict=True)
        lines = best_pairs(len(left), len(right), lambda i, j: self._score(left[i], right[j]))
        # Equal lines, such as two closing braces, are in doubt only where it makes no difference.
        return [
            (left[i], right[j])
            for i, j, margin in lines
            if margin >= SURE_MARGIN or self.source[left[i]].key == self.target[right[j]].key
        ]

    def _in_step(self, left: range, right: range) -> bool:
        same_kinds = [self.source[i].kind for i in left] == [self.target[j].kind for j in right]
        return same_kinds and _fit_by_position(
            len(left), lambda i, j: self._score(left[i], right[j]), lambda k: self._is_plain(left[k], right[k])
        )

    def _is_plain(self, i: int, j: int) -> bool:
        """Whether the pair scores PLAIN whatever its words say, which spares looking them up."""
        source, target = self.source[i], self.target[j]
        if self.prior or source.key == target.key or shape(source) != shape(target):
            return False
        return 1.5 + _form_score(source.body, target.body, self.language) - _WORDS_WEIGHT * NEUTRAL_SHARE >= PLAIN


def _fit_by_position(count: int, score: Score, is_plain: Callable[[int], bool] = lambda k: False) -> bool:
    """Whether no content speaks against pairing two sequences of one length by position."""

    def has_better_partner(k: int, value: float) -> bool:
        # A block that is merely out of date has no better partner nearby; a shifted one has.
        nearby = ((near, score(near, near)) for near in range(max(0, k - NEARBY), min(count, k + NEARBY + 1)))
        return any(
            max(score(k, near), score(near, k)) > max(PLAIN, its_own + SURE_MARGIN, value + SURE_MARGIN)
            for near, its_own in nearby
            if its_own < FIRM or value < POOR
        )

    scores = ((k, score(k, k)) for k in range(count) if not is_plain(k))
    return not any(value < -5 or has_better_partner(k, value) for k, value in scores if value < PLAIN)


def block_score(source: Block, target: Block, language: Language) -> float:
    """Above 0, the two could be one block in two languages."""
    if source.kind != target.kind:
        return -10
    if source.key == target.key or source.kind in ("open", "close"):
        return 3.5
    value = 1.5 if shape(source) == shape(target) else 0.9
    value += content_score(source.body, target.body, language)
    return max(value, FIRM) if source.kind == "code" and has_same_code(source, target) else value


def has_same_code(source: Block, target: Block) -> bool:
    """Whatever their comments say, two lines with the same code are one line, unless that is a mere brace."""
    code = _COMMENT.split(source.key)[0]
    return len(code) > 4 and code == _COMMENT.split(target.key)[0]


def shape(block: Block) -> tuple[str, int, int, bool]:
    return block.kind, block.depth, block.prefix.count("#"), bool(block.prefix.strip(" \t>"))


@lru_cache(maxsize=50_000)
def content_score(source: str, target: str, language: Language) -> float:
    """What lengths, names and words say of two texts: above 0 they speak for a pair, and below 0 against it."""
    chinese, english = (source, target) if language == "zh" else (target, source)
    value = _form_score(source, target, language)
    return value if chinese.isascii() else value + _words_score(chinese, english)


def _form_score(source: str, target: str, language: Language) -> float:
    zh, en = (_traits(source), _traits(target)) if language == "zh" else (_traits(target), _traits(source))
    value = -1.3 * max(0.0, abs(zh.log_length - en.log_length) - 0.15)
    # Latin text in a Chinese block is carried into English nearly always; the other way, only literals are.
    if evidence := len(zh.names) + len(en.literals):
        agreeing = _found(zh.names, en) + _found(en.literals, zh)
        value += min(2.0, 0.7 + 0.3 * evidence) * (2 * agreeing / evidence - 1)
    return value


def _found(names: frozenset[str], other: _Traits) -> int:
    """`AtlasA2` is found in "Atlas A2"."""
    return len(names) - sum([len(name) < 5 or name not in other.letters for name in names - other.names])


def _words_score(chinese: str, english: str) -> float:
    shared = overlap(chinese, english)
    return _WORDS_WEIGHT * (shared.share - NEUTRAL_SHARE) * shared.words / (shared.words + 2)


@lru_cache(maxsize=50_000)
def _traits(text: str) -> _Traits:
    names = frozenset(_NAME.findall(text.lower()) + _CODE_SPAN.findall(text)) - _LANGUAGE_NAMES
    visible = _NOT_PROSE.sub("", text)
    literals = frozenset(_NAME.findall(" ".join(map("".join, _LITERAL.findall(visible))).lower())) - _LANGUAGE_NAMES
    letters = "".join(visible.split())
    chinese = len(letters) - len(letters.encode("ascii", "ignore"))
    return _Traits(names, literals, math.log(8 + len(letters) + chinese * (LETTERS_PER_CHARACTER - 1)), letters.lower())
