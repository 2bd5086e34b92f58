"""Finds a clang that can build for this machine."""

import os
import shutil
import sys
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from agent_tools.workspace.errors import UserError

CHOICE = "CANN_SKILLS_CXX"
_NAMES = ("clang++", *(f"clang++-{version}" for version in range(24, 13, -1)))


@dataclass(frozen=True)
class Compiler:
    command: tuple[str, ...]

    @property
    def identity(self) -> str:
        """Changes when the compiler does, and costs no process."""
        path = os.path.realpath(self.command[0])
        status = os.stat(path)
        return f"{path} {status.st_size} {status.st_mtime_ns}"


def find_compiler() -> Compiler:
    """clang++ from the PATH, or else the one inside the ziglang wheel. g++ rejects CATLASS's kernels."""
    if sys.platform != "linux":
        raise UserError("the CPU model runs on Linux only; use WSL or a container")
    choice = os.environ.get(CHOICE)
    for name in () if choice == "zig" else (choice,) if choice else _NAMES:
        if path := shutil.which(name):
            return Compiler((path,))
    if choice and choice != "zig":
        raise UserError(f"{CHOICE} is {choice}, which is not a program; set it to a clang++, or to zig")
    if (zig := find_spec("ziglang")) and zig.origin:
        return Compiler((str(Path(zig.origin).with_name("zig")), "c++"))
    raise UserError("the CPU model needs clang++; install it (apt install clang), or run: pip install ziglang")
