"""Chooses between our own headers and the vendor's."""

from agent_tools.cpu_model.build import Built, build
from agent_tools.cpu_model.diagnostics import BuildFailure
from agent_tools.cpu_model.vendor import build as vendor
from agent_tools.cpu_model.vendor.gaps import refuse_what_is_outside
from agent_tools.cpu_model.vendor.headers import ADVICE, Headers
from agent_tools.project.includes import gather
from agent_tools.project.model import Executable
from agent_tools.workspace.tree import Tree


def build_on_some_headers(tree: Tree, executable: Executable, headers: Headers | None) -> Built:
    """Raises BuildFailure."""
    program = executable.program
    try:
        if headers and headers.chosen:
            refuse_what_is_outside((), executable.device_options)
            return vendor.build(tree, program, headers)
        return build(tree, program)
    except BuildFailure as failure:
        refuse_what_is_outside(gather(tree, program.sources, ()).values(), executable.device_options)
        may_be_theirs = failure.verdict == "not-modelled" or (headers and "file not found" in failure.detail)
        if not may_be_theirs or "several devices" in failure.detail or (headers and headers.chosen):
            raise
        if headers:
            return vendor.build(tree, program, headers)
        raise BuildFailure(
            failure.verdict, f"{failure.detail}; for all of Ascend C, {ADVICE}", failure.log
        ) from failure
