"""A source text and its translation, in the forms that the rules read."""

import html
import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from agent_tools.markdown.parser import CHINESE
from agent_tools.markdown.site_syntax import SHORTCODE, WIKI_TARGET
from agent_tools.translation.tokens import CODE_SPAN, MATH, Language
from agent_tools.workspace.patterns import lazy_pattern

CELL = "\x1f"
# Stands in the prose for a code span or a formula.
LITERAL = "□"
_MARKUP = lazy_pattern(
    rf"""(?P<literal>{CODE_SPAN}|{MATH}|<code>.{{0,2000}}?</code>)
      | (?P<cell>(?<!\\)\||</t[dh]>)
      | (?P<line><br\s*/?>|</?(?:li|p)>)
      | <!--.{{0,5000}}?--> | <[\w:-]+\s+[\w:-]+=["'][^<>]*> | </[\w:-]+>
      | \]\((?:\\.|[^()\\]|\([^()]*\))*\) | \]\[[^\[\]\n]*\] | \[\^[^\[\]\s]+\] | \A\[[^\[\]\n]+\]:\ .*
      | \{{:?\ ?\#[^{{}}\n]+\}} | https?://[!-'*-~]+ | {SHORTCODE} | {WIKI_TARGET}
      | </?(?:a|b|i|u|em|strong|span|div|font|img|sup|sub|summary|details|table|caption|t[rdh]|thead|tbody|col|colgroup
             |[ou]l|li|p|h\d|center|source|picture|term|pre|hr)(?:\s[^<>]*)?/?>
    """,
    re.VERBOSE | re.DOTALL,
)
_MAY_HAVE_MARKUP = lazy_pattern(r"[`$<|\]{]|http")
_ESCAPE = lazy_pattern(r"\\(?=[!-/:-@\[-`{-~])|\*\*")
_PLAIN_MARKS: dict[int, int | str] = {**str.maketrans("“”‘’−–【】", "\"\"''--[]")}
_PLAIN_MARKS |= {ord(circled): f"({number}) " for number, circled in enumerate("①②③④⑤⑥⑦⑧⑨⑩", 1)}
_SENTENCE_END = {
    "zh": lazy_pattern(r"[。!?]+(?!=)\s*|\n"),
    "en": lazy_pattern(r"(?<!e\.g)(?<!i\.e)(?<!etc)(?<!vs)[.!?]+\s+(?![a-z])|\n"),
}


class Side(NamedTuple):
    """One language's text without its markup. Full-width forms are folded, and CELL ends each cell of a row."""

    # With the content of code spans and formulas.
    plain: str
    # With LITERAL in their place.
    prose: str
    code: list[str]
    math: list[str]


@dataclass
class Texts:
    source: str
    translation: str
    # The source's.
    language: Language
    # As a task names it.
    kind: str
    # In a code block, its info string.
    info: str = ""
    is_answer: bool = False
    # What an answer replaces.
    old_source: str = ""
    old_translation: str = ""

    @property
    def raw(self) -> tuple[str, str]:
        """The Chinese and the English."""
        return (self.source, self.translation) if self.language == "zh" else (self.translation, self.source)

    @property
    def in_code(self) -> bool:
        return self.kind in ("comment", "line of code")

    @cached_property
    def zh(self) -> Side:
        return self._side(self.raw[0])

    @cached_property
    def en(self) -> Side:
        zh, en = self.raw
        return self._side(re.sub(r"(?<=\d)(?<!\b0)x(?=\w)", "×", en) if "×" in zh else en)

    @cached_property
    def cells(self) -> list[tuple[str, str]]:
        """The two plain texts, cell by cell where they have the same number of cells."""
        return _in_step(self.zh.plain, self.en.plain)

    @cached_property
    def sentences(self) -> list[tuple[str, str]]:
        """The two proses in the smallest pieces that surely belong together, the English in lower case."""
        return [(zh, en.lower()) for zh, en in self.sentences_as_written]

    @cached_property
    def sentences_as_written(self) -> list[tuple[str, str]]:
        cells = _in_step(self.zh.prose, self.en.prose)
        return [each for cell in cells if CHINESE.search(cell[0]) for each in _sentences(*cell)]

    def _side(self, text: str) -> Side:
        if self.in_code or not _MAY_HAVE_MARKUP.search(text):
            plain = folded(text)
            return Side(plain, plain, [], [])
        return _without_markup(text, has_cells=self.kind in ("table row", "html"))


def _without_markup(text: str, *, has_cells: bool) -> Side:
    literals: list[str] = []

    def replace(found: re.Match[str]) -> str:
        if found["literal"]:
            literals.append(found[0])
            return "\0"
        if found["cell"]:
            return CELL if has_cells else found[0]
        return "\n" if found["line"] else "]" if found[0][0] == "]" else " "

    prose = folded(_MARKUP.sub(replace, text.replace("<sup>", "^").replace("\0", "").replace("\n", " ")))
    contents = [folded(each.removeprefix("<code>").removesuffix("</code>").strip("`$ ")) for each in literals]
    pieces = prose.split("\0")
    return Side(
        "".join(f"{piece} {content} " for piece, content in zip(pieces, [*contents, ""], strict=True)),
        LITERAL.join(pieces),
        [content for each, content in zip(literals, contents, strict=True) if each[0] != "$"],
        [content for each, content in zip(literals, contents, strict=True) if each[0] == "$"],
    )


def folded(text: str) -> str:
    text = _ESCAPE.sub("", text)
    if "&" in text:
        text = re.sub(r"&#?\w+;", lambda entity: html.unescape(entity[0]), text)
    return text if text.isascii() else unicodedata.normalize("NFKC", text.translate(_PLAIN_MARKS))


def _in_step(zh: str, en: str) -> list[tuple[str, str]]:
    if CELL not in zh:
        return [(zh, en)]
    left, right = (text.strip().strip(CELL).split(CELL) for text in (zh, en))
    return (
        [each for each in zip(left, right, strict=True) if each[0] != each[1]]
        if len(left) == len(right)
        else [(zh, en)]
    )


def _sentences(zh: str, en: str) -> list[tuple[str, str]]:
    left = [each for each in _SENTENCE_END["zh"].split(zh) if each.strip()]
    if len(left) < 2:
        return [(zh, en)]
    right = [each for each in _SENTENCE_END["en"].split(en) if each.strip()]
    if len(left) != len(right):
        return [(zh, en)]
    # Where a translator split one sentence and joined two others, the numbers agree and the lengths do not.
    sizes = [len(each) + 2 * len(CHINESE.findall(each)) + 10 for each in left]
    fitting = all(0.55 < size / (len(each) + 10) < 1.6 for size, each in zip(sizes, right, strict=True))
    return list(zip(left, right, strict=True)) if fitting else [(zh, en)]


def only_in(language: Language, what: str) -> str:
    has, lacks = ("Chinese", "English") if language == "zh" else ("English", "Chinese")
    return f"the {has} has {what}, and the {lacks} does not"


def differing(zh: str, en: str) -> str:
    return f"the Chinese says {zh}, and the English says {en}"
