"""The process that `running.py` starts, in a scratch folder that holds the job and its Python files."""

from __future__ import annotations

import ctypes
import importlib
import os
import pickle
import re
import sys
from dataclasses import replace
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any, NoReturn
from unittest import mock

import pytest
import torch

from agent_tools.cpu_model.build import build
from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.cpu_model.verdict import Judgement
from agent_tools.operators.recording import Evidence
from agent_tools.operators.spec import Spec
from agent_tools.operators.verify.answer import ANSWER, Answer, Mismatch
from agent_tools.operators.verify.evidence import NotRecorded, disagreement
from agent_tools.operators.verify.recorded import ReadyRecords
from agent_tools.operators.verify.replay import Replay
from agent_tools.operators.verify.running import Job, Optest
from agent_tools.operators.verify.tally import Comparisons, Tally
from agent_tools.project.model import KernelType
from agent_tools.workspace.reports import Verdict

_SOC_NAMES = {"2201": "Ascend910B4", "3510": "Ascend950PR"}
# In the order of optest's JitKernelType.
_KERNEL_TYPES: tuple[tuple[KernelType, str], ...] = (
    ("cube", "__cube__"),
    ("vec", "__vector__"),
    ("mix", "__mix__(1,2)"),
)
_Compile = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_char_p, ctypes.c_char_p, ctypes.c_int)


def _finish(answer: Answer) -> NoReturn:
    Path(ANSWER).write_bytes(pickle.dumps(answer))
    sys.stdout.flush()
    os._exit(0)  # the libraries' destructors are not what is tested


def _give_up(verdict: Verdict, detail: str) -> NoReturn:
    _finish(Answer(Judgement(verdict, detail)))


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
                _give_up(failure.verdict, failure.detail)
            except (OSError, AttributeError) as error:
                _give_up("fail", f"{source} does not load: {error}")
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
        _give_up("not-modelled" if is_vendors else "fail", f"the adapter needs {missing}, which is not there")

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


def _watch_wrappers(spec: Spec) -> None:
    """Under each name by which a test can import them."""
    replay = Replay(spec, [])
    _module("kept_calls", replay=replay)
    operators = sys.modules["torch_catlass.ops"]
    wrappers: dict[str, Any] = {name: getattr(operators, name) for name in operators.__all__}
    for module in [module for name, module in sys.modules.items() if name.startswith("torch_catlass")]:
        own = [name for name in wrappers if vars(module).get(name) is wrappers[name]]
        vars(module).update({name: replay.watched(wrappers[name]) for name in own})


def _run(job: Job, *options: str) -> Tally:
    tally = Tally()
    usual = ["-q", "-s", "--tb=no", "--assert=plain", "-p", "no:cacheprovider", "-p", "no:faulthandler"]
    pytest.main(
        [*usual, *options, *job.tests], plugins=[tally, *([ReadyRecords(job.recording)] if job.recording else [])]
    )
    return tally


def _doubt(tally: Tally, job: Job) -> Judgement | None:
    """Right numbers count only if a kernel made them, so the tests must fail when the model skips each launch."""
    if not tally.own_launches:
        return Judgement("fail", "the test passes, but the operator launched no kernel")
    if tally.idle:
        return Judgement("fail", f"{tally.idle[0].rpartition('::')[2]} passes, but the operator launched no kernel")
    os.environ["CPU_MODEL_SKIP_KERNELS"] = "1"
    still_passing = _run(job).passed
    if unmoved := [test.rpartition("::")[2] for test in tally.cases if test in still_passing]:
        return Judgement("fail", f"{unmoved[0]} also passes when no kernel runs, so its result is not the kernel's")
    if still_passing >= tally.passed:
        return Judgement("untried", "the test also passes when no kernel runs, so it says nothing of the kernel")
    return None


def _try_reference(spec: Spec, evidence: Evidence) -> tuple[bool, list[str]]:
    """Whether it agrees with the example's record, or why it could not be tried. If it disagrees, all ends here."""
    try:
        if evidence.obstacle:
            raise NotRecorded(evidence.obstacle)
        if difference := disagreement(spec, evidence):
            detail = f"the example passes its own comparison [{evidence.command}], but on its inputs: {difference}"
            _finish(Answer(Judgement("fail", detail), mismatch=Mismatch({}, False, True, on_record=True)))
    except NotRecorded as why:
        return False, [f"the reference against a run of the example: {why}"]
    return True, []


def main() -> NoReturn:
    job: Job = pickle.loads(Path("job").read_bytes())
    agrees, notes = _try_reference(*job.evidence) if job.evidence else (False, [])
    _callback = job.optest and _stand_in_for_the_npu(job.optest)
    if job.replayed:
        _watch_wrappers(job.replayed)
    comparisons = Comparisons()
    with mock.patch("torch.testing.assert_close", comparisons):
        tally = _run(job, "-x")
    if tally.answer.passed and not tally.answer.failure:
        tally.answer.judgement = _doubt(tally, job) or comparisons.doubt()
    tally.answer.agrees_with_record = agrees
    tally.answer.not_checked += notes
    _finish(tally.answer)


if __name__ == "__main__":
    main()
