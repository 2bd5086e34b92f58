"""Runs one integration's whole chain with no NPU: test, wrapper, adapter, entry, JIT macros and kernel."""

from __future__ import annotations

import re
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import cast

from agent_tools.cpp.architectures import Arch
from agent_tools.cpu_model.build import build
from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.operators.optest.chain import Chain, Integration
from agent_tools.operators.optest.files import FOLDER, REGISTRY, OptestFiles
from agent_tools.operators.recorded.evidence import evidence_for
from agent_tools.operators.rendering import has_our_checks, render
from agent_tools.operators.report import OperatorResult
from agent_tools.operators.spec import Spec
from agent_tools.operators.targets import Target
from agent_tools.operators.verify.answer import ADDED_TEST
from agent_tools.operators.verify.blame import with_blame
from agent_tools.operators.verify.running import Job, Optest, run_tests
from agent_tools.operators.verify.torch_build import NotInstalled, Torch
from agent_tools.project.layouts import HEADERS
from agent_tools.project.model import KernelType, Program

# What optest installs for its JIT compiler.
_KERNEL_INCLUDES = (HEADERS, f"{FOLDER}/include", f"{FOLDER}/kernels", f"{FOLDER}/kernels/common")
_ADAPTER_INCLUDES = (
    HEADERS,
    *(
        f"{FOLDER}/{name}"
        for name in (".", "include", "src/include", "utils", "utils/include", "kernels", "kernels/include")
    ),
)
_SUPPORT = r"utils/\w+\.cpp|kernels/jit/(?:jit_macro_generator|workspace_alloc)\.cpp"


def verify_integration(tree: OptestFiles, folder: str, target: Target, spec: Spec, *, is_new: bool) -> OperatorResult:
    """Unless it `is_new`, files of it were kept, and the spec may have gaps."""
    result = OperatorResult(folder, "untried", "")
    chain = Chain(tree)
    found, builds = chain.integration(folder), chain.builds(folder)
    if not builds or not builds[0].archs:
        return replace(result, verdict="fail", detail=f"kernels/{folder}/CMakeLists.txt has no add_kernel with an arch")
    arch = cast(Arch, target.arch if target.arch in builds[0].archs else builds[0].archs[0])
    added = {"support.cpp": _support_source(tree), "adapter.cpp": _adapter_source(chain, found, arch, builds[0].is_jit)}
    files = tree.changes.tree().with_files(added)
    kind = spec.kernel.type if spec.recording else (target.given or {}).get("kernel", {}).get("type", target.kind)
    program = Program((), arch, cast(KernelType, kind), _KERNEL_INCLUDES, shared=True)
    sources = [f"{FOLDER}/kernels/{folder}/{name}" for name in builds[0].files]
    try:
        try:
            torch = Torch.find()
        except NotInstalled as missing:
            kernels = [source for source in sources if source.endswith("_impl.cpp") or not builds[0].is_jit]
            build(files, replace(program, sources=tuple(kernels[:1] if builds[0].is_jit else kernels)))
            return replace(result, detail=str(missing), checked=["the kernel compiles for the CPU model"])
        prebuilt = [] if builds[0].is_jit else [build(files, replace(program, sources=tuple(sources))).path]
        support = torch.build(files, "support.cpp", _ADAPTER_INCLUDES)
        adapter = torch.build(files, "adapter.cpp", _ADAPTER_INCLUDES)
    except BuildFailure as failure:
        result = replace(result, verdict=failure.verdict, detail=failure.detail)
        return with_blame(tree.repo, target, result, None, spec if is_new else None)
    result.checked.append(f"the entry, the adapter and the registration compile against {torch.headers}")

    with tempfile.TemporaryDirectory() as scratch:
        for path in tree.matching(r"(?:tests|torch_catlass)/.*\.py"):
            Path(scratch, path).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, path).write_bytes(re.sub(rb"""(["'])npu(?::\d+)?\1""", b'"cpu"', tree.read(path)))
        optest = Optest(files, program, f"{FOLDER}/kernels/{folder}", support, adapter, prebuilt)
        job = Job(list(found.tests), optest=optest)
        job.take_cases(spec, evidence_for(tree.repo, target, spec))
        if not spec.open_gaps() and not any(has_our_checks(tree.read(test), spec) for test in found.tests):
            Path(scratch, "tests", ADDED_TEST).write_bytes(_added_test(spec, found))
            job.tests.append(f"tests/{ADDED_TEST}")
            job.replayed = None if spec.recording else spec
        mismatch = run_tests(job, tree.repo.root, Path(scratch), result)
    return with_blame(tree.repo, target, result, mismatch, spec if is_new else None)


def _added_test(spec: Spec, found: Integration) -> bytes:
    if not spec.recording:
        return render("optest/added_test.py", spec).encode()
    text = render("optest/test.py", spec, design={"wrapper": next((one.name for one in found.wrappers), spec.name)})
    return text.replace('"npu"', '"cpu"').encode()


def _support_source(tree: OptestFiles) -> bytes:
    lines = [f'#include "{FOLDER}/{path}"' for path in tree.matching(_SUPPORT)]
    return "\n".join([*lines, '#include "jit_compiler.h"', "#include <optest_support.h>\n"]).encode()


def _adapter_source(chain: Chain, found: Integration, arch: str, is_jit: bool) -> bytes:
    """The registry cut down to this integration's statements, which keep their line numbers."""
    registry = chain.tree.read(REGISTRY)
    adapters = [chain.adapters[r.adapter][0] for r in found.registrations if r.adapter in chain.adapters]
    headers = [path.removeprefix("src/include/") for path in dict.fromkeys(adapters)]
    lines = [f"#define __NPU_ARCH__ {arch}", "#include <optest_adapter.h>", '#include "common/register.h"']
    lines += [f'#include "{name}"' for name in ("catlass_kernel_jit.h", "catlass_kernel_prebuilt.h", *headers)]
    lines.append("namespace CatlassKernelWrapper {")
    for start, end in sorted({span for registration in found.registrations for span in registration.statements}):
        lines += [f'#line {registry.count(10, 0, start) + 1} "{FOLDER}/{REGISTRY}"', registry[start:end].decode()]
    lines.append("}")
    lines += [
        f'#include "{FOLDER}/{path}"' for path in sorted({function.path for function in found.functions if is_jit})
    ]
    return "\n".join([*lines, ""]).encode()
