"""Compiles adapters against PyTorch's own headers, which are precompiled once into the cache."""

from __future__ import annotations

import contextlib
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from agent_tools.cpu_model.compiler import Compiler, find_compiler
from agent_tools.cpu_model.toolchain import INCLUDE, model_digest, run_compiler
from agent_tools.project.includes import gather
from agent_tools.workspace.cache import digest, grew, made, scratch_folder
from agent_tools.workspace.tree import Tree

STAND_INS = Path(__file__).with_name("stand_ins")
_NPU_HEADERS = (
    *(f"torch_npu/csrc/core/npu/{name}.h" for name in ("DeviceUtils", "NPUFormat", "NPUFunctions", "NPUStream")),
    *(f"torch_npu/csrc/framework/utils/{name}.h" for name in ("CalcuOpUtil", "OpAdapter")),
)


class NotInstalled(Exception):
    """The message gives the command that installs what is missing."""


@dataclass
class Torch:
    compiler: Compiler
    folder: Path
    npu_headers: Path | None

    @classmethod
    def find(cls) -> Torch:
        folder = _package("torch")
        if not folder or not _package("pytest"):
            raise NotInstalled("the test needs PyTorch and pytest; run: pip install 'cann-skills[torch]'")
        compiler = find_compiler()
        if len(compiler.command) > 1:  # zig brings its own C++ library, which PyTorch was not built with
            system = shutil.which("g++")
            if not system:
                raise NotInstalled("PyTorch extensions need clang++ or g++; run: apt install clang")
            compiler = Compiler((system,))
        npu = _package("torch_npu")
        has_headers = npu and all((npu / "include" / name).exists() for name in (*_NPU_HEADERS, "acl/acl.h"))
        has_python_headers = Path(sysconfig.get_path("include"), "Python.h").exists()
        return cls(compiler, folder, npu / "include" if npu and has_headers and has_python_headers else None)

    @property
    def headers(self) -> str:
        real = f"the headers of torch {version('torch')}"
        if self.npu_headers:
            return f"{real} and torch-npu {version('torch_npu')}"
        return f"{real}, and stand-ins for those of torch-npu (pip install --no-deps torch-npu)"

    def build(self, tree: Tree, source: str, include_dirs: Sequence[str], *extra: str, link: bool = True) -> Path:
        """A library from one source of the tree, cached by content. Raises BuildFailure."""
        files = gather(tree, [source], include_dirs)
        ours = [path.read_bytes() for path in sorted(STAND_INS.iterdir())]
        ours.append((INCLUDE / "tiling/platform/platform_ascendc.h").read_bytes())
        contents = (part for path in sorted(files) for part in (path, files[path]))
        key = digest(self._key, source, str(link), *include_dirs, *extra, *ours, *contents)

        def compile_into(folder: Path) -> None:
            result = folder / f"{key}.so"
            libraries = [f"-L{self.folder}/lib", f"-Wl,-rpath,{self.folder}/lib", "-lc10", "-ltorch_cpu"]
            goal = ["-shared", "-o", str(result), *libraries] if link else ["-fsyntax-only"]
            folders = [f"-I./{folder}" for folder in include_dirs]
            arguments = [*folders, *self._flags, "-include", str(self._prelude()), f"./{source}", *goal, *extra]
            with scratch_folder() as scratch:
                for path, data in files.items():
                    (scratch / path).parent.mkdir(parents=True, exist_ok=True)
                    (scratch / path).write_bytes(data)
                run_compiler(self.compiler, arguments, scratch)

        return made("builds", key, compile_into) / f"{key}.so"

    @property
    def _cache(self) -> Path:
        """A precompiled header holds the paths of its sources, so it is made in its final place."""
        return made("torch", self._key, lambda _: None)

    @cached_property
    def _key(self) -> str:
        npu = f"{self.npu_headers} {version('torch_npu')}" if self.npu_headers else model_digest()
        stand_in = (STAND_INS / "torch_npu.h").read_bytes()
        return digest(self.compiler.identity, str(self.folder), version("torch"), npu, stand_in)

    @cached_property
    def _flags(self) -> list[str]:
        folders = [self.folder / "include", self.folder / "include/torch/csrc/api/include"]
        folders += [
            self.npu_headers or self._cache / "include",
            Path(sysconfig.get_path("include")),
            STAND_INS,
            INCLUDE,
        ]
        return ["-std=c++20", "-fPIC", "-w", *(f"-I{folder}" for folder in folders)]

    def _prelude(self) -> Path:
        """Both clang and g++ use `NAME.gch` in place of an `-include NAME`."""
        prelude = self._cache / "prelude.h"
        compiled = prelude.with_name("prelude.h.gch")
        if compiled.exists():
            return prelude
        for name in () if self.npu_headers else _NPU_HEADERS:
            _write_once(self._cache / "include" / name, '#include "torch_npu.h"\n')
        _write_once(prelude, "".join(f"#include <{name}>\n" for name in ("torch/torch.h", *_NPU_HEADERS)))
        is_clang = "clang" in self.compiler.identity
        # Without a timestamp, the result stays good when the same release is installed again.
        tuning = ["-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"] if is_clang else []
        with scratch_folder() as scratch:
            run_compiler(self.compiler, [*self._flags, *tuning, "-x", "c++-header", str(prelude), "-o", "gch"], scratch)
            (scratch / "gch").replace(compiled)
        grew(compiled)
        return prelude


def _write_once(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.suppress(FileExistsError), path.open("x", encoding="utf-8") as file:
        file.write(text)


def _package(name: str) -> Path | None:
    """Where a package is installed, without importing it."""
    found = find_spec(name) if sys.modules.get(name, True) else None
    return Path(found.origin).parent if found and found.origin else None
