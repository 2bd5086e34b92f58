"""Chooses between our own headers and the vendor's."""

import re
from dataclasses import replace

from agent_tools.cpu_model.build import Built, build
from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.cpu_model.vendor import build as vendor
from agent_tools.cpu_model.vendor.gaps import refuse_what_is_outside
from agent_tools.cpu_model.vendor.headers import ADVICE, Headers
from agent_tools.project.includes import gather
from agent_tools.project.model import Executable, Program
from agent_tools.workspace.tree import Tree

_IN_UB = re.compile(rb"Position::VEC(?:IN|OUT)\b")
_OF_CUBE = re.compile(
    rb"Position::(?:[ABC][12]|CO1)\b|Mmad|CrossCore|_IS_AI[CV]|__DAV_|g_coreType|__mix__|__cube__|core_ratio"
)


def build_on_some_headers(tree: Tree, executable: Executable, headers: Headers | None) -> Built:
    """Raises BuildFailure."""
    program = executable.program
    try:
        if headers and headers.chosen:
            refuse_what_is_outside((), executable.device_options)
            return vendor.build(tree, program, headers)
        return build(tree, _with_deduced_type(tree, program))
    except BuildFailure as failure:
        refuse_what_is_outside(gather(tree, program.sources, ()).values(), executable.device_options)
        may_be_theirs = failure.verdict == "not-modelled" or (headers and "does not compile" in failure.detail)
        if not may_be_theirs or "several devices" in failure.detail or (headers and headers.chosen):
            raise
        if headers:
            return vendor.build(tree, program, headers)
        raise BuildFailure(
            failure.verdict, f"{failure.detail}; for all of Ascend C, {ADVICE}", failure.log
        ) from failure


def _with_deduced_type(tree: Tree, program: Program) -> Program:
    """The device compiler sees that a kernel with queues in UB and nothing else is for vector cores alone."""
    is_stated = program.kernel_type != "mix" or any(name.startswith("CATLASS_EXAMPLE") for name in program.defines)
    code = b"" if is_stated else b"".join(gather(tree, program.sources, program.include_dirs).values())
    return replace(program, kernel_type="vec") if _IN_UB.search(code) and not _OF_CUBE.search(code) else program
