"""CMake's commands and their words, with byte ranges."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from agent_tools.cpp.model import Span

BUILD_FILE = "CMakeLists.txt"
BLOCKS = ("if", "foreach", "function", "macro", "while", "block")

_ENDS = tuple(f"end{block}" for block in BLOCKS)
_TOKEN = re.compile(
    rb'#\[(=*)\[.*?\]\1\]|#[^\n]*|\[(=*)\[.*?\]\2\]|"(?:\\.|[^"\\])*+"|[()]|(?:\\.|"[^"\n]*"|[^\s()#"\\])+', re.DOTALL
)


class Command(NamedTuple):
    name: str  # in lower case
    words: list[str]  # as written, with their quotes
    spans: list[Span]  # of the words
    span: Span


Section = tuple[Command, list[Command]]


@lru_cache(maxsize=1024)
def parse(data: bytes) -> list[Command]:
    """The result is shared between calls, and must not be changed."""
    commands: list[Command] = []
    command, depth = Command("", [], [], Span(0, 0)), 0
    for match in _TOKEN.finditer(data, 3 if data.startswith(b"\xef\xbb\xbf") else 0):
        token = match[0].decode(errors="surrogateescape")
        if token[0] == "#":
            continue
        inside, depth = depth > 0, max(0, depth + (token == "(") - (token == ")"))
        if inside and depth:
            command.words.append(token)
            command.spans.append(Span(*match.span()))
        elif inside:
            commands.append(command._replace(span=Span(command.span.start, match.end())))
        elif token != "(":
            command = Command(token.lower(), [], [], Span(*match.span()))
    return commands


def sections(head: Command, remaining: Iterator[Command]) -> list[Section]:
    """Consumes a block, up to its end. Each branch of an `if` is a section of its own."""
    found: list[Section] = [(head, [])]
    depth = 0
    for command in remaining:
        depth += (command.name in BLOCKS) - (command.name in _ENDS)
        if depth < 0:
            break
        if depth == 0 and command.name in ("elseif", "else"):
            found.append((command, []))
        else:
            found[-1][1].append(command)
    return found


def after(keyword: str, words: list[str]) -> list[str]:
    """The words between a keyword and the next one. Keywords are in capitals."""
    rest = words[words.index(keyword) + 1 :] if keyword in words else []
    return rest[: next((at for at, word in enumerate(rest) if re.fullmatch(r"[A-Z_]{3,}", word)), len(rest))]
