"""Gathers the pieces of the repository's own translations that may show how it renders a task's phrases."""

import posixpath
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple

from agent_tools.markdown.blocks import read_page
from agent_tools.markdown.parser import CHINESE
from agent_tools.translation.provenance.alignment import align
from agent_tools.translation.rules.texts import Texts
from agent_tools.translation.tasks.task import kind_name
from agent_tools.workspace.cache import code_stamp, digest, keep, recall
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.patterns import lazy_pattern
from agent_tools.workspace.repo import Repo

MOST_PAGES = 48
_MOST_PROBES, _PAGES_PER_PROBE = 300, 4
_PROBE = {"en": lazy_pattern("(?=([\u3400-\u9fff]{3}))"), "zh": lazy_pattern(r"\b([A-Za-z]{5,})\b")}
_SPAN = lazy_pattern(r"\*\*([^*\n]+)\*\*|\[([^\[\]\n]+)\]\(")
# Where both languages have as many of these, the parts between them render each other.
_DIVIDERS = (lazy_pattern(":"), lazy_pattern("/"))


class Piece(NamedTuple):
    """A sentence, cell, heading, bold span or link text, and its translation."""

    zh: str
    en: str


def gather(repo: Repo, twins: dict[str, str], near: str, texts: dict[str, str], stale: set[str]) -> list[Piece]:
    """`texts` maps each text to the language that it is translated into. A `stale` block is a wrong example."""
    pages = sorted(twins, key=lambda page: -len(posixpath.commonprefix([page, near])))
    if len(pages) > MOST_PAGES:
        pages = _pages_with(repo, {page: twins[page] for page in pages}, texts)
    return [
        piece
        for page in pages
        for zh, en, pieces in _blocks(repo, page, twins[page])
        if zh not in stale and en not in stale
        for piece in pieces
    ]


def _pages_with(repo: Repo, twins: dict[str, str], texts: dict[str, str]) -> list[str]:
    """The pages that have most of the texts' words, the earlier ones first."""
    pages = list(twins)
    votes: Counter[str] = Counter()
    for language in set(texts.values()):
        contents = [_read(repo, page if language == "en" else twins[page]) for page in pages]
        everything, ends = b"".join(contents), list(accumulate(map(len, contents)))
        probes = Counter(probe for text in texts if texts[text] == language for probe in _PROBE[language].findall(text))
        for probe, _ in probes.most_common(_MOST_PROBES):
            start = 0
            for _ in range(_PAGES_PER_PROBE):
                if (start := everything.find(probe.encode(), start)) < 0:
                    break
                index = bisect_right(ends, start)
                votes[pages[index]] += 1
                start = ends[index]
    return [page for page, _ in votes.most_common(MOST_PAGES)]


def _read(repo: Repo, page: str) -> bytes:
    try:
        return repo.read(page) or b""
    except UserError:
        return b""


def _blocks(repo: Repo, zh_page: str, en_page: str) -> list[tuple[str, str, list[Piece]]]:
    zh_data, en_data = _read(repo, zh_page), _read(repo, en_page)
    key = digest(code_stamp("translation", "markdown"), zh_data, en_data)
    blocks: list[tuple[str, str, list[Piece]]] | None = recall("translated-pieces", key)
    if blocks is None:
        try:
            zh, en = read_page(zh_data, zh_page).blocks, read_page(en_data, en_page).blocks
        except UserError:
            return []
        blocks = [
            (zh[i].body, en[j].body, list(_pieces(Texts(zh[i].body, en[j].body, "zh", kind_name(zh[i])))))
            for i, j in align(zh, en, "zh").items()
            if zh[i].kind in ("heading", "paragraph", "head", "row", "html") and not zh[i].body.isascii()
        ]
        keep("translated-pieces", key, blocks)
    return blocks


def _pieces(texts: Texts) -> Iterator[Piece]:
    found = texts.sentences_as_written
    for divider in _DIVIDERS:
        found = [part for zh, en in found for part in _divided(zh, en, divider)]
    spans = [["".join(groups) for groups in _SPAN.findall(text)] for text in texts.raw]
    if len(spans[0]) == len(spans[1]) == 1:
        found.append((spans[0][0], spans[1][0]))
    for zh, en in found:
        if CHINESE.search(zh) and not CHINESE.search(en):
            yield Piece(*(" ".join(text.split()).strip(" *:：.。[]").lstrip("0123456789. ") for text in (zh, en)))


def _divided(zh: str, en: str, divider: re.Pattern[str]) -> list[tuple[str, str]]:
    left, right = divider.split(zh), divider.split(en)
    # In a sentence the two languages order their words differently, so only a list of short parts is divided.
    is_list = len(left) == len(right) and (divider.pattern == ":" or max(map(len, left)) < 24)
    return list(zip(left, right, strict=True)) if is_list else [(zh, en)]
