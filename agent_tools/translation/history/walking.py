"""Walks back through the commits once for all pairs, and follows each through renames, merges and deletions."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from agent_tools.markdown.twins import read_name
from agent_tools.translation.history import gitlog
from agent_tools.translation.history.gitlog import Change, Commit
from agent_tools.translation.history.trail import Trail, Version
from agent_tools.translation.history.trailers import Trailers
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo

# A source's and a translation's.
Both = tuple[str, str]


@dataclass(eq=False)
class Walker:
    """A pair's names and contents at the commit that the walk has reached. A page that is not there has no id."""

    trail: Trail
    paths: Both
    ids: Both
    ready_ids: set[Both] = field(default_factory=set)
    # All the names that it has had, and the commits that concerned it.
    names: list[Both] = field(default_factory=list)
    visited: set[str] = field(default_factory=set)


class _Way(NamedTuple):
    parent: str
    paths: Both
    ids: Both


# The walkers that wait at one commit, by the path of each of their pages.
_Crowd = dict[str, set[Walker]]


class Walk:
    def __init__(self, repo: Repo, base: str | None, log: gitlog.Log, trailers: Trailers) -> None:
        self.repo, self.base, self.log, self.trailers = repo, base, log, trailers
        self._waiting: defaultdict[str, _Crowd] = defaultdict(dict)

    def run(self, walkers: list[Walker]) -> None:
        """Fills in the versions of each walker's trail, and what the trailers say of it."""
        named_in = defaultdict(list)
        for baseline, pages in self.trailers.ready.items():
            for page in pages:
                named_in[page].append(baseline)
        for walker in walkers:
            # By content, because the commit that names the pair may be on a branch that the walk passes by.
            commits = [commit for path in walker.paths for commit in named_in.get(path, ())]
            walker.ready_ids = {ids for commit in commits if all(ids := self._ready_ids(commit, walker))}
            walker.names.append(walker.paths)
            if self._can_go_on(walker.paths, walker.ids):
                self._send(walker, self.repo.head or "")
        for name, commit in self.log.items():
            if here := self._waiting.pop(name, None):
                self._pass_commit(name, commit, here)
        for name, here in self._waiting.items():
            for walker in set[Walker]().union(*here.values()):
                self._end(walker, name, "declared" if all(walker.ids) else "first")
        for walker in walkers:
            self._finish(walker)

    def _finish(self, walker: Walker) -> None:
        trail, targets = walker.trail, {walker.trail.pair.target, *(target for _, target in walker.names)}
        while trail.versions and not (trail.versions[-1].source_id and trail.versions[-1].target_id):
            trail.versions.pop()
        trail.versions.reverse()
        trail.committed_checks = frozenset[str]().union(*(self.trailers.checked.get(path, ()) for path in targets))
        trail.is_incomplete = not targets.isdisjoint(self.trailers.incomplete)

    def _send(self, walker: Walker, commit: str) -> None:
        for path in walker.paths:
            self._waiting[commit].setdefault(path, set()).add(walker)

    def _pass_commit(self, name: str, commit: Commit, here: _Crowd) -> None:
        changes = commit.changes
        if gitlog.may_hide_renames(changes) and any(not changes[path].old_path for path in here.keys() & changes):
            commit = commit._replace(changes=gitlog.all_renames(self.repo, name, commit.parents))
        leaves_range = commit.parents and not self._is_in_range(commit.parents[0])
        paths = here if leaves_range else (*commit.changes, *self.trailers.ready.get(name, ()))
        for walker in {walker for path in paths for walker in here.get(path, ())}:
            for path in walker.paths:
                here[path].discard(walker)
            self._move(walker, name, commit)
        if commit.parents and not leaves_range:
            # The larger crowd is handed on as it is, so that a commit costs only what it changed.
            smaller, larger = sorted((here, self._waiting[commit.parents[0]]), key=len)
            for path, walkers in smaller.items():
                larger.setdefault(path, set()).update(walkers)
            self._waiting[commit.parents[0]] = larger

    def _move(self, walker: Walker, name: str, commit: Commit) -> None:
        walker.visited.add(name)
        cut_off = not commit.parents and self.repo.is_shallow
        touched = not commit.changes.keys().isdisjoint(walker.paths) and not cut_off
        named = self.trailers.ready.get(name)
        is_baseline = named is not None and (touched or not named.isdisjoint(walker.paths))
        if is_baseline and all(ready := self._ready_ids(name, walker)):
            if ready != walker.ids:
                self._note(walker, name)
                walker.ids = ready
            self._end(walker, name, "declared")
        elif walker.ids in walker.ready_ids:
            self._end(walker, name, "declared")
        elif cut_off:
            raise UserError(
                f"this clone is too shallow to tell whether {walker.trail.pair.target} is up to date; "
                "run `git fetch --unshallow`, or pass --base REF"
            )
        elif ways := self._ways(walker, commit):
            self._step_back(walker, name, max(ways, key=lambda way: _preference(way, walker)))
        else:
            self._end(walker, name, "first")

    def _ways(self, walker: Walker, commit: Commit) -> list[_Way]:
        """The pair in each parent that has it."""
        ways = [_Way(parent, walker.paths, self._ids(parent, walker)) for parent in commit.parents[1:]]
        ways = [way for way in ways if all(way.ids)]
        if commit.parents:
            first = _Way(commit.parents[0], *_before(walker, commit.changes))
            if self._can_go_on(first.paths, first.ids) and _still_a_pair(walker.paths, first.paths):
                ways.insert(0, first)
        return [way for way in ways if self._is_in_range(way.parent)]

    def _step_back(self, walker: Walker, name: str, way: _Way) -> None:
        if way.ids != walker.ids:
            self._note(walker, name)
        walker.paths, walker.ids = way.paths, way.ids
        if way.paths not in walker.names:
            walker.names.append(way.paths)
        self._send(walker, way.parent)

    def _can_go_on(self, paths: Both, ids: Both) -> bool:
        """A page that is not there may have been deleted, and restored later."""
        return all(object_id or path in self._deleted for path, object_id in zip(paths, ids, strict=True))

    @cached_property
    def _deleted(self) -> set[str]:
        return {path for commit in self.log.values() for path, change in commit.changes.items() if not change.new_id}

    def _is_in_range(self, commit: str) -> bool:
        return not self.base or commit == self.base or commit in self.log

    def _note(self, walker: Walker, name: str) -> None:
        time = self.log[name].time if name in self.log else 0
        walker.trail.versions.append(Version(name, *walker.ids, time, name in self.trailers.reverts))

    def _end(self, walker: Walker, name: str, start: Literal["first", "declared"]) -> None:
        self._note(walker, name)
        walker.trail.start = start

    def _ready_ids(self, commit: str, walker: Walker) -> Both:
        """The source and translation that a baseline commit vouches for."""
        source, target = self._ids(commit, walker)
        if commit not in self.trailers.sources:
            return source, target
        # Our message lists all that it vouches for. A squash may have added other pages, and other such messages.
        translated = self.trailers.sources[commit].get(walker.paths[1], [])
        if any(map(source.startswith, translated)):
            return source, target
        return (self.repo.object_id(translated[0]) or "" if len(translated) == 1 else ""), target

    def _ids(self, commit: str, walker: Walker) -> Both:
        source, target = (self.repo.object_id(f"{commit}:{path}") or "" for path in walker.paths)
        return source, target


