"""`index page`: where a drafted page goes, and writing it."""

import posixpath
import re
from collections import Counter
from dataclasses import dataclass

from agent_tools.index.drafting import api_page, is_english, module_index
from agent_tools.index.library import Index
from agent_tools.index.lookup import resolve_name, show
from agent_tools.index.model import Symbol, in_layer_order, is_named
from agent_tools.index.reports import Drafted
from agent_tools.project.layouts import BLAZE, BLAZE_HEADERS, CATLASS, PLAIN
from agent_tools.workspace.changes import Changes
from agent_tools.workspace.errors import UserError


@dataclass
class Convention:
    """API pages mirror the headers: `pages` stands where `headers` does."""

    pages: str
    headers: str
    suffix: str = ".md"
    toc: bool = False


def draft(index: Index, name: str | None, language: str, out: str | None, force: bool, dry_run: bool) -> Drafted:
    repo = index.repo
    if not index.libraries():
        raise UserError("this repository has no C++ headers under include/ to draft pages from")
    if out and not out.endswith(".md"):
        raise UserError(f"--out takes a Markdown file, not {out}")
    symbols = _subject(index, name) if name else []
    convention = _convention(index, language, (symbols or in_layer_order(index.symbols()))[0])
    path = repo.relative(out) if out else _place(convention, symbols)
    if symbols:
        text = api_page(symbols, path, language, convention.toc, _usage(index, symbols))
    else:
        text = module_index(in_layer_order(index.symbols()), path, language)
    old, new = repo.read(path), text.encode()
    if old not in (None, new) and not (force or dry_run):
        raise UserError(f"{path} exists and differs; see how with --dry-run, then pass --force or another --out")
    changes = Changes(repo.root)
    changes.put(path, old, new)
    others = sorted({page for symbol in symbols for page in symbol.docs} - {path})
    return Drafted(path, old != new and not dry_run, others, changes.apply(dry_run=dry_run))


def _subject(index: Index, name: str) -> list[Symbol]:
    symbols = resolve_name(index, name)
    if not symbols:
        raise UserError(show(index, name, None, False).note or f"{name} is no template, type, alias or function")
    symbols = [symbol for symbol in symbols if symbol.qualified_name == name.removeprefix("::")] or symbols
    names = list(dict.fromkeys(symbol.qualified_name for symbol in symbols))
    if len(names) > 1:
        raise UserError(f"{name} can mean {' or '.join(names[:6])}; give one of them")
    return symbols


def _usage(index: Index, symbols: list[Symbol]) -> str:
    """The first alias of the symbol in an example that uses it."""
    from agent_tools.cpp.reader import read_source
    from agent_tools.cpp.type_names import parse_type

    for folder in [folder for symbol in symbols for folder in symbol.examples][:3]:
        for path in index.example(folder).sources:
            for found in read_source(index.repo.read(path) or b"").walk():
                written = parse_type(found.value.text) if found.kind == "alias" and found.value else None
                if written and is_named(symbols[0].qualified_name, written.name):
                    return f"{found.signature};"
    return ""


def _convention(index: Index, language: str, symbol: Symbol) -> Convention:
    """Learnt from the pages that there are: what is left of page and header once their common folders are cut off."""
    votes: dict[tuple[str, str], list[str]] = {}
    for page, places in index.pages().items():
        ours, theirs = page.split("/")[:-1], places[0][0].split("/")[:-1]
        is_own = index.checkout.owner(page).root == "."
        if is_own and is_english(page) == (language == "en") and ours[-1:] == theirs[-1:]:
            while ours and theirs and ours[-1] == theirs[-1]:
                ours, theirs = ours[:-1], theirs[:-1]
            votes.setdefault(("/".join(ours), "/".join(theirs)), []).append(page)
    if votes:
        (pages, headers), samples = max(votes.items(), key=lambda vote: len(vote[1]))
        suffix = Counter("_en.md" if page.endswith("_en.md") else ".md" for page in samples).most_common(1)[0][0]
        with_toc = sum(b"[TOC]" in (index.repo.read(page) or b"") for page in samples)
        return Convention(pages, headers, suffix, with_toc * 2 > len(samples))
    library = index.checkout.owner(symbol.path)
    if symbol.library == "Blaze":
        return Convention(BLAZE.api_pages, library.path(BLAZE_HEADERS), "_en.md" if language == "en" else ".md")
    layout = CATLASS if symbol.library in ("CATLASS", "TLA") else PLAIN
    return Convention(layout.api_pages.format(language=language), library.root)


def _place(convention: Convention, symbols: list[Symbol]) -> str:
    if not symbols:
        return posixpath.join(convention.pages, f"module_index{convention.suffix}")
    first = symbols[0]
    is_case = first.declaration.is_specialization
    folder, file = posixpath.split(first.home)
    stem = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9])(?=[A-Z][a-z])", "_", first.name).lower()
    stem = file.partition(".")[0] if is_case else re.sub(r"\W", "", stem)
    mirrored = f"{folder}/".removeprefix(f"{convention.headers}/")
    return posixpath.join(convention.pages, mirrored, stem + convention.suffix)
