"""The commands that prove a migrated example on an Ascend 950 machine."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Mapping, Sequence

from agent_tools.cpu_model.recipe import read_recipe
from agent_tools.migration.analysis.library import NEW_ARCH, Library
from agent_tools.migration.reports import Trial
from agent_tools.project.checkout import Checkout
from agent_tools.project.examples import find_example
from agent_tools.project.model import Example
from agent_tools.workspace.tree import Tree


def build_options(example: Example) -> str:
    """The build script turns on an example's own CMake option only for the names that it knows."""
    hidden = () if example.executables else example.options_off
    return " ".join([f"-DCATLASS_ARCH={NEW_ARCH}", *(f"-D{option}=ON" for option in hidden)])


def device_commands(library: Library, files: Mapping[str, bytes], name: str, tried: Sequence[Trial] = ()) -> list[str]:
    """Each is typed at the root of the checkout. Data paths are relative, so folders follow the README's."""
    tree = Tree(library.repo.root, files)
    example = find_example(Checkout(tree), name, "3510")
    readme = tree.text(f"{example.folder}/README.md") + tree.text(f"{example.folder}/README_en.md")

    def typed(folder: str, program: list[str], arguments: Sequence[str]) -> str:
        *interpreter, file = program
        if f"{folder}/{posixpath.basename(file)}" in readme:
            return shlex.join([*interpreter, f"./{folder}/{posixpath.basename(file)}", *arguments])
        return f"(cd {shlex.quote(folder)} && {shlex.join([*program, *arguments])})"

    commands = []
    for target in [executable.name for executable in example.executables] or [name]:
        recipe = read_recipe(tree, example, target)
        commands.append(shlex.join(["bash", "scripts/build.sh", target, *build_options(example).split()]))
        if recipe.script:
            folder, script = posixpath.split(recipe.script)
            commands.append(typed(folder, ["python3", script], recipe.script_line.values))
        if not recipe.script_runs_program:
            commands.append(
                typed("output/bin", [f"./{target}"], recipe.documented or (tried[0].arguments if tried else ()))
            )
    return commands
