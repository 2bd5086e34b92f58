"""Lets a JIT build choose element types and layouts, where the code names them in one place only."""

import re

from agent_tools.cpp.dtypes import DTYPES
from agent_tools.operators.reading.signature import SignatureReader
from agent_tools.operators.spec import FRACTAL_LAYOUTS, Kernel, Tensor

_ACCUMULATORS = ("float32", "int32")


def open_types(reader: SignatureReader) -> None:
    if reader.program.depends_on_types:
        return
    spec = reader.spec
    for dtype in dict.fromkeys(tensor.dtype for tensor in spec.tensors if tensor.dtype and not tensor.ends_of):
        group = [tensor for tensor in spec.tensors if tensor.dtype == dtype]
        # Between two kinds of core, a wide output type doubles as the accumulator's and must not follow the caller.
        if spec.kernel.type == "cube" or dtype not in _ACCUMULATORS or all(t in spec.inputs for t in group):
            _open_element(spec.kernel, DTYPES[dtype].ascend, group, reader.device_variables)
    for tensor in spec.inputs:
        if tensor.name in ("mat1", "mat2") and tensor.layout not in FRACTAL_LAYOUTS:
            _open_layout(spec.kernel, tensor, reader.layout_aliases)


def _open_element(kernel: Kernel, literal: str, tensors: list[Tensor], pointers: dict[str, str]) -> None:
    """All tensors of a type or none: a mention left over, a `sizeof` say, would stay behind when the type changes."""
    parts = [kernel.declarations, kernel.body or ""]
    for tensor in tensors:
        operand = re.escape(pointers.get(tensor.name, "?").removeprefix("device"))
        place = rf"(using (?:Element{operand}\s*=\s*|{operand}Type\s*=\s*[\w:]*GemmType<)){literal}\b"
        changed = [re.sub(place, rf"\1${tensor.name}_type", part) for part in parts]
        if changed == parts:
            return
        parts = changed
    if not re.search(rf"\b{literal}\b", re.sub(r"//.*", "", "\n".join(parts))):
        kernel.declarations, kernel.body = parts


def _open_layout(kernel: Kernel, tensor: Tensor, aliases: dict[str, str]) -> None:
    alias = aliases.get(tensor.name, "")
    is_shared = list(aliases.values()).count(alias) > 1 or re.search(rf"=\s*{re.escape(alias)};", kernel.code)
    reaches_kernel = re.search(rf"using [^;]*<[^;]*\b{re.escape(alias)}\b", kernel.code)
    if alias.isidentifier() and reaches_kernel and not is_shared:
        place = re.compile(rf"(using {alias}\s*=\s*)[\w:]*layout::{tensor.layout};")
        parts = [place.sub(rf"\1${tensor.name}_layout;", part) for part in (kernel.declarations, kernel.body or "")]
        kernel.declarations, kernel.body = parts
