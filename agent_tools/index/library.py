"""The index of one checkout: the door through which commands and other jobs come."""

from __future__ import annotations

import posixpath
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain, groupby
from typing import TYPE_CHECKING, Any

from agent_tools.index.model import Stack, Symbol, in_layer_order, label_key
from agent_tools.index.reports import Listed
from agent_tools.index.store import Changed, Contents, Store
from agent_tools.project.layouts import CPP_SUFFIXES
from agent_tools.workspace.cache import pack, unpack
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import Tree

if TYPE_CHECKING:
    from agent_tools.index.symbols import SymbolTable
    from agent_tools.project.checkout import Checkout
    from agent_tools.project.model import Example

_READ = (*CPP_SUFFIXES, ".md")


def open_index(repo: Repo) -> Index:
    """The index as of its first use. Open it again after changing files."""
    return Index(repo)


class Index:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._store = Store(repo, _CONTENTS)
        self._parts: dict[str, Any] = {}

    def find(self, name: str, header: str = "") -> list[Symbol]:
        """All that bears a name, which may be qualified: primary templates, specializations and overloads."""
        ending = f"::{name.removeprefix('::')}"
        sql = "SELECT symbols FROM symbols WHERE name = ? AND substr(full_name, ?) = ? AND instr(paths, ?)"
        groups = self._store.values(sql, name.rpartition("::")[2], -len(ending), ending, header)
        return _in_order(symbol for group in groups for symbol in group if header in ("", symbol.path))

    def find_by_label(self, label: str) -> list[Symbol]:
        """By a name in any letter case, a page's title or a header's name. `.name` gives the owners of a member."""
        rows = set(self._store.rows("SELECT name, path, line FROM labels WHERE key = ?", label_key(label)))
        names = sorted({name for name, _, _ in rows})
        return [symbol for name in names for symbol in self.find(name) if (name, symbol.path, symbol.line) in rows]

    def names(self) -> list[str]:
        return [name for (name,) in self._store.rows("SELECT DISTINCT name FROM symbols ORDER BY name")]

    def libraries(self) -> list[str]:
        """Those that have a symbol."""
        return sorted({library for (library,) in self._store.rows("SELECT library FROM layers")})

    def listed(self, libraries: list[str], layers: Sequence[str]) -> list[Listed]:
        """In layer order."""
        rows = self._store.rows("SELECT rowid, library, layer FROM layers ORDER BY rowid")
        chosen = ", ".join(str(row) for row, library, layer in rows if library in libraries and layer in layers)
        groups = self._store.values(f"SELECT listed FROM layers WHERE rowid IN ({chosen}) ORDER BY rowid")
        return [symbol for group in groups for symbol in group]

    @cached_property
    def table(self) -> SymbolTable:
        """Every symbol, loaded at once. `find` is much quicker for a few names."""
        from agent_tools.index.symbols import SymbolTable

        return SymbolTable(_in_order(chain.from_iterable(self._store.values("SELECT symbols FROM symbols"))))

    @cached_property
    def table_on_demand(self) -> SymbolTable:
        """Answers as `table` does of a name or a type, and loads only the names that it is asked for."""
        from agent_tools.index.symbols import TableOnDemand

        return TableOnDemand(self.find)

    def symbols(self) -> list[Symbol]:
        return self.table.symbols

    @cached_property
    def checkout(self) -> Checkout:
        from agent_tools.project.checkout import Checkout

        return Checkout(Tree(self.repo.root))

    def examples(self) -> list[Example]:
        """The checkout's own first, then those of the libraries in it. Their `files` are only C++ and Markdown."""
        examples: list[Example] = self._part("examples")
        return examples

    def find_example(self, typed: str) -> Example | None:
        from agent_tools.project.model import folders_named

        examples, wanted = {example.folder: example for example in self.examples()}, posixpath.normpath(typed)
        exact = [folder for folder, example in examples.items() if wanted in (folder, example.name)]
        built = (folder for folder, one in examples.items() if wanted in (part.name for part in one.executables))
        return examples.get(next(iter(exact or folders_named(examples, wanted) or built), ""))

    def example(self, typed: str) -> Example:
        if found := self.find_example(typed):
            return found
        near = near_names(typed, [example.name for example in self.examples()])
        hint = f"did you mean {', '.join(near)}?" if near else "name a folder whose CMake file builds a kernel"
        raise UserError(f"no example '{typed}' here; {hint}")

    def stacks(self, example: Example | None = None) -> list[Stack]:
        """The kernels that an example puts together; or all in the checkout, those of the examples first."""
        stacks: dict[str, list[Stack]] = self._part("stacks")
        folders = [example.folder] if example else [*(one.folder for one in self.examples()), ""]
        return [stack for folder in folders for stack in stacks.get(folder, ())]

    def includes(self) -> dict[str, list[str]]:
        """For each header and example source, the library headers that it includes directly, on any architecture."""
        includes: dict[str, list[str]] = self._part("includes")
        return includes

    def pages(self) -> dict[str, list[tuple[str, int]]]:
        """For each API page, the path and line of the symbols that it documents."""
        pages: dict[str, list[tuple[str, int]]] = self._part("pages")
        return pages

    def broken(self) -> dict[str, tuple[int, ...]]:
        """The lines of library headers that did not parse."""
        broken: dict[str, tuple[int, ...]] = self._part("broken")
        return broken

    def library_words(self) -> set[str]:
        """Every identifier in the library's code, members and locals included."""
        return set(self._part("words").split())

    def _part(self, name: str) -> Any:
        if name not in self._parts:
            (self._parts[name],) = self._store.values("SELECT value FROM parts WHERE name = ?", name)
        return self._parts[name]


