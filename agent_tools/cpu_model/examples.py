"""Finds a checkout's examples, and what each of them builds."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches

from agent_tools.cpp.architectures import ARCHS, Arch
from agent_tools.cpu_model.build import KernelType, Program
from agent_tools.cpu_model.cmake import Script, Target
from agent_tools.cpu_model.tree import Tree
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.numbering import number_of

FOLDER = "examples"
_KERNEL_TYPES: dict[str, KernelType] = {"cube": "cube", "vec": "vec"}


@dataclass(frozen=True)
class Executable:
    name: str
    program: Program


@dataclass(frozen=True)
class Example:
    name: str
    folder: str
    arch: Arch
    executables: tuple[Executable, ...]
    options_off: tuple[str, ...] = ()  # CMake options, which may hide further executables


def example_names(tree: Tree) -> list[str]:
    """The numbered folders that have a CMake file, in the order of their numbers."""
    found = (re.fullmatch(rf"{FOLDER}/((\d+)_[^/]*)/CMakeLists\.txt", path) for path in tree.files(FOLDER))
    return [name for _, name in sorted((int(match[2]), match[1]) for match in found if match)]


def find_examples(tree: Tree) -> list[Example]:
    listed = _listed_archs(tree)
    return [read_example(tree, f"{FOLDER}/{name}", listed.get(name)) for name in example_names(tree)]


def find_example(tree: Tree, typed: str, arch: Arch | None = None) -> Example:
    """By its name, number or folder, or by the name of one executable. `arch` replaces the one it is listed for."""
    typed = posixpath.normpath(typed)
    names = example_names(tree)
    numbered = [name for name in names if typed.isdecimal() and number_of(name) == int(typed)]
    matches = [name for name in names if typed in (name, f"{FOLDER}/{name}")] or numbered
    if len(matches) > 1:
        raise UserError(f"several examples have the number {typed}; name one of {', '.join(matches)}")
    listed = _listed_archs(tree)
    if matches:
        return read_example(tree, f"{FOLDER}/{matches[0]}", arch or listed.get(matches[0]))
    if not typed.startswith(("/", ".")) and (elsewhere := read_example(tree, typed, arch)).executables:
        return elsewhere
    for name in names:
        example = read_example(tree, f"{FOLDER}/{name}", arch or listed.get(name))
        if chosen := tuple(executable for executable in example.executables if executable.name == typed):
            return Example(name, example.folder, example.arch, chosen)
    if not names:
        raise UserError(f"{tree.root} has no {FOLDER}/NN_name/CMakeLists.txt; run this in a CATLASS checkout")
    close = [name for name in names if typed in name][:3] or get_close_matches(typed, names, cutoff=0.3)
    raise UserError(f"no example is called {typed}; try {', '.join(close or names[:3])}")


def _listed_archs(tree: Tree) -> dict[str, Arch]:
    """Which architecture's build adds each folder."""
    text = tree.text(f"{FOLDER}/CMakeLists.txt")
    scripts = {arch: Script(text, FOLDER, {"CATLASS_ARCH": arch}) for arch in reversed(ARCHS)}
    return {name: arch for arch, script in scripts.items() for name in script.subdirectories}


def read_script(tree: Tree, folder: str, arch: Arch, options: Mapping[str, str] | None = None) -> Script:
    root = posixpath.relpath(".", folder)
    variables = {"CATLASS_ARCH": arch, "CATLASS_INCLUDE_DIR": f"{root}/include", **(options or {})}
    variables |= dict.fromkeys(("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"), root)
    return Script(tree.text(f"{folder}/CMakeLists.txt"), folder, variables)


def read_example(tree: Tree, folder: str, arch: Arch | None, options: Mapping[str, str] | None = None) -> Example:
    if arch is None:
        sources = (tree.text(path) for path in tree.files(folder) if path.endswith((".cpp", ".h", ".hpp")))
        arch = "3510" if any("Ascend950" in text for text in sources) else "2201"
    script = read_script(tree, folder, arch, options)
    executables = tuple(Executable(name, _program(script, target, arch)) for name, target in script.targets.items())
    return Example(posixpath.basename(folder), folder, arch, executables, tuple(script.options_off))


def _program(script: Script, target: Target, arch: Arch) -> Program:
    return Program(
        sources=tuple(source for source in target.sources if not source.endswith((".h", ".hpp"))),
        arch=arch,
        kernel_type=_KERNEL_TYPES.get(target.kernel_type, "mix"),
        include_dirs=(f"{FOLDER}/common", "include", *script.include_dirs, *target.include_dirs),
        defines=(f"CATLASS_EXAMPLE_NAME={target.name}", *script.defines, *target.defines),
        optimize=True,
    )
