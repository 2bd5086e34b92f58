"""Which pages are pairs, which way each is translated, and which pages stand alone."""

import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from stat import S_ISLNK
from typing import NamedTuple

from agent_tools.markdown.twins import (
    chinese_names,
    configured_twins,
    english_names,
    find_twins,
    from_names,
    is_chinese,
    read_name,
)
from agent_tools.translation.history.direction import led_by_english
from agent_tools.translation.tokens import Language
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.settings import load_settings, path_matcher

# U+3400 to U+9FFF in UTF-8, which spares decoding thousands of pages.
_CHINESE_BYTES = re.compile(rb"(?:\xe3[\x90-\xbf]|[\xe4-\xe9][\x80-\xbf])[\x80-\xbf]")


class Pair(NamedTuple):
    source: str
    target: str
    # The source's.
    language: Language
    # Where the translation is now. It differs from `target` after the source was renamed.
    found_at: str

    @property
    def is_misplaced(self) -> bool:
        return self.found_at != self.target

    @property
    def chinese_and_english(self) -> tuple[str, str]:
        return (self.source, self.target) if self.language == "zh" else (self.target, self.source)

    @property
    def paths(self) -> tuple[str, str, str]:
        return self.source, self.target, self.found_at


@dataclass
class Catalogue:
    # From Chinese page to English page, the excluded ones too: links lead to them all the same.
    twins: dict[str, str]
    pairs: list[Pair] = field(default_factory=list)
    # Pages that may want a translation, with where it would go; see `wants_translation`.
    alone: list[Pair] = field(default_factory=list)
    # Translations whose source is gone, with where it would be.
    orphans: list[Pair] = field(default_factory=list)
    # Pairs of a page and a symbolic link. To write the link would change the page that it leads to.
    linked: list[Pair] = field(default_factory=list)

    @property
    def paths(self) -> set[str]:
        return {path for pair in (*self.pairs, *self.alone, *self.orphans, *self.linked) for path in pair.paths}

    def keep(self, wanted: Callable[[Pair], bool]) -> None:
        for pairs in (self.pairs, self.alone, self.orphans, self.linked):
            pairs[:] = filter(wanted, pairs)

    def hand_over(self, pair: Pair, heir: Pair) -> None:
        """The translation of `pair` turns out to be that of a page which seemed to stand alone."""
        self.pairs[:] = [heir if each == pair else each for each in self.pairs]
        self.alone[:] = [*(each for each in self.alone if each.source != heir.source), pair]

    def follow_renames(self, renames: dict[str, str]) -> None:
        """Joins each orphan to the page that its source became, if that has no translation of its own."""
        alone = {pair.source: pair for pair in self.alone}
        heirs = {read_name(old).plain: new for old, new in renames.items() if new in alone}
        for orphan in list(self.orphans):
            if heir := alone.pop(heirs.get(read_name(orphan.target).plain, ""), None):
                self.orphans.remove(orphan)
                self.pairs.append(heir._replace(found_at=orphan.target))
        self.alone = list(alone.values())


def find_pairs(repo: Repo, pages: list[str]) -> Catalogue:
    """`pages` includes those that a sparse checkout leaves out, so that their twins do not seem to stand alone."""
    settings = load_settings(repo, "translation")
    excluded, reversed_ = (path_matcher(settings.get(key, [])) for key in ("exclude", "reverse"))
    configured, present = configured_twins(repo), set(pages)
    catalogue = Catalogue(_without_false_twins(repo, find_twins(present, configured, repo.read), configured))
    followers = led_by_english(repo, {zh: en for zh, en in catalogue.twins.items() if _is_open(zh, en, configured)})
    named = {*catalogue.twins, *catalogue.twins.values(), *configured, *configured.values()}
    unknown = (page for page in filter(reversed_, pages if settings else ()) if page not in named)
    english = [page for page in unknown if not read_name(page).language and not is_chinese(repo.read(page) or b"")]
    facts = catalogue.twins, configured, english
    for zh, en in from_names("places", pages, facts, lambda: _Names(*facts[:2]).places(pages, english)):
        if not settings or not (excluded(zh) or excluded(en)):
            is_reversed = zh in followers or (settings and (reversed_(zh) or reversed_(en)))
            _file(repo, catalogue, Pair(en, zh, "en", zh) if is_reversed else Pair(zh, en, "zh", en), present)
    return catalogue


def wants_translation(repo: Repo, pair: Pair) -> bool:
    """A page with no twin may simply be written in English."""
    return pair.language == "en" or bool(_CHINESE_BYTES.search(repo.read(pair.source) or b""))


