"""The glossary that holds in a repository: the built-in one, its settings, and the tables in its AGENTS.md."""

import json
import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

from agent_tools.glossary.prose import Prose
from agent_tools.glossary.surroundings import around, is_code, is_path, is_quoted
from agent_tools.glossary.tables import table_terms
from agent_tools.glossary.terms import Term
from agent_tools.markdown.parser import page_text
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.settings import SETTINGS_FILE, load_settings

GUIDE_FILE = "AGENTS.md"
# `\b` would not do: it sees no boundary between a Chinese and a Latin letter.
_WORD = "[A-Za-z0-9_]"


class Misuse(NamedTuple):
    start: int
    end: int
    wrong: str
    right: str
    reason: str
    # Whether putting `right` in its place is sure to be correct.
    certain: bool
    term: str


class Entry(NamedTuple):
    """What a translator should know of a term. A name has the same `zh` and `en`."""

    zh: str
    en: str
    note: str = ""


class Glossary:
    def __init__(self, terms: Iterable[Term], renderings: Iterable[Entry] = ()) -> None:
        """Of two terms with one wrong form, or two renderings of one word, the later holds."""
        self.terms = {form: term for term in terms for form in term.forms}
        self.renderings = {entry.zh: entry for entry in renderings}

    @cached_property
    def _forms(self) -> re.Pattern[str]:
        return _any_of(self.terms)

    @cached_property
    def _identifiers(self) -> re.Pattern[str]:
        return _any_of(form for form, term in self.terms.items() if term.in_code)

    def find(self, prose: str) -> list[Misuse]:
        """The wrong forms in plain prose, with character offsets."""
        misuses = []
        for found in self._forms.finditer(prose):
            (start, end), form = found.span(), found[0]
            # Nearly every match is the namespace, so it is worth ruling out first.
            if prose.startswith("::", end):
                continue
            term = self.terms[form]
            right = term.forms[form]
            before, after = around(prose, start, end)
            if not term.is_wrong_between(before, after) or is_path(before, after):
                continue
            in_code = is_code(before, form, after)
            # A misspelt identifier is misspelt in `layout::ColumMajor` too, but `fea-ture` is no `ture`.
            if in_code and not (term.in_code and not form[1:].islower()):
                continue
            inside_right = form in right and prose.startswith(right, max(0, start - right.index(form)))
            if not inside_right and not is_quoted(before, after, right):
                certain = not in_code and term.is_certain_between(before, after)
                misuses.append(Misuse(start, end, form, right, term.reason, certain, term.id))
        return misuses

    def find_in_markdown(self, data: bytes, name: str) -> list[Misuse]:
        """The wrong forms in the prose of a page or a piece of one, with byte offsets."""
        text, offset = page_text(data, name)
        # A page that bears a wrong form as its name describes an API of that name.
        subject = posixpath.splitext(posixpath.basename(name))[0].removesuffix("_en")
        candidates, position = [], 0
        for misuse in self.find(text):
            offset += len(text[position : misuse.start].encode())
            position = misuse.start
            misuse = misuse._replace(start=offset, end=offset + len(misuse.wrong.encode()))
            if misuse.wrong != subject and not _labels_its_own_page(data, misuse):
                candidates.append(misuse)
        if not candidates:
            return []
        from agent_tools.glossary.literals import Literals

        prose = Prose(data, name)
        literals = Literals(data, name, set(self.terms))

        def is_certain(misuse: Misuse) -> bool:
            in_code = self.terms[misuse.wrong].in_code
            return misuse.certain and not literals.may_hold(misuse.start, misuse.end, is_misspelt_code=in_code)

        return [misuse._replace(certain=is_certain(misuse)) for misuse in candidates if misuse.start in prose]

    def find_in_code(self, code: str) -> Iterator[Misuse]:
        """The misspelt identifiers in code, with character offsets. Code may define them, so none is certain."""
        for found in self._identifiers.finditer(code):
            term = self.terms[found[0]]
            yield Misuse(*found.span(), found[0], term.forms[found[0]], term.reason, False, term.id)

    def entries_for(self, text: str) -> list[Entry]:
        """The names and renderings that bear on a piece of Chinese or English text."""
        entries = {}
        for form, term in self.terms.items():
            right = term.forms[form]
            if right.isascii() and not right.islower() and (_mentions(text, right) or _mentions(text, form)):
                entries[right] = Entry(right, right, f"never {form} in prose")
        lowered = text.lower()
        for entry in self.renderings.values():
            if entry.zh in text or _mentions(lowered, entry.en.lower()):
                entries[entry.zh] = entry
        return list(entries.values())


def load_glossary(repo: Repo) -> Glossary:
    settings, shipped = load_settings(repo, "glossary"), built_in()
    standard = [Term.from_entry(entry) for entry in shipped["terms"]]
    listed = list(table_terms(repo.read(GUIDE_FILE) or b"", GUIDE_FILE))
    if listed:
        known = Glossary(standard)
        listed = [term for term in listed if not any(form in known.terms or known.find(form) for form in term.forms)]
    terms = [*listed, *standard, *map(Term.from_entry, settings.get("terms", []))]
    renderings = [Entry(**entry) for source in (shipped, settings) for entry in source.get("translations", [])]
    off = set(settings.get("disable", []))
    names = {name for term in terms for name in (term.id, *term.forms)} | {entry.zh for entry in renderings}
    if unknown := sorted(off - names):
        raise UserError(f"{SETTINGS_FILE}: glossary.disable: no entry is called '{unknown[0]}'; give its wrong form")
    return Glossary(
        (
            term._replace(forms={form: right for form, right in term.forms.items() if form not in off})
            for term in terms
            if term.id not in off
        ),
        (entry for entry in renderings if entry.zh not in off),
    )


@cache
def built_in() -> dict[str, Any]:
    glossary: dict[str, Any] = json.loads(Path(__file__).with_name("built_in.json").read_bytes())
    return glossary


def _any_of(forms: Iterable[str]) -> re.Pattern[str]:
    """Matches a Latin form only as a whole word. Each choice starts with its literal, which keeps the search quick."""
    choices = []
    for form in sorted(forms, key=len, reverse=True):
        start = f"(?<!{_WORD}{re.escape(form)})" if re.match(_WORD, form) else ""
        choices.append(re.escape(form) + start + (f"(?!{_WORD})" if re.match(_WORD, form[-1]) else ""))
    return re.compile("|".join(choices) or "(?!)")


def _mentions(text: str, word: str) -> bool:
    return word in text and bool(re.search(rf"(?<!{_WORD}){re.escape(word)}s?(?!{_WORD}|::)", text))


def _labels_its_own_page(data: bytes, misuse: Misuse) -> bool:
    """As in `[AICore](api/AICore.md)`."""
    if not data.startswith(b"](", misuse.end) or data[misuse.start - 1 : misuse.start] != b"[":
        return False
    destination = data[misuse.end + 2 : misuse.end + 1000].partition(b")")[0]
    return posixpath.basename(destination).partition(b".")[0].removesuffix(b"_en") == misuse.wrong.encode()
