"""For a program that starts Python scripts by itself. CMake would have put them beside it."""

import posixpath
import re
from importlib.util import find_spec

from agent_tools.project.includes import gather
from agent_tools.project.model import Example
from agent_tools.workspace.tree import Tree, folder_of

_NAMED = re.compile(rb'"[^"\n]*?(\w+\.py)\b')
_OPTIONAL_IMPORT = re.compile(
    r"try:\s+(?:(?:import|from) .*\s+)*?(?:import|from) (\w*(?:dtypes|float)\w*|tensorflow)\b"
)
_LEVELS_UP = 3


def started_scripts(tree: Tree, example: Example) -> list[str]:
    """The Python files in each folder that holds a script which the sources name. The nearest of a name counts."""
    programs = (one.program for one in example.executables)
    code = b"".join(data for one in programs for data in gather(tree, one.sources, one.include_dirs).values())
    names = {name.decode() for name in _NAMED.findall(code)} if b"system(" in code or b"popen(" in code else set()
    found: list[str] = []
    start = folder_of(example.executables[0].program.sources[0]) if names else "."
    for _ in range(_LEVELS_UP):
        scripts = [path for path in tree.files(start, lambda below: False) if path.endswith(".py")] if names else []
        for name in sorted(names):
            if paths := [path for path in scripts if posixpath.basename(path) == name]:
                found += (path for path in scripts if folder_of(path) == folder_of(min(paths, key=len)))
                names.remove(name)
        start = folder_of(start)
    return list(dict.fromkeys(found))


def absent_module(script: str) -> str | None:
    """One for data types that this text tries to import and does without, which leaves it with data of another type."""
    return next((name for name in _OPTIONAL_IMPORT.findall(script) if not find_spec(name)), None)
