"""Scenarios: how users word them, how a stack shows them, and what Blaze recommends for each."""

import re
from typing import NamedTuple

from agent_tools.index.model import Stack

# Longer wordings come first, since each match is taken out of the question.
WORDINGS = {
    "large-k": r"(?:large|big|long|split|stream)[ _-]?k|大 ?k|切 ?k|k ?轴切分",
    "mx": r"mx(?: ?量化| quanti[sz]ed)?|microscaling",
    "quantized": r"(?:de)?quant(?:i[sz](?:ed|ation))?|反?量化|[aw]\d+[aw]\d+",
    "grouped": r"group(?:ed)?|gmm|moe|分组",
    "fused": r"fus(?:ed|ion)|epilogue|activation|融合|后处理|激活",
    "batched": r"batch(?:ed)?|bmm|批量",
    "bias": r"bias|偏置",
    "padded": r"padd(?:ed|ing)|unaligned|非对齐",
    "sparse": r"sparse|稀疏",
    "gemv": r"gemv|矩阵向量乘?",
    "conv": r"conv(?:olution|[23]d)?|卷积",
    "attention": r"(?:flash ?)?attention|mla|fa|注意力",
    "plain": r"plain|basic|matmul|gemm|普通|基础|矩阵乘法?",
}
_IN_KERNEL_NAME = {
    "large-k": r"Split[kK]|Stream[kK]",
    "quantized": r"[qQ]uant|[AW]\d+[AW]\d+|FP8",
    "grouped": r"(?<!Per)Group",
    "batched": r"Batch|Broadcast",
    "bias": r"Bias",
    "padded": r"Padding|Optimized",
    "sparse": r"Sparse",
    "gemv": r"Gemv",
    "conv": r"Conv",
    "attention": r"FA|MLA|Attention",
}


def traits_of(stack: Stack) -> set[str]:
    """Read from the types alone, so that an example's name has no say."""
    policy = stack.policy.name if stack.policy else ""
    names = f"{stack.kernel.name} {policy}"
    traits = {trait for trait, pattern in _IN_KERNEL_NAME.items() if re.search(pattern, names)}
    if re.search(r"Mx(?![a-z])", names):
        traits |= {"mx", "quantized"}
    if stack.layouts.get("A") == "VectorLayout":
        traits.add("gemv")
    after = [part.type for part in stack.epilogues if not re.search(r"Dequant|Pertile|Fixpipe|Empty", part.type)]
    if (after and not traits & {"attention", "gemv"}) or "Relu" in stack.blocks[0].type:
        traits.add("fused")
    return traits


class Recipe(NamedTuple):
    traits: frozenset[str]
    dtypes: tuple[str, ...]
    source: str  # where the parts come from
    parts: dict[str, tuple[str, ...]]  # by role; a later name is what the flat layout calls the part
    pages: tuple[str, ...]  # file names under docs/API


_FLOATS = ("fp16", "bf16", "fp32")
_CUSTOM = "blaze_custom, which operators keep outside the library"
BLAZE_RECIPES = (
    Recipe(
        frozenset(),
        _FLOATS,
        "the Blaze library",
        {
            "kernel": ("GemmUniversal", "KernelMatmulBasic"),
            "block": ("BlockMmad",),
            "policy": ("MatmulMultiBlockBasic",),
            "scheduler": ("BlockSchedulerMatmulBasic",),
            "epilogue": ("BlockEpilogueEmpty",),
        },
        ("kernel_matmul_basic.md", "block_mmad_matmul_basic.md", "block_scheduler_matmul_basic.md"),
    ),
    Recipe(
        frozenset({"large-k"}),
        _FLOATS,
        "the Blaze library",
        {
            "kernel": ("GemmUniversal", "KernelMatmulStreamK"),
            "block": ("BlockMmad",),
            "policy": ("MatmulMultiBlockWithStreamK",),
            "scheduler": ("BlockSchedulerMatmulStreamK", "BlockSchedulerStreamK"),
            "epilogue": ("BlockEpilogueMatmulStreamK", "BlockEpilogueStreamK"),
        },
        ("kernel_matmul_streamk.md", "block_mmad_matmul_streamk.md", "block_scheduler_matmul_streamk.md"),
    ),
    Recipe(
        frozenset({"quantized"}),
        ("int8",),
        "the Blaze library",
        {
            "kernel": ("GemmUniversal",),
            "block": ("BlockMmad",),
            "policy": ("MatmulWithScaleFixpipeQuant",),
            "scheduler": ("BlockSchedulerQuantBatchMatmulV3",),
        },
        ("kernel_qbmm_cube.md", "block_mmad_a8w8_fixpipe_quant.md", "block_scheduler_qbmm_mx.md"),
    ),
    Recipe(
        frozenset({"mx", "quantized"}),
        ("fp8", "fp4"),
        "the Blaze library",
        {
            "kernel": ("GemmUniversal", "QuantBatchMmMx"),
            "block": ("BlockMmad",),
            "policy": ("MatmulWithScaleMx",),
            "scheduler": ("BlockSchedulerQuantBatchMatmulV3",),
            "tiling": ("QuantMatmulTilingSwat",),
        },
        ("kernel_qbmm_mx.md", "block_mmad_qbmm_mx.md", "block_scheduler_qbmm_mx.md"),
    ),
    Recipe(
        frozenset({"fused"}),
        _FLOATS,
        f"{_CUSTOM}; its BlockMmad runs in NO_FULL_LOAD mode",
        {
            "kernel": ("MatmulKernelFused",),
            "block": ("BlockMmad",),
            "scheduler": ("MatmulBlockScheduler",),
            "tiling": ("MatmulTilingSwat",),
        },
        ("block_epilogue.md",),
    ),
    Recipe(
        frozenset({"grouped"}),
        _FLOATS,
        f"{_CUSTOM}; its BlockMmad runs in NO_FULL_LOAD mode",
        {
            "kernel": ("GroupMatmulKernel",),
            "block": ("BlockMmad",),
            "scheduler": ("GroupMatmulBlockSchedulerSplitM",),
            "tiling": ("MatmulTilingSwat",),
        },
        ("block_mmad.md",),
    ),
)
