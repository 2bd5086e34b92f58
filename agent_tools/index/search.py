"""`index search`: full-text search of docs and code, best hit first."""

from __future__ import annotations

import re
import sqlite3
from collections import Counter
from typing import TYPE_CHECKING

from agent_tools.index.files import read_file
from agent_tools.index.model import label_key
from agent_tools.index.reports import Hit, Hits
from agent_tools.index.store import Changed, Contents, Store
from agent_tools.index.words import Term, Tokenizer, terms_of
from agent_tools.project.layouts import CPP_SUFFIXES, DOCS, HEADER_SUFFIXES, HEADERS
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.text import line_at

if TYPE_CHECKING:
    from agent_tools.project.checkout import Checkout
    from agent_tools.project.libraries import Library

_HEADING = re.compile(rb"\n#{1,4} +([^\n<]*)")
_DEFINED_TYPE = re.compile(rb"\n(?:struct|class) +(\w+)")
_MARKUP = re.compile(rb"<(?:/?(?:a|p|t[dhr]|table|thead|tbody|span|div|ul|li|strong)\b[^>]*|!--[^>]*)>")
_LINK_TARGET = re.compile(rb"\]\([^)\n]*\)")
_SUFFIXES = (*CPP_SUFFIXES, ".md", ".py", ".sh", ".cmake", "CMakeLists.txt")
_TOKENIZER = "tokenize = 'porter ascii'"
_TITLE_WEIGHT = 1.0
_ALL_TERMS_BONUS = 1.25
_NAMED_BONUS = 2.0
_LONGEST_WORD = 4  # more Chinese characters than this are a phrase, which a page may word otherwise
_EXCERPT_LENGTH = 160


def search(repo: Repo, question: str, limit: int, only: str | None) -> Hits:
    terms = terms_of(question)
    if not terms:
        raise UserError("nothing to search for; give Chinese or English words, or a name")
    if limit < 0:
        raise UserError("--limit takes a count of hits, or 0 for all")
    ranked, exact = Store(repo, _CONTENTS).read(lambda database: _rank(database, terms))
    if only:
        ranked = [(path, title) for path, title in ranked if path.endswith(".md") == (only == "docs")]
    return Hits([_hit(repo, path, title, terms) for path, title in ranked[: limit or None]], len(ranked), exact)


def _rank(database: sqlite3.Connection, terms: list[Term]) -> tuple[list[tuple[str, str]], bool]:
    """Paths with their titles, and whether any file holds all the terms."""

    def scores(table: str, expression: str, weights: str = "") -> dict[int, float]:
        sql = f"SELECT rowid, -bm25({table}{weights}) FROM {table} WHERE {table} MATCH ?"
        return dict(database.execute(sql, (expression,)))

    exact = [term.exact for term in terms]
    complete = {row for (row,) in database.execute("SELECT rowid FROM bodies(?)", (" AND ".join(exact),))}
    # One word that occurs as typed means what grep would find; anything else is a question.
    literal = len(terms) == 1 and complete and (terms[0].text.isascii() or len(terms[0].text) <= _LONGEST_WORD)
    expression = " OR ".join(exact if literal else exact + [f'"{piece}"' for term in terms for piece in term.loose])
    body, title = scores("bodies", expression), scores("titles", expression, ", 4, 1")
    names = {label_key("".join(term.text for term in terms))}
    ranked = []
    sql = f"SELECT path, title, name, weight, id FROM documents WHERE id IN ({','.join(map(str, body))})"
    for path, heading, name, weight, row in database.execute(sql):
        score = (body[row] + _TITLE_WEIGHT * title.get(row, 0) + 0.01) * weight
        score *= _ALL_TERMS_BONUS if row in complete else 1
        score *= _NAMED_BONUS if not names.isdisjoint(name.split()) else 1
        ranked.append((-score, path, heading))
    return [(path, heading) for _, path, heading in sorted(ranked)], bool(complete)


