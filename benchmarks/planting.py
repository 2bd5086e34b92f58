"""Changes that make an English text say something else."""

import random
import re
from collections.abc import Callable

Replacement = Callable[[re.Match[str], random.Random], str]
_NOT_PROSE = re.compile(r"`[^`]*`|\]\([^)]*\)|<[a-zA-Z/!][^<>]*>|https?://\S+|\$[^$]*\$|&#?\w+;")
_NAME = r"\b(?:[A-Za-z]+_\w+|[A-Za-z][a-z]+[A-Z]\w+|[A-Z]+\d[A-Z]*)\b"


def _swap(*pairs: str) -> tuple[str, Replacement]:
    """Each of `pairs` is two texts that take each other's place, with a slash between them."""
    other = {a: b for pair in pairs for a, b in (pair.split("/"), pair.split("/")[::-1])}
    choices = "|".join(map(re.escape, sorted(other, key=len, reverse=True)))
    return rf"(?<![A-Za-z_<>=-])(?:{choices})(?![\w<>=-])", lambda found, _: other[found[0]]


def _misspelt(found: re.Match[str], chance: random.Random) -> str:
    word = found[0]
    place = chance.randrange(1, len(word))
    letter = "7" if word[place].isdigit() and word[place] != "7" else "q" if word[place] != "q" else "z"
    return chance.choice([word + "2", word + "Ex", word[:place] + letter + word[place + 1 :], word[:-1]])


def _in_code(found: re.Match[str], chance: random.Random) -> str:
    word = chance.choice(list(re.finditer(r"[A-Za-z]\w{2,}", found[0])))
    return found[0][: word.start()] + _misspelt(word, chance) + found[0][word.end() :]


def _other_number(found: re.Match[str], chance: random.Random) -> str:
    number = int(found[0])
    return str(chance.choice([number + 1, number * 2 or 4, number * 10 or 10]))


_UNITS = {"KB": "MB", "MB": "GB", "GB": "MB", "B": "KB", "bytes": "bits", "byte": "bit", "bits": "bytes", "bit": "byte"}
_UNITS |= {"us": "ms", "μs": "ms", "ms": "s", "ns": "ms", "seconds": "minutes"}
_BRACKETS = str.maketrans("])", ")]")

# For each kind, what to look for and what takes its place.
KINDS: dict[str, tuple[str, Replacement]] = {
    "inline code": (r"`[^`]*[A-Za-z]\w{2,}[^`]*`", _in_code),
    "line of code": (r"\A(?!.*[a-z] [a-z]+ [a-z]+ )[^#/]*[A-Za-z]\w{2,}[^#/]*[;=(]", _in_code),
    "name": (_NAME, _misspelt),
    "number": (r"(?<![\w.])\d+(?![\w.])", _other_number),
    "number in words": _swap("two/four", "three/five", "the first/the second", "six/eight"),
    "unit": (rf"(?:(?<=\b\d)|(?<=\d\d))([ -]?)({'|'.join(_UNITS)})\b", lambda found, _: found[1] + _UNITS[found[2]]),
    "sign": (r"(?<=[a-z,] )(-?)([1-9]\d*)(?![\w.])", lambda found, _: "-" * (not found[1]) + found[2]),
    "interval": (r"(?<!\w)[\[(]-?\d+, ?\w+[\])]", lambda found, _: found[0].translate(_BRACKETS)),
    "true and false": _swap("true/false", "True/False"),
    "check mark": (r"[√✓✅❌](?![(\w])|(?<=\| )×(?= \|)", lambda found, _: "√" if found[0] in "×❌" else "×"),
    "negation dropped": (r"\b(?:(?:does|do) not |not |(?<=can)not\b|never |no longer )|(?<=\bcan)not\b", lambda *_: ""),
    "negation added": (
        r"\b(is|are|can|must|will|should) (?!not|no\b|only)|\b(supports|requires|needs) ",
        lambda found, _: f"{found[1]} not " if found[1] else f"does not {found[2][:-1]} ",
    ),
    "must and may": _swap("must/may"),
    "more and less": _swap(
        "greater than/less than", "more than/fewer than", "at least/at most", "maximum/minimum", "larger/smaller",
        "higher/lower", "increases/decreases", ">=/<=", "≥/≤",
    ),
    "Chinese left": (r"\b[a-z]{5,}\b", lambda _, chance: chance.choice(["数据", "参数说明", "如下所示", "的"])),
}  # fmt: skip


def places(kind: str, block_kind: str, text: str) -> list[re.Match[str]]:
    """Where a change of this kind can be made in a block."""
    if block_kind not in (("code",) if kind == "line of code" else ("paragraph", "heading", "row", "head", "html")):
        return []
    hidden = [] if kind in ("inline code", "line of code") else [found.span() for found in _NOT_PROSE.finditer(text)]
    if kind == "true and false":
        hidden += [found.span() for found in re.finditer(r"(?:the|holds) true", text)]
    if kind in ("true and false", "interval"):
        hidden = [(start, end) for start, end in hidden if text[start] != "`"]
    return [found for found in re.finditer(KINDS[kind][0], text) if not any(a <= found.start() < b for a, b in hidden)]


def plant(kind: str, place: re.Match[str], chance: random.Random) -> str:
    return place.string[: place.start()] + KINDS[kind][1](place, chance) + place.string[place.end() :]
