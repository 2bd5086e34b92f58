"""What git remembers of renamed files and of pages' earlier versions."""

import posixpath
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from agent_tools.checks.pages import PAGE_SUFFIXES, Pages
from agent_tools.workspace.diffs import RAW, Change, parse_changes

MOST_COMMITS = 10_000
_MOST_VERSIONS = 50
_DIFF_OPTIONS = (*RAW, "-l5000", "--no-ext-diff", "--no-textconv")


class Move(NamedTuple):
    path: str
    certain: bool


def changes_since(tree: Pages, commit: str) -> list[Change]:
    """From a commit to the working tree. A file moved without telling git counts as renamed if its bytes stayed."""
    repo = tree.repo
    changes = parse_changes(repo.git("diff", *_DIFF_OPTIONS, commit, "--"))
    if not any(change.status == "D" for change in changes):
        return changes
    endings = {posixpath.splitext(change.old_path)[1] for change in changes if change.status == "D"}
    listing = repo.git("ls-files", "-z", "--others", "--exclude-standard").split("\0")[:-1]
    new = [path for path in listing if posixpath.splitext(path)[1] in endings and (repo.root / path).is_file()]
    new = [path for path in new if "\n" not in path and not path.startswith('"')]
    paths: dict[str, list[str]] = {}
    hashes = repo.git("hash-object", "--stdin-paths", stdin="\n".join(new).encode(errors="surrogateescape"))
    for path, blob in zip(new, hashes.split(), strict=True):
        paths.setdefault(blob, []).append(path)
    return [
        change._replace(status="R", likeness=100, new_path=paths[change.old_blob][0], new_blob=change.old_blob)
        if change.status == "D" and len(paths.get(change.old_blob, ())) == 1
        else change
        for change in changes
    ]


class History:
    def __init__(self, tree: Pages) -> None:
        self.tree, self.repo = tree, tree.repo

    def moved_to(self, path: str) -> Move | None:
        """Where a file or folder that is gone lies now."""
        return self._file_moved_to(path) or self._folder_moved_to(path)

    def earlier_versions(self, page: str) -> Iterator[Change]:
        """The changes that made a page, the most recent first, through renames."""
        age = -1
        for _ in range(_MOST_VERSIONS):
            change = next((change for change in self._arrivals.get(page, ()) if change.age > age), None)
            if change is None or change.status == "A":
                return
            yield change
            page, age = change.old_path, change.age

    def ever_left(self, path: str) -> bool:
        """If so, the file that has the name today may be another."""
        return path in self._departures

    def _file_moved_to(self, path: str) -> Move | None:
        if path not in self._departures:
            return None
        change, certain = self._departures[path][0], True
        while change.status == "R":
            certain = certain and self._is_same_file(change)
            later = [other for other in self._departures.get(change.new_path, ()) if other.age < change.age]
            if not later:
                return Move(change.new_path, certain) if change.new_path in self.tree.files else None
            change = later[-1]
        return None

    def _folder_moved_to(self, folder: str) -> Move | None:
        """Only where its files that live on went to one place together."""
        places = set()
        for path in self._departures:
            if path.startswith(folder + "/") and (move := self._file_moved_to(path)) and move.certain:
                inside = path.removeprefix(folder)
                if move.path.endswith(inside):
                    places.add(move.path.removesuffix(inside))
                elif posixpath.basename(move.path) == posixpath.basename(path):
                    return None
        return Move(places.pop(), True) if len(places) == 1 else None

    def _is_same_file(self, change: Change) -> bool:
        """Git calls any two files that are half alike a rename, and pages made from one template are."""
        old = self.repo.blob(change.old_blob) or b""
        if change.likeness == 100:
            return bool(old.strip()) or posixpath.basename(change.old_path) == posixpath.basename(change.new_path)
        name = posixpath.basename(change.old_path)
        same_name = name == posixpath.basename(change.new_path)
        if same_name and not name.lower().startswith(("readme", "index", "cmakelists")) and change.likeness >= 70:
            return True
        if not name.endswith(PAGE_SUFFIXES):
            return False
        new = self.repo.blob(change.new_blob) or self.repo.read(change.new_path) or b""
        title = self.tree.facts_of(old, name).title
        return bool(title) and title == self.tree.facts_of(new, name).title

    @cached_property
    def _changes(self) -> list[Change]:
        if self.repo.head is None:
            return []
        log = self.repo.git("log", *_DIFF_OPTIONS, "--topo-order", "--format=", f"-n{MOST_COMMITS}", "HEAD", "--")
        changes = changes_since(self.tree, self.repo.head) + parse_changes(log)
        return [change._replace(age=age) for age, change in enumerate(changes)]

    @cached_property
    def _departures(self) -> dict[str, list[Change]]:
        departures: dict[str, list[Change]] = {}
        for change in self._changes:
            if change.status in "RD":
                departures.setdefault(change.old_path, []).append(change)
        return departures

    @cached_property
    def _arrivals(self) -> dict[str, list[Change]]:
        arrivals: dict[str, list[Change]] = {}
        for change in self._changes:
            if change.status != "D":
                arrivals.setdefault(change.new_path, []).append(change)
        return arrivals
