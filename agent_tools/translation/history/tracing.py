"""Finds in git the versions of each pair, from the one that counts as in sync up to today's."""

from collections import defaultdict
from functools import cached_property

from agent_tools.translation.history import gitlog
from agent_tools.translation.history.record import Records
from agent_tools.translation.history.trail import NOW, SideEdit, Trail, Version
from agent_tools.translation.history.trailers import Trailers, read_trailers
from agent_tools.translation.history.walking import Walk, Walker, twin_among
from agent_tools.translation.pairs import Pair
from agent_tools.workspace.cache import code_stamp, digest, keep, recall
from agent_tools.workspace.repo import Repo


class History:
    def __init__(self, repo: Repo, base: str | None) -> None:
        """`base` is an ancestor of HEAD, or None for all of history."""
        self.repo, self.base = repo, base
        self.records = Records(repo)

    def renames(self, new_pages: list[str]) -> dict[str, str]:
        """From each name that a page once had to the name that it has now."""
        if not self.repo.head:
            return {}
        now = {old: new for new, old in gitlog.uncommitted_renames(self.repo, new_pages).items()}
        for commit in self._log.values():
            for path, change in commit.changes.items():
                if change.old_path not in ("", path):
                    now.setdefault(change.old_path, now.get(path, path))
        return now

    def trace(self, pairs: list[Pair]) -> list[Trail]:
        trails = [Trail(pair) for pair in pairs]
        if self.repo.head and pairs:
            trails = self._walked(self._start_walkers(trails, self.repo.head))
            self._add_staged(trails)
        for trail in trails:
            trail.record = self.records.load(trail.pair.found_at, trail.committed_path or trail.pair.target)
        return trails

    def _walked(self, walkers: list[Walker]) -> list[Trail]:
        entry = digest(str(self.repo.root), code_stamp("translation/history"))
        question = self.repo.head, self.base, self.repo.is_shallow, list(self._unmerged)
        starts = [(walker.trail.pair, walker.paths) for walker in walkers]
        is_long = len(walkers) >= gitlog.FEWEST_CACHED
        asked, trails = (is_long and recall("trails", entry)) or (None, [walker.trail for walker in walkers])
        if asked != (question, starts):
            Walk(self.repo, self.base, self._log, self._trailers).run(walkers)
            self._add_side_edits(walkers)
            if self.base:
                self._add_base(walkers, self.base)
            trails = [walker.trail for walker in walkers]
            if is_long:
                keep("trails", entry, ((question, starts), trails))
        return trails

    @cached_property
    def _unmerged(self) -> gitlog.Log:
        return gitlog.unmerged_commits(self.repo)

    @cached_property
    def _log(self) -> gitlog.Log:
        return {} if self.base == self.repo.head else gitlog.own_log(self.repo, self.base)

    @cached_property
    def _trailers(self) -> Trailers:
        if self.base == self.repo.head:
            return Trailers()
        return read_trailers(self.repo, f"{self.base}..HEAD" if self.base else "HEAD")

    @cached_property
    def _edits(self) -> dict[str, list[tuple[str, gitlog.Commit]]]:
        """For each page, the commits of any branch that wrote it, oldest first. A merge only repeats them."""
        edits = defaultdict(list)
        commits = [*reversed((gitlog.side_log(self.repo, self.base, self._log, self._unmerged) | self._log).items())]
        for name, commit in sorted(commits, key=lambda each: each[1].time):
            for path, change in commit.changes.items() if len(commit.parents) < 2 else ():
                if change.new_id not in ("", change.old_id):
                    edits[path].append((name, commit))
        return edits

    def _start_walkers(self, trails: list[Trail], head: str) -> list[Walker]:
        paths = [path for trail in trails for path in (trail.pair.source, trail.pair.found_at)]
        ids = gitlog.page_ids(self.repo, head, paths)
        new_pages = [path for path in paths if path not in ids and self.repo.exists(path)]
        was = gitlog.uncommitted_renames(self.repo, new_pages) if new_pages else {}
        copies = gitlog.uncommitted_copies(self.repo, [path for path in new_pages if path not in was], ids)
        walkers = []
        for trail in trails:
            source, target = (was.get(path, path) for path in (trail.pair.source, trail.pair.found_at))
            if source not in ids and target in ids and target != trail.pair.target:
                source = twin_among(target, ids) or source
            trail.committed_path = target if target in ids else ""
            trail.committed_source, trail.committed_target = ids.get(source, ""), ids.get(target, "")
            if source not in ids and (original := copies.get(target)) and (twin := twin_among(original, ids)):
                source, target = twin, original
            walkers.append(Walker(trail, (source, target), (ids.get(source, ""), ids.get(target, ""))))
        return walkers

    def _add_side_edits(self, walkers: list[Walker]) -> None:
        order = {name: place for place, name in enumerate(self._log)}
        found = []
        for walker in walkers:
            versions = walker.trail.versions
            start_place, start_time = (
                (order.get(versions[0].commit, len(order)), versions[0].time) if versions else (0, 0)
            )
            for source, target in walker.names:
                for name, commit in self._edits.get(target, ()):
                    if name not in walker.visited and (order.get(name, -1) < start_place or commit.time > start_time):
                        found.append((walker.trail, f"{name}:{source}", commit.time, commit.changes[target]))
        source_ids = self.repo.object_ids([source for _, source, _, _ in found])
        for (trail, _, time, change), source_id in zip(found, source_ids, strict=True):
            if source_id:
                trail.side_edits.append(SideEdit(time, source_id, change.old_id, change.new_id))

    def _add_base(self, walkers: list[Walker], base: str) -> None:
        ids = iter(self.repo.object_ids([f"{base}:{path}" for walker in walkers for path in walker.paths]))
        for walker in walkers:
            walker.trail.at_base = next(ids), next(ids)

    def _add_staged(self, trails: list[Trail]) -> None:
        staged = gitlog.staged_ids(self.repo)
        for trail in trails:
            if trail.versions and trail.pair.source in staged:
                target_id = staged.get(trail.pair.found_at, trail.committed_target)
                trail.versions.append(Version("", staged[trail.pair.source], target_id, NOW))
