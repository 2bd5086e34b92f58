"""Runs a project's CMake files as far as is needed to learn their targets."""

import os
import posixpath
import re
from collections import ChainMap
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from agent_tools.project.cmake.conditions import Quoted, holds, is_off
from agent_tools.project.cmake.configuring import configured
from agent_tools.project.cmake.syntax import BLOCKS, BUILD_FILE, Command, Section, after, parse, sections
from agent_tools.project.cmake.targets import KERNEL_TYPES, Targets, Usage
from agent_tools.project.cmake.values import items, work_out
from agent_tools.project.layouts import CPP_SUFFIXES
from agent_tools.workspace.tree import Tree, folder_of, is_inside, joined

# Stands for the toolkit and all else that the environment points to.
ELSEWHERE = "/found"

_VARIABLE = re.compile(r"(?<!\\)\$(ENV|)\{([^${}]*)\}")
_PLACE = re.compile(r".*(?:PATH|HOME|DIR|ROOT)")
_NO_BEARING = re.compile(
    r"cmake_(minimum_required|policy)|enable_(language|testing)|add_(dependencies|link_options|test)|install|export"
    r"|(target_)?link_(directories|options)|set_tests_properties|target_compile_features|include_guard|mark_as_\w+"
)
_MOST_STEPS = 200_000
_DEEPEST = 100
_LONGEST_VALUE = 1 << 20


@dataclass
class Folder:
    """What running one folder's CMake file has left."""

    path: str
    variables: ChainMap[str, str]
    usage: Usage
    is_listed: bool = True  # False if the project does not add it
    options_off: list[str] = field(default_factory=list)
    settable: dict[str, str] = field(default_factory=dict)  # the variables that `-D` can set, with their help
    generators: list[tuple[str, str]] = field(default_factory=list)  # a Python script, and the folder that it runs in
    unread: list[str] = field(default_factory=list)  # the commands that we do not know
    refusal: str = ""  # its first fatal error about an option


