"""Whether a Chinese and an English text use the same words, told by a dictionary. It needs no network."""

import gzip
import re
from bisect import bisect_left
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from agent_tools.glossary.glossary import built_in
from agent_tools.workspace.patterns import lazy_pattern

CEDICT = Path(__file__).with_name("dictionary") / "cedict.txt.gz"
LONGEST_WORD = 4
STEM_LENGTH = 5
FUNCTION_WORDS = frozenset(
    re.split(
        r"\s+",
        """a an the of to in on at by for from with as into and or but is are was were be been being am it its this that
        these those there which who whose what when where how than then so such if do does did has have had will would
        shall should can could may might you your we our they their them he she his her me my us up out also""",
    )
)
# Particles and the like, which no English word has to render.
_PARTICLES = frozenset(
    [
        *"的了地得着之其所而且并或和与及在于为是以从由向对把被将到中该此这那个等则即也就请可会时有如若后来本上下按一能当至种均但已都",
        *re.split(
            " ", "进行 中的 可以 其中 如果 作为 以及 如何 即可 对于 能够 或者 为了 我们 从而 已经 但是 并且 什么"
        ),
    ]
)
_CHINESE_RUN = lazy_pattern("[\u3400-\u9fff]+")
_LATIN_WORD = lazy_pattern("[A-Za-z][a-z]+|[A-Z]{2,}(?![a-z])")
_NOT_PROSE = lazy_pattern(r"\]\([^()\n]*\)|</?[a-zA-Z][^<>\n]*>|https?://[!-~]+|`[ -_a-~]+`")
_ENDING = lazy_pattern(r"(?<=..)(?:ies|ied|y)$|(?<=...)(?:ings?|ed|es|ly|e|(?<!s)s)$|(?<=^us)(?:e[ds]?|ing)$")


class Word(NamedTuple):
    text: str
    # The stems of the English words that can stand for it.
    stems: frozenset[str]


class Overlap(NamedTuple):
    """How many words of each text the other one renders. Latin words that both texts have are left out."""

    chinese_found: int
    chinese: int
    english_found: int
    english: int

    @property
    def words(self) -> int:
        return self.chinese + self.english

    @property
    def share(self) -> float:
        """From 0 to 1. It says little where `words` is small."""
        return (self.chinese_found + self.english_found) / self.words if self.words else 0.0


def overlap(chinese: str, english: str) -> Overlap:
    words, offered, latin = _chinese_side(chinese)
    stems = english_stems(english)
    own = stems - latin
    found = sum([not stems.isdisjoint(word.stems) for word in words])
    return Overlap(found, len(words), len(own & offered), len(own))


def unrendered(chinese: str, english: str) -> list[str]:
    """The Chinese words for which the English text has no word."""
    stems = english_stems(english)
    return [word.text for word in chinese_words(chinese) if stems.isdisjoint(word.stems)]


def chinese_words(text: str) -> tuple[Word, ...]:
    """The words that the dictionary knows, each once and in order. Particles, tags and addresses are left out."""
    return _chinese_side(text)[0]


@lru_cache(maxsize=50_000)
def english_stems(text: str) -> frozenset[str]:
    """The stems of a text's Latin words, without function words, code, tags and addresses."""
    return frozenset(filter(None, map(stem, _LATIN_WORD.findall(_NOT_PROSE.sub(" ", text)))))


@cache
def stem(word: str) -> str:
    """What `configure`, `configured` and `Configuration` share. A function word has no stem."""
    word = word.lower()
    if word in FUNCTION_WORDS:
        return ""
    root = _ENDING.sub("", word)[:STEM_LENGTH]
    return root[:-1] if len(root) > 3 and root[-1] == root[-2] else root


@cache
def glosses(word: str) -> frozenset[str]:
    """The stems of the English words that can stand for a Chinese word; none if it is no word."""
    lines, key = _lines(), f"{word} ".encode()
    line = lines[min(bisect_left(lines, key), len(lines) - 1)]
    listed = line[len(key) :].decode() if line.startswith(key) else ""
    return english_stems(f"{listed} {_own_words().get(word, '')}")


@lru_cache(maxsize=50_000)
def _chinese_side(text: str) -> tuple[tuple[Word, ...], frozenset[str], frozenset[str]]:
    """A text's words, all their glosses, and its Latin stems."""
    runs = _CHINESE_RUN.findall(_NOT_PROSE.sub(" ", text))
    words = tuple({word.text: word for run in runs for word in _words_of_run(run)}.values())
    return words, frozenset().union(*[word.stems for word in words]), english_stems(text)


@lru_cache(maxsize=50_000)
def _words_of_run(run: str) -> tuple[Word, ...]:
    return tuple(word for word in _cut(run) if word.stems and word.text not in _PARTICLES)


def _cut(run: str) -> list[Word]:
    """Takes the longest word from the end each time, which errs less often in Chinese than from the start."""
    found, end = [], len(run)
    while end:
        start = max(0, end - LONGEST_WORD)
        while end - start > 1 and not glosses(run[start:end]):
            start += 1
        found.append(_word(run[start:end]))
        end = start
    return found[::-1]


@cache
def _word(text: str) -> Word:
    """A compound may be rendered by its parts."""
    parts = [text[start : start + 2] for start in range(len(text) - 1)]
    return Word(text, glosses(text).union(*map(glosses, parts)))


@cache
def _lines() -> list[bytes]:
    """Sorted, so that a look-up needs no table built first."""
    return gzip.decompress(CEDICT.read_bytes()).splitlines()


@cache
def _own_words() -> dict[str, str]:
    lines = CEDICT.with_name("computing.txt").read_text(encoding="utf-8").splitlines()
    words = dict(line.split(" ", 1) for line in lines)
    for entry in built_in()["translations"]:
        words[entry["zh"]] = f"{words.get(entry['zh'], '')} {entry['en']}"
    return words
