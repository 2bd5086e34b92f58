"""Finds a kernel whose block hands its result to an epilogue through GM, and says if that can be rewritten."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from agent_tools.cpp.lists import find_calls
from agent_tools.cpp.model import Declaration
from agent_tools.cpp.templates.scopes import Scope
from agent_tools.cpp.type_names import TypeName, parse_type
from agent_tools.index.model import Symbol
from agent_tools.migration.analysis.assessment import Assessment
from agent_tools.migration.analysis.library import EXAMPLE_LAYER, Library, place
from agent_tools.migration.analysis.parsed import parsed
from agent_tools.migration.direct.epilogue import Unsafe, epilogue_edits

FREE_FLAG = 10  # CATLASS keeps 0 to 7 for kernels; 8 to 10 are its barriers, and Ascend C takes the rest
_MMAD_CALL = re.compile(rb"\bblock(?:Mmad|Gemm|Gemv)\w*\s*\(\s*(?!resource)\w")
_HANDOVER = re.compile(rb"\bCrossCoreSetFlag\w*\s*<[^<>]*PIPE_FIX")
_SUM_IN_GM = re.compile(rb"(?i)splitk|streamk|AtomicAdd")
_USES_FREE_FLAG = re.compile(rb"CrossCoreBarrier\s*<\s*(?:0x0?)?1\b|(?i:flag)\w*\s*[=({]\s*%d\b" % FREE_FLAG)
_C_IS_KEPT = re.compile(
    rb"\bgm(?:Block)?C\.SetGlobalBuffer\s*\((?![^;]*(?i:workspace))|(?<![\w*])(?<!\* )workspace\s*=(?!=)"
)
_DIRECT_COPY = "ToUB"


@dataclass
class Shortcut:
    kernel: str
    path: str
    line: int
    see: list[str]  # examples that take the direct path
    obstacle: str | None = None  # why `--l0c-to-ub` refuses it

    def text(self) -> str:
        like = f"; see {', '.join(self.see)}" if self.see else ""
        how = f"only by hand: {self.obstacle}{like}" if self.obstacle else "`migrate plan --l0c-to-ub` does that"
        return f"{self.path}:{self.line}: {self.kernel} could pass C from L0C straight to UB, not by GM; {how}"


class Fusion(NamedTuple):
    block: Symbol
    epilogue: Symbol


def shortcuts(assessment: Assessment) -> list[Shortcut]:
    """Kernels with an epilogue that take one block's result. A split-K sum has to meet in GM."""
    library = assessment.library
    found = {}
    for scope in _fused_kernels(assessment):
        source, span = library.source(scope.symbol.path), scope.declaration.span
        handover = _HANDOVER.search(source.code, *span) or _MMAD_CALL.search(source.code, *span)
        if handover and not _SUM_IN_GM.search(source.code, *span):
            found[scope.symbol.name] = (scope.symbol.path, source.line(handover.start()))
    if not found or is_direct(assessment):
        return []
    direct = [
        example.name
        for example in library.examples
        if any(_DIRECT_COPY in block.type for stack in library.index.stacks(example) for block in stack.blocks)
    ]
    why = obstacle(assessment)
    return [Shortcut(kernel, path, line, direct[:2], why) for kernel, (path, line) in found.items()]


def is_direct(assessment: Assessment) -> bool:
    """Whether a block of the example is given a copy from L0C to UB."""
    given = (value for scope in assessment.types.reached for value in scope.bindings.values())
    return any(re.search(r"TileCopy\w*To(?:UB|Slot)", value.base_name) for value in given)


def obstacle(assessment: Assessment) -> str | None:
    try:
        fusion_of(assessment)
    except Unsafe as error:
        return str(error)
    return None


