"""Tells from the text around a form whether it is used as a word, or is code, a path or a quotation."""

import html
import re

from agent_tools.glossary.terms import REACH
from agent_tools.workspace.patterns import lazy_pattern

_MARKUP = lazy_pattern(r"\\(?=[^\w\s])|\\(?=_)|\*\*|</?(?:a|b|em|i|span|strong)\b[^<>]*>")
_JOINED_BEFORE = lazy_pattern(
    r"""(?:[A-Za-z0-9_$@\\%]|::|->|[A-Za-z0-9_][-.=]|[#.{=]|(?<!\S)--?|(?<![^\s(（])[.~]*/
        |[A-Za-z0-9_]\(|[A-Za-z0-9_]=["'])\Z""",
    re.VERBOSE,
)
_JOINED_AFTER = lazy_pattern(r"""[A-Za-z0-9_\\=}]|::|->|[-.][A-Za-z0-9_]|\(\)|\([\w"&]+,|<(?!/|br|p\b|su[bp])""")
_TEMPLATE_ARGUMENTS = lazy_pattern(r"[A-Za-z0-9_]<(?!/|(?:br|p|td|th|li)\b)[^<>\u3400-\u9fff]*(?:<[^<>]*>[^<>]*)*\Z")
_RUN_BEFORE = lazy_pattern(r"[^\s，。；：、（）()\[\]|<>\"“”]*\Z")
_RUN_AFTER = lazy_pattern(r"[^\s，。；：、（）()\[\]|<>\"“”]*")
_URL = lazy_pattern(r"://|www\.")
_FILE_NAME = lazy_pattern(r"\.(?:md|png|jpe?g|svg|gif|csv|json|txt|html|pdf|py|sh|h|hpp|cpp|asc|ya?ml)(?![A-Za-z])")
# `AtlasA2/A3` and `L1/L2Cache` are alternatives; a folder's name is in lower case, or the run ends with a slash.
_FOLDERS = lazy_pattern(r"(?<![A-Za-z0-9])[a-z_][a-z0-9_.-]*/|[.~]/|/[a-z_.][a-z0-9_.-]*+(?![A-Z])|/\Z|/\w*_")
# A destination with a space in it, a label, a wiki link or a shortcode, all of which our parser shows as text.
_IN_TARGET = lazy_pattern(r"(?:\]\([^()]*|\]\[[^\[\]]*|\[\[[^\[\]|]*|\{[{%][^{}]*|\[\^|--8<--.*)\Z")
_QUOTES = {"“": "”", "「": "」", "『": "』", "‘": "’", '"': '"', "'": "'", "《": "》"}
_CONTRAST = lazy_pattern(
    r"[❌✗✘×→]|->|写成|写作|写为|误写|错写|拼写|错别字|笔误|改为|改成|更正|而不是|而非|错误写法|不要写|不写"
    r"|\b(?:not|never|instead of|rather than|typos?|misspel\w+|wrong|incorrect)\b",
    re.IGNORECASE,
)
_NAMED_AS_WRONG = lazy_pattern(r"(?:[❌✗✘]|[勿要能得别免]写[成作为]?|[误错]写[成作为]|错误写法|not write)[\s:：]*\Z")


def around(text: str, start: int, end: int) -> tuple[str, str]:
    """What a reader sees before and after a form on its line, without escapes and emphasis."""
    before = text[max(0, start - REACH) : start].rpartition("\n")[2]
    after = text[end : end + REACH].partition("\n")[0].removesuffix("\r")
    return html.unescape(_MARKUP.sub("", before)), html.unescape(_MARKUP.sub("", after))


def is_code(before: str, form: str, after: str) -> bool:
    if form[0].isascii() and (_JOINED_BEFORE.search(before[-4:]) or _TEMPLATE_ARGUMENTS.search(before)):
        return True
    is_wildcard = after.startswith("*") and before.count("*") % 2 == 0
    return form[-1].isascii() and (is_wildcard or bool(_JOINED_AFTER.match(after)))


def is_path(before: str, after: str) -> bool:
    if _IN_TARGET.search(before):
        return True
    left, right = _matched(_RUN_BEFORE.search(before)), _matched(_RUN_AFTER.match(after))
    if _URL.search(left) or _FILE_NAME.search(right):
        return True
    return (left.endswith("/") or right.startswith("/")) and bool(_FOLDERS.search(f"{left}X{right}"))


def is_quoted(before: str, after: str, right: str) -> bool:
    """Whether the text speaks of the wrong form: in quotation marks, set against the right one, or glossed by it."""
    if (after and _QUOTES.get(before[-1:]) == after[0]) or _NAMED_AS_WRONG.search(before):
        return True
    gaps = [before.rpartition(right)[2]] if right in before else []
    gaps += [after.partition(right)[0]] if right in after else []
    return any(len(gap) < 20 and (_CONTRAST.search(gap) or gap.strip(" `") in ("|", "(", "（")) for gap in gaps)


def _matched(found: re.Match[str] | None) -> str:
    return found[0] if found else ""
