"""Which Chinese and English files are each other's twins."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from typing import NamedTuple, TypeVar

from agent_tools.markdown.pages import SUFFIXES
from agent_tools.markdown.parser import CHINESE
from agent_tools.workspace.cache import code_stamp, digest, remembered
from agent_tools.workspace.patterns import lazy_pattern
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.settings import clean_path, load_settings

Answer = TypeVar("Answer")

FEWEST_REMEMBERED = 300
_CODE = r"(?P<code>(?P<zh>zh(?:[-_](?:cn|hans))?|cn)|en(?:[-_](?:us|gb))?)"
# As in `docs/zh_cn/` and `docs/source_en/`; and as in `README_CN.md` and `README.en-US.md`.
_IN_FOLDER = lazy_pattern(rf"(?:(?<![^/])|(?<=[a-z])[-_]){_CODE}(?=/|$)", re.IGNORECASE)
_IN_NAME = lazy_pattern(rf"(?<=[^/])[-_.]{_CODE}(?=\.\w+$)", re.IGNORECASE)
_NOT_PROSE = lazy_pattern(r"```.*?```|`[^`\n]*`|\]\([^)\n]*\)|<[^<>]*>", re.DOTALL)


class Name(NamedTuple):
    """A path taken apart. Twins have the same `plain` path."""

    plain: str
    # "zh" or "en" where a folder or the file's name says so, else empty.
    in_folder: str
    in_name: str

    @property
    def language(self) -> str:
        return self.in_name or self.in_folder


@lru_cache(maxsize=50_000)
def read_name(path: str) -> Name:
    folder, _, file = path.rpartition("/")
    (plain_folder, in_folder), (plain_file, in_name) = _unmarked(_IN_FOLDER, folder), _unmarked(_IN_NAME, file)
    return Name(f"{plain_folder}/{plain_file}".lstrip("/"), in_folder, in_name)


@lru_cache(maxsize=50_000)
def _unmarked(marks: re.Pattern[str], text: str) -> tuple[str, str]:
    """A folder's path or a file's name without its marks, and the language of the last one."""
    found = list(marks.finditer(text))
    if not found:
        return text, ""
    return "/".join(filter(None, marks.sub("", text).split("/"))), "zh" if found[-1]["zh"] else "en"


def is_named_english(path: str) -> bool:
    return read_name(path).language == "en"


def english_names(path: str) -> list[str]:
    """Where the English twin of a page, image or folder may be, the most usual place first."""
    return [name for name in _other_names(path, "en") if name != path]


def chinese_names(path: str) -> list[str]:
    """The reverse of `english_names`."""
    return [name for name in _other_names(path, "zh") if name != path]


def _other_names(path: str, language: str) -> list[str]:
    folders = [_respelt(_IN_FOLDER, path, language, long) for long in (False, True)]
    names = [name for folder in (*folders, path) for name in _file_names(folder, language, folder != path)]
    return list(dict.fromkeys(names))


def _file_names(path: str, language: str, folder_tells: bool) -> list[str]:
    plain = _IN_NAME.sub("", path)
    stem, extension = posixpath.splitext(plain)
    marked = f"{stem}_{language}{extension}"
    if plain == path:
        return [plain, marked] if folder_tells else [marked]
    # `T.zh-CN.md` goes with `T.en-US.md`, and `T.zh.md` with `T.en.md`.
    has_region = any(len(mark["code"]) > 2 for mark in _IN_NAME.finditer(path))
    respelt = [_respelt(_IN_NAME, path, language, long) for long in (has_region, not has_region)]
    return [plain, *respelt, marked] if language == "zh" else [*respelt, plain, marked]


def _respelt(marks: re.Pattern[str], path: str, language: str, long: bool) -> str:
    def respell(mark: re.Match[str]) -> str:
        old = mark["code"]
        if bool(mark["zh"]) == (language == "zh"):
            return mark[0]
        region = {"zh": "CN", "en": "US"}[language]
        joint = old[2:3] or ("_" if marks is _IN_FOLDER else "-")
        new = language + (joint + region) * long
        is_lower = old.islower() and (len(old) > 2 or marks is _IN_FOLDER)
        return mark[0].removesuffix(old) + (new.upper() if old.isupper() else new.lower() if is_lower else new)

    return marks.sub(respell, path)


def configured_twins(repo: Repo) -> dict[str, str]:
    """The pairs that the settings name, from Chinese page to English page."""
    pairs = load_settings(repo, "translation").get("pairs", [])
    return {clean_path(pair["zh"]): clean_path(pair["en"]) for pair in pairs}


def find_twins(
    files: Collection[str], configured: dict[str, str], read: Callable[[str], bytes | None]
) -> dict[str, str]:
    """Maps each Chinese page to its English twin, where both are among `files`, which should be a set.

    A page is `read` only where the names leave a doubt.
    """
    twins = {zh: en for zh, en in configured.items() if zh in files and en in files}
    taken = {*twins, *twins.values()}
    pages = sorted(files)
    candidates = from_names("twins", pages, twins, lambda: list(_ranked_candidates(pages, taken)))
    for zh, en in candidates:
        if taken.isdisjoint((zh, en)) and _contents_agree(zh, en, read):
            twins[zh] = en
            taken |= {zh, en}
    return twins


def from_names(kind: str, pages: list[str], facts: object, work_out: Callable[[], Answer]) -> Answer:
    """An answer that needs only the pages' names and some `facts`. Thousands of names are slow to read."""
    if len(pages) < FEWEST_REMEMBERED:
        return work_out()
    key = digest(kind, "\0".join(pages), repr(facts))
    return remembered("page-names", key, code_stamp("markdown", "translation"), work_out)


