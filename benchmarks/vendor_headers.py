"""Times `cann-skills run` after an edit, against a bare compile of the same source with no header precompiled.

usage: python -m benchmarks.vendor_headers ASC_DEVKIT_CHECKOUT [--runs N]
"""

from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from unittest.mock import patch

from agent_tools.cpu_model.compiler import Compiler
from agent_tools.cpu_model.toolchain import run_compiler
from agent_tools.cpu_model.vendor import build as vendor
from agent_tools.cpu_model.vendor.headers import Headers
from agent_tools.project.checkout import Checkout
from agent_tools.project.examples import find_example
from agent_tools.project.model import Program
from agent_tools.workspace.tree import Tree
from benchmarks.timing import CANN_SKILLS, Cost, argument_parser, measure, medians, print_ratio, scratch_clone, total

EXAMPLES = ("add_tpipe_tque", "matmul_advanced_api")
_OURS, _BARE = "run after an edit", "bare compile"


def bare_compiles(tree: Tree, program: Program, folder: Path) -> Iterator[list[str]]:
    """One command for each kind of core that the kernel uses. Each reads the headers as text, and makes an object."""
    commands: list[list[str]] = []

    def keep(compiler: Compiler, arguments: Sequence[str], cwd: Path) -> None:
        run_compiler(compiler, arguments, cwd)
        if "-include-pch" in arguments:
            commands.append([*compiler.command, *arguments])
            Tree(cwd).copy(Tree(cwd).files("."), folder)

    with patch.object(vendor, "run_compiler", keep):
        vendor.build(tree, program, Headers(tree.root))
    for command in commands:
        at = command.index("-include-pch")
        command[at : at + 2] = ["-include", str(Path(command[at + 1]).with_name("start.h"))]
        yield [*command[: command.index("-S")], "-c", *command[command.index("-x") : -1], "bare.o"]


def compare(root: Path, name: str, runs: int) -> None:
    program = find_example(Checkout(Tree(root)), name, "2201").executables[0].program
    source, edits = root / program.sources[0], count()
    text = source.read_text(encoding="utf-8")

    def edit() -> None:
        source.write_text(f"{text}\nstatic int edited{next(edits)};\n", encoding="utf-8")

    def run_after_edit() -> Cost:
        edit()
        return measure([*CANN_SKILLS, "run", name, "--arch", "2201"], root)

    edit()
    bare = list(bare_compiles(Tree(root), program, mirror := root.with_name(name)))
    print(name)
    jobs = {_OURS: run_after_edit, _BARE: lambda: total(measure(command, mirror) for command in bare)}
    print_ratio(medians(jobs, runs), _OURS, _BARE)


def main() -> None:
    options = argument_parser(__doc__, runs=5).parse_args()
    with scratch_clone(options.checkout) as clone:
        for name in EXAMPLES:
            compare(clone, name, options.runs)


if __name__ == "__main__":
    main()
