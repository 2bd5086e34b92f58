"""An example's command line as the arguments of an operator."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from agent_tools.cpp.model import Source
from agent_tools.cpu_model.recipe import parameter_names

_WHOLE = re.compile(r"\d{1,9}")
_LIST = re.compile(r"\d{1,9}(?:,\d{1,9})*")
_ASSIGNED = re.compile(r"(\w+)(?:\(\))?\s*=[^;,]*?\bargv\[(\d+)\]")


def argument_names(source: Source, executable: str) -> dict[int, str]:
    """By position: from a usage line in the source, and else from the variables that take the arguments."""
    names = {int(place) - 1: name for name, place in _ASSIGNED.findall(source.code.decode(errors="replace"))}
    texts = re.findall(r'(?:"(?:[^"\\\n]|\\.)*"\s*)+', source.data.decode(errors="replace"))
    lines = (re.sub(r'"\s*"', "", text).strip().strip('"').partition("\\n")[0] for text in texts if executable in text)
    usage = next(filter(None, (parameter_names(line, executable) for line in lines if line.startswith(executable))), [])
    return names | dict(enumerate(usage))


def read_settings(names: dict[int, str], lines: Sequence[Sequence[str]]) -> tuple[list[str], dict[str, str]]:
    """The command line with `$name` for each argument of the operator, and their kinds.

    Only whole numbers are offered. A word may choose other types, and a fraction may be worked into the example's
    data, where the operator would never see it.
    """
    words: list[str] = []
    kinds: dict[str, str] = {}
    for place, values in enumerate(zip(*lines, strict=False)):
        name = names.get(place, f"argument{place + 1}" if len(set(values)) > 1 else "")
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
