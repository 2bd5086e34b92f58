"""The process that `running.py` starts, in a scratch folder that holds the job and its Python files."""

from __future__ import annotations

import ctypes
import importlib
import json
import os
import pickle
import re
import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn

import pytest
import torch

from agent_tools.cpu_model.build import build
from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.operators.verify.running import ANSWER, Job, Optest
from agent_tools.project.model import KernelType

_SOC_NAMES = {"2201": "Ascend910B4", "3510": "Ascend950PR"}
# In the order of optest's JitKernelType.
_KERNEL_TYPES: tuple[tuple[KernelType, str], ...] = (
    ("cube", "__cube__"),
    ("vec", "__vector__"),
    ("mix", "__mix__(1,2)"),
)
_Compile = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_int)


class _Tally:
    def __init__(self) -> None:
        self.answer: dict[str, Any] = {"passed": 0, "skipped": 0, "failures": [], "cases": []}

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.skipped or (report.passed and report.when == "call"):
            self.answer[report.outcome] += 1
            self.answer["cases"] += re.findall(r"\[(.*)\]$", report.nodeid) if report.passed else []

    def pytest_exception_interact(self, node: pytest.Item | pytest.Collector, call: pytest.CallInfo[Any]) -> None:
        assert call.excinfo
        lines = [line.strip() for line in call.excinfo.exconly().splitlines() if line.strip()]
        said = " ".join(lines[-1:] if isinstance(node, pytest.Collector) else lines[:3])
        self.answer["failures"].append(f"{node.name}: {said[:400]}")


def _finish(answer: dict[str, Any]) -> NoReturn:
    Path(ANSWER).write_text(json.dumps(answer), encoding="utf-8")
    sys.stdout.flush()
    os._exit(0)  # the libraries' destructors are not what is tested


def _module(name: str, **members: object) -> ModuleType:
    module = sys.modules[name] = ModuleType(name)
    vars(module).update(members)
    return module


def _stand_in_for_the_npu(optest: Optest) -> object:
    """Returns the compiler callback, which must stay referenced."""
    support = ctypes.CDLL(str(optest.support), os.RTLD_GLOBAL)
    entries: dict[tuple[bytes, bytes, int], int | None] = {}

    def load(path: Path, mode: int) -> ctypes.CDLL:
        library = ctypes.CDLL(str(path), mode)
        support.stand_in_add_model(ctypes.c_void_p(library._handle))
        return library

    def compile_template(name: bytes, macros: bytes, kind: int) -> int | None:
        if (name, macros, kind) not in entries:
            kernel_type, attribute = _KERNEL_TYPES[kind]
            defines = (f"KERNEL_TYPE={attribute}", *sorted(macros.decode().splitlines()))
            source = f"{optest.folder}/{name.decode()}"
            try:
                built = build(
                    optest.tree, replace(optest.template, sources=(source,), kernel_type=kernel_type, defines=defines)
                )
                entries[name, macros, kind] = ctypes.cast(load(built.path, os.RTLD_LOCAL).run, ctypes.c_void_p).value
            except BuildFailure as failure:
                _finish({"verdict": failure.verdict, "detail": failure.detail})
            except (OSError, AttributeError) as error:
                _finish({"verdict": "fail", "detail": f"{source} does not load: {error}"})
        return entries[name, macros, kind]

    callback = _Compile(compile_template)
    support.stand_in_set_compiler(callback)
    try:
        for path in optest.prebuilt:
            load(path, os.RTLD_GLOBAL)
        ctypes.CDLL(str(optest.adapter))
    except OSError as error:
        missing = str(error).rpartition(": ")[2]
        is_vendors = re.search(r"^acl|_npu", missing) and "CatlassKernel" not in missing
        _finish(
            {
                "verdict": "not-modelled" if is_vendors else "fail",
                "detail": f"the adapter needs {missing}, which is not there",
            }
        )

    soc = _SOC_NAMES[optest.template.arch]
    npu = SimpleNamespace(device_count=lambda: 1, is_available=lambda: True, get_device_name=lambda *_: soc)
    vars(npu).update(dict.fromkeys(("set_device", "synchronize"), lambda *_: None))
    vars(torch).update(npu=npu)
    torch.Tensor.npu = lambda tensor, *_: tensor
    _module("torch_npu", npu=npu)
    _module("acl", get_soc_name=lambda: soc)
    package = _module("torch_catlass", __path__=["torch_catlass"], clear_jit_cache=lambda: None)
    operators = importlib.import_module("torch_catlass.ops")
    vars(package).update({name: getattr(operators, name) for name in operators.__all__})
    return callback


def main() -> NoReturn:
    job: Job = pickle.loads(Path("job").read_bytes())
    _callback = job.optest and _stand_in_for_the_npu(job.optest)
    tally = _Tally()
    options = ["-x", "-q", "-s", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", "-p", "no:faulthandler"]
    pytest.main([*options, *job.tests], plugins=[tally])
    _finish(tally.answer)


if __name__ == "__main__":
    main()