def twin_among(page: str, paths: Iterable[str]) -> str | None:
    name = read_name(page)
    return next((path for path in paths if read_name(path).plain == name.plain and read_name(path) != name), None)


def _preference(way: _Way, walker: Walker) -> tuple[bool, bool, bool]:
    same_source, same_target = (old == new for old, new in zip(way.ids, walker.ids, strict=True))
    # Follow the translation. If both sides edited it, never credit a side with a source that it did not see.
    return all(way.ids) or not all(walker.ids), same_target, same_source == same_target


def _before(walker: Walker, changes: dict[str, Change]) -> tuple[Both, Both]:
    """A pair's paths and ids before a commit. Git misses a rename where the page is rewritten or its name reused."""
    pages = [changes.get(path, Change(path, blob, blob)) for path, blob in zip(walker.paths, walker.ids, strict=True)]
    if not any(page.old_path for page in pages):
        pages = [_copied_from(page, changes) for page in pages]
    for page, other in ((0, 1), (1, 0)):
        known = pages[other].old_path
        if not pages[page].old_path and known and read_name(known).plain != read_name(walker.paths[page]).plain:
            pages[page] = changes.get(twin_among(known, changes) or "", pages[page])
    source, target = pages
    return (source.old_path or walker.paths[0], target.old_path or walker.paths[1]), (source.old_id, target.old_id)


def _copied_from(added: Change, changes: dict[str, Change]) -> Change:
    return next((change for change in changes.values() if change.old_id == added.new_id), added)


def _still_a_pair(paths: Both, old_paths: Both) -> bool:
    """Among look-alike pages that moved together, git may take a page for its neighbour."""
    source, target = old_paths
    return source == paths[0] or target == paths[1] or read_name(source).plain == read_name(target).plain
