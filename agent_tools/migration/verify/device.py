"""The commands that prove a migrated example on an Ascend 950 machine."""

from __future__ import annotations

import posixpath
import shlex
from collections.abc import Mapping, Sequence

from agent_tools.cpu_model.recipe import read_recipe
from agent_tools.migration.analysis.library import NEW_ARCH, Library
from agent_tools.migration.reports import Trial
from agent_tools.migration.rewrite.build_files import arch_option, fixed_arch_file
from agent_tools.project.checkout import Checkout
from agent_tools.project.layouts import BUILD_SCRIPT, CATLASS, EXAMPLES, PROGRAMS
from agent_tools.project.model import Example
from agent_tools.project.reading import read_example
from agent_tools.workspace.tree import Tree, folder_of, joined


def build_options(library: Library, example: Example) -> str:
    """The build script turns on an example's own CMake option only for the names that it knows."""
    name, value = arch_option(library, example.folder) or ("CATLASS_ARCH", NEW_ARCH)
    hidden = () if example.executables else example.options_off
    return " ".join([f"-D{name}={value}", *(f"-D{option}=ON" for option in hidden)])


def device_commands(library: Library, files: Mapping[str, bytes], home: str, tried: Sequence[Trial] = ()) -> list[str]:
    """Each is typed at the root of the checkout. Data paths are relative, so folders follow the README's."""
    checkout = Checkout(tree := Tree(library.repo.root, files))
    example = read_example(checkout, home, "3510")
    readme = tree.text(f"{home}/README.md") + tree.text(f"{home}/README_en.md")

    def typed(folder: str, program: list[str], arguments: Sequence[str]) -> str:
        *interpreter, file = program
        if f"{folder}/{posixpath.basename(file)}" in readme:
            return shlex.join([*interpreter, f"./{folder}/{posixpath.basename(file)}", *arguments])
        return f"(cd {shlex.quote(folder)} && {shlex.join([*program, *arguments])})"

    owner, top, options = checkout.owner(home), checkout.top(home), build_options(library, example).split()
    commands = []
    if owner.layout == CATLASS and folder_of(home) != owner.path(EXAMPLES):
        commands.append(f"# first copy {home} into {owner.path(EXAMPLES)}/, and list it in the CMake file there")
    elif fixed := fixed_arch_file(library, home):
        commands.append(f"# first make {fixed} add {home} and build it for dav-{NEW_ARCH}")
    for target in [executable.name for executable in example.executables] or [example.name]:
        if owner.layout == CATLASS:
            commands.append(shlex.join(["bash", owner.path(BUILD_SCRIPT), target, *options]))
            programs = owner.path(PROGRAMS)
        else:
            commands.append(shlex.join(["cmake", "-S", top, "-B", f"build-{NEW_ARCH}", *options]))
            commands.append(shlex.join(["cmake", "--build", f"build-{NEW_ARCH}", "--target", target]))
            programs = joined(f"build-{NEW_ARCH}", posixpath.relpath(home, top))
        recipe = read_recipe(tree, example, target)
        if recipe.script:
            folder, script = posixpath.split(recipe.script)
            commands.append(typed(folder, ["python3", script], recipe.script_line.values))
        if not recipe.script_runs_program:
            commands.append(
                typed(programs, [f"./{target}"], recipe.documented or (tried[0].arguments if tried else ()))
            )
    return commands
