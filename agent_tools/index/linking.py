"""Joins the facts of all files: symbols to their pages, examples and tests."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from agent_tools.cpp.architectures import ARCHS
from agent_tools.cpp.model import CLASS_KINDS
from agent_tools.index.facts import CodeFacts, Facts, PageFacts
from agent_tools.index.includes import IncludeGraph
from agent_tools.index.model import Stack, Symbol, label_key
from agent_tools.index.stacks import StackReader
from agent_tools.index.symbols import SymbolTable, build_table
from agent_tools.project.checkout import Checkout
from agent_tools.project.layouts import DOCS
from agent_tools.project.model import Example


class Linked(NamedTuple):
    table: SymbolTable
    examples: list[Example]
    stacks: dict[str, list[Stack]]  # by example's folder; under "" the others, such as Blaze's in tests
    pages: dict[str, list[tuple[str, int]]]  # the symbols that each page documents, by path and line
    labels: set[tuple[str, str, str, int]]  # other ways to ask for a symbol: the label's key, then name, path, line
    includes: dict[str, list[str]]  # the library headers that each header and example source includes directly


def link(checkout: Checkout, listed: list[Example], facts: Mapping[str, Facts]) -> Linked:
    code = {path: found for path, found in facts.items() if isinstance(found, CodeFacts)}
    headers = {path: found.declarations for path, found in code.items() if checkout.header_name(path)}
    graph = IncludeGraph({path: found.includes for path, found in code.items()}, headers, checkout)
    table = build_table(headers, graph)
    # An example inside another comes after it, and takes its own files.
    homes = {path: one.folder for one in listed for path in one.files if path in facts and path not in headers}
    _link_users(table, code, homes, headers)
    pages = _link_pages(table, graph, {path: found for path, found in facts.items() if isinstance(found, PageFacts)})
    readers = {path: StackReader(table, path, found) for path, found in code.items() if found.types}
    examples = {example.folder: _narrowed(example, homes, readers) for example in listed}
    stacks: dict[str, list[Stack]] = defaultdict(list)
    for path, reader in readers.items():
        stacks[homes.get(path, "")] += reader.stacks()
    for symbol in table.symbols:  # a name has a definition for each architecture, and an example uses only one
        archs = (None, *symbol.compiled_archs)
        symbol.examples = [home for home in symbol.examples if examples[home].only_arch in archs]
    includes = {path: sorted(targets) for path, targets in graph.included.items() if targets}
    with_code = [example for example in examples.values() if example.sources]
    return Linked(table, with_code, dict(stacks), pages, set(_labels(table, facts)), includes)


def _labels(table: SymbolTable, facts: Mapping[str, Facts]) -> Iterator[tuple[str, str, str, int]]:
    """Docs call a specialization by its page's title or its header's name, such as `KernelMatmulBasic`."""
    for symbol in table.symbols:
        found = symbol.declaration
        labels = [found.name]
        labels += [f".{member.name}" for member in found.members if member.kind == "function" or found.kind == "enum"]
        if found.kind in CLASS_KINDS:
            labels.append(posixpath.basename(symbol.path).partition(".")[0])
            labels += [
                page.title for path in symbol.docs if isinstance(page := facts[path], PageFacts) and page.locations
            ]
        for label in labels:
            yield label_key(label), symbol.name, symbol.path, symbol.line


def _narrowed(example: Example, homes: Mapping[str, str], readers: Mapping[str, StackReader]) -> Example:
    """With the files that the index has read, and the architecture that its policies allow, if that is only one."""
    example = replace(example, files=tuple(path for path in example.files if homes.get(path) == example.folder))
    own = [readers[path] for path in example.files if path in readers]
    possible = set(ARCHS).intersection(*(reader.archs() for reader in own))
    allowed = tuple(arch for arch in ARCHS if arch in possible)
    if len(allowed) == 1:
        example = replace(example, arch=allowed[0], archs=allowed)
    for reader in own:
        reader.arch = example.only_arch
        for symbol in reader.selected():
            if example.folder not in symbol.examples:
                symbol.examples.append(example.folder)
    return example


def _link_users(
    table: SymbolTable, code: Mapping[str, CodeFacts], homes: Mapping[str, str], headers: Container[str]
) -> None:
    """A name counts for the primary template. Which specialization an example selects is for its stack to say."""
    known = table.by_name.keys()
    meanings: dict[tuple[str, tuple[str, ...]], list[Symbol]] = {}
    for path, facts in code.items():
        is_test = any(folder in ("test", "tests") for folder in path.split("/"))
        if not (is_test or path in homes or path in headers):
            continue
        names = facts.names.split()
        written = known & names
        for qualified in (name for name in names if "::" in name):
            parts = qualified.split("::")
            written.update("::".join(parts[: count + 1]) for count, part in enumerate(parts) if part in known)
        for name in written:
            key = name, facts.namespaces
            if key not in meanings:
                named = table.named(name, facts.namespaces) if not name.startswith("::") else []
                meanings[key] = [symbol for symbol in named if not symbol.declaration.is_specialization]
            for symbol in meanings[key]:
                users = symbol.examples if path in homes else symbol.tests if is_test else symbol.headers
                user = homes.get(path, path)
                if user != symbol.path and users[-1:] != [user]:
                    users.append(user)


def _link_pages(
    table: SymbolTable, graph: IncludeGraph, pages: Mapping[str, PageFacts]
) -> dict[str, list[tuple[str, int]]]:
    by_path = defaultdict(list)
    for symbol in table.symbols:
        by_path[symbol.path].append(symbol)
    documented = {}
    for path, page in pages.items():
        if page.locations:
            headers = [header for location in page.locations for header in _with_variants(location, graph)]
            located = [symbol for header in headers for symbol in by_path[header]]
            symbols = _subjects(page, located)
        elif path.startswith(f"{graph.checkout.owner(path).path(DOCS)}/"):
            title = re.split("[(（]", page.title)[0].rstrip()
            symbols = table.named(title) or table.named(title.replace(" ", ""))
            for section in page.sections if not symbols else ():
                for symbol in table.named(section):
                    if not symbol.declaration.is_specialization and path not in symbol.docs:
                        symbol.docs.append(path)
        else:
            continue
        for symbol in symbols:
            symbol.docs.append(path)
        if symbols:
            documented[path] = [(symbol.path, symbol.line) for symbol in symbols]
    return documented


def _with_variants(header: str, graph: IncludeGraph) -> list[str]:
    """A header, and the files of the same name that it includes from the architectures' folders."""
    file = posixpath.basename(header)
    return [header, *(path for path in graph.included[header] if posixpath.basename(path) == file)]


def _subjects(page: PageFacts, located: list[Symbol]) -> list[Symbol]:
    in_title = set(re.findall(r"\w+", page.title, re.A)) | {page.title.replace(" ", "")}
    classes = [symbol for symbol in located if symbol.declaration.kind in CLASS_KINDS]
    primaries = {symbol.name for symbol in classes if not symbol.declaration.is_specialization}
    return (
        [symbol for symbol in located if symbol.name in in_title]
        or [symbol for symbol in located if symbol.name in page.subjects]
        or [symbol for symbol in classes if symbol.name not in primaries]
        or classes
        or located
    )
