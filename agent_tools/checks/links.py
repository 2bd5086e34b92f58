"""The rules for links, which need more than one page."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from agent_tools.checks import nearest
from agent_tools.checks.facts import Link
from agent_tools.checks.hosting import Hosting
from agent_tools.checks.link_language import LanguageRule
from agent_tools.checks.pages import PAGE_SUFFIXES, Pages
from agent_tools.checks.rules import Problem
from agent_tools.markdown.anchors import has_emoji
from agent_tools.markdown.links import relative_path
from agent_tools.workspace.patterns import lazy_pattern

_PLACEHOLDER = lazy_pattern(r"\{\{|\$\{|\{%|<\w[^<>]*>")
# A git host resolves `../../issues` against the address of the page that shows the file.
_HOST_PAGE = lazy_pattern(
    r"(?:\.\./){2,}(?:issues|pulls?|merge_requests|wiki|releases|tags|discussions|actions)(?:/|$)"
)
# A chapter's name may well lead to its overview.
_OVERVIEW = lazy_pattern("(?:概述|简介|总览|overview|introduction)$", re.IGNORECASE)
# All that comes before the destination of a link that opens its line or table cell.
_ENTRY = lazy_pattern(rb"""(?:\A|[\n|])[-+*\d.> \t]*+(?:\[[^\]\n]*\]\(<?|<a href=["'])\Z""")
_SOURCE_LINE = lazy_pattern(r"L\d+(?:-L?\d+)?")


class LinkRules:
    def __init__(self, tree: Pages, hosting: Hosting, twins: dict[str, str]) -> None:
        """`twins` are the pairs that the settings name."""
        self.tree, self.hosting = tree, hosting
        self._language = LanguageRule(tree, twins)
        self._titles: dict[str, dict[str, list[str]]] = {}

    def problems(self, page: str) -> Iterator[Problem]:
        for link in self.tree.facts(page).links:
            _, _, site, path, _, _ = link
            if site and not self.hosting.is_here(site):
                continue
            found = self.tree.find(path, page)
            if found is None:
                yield from self._missing_file(page, link)
            elif found and (target := self.tree.page_at(found)):
                yield from self._problems_at(page, link, target, is_direct=target == found)

    def _problems_at(self, page: str, link: Link, target: str, *, is_direct: bool) -> Iterator[Problem]:
        """A link that is not direct leads to the page's folder, or to a symbolic link."""
        start, end, _, _, anchor, text = link
        facts = self.tree.facts(target)
        if facts.empty and is_direct:
            yield Problem(start, end, "empty-page", f"{target} has nothing on it")
        elif anchor and facts.readable and anchor not in self.tree.anchors(target):
            yield from self._missing_anchor(page, link, target)
        if is_direct and target != page:
            if facts.chinese and self._language.may_be_english(page):
                yield from self._language.problems(page, link)
            if text and not anchor and text != facts.title:
                yield from self._wrong_text(page, link)

    def target_of(self, page: str, link: Link) -> str | None:
        """The page of this repository that a link opens."""
        _, _, site, path, _, _ = link
        found = self.tree.find(path, page) if not site or self.hosting.is_here(site) else None
        return self.tree.page_at(found) if found else None

    def _missing_file(self, page: str, link: Link) -> Iterator[Problem]:
        start, end, site, path, _, _ = link
        if _PLACEHOLDER.search(path) or _HOST_PAGE.match(path) or (site and self.hosting.only_on_main_line(site, path)):
            return
        outside = path.partition("/")[0] == ".."
        message = f"{path} lies outside the repository" if outside else f"{path} does not exist"
        yield Problem(start, end, "broken-link", message)

    def _missing_anchor(self, page: str, link: Link, target: str) -> Iterator[Problem]:
        start, end, _, _, anchor, _ = link
        if not _SOURCE_LINE.fullmatch(anchor) and not _PLACEHOLDER.search(anchor):
            where = "this page" if target == page else target
            hint = " (a heading's anchor drops its emoji)" if has_emoji(anchor) else ""
            yield Problem(start, end, "broken-anchor", f"{where} has no anchor #{anchor}{hint}")

    def suggestions(self, page: str, link: Link, rule: str) -> tuple[str, ...]:
        """Slow, so asked only for what is shown."""
        _, _, site, path, anchor, text = link
        if rule == "broken-link":
            return tuple(found if site else relative_path(page, found) for found in self._files.near(path))
        return nearest.anchors(self.tree.anchors(self.target_of(page, link) or page), anchor, text)

    @cached_property
    def _files(self) -> nearest.Files:
        return nearest.Files(self.tree)

    def _wrong_text(self, page: str, link: Link) -> Iterator[Problem]:
        start, end, site, path, _, text = link
        if not (titled := self._titled_beside(path).get(text)):
            return
        # Pages such as `setup_docker.md` beside `setup.md` are versions of one page.
        itself = tuple(posixpath.splitext(path)[0] + mark for mark in "._-")
        others = [other for other in titled if other != page and not other.startswith(itself)]
        if not others or _OVERVIEW.search(self.tree.facts(path).title):
            return
        # The text may as well name a part of the target.
        key = _key(text)
        if key in _key(posixpath.basename(path)) or any(key in _key(row[3]) for row in self.tree.facts(path).headings):
            return
        # In a sentence, a chapter's name may lead to whichever of its pages is meant; in a list of contents it may not.
        before = self.tree.read(page)[max(0, start - 500) : start]
        if self._introduces_its_folder(others[0]) and not _ENTRY.search(before):
            return
        message = f"'{text}' is the title of {others[0]}, but the link leads to {posixpath.basename(path)}"
        yield Problem(start, end, "link-text", message, (), (others[0] if site else relative_path(page, others[0]),))

    def _introduces_its_folder(self, page: str) -> bool:
        """By its name, by being a title and no more, or by listing most of the pages there."""
        folder, name = posixpath.split(posixpath.splitext(page)[0])
        if name.removesuffix("_en").lower() in (posixpath.basename(folder).lower(), "readme", "index"):
            return True
        listed = {link[3] for link in self.tree.facts(page).links}.intersection(self.tree.contents[folder])
        is_bare_title = len(self.tree.read(page).strip().splitlines()) == 1
        return is_bare_title or len(listed) > max(2, len(self.tree.contents[folder]) // 2)

    def _titled_beside(self, path: str) -> dict[str, list[str]]:
        """By title: the pages in the same folder, and the one that introduces the folder above."""
        folder = path.rpartition("/")[0]
        if folder not in self._titles:
            parent = folder.rpartition("/")[0]
            above = f"{parent}/{parent.rpartition('/')[2]}.md"
            titles = self._titles[folder] = {}
            for other in [*sorted(self.tree.contents[folder]), above]:
                if other.endswith(PAGE_SUFFIXES) and other in self.tree.files:
                    titles.setdefault(self.tree.facts(other).title, []).append(other)
        return self._titles[folder]


def _key(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
