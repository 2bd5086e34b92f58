"""Finds the English words that a repository uses for a Chinese phrase, by counting which come together with it."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate

from agent_tools.glossary.glosses import FUNCTION_WORDS, chinese_words, overlap, unrendered
from agent_tools.markdown.parser import CHINESE
from agent_tools.translation.tasks.corpus import Piece
from agent_tools.workspace.patterns import lazy_pattern

_LONGEST_PHRASE, _MOST_WORDS, _MOST_EXAMPLES = 8, 5, 24
# Of the pieces that have one of the two phrases, this share has both (Dice's coefficient).
_TOGETHER = 0.6
_CHINESE_RUN = lazy_pattern("[\u3400-\u9fff]+")
_JOINS_PHRASES = lazy_pattern(
    "[的了和与及或在是为将把被从对到等时后并则也都请该此]$|^[的了和与及或在是为将把被从到等则也都请该此个中上本]|的|[会均中]$"
)
_ENGLISH_RUN = lazy_pattern(r"[A-Za-z][A-Za-z0-9' -]*")
_CHINESE_TERM = lazy_pattern(r"[\w ]{2,24}")
_ENGLISH_TERM = lazy_pattern(r"[A-Za-z][A-Za-z0-9 /'-]{1,48}")


class Renderings:
    def __init__(self, pieces: list[Piece]) -> None:
        self._pieces = list(dict.fromkeys(pieces))
        self._times = Counter(pieces)
        self._chinese = "\n".join(piece.zh for piece in self._pieces)
        self._ends = list(accumulate(len(piece.zh) + 1 for piece in self._pieces))
        self._lowered = [piece.en.lower() for piece in self._pieces]
        self._found: dict[str, str] = {}

    @cached_property
    def whole(self) -> dict[str, str]:
        """The usual translation of each heading, cell or other piece that is short enough to be a term."""
        terms = [
            (zh, en)
            for (zh, en), times in self._times.most_common()
            if _CHINESE_TERM.fullmatch(zh) and _ENGLISH_TERM.fullmatch(en) and _says_no_more(zh, en)
            if times > 1 or len(unrendered(zh, en)) * 2 <= len(chinese_words(zh))
        ]
        return dict(reversed(terms))

    def for_chinese(self, text: str) -> dict[str, str]:
        """The phrases of `text` that have a usual translation, the longest first and none inside another."""
        terms: dict[str, str] = {}
        squeezed = text.replace(" ", "")
        listed = [zh for zh in self.whole if zh.replace(" ", "") in squeezed and (len(zh) > 2 or len(text) < 40)]
        for phrase in sorted({*listed, *_phrases(text)}, key=lambda phrase: (-len(phrase), phrase)):
            if phrase.replace(" ", "") in squeezed and (english := self.whole.get(phrase) or self._usual(phrase)):
                terms[phrase] = english
                squeezed = squeezed.replace(phrase.replace(" ", ""), "|")
        return terms

    def for_english(self, text: str) -> dict[str, str]:
        found = [(zh, en) for zh, en in self.whole.items() if re.search(rf"(?i)\b{re.escape(en)}\b", text)]
        return dict(sorted(found, key=lambda term: -len(term[1])))

    def _usual(self, phrase: str) -> str:
        if phrase not in self._found:
            self._found[phrase] = self._best(phrase) if self._chinese.count(phrase) > 1 else ""
        return self._found[phrase]

    def _best(self, phrase: str) -> str:
        places = sorted({bisect_right(self._ends, found.start()) for found in re.finditer(phrase, self._chinese)})
        examples = places[:: len(places) // _MOST_EXAMPLES + 1]
        spellings = [{gram.lower(): gram for gram in _grams(self._pieces[k].en)} for k in examples]
        scored = []
        for gram, times in Counter(gram for each in spellings for gram in each).items():
            if times > 1 and times >= _TOGETHER * len(examples) and _says_no_more(phrase, gram):
                # Phrases that always stand side by side can only be told apart by their words.
                shared = overlap(phrase, gram)
                is_literal = shared.chinese_found == shared.chinese and shared.share >= 0.7
                # A term of the trade, such as 通信域 for "communicator", is in no dictionary.
                if is_literal or (times > 2 and shared.english == 1 and len(phrase) <= 4):
                    together = 2 * times / len(examples) * len(places) / (len(places) + self._pieces_with(gram))
                    scored += [(together + shared.share, gram)] * (together >= _TOGETHER)
        if not scored:
            return ""
        best = max(scored)[1]
        return Counter(each[best] for each in spellings if best in each).most_common(1)[0][0]

    def _pieces_with(self, gram: str) -> int:
        rarest = min((self._index[word] for word in gram.split()), key=len)
        return sum(gram in self._lowered[k] for k in rarest)

    @cached_property
    def _index(self) -> dict[str, set[int]]:
        index = defaultdict(set)
        for k, english in enumerate(self._lowered):
            for word in " ".join(_ENGLISH_RUN.findall(english)).split():
                index[word].add(k)
        return index


def _phrases(text: str) -> Iterator[str]:
    """A word of two characters is left to the translator, who knows it."""
    for run in _CHINESE_RUN.findall(text):
        inside_words = {
            found.start() + k
            for word in chinese_words(run)
            for found in re.finditer(word.text, run)
            for k in range(1, len(word.text))
        }
        edges = [k for k in range(len(run) + 1) if k not in inside_words]
        for number, start in enumerate(edges):
            for end in edges[number + 1 : number + 5]:
                if 3 <= end - start <= _LONGEST_PHRASE and not _JOINS_PHRASES.search(run[start:end]):
                    yield run[start:end]


def _grams(english: str) -> Iterator[str]:
    for run in _ENGLISH_RUN.findall(english):
        words = run.split()
        ends = [k for k, word in enumerate(words) if word.lower() not in FUNCTION_WORDS and word[0].isalpha()]
        for number, start in enumerate(ends):
            yield from (
                " ".join(words[start : end + 1])
                for end in ends[number : number + _MOST_WORDS]
                if end - start < _MOST_WORDS
            )


def _says_no_more(zh: str, en: str) -> bool:
    """A heading whose translation has drifted, or explains, is no rendering of a term."""
    return len(en.split()) <= len(CHINESE.findall(zh)) / 2 + len(re.findall("[A-Za-z0-9]+", zh)) + 1
