"""Times `tile check` against building a CATLASS checkout's own unit tests, in CPU seconds.

usage: python -m benchmarks.tile CHECKOUT [NAME...]
"""

import sys
import tempfile
from pathlib import Path

from agent_tools.cpp.architectures import ARCHS
from agent_tools.cpu_model.compiler import find_compiler
from agent_tools.tile.suite import ROOT, STUBS, Suite
from agent_tools.workspace.repo import Repo
from benchmarks.timing import CANN_SKILLS, measure, total

NAMES = ("CopyL1ToL0A.AtlasA2.zN-zZ", "CopyGmToL1.AtlasA2.RowMajor-zN", "TileCopyTla.Ascend950.L1-L0B.zN-nZ.int8")


def build_unit_tests(repo: Repo, scratch: str) -> float:
    """One program for each architecture, unoptimized, as the checkout's CMake file makes them."""
    flags = ["-std=c++17", "-w", *(f"-I{folder}" for folder in (ROOT, STUBS, "include")), *Suite(repo).entries]
    link = ["-lgtest_main", "-lgtest", "-pthread", "-o", f"{scratch}/tests"]
    compiler = find_compiler().command
    builds = ([*compiler, f"-DCATLASS_ARCH={arch}", f"-D__NPU_ARCH__={arch}", *flags, *link] for arch in ARCHS)
    return total(measure(command, repo.root) for command in builds).cpu


def main(checkout: str, *names: str) -> None:
    repo = Repo.around(checkout)
    with tempfile.TemporaryDirectory() as scratch:
        peer = build_unit_tests(repo, scratch)
        print(f"{peer:6.2f} s  building the unit tests")

        def time(title: str, cache: str, *words: str) -> None:
            seconds = measure([*CANN_SKILLS, "tile", *words], repo.root, Path(scratch, cache), worst_status=1).cpu
            print(f"{seconds:6.2f} s  {seconds / peer:5.3f} of that  {title}")

        time("check all, empty cache", "all", "check")
        time("check all again", "all", "check")
        first, *others = names or NAMES
        time(f"check {first}, empty cache (builds the index and the model)", "one", "check", first)
        for name in others:
            time(f"check {name}", "one", "check", name)
        time("list, first time", "one", "list")
        time("list again", "one", "list")


if __name__ == "__main__":
    main(*sys.argv[1:]) if sys.argv[1:] else sys.exit(__doc__)
