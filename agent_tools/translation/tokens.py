"""Tells the words that need a translator from the parts that are the same in both languages."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from agent_tools.markdown.blocks import Block
from agent_tools.markdown.code import comments_and_strings, family_of
from agent_tools.markdown.parser import CHINESE
from agent_tools.markdown.site_syntax import ATTRIBUTE_LIST, CONTAINER, SHORTCODE, TAG, WIKI_TARGET, fence_title, values
from agent_tools.workspace.patterns import lazy_pattern

Language = Literal["zh", "en"]

CODE_SPAN = r"(?P<ticks>(?<![`\\])`+)(?!`).{1,2000}?(?<!`)(?P=ticks)(?!`)"
MATH = r"\$\$.+?\$\$|\$(?![\s{])[^$\n]{1,1000}(?<![\s、，；])\$(?!\d)"
_TOKEN = lazy_pattern(
    rf"(?P<code>{CODE_SPAN})|(?P<math>{MATH})|(?P<marker>{CONTAINER}|{WIKI_TARGET})|(?P<tag>{TAG}|{SHORTCODE}|{ATTRIBUTE_LIST})"
    r"""
  | (?P<link>(?<=\]\()(?:<[^<>\n]*>|(?:\\.|[^\s()\\]|\([^\s()]*\))+)
      | (?<=\]:\ )(?=\S*[/.\#])\S+
      | https?://[^\s<>"'()\[\]|`\u3000-\u303f\uff00-\uffef\u3400-\u9fff]*[\w/](?<![\u3400-\u9fff]))
  | (?P<word>[\u3400-\u9fff]+)
  | (?P<label>(?<=\])\[[^\[\]\n]+\]|\[\^[^\[\]\s]+\]|\A\[[^\[\]\n]+\](?=:\ )|\{:?\ ?\#[^{}\n]+\})
  | (?P<number>\d+(?:\.\d+)*)
  | (?P<name>[A-Za-z_](?:[A-Za-z0-9_]|\\_)*)
  | (?P<operator>!=|::|\\?[<>]=)
  | (?P<punctuation>[,.;:!?"'()，。、；：！？“”‘’（）《》「」【】…—`]|&nbsp;)
  | \\?(?P<symbol>\S)
    """,
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
_PLAIN_WORD = lazy_pattern(
    r"[A-Z]?[a-z]+|[AI]|MUST|NOT|SHOULD|MAY|DO|ONLY|NEVER|NOTES?|TIPS?|WARNING|CAUTION|IMPORTANT"
)
# Only a link, a label, a tag or an escape makes Chinese characters something other than words.
_MAY_HIDE_CHINESE = lazy_pattern(r"[\[\]<{\\]")
_NOT_CHINESE = lazy_pattern("[^\u3400-\u9fff]+")
_FIELD = lazy_pattern(r"(\s*(?:- )?(?:[\w-]+:\s+)?)(.*)")
_ASCII = str.maketrans("，。、；：！？“”‘’（）「」【】～", ',.,;:!?""\'\'()""[]~')


class Token(NamedTuple):
    kind: str
    # As it is compared: full-width punctuation, escapes and the spelling of a tag make no difference.
    text: str
    start: int
    end: int


def other(language: Language) -> Language:
    return "en" if language == "zh" else "zh"


@lru_cache(maxsize=20_000)
def tokenize(text: str, language: Language) -> tuple[Token, ...]:
    """Tokens of kind `word` are prose in `language`; in English, those are the words that look like no identifier."""
    return tuple(_scan(text, 0, len(text), language))


def _scan(text: str, start: int, end: int, language: Language) -> Iterator[Token]:
    for found in _TOKEN.finditer(text, start, end):
        kind, spelt = found.lastgroup or "", found[0]
        if kind in ("code", "math") and language == "zh" and CHINESE.search(spelt):
            # Such as `<安装路径>`: the words inside are translated too.
            yield from opened(text, Token(kind, spelt, *found.span()), language)
        elif kind == "tag":
            yield from _scan_tag(text, *found.span(), language)
        elif kind == "marker":
            yield Token("label", spelt.strip(), found.end() - len(spelt.lstrip()), found.end())
        elif kind == "link" and spelt.startswith("<"):
            yield Token(kind, spelt[1:-1], found.start() + 1, found.end() - 1)
        elif kind == "number":
            yield Token(kind, unicodedata.normalize("NFKC", spelt), *found.span())
        elif kind in ("name", "symbol", "punctuation", "operator"):
            plain = language == "en" and kind == "name" and _PLAIN_WORD.fullmatch(spelt)
            yield Token("word" if plain else kind, (spelt.replace("\\", "") or spelt).translate(_ASCII), *found.span())
        else:
            yield Token("name" if kind == "word" and language == "en" else kind, spelt, *found.span())


def opened(text: str, span: Token, language: Language) -> Iterator[Token]:
    """The tokens of a code span or formula: its delimiters, and what is between them."""
    mark = span.text[0]
    edge = len(span.text) - len(span.text.lstrip(mark))
    yield Token("symbol", mark, span.start, span.start + edge)
    yield from _scan(text, span.start + edge, span.end - edge, language)
    yield Token("symbol", mark, span.end - edge, span.end)


def _scan_tag(text: str, start: int, end: int, language: Language) -> Iterator[Token]:
    def markup(stop: int) -> Token:
        return Token("tag", re.sub(r"\s+|/(?=>)", "", text[start:stop]).replace("'", '"'), start, stop)

    for value in values(text, start, end):
        yield markup(value.start)
        if value.is_prose:
            yield from _scan(text, value.start, value.end, language)
        elif value.text:
            yield Token("link" if value.role == "link" else "name", value.text, value.start, value.end)
        start = value.end
    yield markup(end)


def tag_spans(text: str) -> list[tuple[int, int]]:
    """Where a text has tags, shortcodes and lists of attributes, outside its code."""
    return [found.span() for found in _TOKEN.finditer(text) if found.lastgroup == "tag"]


def of_kind(text: str, language: Language, *kinds: str) -> list[Token]:
    return [token for token in tokenize(text, language) if token.kind in kinds]


def words_in(text: str, language: Language) -> str:
    if language == "zh" and text.isascii():
        return ""
    if language == "zh" and not _MAY_HIDE_CHINESE.search(text):
        return _NOT_CHINESE.sub("", text)
    return "".join(token.text for token in tokenize(text, language) if token.kind == "word").lower()


def prose_span(block: Block, language: Language) -> tuple[int, int]:
    """The part of a block's text that a translator gets: all of it, a comment, a title or a front-matter value."""
    body = block.body
    if block.kind == "code":
        spans = comments_and_strings(body, family_of(block.info))
        start, end = next(((start, end) for kind, start, end in spans if kind == "comment"), (len(body), len(body)))
        # Chinese outside a comment is in a string or a drawing, and is translated with its line.
        if language == "en" or not CHINESE.search(body[:start] + body[end:]):
            return start, end
    elif block.kind == "field" and (field := _FIELD.match(body)):
        value = field[2]
        if language == "en" and " " not in value and not field[1].startswith("title"):
            return len(body), len(body)
        quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
        return field.start(2) + quoted, len(body) - quoted
    elif block.kind == "open":
        start, end = fence_title(body)
        return (start, end) if language == "zh" or " " in body[start:end] else (end, end)
    elif block.kind in ("close", "other") and language == "en":
        return len(body), len(body)
    return len(body) - len(body.lstrip()), len(body)


def prose(block: Block, language: Language) -> str:
    start, end = prose_span(block, language)
    return block.body[start:end]


def wording(block: Block, language: Language) -> str:
    """The block's words run together. A change that leaves these as they are may need no translator."""
    if language == "zh":
        return words_in(block.body, language)
    return words_in(prose(block, language), language)


def with_punctuation_of(language: Language, text: str) -> str:
    """Text with no words, as it is written in `language`."""
    if language == "zh" or text.isascii():
        return text
    pieces, position = [], 0
    for token in of_kind(text, "zh", "punctuation"):
        if text[token.start] in "，。、；：（）":
            following = text[token.end : token.end + 1]
            space_after = token.text in ",.;:" and following.strip() and following not in "|<*"
            space_before = token.text == "(" and text[token.start - 1 : token.start].strip()
            pieces += [text[position : token.start], " " * bool(space_before), token.text, " " * bool(space_after)]
            position = token.end
    return "".join([*pieces, text[position:]])
