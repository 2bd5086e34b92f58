"""Where a fused kernel could hand its result from L0C straight to UB, a path that only Ascend 950 has."""

from __future__ import annotations

import re
from dataclasses import dataclass

from agent_tools.cpp.templates.scopes import Scope
from agent_tools.index.model import Symbol
from agent_tools.migration.analysis.assessment import Assessment

_MMAD_CALL = re.compile(rb"\bblock(?:Mmad|Gemm|Gemv)\w*\s*\(\s*(?!resource)\w")
_HANDOVER = re.compile(rb"\bCrossCoreSetFlag\w*\s*<[^<>]*PIPE_FIX")
_DIRECT_COPY = "ToUB"


@dataclass
class Shortcut:
    kernel: str
    path: str
    line: int
    see: list[str]  # examples that take the direct path

    def text(self) -> str:
        like = f"; see {', '.join(self.see)}" if self.see else ""
        return f"{self.path}:{self.line}: {self.kernel} could pass C from L0C straight to UB, not by GM{like}"


def shortcuts(assessment: Assessment) -> list[Shortcut]:
    """Kernels with an epilogue that take one block's result. A split-K sum has to meet in GM."""
    library = assessment.library
    found = {}
    for scope in assessment.types.reached:
        if scope.outer is None and scope.declaration.kind != "function" and _is_fused(assessment, scope):
            source, span = library.source(scope.symbol.path), scope.declaration.span
            handover = _HANDOVER.search(source.code, *span) or _MMAD_CALL.search(source.code, *span)
            if handover and not re.search(rb"(?i)splitk|streamk|AtomicAdd", source.code[slice(*span)]):
                found[scope.symbol.name] = (scope.symbol.path, source.line(handover.start()))
    direct = [
        example.name
        for example in library.examples
        if any(_DIRECT_COPY in block.type for stack in library.index.stacks(example) for block in stack.blocks)
    ]
    return [Shortcut(kernel, path, line, direct[:2]) for kernel, (path, line) in found.items()]


def _is_fused(assessment: Assessment, scope: Scope[Symbol]) -> bool:
    templates = [assessment.types.templates.get(value.name) for value in scope.bindings.values()]
    names = {template.name for template in templates if template and template.layer in ("Block", "Epilogue")}
    return "BlockEpilogue" in names and len(names) > 1
