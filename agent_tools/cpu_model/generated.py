"""Examples that build only behind a CMake option, from sources that CMake or a script generates."""

import posixpath
import re
import sys
from collections.abc import Mapping
from dataclasses import replace

from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.cpu_model.process import Limits, execute
from agent_tools.cpu_model.verdict import trouble
from agent_tools.project.checkout import Checkout
from agent_tools.project.model import Example, Executable
from agent_tools.project.reading import read_example
from agent_tools.workspace.cache import scratch_folder
from agent_tools.workspace.tree import Tree, is_inside, joined


def with_options_on(tree: Tree, example: Example, limits: Limits) -> tuple[Tree, Example]:
    """The example with its options on, and a tree that holds what its generators wrote. Raises BuildFailure."""
    options = {**dict.fromkeys(() if example.executables else example.options_off, "ON"), **example.given}
    with_options = read_example(Checkout(tree), example.folder, example.arch, options)
    written = _generate(tree, with_options, limits)
    tree = tree.with_files({**with_options.configured, **written})
    read = read_example(Checkout(tree), example.folder, example.arch, options)
    executables = []
    chosen = [one.name for one in example.executables or read.executables]
    for number, executable in enumerate(one for one in read.executables if one.name in chosen):
        units = _units(executable, written, joined(example.folder, f"generated_{number}"))
        sources = (*(source for source in executable.program.sources if source not in written), *units)
        executables.append(replace(executable, program=replace(executable.program, sources=sources)))
        tree = tree.with_files(units)
    return tree, replace(read, name=example.name, executables=tuple(executables))


def _generate(tree: Tree, example: Example, limits: Limits) -> dict[str, bytes]:
    """The files that the example's scripts add or change, when they run in a copy of its folder."""
    with scratch_folder() as scratch:
        copy = Tree(scratch / "copy" / "of" / "the" / "tree")
        tree.copy(example.files, copy.root)
        for generator, folder in example.generators:
            if generator in example.files and is_inside(folder, example.folder):
                (copy.root / folder).mkdir(parents=True, exist_ok=True)
                outcome = execute([sys.executable, "-B", copy.root / generator], copy.root / folder, limits)
                if problem := trouble(outcome):
                    raise BuildFailure("fail", f"{generator} {problem.detail}", "")
        files = {path: copy.read(path) or b"" for path in copy.files(example.folder)}
    return {path: data for path, data in files.items() if data != tree.read(path)}


def _units(executable: Executable, written: Mapping[str, bytes], prefix: str) -> dict[str, bytes]:
    """Generated sources come in hundreds. Those with the same includes compile as one unit."""
    groups: dict[tuple[bytes, ...], str] = {}
    for path in filter(written.__contains__, executable.program.sources):
        includes = tuple(re.findall(rb"#include.*", written[path]))
        relative = posixpath.relpath(path, posixpath.dirname(prefix) or ".")
        groups[includes] = groups.get(includes, "") + f'#include "{relative}"\n'
    return {f"{prefix}_{number}.cpp": text.encode() for number, text in enumerate(groups.values())}
