"""An example's command line as the arguments of an operator."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from agent_tools.cpp.model import Source

_WHOLE = re.compile(r"\d{1,9}")
_LIST = re.compile(r"\d{1,9}(?:,\d{1,9})*")
_ASSIGNED = re.compile(r"(\w+)(?:\(\))?\s*=[^;,]*?\bargv\[(\d+)\]")


def assigned_names(source: Source) -> dict[int, str]:
    """The variables that take the program's arguments, by position."""
    return {int(place) - 1: name for name, place in _ASSIGNED.findall(source.code.decode(errors="replace"))}


def read_settings(names: dict[int, str], lines: Sequence[Sequence[str]]) -> tuple[list[str], dict[str, str]]:
    """The command line with `$name` for each argument of the operator, and their kinds.

    Only whole numbers are offered. A word may choose other types, and a fraction may be worked into the example's
    data, where the operator would never see it.
    """
    words: list[str] = []
    kinds: dict[str, str] = {}
    for place, values in enumerate(zip(*lines, strict=False)):
        name = names.get(place, "")
        is_offered = re.match("[A-Za-z]", name) and "device" not in name.lower() and name not in kinds
        if is_offered and all(map(_LIST.fullmatch, values)):
            is_list = name.lower().endswith("list") or not all(map(_WHOLE.fullmatch, values))
            kinds[name] = "int[]" if is_list else "int"
            words.append(f"${name}")
        else:
            words.append("." if os.path.isabs(values[0]) else values[0])
    return words, kinds


def values_in(line: Sequence[str], words: Sequence[str], kinds: dict[str, str]) -> dict[str, int | list[int]]:
    given = {word[1:]: value for word, value in zip(words, line, strict=False) if word[1:] in kinds and word[0] == "$"}
    return {
        name: [int(part) for part in value.split(",")] if kinds[name] == "int[]" else int(value)
        for name, value in given.items()
    }
