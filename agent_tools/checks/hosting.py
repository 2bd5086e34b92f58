"""Decides which absolute links lead into this very repository, without asking any server."""

import re
from collections.abc import Iterable
from functools import cached_property

from agent_tools.workspace.repo import Repo

_ADDRESS = re.compile(r"(?:[a-z+]+://)?(?:[^@/]+@)?(?:www\.)?([^/:]+)(?::\d+)?[:/]([^/]+/[^/]+?)(?:\.git)?/?")
# Where CANN's repositories live. A checkout is usually of a fork or a mirror, which has the same name.
_UPSTREAM_OWNERS = ("gitcode.com/cann", "atomgit.com/cann")


class Hosting:
    def __init__(self, repo: Repo, configured: Iterable[str]) -> None:
        self.repo, self.configured = repo, list(configured)
        self._verdicts: dict[str, bool] = {}
        # What the branches were, if a verdict rests on them.
        self.used_branches: str | None = None

    def is_here(self, site: str) -> bool:
        """Whether `host/owner/name@ref` is this repository's main line. A tag or a release branch has other files."""
        if site not in self._verdicts:
            address, _, ref = site.rpartition("@")
            self._verdicts[site] = ref in ("master", "main", "HEAD") and address in self._addresses
        return self._verdicts[site]

    def only_on_main_line(self, site: str, path: str) -> bool:
        """On a release branch, or one that lags, the main line has files that this tree never had."""
        ref, self.used_branches = site.rpartition("@")[2], self.branches
        for remote in ("upstream", "origin"):
            if self.repo.blob(f"refs/remotes/{remote}/{ref}:{path}") is not None:
                fork = self.repo.git("merge-base", "HEAD", f"refs/remotes/{remote}/{ref}", may_fail=True).strip()
                return bool(fork) and self.repo.blob(f"{fork}:{path}") is None
        return False

    @cached_property
    def branches(self) -> str:
        return self.repo.git("show-ref", "--head", may_fail=True)

    @cached_property
    def _addresses(self) -> set[str]:
        remotes = self.repo.git("config", "--get-regexp", r"^remote\..*\.url$", may_fail=True).splitlines()
        urls = [url.lower() for url in (*self.configured, *(line.partition(" ")[2] for line in remotes))]
        names = {url.rstrip("/").removesuffix(".git").rpartition("/")[2] for url in urls} | {
            self.repo.root.name.lower()
        }
        exact = {f"{found[1]}/{found[2]}" for found in map(_ADDRESS.fullmatch, urls) if found}
        return exact | {f"{owner}/{name}" for owner in _UPSTREAM_OWNERS for name in names}
