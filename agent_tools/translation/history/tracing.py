"""Traces each pair back through git to the version from which its debts are counted."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from agent_tools.markdown.twins import read_name
from agent_tools.translation.history import gitlog
from agent_tools.translation.history.trailers import Trailers, read_trailers
from agent_tools.translation.pairs import Pair
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo


class Version(NamedTuple):
    # Empty for what is staged.
    commit: str
    source_id: str
    target_id: str


@dataclass
class Trail:
    pair: Pair
    # Oldest first, once it is traced. Empty where git has never held the pair.
    versions: list[Version] = field(default_factory=list)
    # The first version is either where the pair began, or one that the user or a trailer declared to be in sync.
    start: Literal["first", "declared"] = "first"
    # The translation's name and object in HEAD, if it is there.
    committed_path: str = ""
    committed_target: str = ""
    checked: frozenset[str] = frozenset()

    @property
    def object_ids(self) -> set[str]:
        return {self.committed_target, *(object_id for version in self.versions for object_id in version[1:])} - {""}

    @property
    def is_renamed(self) -> bool:
        return self.committed_path not in ("", self.pair.target)


@dataclass(eq=False)
class _Walker:
    """A pair's names and contents at the commit that the walk has reached."""

    trail: Trail
    paths: tuple[str, str]
    ids: tuple[str, str]
    ready_ids: set[tuple[str, str]] = field(default_factory=set)


