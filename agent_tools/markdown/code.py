"""Tells comments and strings from code, in the languages of fenced blocks."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Literal

Family = Literal["c", "shell", "hash", "json", "other"]
_FAMILIES: dict[Family, str] = {
    "c": "c c++ cpp cc cxx h hpp cuda asc ascendc java js javascript ts typescript go rust proto jsonc json5",
    "shell": "bash sh shell zsh console shell-session",
    "hash": "python py python3 cmake yaml yml toml ini make makefile dockerfile conf",
    "json": "json",
}
_FAMILY_OF = {tag: family for family, tags in _FAMILIES.items() for tag in tags.split()}
# An escaped quote opens no string. Else each one in a string that never closes would scan the rest again.
_STRING = r"""(?<!\\)"(?:\\.|[^"\\\n])*"|(?<![\w\\])'(?:\\.|[^'\\\n])*'"""
_STRINGS: dict[Family, str] = {
    "c": rf"""R"(?P<mark>\w*)\([\s\S]*?(?:\)(?P=mark)"|\Z)|{_STRING}""",
    "hash": rf"(?P<quotes>\"{{3}}|'{{3}})[\s\S]*?(?P=quotes)|(?<=\b[bfr])'[^'\n]*'|{_STRING}",
    # A shell's strings run over line ends.
    "shell": r"""(?<!\\)"(?:\\.|\\\r?\n|[^"\\])*+"|(?<!\w)'[^']*'|(?<=\w)'[^'\n]*'""",
}
_NOT_NEWLINE = re.compile(r"[^\r\n]")
_SLASHES = r"(?<!:)//[^\r\n]*|/\*[\s\S]*?(?:\*/|\Z)"
_HASH = r"(?<!\S)#[^\r\n]*"
_COMMENTS: dict[Family, str] = {
    "c": _SLASHES,
    "json": _SLASHES,
    "shell": _HASH,
    "hash": r"#[^\r\n]*",
    "other": r"(?<!\S)//[^\r\n]*|(?<!\S)#+ [^\r\n]*",
}


@lru_cache(maxsize=256)
def tag_of(info: str) -> str:
    """The language in a fence's info string, such as `c++ title="x"` or `{.cpp}`, in lower case."""
    tag = re.match(r"[\s{.]*([\w+#-]*)", info)
    return tag[1].lower() if tag else ""


def family_of(info: str) -> Family:
    return _FAMILY_OF.get(tag_of(info), "other")


def comments_and_strings(code: str, family: Family) -> Iterator[tuple[str, int, int]]:
    """Yields ("comment" or "string", start, end). A comment includes its marker."""
    for found in _scanner(family).finditer(code):
        yield found.lastgroup or "", *found.span()


def bare_code(code: str, family: Family) -> str:
    """The code at the same offsets, with comments turned into spaces and strings into `"`."""
    return _scanner(family).sub(
        lambda found: _NOT_NEWLINE.sub('"' if found.lastgroup == "string" else " ", found[0]), code
    )


@cache
def _scanner(family: Family) -> re.Pattern[str]:
    return re.compile(f"(?P<string>{_STRINGS.get(family, _STRING)})|(?P<comment>{_COMMENTS[family]})")
