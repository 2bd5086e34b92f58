"""The element types that each data path carries."""

from agent_tools.cpp.dtypes import BITS

MX_SCALE = "float8_e8m0_t"
# What an 8-bit float is called in L0 once scales go with it.
WITH_SCALES = {"float8_e4m3_t": "AscendC::mx_fp8_e4m3_t", "float8_e5m2_t": "AscendC::mx_fp8_e5m2_t"}

_COMMON = ("half", "float", "int8_t", "bfloat16_t")
_FP8 = ("float8_e4m3_t", "float8_e5m2_t")
CUBE_OPERANDS = {
    "2201": (*_COMMON, "AscendC::int4b_t"),
    "3510": (*_COMMON, *_FP8, "float4_e2m1x2_t", "float4_e1m2x2_t"),
}
VECTOR_OPERANDS = {"2201": (*_COMMON, "int32_t"), "3510": (*_COMMON, "int32_t", *_FP8)}
BIASES_AND_SCALES = (*_COMMON, "int32_t", "uint64_t")
_BIASES = (("half", "float"), ("float", "float"), ("int32_t", "int32_t"))
BIAS_CONVERSIONS = {"2201": _BIASES, "3510": (*_BIASES, ("bfloat16_t", "float"))}


def per_block(element: str) -> int:
    """How many elements fill the 32 bytes in which data moves."""
    return 256 // BITS[element]


def short_name(element: str) -> str:
    return element.removeprefix("AscendC::").removesuffix("_t")
