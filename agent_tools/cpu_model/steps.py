"""The steps of an example that is built with CMake in a folder of its own: make data, run the program, verify."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, takewhile

from agent_tools.project.model import Example
from agent_tools.workspace.tree import Tree, joined

_BLOCK = re.compile(r"^[ \t]*```[^\n]*\n(.*?)^[ \t]*```", re.MULTILINE | re.DOTALL)
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)")
_OPTION = re.compile(r"-D(\w+)(?::\w+)?=(.*)")
_OPERATORS = re.compile(r"[;&|<>]+")
_TOOLS = re.compile(r"ms(?:prof|opprof|sanitizer)")  # they run the program that follows
_VERIFIES = re.compile(r"verif|check|compar")
_USUAL_SCRIPT = re.compile(r"scripts/(gen_data|verify_result)\.py")
_RUN_SCRIPT = re.compile(r"(?:scripts/)?run\.sh")
_STARTS_A_SCRIPT = re.compile(r"\b(?:system|popen)\s*\(")
_LOG = re.compile(r"^\s*\./\S.*?(?:\|\s*tee|>)\s*(\w[\w.]*)\s*(?:2>&1)?\s*(?:#.*)?$", re.MULTILINE)
_USUAL_RESULTS = ("output/output.bin", "output/golden.bin")

Command = tuple[str, ...]


@dataclass(frozen=True)
class Steps:
    """A script's command begins with its path in the example's folder."""

    before: tuple[Command, ...] = ()
    arguments: Command = ()
    after: tuple[Command, ...] = ()
    in_build_folder: bool = True
    folders: tuple[str, ...] = ()  # that the steps make, beside the one that they run in
    beside_its_data: bool = False  # the program looks for files in its own folder
    log: str = ""  # the file that the program's output is sent to

    def with_arguments(self, program: Sequence[str] | None, data_script: Sequence[str] | None) -> "Steps":
        steps = self if program is None else replace(self, arguments=tuple(program))
        if data_script and self.before:
            return replace(steps, before=((self.before[0][0], *data_script), *self.before[1:]))
        return steps


class Manual:
    """What an example's README says to type."""

    def __init__(self, tree: Tree, example: Example) -> None:
        self.own = [posixpath.relpath(path, example.folder) for path in example.files]
        self.programs = {posixpath.basename(executable.name) for executable in example.executables}
        readmes = sorted(name for name in self.own if re.fullmatch(r"README\w*\.md", name))
        self.text = "\n".join(tree.text(posixpath.join(example.folder, name)) for name in readmes)
        blocks = [list(_commands(block)) for block in _BLOCK.findall(self.text)]
        commands = (words for block in blocks for words in block)
        self._gives_arguments = any(self._starts_program(words) and len(words) > 1 for words in commands)
        first = next((at for at, block in enumerate(blocks) if any(words[0] == "cmake" for words in block)), None)
        self.commands = [] if first is None else self._up_to_a_run(blocks[first:])
        scripts = () if any(map(self._starts_program, self.commands)) else filter(_RUN_SCRIPT.fullmatch, self.own)
        self._shell = [words for name in scripts for words in _commands(tree.text(joined(example.folder, name)))]
        code = [tree.text(path) for one in example.executables for path in one.program.sources]
        self.looks_beside_itself = any("/proc/self/exe" in text for text in code)
        self.makes_own_data = any(_STARTS_A_SCRIPT.search(text) and ".py" in text for text in code)

    def _up_to_a_run(self, blocks: list[list[Command]]) -> list[Command]:
        last = next((at for at, block in enumerate(blocks) if any(map(self._starts_program, block))), 0)
        return [words for block in blocks[: last + 1] for words in block]

    @property
    def has_steps(self) -> bool:
        if self.looks_beside_itself or any(map(self._starts_program, [*self.commands, *self._shell])):
            return True
        # A README that gives the program arguments, and has no `cmake` steps, is read for the shapes.
        return any(map(_USUAL_SCRIPT.fullmatch, self.own)) and (bool(self.commands) or not self._gives_arguments)

    def options(self) -> dict[str, str]:
        """Those that its first `cmake` command sets."""
        variables: dict[str, str] = {}
        for words in self.commands:
            if assignment := _ASSIGNMENT.fullmatch(words[-1] if words[0] == "export" else words[0]):
                variables[assignment[1]] = assignment[2]
            elif words[0] == "cmake":
                found = filter(None, (_OPTION.fullmatch(_filled(word, variables)) for word in words))
                return {name: value for name, value in (one.groups() for one in found) if "$" not in value}
        return {}

    def steps(self, given: Mapping[str, str], program: str = "") -> Steps:
        """With the values of the `-D` options in place of the README's own."""
        # A shell script's branches and variables are beyond us, but its order of steps is plain.
        shell = [words for words in self._shell if not any("$" in word for word in words[1:]) or self._is_run(words)]
        by_shell = any(map(self._script, shell)) and any(map(self._is_run, shell))
        commands = shell if by_shell else list(self._with_values(given))
        runs = [at for at, words in enumerate(commands) if (self._is_run if by_shell else self._starts_program)(words)]
        if not runs:
            return self._usual_steps(list(filter(None, map(self._script, commands))))
        run = next((at for at in runs if posixpath.basename(commands[at][0]) == program), runs[0])
        end = None if by_shell else next((at for at in runs if at > run), None)
        # What stands between two programs and is no check makes the second one's data.
        earlier = ((at, script) for at, words in enumerate(commands[:run]) if (script := self._script(words)))
        before = tuple(script for at, script in earlier if at < runs[0] or not _VERIFIES.search(script[0]))
        after = tuple(filter(None, map(self._script, commands[run:end])))
        arguments = tuple(word for word in commands[run][1:] if not by_shell or "$" not in word)
        folders = tuple(word for words in commands if words[0] == "mkdir" for word in words[1:] if word.isidentifier())
        in_build_folder = not by_shell and any(words[0] == "cd" or ".." in words for words in self.commands)
        log = _LOG.search(self.text)
        return Steps(
            before, arguments, after, in_build_folder, folders, self.looks_beside_itself, log[1] if log else ""
        )

    def _is_run(self, words: Command) -> bool:
        return self._starts_program(words) or (words[0].startswith("./") and "$" in words[0])

    def _usual_steps(self, named: Sequence[Command]) -> Steps:
        """Without a README that runs the program, the scripts' names say what they are for."""
        scripts = [name for name in self.own if _USUAL_SCRIPT.fullmatch(name) and not self.makes_own_data]
        commands = named or [(name, *(_USUAL_RESULTS if _VERIFIES.search(name) else ())) for name in scripts]
        after = tuple(command for command in commands if _VERIFIES.search(command[0]))
        return Steps(
            tuple(command for command in commands if command not in after),
            (),
            after,
            beside_its_data=self.looks_beside_itself,
        )

    def _with_values(self, given: Mapping[str, str]) -> Iterator[Command]:
        variables: dict[str, str] = {}
        fixed = dict(given)
        for option in (_OPTION.fullmatch(word) for words in self.commands for word in words):
            if option and option[1] in given and (variable := _VARIABLE.fullmatch(option[2])):
                fixed[variable[1]] = given[option[1]]
        for words in self.commands:
            if assignment := _ASSIGNMENT.fullmatch(words[-1] if words[0] == "export" else words[0]):
                variables[assignment[1]] = assignment[2]
            else:
                yield _with_options(tuple(_filled(word, variables | fixed) for word in words), given)

    def _starts_program(self, words: Command) -> bool:
        return words[0].startswith("./") and (posixpath.basename(words[0]) in self.programs or not self.programs)

    def _script(self, words: Command) -> Command | None:
        if len(words) < 2 or not re.fullmatch(r"python[\d.]*", words[0]):
            return None
        path = re.sub(r"^(\.\.?/)+", "", words[1])
        # CMake may have put it beside the program.
        found = next((one for one in (path, f"scripts/{path}") if one in self.own), None)
        return (found, *words[2:]) if found else None


