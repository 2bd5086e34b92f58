"""Comments that switch rules off, such as `<!-- cann-skills-disable-next-line term -->`."""

import re
from collections.abc import Iterable

from agent_tools.checks.rules import RULES, Problem, no_such_rule
from agent_tools.workspace.patterns import lazy_pattern

MARK = b"cann-skills-"
_DIRECTIVE = lazy_pattern(rb"<!--\s*cann-skills-((?:dis|en)able[\w-]*)([^<>]*?)-->")
_NEXT_LINE = lazy_pattern(rb"[^\n]*\n?[\s>]*([^\n]*)")

# (rule, start, end)
Silence = tuple[str, int, int]


def read_directives(
    data: bytes, markup: Iterable[tuple[int, int]], block_ends: dict[int, int]
) -> tuple[list[Silence], list[Problem]]:
    """`markup` holds the ranges of the page's HTML; `block_ends` maps the start of each code block to its end."""
    silences: list[Silence] = []
    problems = []
    off_since: dict[str, int] = {}
    for found in (found for start, end in markup for found in _DIRECTIVE.finditer(data, start, end)):
        action = found[1].decode()
        rules = re.findall(r"[^\s,，]+", found[2].decode().partition(" -- ")[0]) or list(RULES)
        if unknown := [rule for rule in rules if rule not in RULES]:
            message = no_such_rule(unknown[0])
            problems.append(Problem(*found.span(), "bad-directive", message))
        if action == "disable":
            off_since = dict.fromkeys(rules, found.end()) | off_since
        elif action == "enable":
            silences += [(rule, off_since.pop(rule), found.start()) for rule in rules if rule in off_since]
        elif reach := _reach(action, data, found, block_ends):
            silences += [(rule, *reach) for rule in rules]
        else:
            message = f"'{action}' is none of disable, enable, disable-line, disable-next-line and disable-file"
            problems.append(Problem(*found.span(), "bad-directive", message))
    return silences + [(rule, start, len(data)) for rule, start in off_since.items()], problems


def _reach(action: str, data: bytes, found: re.Match[bytes], block_ends: dict[int, int]) -> tuple[int, int] | None:
    if action == "disable-file":
        return 0, len(data)
    if action == "disable-line":
        end = data.find(b"\n", found.end())
        return data.rfind(b"\n", 0, found.start()) + 1, len(data) if end < 0 else end
    if action == "disable-next-line" and (line := _NEXT_LINE.match(data, found.end())):
        # No comment can stand inside a code block, so the fence's line stands for all of it.
        return line.start(1), block_ends.get(line.start(1), line.end())
    return None
