"""What the golden functions in CATLASS's `examples/common` compute, restated in PyTorch."""

from typing import NamedTuple


class Golden(NamedTuple):
    """`arguments` names each: a tensor, `TENSOR.layout`, `=NUMBER`, the `expected` values, or `-` if not needed."""

    arguments: str
    shapes: dict[str, str]  # the inputs in the operator's order, then `out`
    formula: str
    split: str | None = None  # the size that the group list divides


_OPERANDS = "mat1 mat1.layout mat2 mat2.layout"
_RESULT = "expected out.layout"
_SCALES = "scale - perTokenScale -"
_MATRICES = {"mat1": "m, k", "mat2": "k, n"}
_BY_ROWS = {"mat1": "m, k", "mat2": "batch, k, n", "groupList": "batch"}
_BY_DEPTH = {**_MATRICES, "groupList": "batch"}
_GROUPS = "groups = [slice(start, end) for start, end in zip([0, *groupList], groupList)]\n"
_ROW_GROUPS = "torch.cat([mat1[rows] @ mat2[i]{} for i, rows in enumerate(groups)])"
_DEPTH_GROUPS = "torch.stack([mat1[:, depth] @ mat2[depth] for depth in groups])"


def _after_matmul(formula: str, more: str = "") -> tuple[Golden]:
    return (Golden(f"- {_OPERANDS} {_RESULT} {more}", {**_MATRICES, "out": "m, n"}, formula),)


GOLDENS: dict[str, tuple[Golden, ...]] = {
    "ComputeMatmul": _after_matmul("mat1 @ mat2"),
    "ComputeMatmulElemWiseRelu": _after_matmul("torch.relu(mat1 @ mat2)"),
    "ComputeMatmulElemWiseGelu": _after_matmul('torch.nn.functional.gelu(mat1 @ mat2, approximate="tanh")'),
    "ComputeMatmulElemWiseSilu": _after_matmul("torch.nn.functional.silu(mat1 @ mat2)"),
    "ComputeMatmulElemWiseSwish": _after_matmul("torch.nn.functional.silu(mat1 @ mat2)"),
    "ComputeMatmulElemWiseTanh": _after_matmul("torch.tanh(mat1 @ mat2)"),
    "ComputeMatmulElemWiseSigmoid": _after_matmul("torch.sigmoid(mat1 @ mat2)"),
    "ComputeMatmulElemWiseLeakyRelu": _after_matmul("torch.nn.functional.leaky_relu(mat1 @ mat2, slope)", "=slope"),
    "ComputeMatmulElemWiseAdd": (
        Golden(
            f"- {_OPERANDS} addend {_RESULT}", {**_MATRICES, "addend": "m, n", "out": "m, n"}, "mat1 @ mat2 + addend"
        ),
    ),
    "ComputeMatmulBias": (
        Golden(f"- {_OPERANDS} bias {_RESULT}", {**_MATRICES, "bias": "n", "out": "m, n"}, "mat1 @ mat2 + bias"),
    ),
    "ComputeBatchedMatmul": (
        Golden(
            f"- - {_OPERANDS} {_RESULT}",
            {"mat1": "batch, m, k", "mat2": "batch, k, n", "out": "batch, m, n"},
            "mat1 @ mat2",
        ),
    ),
    "ComputeGemm": (
        Golden(
            f"- =alpha =beta {_OPERANDS} addend - {_RESULT}",
            {**_MATRICES, "addend": "m, n", "out": "m, n"},
            "alpha * (mat1 @ mat2) + beta * addend",
        ),
    ),
    "ComputeGemv": (
        Golden(
            "- =alpha =beta mat mat.layout vec - addend - expected -",
            {"mat": "m, n", "vec": "n", "addend": "m", "out": "m"},
            "alpha * (mat @ vec) + beta * addend",
        ),
    ),
    "QuantMatmul": (
        Golden(
            f"- {_OPERANDS} {_SCALES} {_RESULT}",
            {**_MATRICES, "scale": "n", "perTokenScale": "m", "out": "m, n"},
            "(mat1 @ mat2) * scale * perTokenScale[:, None]",
        ),
    ),
    "QuantMatmulPergroupPerBlockDequant": (
        Golden(
            f"- {_OPERANDS} scale1 scale1.layout scale2 scale2.layout {_RESULT} =group =block",
            {
                **_MATRICES,
                "scale1": "m, (k - 1) // group + 1",
                "scale2": "(k - 1) // block + 1, (n - 1) // block + 1",
                "out": "m, n",
            },
            "left = mat1 * scale1.repeat_interleave(group, 1)[:, :k]\n"
            "right = mat2 * scale2.repeat_interleave(block, 0).repeat_interleave(block, 1)[:k, :n]\n"
            "return left @ right",
        ),
    ),
    "ComputeGroupedMatmul": (
        Golden(
            f"- - {_OPERANDS} {_RESULT}", {**_BY_ROWS, "out": "m, n"}, f"{_GROUPS}return {_ROW_GROUPS.format('')}", "m"
        ),
        Golden(
            f"- - {_OPERANDS} {_RESULT}", {**_BY_DEPTH, "out": "batch, m, n"}, f"{_GROUPS}return {_DEPTH_GROUPS}", "k"
        ),
    ),
    "ComputeGroupedMatmulPerTokenDequant": (
        Golden(
            f"- - groupList {_OPERANDS} {_SCALES} {_RESULT}",
            {**_BY_ROWS, "scale": "batch, n", "perTokenScale": "m", "out": "m, n"},
            f"{_GROUPS}scaled = {_ROW_GROUPS.format(' * scale[i]')}\nreturn scaled * perTokenScale[:, None]",
            "m",
        ),
    ),
    "ComputeGroupedMatmulSliceKPerTokenDequant": (
        Golden(
            f"- - groupList {_OPERANDS} {_SCALES} {_RESULT}",
            {**_BY_DEPTH, "scale": "batch, n", "perTokenScale": "batch, m", "out": "batch, m, n"},
            f"{_GROUPS}products = {_DEPTH_GROUPS}\nreturn products * scale[:, None, :] * perTokenScale[:, :, None]",
            "k",
        ),
    ),
}
