"""Leaves out the problems that a base commit had already."""

from collections import Counter

from rapidfuzz import fuzz

from agent_tools.checks.checker import Checker
from agent_tools.checks.history import changes_since
from agent_tools.checks.pages import PAGE_SUFFIXES, Pages
from agent_tools.checks.places import places
from agent_tools.checks.rules import Problem
from agent_tools.workspace.diffs import fork_point

# How alike, of 100, two lines must be for one to be an edit of the other.
_EDITED_LINE = 60
_MOST_COMPARED = 50

# The rule and the faulty text, then the line around them.
_Mark = tuple[tuple[str, bytes], str]


class Baseline:
    def __init__(self, checker: Checker, ref: str) -> None:
        tree, repo = checker.tree, checker.tree.repo
        commit = fork_point(repo, ref)
        changes = changes_since(tree, commit)
        files = set(repo.git("ls-tree", "-r", "-z", "--name-only", commit).split("\0")[:-1])
        blobs = {change.old_path: change.old_blob for change in changes if change.status != "A"}
        overlay = {page: repo.blob(blob) or b"" for page, blob in blobs.items() if page.endswith(PAGE_SUFFIXES)}
        self._old = Checker(Pages(tree.store, files & (tree.files | blobs.keys()), overlay), checker.settings)
        self._old_name = {change.new_path: change.old_path for change in changes if change.status == "R"}

    def brought_in(self, tree: Pages, problems: dict[str, list[Problem]]) -> dict[str, list[Problem]]:
        names = {page: self._old_name.get(page, page) for page in problems}
        before = self._old.problems([name for name in names.values() if name in self._old.tree.files])
        brought = {}
        for page, found in problems.items():
            if old := before.get(names[page]):
                is_new = _unmatched(_marks(tree, page, found), _marks(self._old.tree, names[page], old))
                found = [problem for problem, new in zip(found, is_new, strict=True) if new]
            if found:
                brought[page] = found
        return brought


def _marks(tree: Pages, page: str, problems: list[Problem]) -> list[_Mark]:
    data = tree.read(page)
    return [
        ((problem.rule, _fault(problem.rule, data[problem.start : problem.end])), place.excerpt.strip())
        for problem, place in zip(problems, places(data, problems), strict=True)
    ]


def _fault(rule: str, text: bytes) -> bytes:
    """Without the part of a link that changes when a file moves."""
    if rule == "broken-anchor":
        return text.rpartition(b"#")[2]
    return b"" if rule in ("empty-page", "link-language", "link-text") else text.strip()


def _unmatched(now: list[_Mark], before: list[_Mark]) -> list[bool]:
    """Each old problem excuses one of today's: on the same line if there is one, else on an edit of that line."""
    spare = Counter(before)
    is_new = []
    for mark in now:
        is_new.append(not spare[mark])
        spare[mark] -= bool(spare[mark])
    lines: dict[tuple[str, bytes], list[str]] = {}
    for fault, line in spare.elements():
        lines.setdefault(fault, []).append(line)
    for index, (fault, line) in enumerate(now):
        candidates = lines.get(fault, [])[:_MOST_COMPARED] if is_new[index] else []
        best = max(candidates, key=lambda old: fuzz.partial_ratio(old, line), default=None)
        if best is not None and (fuzz.ratio(best, line) >= _EDITED_LINE or best in line):
            lines[fault].remove(best)
            is_new[index] = False
    return is_new
