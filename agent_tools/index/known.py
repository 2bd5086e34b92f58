"""What a checkout is known to hold, arranged for the questions that `index check` asks."""

from collections import defaultdict
from functools import cached_property

from agent_tools.cpp.model import Declaration
from agent_tools.cpp.reader import read_source
from agent_tools.index.library import Index
from agent_tools.project.layouts import ASC_DEVKIT, CPP_SUFFIXES
from agent_tools.workspace.listing import listing_of

# Ascend C's own namespace is left out: the toolkit defines much of it.
_OWN_NAMESPACES = ("Catlass", "tla", "Blaze")


class Known:
    def __init__(self, index: Index) -> None:
        self.repo = index.repo
        self.table = index.table
        self.checkout = index.checkout
        self.own_files = listing_of(index.repo).files
        self.files = set(self.checkout.with_libraries(self.own_files))
        self.words = index.library_words()
        by_place = {(symbol.path, symbol.line): symbol for symbol in index.symbols()}
        self.subjects = {page: [by_place[place] for place in places] for page, places in index.pages().items()}
        names = map(self.checkout.header_name, self.files)
        self.library_folders = {name.split("/")[0] for name in names if name and "/" in name}
        self.top_folders = {path.partition("/")[0] for path in self.files if "/" in path}
        self._other_code: dict[str, list[str]] = {}
        self._implemented: dict[str, list[Declaration]] = {}

    @cached_property
    def namespaces(self) -> dict[str, set[str]]:
        """Each way to write a namespace, with the names in it."""
        namespaces = defaultdict(set)
        for symbol in self.table.symbols:
            parts = symbol.qualified_name.split("::")
            if parts[0] in _OWN_NAMESPACES:
                for end in range(1, len(parts)):
                    for start in range(end):
                        namespaces["::".join(parts[start:end])].add(parts[end])
        return dict(namespaces)

    @cached_property
    def methods(self) -> dict[str, list[Declaration]]:
        methods = defaultdict(list)
        for symbol in self.table.symbols:
            for member in symbol.declaration.members:
                methods[member.name].append(member)
        return dict(methods)

    @cached_property
    def _by_file_name(self) -> dict[str, list[str]]:
        paths = defaultdict(list)
        for path in sorted(self.files):
            paths[path.rpartition("/")[2]].append(path)
        return dict(paths)

    def ending_in(self, tail: str) -> list[str]:
        return [path for path in self._by_file_name.get(tail.rpartition("/")[2], ()) if f"/{path}".endswith(f"/{tail}")]

    def other_code(self, name: str) -> list[str]:
        """The C++ files outside `include/` that hold a name. Examples and tests add to the library's namespaces."""
        if name not in self._other_code:
            listed = self.repo.git("grep", "--untracked", "-lzwF", "-e", name, may_fail=True).split("\0")
            sources = [path for path in listed if path.endswith(CPP_SUFFIXES)]
            self._other_code[name] = [path for path in sources if not self.checkout.header_name(path)]
        return self._other_code[name]

    def implemented(self, name: str) -> list[Declaration]:
        """Overloads under `impl/`, some of which Ascend C never declares under `include/`."""
        private = tuple(f"{folder}/" for folder in ASC_DEVKIT.private if folder in self.top_folders)
        if not private:
            return []
        if name not in self._implemented:
            paths = [path for path in self.other_code(name) if path.startswith(private)]
            sources = [read_source(self.repo.read(path) or b"", bodies=False) for path in paths]
            self._implemented[name] = [found for source in sources for found in source.walk() if found.name == name]
        return self._implemented[name]
