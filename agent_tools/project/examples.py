"""Finds a checkout's examples, and the one that a user means."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path

from agent_tools.cpp.architectures import Arch
from agent_tools.project.checkout import Checkout
from agent_tools.project.cmake.syntax import BUILD_FILE
from agent_tools.project.includes import gather
from agent_tools.project.layouts import OPERATOR_KERNEL, PLAIN, SOURCE_SUFFIXES
from agent_tools.project.libraries import Library
from agent_tools.project.model import Example, folders_named
from agent_tools.project.reading import read_example
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.numbering import number_of
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import Tree, folder_of, is_inside, joined

_NAMES_A_PROGRAM = re.compile(rb"executable|\.(?:cpp|cc|asc|cce)\b")
_LAUNCH = re.compile(rb"<<<\s*[\w(]|__global__|\bCatlass\b")
_KERNEL_SIGN = re.compile(_LAUNCH.pattern + rb"|__aicore__|\baclrt[A-Z]|\b(?:Blaze|AscendC)\b")


def choose_examples(repo: Repo, typed: str | None, arch: Arch | None, options: list[str] | None) -> list[Example]:
    """For a command: the example that a user typed, or with None all of them. `options` are the words after `-D`."""
    checkout, given = Checkout(Tree(repo.root)), {}
    for option in options or ():
        if not (parts := re.fullmatch(r"([A-Za-z_]\w*)(?::[A-Z]+)?(?:=(.*))?", option)):
            raise UserError(f"-D takes NAME=VALUE, not '{option}'")
        given[parts[1]] = "1" if parts[2] is None else parts[2]
    if typed is not None:
        here = Path(typed).resolve()
        path = here.relative_to(repo.root).as_posix() if here.exists() and here.is_relative_to(repo.root) else typed
        return [find_example(checkout, path, arch, given)]
    examples = find_examples(checkout, arch, given)
    if not examples:
        raise UserError(f"no example here is meant for {arch}") if find_examples(checkout) else no_examples(checkout)
    return examples


def find_examples(
    checkout: Checkout, arch: Arch | None = None, given: Mapping[str, str] | None = None, of: Library | None = None
) -> list[Example]:
    """The checkout's own, or those `of` a library in it. With `arch`, those that are meant for it, read for it."""
    found: dict[str, Example] = {}
    folders = _build_folders(checkout, of or checkout.libraries[0])
    gathering = {parent for folder in folders for parent in _above(folder)}
    for folder in folders:
        # A folder inside an example is a part of it, unless it has a program of its own.
        if any(map(found.__contains__, _above(folder))) and b"executable" not in checkout.build_file(folder):
            continue
        is_operator = checkout.tree.is_folder(joined(folder, OPERATOR_KERNEL))
        if is_operator or folder not in gathering or _NAMES_A_PROGRAM.search(checkout.build_file(folder)):
            example = read_example(checkout, folder, None, given)
            found |= {folder: example} if _builds_a_kernel(checkout, example) else {}
    names = Counter(example.name for example in found.values())
    wanted = (example for example in found.values() if arch is None or arch in example.archs)
    read = (one if arch in (None, one.arch) else read_example(checkout, one.folder, arch, given) for one in wanted)
    return [replace(example, name=example.folder) if names[example.name] > 1 else example for example in read]


def find_example(
    checkout: Checkout, typed: str, arch: Arch | None = None, given: Mapping[str, str] | None = None
) -> Example:
    """By its path, its folder's name or number, or the name of a CMake target. See `read_example` for the rest."""
    path = posixpath.normpath(typed)
    if is_inside(path, ".") and (found := _at(checkout, path, arch, given)):
        return found
    for library in checkout.libraries:
        if matches := folders_named(_build_folders(checkout, library), path):
            if len(matches) > 1:
                raise UserError(f"{typed} fits several examples; name one of {', '.join(matches[:8])}")
            return read_example(checkout, matches[0], arch, given)
    examples = find_examples(checkout, None, given)
    owners = [example for example in examples if any(one.name == path for one in example.executables)]
    if len(owners) > 1:
        raise UserError(f"several examples build {typed}; name a folder, such as {owners[0].folder}")
    if not owners:
        raise _not_found(checkout, typed, [example.name for example in examples])
    example = read_example(checkout, owners[0].folder, arch, given)
    return replace(example, executables=tuple(one for one in example.executables if one.name == path))


