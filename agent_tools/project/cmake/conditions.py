"""The conditions of `if`, and generator expressions."""

import operator
import re
from collections.abc import Callable, MutableMapping
from contextlib import suppress

_FALSE = re.compile(r"|0|OFF|NO|FALSE|N|IGNORE|(.*-)?NOTFOUND", re.IGNORECASE)
_TRUE = re.compile(r"ON|YES|TRUE|Y|0*[1-9]\d*", re.IGNORECASE)
_COMPARISON = re.compile(r"(STR|VERSION_|)(EQUAL|LESS|GREATER|LESS_EQUAL|GREATER_EQUAL)")
_ORDERS = {"EQUAL": "eq", "LESS": "lt", "GREATER": "gt", "LESS_EQUAL": "le", "GREATER_EQUAL": "ge"}
_GENERATOR = re.compile(r"\$<(\w*):?((?:(?!\$<)[^>])*)>")


class Quoted(str):
    """A word in quotes, which is never a keyword or the name of a variable."""


def is_off(value: str) -> bool:
    return _FALSE.fullmatch(value) is not None


def holds(words: list[str], variables: MutableMapping[str, str], asks: Callable[[str, str], bool]) -> bool:
    """`asks` answers the tests that have one operand, such as DEFINED and EXISTS."""
    while ")" in words and "(" in words[: (end := words.index(")"))]:
        start = end - 1 - words[:end][::-1].index("(")
        words = [*words[:start], str(int(holds(words[start + 1 : end], variables, asks))), *words[end + 1 :]]
    result, joiner, start = True, "AND", 0
    for at, word in enumerate([*words, "AND"]):  # CMake gives AND no precedence over OR
        if word in ("AND", "OR") and not isinstance(word, Quoted):
            term = _term(words[start:at], variables, asks)
            result, joiner, start = (result and term) if joiner == "AND" else (result or term), word, at + 1
    return result


def _term(words: list[str], variables: MutableMapping[str, str], asks: Callable[[str, str], bool]) -> bool:
    def value(word: str) -> str:
        return word if isinstance(word, Quoted) else variables.get(word, word)

    match words:
        case ["NOT", *rest]:
            return not _term(rest, variables, asks)
        case [test, operand]:
            return asks(test, operand)
        case [item, "IN_LIST", name]:
            return value(item) in variables.get(name, "").split(";")
        case [left, "MATCHES", pattern]:
            groups = _groups(pattern, value(left))
            variables.update({f"CMAKE_MATCH_{number}": text for number, text in enumerate(groups)})
            return bool(groups)
        case [left, test, right]:
            return _compares(value(left), test, value(right))
        case [word]:
            return bool(_TRUE.fullmatch(word)) or not (isinstance(word, Quoted) or is_off(variables.get(word, "")))
    return False


def _groups(pattern: str, text: str) -> list[str]:
    with suppress(re.error):
        if found := re.search(pattern, text):
            return [found[0], *found.groups("")]
    return []


def _compares(left: str, test: str, right: str) -> bool:
    with suppress(ValueError):
        if parts := _COMPARISON.fullmatch(test):
            key: Callable[[str], object] = _version if parts[1] == "VERSION_" else str if parts[1] else float
            return bool(getattr(operator, _ORDERS[parts[2]])(key(left), key(right)))
    return False


def _version(text: str) -> list[int]:
    return [*map(int, re.findall(r"\d+", text)), 0, 0, 0, 0][:4]


def generated(words: list[str]) -> list[str]:
    """The words with their generator expressions worked out, for a release build of device code."""
    text, count = ";".join(words), 1
    while count:
        text, count = _GENERATOR.subn(lambda match: _generate(match[1], match[2]), text)
    return [word for word in text.split(";") if word]


def _generate(name: str, argument: str) -> str:
    parts = argument.split(",")
    tests = {
        "COMPILE_LANGUAGE": parts != ["C"],
        "CONFIG": "Release" in parts,
        "BOOL": not is_off(argument),
        "NOT": argument == "0",
        "AND": "0" not in parts,
        "OR": "1" in parts,
        **dict.fromkeys(("STREQUAL", "EQUAL"), len(set(parts)) == 1),
        **dict.fromkeys(("CXX_COMPILER_ID", "ASC_COMPILER_ID"), "Clang" in parts),
        "PLATFORM_ID": "Linux" in parts,
    }
    if name == "IF" and len(parts) == 3:
        return parts[1] if parts[0] == "1" else parts[2]
    return argument if name in ("1", "BUILD_INTERFACE") else str(int(tests[name])) if name in tests else ""