def _in_order(symbols: Iterable[Symbol]) -> list[Symbol]:
    return sorted(symbols, key=lambda symbol: (symbol.path, symbol.line))


def near_names(typed: str, names: list[str], limit: int = 5) -> list[str]:
    from rapidfuzz import fuzz, process

    def closeness(first: str, second: str, **_: object) -> float:
        return max(fuzz.ratio(first, second), 70 + 20 * len(first) / len(second) if first and first in second else 0)

    plain = {name: label_key(name) for name in names if name.strip("_")}
    found = process.extract(label_key(typed), plain, scorer=closeness, limit=limit, score_cutoff=65)
    return [str(name) for _, _, name in found]


def is_read(path: str) -> bool:
    return path.endswith((*_READ, "CMakeLists.txt", ".cmake"))


def _update(database: sqlite3.Connection, checkout: Checkout, changed: Changed) -> None:
    from agent_tools.index.facts import CodeFacts, facts_of
    from agent_tools.index.linking import link

    listed = _listed_examples(database, checkout, changed)
    database.executemany("DELETE FROM facts WHERE path = ?", [(path,) for path in changed])
    facts = {path: unpack(blob) for path, blob in database.execute("SELECT path, facts FROM facts")}
    fresh = {
        path: facts_of(checkout, path, data)
        for path, data in changed.items()
        if data is not None and path.endswith(_READ)
    }
    database.executemany("INSERT INTO facts VALUES (?, ?)", [(path, pack(found)) for path, found in fresh.items()])
    facts = dict(sorted((facts | fresh).items()))
    linked = link(checkout, listed, facts)
    _store_symbols(database, _in_order(linked.table.symbols))
    headers = {
        path: found for path, found in facts.items() if isinstance(found, CodeFacts) and checkout.header_name(path)
    }
    parts = {
        "listed": listed,
        "examples": linked.examples,
        "stacks": linked.stacks,
        "pages": linked.pages,
        "includes": linked.includes,
        "broken": {path: found.broken_lines for path, found in headers.items() if found.broken_lines},
        "words": " ".join({word for found in headers.values() for word in found.words()}),
    }
    database.execute("DELETE FROM labels")
    database.executemany("INSERT INTO labels VALUES (?, ?, ?, ?)", sorted(linked.labels))
    database.execute("DELETE FROM parts")
    database.executemany("INSERT INTO parts VALUES (?, ?)", [(name, pack(part)) for name, part in parts.items()])


def _store_symbols(database: sqlite3.Connection, symbols: list[Symbol]) -> None:
    """In small groups, so that a question loads little more than its answer."""
    groups = defaultdict(list)
    for symbol in symbols:
        groups[symbol.name, f"::{symbol.qualified_name}"].append(symbol)
    database.execute("DELETE FROM symbols")
    database.executemany(
        "INSERT INTO symbols VALUES (?, ?, ?, ?)",
        ((*names, "\n".join({symbol.path for symbol in group}), pack(group)) for names, group in groups.items()),
    )
    layers = groupby(in_layer_order(symbols), lambda symbol: (symbol.library, symbol.layer))
    database.execute("DELETE FROM layers")
    database.executemany(
        "INSERT INTO layers VALUES (?, ?, ?)", ((*place, pack(list(map(Listed.of, group)))) for place, group in layers)
    )


def _listed_examples(database: sqlite3.Connection, checkout: Checkout, changed: Changed) -> list[Example]:
    """A large tree takes a second to search, and most edits cannot change what is found."""
    from agent_tools.project.examples import find_examples

    known = {path for (path,) in database.execute("SELECT path FROM facts")}
    for (stored,) in database.execute("SELECT value FROM parts WHERE name = 'listed'").fetchall():
        listed: list[Example] = unpack(stored)
        unbuilt = {path for example in listed if example.obstacle for path in example.sources}
        edited = [path for path, data in changed.items() if data is not None and path in known]
        if len(edited) == len(changed) and all(
            p.endswith(".md") or p in unbuilt or checkout.header_name(p) for p in edited
        ):
            return listed
    return [example for library in checkout.libraries for example in find_examples(checkout, of=library)]


_CONTENTS = Contents(
    name="code",
    is_wanted=is_read,
    tables=(
        "TABLE facts (path PRIMARY KEY, facts)",
        "TABLE symbols (name, full_name, paths, symbols, PRIMARY KEY (name, full_name))",
        "TABLE layers (library, layer, listed)",
        "TABLE labels (key, name, path, line, PRIMARY KEY (key, name, path, line)) WITHOUT ROWID",
        "TABLE parts (name PRIMARY KEY, value)",
    ),
    update=_update,
    private_too=False,
)
