"""The files of a repository at one moment: as they are, as a commit had them, or with fixes made in memory."""

import os
import posixpath
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from agent_tools.checks.facts import Facts
from agent_tools.checks.store import Store
from agent_tools.markdown.anchors import Anchors

PAGE_SUFFIXES = (".md", ".markdown", ".MD")
_INDEX_PAGES = ("README.md", "readme.md", "Readme.md", "index.md")


class Pages:
    def __init__(self, store: Store, files: Iterable[str], overlay: dict[str, bytes] | None = None) -> None:
        """`overlay` holds the pages that differ from the working tree."""
        self.store, self.repo = store, store.repo
        self.files = set(files)
        self.overlay = overlay or {}
        self._facts: dict[str, Facts] = {}
        self._anchors: dict[str, Anchors] = {}

    def edited(self, pages: dict[str, bytes]) -> "Pages":
        tree = Pages(self.store, self.files, self.overlay | pages)
        tree._facts = {page: facts for page, facts in self._facts.items() if page not in pages}
        return tree

    @cached_property
    def pages(self) -> list[str]:
        """A symbolic link is no page: its relative links hold only where its target lies."""
        return self.store.without_links(sorted([path for path in self.files if path.endswith(PAGE_SUFFIXES)]))

    def select(self, typed: Iterable[str]) -> set[str]:
        """The pages among the files and folders that a user named. A hook names thousands, one by one."""
        pages, paths = self._page_set, {name: self.repo.relative(name) for name in typed}
        others = [name for name, path in paths.items() if path not in pages]
        return pages.intersection(paths.values()) | self.repo.select(
            others, pages, "Markdown page that git would track"
        )

    @cached_property
    def contents(self) -> dict[str, list[str]]:
        """Each folder's files; the root is the empty string."""
        contents: dict[str, list[str]] = {"": []}
        for path in self.files:
            folder = parent = path.rpartition("/")[0]
            while parent not in contents:
                contents[parent] = []
                parent = parent.rpartition("/")[0]
            contents[folder].append(path)
        return contents

    @cached_property
    def uses_vitepress(self) -> bool:
        return bool(self._sites)

    def prepare(self, pages: Iterable[str]) -> None:
        self.store.prepare([page for page in pages if page not in self.overlay])

    def read(self, page: str) -> bytes:
        return self.overlay[page] if page in self.overlay else self.store.read(page)

    def facts(self, page: str) -> Facts:
        if page not in self.overlay:
            return self.store.facts(page)
        if page not in self._facts:
            self._facts[page] = self.facts_of(self.overlay[page], page)
        return self._facts[page]

    def facts_of(self, data: bytes, page: str) -> Facts:
        from agent_tools.checks.page import read_page

        return read_page(data, page, self.store.glossary)

    def anchors(self, page: str) -> Anchors:
        if page not in self._anchors:
            self._anchors[page] = self.anchors_of(self.facts(page))
        return self._anchors[page]

    def anchors_of(self, facts: Facts) -> Anchors:
        return Anchors([row[3] for row in facts.headings], facts.ids.split("\n"), vitepress=self.uses_vitepress)

    def find(self, path: str, page: str) -> str | None:
        """The file or folder that a link on `page` to `path` opens; "" if out of sight, None if absent."""
        if path in self.files:
            return path
        if path == "." or path in self.contents:
            return path
        return self._as_site_route(path, page) or self._out_of_sight(path)

    def page_at(self, path: str) -> str | None:
        """The page that shows at a file or folder."""
        if path in self._page_set:
            return path
        if path in self.files:
            real = self._real_path(path) if path.endswith(PAGE_SUFFIXES) else None
            return real if real in self._page_set else None
        names = (posixpath.normpath(f"{path}/{name}") for name in _INDEX_PAGES)
        return next((self.page_at(name) for name in names if name in self.files), None)

    @cached_property
    def _page_set(self) -> set[str]:
        return set(self.pages)

    def _real_path(self, path: str) -> str | None:
        """None if symbolic links lead out of the repository."""
        real = Path(os.path.realpath(self.repo.root / path))
        return real.relative_to(self.repo.root).as_posix() if real.is_relative_to(self.repo.root) else None

    def _as_site_route(self, path: str, page: str) -> str | None:
        """In a documentation site's folder, `guide`, `guide.html` and `/guide` all lead to guide.md."""
        for site in self._sites:
            if page.startswith(site):
                for route in (path, site + path, f"{site}public/{path}"):
                    names = route, route.removesuffix(".html") + ".md", f"{route}/index.md"
                    if found := next((name for name in names if name in self.files), None):
                        return found
        return None

    @cached_property
    def _sites(self) -> list[str]:
        return sorted({path.partition(".vitepress/")[0] for path in self.files if ".vitepress/" in path})

    def _out_of_sight(self, path: str) -> str | None:
        """Follows a symbolic link to a folder; trusts a submodule, and what a sparse checkout leaves out."""
        parent = path
        while parent := parent.rpartition("/")[0]:
            if parent in self.files and (self.repo.root / parent).is_symlink():
                real = self._real_path(path)
                return "" if real is None else real if real in self.files or real in self.contents else None
        return "" if path in self._unseen or any(path.startswith(f"{name}/") for name in self._submodules) else None

    @cached_property
    def _index(self) -> list[str]:
        return self.repo.git("ls-files", "-z", "-t", "--stage").split("\0")

    @cached_property
    def _submodules(self) -> list[str]:
        return [entry.partition("\t")[2] for entry in self._index if entry.startswith("160000", 2)]

    @cached_property
    def _unseen(self) -> set[str]:
        unseen = set(self._submodules)
        for path in (entry.partition("\t")[2] for entry in self._index if entry.startswith("S")):
            while path and path not in unseen:
                unseen.add(path)
                path = path.rpartition("/")[0]
        return unseen