def _with_options(words: Command, given: Mapping[str, str]) -> Command:
    """A script may take a CMake option under a name of its own: SCENARIO_NUM as -scenarioNum."""
    values = {_plain(name): value for name, value in given.items()}
    changed = list(words)
    for at, word in enumerate(words):
        flag, equals, _ = word.partition("=")
        value = values.get(_plain(flag)) or values.get(_plain(flag.removeprefix("-D")))
        if flag.startswith("-") and value and (equals or at + 1 < len(words)):
            changed[at + (not equals)] = f"{flag}={value}" if equals else value
    return tuple(changed)


def _plain(name: str) -> str:
    return re.sub(r"[-_]", "", name).lower()


def _filled(word: str, variables: Mapping[str, str]) -> str:
    return _VARIABLE.sub(lambda found: variables.get(found[1], found[0]), word)


def _commands(block: str) -> Iterator[Command]:
    for line in re.sub(r"\\\r?\n|\b2>(?:&1)?", " ", block).splitlines():
        lexer = shlex.shlex(line.strip().removeprefix("$ "), posix=True, punctuation_chars=";&|<>")
        lexer.whitespace_split = True
        try:
            words = list(lexer)
        except ValueError:
            continue
        while words:
            command = tuple(takewhile(lambda word: not _OPERATORS.fullmatch(word), words))
            words = words[len(command) + 1 :]
            if command and _TOOLS.fullmatch(command[0]):
                command = tuple(dropwhile(lambda word: not word.startswith("./"), command))
            if command:
                yield command
