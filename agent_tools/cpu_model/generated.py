"""Examples that build only behind a CMake option, from sources that a script generates."""

import re
import sys
from dataclasses import replace
from fnmatch import fnmatchcase

from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.cpu_model.examples import Example, Executable, read_example, read_script
from agent_tools.cpu_model.process import Limits, execute
from agent_tools.cpu_model.tree import Tree
from agent_tools.cpu_model.verdict import trouble
from agent_tools.workspace.cache import scratch_folder


def with_options_on(tree: Tree, example: Example, limits: Limits) -> tuple[Tree, Example]:
    """The example with its options on, and a tree that holds what its generators wrote. Raises BuildFailure."""
    options = dict.fromkeys(example.options_off, "ON")
    script = read_script(tree, example.folder, example.arch, options)
    with scratch_folder() as scratch:
        copy = Tree(scratch)
        tree.copy(tree.files(example.folder), copy.root)
        for generator, folder in script.generators:
            (copy.root / folder).mkdir(parents=True, exist_ok=True)
            if problem := trouble(execute([sys.executable, "-B", copy.root / generator], copy.root / folder, limits)):
                raise BuildFailure("fail", f"{generator} {problem.detail}", "")
        written = {path: copy.read(path) for path in copy.files(example.folder)}

    # The globbed sources are those of the example's libraries. Those with the same includes compile as one unit.
    groups: dict[tuple[bytes, ...], str] = {}
    for path, data in written.items():
        if data and path.endswith(".cpp") and any(fnmatchcase(path, pattern) for pattern in script.globs):
            includes = tuple(re.findall(rb"#include.*", data))
            groups[includes] = groups.get(includes, "") + f'#include "{path[len(example.folder) + 1 :]}"\n'
    units = {f"{example.folder}/generated_{number}.cpp": text.encode() for number, text in enumerate(groups.values())}
    tree = Tree(tree.root, {**tree.overlay, **written, **units})
    example = read_example(tree, example.folder, example.arch, options)
    executables = (
        Executable(one.name, replace(one.program, sources=(*one.program.sources, *units)))
        for one in example.executables
    )
    return tree, replace(example, executables=tuple(executables))
