"""Both languages use the same names. Their case and spacing may differ, as in `AtlasA2` and "Atlas A2"."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache

from rapidfuzz import fuzz

from agent_tools.translation.rules.texts import Texts, differing, only_in
from agent_tools.workspace.patterns import lazy_pattern

# Past this many, the texts are simply different, and to find which took the place of which would take long.
MOST_DIFFERENCES = 30
_LANGUAGE_MARK = lazy_pattern(r"(?i)[_./-](?:zh[_-]cn|en[_-]us|zh|cn|en)(?![a-z0-9])")
_WORD = lazy_pattern(r"\b(?:[A-Za-z_]|[0-9]+_[A-Za-z])\w*", re.ASCII)
_ORDINARY = lazy_pattern(r"_*(?:[A-Z]?[a-z]+|[A-Z]+s?)?_*")
_ABBREVIATION = lazy_pattern("(?![KMGT]B)[A-Z]{2,}")
# A name never runs over the marks that are pieces here.
_PIECE = lazy_pattern(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[=,;\[]")
_TYPE_NAME = lazy_pattern(r"\b(b?float|u?int|fp|bf)(\d+)(?:_t)?\b", re.ASCII)
_OPTION_OR_PATH = lazy_pattern(
    r"(?<![\w/-])--[a-z][\w-]*\w|(?<![\w/.)\]}>□])(?:~|\.{0,2})(?:/[a-z_][\w.-]*\w){2,}(?![\w.-]|/[^\s,;)])", re.ASCII
)
_SHORT_TYPES = {"float": "fp", "bfloat": "bf"}
_ALIKE = 75
# A longer one is data, which has only one spelling.
_LONGEST_NAME = 500
_TYPES = frozenset(("half", "float", "double", "int", "bool", "char"))


def names(texts: Texts) -> Iterator[str]:
    """A name is a word that no dictionary has: `DataCopy`, `block_num`, `L0C`. An abbreviation may be spelt out."""
    zh, en = texts.zh, texts.en
    left, right = _names_in(zh.plain), _names_in(en.plain)
    if left == right:
        return
    if (differences := len(left.keys() ^ right.keys())) > 2 * MOST_DIFFERENCES:
        yield f"{differences} names stand in only one of the two"
        return
    gained = [name for name in _surplus(right, left) if not has_name(name, zh.plain)]
    # What is set as code has a rule of its own, which says the same.
    in_code = set(_WORD.findall(" ".join(Counter(zh.code) - Counter(en.code))))
    for name in _surplus(left, right):
        if name in in_code or _times(name, en.plain, whole=True) >= left[name]:
            continue
        if rivals := [other for other in gained if _stands_for(other, name, en.plain)]:
            gained.remove(rivals[0])
            yield differing(name, rivals[0])
        elif (
            _is_name(name)
            and not has_name(name, texts.raw[1])
            and not has_name(name, en.plain)
            and not _is_put_into_words(name, en.plain)
        ):
            yield only_in("zh", f"the name {name}")
    yield from _misspelt([name for name in gained if _is_name(name)], zh.plain, en.plain, in_code)


def _surplus(these: Counter[str], those: Counter[str]) -> list[str]:
    """The names that one text has more often. Of those that the other has too, only the first ones."""
    surplus = these - those
    passed_over = set([name for name in surplus if name in those][2 * MOST_DIFFERENCES :])
    return [name for name in surplus if name not in passed_over]


def options_and_paths(texts: Texts) -> Iterator[str]:
    """Outside code too, these have one spelling."""
    if not texts.in_code and ("--" in texts.zh.prose or "/" in texts.zh.prose):
        english = without_language(texts.en.plain)
        for found in _OPTION_OR_PATH.findall(without_language(texts.zh.prose)):
            if not re.search(rf"{re.escape(found)}(?![A-Za-z0-9_]|[-/][A-Za-z0-9])", english):
                yield only_in("zh", found)


def _misspelt(gained: list[str], zh: str, en: str, passed_over: set[str]) -> Iterator[str]:
    """A name that only the English has, where a word of the Chinese that is spelt much like it has gone."""
    for name in gained:
        for word, times in Counter(_WORD.findall(zh)).items():
            alike = len(word) > 1 and word not in passed_over and fuzz.ratio(word.lower(), name.lower()) >= _ALIKE
            if alike and _times(word, en, whole=True) < times:
                yield differing(word, name)
                break


def has_name(name: str, text: str, *, whole: bool = False) -> bool:
    """With `whole`, `Copy` is not found in `DataCopy`."""
    return _times(name, text, whole=whole) > 0


def without_language(text: str) -> str:
    """`README_en.md` stands for `README.md`, and `docs/en` for `docs/zh`."""
    return _LANGUAGE_MARK.sub("", text)


def _names_in(text: str) -> Counter[str]:
    return Counter(filter(_may_be_name, _WORD.findall(text)))


@lru_cache(maxsize=50_000)
def _may_be_name(word: str) -> bool:
    return _is_name(word) or bool(_ABBREVIATION.fullmatch(word)) or word in _TYPES


def _is_name(word: str) -> bool:
    return not _ORDINARY.fullmatch(word)


def _stands_for(other: str, name: str, english: str) -> bool:
    if _is_name(name):
        return _is_name(other) and not _is_spelt_out(name, english)
    return not _is_name(other) and (name in _TYPES) == (other in _TYPES) and not _is_spelt_out(name, english)


def _is_spelt_out(name: str, english: str) -> bool:
    return name.isupper() and bool(
        re.search(r"(?i)\b" + r"[a-z]*[ -]?".join(map(re.escape, name)), english.replace(name, ""))
    )


def _is_put_into_words(name: str, english: str) -> bool:
    """As `matA` is in "matrix A", and `strideBatch` in "batch strides"."""
    words = [piece.lower() for piece in _PIECE.findall(english)]
    return all(
        any(word == piece or (piece.isalpha() and len(piece) > 1 and word.startswith(piece)) for word in words)
        for piece in map(str.lower, _PIECE.findall(name))
    )


def _times(name: str, text: str, *, whole: bool = False) -> int:
    if len(name) > _LONGEST_NAME:
        return text.count(name)
    wanted, (text, pieces, spelt) = "".join(_pieces(name)[2]), _pieces(text)
    times = 0
    for start in (k for k, piece in enumerate(spelt) if wanted.startswith(piece) or piece.startswith(wanted)):
        if (end := _end_of(wanted, spelt, start)) and not (
            whole and _is_inside(text, pieces[start].start(), pieces[end - 1].end())
        ):
            times += 1
    return times if wanted else 1


@lru_cache(maxsize=16)
def _pieces(text: str) -> tuple[str, list[re.Match[str]], list[str]]:
    """The text as names are compared, its pieces, and those in lower case."""
    text = _short_types(without_language(text))
    pieces = list(_PIECE.finditer(text))
    return text, pieces, [piece[0].lower() for piece in pieces]


def _short_types(text: str) -> str:
    """In prose `bfloat16_t` is the type that others call bf16."""
    return _TYPE_NAME.sub(lambda found: _SHORT_TYPES.get(found[1], found[1]) + found[2], text)


def _end_of(wanted: str, pieces: list[str], start: int) -> int:
    """Where the pieces that spell `wanted` from `start` on end, or 0. `ND2NZ` may be written "ND to NZ"."""
    for end, piece in enumerate(pieces[start : start + len(wanted)], start + 1):
        piece = "2" if piece == "to" and wanted[:1] == "2" else piece
        if piece in (wanted, f"{wanted}s", f"{wanted}es") or f"{piece}s" == wanted:
            return end
        if not wanted.startswith(piece):
            break
        wanted = wanted[len(piece) :]
    return 0


def _is_inside(text: str, start: int, end: int) -> bool:
    return bool(
        re.search(r"[A-Za-z0-9]_?$", text[max(0, start - 2) : start]) or re.match(r"_?[A-Za-z0-9]", text[end : end + 2])
    )
