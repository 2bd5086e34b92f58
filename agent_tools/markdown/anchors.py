"""The anchors that a page offers."""

import html
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import Literal

from agent_tools.workspace.patterns import lazy_pattern

# MkDocs and VitePress: `## Title { #id }`.
HEADING_ID = lazy_pattern(r"(?<!\s)\s*\{:?\s*#([^\s{}]+)(?:\s[^{}]*)?\}\s*$")
_HTML_ANCHOR = lazy_pattern(r"""\s(?i:id|name)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'<>]+))""")
# Combining marks stay, which takes in the two that make a digit a keycap.
_NOT_IN_SLUG = lazy_pattern(r"[^\w\- \u0300-\u036f\u20d0-\u20f0\ufe00-\ufe0f]")
_EMOJI = lazy_pattern("[\u20e3\u2139\u2300-\u23ff\u2460-\u27bf\u2b00-\u2bff\ufe0f\U0001f000-\U0001faff]")

Spelling = Literal["usual", "literal", "vitepress"]
_SPELLERS: dict[Spelling, Callable[[Sequence[str]], list[str]]] = {
    "usual": lambda titles: heading_anchors(map(str.strip, titles)),
    # From a site that shows `{ #id }`, and a space before a tag, as part of the title.
    "literal": lambda titles: _numbered(map(slug, titles)),
    "vitepress": lambda titles: _numbered("-".join(title.split()) for title in titles),
}


def slug(title: str) -> str:
    """GitHub's and GitCode's anchor for a heading's plain text."""
    return _NOT_IN_SLUG.sub("", title.lower()).replace(" ", "-")


def heading_anchors(titles: Iterable[str]) -> list[str]:
    """The anchor of each heading of a page, in order: its own id, or its slug, numbered where it repeats."""
    return _numbered(own[1] if "{" in title and (own := HEADING_ID.search(title)) else slug(title) for title in titles)


def html_anchors(markup: str) -> list[str]:
    return [html.unescape(double or single or bare) for double, single, bare in _HTML_ANCHOR.findall(markup)]


def has_emoji(text: str) -> bool:
    return bool(_EMOJI.search(text))


class Anchors:
    """Answers `fragment in anchors`. Where the sites that show a page disagree, any of their answers will do."""

    def __init__(self, titles: Sequence[str], ids: Iterable[str], *, vitepress: bool = False) -> None:
        self.titles = titles
        self.ids = set(ids)
        self._spellings: tuple[Spelling, ...] = ("usual", "literal", "vitepress") if vitepress else ("usual", "literal")
        self._spelt: dict[Spelling, list[str]] = {}
        self._places: dict[Spelling, dict[str, int]] = {}

    def __contains__(self, fragment: str) -> bool:
        fragment = fragment.removeprefix("user-content-")
        return (
            fragment in self.ids
            or self.locate(fragment) is not None
            or fragment.lower() in ("", "top")
            or self.near_emoji(fragment) is not None
        )

    def spelt(self, spelling: Spelling = "usual") -> list[str]:
        """Each heading's anchor."""
        if spelling not in self._spelt:
            self._spelt[spelling] = _SPELLERS[spelling](self.titles)
        return self._spelt[spelling]

    def locate(self, fragment: str) -> tuple[int, Spelling] | None:
        """Which heading a fragment names, and in which spelling."""
        for candidate in (fragment, fragment.lower()):
            for spelling in self._spellings:
                if spelling not in self._places:
                    self._places[spelling] = {anchor: index for index, anchor in enumerate(self.spelt(spelling))}
                if candidate in self._places[spelling]:
                    return self._places[spelling][candidate], spelling
        return None

    def near_emoji(self, fragment: str) -> int | None:
        """The heading with an emoji that a fragment may name. Sites drop emoji, but differ in what they leave."""
        return None if _NOT_IN_SLUG.search(fragment) else self._emoji_headings.get(_letters(fragment))

    @cached_property
    def _emoji_headings(self) -> dict[str, int]:
        return {_letters(title): index for index, title in enumerate(self.titles) if has_emoji(title)}


def _letters(text: str) -> str:
    return slug(_EMOJI.sub("", text)).replace("-", "")


def _numbered(slugs: Iterable[str]) -> list[str]:
    repeats: Counter[str] = Counter()
    anchors: dict[str, None] = {}
    for base in slugs:
        anchor = base
        while anchor in anchors:
            repeats[base] += 1
            anchor = f"{base}-{repeats[base]}"
        anchors[anchor] = None
    return list(anchors)
