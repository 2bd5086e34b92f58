"""Faults in commands: `//` comments, and dashes that are not hyphens. Offsets are in characters."""

import re
from collections.abc import Iterator
from functools import lru_cache

from agent_tools.checks.languages import COMMAND
from agent_tools.checks.rules import Problem
from agent_tools.glossary.prose import Prose
from agent_tools.markdown.code import bare_code
from agent_tools.workspace.patterns import lazy_pattern

DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212\ufe63\uff0d"
_OPTION = lazy_pattern(rf"(?<![^\s\[|/])(?=-?[{DASHES}])([-{DASHES}]{{1,2}})([A-Za-z][A-Za-z0-9_-]*+)(?!\.\w)")
_PROSE_OPTION = lazy_pattern("\u2013-?([A-Za-z][A-Za-z0-9_-]*)".encode())
_REACH = 1000
_HERE_DOCUMENT = lazy_pattern(
    r"""(?<!<)<<-?[ \t]*['"\\]?([A-Za-z_]\w*)['"]?[^\n]*\n([\s\S]*?)(?:^[ \t]*\1[ \t]*$|\Z)""", re.M
)
# `//server/share` and Bazel's `//package:target` are arguments.
_SLASHES = lazy_pattern(r"^([^\n]*?)(?<![^\s;])//(?=[ \t]|[^\x00-\x7f])", re.MULTILINE)
_OPERAND = lazy_pattern(r" *[\w(]+ *(?:$|[-+*/%)])", re.ASCII | re.MULTILINE)
_KNOWN_COMMAND = lazy_pattern(rf"^[ \t]*+(?:{COMMAND}|[A-Za-z_]\w*=\S)", re.MULTILINE)
_ANY_COMMAND = lazy_pattern(r"[ \t]*(?:\$ +)?[a-z][\w.+-]*(?: +[\w./$\"=:~*+,{}<>|&@-]+)*[ \t]*", re.ASCII)
_PROGRAM = lazy_pattern(r"[ \t]*(?:\$ +)?[a-z][\w-]* ", re.ASCII)
_PROSE = lazy_pattern(r"[\u3400-\u9fff\u2500-\u257f]|\b(?:echo|printf)\b")


def bare_shell(code: str) -> str:
    """As `bare_code`, with here-documents blanked too."""
    if "<<" in code:
        code = _HERE_DOCUMENT.sub(
            lambda found: code[found.start() : found.start(2)] + re.sub(".", " ", code[found.start(2) : found.end()]),
            code,
        )
    return bare_code(code, "shell")


def is_command(line: str) -> bool:
    return bool(_KNOWN_COMMAND.match(line) or (" -" in line and _ANY_COMMAND.fullmatch(line)))


def comment_problems(bare: str) -> Iterator[Problem]:
    """Only beside a command: shell blocks also hold drawings of folders, output, and stray C++."""
    for found in _SLASHES.finditer(bare):
        start, end = found.end(1), found.end()
        before, after = bare[max(0, found.start() - _REACH) : start], bare[start : start + _REACH]
        command = (found[1].rstrip("\\ \t") or _neighbour(before, after)).strip()
        is_division = "=" in found[1] and not command.startswith("export ") and _OPERAND.match(bare, end)
        if not is_division and " = " not in command and (is_command(command) or _ANY_COMMAND.fullmatch(command)):
            # After a backslash, or between continued lines, `#` would break the command as well.
            fix = () if before.rstrip().endswith("\\") else ((start, end, "#"),)
            yield Problem(start, end, "shell-comment", "a shell runs what follows //; a comment starts with #", fix)


def _neighbour(before: str, after: str) -> str:
    """The line that a comment on a line of its own speaks of: the next one, or else the one before."""
    lines = (line.partition("// ")[0].strip() for line in [*after.split("\n"), *reversed(before.split("\n"))])
    return next((line for line in lines if line and not line.startswith("//")), "")


def dash_problems(bare: str, page: bytes, *, is_shell: bool) -> Iterator[Problem]:
    for found in _OPTION.finditer(bare):
        dashes, name = found.groups()
        before = bare[max(0, found.start() - _REACH) : found.start()]
        if "-" not in dashes and not _takes_options(before, is_shell=is_shell):
            continue
        spellings = _spellings(dashes, name, page)
        fix = ((*found.span(1), spellings[0]),) if len(spellings) == 1 else ()
        options = tuple(hyphens + name for hyphens in spellings)
        yield Problem(*found.span(), "option-dash", _message(found[0]), fix, options)


def _takes_options(before: str, *, is_shell: bool) -> bool:
    """Elsewhere a dash may be a minus, a branch in a drawing of folders, or the start of a remark."""
    earlier, _, command = before.rpartition("\n")
    if _PROSE.search(command):
        return False
    if _KNOWN_COMMAND.match(command + "-") or earlier.rstrip().endswith("\\"):
        return True
    return is_shell and bool(_PROGRAM.match(command))


def prose_dash_problems(page: bytes, name: str) -> list[Problem]:
    """Outside code, by byte offsets: a dash paired with a hyphen, or an option that its line also spells rightly."""
    problems = []
    for found in _PROSE_OPTION.finditer(page) if b"\xe2\x80\x93" in page else ():
        start, end = found.start() - (page[found.start() - 1 : found.start()] == b"-"), found.start(1)
        before, option = page[max(0, start - _REACH) : start].rpartition(b"\n")[2], found[1].decode()
        line = before + page[start : start + _REACH].partition(b"\n")[0]
        hyphens = "--" if b"-" in page[start:end] else "-"
        if not before[-1:].isalnum() and (hyphens == "--" or f" -{option} ".encode() in line):
            message = _message(page[start : found.end()].decode())
            problems.append(
                Problem(start, found.end(), "option-dash", message, ((start, end, hyphens),), (hyphens + option,))
            )
    prose = Prose(page, name) if problems else ()
    return [problem for problem in problems if problem.start in prose]


def _message(option: str) -> str:
    return f"'{option}' starts with a dash that is not a hyphen"


def _spellings(dashes: str, name: str, page: bytes) -> list[str]:
    """An editor makes one long dash of one hyphen or of two, so a long name needs other evidence."""
    if len(dashes) == 2 and dashes != "——":
        return ["--"]
    if (len(name) == 1 and len(dashes) == 1) or re.fullmatch(r"D[A-Z_][A-Z0-9_]+|O\d|j\d+", name):
        return ["-"]
    known = _options_on(page)
    return [hyphens for hyphens in ("--", "-") if (hyphens + name).encode() in known] or ["--", "-"]


@lru_cache(maxsize=1)
def _options_on(page: bytes) -> set[bytes]:
    return set(re.findall(rb"(?<![\w\x80-\xff-])--?[A-Za-z][\w-]*", page))
