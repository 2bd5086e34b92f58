"""Element types, as Ascend C, PyTorch, ATen, an example's host code and people spell them."""

import re
from typing import NamedTuple


class Dtype(NamedTuple):
    ascend: str
    bits: int
    family: str = ""  # what advice calls it
    torch: str = ""  # NumPy has the same name, if it has the type
    aten: str = ""
    host_spellings: tuple[str, ...] = ()


_TABLE = (
    Dtype("half", 16, "fp16", "float16", "kHalf", ("fp16_t",)),
    Dtype("bfloat16_t", 16, "bf16", "bfloat16", "kBFloat16", ("bfloat16",)),
    Dtype("float", 32, "fp32", "float32", "kFloat"),
    Dtype("int8_t", 8, "int8", "int8", "kChar"),
    Dtype("AscendC::int4b_t", 4, "int4"),
    Dtype("float8_e4m3_t", 8, "fp8", "float8_e4m3fn", "kFloat8_e4m3fn"),
    Dtype("float8_e5m2_t", 8, "fp8", "float8_e5m2", "kFloat8_e5m2"),
    Dtype("float8_e8m0_t", 8, "fp8", "float8_e8m0fnu", "kFloat8_e8m0fnu"),
    Dtype("AscendC::fp8_e8m0_t", 8, "fp8"),
    Dtype("AscendC::mx_fp8_e4m3_t", 8, "fp8"),
    Dtype("AscendC::mx_fp8_e5m2_t", 8, "fp8"),
    Dtype("float4_e2m1x2_t", 4, "fp4"),
    Dtype("float4_e1m2x2_t", 4, "fp4"),
    Dtype("uint8_t", 8, "", "uint8", "kByte"),
    Dtype("int16_t", 16, "", "int16", "kShort"),
    Dtype("int32_t", 32, "", "int32", "kInt"),
    Dtype("int64_t", 64, "", "int64", "kLong"),
    Dtype("uint32_t", 32),
    Dtype("uint64_t", 64),
)
BITS = {dtype.ascend: dtype.bits for dtype in _TABLE}
FAMILY_BITS = {dtype.family: dtype.bits for dtype in _TABLE if dtype.family}
DTYPES = {dtype.torch: dtype for dtype in _TABLE if dtype.torch}


def torch_name(cpp_type: str) -> str | None:
    bare = cpp_type.rpartition("::")[2].strip()
    return next((name for name, dtype in DTYPES.items() if bare in (dtype.ascend, *dtype.host_spellings)), None)


def family_named(word: str) -> str | None:
    """By any spelling. All formats of 8-bit floats are one family, and so are those of 4-bit floats."""
    if small_float := re.fullmatch(r"(?:(?:mx_?)?fp|float)([48])\w*", word.lower()):
        return f"fp{small_float[1]}"
    for dtype in _TABLE:
        spellings = dtype.ascend.removeprefix("AscendC::").removesuffix("_t"), dtype.family, dtype.torch or dtype.family
        if dtype.family and word.lower().removesuffix("_t") in spellings:
            return dtype.family
    return None
