"""The nearest candidates for a file or an anchor that does not exist."""

import posixpath
from collections.abc import Sequence

from agent_tools.checks.pages import Pages
from agent_tools.markdown.anchors import Anchors, slug

_MOST = 3
# How far, of 100, a candidate may trail the best.
_CLOSE_SECOND = 5


class Files:
    def __init__(self, tree: Pages) -> None:
        self.tree = tree
        self._by_name: dict[str, list[str]] = {}
        for path in sorted([*tree.files, *tree.contents]):
            self._by_name.setdefault(path.rpartition("/")[2].lower(), []).append(path)
        self._answers: dict[str, list[str]] = {}

    def near(self, path: str) -> list[str]:
        """Files of the same name anywhere, or else of a like name in the same folder."""
        if path not in self._answers:
            folder, name = posixpath.split(path)
            if same_name := self._by_name.get(name.lower()):
                self._answers[path] = _best(path, same_name, 0)
            else:
                names = sorted(posixpath.basename(other) for other in self.tree.contents.get(folder, ()))
                self._answers[path] = [posixpath.join(folder, other) for other in _best(name, names, 0.7)]
        return self._answers[path]


def anchors(offered: Anchors, anchor: str, text: str) -> tuple[str, ...]:
    """Headings like the anchor or like the link's text, and ids that differ by little more than a slip."""
    headings = offered.spelt()
    found = _best(anchor, sorted(offered.ids), 0.9) + _best(anchor.lower(), headings, 0.5)
    found += _best(slug(text), headings, 0.85) if text else []
    return tuple(f"#{name}" for name in dict.fromkeys(found))[:_MOST]


def _best(wanted: str, choices: Sequence[str], least: float) -> list[str]:
    from rapidfuzz import fuzz, process

    found = process.extract(wanted, choices, scorer=fuzz.ratio, limit=_MOST, score_cutoff=least * 100)
    return [choice for choice, score, _ in found if score >= found[0][1] - _CLOSE_SECOND]