class Script:
    def __init__(
        self, tree: Tree, top: str, given: Mapping[str, str], enters: Callable[[str], bool] = lambda folder: True
    ) -> None:
        """`given` is what `-D` would set. Of the folders that are added, only those that it `enters` are run."""
        self.tree, self.targets, self._enters = tree, Targets(), enters
        self.folders: dict[str, Folder] = {}
        self.configured: dict[str, bytes] = {}  # the C++ files that `configure_file` writes
        self._functions: dict[str, Section] = {}
        self._steps = self._depth = 0
        self._given = given
        self._tested: list[str] = []  # the given variables that the last condition read
        roots = dict.fromkeys(("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"), self._absolute(top))
        roots |= dict.fromkeys(("CMAKE_BINARY_DIR", "PROJECT_BINARY_DIR"), self._absolute(f"{top}/build"))
        self._cache = {**roots, "ASCEND_HOME_PATH": ELSEWHERE, "UNIX": "1", **given}
        self._now = Folder(top, ChainMap(self._cache), Usage())
        self._variables = self._now.variables
        self.add(top, self._now)

    def add(self, path: str, parent: Folder) -> Folder:
        """Runs a folder's file as if `parent` had added it."""
        own = dict.fromkeys(("CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR"), self._absolute(path))
        own["CMAKE_CURRENT_BINARY_DIR"] = joined(self._cache["CMAKE_BINARY_DIR"], path)
        outer = self._now, self._variables
        inherited = self._variables if parent is self._now else parent.variables
        folder = self._now = self.folders[path] = Folder(path, inherited.new_child(own), parent.usage + Usage())
        self._variables, self._steps = folder.variables, self._steps if self._depth else 0
        self._run(parse(self.tree.read(joined(path, BUILD_FILE)) or b""))
        self.targets.add_language_flags(path, self._variables, self._locate)
        self._now, self._variables = outer
        return folder

    def _run(self, commands: list[Command]) -> str:
        """Returns `return`, `break` or `continue` if that is what ended them."""
        remaining, jump = iter(commands), ""
        self._depth += 1
        while not jump and (command := next(remaining, None)):
            self._steps += 1
            if self._steps > _MOST_STEPS or self._depth > _DEEPEST:
                self._now.unread.append("a loop that does not end")
                self._steps, jump = _MOST_STEPS, "return"
            elif command.name in ("return", "break", "continue"):
                jump = command.name
            elif command.name in BLOCKS:
                jump = self._block(sections(command, remaining))
            else:
                jump = self._command(command.name, self._expand(command.words))
        self._depth -= 1
        return jump

    def _block(self, parts: list[Section]) -> str:
        head, body = parts[0]
        if head.name == "if":
            return self._run(next((body for test, body in parts if test.name == "else" or self._holds(test)), []))
        if head.name == "foreach" and head.words:
            return self._foreach(self._expand(head.words), body)
        if head.name == "while":
            return self._while(head, body)
        if head.name in ("function", "macro") and head.words:
            self._functions[head.words[0].lower()] = parts[0]
        elif head.name == "block":
            return self._run(body)
        else:
            self._now.unread.append(head.name)
        return ""

    def _while(self, test: Command, body: list[Command]) -> str:
        jump = ""
        while jump not in ("break", "return") and self._holds(test):
            jump = self._run(body) if body else "break"
        return "return" * (jump == "return")

    def _foreach(self, words: list[str], body: list[Command]) -> str:
        match words[1:]:
            case ["RANGE", *bounds] if bounds and all(bound.isdecimal() for bound in bounds):
                first, last, step = [*map(int, bounds if bounds[1:] else ["0", *bounds]), 1][:3]
                values = [str(number) for number in range(first, last + 1, step or 1)[:_MOST_STEPS]]
            case ["IN", "LISTS", *names]:
                values = [item for name in names for item in items(self._variables.get(name, ""))]
            case ["IN", "ZIP_LISTS", *_] | [_, "IN", "ZIP_LISTS", *_]:
                self._now.unread.append("ZIP_LISTS")
                values = []
            case ["IN", "ITEMS", *values] | [*values]:
                pass
        for value in values:
            self._variables[words[0]] = value
            if (jump := self._run(body)) in ("break", "return"):
                return "" if jump == "break" else jump
        return ""

    def _command(self, name: str, words: list[str]) -> str:
        jump = ""
        if name in self._functions:
            jump = self._call(self._functions[name], words)
        elif not words or _NO_BEARING.fullmatch(name):
            return ""
        elif handler := getattr(self, f"_do_{name}", None):
            handler(*words)
        elif (values := work_out(name, words, self._variables)) is not None:
            self._variables.update({key: value[:_LONGEST_VALUE] for key, value in values.items()})
        elif not self._declare(name, words) and not name.endswith("_add_executable"):
            self._now.unread.append(name)
        if name.endswith("_add_executable") and words[1:]:
            self._add_by_convention(*words)
        return jump

    def _declare(self, command: str, words: list[str]) -> bool:
        return self.targets.declare(command, words, self._now.path, self._now.usage, self._locate)

    def _add_by_convention(self, name: str, kind: str, *sources: str) -> None:
        """CATLASS's macro takes a name, a kernel type and sources. It may be defined in a file that we did not run."""
        if name not in self.targets.by_name or self.targets.by_name[name].folder != self._now.path:
            self._declare("add_executable", [name, kind, *sources])
            self.targets.by_name[name].own.defines.append(f"CATLASS_EXAMPLE_NAME={name}")
        if kind in KERNEL_TYPES:
            self.targets.by_name[name].kernel_type = kind

    def _call(self, function: Section, words: list[str]) -> str:
        """A macro's `return` ends the file or function that calls it."""
        (head, body), outer = function, self._variables
        names = head.words[1:]
        bound = dict(zip(names, words, strict=False)) | {f"ARGV{at}": word for at, word in enumerate(words)}
        bound |= {"ARGV": ";".join(words), "ARGN": ";".join(words[len(names) :]), "ARGC": str(len(words))}
        self._variables = outer.new_child(dict(bound))
        jump = self._run(body)
        if head.name == "macro":
            outer.update({name: value for name, value in self._variables.maps[0].items() if name not in bound})
        self._variables = outer
        return jump if head.name == "macro" else ""

    def _do_set(self, name: str, *rest: str) -> None:
        if "CACHE" in rest:
            at = rest.index("CACHE")
            self._now.settable[name] = "".join(rest[at + 2 : at + 3])
            if name not in self._cache or "FORCE" in rest:
                self._cache[name] = ";".join(rest[:at])
        elif "PARENT_SCOPE" in rest:
            self._variables.maps[1][name] = ";".join(rest[:-1])
        else:
            self._variables[name] = ";".join(rest)[:_LONGEST_VALUE]

    def _do_unset(self, name: str, *rest: str) -> None:
        own = self._variables.maps[0]
        if rest or sum(name in scope for scope in self._variables.maps) > (name in own):
            self._do_set(name, *rest)
        else:
            own.pop(name, None)

    def _do_option(self, name: str, description: str = "", default: str = "OFF", *rest: str) -> None:
        self._now.settable[name] = description
        self._cache.setdefault(name, default)
        if is_off(self._variables[name]):
            self._now.options_off.append(name)

    def _do_project(self, name: str, *rest: str) -> None:
        here = self._absolute(self._now.path)
        self._variables.update({"PROJECT_NAME": name, "PROJECT_SOURCE_DIR": here})
        self._cache[f"{name}_SOURCE_DIR"] = here

    def _do_message(self, kind: str, *text: str) -> None:
        """An error that names no option is about the machine, such as a toolkit that is missing."""
        message = " ".join("".join(text).split())
        if kind == "FATAL_ERROR" and self._now.settable.keys() & {*re.findall(r"\w+", message, re.A), *self._tested}:
            self._now.refusal = self._now.refusal or message

    def _do_add_subdirectory(self, name: str, *rest: str) -> None:
        if (path := self._locate(name)) not in self.folders and self._enters(path):
            self.add(path, self._now)

    def _do_include(self, name: str, *rest: str) -> None:
        modules = (f"{folder}/{name}.cmake" for folder in items(self._variables.get("CMAKE_MODULE_PATH", "")))
        if path := next(filter(self.tree.is_file, map(self._locate, [name, *modules])), None):
            outer = self._variables["CMAKE_CURRENT_LIST_DIR"]
            self._variables["CMAKE_CURRENT_LIST_DIR"] = self._absolute(folder_of(path))
            self._run(parse(self.tree.read(path) or b""))
            self._variables["CMAKE_CURRENT_LIST_DIR"] = outer

    def _do_configure_file(self, source: str, result: str = "", *options: str) -> None:
        def value(name: str) -> str:
            self._now.settable.setdefault(name, "")
            return self._variables.get(name, "")

        path = self._locate(joined(self._variables["CMAKE_CURRENT_BINARY_DIR"], result))
        if path.endswith(CPP_SUFFIXES) and is_inside(path, ".") and (data := self.tree.read(self._locate(source))):
            self.configured[path] = configured(data, options, value)

    def _do_file(self, action: str, name: str = "", *rest: str) -> None:
        if action in ("GLOB", "GLOB_RECURSE"):
            base = after("RELATIVE", list(rest))[:1]
            patterns = [self._locate(word) for word in rest if "." in word or "*" in word]
            found = [self._absolute(path) for pattern in patterns for path in self._glob(pattern, action != "GLOB")]
            self._variables[name] = ";".join(os.path.relpath(path, base[0]) if base else path for path in found)

    def _do_aux_source_directory(self, folder: str, name: str = "", *rest: str) -> None:
        found = map(self._absolute, self._glob(self._locate(f"{folder}/*.c*"), False))
        self._variables[name] = ";".join([*items(self._variables.get(name, "")), *found])

    def _do_execute_process(self, *given: str) -> None:
        words = list(given)
        folder = self._locate(next(iter(after("WORKING_DIRECTORY", words)), "."))
        scripts = [self._locate(word) for word in words if word.endswith(".py")]
        self._now.generators += [(script, folder) for script in scripts[:1]]
        self._variables.update(dict.fromkeys(after("OUTPUT_VARIABLE", words), ELSEWHERE))
        self._variables.update(dict.fromkeys(after("RESULT_VARIABLE", words), "0"))

    def _glob(self, pattern: str, recurses: bool) -> list[str]:
        start, depth = folder_of(re.split(r"[*?\[]", pattern)[0]), pattern.count("/")
        if start.startswith("/"):
            return []
        files = self.tree.files(start, lambda folder: not recurses and folder.count("/") >= depth)
        return [path for path in files if fnmatchcase(path, pattern) and (recurses or path.count("/") == depth)]

    def _absolute(self, path: str) -> str:
        return joined(self.tree.root.as_posix(), path)

    def _locate(self, word: str) -> str:
        """A path in the tree. One that has nothing but `/` in common with the tree's root stays absolute."""
        path = joined(self._absolute(self._now.path), word)
        is_near = path.split("/")[1] == self._absolute(".").split("/")[1]
        return posixpath.relpath(path, self._absolute(".")) if is_near else path

    def _holds(self, test: Command) -> bool:
        words = self._expand(test.words)
        self._tested = [word for word in words if word in self._given]
        for word in words:
            if word in self._given or (word not in self._variables and re.fullmatch(r"[A-Za-z]\w*_\w+", word)):
                self._now.settable.setdefault(word, "")
        return holds(words, self._variables, self._answer)

    def _answer(self, test: str, word: str) -> bool:
        if test in ("EXISTS", "IS_DIRECTORY"):
            path = self._locate(word)
            return word.startswith(ELSEWHERE) or self.tree.is_folder(path) or self.tree.is_file(path)
        if test == "DEFINED":
            return bool(_PLACE.fullmatch(word[4:-1])) if word.startswith("ENV{") else word in self._variables
        known: dict[str, Container[str]] = {"TARGET": self.targets.by_name, "COMMAND": self._functions}
        return word.startswith("/") if test == "IS_ABSOLUTE" else word in known.get(test, ())

    def _expand(self, words: list[str]) -> list[str]:
        expanded: list[str] = []
        for word in words:
            is_quoted = word[0] == '"' == word[-1]
            word = word[1:-1] if is_quoted else word
            for _ in range(word.count("{")):  # a variable's name may hold a variable
                word = _VARIABLE.sub(self._value, word)[:_LONGEST_VALUE]
            word = re.sub(r"\\([^\w;])", r"\1", word)
            expanded += [Quoted(word)] if is_quoted else items(word)
        return expanded

    def _value(self, reference: re.Match[str]) -> str:
        if reference[1]:
            return ELSEWHERE if _PLACE.fullmatch(reference[2]) else ""
        if reference[2] in self._given or reference[2] not in self._variables:
            self._now.settable.setdefault(reference[2], "")
        return self._variables.get(reference[2], "")
