"""Finds which block of a translation renders which block of its source, from their content alone."""

import math
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import NamedTuple

from agent_tools.markdown.blocks import IN_CODE, Block
from agent_tools.translation.provenance.sequences import best_pairs, units
from agent_tools.translation.tokens import Language

# A pair counts only if every pairing without it scores at least this much lower.
SURE_MARGIN = 0.3
# From this score on, shared names and numbers speak for a pair, not just its place and length.
STRONG = 2.4
# English letters for each Chinese character, in CANN's docs.
LETTERS_PER_CHARACTER = 3.0

_NAME = re.compile(r"[a-z_][a-z0-9_]*|\d+")
_LITERAL = re.compile(r"`([^`]+)`|(\d[\d.]*|\b[A-Za-z]+_\w+)", re.ASCII)
_CODE_SPAN = re.compile(r"`[!-_a-~]+`")
_NOT_PROSE = re.compile(r"\]\([^)]*\)|<[^<>]*>")
_LANGUAGE_NAMES = frozenset(("zh", "en", "cn", "md", "readme", "readme_en"))

# What history knows of a source block and a target block: turns their score into the one that counts.
Prior = Callable[[int, int, float], float]


class _Traits(NamedTuple):
    names: frozenset[str]
    # Names that a translator would have copied and not chosen.
    literals: frozenset[str]
    log_length: float


def align(
    source: Sequence[Block], target: Sequence[Block], language: Language, prior: Prior | None = None
) -> dict[int, int]:
    """Maps source indices to target indices, leaving out every pair that is in doubt."""

    def score(i: int, j: int) -> float:
        value = block_score(source[i], target[j], language)
        return prior(i, j, value) if prior else value

    if _in_step(source, target, range(len(source)), range(len(target)), score):
        return {i: i for i in range(len(source))}
    source_units, target_units = units(source), units(target)
    source_texts, target_texts = (
        ["\n".join(side[k].body for k in unit) for unit in spans]
        for side, spans in ((source, source_units), (target, target_units))
    )

    def unit_score(a: int, b: int) -> float:
        i, j = source_units[a].start, target_units[b].start
        if source[i].kind in IN_CODE and target[j].kind in IN_CODE:
            return 1.5 + _content_score(source_texts[a], target_texts[b], language)
        return score(i, j)

    pairs: dict[int, int] = {}
    for a, b, margin in best_pairs(len(source_units), len(target_units), unit_score):
        left, right = source_units[a], target_units[b]
        if margin < SURE_MARGIN:
            continue
        if source[left.start].kind not in IN_CODE or _in_step(source, target, left, right, score):
            pairs.update(zip(left, right, strict=True))
        else:
            lines = best_pairs(len(left), len(right), lambda i, j: score(left[i], right[j]))  # noqa: B023
            # Equal lines, such as two closing braces, are in doubt only where it makes no difference.
            pairs.update(
                (left[i], right[j])
                for i, j, margin in lines
                if margin >= SURE_MARGIN or source[left[i]].key == target[right[j]].key
            )
    return pairs


def block_score(source: Block, target: Block, language: Language) -> float:
    """Above 0, the two could be one block in two languages."""
    if source.kind != target.kind:
        return -10
    if source.key == target.key or source.kind in ("open", "close"):
        return 3.5
    value = 1.5 if shape(source) == shape(target) else 0.9
    return value + _content_score(source.body, target.body, language)


def shape(block: Block) -> tuple[str, int, int, bool]:
    marks = block.prefix.strip(" \t>")
    return block.kind, block.depth, marks.count("#"), bool(marks)


def _in_step(
    source: Sequence[Block], target: Sequence[Block], left: range, right: range, score: Callable[[int, int], float]
) -> bool:
    """Whether the two have one structure, and no content speaks against pairing them by position."""
    if len(left) != len(right) or any(source[i].kind != target[j].kind for i, j in zip(left, right, strict=True)):
        return False
    doubtful = [k for k in range(len(left)) if score(left[k], right[k]) < 0.6]
    # A block that is merely out of date has no better partner nearby; a shifted one has.
    return not any(
        score(left[k], right[k]) < -5
        or any(
            max(score(left[k], right[near]), score(left[near], right[k])) > max(STRONG, score(left[near], right[near]))
            for near in range(max(0, k - 8), min(len(left), k + 9))
        )
        for k in doubtful
    )


def _content_score(source: str, target: str, language: Language) -> float:
    zh, en = (_traits(source), _traits(target)) if language == "zh" else (_traits(target), _traits(source))
    value = -1.3 * max(0.0, abs(zh.log_length - en.log_length) - 0.15)
    # Latin text in a Chinese block is carried into English nearly always; the other way, only literals are.
    if evidence := len(zh.names) + len(en.literals):
        agreeing = len(zh.names & en.names) + len(en.literals & zh.names)
        value += min(2.0, 0.7 + 0.3 * evidence) * (2 * agreeing / evidence - 1)
    return value


@lru_cache(maxsize=50_000)
def _traits(text: str) -> _Traits:
    names = frozenset(_NAME.findall(text.lower()) + _CODE_SPAN.findall(text)) - _LANGUAGE_NAMES
    visible = _NOT_PROSE.sub("", text)
    literals = frozenset(_NAME.findall(" ".join(map("".join, _LITERAL.findall(visible))).lower())) - _LANGUAGE_NAMES
    letters = "".join(visible.split())
    chinese = len(letters) - len(letters.encode("ascii", "ignore"))
    return _Traits(names, literals, math.log(8 + len(letters) + chinese * (LETTERS_PER_CHARACTER - 1)))
