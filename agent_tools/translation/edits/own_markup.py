"""Keeps the anchors, links, bold and footnote labels that a translation has and its source never had."""

import re

from agent_tools.markdown.anchors import HEADING_ID
from agent_tools.translation.tokens import of_kind
from agent_tools.workspace.patterns import lazy_pattern

_EMPTY_ANCHOR = lazy_pattern(r"""<(a|span) (?:id|name)=["'][^"'<>]+["'] *(?:></\1>|/>)""")
_LINK = lazy_pattern(r"(?<!!)\[([^\[\]\n]+)\]\([^()\s]+\)")
_BOLD = lazy_pattern(r"\*\*([^*\n]+)\*\*")
_FOOTNOTE = lazy_pattern(r"\[\^[^\[\]\s]+\]")
_MARKED = lazy_pattern(rf"{_LINK.pattern}|{_BOLD.pattern}")


def with_own_markup(text: str, old_source: str, old_target: str) -> str:
    """Puts into `text`, a block's new translation, what the old one had added. Words keep their link or their bold
    if they are still there, once.
    """
    for pattern, mark in ((_LINK, "]("), (_BOLD, "**")):
        if old_target.count(mark) > old_source.count(mark) <= text.count(mark):
            for found in pattern.finditer(old_target):
                text = _marked(text, found[1], found[0])
    if not _EMPTY_ANCHOR.search(old_source):
        for anchor in (found[0] for found in _EMPTY_ANCHOR.finditer(old_target) if found[0] not in text):
            text = anchor + text if old_target.startswith(anchor) else text + anchor
    was, own = (_FOOTNOTE.findall(old) for old in (old_source, old_target))
    if len(was) == len(own) and set(was) != set(own):
        labels = dict(zip(was, own, strict=True))
        text = _FOOTNOTE.sub(lambda found: labels.get(found[0], found[0]), text)
    own_id = HEADING_ID.search(old_target)
    if own_id and own_id[1] not in old_source:
        text = HEADING_ID.sub("", text) + own_id[0]
    return text


def _marked(text: str, words: str, marked: str) -> str:
    places = [found.span() for found in re.finditer(rf"(?<![\w./-]){re.escape(words)}(?![\w/-]|\.\w)", text)]
    if len(places) != 1:
        return text
    ((start, end),) = places
    taken = [found.span() for found in _MARKED.finditer(text)]
    taken += [(token.start, token.end) for token in of_kind(text, "en", "code", "math", "link", "tag", "label")]
    overlapping = [span for span in taken if span[0] < end and start < span[1]]
    is_free = all(start <= left and right <= end for left, right in overlapping) and text[start - 1 : start] != "["
    return text[:start] + marked + text[end:] if is_free else text
