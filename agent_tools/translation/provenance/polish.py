"""Tells a polish of an old translation from a translation of what the source now says."""

from collections.abc import Callable
from typing import NamedTuple

from agent_tools.glossary.glosses import chinese_words, english_stems
from agent_tools.markdown.blocks import Block
from agent_tools.translation.tokens import Language

# Whoever edits both pages at once has seen the new source, and it takes this many words to doubt their translation.
FEWEST_WORDS_TOGETHER = 3


class _Lag(NamedTuple):
    """How far a translation is behind a rewording, in words."""

    # New in the source, and not rendered.
    lacking: set[str]
    # Gone from the source, and still rendered.
    left_over: set[str]


def is_polish(
    origin: Block, source: Block, before: Block, after: Block, language: Language, came_together: Callable[[], bool]
) -> bool:
    """Whether the source went from `origin` to `source`, and the edit of its translation follows none of that."""
    lag = _english_lag if language == "zh" else _chinese_lag
    was, now = (lag(origin.body, source.body, block.body) for block in (before, after))
    behind = now.lacking | now.left_over
    # A polish may replace an outdated word by its synonym, but it does not hit on a new one.
    if not behind or was.lacking - now.lacking or len(now.left_over) * 2 < len(was.left_over):
        return False
    return sum(len(word) > 1 for word in behind) >= FEWEST_WORDS_TOGETHER or not came_together()


def _english_lag(old: str, new: str, translation: str) -> _Lag:
    stems = english_stems(translation)

    def own_words(text: str, other: str) -> dict[str, bool]:
        """The words of `text` for which `other` has no synonym, and whether the translation has them."""
        offered = english_stems(other).union(*(word.stems for word in chinese_words(other)))
        words = (word for word in chinese_words(text) if word.text not in other)
        return {word.text: bool(word.stems & stems) for word in words if not word.stems & stems & offered}

    gained, lost = own_words(new, old), own_words(old, new)
    return _Lag({word for word in gained if not gained[word]}, {word for word in lost if lost[word]})


def _chinese_lag(old: str, new: str, translation: str) -> _Lag:
    offered = english_stems(translation).union(*(word.stems for word in chinese_words(translation)))
    was, now = english_stems(old), english_stems(new)
    return _Lag(set(now - was - offered), set((was - now) & offered))
