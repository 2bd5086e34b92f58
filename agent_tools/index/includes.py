"""The `#include` graph of the library, and the architecture guards carried along it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Mapping

from agent_tools.cpp.architectures import ARCHS, arch_named
from agent_tools.cpp.model import Include
from agent_tools.project.checkout import Checkout
from agent_tools.project.includes import resolve
from agent_tools.project.layouts import HEADERS


class IncludeGraph:
    def __init__(
        self, includes: Mapping[str, tuple[Include, ...]], headers: Collection[str], checkout: Checkout
    ) -> None:
        self.checkout = checkout
        folders, known = [*(library.path(HEADERS) for library in checkout.libraries), "."], headers.__contains__
        self.included: dict[str, dict[str, set[str]]] = defaultdict(dict)
        self.includers: dict[str, dict[str, set[str]]] = defaultdict(dict)
        for path, lines in includes.items():
            for include in lines:
                if target := resolve(path, include.target, folders, known):
                    self.included[path].setdefault(target, set()).update(include.archs)
                    if path in headers:
                        self.includers[target][path] = self.included[path][target]
        self._headers = headers
        self._reach: dict[str, set[str]] = {}

    def reach(self, path: str) -> set[str]:
        """The file and all that it includes, however indirectly."""
        if path not in self._reach:
            seen, pending = {path}, [path]
            while pending:
                fresh = self.included[pending.pop()].keys() - seen
                seen |= fresh
                pending += fresh
            self._reach[path] = seen
        return self._reach[path]

    def gates(self, header: str) -> list[str]:
        """The headers that include this one only for some architectures."""
        return [path for path, archs in self.includers[header].items() if len(archs) < len(ARCHS)]

    def archs(self) -> dict[str, tuple[str, ...]]:
        """A header exists where some way to it is open.

        Only a guard on its own `#include` or its folder's name narrows a header. One that gated headers merely
        happen to use stays open to all, since a user may include it directly.
        """
        archs = {header: self._by_folder(header) for header in self._headers}
        gated = [header for header in self._headers if self.gates(header)]
        narrowed = True
        while narrowed:
            narrowed = False
            for header in gated:
                ways = [archs[path] & guard for path, guard in self.includers[header].items()]
                open_on = archs[header] & set().union(*ways)
                narrowed |= open_on != archs[header]
                archs[header] = open_on
        return {header: tuple(sorted(found)) for header, found in archs.items()}

    def _by_folder(self, header: str) -> set[str]:
        layout, folders = self.checkout.owner(header).layout, (self.checkout.header_name(header) or "").split("/")[:-1]
        named = {arch for folder in folders if (arch := arch_named(folder))}
        return named or set(layout.archs if folders and folders[0] in layout.header_folders else ARCHS)
