"""The rules for code blocks. Each runs only once a cheap look has found what it needs."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import accumulate

from agent_tools.checks.languages import COMMAND, true_language
from agent_tools.checks.rules import Problem
from agent_tools.checks.shell import DASHES, bare_shell, comment_problems, dash_problems, is_command
from agent_tools.glossary.glossary import Glossary
from agent_tools.markdown.code import Family, bare_code, comments_and_strings, family_of, tag_of
from agent_tools.markdown.parser import CHINESE
from agent_tools.workspace.patterns import lazy_pattern

_FULL_WIDTH = lazy_pattern("[，；：（）［］｛｝＜＞＝！？＋＊／＆｜＂＇“”‘’。、【】\u3000]")
_FULL_WIDTH_TO_LINE_END = lazy_pattern(_FULL_WIDTH.pattern + ".*")
_ASCII_OF = str.maketrans("“”‘’。、【】", "\"\"''.,[]")
_CURLY_STRING = lazy_pattern("(?<=[“‘])[^“”‘’]*(?=[”’])")
_DASH = lazy_pattern(f"[{DASHES}]")
_QUOTE_MARKS = lazy_pattern(r"^[ \t>]+", re.MULTILINE)
_STATEMENT = lazy_pattern(rf"\s*(?:{COMMAND}|#include|[\w:~(].*(?:[\w\])] *[-+*/|&]?= *\S.*|\w\(.*\) *)[;{{]\s*$)")
_DRAWING = lazy_pattern("[\u2190-\u22ff\u2500-\u25ff×]")
_MAYBE_TRAILING_COMMA = lazy_pattern(r",(?:\s*+(?://.*|/\*.*?\*/)){0,5}+\s*+>")
_TRAILING_COMMA = lazy_pattern(r",\s*+>(?![=,)]|>{6}|\s*\d)")
# Their values need no quotes, so punctuation there may be text.
_FREE_TEXT = ("yaml", "yml", "toml", "ini", "conf", "make", "makefile", "dockerfile", "console", "shell-session")
_LONGEST_LINE = 2000


def block_problems(
    page: bytes, info: str, fence: int, start: int, end: int, glossary: Glossary, *, quoted: bool
) -> list[Problem]:
    """The faults in the code from `start` to `end`, whose block opens at `fence`."""
    code, tag = page[start:end].decode().replace("\r", " "), tag_of(info)
    if quoted:
        code = _QUOTE_MARKS.sub(lambda marks: " " * len(marks[0]), code)
    language = true_language(tag, code)
    problems = list(_problems_in(code, language or tag, page, glossary))
    problems = [problem._replace(block=start) for problem in in_bytes(problems, code, start)] if problems else []
    if language:
        message = f"the block is tagged {tag}, but it holds {language}"
        problems.append(Problem(fence, page.index(b"\n", fence), "code-language", message, (), (language,)))
    return problems


def span_problems(page: bytes, start: int, end: int) -> list[Problem]:
    """The faults in inline code, where only an option's dash is sure to be wrong."""
    code = page[start:end].decode().replace("`", " ")
    if not _DASH.search(code):
        return []
    return in_bytes(dash_problems(bare_shell(code), page, is_shell=False), code, start)


def in_bytes(problems: Iterable[Problem], code: str, start: int) -> list[Problem]:
    offsets = list(accumulate((len(character.encode()) for character in code), initial=start))
    return [
        problem._replace(
            start=offsets[problem.start],
            end=offsets[problem.end],
            fix=tuple((offsets[first], offsets[last], new) for first, last, new in problem.fix),
        )
        for problem in problems
    ]


def _problems_in(code: str, tag: str, page: bytes, glossary: Glossary) -> Iterator[Problem]:
    family = family_of(tag)
    if tag and family == "other":
        return
    for misuse in glossary.find_in_code(code):
        message = f"'{misuse.wrong}' should be '{misuse.right}'"
        yield Problem(misuse.start, misuse.end, "identifier", message, (), (misuse.right,))
    if family == "json" and "/" in code:
        yield from _json_comments(code)
    if family == "shell" and "//" in code:
        yield from comment_problems(bare_shell(code))
    if (family == "c" or not tag) and "<" in code and _MAYBE_TRAILING_COMMA.search(code):
        yield from _trailing_commas(code)
    if not code.isascii():
        yield from _wrong_characters(code, tag, family, page)


def _json_comments(code: str) -> Iterator[Problem]:
    for kind, start, end in comments_and_strings(code, "json"):
        if kind == "comment":
            yield Problem(start, end, "json-comment", "JSON has no comments; remove it, or tag the block jsonc")


def _wrong_characters(code: str, tag: str, family: Family, page: bytes) -> Iterator[Problem]:
    if (family == "shell" or not tag) and _DASH.search(code):
        yield from dash_problems(bare_shell(code), page, is_shell=bool(tag))
    if tag not in _FREE_TEXT and _may_have_full_width(code, family):
        yield from _full_width(bare_shell(code) if family == "shell" else bare_code(code, family), family)


def _may_have_full_width(code: str, family: Family) -> bool:
    """Nearly all of it follows a comment's mark on its line."""
    mark = "// " if family in ("c", "other") else "# "
    return any(
        mark not in code[code.rfind("\n", 0, found.start()) + 1 : found.start()]
        for found in _FULL_WIDTH_TO_LINE_END.finditer(code)
    )


def _full_width(bare: str, family: Family) -> Iterator[Problem]:
    for found in _FULL_WIDTH_TO_LINE_END.finditer(bare):
        line = bare[bare.rfind("\n", 0, found.start()) + 1 : found.end()]
        if family == "shell":
            line = line.partition(" //")[0]
        # Chinese words or a drawing make the line a remark or pseudo-code.
        if len(line) > _LONGEST_LINE or CHINESE.search(_CURLY_STRING.sub("", line)) or _DRAWING.search(line):
            continue
        if not _FULL_WIDTH.search(line) or (family == "other" and not _STATEMENT.match(_in_ascii(line))):
            continue
        if family != "shell" or (is_command(_in_ascii(line)) and not re.search(r"\b(?:echo|printf) ", line)):
            mark = found[0][0]
            message = f"full-width '{mark}' in code; write '{_in_ascii(mark)}'"
            yield Problem(found.start(), found.start() + 1, "full-width", message, (), (_in_ascii(mark),))


def _in_ascii(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_ASCII_OF)


def _trailing_commas(code: str) -> Iterator[Problem]:
    bare = bare_code(code, "c")
    for found in _TRAILING_COMMA.finditer(bare):
        elided = re.search(r"\.\.\.|…|省略|其他|其余", code[found.start() : found.end()])
        if not elided and _is_in_template_list(bare[max(0, found.start() - _LONGEST_LINE) : found.start()]):
            yield Problem(found.start(), found.start() + 1, "template-comma", "a template list cannot end with a comma")


def _is_in_template_list(before: str) -> bool:
    depth = 0
    for character in reversed(before):
        depth += (character in ">)") - (character in "<(")
        if depth < 0 or character == ";":
            return character == "<"
    return False
