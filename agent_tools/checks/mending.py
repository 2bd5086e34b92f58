"""Mends broken links from git's history: files that were renamed, and headings that were."""

import re
from difflib import SequenceMatcher
from urllib.parse import quote

from rapidfuzz import fuzz

from agent_tools.checks.facts import Facts, Link
from agent_tools.checks.history import History, Move
from agent_tools.checks.pages import Pages
from agent_tools.checks.rules import Problem, Replacement
from agent_tools.markdown.anchors import HEADING_ID, has_emoji, slug
from agent_tools.markdown.links import is_encoded, resolve, respelt

_NUMBERING = re.compile(r"^(?:\d+(?:\.\d+)*[.、]?\s+|\d+[.、](?!\d)|[一二三四五六七八九十]+、)")
# How alike, of 100, the text under two headings must be: in the same place on the page, and anywhere on it.
_ALIKE_IN_PLACE, _ALIKE_ANYWHERE = 80, 97
_COMPARED_BYTES = 5000


def new_anchor(data: bytes, link: Link, anchor: str) -> Replacement | None:
    """The edit that gives a link another anchor, percent-encoded if the old one was."""
    start, end = link[:2]
    mark = data.find(b"#", start, end)
    if mark < 0 or re.search(r"""[\s<>"'\\|]""", anchor) or anchor.count("(") != anchor.count(")"):
        return None
    return mark + 1, end, quote(anchor) if is_encoded(data[mark:end].decode()) else anchor


class Mender:
    def __init__(self, history: History) -> None:
        self.history = history
        self._moves: dict[str, Move | None] = {}
        self._versions: dict[str, tuple[bytes, Facts]] = {}

    def mend_file(self, tree: Pages, page: str, link: Link, problem: Problem) -> Problem:
        start, end, site, path, _, _ = link
        written = re.split("[#?]", tree.read(page)[start:end].decode())[0]
        moves = [
            move
            for move in (None if site else self._before_page_moved(tree, page, written), self._moved_to(path))
            if move
        ]
        if not moves:
            return problem
        move = moves[0] if moves[0].path == moves[-1].path else moves[0]._replace(certain=False)
        spelt = respelt(written, page, move.path, hosted=bool(site))
        fix = ((start, start + len(written.encode()), spelt),) if move.certain else ()
        return problem._replace(fix=fix, suggestions=(spelt,))

    def mend_anchor(self, tree: Pages, page: str, link: Link, target: str, problem: Problem) -> Problem:
        anchor = link[4]
        for change in self.history.earlier_versions(target):
            if change.old_blob not in self._versions:
                data = tree.repo.blob(change.old_blob) or b""
                self._versions[change.old_blob] = data, tree.facts_of(data, target)
            data, facts = self._versions[change.old_blob]
            if place := tree.anchors_of(facts).locate(anchor):
                index = _same_heading(
                    place[0], _sections(data, facts), _sections(tree.read(target), tree.facts(target))
                )
                anchors = tree.anchors(target)
                if index is None or has_emoji(anchors.titles[index]):
                    break
                spelt = anchors.spelt("vitepress" if place[1] == "vitepress" else "usual")[index]
                edit = new_anchor(tree.read(page), link, spelt)
                return problem._replace(fix=(edit,) if edit else (), suggestions=(f"#{spelt}",))
        return problem

    def _moved_to(self, path: str) -> Move | None:
        if path not in self._moves:
            self._moves[path] = self.history.moved_to(path)
        return self._moves[path]

    def _before_page_moved(self, tree: Pages, page: str, written: str) -> Move | None:
        """What the link led to from where its page used to be."""
        for change in self.history.earlier_versions(page):
            target = resolve(change.old_path, written) if change.status == "R" else None
            if target and written.encode() in (tree.repo.blob(change.old_blob) or b""):
                if target.path in tree.files or target.path in tree.contents:
                    return Move(target.path, not self.history.ever_left(target.path))
                if move := self._moved_to(target.path):
                    return move
        return None


# (level, title, the text under it)
_Section = tuple[int, str, bytes]


def _sections(data: bytes, facts: Facts) -> list[_Section]:
    sections = []
    for index, (_, start, level, title) in enumerate(facts.headings):
        end = next((row[0] for row in facts.headings[index + 1 : index + 100] if row[2] <= level), len(data))
        sections.append((level, title.strip(), b"".join(data[start : min(end, start + _COMPARED_BYTES)].split())))
    return sections


def _same_heading(index: int, old: list[_Section], new: list[_Section]) -> int | None:
    """Which of today's headings the old one at `index` became. None unless exactly one fits."""
    _, title, body = old[index]
    old_titles, new_titles = [section[1] for section in old], [section[1] for section in new]
    in_place = {
        first_new + index - first_old
        for action, first_old, last_old, first_new, last_new in SequenceMatcher(
            None, old_titles, new_titles, autojunk=False
        ).get_opcodes()
        if action == "replace" and first_old <= index < last_old and last_old - first_old == last_new - first_new
    }
    fits = []
    for candidate, (_, new_title, new_body) in enumerate(new):
        if new_title not in old_titles:
            likeness = fuzz.ratio(body, new_body) if body else 0
            same_words = _words(new_title) == _words(title)
            if (
                (same_words and (candidate in in_place or likeness >= _ALIKE_IN_PLACE / 2))
                or (candidate in in_place and likeness >= _ALIKE_IN_PLACE)
                or (len(body) > 80 and likeness >= _ALIKE_ANYWHERE)
            ):
                fits.append(candidate)
    return fits[0] if len(fits) == 1 else None


def _words(title: str) -> str:
    return slug(_NUMBERING.sub("", HEADING_ID.sub("", title))).replace("-", "")
