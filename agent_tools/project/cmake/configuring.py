"""What `configure_file` makes of its input."""

import re
from collections.abc import Callable

from agent_tools.project.cmake.conditions import is_off

_DEFINITION = re.compile(r"^([ \t]*#[ \t]*)cmakedefine(01)?[ \t]+(\w+)([^\r\n]*)", re.MULTILINE)
_BETWEEN_AT_SIGNS = r"@(\w+)@"


def configured(data: bytes, options: tuple[str, ...], value: Callable[[str], str]) -> bytes:
    def definition(line: re.Match[str]) -> str:
        start, as_digit, name, rest = line.groups()
        is_on = not is_off(value(name))
        if as_digit:
            return f"{start}define {name} {is_on:d}"
        return f"{start}define {name}{rest}" if is_on else f"/* #undef {name} */"

    if "COPYONLY" in options:
        return data
    reference = _BETWEEN_AT_SIGNS if "@ONLY" in options else rf"{_BETWEEN_AT_SIGNS}|\$\{{(\w+)\}}"
    text = _DEFINITION.sub(definition, data.decode("utf-8-sig", "surrogateescape"))
    return re.sub(reference, lambda found: value(found[1] or found[2]), text).encode(errors="surrogateescape")