def no_examples(checkout: Checkout) -> UserError:
    return UserError(
        f"{checkout.tree.root} has no {BUILD_FILE} that builds a kernel; "
        "name a source file, or run this in a CATLASS checkout"
    )


def _not_found(checkout: Checkout, typed: str, names: list[str]) -> UserError:
    is_folder = is_inside(joined(typed), ".") and checkout.tree.is_folder(typed)
    if is_folder and any(path.endswith(SOURCE_SUFFIXES) for path in checkout.own_files(joined(typed))):
        return UserError(f"{typed} has no {BUILD_FILE}; add one, or name one source file or an example inside it")
    close = [name for name in names if typed in name][:3] or get_close_matches(typed, names, cutoff=0.3) or names[:3]
    return UserError(f"no example is called {typed}; try {', '.join(close)}") if names else no_examples(checkout)


def _at(checkout: Checkout, path: str, arch: Arch | None, given: Mapping[str, str] | None) -> Example | None:
    """A source file is built as the target that it belongs to, if there is one. So is a folder with a single one."""
    tree = checkout.tree
    if tree.is_file(joined(path, BUILD_FILE)) or tree.is_folder(joined(path, OPERATOR_KERNEL)):
        example = read_example(checkout, path, arch, given)
        if example.executables or example.obstacle or _builds_a_kernel(checkout, example):
            return example
        raise UserError(f"{joined(path, BUILD_FILE)} builds no program itself; name an example, or pass --all")
    sources = [path] if tree.is_file(path) else tree.files(path, lambda below: True)
    if len(sources := [source for source in sources if source.endswith(SOURCE_SUFFIXES)]) != 1:
        return None
    for folder in filter(checkout.build_file, _above(sources[0])):
        example = read_example(checkout, folder, arch, given)
        own = tuple(one for one in example.executables if sources[0] in one.program.sources)
        if own or is_inside(sources[0], joined(folder, OPERATOR_KERNEL)):
            return replace(example, executables=own)
    return read_example(checkout, sources[0], arch, given)


def _above(path: str) -> Iterator[str]:
    while posixpath.basename(path) not in (".", "..", ""):
        yield (path := folder_of(path))


def _build_folders(checkout: Checkout, library: Library) -> list[str]:
    """Those with a CMake file, where the library keeps examples. Numbers sort as numbers."""

    def order(folder: str) -> list[tuple[bool, int, str]]:
        return [(number_of(name) < 0, number_of(name), name) for name in folder.split("/") if name != "."]

    files = (path for home in library.paths(*library.layout.example_folders) for path in checkout.own_files(home))
    return sorted((folder_of(path) for path in files if posixpath.basename(path) == BUILD_FILE), key=order)


def _builds_a_kernel(checkout: Checkout, example: Example) -> bool:
    tree = checkout.tree
    programs = [one.program for one in example.executables]
    if programs and checkout.owner(example.folder).layout != PLAIN and checkout.may_be_example(example.folder):
        return True
    if programs:
        sources = [source for program in programs for source in program.sources]
        if not all(map(tree.is_file, sources)) or any(_KERNEL_SIGN.search(tree.read(path) or b"") for path in sources):
            return True
        return any(map(_KERNEL_SIGN.search, gather(tree, sources, programs[0].include_dirs).values()))
    if tree.is_folder(joined(example.folder, OPERATOR_KERNEL)):
        return True
    # What only gathers other folders is no example.
    if sum(posixpath.basename(path) == BUILD_FILE for path in example.files) > 1:
        return False
    code = (tree.read(path) or b"" for path in example.sources)
    return any(map(_LAUNCH.search, code))
