"""The rule for a link from an English page to a Chinese one that has an English twin."""

import posixpath
import re
from bisect import bisect
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from urllib.parse import quote

from agent_tools.checks.facts import Link
from agent_tools.checks.pages import Pages
from agent_tools.checks.rules import Problem
from agent_tools.markdown.links import respelt
from agent_tools.markdown.parser import CHINESE
from agent_tools.markdown.twins import find_twins, is_chinese, is_named_english
from agent_tools.workspace.patterns import lazy_pattern

_NAMES_CHINESE = lazy_pattern(r"中文|简体|🇨🇳|\b(?:chinese|zh|cn|zh_cn)\b", re.IGNORECASE)
_SPEAKS_OF_TRANSLATION = lazy_pattern(r"🌐|\b(?:original|languages?|translat\w+|source (?:page|text|doc\w*))\b", re.I)
_LINK = lazy_pattern(r"\[[^\[\]]*\]\([^()]*\)|<a\b.*?</a>|[.;!?] ")


class LanguageRule:
    def __init__(self, tree: Pages, configured: dict[str, str]) -> None:
        self.tree, self.configured = tree, configured
        # For a page: where its lines end, and the line and path of each link.
        self._lines: dict[str, tuple[list[int], set[tuple[int, str]]]] = {}

    def may_be_english(self, page: str) -> bool:
        return not self.tree.facts(page).chinese or is_named_english(page)

    def problems(self, page: str, link: Link) -> Iterator[Problem]:
        """`link` leads to a Chinese page, from a page that `may_be_english`."""
        start, end, _, path, _, text = link
        twin = self._twins.get(path, page)
        if twin == page or not (is_named_english(page) or page in self._english) or self.tree.facts(twin).empty:
            return
        data = self.tree.read(page)
        if self._has_link_beside(page, link, twin) or _NAMES_CHINESE.search(text):
            return
        destination, is_whole = self._destination(page, link, twin)
        is_translated = not (self.tree.facts(twin).chinese and is_chinese(self.tree.read(twin)))
        is_certain = is_whole and is_translated and not _may_be_meant(data, link)
        message = f"this English page links to Chinese {path}, which has an English twin"
        yield Problem(start, end, "link-language", message, ((start, end, destination),) * is_certain, (destination,))

    def _has_link_beside(self, page: str, link: Link, path: str) -> bool:
        """Whether the line of a link also leads to `path`."""
        if page not in self._lines:
            ends = list(accumulate(len(line) + 1 for line in self.tree.read(page).split(b"\n")))
            self._lines[page] = ends, {(bisect(ends, each[0]), each[3]) for each in self.tree.facts(page).links}
        ends, linked = self._lines[page]
        return any((line, path) in linked for line in range(bisect(ends, link[0]), bisect(ends, link[1]) + 1))

    @cached_property
    def _twins(self) -> dict[str, str]:
        return find_twins(set(self.tree.pages), self.configured, self.tree.read)

    @cached_property
    def _english(self) -> set[str]:
        return set(self._twins.values())

    def _destination(self, page: str, link: Link, twin: str) -> tuple[str, bool]:
        """The link to the twin, and whether it leads to the same place there."""
        start, end, site, path, anchor, _ = link
        written = self.tree.read(page)[start:end].decode().partition("#")[0]
        location, mark, query = written.partition("?")
        destination = respelt(location, page, twin, hosted=bool(site)) + mark + query
        there = self._same_place(path, twin, anchor) if anchor else ""
        # A site's route, such as `guide.html`, is spelt by rules that we do not know.
        is_whole = there is not None and location.endswith(posixpath.splitext(path)[1])
        return destination + (f"#{there if there == anchor else quote(there)}" if there else ""), is_whole

    def _same_place(self, path: str, twin: str, anchor: str) -> str | None:
        """An anchor that both pages have, or that of the heading whose place and words both agree."""
        from agent_tools.glossary.glosses import overlap

        ours, theirs = self.tree.anchors(path), self.tree.anchors(twin)
        place = ours.locate(anchor)
        if anchor in ours and anchor in theirs and anchor.isascii():
            return anchor
        levels = [[heading[2] for heading in self.tree.facts(name).headings] for name in (path, twin)]
        if not place or levels[0] != levels[1]:
            return None
        title = ours.titles[place[0]]
        shared = [overlap(title, other).chinese_found for other in theirs.titles]
        names = set(re.findall(r"[A-Za-z]\w+", title, re.ASCII))
        agrees = 0 < shared[place[0]] == max(shared) and all(name in theirs.titles[place[0]] for name in names)
        return theirs.spelt(place[1])[place[0]] if agrees else None


def _may_be_meant(data: bytes, link: Link) -> bool:
    """A badge, text that is Chinese or the file's name, or a sentence that speaks of the language."""
    start, end, _, path, _, text = link
    if not text.strip() or posixpath.basename(path) in text or CHINESE.search(text):
        return True
    spans = [(start, end)]
    if data[max(0, start - 300) : start].rstrip(b" \t<").endswith(b"]:"):
        spans += [use.span() for use in re.finditer(re.escape(f"[{text}]".encode()), data)]
    sentences = " ".join([text, *(_sentence_around(data, *span) for span in spans)])
    return bool(_NAMES_CHINESE.search(sentences) or _SPEAKS_OF_TRANSLATION.search(sentences))


def _sentence_around(data: bytes, start: int, end: int) -> str:
    before = data[max(0, start - 300) : start].decode(errors="ignore").rpartition("\n")[2]
    after = data[end : end + 300].decode(errors="ignore").partition("\n")[0]
    return f"{_LINK.split(before)[-1]} {_LINK.split(after)[0]}"
