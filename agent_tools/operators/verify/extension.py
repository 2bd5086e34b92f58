"""Builds an extension for the host, with its kernel on the CPU model, and runs its own test in CPU PyTorch."""

from __future__ import annotations

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import cast

from agent_tools.cpp.architectures import Arch
from agent_tools.cpu_model.absent import blamed
from agent_tools.cpu_model.build import build
from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.operators.recorded.evidence import evidence_for
from agent_tools.operators.rendering import has_our_checks
from agent_tools.operators.report import OperatorResult
from agent_tools.operators.spec import Spec
from agent_tools.operators.targets import Target
from agent_tools.operators.verify.answer import ADDED_TEST
from agent_tools.operators.verify.blame import with_blame
from agent_tools.operators.verify.running import Job, run_tests
from agent_tools.operators.verify.torch_build import NotInstalled, Torch
from agent_tools.project.checkout import Checkout
from agent_tools.project.model import KernelType, Program
from agent_tools.workspace.repo import Repo
from agent_tools.workspace.tree import Tree

# The extension's files appear under this name, so that a build does not depend on where they are written.
_PLACE = "extension"


def verify_extension(
    repo: Repo, target: Target, spec: Spec, folder: Path, generated: dict[str, bytes], kept: dict[str, bytes]
) -> OperatorResult:
    result = OperatorResult(spec.executable, "untried", "")
    is_edited = any(data != generated[path] for path, data in kept.items() if path.endswith((".cpp", ".h")))
    fresh = None if is_edited else spec
    added = [path for part in ("include", "kernel", "src") for path in (folder / part).rglob("*") if path.is_file()]
    files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in added} | generated | kept
    tree = Tree(repo.root, {f"{_PLACE}/{path}": data for path, data in files.items()})
    includes, adapter = (f"{_PLACE}/include", *Checkout(tree).header_dirs), f"{_PLACE}/src/operator.cpp"
    program = Program((f"{_PLACE}/kernel/kernel.cpp",), cast(Arch, spec.arch), cast(KernelType, spec.kernel.type))
    try:
        kernel = build(tree, replace(program, include_dirs=includes, shared=True)).path
        result.checked.append("the kernel compiles for the CPU model")
        torch = Torch.find()
        torch.build(tree, adapter, includes, link=False)
        result.checked.append(f"the adapter compiles for an NPU against {torch.headers}")
        on_cpu = "-DCATLASS_OP_ON_CPU_MODEL", str(kernel), f"-Wl,-rpath,{kernel.parent}"
        library = torch.build(tree, adapter, includes, *on_cpu)
    except NotInstalled as missing:
        return replace(result, detail=str(missing))
    except BuildFailure as raised:
        failure = blamed(raised, tree, includes)
        result = replace(result, verdict=failure.verdict, detail=failure.detail)
        return with_blame(repo, target, result, None, fresh)

    test = f"test_{spec.name}.py"
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch, test).write_bytes(files[test])
        job = Job([test], {"CATLASS_OP_DEVICE": "cpu", "CATLASS_OP_LIBRARY": str(library)})
        job.take_cases(spec, evidence_for(repo, target, spec))
        if not has_our_checks(files[test], spec):
            Path(scratch, ADDED_TEST).write_bytes(generated[test])
            job.tests.append(ADDED_TEST)
        mismatch = run_tests(job, repo.root, Path(scratch), result)
    if result.verdict == "pass":
        result.host_library = str(library)
    return with_blame(repo, target, result, mismatch, fresh)
