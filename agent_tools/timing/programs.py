"""The recorder and the player. They are compiled when they are first needed, so `run` never waits for them."""

from pathlib import Path

from agent_tools.cpu_model.compiler import find_compiler
from agent_tools.cpu_model.toolchain import COMMON_FLAGS, INCLUDE, RUNTIME, model_digest, run_compiler
from agent_tools.workspace.cache import digest, made


def recorder() -> Path:
    return _compiled("recorder", ["-shared", f"-I{INCLUDE}", f"-I{RUNTIME}", "-ldl"], model_digest())


def player() -> Path:
    return _compiled("player", [])


def _compiled(name: str, flags: list[str], *depends_on: str) -> Path:
    compiler, folder = find_compiler(), Path(__file__).with_name(name)
    arguments = [*COMMON_FLAGS, "-O2", "-fno-exceptions", str(folder / f"{name}.cpp"), *flags, "-o", name]
    key = digest(compiler.identity, *depends_on, *(path.read_bytes() for path in sorted(folder.iterdir())))
    return made("runtime", key, lambda result: run_compiler(compiler, arguments, result)) / name
