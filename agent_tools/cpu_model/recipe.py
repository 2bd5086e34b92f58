"""How an example is meant to be run: the commands in its README, and the usage line that it prints."""

import posixpath
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import takewhile

from agent_tools.project.layouts import PROGRAMS
from agent_tools.project.model import Example
from agent_tools.workspace.tree import Tree

_AXIS = re.compile(r"(?<![a-z])([mnk])[ -]?(?:轴|axis)", re.IGNORECASE)
_VARIABLE = re.compile(r"\$\{?(\w+)\}?")
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)")


@dataclass(frozen=True)
class Line:
    """A command's arguments, as written and with the shell's variables filled in."""

    written: tuple[str, ...] = ()
    values: tuple[str, ...] = ()


@dataclass(frozen=True)
class Recipe:
    program: Line | None  # None too where the script starts the program itself
    script: str | None  # the path of the script that makes the data
    script_line: Line
    readme: str = ""
    names: tuple[str, ...] = ()  # of the first arguments, for a program that prints no usage line

    @property
    def script_runs_program(self) -> bool:
        return self.script is not None and self.program is None

    @property
    def documented(self) -> tuple[str, ...] | None:
        line = self.script_line if self.script_runs_program else self.program
        return line.values if line else None

    @property
    def ties_sizes(self) -> bool:
        """Whether the script alone gets a list of numbers, such as the groups' rows, that other sizes would not fit."""
        own = set(self.script_line.values).difference(self.documented or ())
        return any(re.fullmatch(r"\d+(,\d+)+", word) for word in own)

    def script_arguments(self, arguments: Sequence[str], required: int) -> list[str] | None:
        """The script's arguments for a run with these; None if a changed argument has no known place among them."""
        if self.program is None:
            return list(arguments)
        # One quoted argument may hold a whole shape.
        pieces = [(at, piece) for at, word in enumerate(self.script_line.written) for piece in word.split(" ")]
        values = [piece for word in self.script_line.values for piece in word.split(" ")]
        places = _places(self.program.written[: required or None], [piece for _, piece in pieces])
        for index, (old, new) in enumerate(zip(self.program.values[: required or None], arguments, strict=False)):
            if new != old:
                if index not in places or len(values) != len(pieces):
                    return None
                values[places[index]] = new
        if len(values) != len(pieces):
            return list(self.script_line.values)
        words = range(len(self.script_line.written))
        return [" ".join(v for v, (at, _) in zip(values, pieces, strict=True) if at == word) for word in words]


def read_recipe(tree: Tree, example: Example, executable: str) -> Recipe:
    files = example.files
    scripts = {posixpath.basename(path): path for path in files if path.endswith(".py")}
    siblings = [other.name for other in example.executables]
    lines: dict[str, Line] = {}
    readmes = [
        tree.text(path) for path in files if re.fullmatch(r"README\w*\.md", posixpath.relpath(path, example.folder))
    ]
    for readme in readmes:
        for name, line in _commands(readme):
            lines.setdefault(name, line)
    script = next((name for name in lines if name in scripts), None)
    # A README that was copied with its example may still use the old name.
    named = [executable, *siblings, *(name for name in lines if re.fullmatch(r"\d+_\w+", name))]
    program = next((lines[name] for name in named if name in lines), None)
    if script and re.search(r"\bsubprocess\.\w+\(", tree.text(scripts[script])):
        program = None
    text = "\n".join(readmes)
    return Recipe(program, scripts.get(script or ""), lines.get(script or "", Line()), text, _names_in(text, program))


def parameter_names(usage: str, executable: str) -> list[str]:
    """The required arguments in what a program prints when it is given none."""
    named = rf"(?:usage: *(?:[^\s<\[]\S+ )?|{re.escape(executable)} |^\d+_\w+ )([^\[\n]*)"
    # The line may have any name for the program, if it holds nothing but names, and `m` is one.
    unnamed = r"^\S\S+ ((?:<?\w+>? )*<?m>?(?: <?\w+>?)+) *(?:\[|$)"
    line = re.search(named, usage, re.IGNORECASE | re.MULTILINE) or re.search(unnamed, usage, re.MULTILINE)
    return re.findall(r"\w+", line[1]) if line else []


def _names_in(readme: str, program: Line | None) -> tuple[str, ...]:
    """The arguments' names, from a comment such as `# Executable | m axis | n axis | k axis | Device ID`."""
    count = len(program.values) if program else 0
    for comment in re.findall(r"^\s*#[^|\n]*\|(.*)", readme, re.MULTILINE):
        found = [_AXIS.search(part) for part in comment.split("|")]
        if any(found) and len(found) >= count:
            names = [axis[1].lower() if axis else "_" for axis in found[:count]]
            return tuple("".join(names).rstrip("_"))
    return ()


def _commands(readme: str) -> Iterator[tuple[str, Line]]:
    """Each program or Python script that the README's shell lines start."""
    variables: dict[str, str] = {}
    for text in re.split(r"\n|&&", readme.replace("\\\n", " ")):
        try:
            words = shlex.split(text, comments=True)
        except ValueError:
            continue
        while words and (assignment := _ASSIGNMENT.fullmatch(words[0])):
            variables[assignment[1]] = assignment[2]
            words.pop(0)
        if len(words) > 1 and re.fullmatch(r"python3?", words[0]):
            words.pop(0)
        elif not words or not re.fullmatch(rf"(\.|.*{PROGRAMS})/[\w/]+", words[0]):
            continue
        words = list(takewhile(lambda word: not re.match(r"\d?>|[|;]", word), words))
        if any(word.startswith(("[", "<")) for word in words):  # a synopsis, not a command
            continue
        values = (_VARIABLE.sub(lambda match: variables.get(match[1], match[0]), word) for word in words[1:])
        yield posixpath.basename(words[0]), Line(tuple(words[1:]), tuple(values))


def _places(program: Sequence[str], script: Sequence[str]) -> dict[int, int]:
    """Where the program's arguments stand among the script's. Numbers repeat, so only their longest run counts."""
    run = SequenceMatcher(None, program, script, autojunk=False).find_longest_match()
    places = {run.a + step: run.b + step for step in range(run.size if run.size > 1 else 0)}
    return places | {
        at: script.index(word) for at, word in enumerate(program) if word in script and not word.isdecimal()
    }
