"""The commands that only work out values. Each returns the variables that it sets, or None for a form that we lack."""

import ast
import operator
import posixpath
import re
from collections.abc import Callable, Mapping

from agent_tools.project.cmake.syntax import after

Values = dict[str, str] | None
_ARITHMETIC: dict[type, Callable[[int, int], int]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: _toward_zero(a, b),
    ast.Mod: lambda a, b: a - b * _toward_zero(a, b),
    ast.LShift: lambda a, b: a << b % 64,
    ast.RShift: operator.rshift,
    ast.BitAnd: operator.and_,
    ast.BitOr: operator.or_,
    ast.BitXor: operator.xor,
}


def items(value: str) -> list[str]:
    return [item for item in value.split(";") if item]


def _toward_zero(dividend: int, divisor: int) -> int:
    return abs(dividend) // abs(divisor) * (-1 if dividend * divisor < 0 else 1)


def _list(words: list[str], variables: Mapping[str, str]) -> Values:
    action, name, *rest = words
    old = items(variables.get(name, ""))
    results: dict[str, Callable[[], tuple[str, list[str]]]] = {
        "APPEND": lambda: (name, old + rest),
        "PREPEND": lambda: (name, rest + old),
        "REVERSE": lambda: (name, old[::-1]),
        "INSERT": lambda: (name, old[: int(rest[0])] + rest[1:] + old[int(rest[0]) :]),
        "TRANSFORM": lambda: (name, [_transformed(item, *rest) for item in old]),
        "SORT": lambda: (name, sorted(old)),
        "REMOVE_ITEM": lambda: (name, [item for item in old if item not in rest]),
        "REMOVE_DUPLICATES": lambda: (name, list(dict.fromkeys(old))),
        "FILTER": lambda: (name, [item for item in old if bool(re.search(rest[2], item)) == (rest[0] == "INCLUDE")]),
        "LENGTH": lambda: (rest[0], [str(len(old))]),
        "GET": lambda: (rest[-1], [old[int(at)] for at in rest[:-1]]),
        "FIND": lambda: (rest[1], [str(old.index(rest[0]) if rest[0] in old else -1)]),
        "JOIN": lambda: (rest[1], [rest[0].join(old)]),
        "SUBLIST": lambda: (rest[2], old[int(rest[0]) :][: None if rest[1] == "-1" else int(rest[1])]),
    }
    name, new = results[action]()
    return {name: ";".join(new)}


def _transformed(item: str, action: str, *rest: str) -> str:
    (text,) = rest
    return {"PREPEND": text + item, "APPEND": item + text}[action]


def _string(words: list[str], variables: Mapping[str, str]) -> Values:
    match words:
        case ["APPEND" | "CONCAT" as action, name, *rest]:
            return {name: (variables.get(name, "") if action == "APPEND" else "") + "".join(rest)}
        case ["TOLOWER" | "TOUPPER" | "STRIP" as action, text, name]:
            return {name: getattr(text, action.removeprefix("TO").lower())()}
        case ["LENGTH", text, name]:
            return {name: str(len(text.encode(errors="surrogateescape")))}
        case ["SUBSTRING", text, start, length, name]:
            return {name: text[int(start) :][: None if length == "-1" else int(length)]}
        case ["REPLACE", old, new, name, *rest]:
            return {name: "".join(rest).replace(old, new)}
        case ["REGEX", "REPLACE", pattern, new, name, *rest]:
            return {name: re.sub(pattern, new, "".join(rest))}
        case ["REGEX", "MATCH", pattern, name, *rest]:
            return {name: found[0] if (found := re.search(pattern, "".join(rest))) else ""}
    return None


def _math(words: list[str], variables: Mapping[str, str]) -> Values:
    def value(node: ast.expr) -> int:
        if isinstance(node, ast.BinOp):
            return _ARITHMETIC[type(node.op)](value(node.left), value(node.right))
        return int(ast.unparse(node), 0)

    return {words[1]: str(value(ast.parse(words[2].strip(), mode="eval").body))}


def _filename(words: list[str], variables: Mapping[str, str]) -> Values:
    name, path, part = words[:3]
    base, file = after("BASE_DIR", words) or [variables["CMAKE_CURRENT_SOURCE_DIR"]], posixpath.basename(path)
    parts = {"NAME": file, "NAME_WE": file.partition(".")[0], "NAME_WLE": posixpath.splitext(file)[0]}
    parts |= dict.fromkeys(("ABSOLUTE", "REALPATH"), posixpath.normpath(posixpath.join(base[0], path)))
    return {name: (parts | dict.fromkeys(("DIRECTORY", "PATH"), posixpath.dirname(path)))[part]}


def _parsed_arguments(words: list[str], variables: Mapping[str, str]) -> Values:
    if words[0] == "PARSE_ARGV":
        words = [*words[2:], *items(variables.get("ARGV", ""))[int(words[1]) :]]
    prefix, (switches, single, several) = words[0], map(items, words[1:4])
    found: dict[str, list[str]] = {name: ["FALSE"] for name in switches}
    keyword = "UNPARSED_ARGUMENTS"
    for word in words[4:]:
        if word in switches:
            found[word], keyword = ["TRUE"], "UNPARSED_ARGUMENTS"
        elif word in single + several:
            keyword = word
        else:
            found.setdefault(keyword, []).append(word)
            keyword = "UNPARSED_ARGUMENTS" if keyword in single else keyword
    return {f"{prefix}_{name}": ";".join(values) for name, values in found.items()}


_COMMANDS: dict[str, Callable[[list[str], Mapping[str, str]], Values]] = {
    "list": _list,
    "string": _string,
    "math": _math,
    "get_filename_component": _filename,
    "cmake_parse_arguments": _parsed_arguments,
    "separate_arguments": lambda words, known: {words[0]: ";".join(" ".join(words[2:] or [known[words[0]]]).split())},
    # Whatever is looked for on the machine is taken to be there.
    "find_package": lambda words, _: {f"{words[0]}_FOUND": "TRUE"},
    **dict.fromkeys(("find_program", "find_library", "find_path", "find_file"), lambda words, _: {words[0]: "/found"}),
}


def work_out(command: str, words: list[str], variables: Mapping[str, str]) -> Values:
    try:
        return _COMMANDS[command](words, variables)
    except (LookupError, ValueError, SyntaxError, ArithmeticError, RecursionError, re.error):
        return None
