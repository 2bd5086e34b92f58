"""Reads the part of the CMake language that examples use to declare their executables."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

_TOKEN = re.compile(r'#\[(=*)\[.*?\]\1\]|#[^\n]*|"(?:\\.|[^"\\])*"|[()]|(?:\\.|"[^"\n]*"|[^\s()#"\\])+', re.DOTALL)
_VARIABLE = re.compile(r"\$\{([^${}]*)\}")
_FALSE = re.compile(r"|0|OFF|NO|FALSE|N|IGNORE|(.*-)?NOTFOUND", re.IGNORECASE)
_SCOPES = {"PRIVATE", "PUBLIC", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"}
_BLOCKS = ("if", "foreach", "function", "macro", "while")
_MOST_STEPS = 20_000
_DEEPEST = 50


class Command(NamedTuple):
    name: str
    words: list[str]


@dataclass
class Target:
    name: str
    kernel_type: str
    sources: list[str]
    defines: list[str] = field(default_factory=list)
    include_dirs: list[str] = field(default_factory=list)


def parse(text: str) -> list[Command]:
    commands, name, depth = [], "", 0
    for token in (match[0] for match in _TOKEN.finditer(text) if match[0][0] != "#"):
        depth += (token == "(") - (token == ")")
        if token == "(" and depth == 1:
            commands.append(Command(name.lower(), []))
        elif depth > 0 and commands:
            commands[-1].words.append(token)
        else:
            name = token
    return commands


class Script:
    """Runs a CMake file with its options at their defaults. Commands that declare nothing we need are skipped."""

    def __init__(self, text: str, folder: str, variables: dict[str, str]) -> None:
        self.folder = folder
        self.variables = {"CMAKE_CURRENT_SOURCE_DIR": ".", "CMAKE_CURRENT_LIST_DIR": ".", **variables}
        self.targets: dict[str, Target] = {}
        self.defines: list[str] = []
        self.include_dirs: list[str] = []
        self.options_off: list[str] = []
        self.subdirectories: list[str] = []
        self.globs: list[str] = []
        self.generators: list[tuple[str, str]] = []  # a Python script, and the folder that it runs in
        self._functions: dict[str, tuple[list[str], list[Command]]] = {}
        self._steps = 0
        self._run(parse(text), 0)

    def _run(self, commands: list[Command], depth: int) -> None:
        remaining = iter(commands)
        for command in remaining:
            self._steps += 1
            if self._steps > _MOST_STEPS or depth > _DEEPEST:
                return
            words = self._expand(command.words)
            if command.name in _BLOCKS:
                self._block(command, words, _sections(command, remaining), depth + 1)
            elif command.name in self._functions and not command.name.endswith("_add_executable"):
                names, body = self._functions[command.name]
                self.variables |= dict(zip(names, words, strict=False), ARGN=";".join(words[len(names) :]))
                self._run(body, depth + 1)
            elif words:
                self._declare(command.name, words[0], words[1:])

    def _block(self, head: Command, words: list[str], parts: list[tuple[Command, list[Command]]], depth: int) -> None:
        if head.name == "if":
            chosen = (body for test, body in parts if test.name == "else" or self._holds(self._expand(test.words)))
            self._run(next(chosen, []), depth)
        elif head.name == "foreach" and words:
            listed = words[1:3] == ["IN", "LISTS"]
            items = self._expand([f"${{{name}}}" for name in words[3:]]) if listed else words[1:]
            for item in items[2:] if items[:2] == ["IN", "ITEMS"] else items:
                self.variables[words[0]] = item
                self._run(parts[0][1], depth)
        elif head.name in ("function", "macro") and words:
            self._functions[words[0].lower()] = (words[1:], parts[0][1])

    def _declare(self, command: str, first: str, rest: list[str]) -> None:
        values = [word for word in rest if word not in _SCOPES and "$<" not in word]
        if command == "set":
            self.variables[first] = ";".join(rest[: rest.index("CACHE")] if "CACHE" in rest else rest)
        elif command == "list" and first == "APPEND" and rest:
            self.variables[rest[0]] = ";".join(filter(None, [self.variables.get(rest[0]), *rest[1:]]))
        elif command == "option":
            if _FALSE.fullmatch(self.variables.setdefault(first, rest[1] if len(rest) > 1 else "OFF")):
                self.options_off.append(first)
        elif command.endswith("_add_executable") and rest:
            self.targets[first] = Target(first, rest[0], self._paths(rest[1:]))
        elif command == "add_executable":
            self.targets[first] = Target(first, "mix", self._paths(rest))
        elif command == "file" and first.startswith("GLOB"):
            self.globs += self._paths([word for word in rest if "*" in word])
        elif command == "execute_process":
            folders = self._paths([after for word, after in pairwise(rest) if word == "WORKING_DIRECTORY"])
            scripts = self._paths([word for word in rest if word.endswith(".py")])
            self.generators += [(script, folders[0] if folders else self.folder) for script in scripts[:1]]
        elif command == "add_subdirectory":
            self.subdirectories.append(first)
        elif command == "add_compile_definitions":
            self.defines += [first, *values]
        elif command == "include_directories":
            self.include_dirs += self._paths([first, *values])
        elif target := self.targets.get(first):
            if command == "target_compile_definitions":
                target.defines += [value.removeprefix("-D") for value in values]
            elif command == "target_include_directories":
                target.include_dirs += self._paths(values)
            elif command == "target_sources":
                target.sources += self._paths(values)

    def _paths(self, words: list[str]) -> list[str]:
        """Paths from the tree's root. Those outside it, such as the toolkit's, are dropped."""
        paths = (posixpath.normpath(posixpath.join(self.folder, word)) for word in words)
        return [path for path in paths if not path.startswith(("/", ".."))]

    def _expand(self, words: list[str]) -> list[str]:
        expanded: list[str] = []
        for word in words:
            for _ in range(2):  # once more for a variable's name that holds a variable
                word = _VARIABLE.sub(lambda match: self.variables.get(match[1], ""), word)[: 1 << 16]
            expanded += [word[1:-1]] if word.startswith('"') else filter(None, word.split(";"))
        return expanded

    def _holds(self, words: list[str]) -> bool:
        for operator, combine in (("OR", any), ("AND", all)):
            if operator in words:
                at = words.index(operator)
                return combine([self._holds(words[:at]), self._holds(words[at + 1 :])])
        match words:
            case ["NOT", *rest]:
                return not self._holds(rest)
            case ["DEFINED", name]:
                return name in self.variables
            case [left, "STREQUAL" | "EQUAL", right]:
                return self.variables.get(left, left) == self.variables.get(right, right)
            case [word]:
                return word.upper() in ("1", "ON", "YES", "TRUE") or not _FALSE.fullmatch(self.variables.get(word, ""))
        return False


def _sections(head: Command, remaining: Iterator[Command]) -> list[tuple[Command, list[Command]]]:
    """Consumes a block, up to its end. Each branch of an `if` is a section of its own."""
    sections: list[tuple[Command, list[Command]]] = [(head, [])]
    depth = 0
    for command in remaining:
        depth += (command.name in _BLOCKS) - (command.name in [f"end{block}" for block in _BLOCKS])
        if depth < 0:
            break
        if depth == 0 and command.name in ("elseif", "else"):
            sections.append((command, []))
        else:
            sections[-1][1].append(command)
    return sections
