"""The model's own files, and the compiler runs that every build shares."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from agent_tools.cpu_model.compiler import Compiler
from agent_tools.cpu_model.diagnostics import BuildFailure, explain
from agent_tools.cpu_model.process import Limits, execute
from agent_tools.workspace.cache import digest, made

INCLUDE = Path(__file__).with_name("include")
RUNTIME = Path(__file__).with_name("runtime")

# Floating-point contraction is off so that a result does not depend on the machine. zig turns sanitizers and
# debug information on unless told otherwise. Frame pointers give the calls that led to an instruction.
COMMON_FLAGS = (
    *("-std=c++17", "-fPIC", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-sanitize=all", "-g0", "-w"),
    "-fno-omit-frame-pointer",
)
RUNTIME_FLAGS = ("-O1", "-fno-exceptions", "-fno-math-errno")
_COMPILER_LIMITS = Limits(seconds=900, megabytes=16384)


@cache
def model_digest() -> str:
    files = sorted(path for folder in (INCLUDE, RUNTIME) for path in folder.rglob("*") if path.is_file())
    return digest(*(path.read_bytes() for path in files))


def run_compiler(compiler: Compiler, arguments: Sequence[str], cwd: Path) -> None:
    outcome = execute([*compiler.command, *arguments], cwd, _COMPILER_LIMITS, {"LC_ALL": "C"})
    if outcome.timed_out:
        raise BuildFailure("blocked", f"the compiler did not finish in {_COMPILER_LIMITS.seconds:g} s", outcome.stderr)
    if outcome.status:
        raise explain(outcome.stderr, str(INCLUDE))


def runtime_object(compiler: Compiler, unit: str) -> Path:
    """One file of the runtime, compiled once for all programs and both architectures."""
    flags = [*COMMON_FLAGS, *RUNTIME_FLAGS, f"-I{INCLUDE}"]
    arguments = [*flags, "-c", str(RUNTIME / f"{unit}.cpp"), "-o", f"{unit}.o"]
    key = digest(compiler.identity, model_digest(), unit, *COMMON_FLAGS)
    return made("runtime", key, lambda folder: run_compiler(compiler, arguments, folder)) / f"{unit}.o"


def units_needed(objects: Sequence[Path]) -> list[str]:
    """The core, and each other file of the runtime whose namespace shows in the objects' mangled names."""
    named = {name for path in objects for name in re.findall(rb"_ZN9cpu_model\d+([a-z]+)\d", path.read_bytes())}
    return sorted(unit.stem for unit in RUNTIME.glob("*.cpp") if unit.stem.encode() in {b"core", *named})
