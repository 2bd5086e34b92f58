"""Builds sources against the CPU model. A build is cached by its content, wherever the tree lies."""

import os
import posixpath
import re
from dataclasses import dataclass, replace
from pathlib import Path

from agent_tools.cpu_model.compiler import Compiler, find_compiler
from agent_tools.cpu_model.debug_info import DEBUG_FLAGS
from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.cpu_model.launchers import with_launchers
from agent_tools.cpu_model.sources import declared_cores, to_plain_cpp
from agent_tools.cpu_model.toolchain import (
    COMMON_FLAGS,
    INCLUDE,
    model_digest,
    run_compiler,
    runtime_object,
    units_needed,
)
from agent_tools.cpu_model.vendor.accesses import structs_in_memory, watch_pointers
from agent_tools.cpu_model.vendor.ir import IR_FLAGS, MARKED_IR, Module
from agent_tools.project.includes import gather
from agent_tools.project.model import Program
from agent_tools.workspace.cache import code_stamp, digest, made, scratch_folder
from agent_tools.workspace.parallel import thread_pool
from agent_tools.workspace.tree import Tree

_OUTSIDE = "outside"
_DEVICE_FLAGS = (
    "-D__CCE__",
    # Only what a kernel instantiates needs to be in the model.
    "-fdelayed-template-parsing",
    "-Wno-c++11-narrowing",
    "-fsanitize=integer-divide-by-zero",
    "-fno-sanitize-trap=all",
    # An uninitialised variable then has the same wrong value in every run.
    "-ftrivial-auto-var-init=pattern",
    "-ftemplate-backtrace-limit=0",
    "-fno-caret-diagnostics",
    "-fno-spell-checking",
    *DEBUG_FLAGS,
    *("-include", str(INCLUDE / "kernel_operator.h")),
)


@dataclass(frozen=True)
class Built:
    path: Path
    files: tuple[str, ...]  # the tree's files that the compiler read
    compiled: bool  # False if the cache had it


def build(tree: Tree, program: Program) -> Built:
    """Raises BuildFailure."""
    compiler = find_compiler()
    program, files = mirrored_files(tree, program)
    contents = (part for path in sorted(files) for part in (path, files[path]))
    flags = repr((program, COMMON_FLAGS, _DEVICE_FLAGS))
    key = digest(compiler.identity, model_digest(), code_stamp("cpu_model/vendor"), flags, *contents)
    job = _Job(compiler, program, files, key)
    folder = made("builds", key, job.run)
    read = (folder / "files").read_text(encoding="utf-8", errors="surrogateescape").splitlines()
    return Built(folder / _file_name(program, key), tuple(read), job.ran)


def mirrored_files(tree: Tree, program: Program) -> tuple[Program, dict[str, bytes]]:
    """The program and all its files, with the paths that they have in the folder that is compiled."""
    files = {_mirrored(path): data for path, data in gather(tree, program.sources, program.include_dirs).items()}
    for source in program.sources:
        if _mirrored(source) not in files:
            raise BuildFailure("fail", f"{source} does not exist", "")
    program = replace(
        program,
        sources=tuple(map(_mirrored, program.sources)),
        include_dirs=tuple(map(_mirrored, program.include_dirs)),
    )
    return with_launchers(program, files)


def _mirrored(path: str) -> str:
    """Where a file goes in the folder that is compiled, which no path may lead out of."""
    path = posixpath.normpath(path)
    return posixpath.normpath(f"{_OUTSIDE}/{path.replace('../', 'up/')}") if path.startswith(("/", "../")) else path


def _file_name(program: Program, key: str) -> str:
    return f"lib{key}.so" if program.shared else "program"