def _ranked_candidates(files: list[str], taken: set[str]) -> Iterator[tuple[str, str]]:
    groups = defaultdict(list)
    for page in (path for path in files if path.endswith(SUFFIXES) and path not in taken):
        groups[read_name(page).plain].append(page)
    folders = {page.rpartition("/")[0] for page in files}
    language_folders = {found for folder in folders for found in _language_folders(folder)}
    for group in (group for group in groups.values() if len(group) > 1):
        yield from ((zh, en) for _, zh, en in sorted(_candidates(group, language_folders)))


def is_chinese(data: bytes) -> bool:
    """Whether a page is written in Chinese. An English one may have a language switch, or a few lines left over."""
    text = _NOT_PROSE.sub("", data.decode(errors="ignore"))
    return len(CHINESE.findall(text)) > len(re.findall("[A-Za-z]{2,}", text))


def _language_folders(folder: str) -> Iterator[tuple[str, str]]:
    """Each folder above this one that holds a language's folder, with that language."""
    for mark in _IN_FOLDER.finditer(folder):
        yield folder[: mark.start()], "zh" if mark["zh"] else "en"


def _candidates(group: list[str], language_folders: set[tuple[str, str]]) -> Iterator[tuple[int, str, str]]:
    """The ways to pair pages that have one plain path, each with its rank."""
    for zh in group:
        for en in group:
            chinese, english = read_name(zh), read_name(en)
            if chinese.language == "en" or english.language == "zh" or chinese.language == english.language:
                continue
            is_alike = bool(chinese.in_folder) == bool(english.in_folder)
            # Two pages alone need no rank.
            usual = [] if is_alike and len(group) == 2 else english_names(zh)
            if en in usual:
                yield usual.index(en), zh, en
            elif is_alike:
                yield len(usual), zh, en
            elif english.in_folder or _has_no_sibling(zh, language_folders):
                yield 100, zh, en


def _has_no_sibling(page: str, language_folders: set[tuple[str, str]]) -> bool:
    """`docs/a.md` is the translation of `docs/zh/a.md` only where there is no `docs/en/`."""
    own = _language_folders(posixpath.dirname(page))
    return not any({(above, "zh"), (above, "en")} <= language_folders for above, _ in own)


def _contents_agree(zh: str, en: str, read: Callable[[str], bytes | None]) -> bool:
    chinese, english = read_name(zh), read_name(en)
    if not english.language:
        return not is_chinese(read(en) or b"")
    if not chinese.language and english.in_folder:
        return bool(CHINESE.search((read(zh) or b"").decode(errors="ignore")))
    return True