class History:
    def __init__(self, repo: Repo, base: str | None) -> None:
        """`base` is an ancestor of HEAD, or None for all of history."""
        self.repo, self.base = repo, base

    def renames(self, new_pages: list[str]) -> dict[str, str]:
        """From each name that a page once had to the name that it has now."""
        if not self.repo.head:
            return {}
        now = {old: new for new, old in gitlog.uncommitted_renames(self.repo, new_pages).items()}
        for changes in self._changes.values():
            for path, change in changes.items():
                if change.old_path not in ("", path):
                    now.setdefault(change.old_path, now.get(path, path))
        return now

    def trace(self, pairs: list[Pair]) -> list[Trail]:
        trails = [Trail(pair) for pair in pairs]
        if not self.repo.head or not pairs:
            return trails
        walkers = self._start_walkers(trails, self.repo.head)
        waiting = defaultdict(dict[str, _Walker], {self.repo.head: {path: w for w in walkers for path in w.paths}})
        for commit, parents in self._parents.items():
            if here := waiting.pop(commit, None):
                self._pass_commit(commit, parents, here, waiting)
        for commit, here in waiting.items():
            for walker in set(here.values()):
                self._end(walker, commit, "declared")
        staged = gitlog.staged_ids(self.repo)
        for trail in trails:
            trail.versions.reverse()
            if trail.versions and trail.pair.source in staged:
                target_id = staged.get(trail.pair.found_at, trail.committed_target)
                trail.versions.append(Version("", staged[trail.pair.source], target_id))
        return trails

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        return {} if self.base == self.repo.head else gitlog.commits(self.repo, self.base)

    @cached_property
    def _changes(self) -> dict[str, dict[str, gitlog.Change]]:
        return gitlog.changes_in(self.repo, self._parents) if self._parents else {}

    @cached_property
    def _trailers(self) -> Trailers:
        return read_trailers(self.repo, f"{self.base}..HEAD" if self.base else "HEAD") if self._parents else Trailers()

    def _start_walkers(self, trails: list[Trail], head: str) -> list[_Walker]:
        paths = [path for trail in trails for path in (trail.pair.source, trail.pair.found_at)]
        ids = gitlog.ids_at(self.repo, head, paths)
        new_pages = [path for path in paths if path not in ids and (self.repo.root / path).exists()]
        was = gitlog.uncommitted_renames(self.repo, new_pages) if new_pages else {}
        if was:
            ids |= gitlog.ids_at(self.repo, head, list(was.values()))
        named_in = defaultdict(list)
        for commit, names in self._trailers.ready.items():
            for name in names:
                named_in[name].append(commit)
        walkers = []
        for trail in trails:
            source, target = (was.get(path, path) for path in (trail.pair.source, trail.pair.found_at))
            if target in ids:
                trail.committed_path, trail.committed_target = target, ids[target]
            trail.checked = frozenset(self._trailers.checked[target] | self._trailers.checked[trail.pair.target])
            if source in ids and target in ids:
                walker = _Walker(trail, (source, target), (ids[source], ids[target]))
                # By content, because the commit that names the pair may be on a branch that the walk passes by.
                walker.ready_ids = {self._ready_ids(commit, walker) for commit in named_in[source] + named_in[target]}
                walkers.append(walker)
        return walkers

    def _pass_commit(
        self, commit: str, parents: list[str], here: dict[str, _Walker], waiting: dict[str, dict[str, _Walker]]
    ) -> None:
        changes = self._changes.get(commit, {})
        if gitlog.may_hide_renames(changes) and any(not changes[path].old_path for path in here.keys() & changes):
            changes = gitlog.changes_in(self.repo, {commit: parents}, limit=10_000)[commit]
        named = self._trailers.ready.get(commit)
        cut_off = not parents and self.repo.is_shallow
        elsewhere = bool(parents and self.base and parents[0] != self.base and parents[0] not in self._parents)
        concerned = {here[path] for path in (here if elsewhere else (*changes, *(named or ()))) if path in here}
        for walker in concerned:
            for path in walker.paths:
                here.pop(path, None)
        for walker in concerned:
            touched = not changes.keys().isdisjoint(walker.paths) and not cut_off
            if (
                named is not None
                and (touched or not named.isdisjoint(walker.paths))
                and all(ready := self._ready_ids(commit, walker))
            ):
                if ready != walker.ids:
                    walker.trail.versions.append(Version(commit, *walker.ids))
                    walker.ids = ready
                self._end(walker, commit, "declared")
            elif walker.ids in walker.ready_ids:
                self._end(walker, commit, "declared")
            elif cut_off:
                raise UserError(
                    f"this clone is too shallow to tell what {walker.trail.pair.target} owes; "
                    "run `git fetch --unshallow`, or pass --base REF"
                )
            elif parent := self._step_back(walker, commit, parents, changes):
                waiting[parent].update(dict.fromkeys(walker.paths, walker))
        if here:
            # The larger set is handed on as it is, so that a commit costs only what it changed.
            smaller, larger = sorted((here, waiting[parents[0]]), key=len)
            larger.update(smaller)
            waiting[parents[0]] = larger

    def _step_back(
        self, walker: _Walker, commit: str, parents: list[str], changes: dict[str, gitlog.Change]
    ) -> str | None:
        """Moves the walker to a parent and returns that; None where the pair began in this commit."""
        source, target = (
            changes.get(path, gitlog.Change(path, blob, blob))
            for path, blob in zip(walker.paths, walker.ids, strict=True)
        )
        ways = []
        if source.old_path and target.old_path and _still_a_pair(walker.paths, (source.old_path, target.old_path)):
            ways.append((parents[0], (source.old_path, target.old_path), (source.old_id, target.old_id)))
        ways += [(parent, walker.paths, ids) for parent in parents[1:] if all(ids := self._ids(parent, walker))]
        ways = [way for way in ways if not self.base or way[0] == self.base or way[0] in self._parents]
        if not ways:
            self._end(walker, commit, "first")
            return None

        def preference(way: tuple[str, tuple[str, str], tuple[str, str]]) -> tuple[bool, bool]:
            same_source, same_target = (old == new for old, new in zip(way[2], walker.ids, strict=True))
            # Follow the translation. If both sides edited it, never credit a side with a source that it did not see.
            return same_target, same_source == same_target

        parent, paths, ids = max(ways, key=preference)
        if ids != walker.ids:
            walker.trail.versions.append(Version(commit, *walker.ids))
        walker.paths, walker.ids = paths, ids
        walker.trail.checked |= self._trailers.checked[paths[1]]
        return parent

    def _end(self, walker: _Walker, commit: str, start: Literal["first", "declared"]) -> None:
        walker.trail.versions.append(Version(commit, *walker.ids))
        walker.trail.start = start

    def _ready_ids(self, commit: str, walker: _Walker) -> tuple[str, str]:
        """The source and translation that a baseline commit vouches for."""
        source, target = self._ids(commit, walker)
        if translated := self._trailers.sources.get((commit, walker.paths[1])):
            source = self.repo.object_id(translated) or ""
        return source, target

    def _ids(self, commit: str, walker: _Walker) -> tuple[str, str]:
        source, target = (self.repo.object_id(f"{commit}:{path}") or "" for path in walker.paths)
        return source, target


def _still_a_pair(paths: tuple[str, str], old_paths: tuple[str, str]) -> bool:
    """Among look-alike pages that moved together, git may take a page for its neighbour."""
    source, target = old_paths
    return source == paths[0] or target == paths[1] or read_name(source).plain == read_name(target).plain
