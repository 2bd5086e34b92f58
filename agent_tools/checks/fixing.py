"""Makes the certain fixes in memory, in rounds, until none is left."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from urllib.parse import unquote

from agent_tools.checks.checker import Checker
from agent_tools.checks.facts import Link
from agent_tools.checks.history import History
from agent_tools.checks.mending import Mender, new_anchor
from agent_tools.checks.pages import PAGE_SUFFIXES
from agent_tools.checks.rules import Problem, Replacement
from agent_tools.glossary.prose import Ranges
from agent_tools.markdown.guard import outline
from agent_tools.workspace.changes import Edit, splice

Problems = dict[str, list[Problem]]
# One fix can uncover another: a link to a renamed file may also name a renamed heading.
_MOST_ROUNDS = 5
_ANCHOR = re.compile(r"#(?<=[^\s#]#)([\w%-]+)")


def fix_all(checker: Checker, find: Callable[[Checker], Problems]) -> tuple[Checker, Problems, int]:
    """Returns a checker of the fixed tree, what is left there, and how many problems were fixed."""
    mender, fixed = Mender(History(checker.tree)), 0
    problems = _with_history(checker, mender, find(checker))
    for _ in range(_MOST_ROUNDS):
        this_round = _Round(checker)
        for page, found in problems.items():
            this_round.add(page, [problem for problem in found if problem.fix])
        if not this_round.edits:
            break
        fixed += this_round.fixed
        pages = {page: _edited(checker.tree.read(page), edits) for page, edits in this_round.edits.items()}
        checker = Checker(checker.tree.edited(pages), checker.settings)
        problems = _with_history(checker, mender, find(checker))
    return checker, {page: [p._replace(fix=()) for p in found] for page, found in problems.items()}, fixed


def _with_history(checker: Checker, mender: Mender, problems: Problems) -> Problems:
    tree = checker.tree
    for page, found in problems.items():
        links = {link[0]: link for link in tree.facts(page).links}
        for index, problem in enumerate(found):
            link = links.get(problem.start)
            if link and problem.rule == "broken-link":
                found[index] = mender.mend_file(tree, page, link, problem)
            elif link and problem.rule == "broken-anchor" and (target := checker.links.target_of(page, link)):
                found[index] = mender.mend_anchor(tree, page, link, target, problem)
    return problems


class _Round:
    """Edits that can be made together."""

    def __init__(self, checker: Checker) -> None:
        self.checker, self.tree = checker, checker.tree
        self.edits: dict[str, set[Replacement]] = {}
        self.fixed = 0
        self._inbound: dict[str, list[tuple[str, Link]]] | None = None

    def add(self, page: str, problems: list[Problem]) -> None:
        problems = self._harmless(page, _apart(problems))
        if not problems:
            return
        followers = self._links_that_follow(page, problems)
        if followers is None:
            headings = Ranges(heading[:2] for heading in self.tree.facts(page).headings)
            problems = [problem for problem in problems if problem.start not in headings]
        self.fixed += len(problems)
        for name, edit in [*((page, edit) for problem in problems for edit in problem.fix), *(followers or ())]:
            self.edits.setdefault(name, set()).add(edit)

    def _harmless(self, page: str, problems: list[Problem]) -> list[Problem]:
        """Those that leave the page's blocks as they were. Item 9 turned to 10, say, can lose what is under it."""
        if not problems:
            return []
        data = self.tree.read(page)
        before = outline(data, page)
        for attempt in (problems, [problem for problem in problems if not _moves_a_margin(problem)]):
            if outline(_edited(data, (edit for problem in attempt for edit in problem.fix)), page) == before:
                return attempt
        return []

    def _links_that_follow(self, page: str, problems: list[Problem]) -> list[tuple[str, Replacement]] | None:
        """The edits that keep links on the headings that change. None if a link would be left behind."""
        if not any(problem.rule == "term" for problem in problems):
            return []
        data = _edited(self.tree.read(page), (edit for problem in problems for edit in problem.fix))
        old, new = self.tree.anchors(page), self.tree.anchors_of(self.tree.facts_of(data, page))
        if old.titles == new.titles:
            return []
        if not self._unread_anchors.isdisjoint({*old.spelt()} - {*new.spelt()}):
            return None
        edits = []
        for source, link in self._links_to(page):
            anchor = link[4]
            place = old.locate(anchor)
            if anchor not in old or anchor in old.ids or (place and new.locate(anchor) == place):
                continue
            if not place and anchor in new:
                continue
            edit = place and new_anchor(self.tree.read(source), link, new.spelt(place[1])[place[0]])
            if not edit or self.checker.settings.excludes(source):
                return None
            edits.append((source, edit))
        return edits

    @cached_property
    def _unread_anchors(self) -> set[str]:
        """Those in links that we cannot edit: in shortcodes, in admonitions, and in files that are no pages."""
        pages = [f":(exclude)*{suffix}" for suffix in PAGE_SUFFIXES]
        search = ("grep", "-I", "-h", "--untracked", "-E", r"\.(md|html)#")
        texts = [self.tree.repo.git(*search, only=("*", *pages), may_fail=True)]
        self.tree.prepare(self.tree.pages)
        for page in self.tree.pages:
            spans = {link[:2] for link in self.tree.facts(page).links}
            rest = splice(self.tree.read(page), (Edit(*span, b"") for span in spans))
            texts.append(rest.decode(errors="replace"))
        return {unquote(anchor).lower() for text in texts for anchor in _ANCHOR.findall(text)}

    def _links_to(self, page: str) -> list[tuple[str, Link]]:
        """From every page, whether or not the user named it."""
        if self._inbound is None:
            self._inbound = {}
            self.tree.prepare(self.tree.pages)
            for source in self.tree.pages:
                for link in self.tree.facts(source).links:
                    if link[4] and (target := self.checker.links.target_of(source, link)):
                        self._inbound.setdefault(target, []).append((source, link))
        return self._inbound.get(page, [])


def _moves_a_margin(problem: Problem) -> bool:
    return problem.rule == "list-number" and any(len(new) != end - start for start, end, new in problem.fix)


def _apart(problems: list[Problem]) -> list[Problem]:
    """Of problems that overlap, the first; the next round sees to the others."""
    kept: list[Problem] = []
    for problem in problems:
        if not kept or problem.start >= kept[-1].end:
            kept.append(problem)
    return kept


def _edited(data: bytes, edits: Iterable[Replacement]) -> bytes:
    return splice(data, (Edit(start, end, new.encode()) for start, end, new in edits))