def _without_false_twins(repo: Repo, twins: dict[str, str], configured: dict[str, str]) -> dict[str, str]:
    """`docs/en/a.md` does not translate `docs/a.md` if there was a `docs/zh/a.md`: it has lost its source."""
    usual = {
        chinese_names(en)[0]: zh
        for zh, en in twins.items()
        if read_name(en).in_folder and not read_name(zh).in_folder and zh not in configured
    }
    if not usual or not repo.head:
        return twins
    folders = {posixpath.dirname(path) for path in usual}
    once = repo.git("log", "-z", "--format=", "--name-only", "--no-renames", "HEAD", "--", *folders).split("\0")
    false = {usual.get(path.strip("\n")) for path in once}
    return {zh: en for zh, en in twins.items() if zh not in false}


def _is_open(zh: str, en: str, configured: dict[str, str]) -> bool:
    """Chinese is the source where its name has no mark, and in the folders `zh` and `en`, as CANN has it."""
    in_cann_folders = "zh" in zh.split("/") and "en" in en.split("/")
    return bool(read_name(zh).language) and not in_cann_folders and zh not in configured


def _file(repo: Repo, catalogue: Catalogue, pair: Pair, present: set[str]) -> None:
    locations = [f"{repo.root}/{path}" for path in (pair.source, pair.target) if path in present]
    try:
        links = sum([S_ISLNK(os.lstat(location).st_mode) for location in locations])
    except OSError:
        return
    if links == len(locations):
        return
    if links:
        catalogue.linked.append(pair)
    elif pair.source not in present:
        catalogue.orphans.append(pair)
    elif pair.target not in present:
        catalogue.alone.append(pair)
    elif pair.chinese_and_english in catalogue.twins.items():
        catalogue.pairs.append(pair)


class _Names:
    """Where a page's twin is, or would go. A new one is named as the pairs of the nearest folder are."""

    def __init__(self, twins: dict[str, str], configured: dict[str, str]) -> None:
        self.english_of = configured | twins
        self.chinese_of = {en: zh for zh, en in self.english_of.items()}
        # For a folder and the marks in a Chinese page's name: where the English pages are, and how their names end.
        self.habits: defaultdict[tuple[str, ...], Counter[tuple[str, str]]] = defaultdict(Counter)
        self._places: dict[tuple[str, ...], tuple[str, str] | None] = {}
        self._usual = {zh: en for zh, en in twins.items() if zh not in configured}
        for zh, en in self._usual.items():
            folder, file = posixpath.split(en)
            mark = posixpath.splitext(file)[0].removeprefix(posixpath.splitext(read_name(file).plain)[0])
            self.habits[posixpath.dirname(zh), *read_name(zh)[1:]][folder, mark] += 1

    def places(self, pages: list[str], english: list[str]) -> list[tuple[str, str]]:
        """The Chinese and English name of each page. Those in `english` have no mark, as Chinese pages otherwise."""
        for page in english:
            self.chinese_of[page] = self._mirror._like_its_neighbours(page) or chinese_names(page)[0]
        return list(dict.fromkeys(map(self._chinese_and_english, pages)))

    @cached_property
    def _mirror(self) -> "_Names":
        """The same habits with the languages exchanged."""
        return _Names({en: zh for zh, en in self._usual.items()}, {})

    def _chinese_and_english(self, page: str) -> tuple[str, str]:
        if page in self.english_of:
            return page, self.english_of[page]
        if page in self.chinese_of:
            return self.chinese_of[page], page
        if read_name(page).language == "en":
            return chinese_names(page)[0], page
        return page, self._like_its_neighbours(page) or english_names(page)[0]

    def _like_its_neighbours(self, page: str) -> str:
        folder, marks = page.rpartition("/")[0], read_name(page)[1:]
        if (folder, *marks) not in self._places:
            self._places[folder, *marks] = self._english_place(folder, marks)
        if not (place := self._places[folder, *marks]):
            return ""
        stem, dot, extension = read_name(page).plain.rpartition("/")[2].rpartition(".")
        return f"{place[0]}/{stem}{place[1]}{dot}{extension}".lstrip("/")

    def _english_place(self, folder: str, marks: tuple[str, ...]) -> tuple[str, str] | None:
        parts = folder.split("/") if folder else []
        for depth in reversed(range(len(parts) + 1)):
            if habits := self.habits.get(("/".join(parts[:depth]), *marks)):
                english, mark = max(habits, key=habits.__getitem__)
                has_own_language = read_name("/".join([*parts[depth:], "page"])).in_folder
                return None if has_own_language else ("/".join([english, *parts[depth:]]), mark)
        return None