def _hit(repo: Repo, path: str, title: str, terms: list[Term]) -> Hit:
    """Points at the first line that holds most of the question."""
    data = read_file(repo.root, path) or b""
    lowered = data.lower()
    worth: Counter[int] = Counter()
    for pieces in ([term.text for term in terms], [piece for term in terms for piece in term.loose]):
        for needle in dict.fromkeys(piece.lower().encode() for piece in pieces):
            position = lowered.find(needle)
            for _ in range(1 if len(pieces) == 1 else 50):
                if position < 0:
                    break
                worth[lowered.rfind(b"\n", 0, position) + 1] += len(needle)
                position = lowered.find(needle, lowered.find(b"\n", position) % (len(lowered) + 1))
        if worth:
            break
    start = min(worth, key=lambda offset: (-worth[offset], offset), default=0)
    line = data[start : data.find(b"\n", start) % (len(data) + 1)]
    text = " ".join(_LINK_TARGET.sub(b"]", _MARKUP.sub(b"", line)).decode("utf-8-sig", errors="replace").split())
    first = min((found for term in terms if (found := text.lower().find(term.text.lower())) >= 0), default=0)
    skipped = max(0, min(first - _EXCERPT_LENGTH // 4, len(text) - _EXCERPT_LENGTH))
    return Hit(path, line_at(data, start), title, text[skipped : skipped + _EXCERPT_LENGTH])


def _weight(library: Library, path: str) -> float:
    """A page that explains a thing comes before its header, and both before code that merely uses it."""
    path = path.removeprefix(f"{library.root}/")
    if path.startswith(".") or "tests/" in path or "CHANGELOG" in path:
        return 0.5
    if path.endswith(".md"):
        return 1.0 if path.startswith(f"{DOCS}/") or "/" not in path else 0.85
    return 0.85 if path.startswith(f"{HEADERS}/") else 0.6


def _update(database: sqlite3.Connection, checkout: Checkout, changed: Changed) -> None:
    tokenizer = Tokenizer()
    for path, data in changed.items():
        for (row,) in database.execute("SELECT id FROM documents WHERE path = ?", (path,)).fetchall():
            database.execute("DELETE FROM documents WHERE id = ?", (row,))
            database.execute("DELETE FROM titles WHERE rowid = ?", (row,))
            database.execute("DELETE FROM bodies WHERE rowid = ?", (row,))
        if data is None:
            continue
        *folders, file = path.encode().split(b"/")
        stem, is_page = file.rpartition(b".")[0], path.endswith(".md")
        if is_page:
            title, *headings = _HEADING.findall(b"\n" + data.removeprefix(b"\xef\xbb\xbf")) or [b""]
            title = title.replace(b"\\", b"").strip()
            names, data = [title], _MARKUP.sub(b" ", data)
        else:
            title, headings = b"", []
            names = list(dict.fromkeys(_DEFINED_TYPE.findall(data))) if path.endswith(HEADER_SUFFIXES) else []
        if stem.startswith(b"README") and folders:
            stem = folders[-1]
        keys = " ".join(label_key(name.decode(errors="replace").partition("（")[0]) for name in (stem, *names))
        row = database.execute(
            "INSERT INTO documents VALUES (NULL, ?, ?, ?, ?)",
            (path, title.decode(errors="replace"), keys, _weight(checkout.owner(path), path)),
        ).lastrowid
        main = tokenizer.tokens(b" ".join([stem, *names]), once_each=True)
        lesser = tokenizer.tokens(b" ".join(dict.fromkeys([*folders[-2:], *headings])), once_each=True)
        database.execute("INSERT INTO titles (rowid, main, lesser) VALUES (?, ?, ?)", (row, main, lesser))
        body = tokenizer.tokens(stem + b" " + data, once_each=not is_page)
        database.execute("INSERT INTO bodies (rowid, body) VALUES (?, ?)", (row, body))


_CONTENTS = Contents(
    name="text",
    is_wanted=lambda path: path.endswith(_SUFFIXES),
    tables=(
        "TABLE documents (id INTEGER PRIMARY KEY, path UNIQUE, title, name, weight)",
        f"VIRTUAL TABLE titles USING fts5(main, lesser, {_TOKENIZER})",
        f"VIRTUAL TABLE bodies USING fts5(body, {_TOKENIZER})",
    ),
    update=_update,
)