def fusion_of(assessment: Assessment) -> Fusion:
    library = assessment.library
    if is_direct(assessment):
        raise Unsafe("a block of it passes C from L0C to UB already")
    kernels = _fused_kernels(assessment)
    if not kernels:
        raise Unsafe("no kernel of it hands a block's result to a BlockEpilogue on the vector cores")
    for kernel in kernels:
        _refuse(library, kernel.symbol, _SUM_IN_GM, "partial sums over K have to meet in GM")
        _refuse(library, kernel.symbol, _C_IS_KEPT, "C may go to a buffer of the caller's, which would stay unwritten")
    parts = {value: _inside(assessment, value, kernel) for kernel in kernels for value in _parts(assessment, kernel)}
    chosen = [scope.symbol for scope in parts.values() if scope]
    if len(parts) > 2 or len(chosen) < 2:
        raise Unsafe("it has several blocks or epilogues, or chooses among them; the rewrite needs one of each")
    block, epilogue = sorted(chosen, key=lambda symbol: symbol.name == "BlockEpilogue")
    if epilogue.layer == EXAMPLE_LAYER:
        raise Unsafe(f"its epilogue is the example's own, and not the library's ({place(epilogue)})")
    for symbol in (*(kernel.symbol for kernel in kernels), block, epilogue):
        _refuse(library, symbol, _USES_FREE_FLAG, f"it uses cross-core flag {FREE_FLAG}, which the rewrite needs")
    _check_block(library, block)
    epilogue_edits(library.source(epilogue.path), library.with_bodies(epilogue), epilogue.path)
    aliases_of(Fusion(block, epilogue), {path: library.read(path) for path in assessment.example.sources})
    return Fusion(block, epilogue)


def aliases_of(fusion: Fusion, sources: Mapping[str, bytes]) -> tuple[str, Declaration, Declaration]:
    """The example's file that names the block and the epilogue, and those two aliases."""
    named = [
        (path, found)
        for path, data in sources.items()
        for found in parsed(data).walk()
        if found.kind == "alias" and found.value and (head := parse_type(found.value.text)).arguments
        if head.base_name in (fusion.block.name, fusion.epilogue.name) and not head.suffix
    ]
    heads = [parse_type(found.value.text).base_name for _, found in named if found.value]
    if heads != [fusion.block.name, fusion.epilogue.name] or named[0][0] != named[1][0]:
        raise Unsafe("the example does not name its block and then its epilogue, each in one alias of one file")
    return named[0][0], named[0][1], named[1][1]


def _check_block(library: Library, block: Symbol) -> None:
    source, found = library.source(block.path), library.with_bodies(block)
    _refuse(library, block, _SUM_IN_GM, "partial sums over K have to meet in GM")
    copies = [member.name for member in found.members if member.kind == "variable" and member.type == "CopyL0CToGm"]
    calls = [call for name in copies for call in find_calls(source, name, found.span) if len(call.arguments) > 1]
    if not calls or any(len(call.arguments) not in (4, 5) for call in calls):
        kind = "TLA tensors" if "Tla" in block.name else "another copy"
        raise Unsafe(f"its block stores C through {kind}, and not a CopyL0CToGm with layouts ({place(block)})")
    if part := next((call for call in calls if "[" in call.arguments[0].text), None):
        raise Unsafe(f"its block stores C in several parts ({block.path}:{source.line(part.span.start)})")


def _refuse(library: Library, symbol: Symbol, pattern: re.Pattern[bytes], reason: str) -> None:
    source = library.source(symbol.path)
    if match := pattern.search(source.code, *symbol.declaration.span):
        raise Unsafe(f"{reason} ({symbol.path}:{source.line(match.start())})")


def _fused_kernels(assessment: Assessment) -> list[Scope[Symbol]]:
    classes = (one for one in assessment.types.reached if one.outer is None and one.declaration.kind != "function")
    named = ((scope, {value.base_name for value in _parts(assessment, scope)}) for scope in classes)
    return [scope for scope, names in named if "BlockEpilogue" in names and len(names) > 1]


def _parts(assessment: Assessment, scope: Scope[Symbol]) -> list[TypeName]:
    """The blocks and epilogues among a class's template arguments."""
    templates = ((value, assessment.types.templates.get(value.name)) for value in scope.bindings.values())
    return [value for value, template in templates if template and template.layer in ("Block", "Epilogue")]


def _inside(assessment: Assessment, value: TypeName, user: Scope[Symbol]) -> Scope[Symbol] | None:
    return assessment.types.instantiate(value, user, user.declaration.span.start)