@dataclass
class _Job:
    compiler: Compiler
    program: Program
    files: dict[str, bytes]
    key: str
    ran: bool = False

    def run(self, result: Path) -> None:
        self.ran = True
        with scratch_folder() as self.scratch:
            self._build(self.files, result)

    def _build(self, files: dict[str, bytes], result: Path) -> None:
        """Compiles a rewritten copy of the files, so that the checkout is only read and all paths are relative."""
        mirror = self.scratch / "mirror"
        for folder in {posixpath.dirname(path) for path in files}:
            (mirror / folder).mkdir(parents=True, exist_ok=True)
        declared = declared_cores(files.values(), self.program.kernel_type == "mix")
        for path, data in files.items():
            (mirror / path).write_bytes(to_plain_cpp(data, path, declared))

        cores = {"cube": ["CUBE"], "vec": ["VEC"], "mix": ["CUBE", "VEC"]}[self.program.kernel_type]
        with thread_pool() as pool:
            numbers = range(len(self.program.sources))
            passes = [[pool.submit(self._compile, n, core, core == cores[0]) for n in numbers] for core in cores]
            pool.submit(runtime_object, self.compiler, "core")
            main, *others = [[job.result() for job in jobs] for jobs in passes]
        units = units_needed([path for objects in (main, *others) for path in objects])
        inputs = [*main, *(runtime_object(self.compiler, unit) for unit in units)]

        # The vector half has the same names as the cube half, so it lives in a library that exports nothing.
        for objects in others:
            name = f"vector-{self.key}.so"
            self._link([*objects, "-shared", f"-Wl,-soname,{name}", "-Wl,-Bsymbolic"], result / name)
            inputs.append(result / name)
        kind = ["-shared", "-Wl,-Bsymbolic"] if self.program.shared else ["-rdynamic"]
        self._link(
            [*kind, "-Wl,--no-as-needed", "-Wl,-rpath,$ORIGIN", *inputs], result / _file_name(self.program, self.key)
        )
        read = "\n".join(sorted(self._files_read() & files.keys()))
        (result / "files").write_text(read, encoding="utf-8", errors="surrogateescape")

    def _compile(self, number: int, core: str, is_main: bool) -> Path:
        program, target = self.program, self.scratch / f"{core}{number}.o"
        cores = {"cube": "1,0", "vec": "0,1", "mix": "1,2"}[program.kernel_type]
        defines = [
            *(f"__NPU_ARCH__={program.arch}", f"CATLASS_ARCH={program.arch}", f"__DAV_{core}__"),
            *(f"CPU_MODEL_CORES={cores}", f"CPU_MODEL_LIBRARY={int(program.shared)}"),
            *program.defines,
        ]
        level = "-O1" if program.optimize and is_main else "-O0"
        arguments = [*COMMON_FLAGS, *_DEVICE_FLAGS, level, *(f"-D{define}" for define in defines)]
        arguments += [*(f"-I./{folder}" for folder in program.include_dirs), f"-I{INCLUDE}", *program.flags]
        arguments += [] if is_main else ["-fvisibility=hidden"]
        arguments += ["-MD", "-MF", f"{target}.d", "-x", "c++", f"./{program.sources[number]}"]
        if any(b"<<<" in data for data in self.files.values()):
            levels = [level, *(flag for flag in program.flags if flag.startswith("-O"))]
            arguments = [*levels, *IR_FLAGS, str(self._with_watched_pointers(arguments, target.with_suffix(".ll")))]
        run_compiler(self.compiler, [*arguments, "-c", "-o", str(target)], self.scratch / "mirror")
        return target

    def _with_watched_pointers(self, arguments: list[str], path: Path) -> Path:
        """A kernel's plain loads and stores are instructions too, and only its IR shows them."""
        # With -S, zig writes nothing once it is also asked for the dependencies.
        arguments = [*arguments, *MARKED_IR, "-c", "-Xclang", "-emit-llvm", "-o", str(path)]
        run_compiler(self.compiler, arguments, self.scratch / "mirror")
        module = Module(path.read_text(encoding="utf-8"))
        watch_pointers(module, structs_in_memory(self.files.values()))
        path.write_text(module.text(), encoding="utf-8")
        return path

    def _link(self, arguments: list[str | Path], target: Path) -> None:
        run_compiler(
            self.compiler, [*map(str, arguments), *self.program.link_flags, "-ldl", "-o", str(target)], self.scratch
        )

    def _files_read(self) -> set[str]:
        rules = "".join(os.fsdecode(path.read_bytes()) for path in self.scratch.glob("*.d"))
        return {posixpath.normpath(word.replace("\\ ", " ")) for word in re.findall(r"(?:\\ |\S)+", rules)}
