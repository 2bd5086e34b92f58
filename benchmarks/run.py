"""Times `cann-skills run` on CATLASS's first example.

usage: python -m benchmarks.run CATLASS_CHECKOUT [--runs N]
"""

import re
import shutil
import tempfile
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

from agent_tools.cpu_model.build import build
from agent_tools.cpu_model.compiler import find_compiler
from agent_tools.cpu_model.process import execute
from agent_tools.cpu_model.sources import to_plain_cpp
from agent_tools.cpu_model.toolchain import INCLUDE, runtime_object
from agent_tools.project.checkout import Checkout
from agent_tools.project.examples import find_example
from agent_tools.project.includes import gather
from agent_tools.project.model import Program
from agent_tools.workspace.tree import Tree
from benchmarks.timing import CANN_SKILLS, Cost, argument_parser, measure, medians_of, print_ratio


def bare_compile(tree: Tree, program: Program, folder: Path) -> list[str | Path]:
    """The command that compiles and links the example at -O2, with the rewriting and the runtime done beforehand."""
    for path, data in gather(tree, program.sources, program.include_dirs).items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(to_plain_cpp(data, path, {}))
    compiler = find_compiler()
    defines = ["__CCE__", "__NPU_ARCH__=2201", "CATLASS_ARCH=2201", "__DAV_CUBE__", "CPU_MODEL_CORES=1,0"]
    return [
        *compiler.command,
        *("-std=c++17", "-O2", "-w", "-fdelayed-template-parsing", "-include", "kernel_operator.h"),
        *(f"-D{define}" for define in defines),
        *(f"-I{include}" for include in (*program.include_dirs, INCLUDE)),
        *program.sources,
        runtime_object(compiler, "core"),
        *("-o", "bare"),
    ]


def compare_builds(tree: Tree, program: Program, scratch: Path, runs: int) -> None:
    bare = bare_compile(tree, program, scratch)
    run = [*CANN_SKILLS, "run", "00"]
    samples: dict[str, list[Cost]] = defaultdict(list)
    for number in range(runs):
        cache = scratch / f"cache{number}"
        samples["bare compile"].append(measure(bare, scratch))
        samples["first run, empty cache"].append(measure(run, tree.root, cache))
        shutil.rmtree(next(cache.glob("*/*/builds")))
        samples["first run, after another example"].append(measure(run, tree.root, cache))
        samples["second run"].append(measure(run, tree.root, cache))
    costs = medians_of(samples)
    for name in list(costs)[1:]:
        print_ratio(costs, name, "bare compile")


def compare_with_golden(tree: Tree, program: Program, scratch: Path) -> None:
    source = tree.text(program.sources[0])
    for name, call in (("kernel", r"matmulOp\(stream"), ("golden", r"golden::ComputeMatmul\(")):
        clocked = rf'{{ clock_t t = clock(); \g<0> printf("{name} %f\\n", double(clock() - t) / CLOCKS_PER_SEC); }}'
        source = re.sub(rf"{call}[^;]*;", clocked, source)
    built = build(Tree(tree.root, {program.sources[0]: source.encode()}), replace(program, flags=("-O2",)))
    output = execute([built.path, "1024", "1024", "1024"], scratch).stdout
    kernel, golden = (float(seconds) for seconds in re.findall(r"(?:kernel|golden) (\S+)", output))
    print(f"1024 x 1024 x 1024, CPU: kernel {kernel:.2f} s, golden loop at -O2 {golden:.2f} s ({kernel / golden:.2f}x)")


def main() -> None:
    options = argument_parser(__doc__, runs=7).parse_args()
    tree = Tree(options.checkout)
    program = find_example(Checkout(tree), "00").executables[0].program
    with tempfile.TemporaryDirectory() as scratch:
        compare_builds(tree, program, Path(scratch), options.runs)
        compare_with_golden(tree, program, Path(scratch))


if __name__ == "__main__":
    main()
