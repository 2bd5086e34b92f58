"""optest's adapter templates, and which of them can carry an operator."""

import re
from typing import NamedTuple

from agent_tools.operators.optest.files import OptestFiles
from agent_tools.operators.spec import FRACTAL_LAYOUTS, Spec, Tensor


class Family(NamedTuple):
    template: str
    header: str
    shapes: dict[str, str]  # the inputs in the adapter's order, then `out`
    options: str = ""  # further template arguments
    params: str = "MatmulParams"
    elements: dict[str, str] = {"mat1": "A", "mat2": "B", "out": "C"}  # noqa: RUF012
    one_operand_type: bool = False  # the adapter tells the kernel that B has A's type
    in_place: str | None = None
    split: str | None = None

    def follows_dtype(self, spec: Spec, tensor: Tensor) -> bool:
        """Whether the JIT build takes this tensor's element type from the caller."""
        return tensor.name in self.elements and spec.kernel.mentions(f"{tensor.name}_type")

    def follows_layout(self, spec: Spec, tensor: Tensor) -> bool:
        """A matrix that groups divide is not the same matrix to the kernel once it is stored the other way."""
        return self.split not in tensor.sizes and spec.kernel.mentions(f"{tensor.name}_layout")


_MATRICES = {"mat1": "m, k", "mat2": "k, n"}
_BY_ROWS = {"mat1": "m, k", "mat2": "batch, k, n", "groupList": "batch"}
_BY_DEPTH = {**_MATRICES, "groupList": "batch"}
_QUANTIZED = {"mat1": "A", "mat2": "B", "scale": "SCALE", "perTokenScale": "PER_TOKEN_SCALE", "out": "D"}
_EXTRA = Family("MatmulExtraLike", "matmul_extra.h", {}, one_operand_type=True)
_GROUPED = Family("GroupedMatmulLike", "grouped_matmul.h", {}, params="GroupedMatmulParams", one_operand_type=True)
_GROUPED_QUANTIZED = Family("GroupedQuantMatmulLike", "grouped_quant_matmul.h", {}, "", _GROUPED.params, _QUANTIZED)
FAMILIES = (
    Family("MatmulLike", "matmul.h", {**_MATRICES, "out": "m, n"}),
    Family(
        "BatchedMatmulLike", "batched_matmul.h", {"mat1": "batch, m, k", "mat2": "batch, k, n", "out": "batch, m, n"}
    ),
    Family(
        "QuantMatmulLike",
        "quant_matmul.h",
        {**_MATRICES, "scale": "n", "perTokenScale": "m", "out": "m, n"},
        elements=_QUANTIZED,
    ),
    _EXTRA._replace(shapes={**_MATRICES, "bias": "n", "out": "m, n"}, options=", true"),
    _EXTRA._replace(shapes={**_MATRICES, "addend": "m, n", "out": "m, n"}, options=", false", in_place="addend"),
    _GROUPED._replace(shapes={**_BY_ROWS, "out": "m, n"}, options=", GmmSliceDir::M", split="m"),
    _GROUPED._replace(shapes={**_BY_DEPTH, "out": "batch, m, n"}, options=", GmmSliceDir::K", split="k"),
    _GROUPED_QUANTIZED._replace(
        shapes={**_BY_ROWS, "scale": "batch, n", "perTokenScale": "m", "out": "m, n"},
        options=", GmmSliceDir::M",
        split="m",
    ),
    _GROUPED_QUANTIZED._replace(
        shapes={**_BY_DEPTH, "scale": "batch, n", "perTokenScale": "batch, m", "out": "batch, m, n"},
        options=", GmmSliceDir::K",
        split="k",
    ),
)


def is_jit(spec: Spec) -> bool:
    return not spec.recording and bool(re.search(r"matmul|gemm|gemv", spec.executable.lower()))


def family_for(spec: Spec, tree: OptestFiles) -> Family | None:
    if not is_jit(spec) or spec.scalars or spec.derived or spec.kernel.cores != "cube":
        return None
    for family in FAMILIES:
        declared = rf"struct {family.template}\b".encode()
        if _fits(spec, family) and re.search(declared, tree.read(f"src/include/template/{family.header}")):
            return family
    return None


def _fits(spec: Spec, family: Family) -> bool:
    if [(tensor.name, ", ".join(tensor.sizes)) for tensor in spec.tensors] != list(family.shapes.items()):
        return False
    mat1, mat2, *others = spec.tensors
    group_list = next((tensor for tensor in others if tensor.name == "groupList"), None)
    return (
        all(tensor.layout == "RowMajor" and not tensor.on_host for tensor in others)
        and [output.starts_as for output in spec.outputs] == [family.in_place]
        and not (family.in_place and spec.kernel.mentions(family.in_place))
        and not (family.one_operand_type and mat1.dtype != mat2.dtype)
        and not (family.split == "k" and mat2.layout != "RowMajor")
        and not (family.split and mat1.layout in FRACTAL_LAYOUTS)
        and (not group_list or group_list.ends_of == family.split)
        and not (group_list and family.template == _GROUPED.template and group_list.dtype != "int64")
    )
