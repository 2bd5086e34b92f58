"""Compares the commands, options and MCP tool names in a skill with the real ones."""

import difflib
import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Literal, get_args, get_origin

from agent_tools.signature import Parameter, read_signature
from agent_tools.skill_catalog.clients import COMMAND
from agent_tools.tools import OWN_COMMANDS, TOOLS, Tool
from agent_tools.workspace.parameters import Marker

_TOOLS = {tool.command: tool for tool in TOOLS}
_GROUPS = {command.split()[0] for command in _TOOLS if " " in command}
# At the start of a shell command, so not in `pipx install ./cann-skills` or `cd cann-skills`.
_CALL = re.compile(rf"(?:^[ \t]*(?:\$ )?|[|;&(`][ \t]*)(?:\w+=\S*[ \t]+)*{COMMAND}(?=[ \t])", re.MULTILINE)
_WORD = re.compile(r"""(?:[ \t]|\\\r?\n)+((?:"[^"\n]*"|'[^'\n]*'|<\w[^<>\n]*>|[^\s|;&<>()`#\\])+)""")
_OPTION = re.compile(r"--?[a-z][a-z0-9-]*")
_NAME = re.compile(r"[a-z][a-z0-9-]*")

# A rule and its message.
Fault = tuple[str, str]


def calls_in(code: str) -> Iterator[tuple[int, list[str]]]:
    """Where shell text runs our command, and the words that follow it."""
    for call in _CALL.finditer(code):
        words, position = [], call.end()
        while word := _WORD.match(code, position):
            words.append(word[1].strip("[]"))
            position = word.end()
        yield call.end(), words


def faults_in_call(words: list[str]) -> Iterator[Fault]:
    if not words or words[0] in ("--version", "--help", "-h", *OWN_COMMANDS):
        return
    length = 2 if words[0] in _GROUPS else 1
    command = " ".join(words[:length])
    if command in _TOOLS:
        yield from _faults_in_options(_TOOLS[command], words[length:])
    elif words[0].startswith("-"):
        yield "unknown-option", f"{words[0]} goes after the command"
    # Other words stand for any command, as in `cann-skills docs COMMAND`.
    elif len(words) >= length and _NAME.fullmatch(words[length - 1]):
        yield "unknown-command", f"`{COMMAND} {command}` is not a command{_hint(command, _TOOLS)}"


def faults_in_mention(text: str, *, about_mcp: bool) -> Iterator[Fault]:
    """Inline code may name a command without `cann-skills`, or an MCP tool."""
    words = next(calls_in(f"{COMMAND} {text}"))[1]
    if words and (words[0] in _TOOLS or (words[0] in _GROUPS and len(words) > 1)):
        yield from faults_in_call(words)
    served = [tool.mcp_name for tool in TOOLS if tool.over_mcp]
    groups = "|".join(group.replace("-", "_") for group in _GROUPS)
    if about_mcp and re.fullmatch(rf"(?:{groups})_[a-z_]+", text) and text not in served:
        yield "unknown-command", f"`{text}` is not an MCP tool{_hint(text, served)}"


def faults_in_lone_option(text: str) -> Iterator[Fault]:
    option = _OPTION.match(text) if text.startswith("--") else None
    if option and option[0] != "--version" and not any(option[0] in _options(tool) for tool in TOOLS):
        yield "lone-option", f"no {COMMAND} command has {option[0]}; if it is another program's, name that with it"


def _faults_in_options(tool: Tool, words: list[str]) -> Iterator[Fault]:
    options = _options(tool)
    own = words[: words.index("--")] if "--" in words else words
    for word, following in zip(own, [*own[1:], ""], strict=False):
        option, _, value = word.partition("=")
        if not _OPTION.fullmatch(option):
            continue
        if option not in options:
            yield "unknown-option", f"`{tool.command}` has no option {option}{_hint(option, options)}"
            continue
        choices, value = _choices(options[option]), value or following
        if choices and value not in choices and re.fullmatch(r"[a-z0-9][\w-]*", value):
            yield "unknown-option", f"{option} of `{tool.command}` takes {', '.join(choices)}, not {value}"


@cache
def _options(tool: Tool) -> dict[str, Parameter | None]:
    signature = read_signature(tool.load())
    common = ["-h", "--help", "--json", *(["--repo"] if signature.takes_repo else [])]
    return dict.fromkeys(common) | {
        "--" + parameter.name.replace("_", "-"): parameter
        for parameter in signature.parameters
        if not parameter.positional and Marker.AFTER_DASHES not in parameter.markers
    }


def _choices(parameter: Parameter | None) -> tuple[str, ...]:
    kind = parameter and parameter.kind
    kind = get_args(kind)[0] if get_origin(kind) is list else kind
    return get_args(kind) if get_origin(kind) is Literal else ()


def _hint(wrong: str, right: Iterable[str]) -> str:
    return "".join(f"; did you mean {near}?" for near in difflib.get_close_matches(wrong, list(right), n=1))
