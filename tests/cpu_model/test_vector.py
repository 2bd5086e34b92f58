import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.cpu_model.core import BF16, E4M3, E5M2, At, Fault, nibbles, numbers, one_of, reals, run, same, tags

# What follows `dst` in each call, and its value. `d` is what the destination held.
ON_FLOATS = {
    "Abs(x": lambda x, y, d: abs(x),
    "Exp(x": lambda x, y, d: np.exp(x),
    "Ln(y": lambda x, y, d: np.log(y),
    "Reciprocal(y": lambda x, y, d: 1 / y,
    "Relu(x": lambda x, y, d: x.clip(0),
    "Rsqrt(y": lambda x, y, d: y**-0.5,
    "Sqrt(y": lambda x, y, d: np.sqrt(y),
    "Sigmoid(x": lambda x, y, d: 1 / (1 + np.exp(-x)),
    "Silu(x": lambda x, y, d: x / (1 + np.exp(-x)),
    "Tanh(x": lambda x, y, d: np.tanh(x),
    "Add(x, y": lambda x, y, d: x + y,
    "Sub(x, y": lambda x, y, d: x - y,
    "Mul(x, y": lambda x, y, d: x * y,
    "Div(x, y": lambda x, y, d: x / y,
    "Max(x, y": lambda x, y, d: np.maximum(x, y),
    "Min(x, y": lambda x, y, d: np.minimum(x, y),
    "Prelu(x, y": lambda x, y, d: np.where(x < 0, x * y, x),
    "MulAddDst(x, y": lambda x, y, d: x * y + d,
    "FusedMulAdd(x, y": lambda x, y, d: x * d + y,
    "Adds(x, 1.5": lambda x, y, d: x + 1.5,
    "Subs(1.5, x": lambda x, y, d: 1.5 - x,
    "Muls(x, 1.5": lambda x, y, d: x * 1.5,
    "Divs(x, 1.5": lambda x, y, d: x / 1.5,
    "Maxs(x, 1.5": lambda x, y, d: np.maximum(x, 1.5),
    "Mins(x, 1.5": lambda x, y, d: np.minimum(x, 1.5),
    "LeakyRelu(x, 0.25": lambda x, y, d: np.where(x < 0, x / 4, x),
    "Axpy(x, 1.5": lambda x, y, d: x * 1.5 + d,
    "Duplicate(1.5": lambda x, y, d: np.full_like(x, 1.5),
}
ON_INTEGERS = {
    "Not(x": lambda x, y, d: ~x,
    "And(x, y": lambda x, y, d: x & y,
    "Or(x, y": lambda x, y, d: x | y,
    "Add(x, y": lambda x, y, d: x + y,
    "Mul(x, y": lambda x, y, d: x * y,
    "ShiftLeft(x, 3": lambda x, y, d: x & -32768 | x << 3 & 32767,
    "ShiftRight(x, 3": lambda x, y, d: x >> 3,
}


@pytest.mark.parametrize(
    ("call", "dtype"),
    [(call, dtype) for call in ON_FLOATS for dtype in (np.float16, np.float32)]
    + [(call, np.int16) for call in ON_INTEGERS],
)
def test_element_wise_results_are_numpys_and_stop_at_the_count(call, dtype):
    table, scale = (ON_INTEGERS, 8000) if dtype is np.int16 else (ON_FLOATS, 1)
    x, y, dst = (reals(200, dtype, low * scale, 4 * scale, seed) for seed, low in enumerate([-4, 0.1, -4]))
    exact = [array if dtype is np.int16 else array.astype(float) for array in (x, y, dst)]
    expected = [*table[call](*exact)[:150].astype(dtype), *dst[150:]]
    code = one_of(text.replace("(", "(dst, ") + ", 150)" for text in table)
    run("3510", code, dst=At("UB", dst), x=At("UB", x), y=At("UB", y), which=list(table).index(call))
    same(dst, expected)


def places(block_stride, repeat_stride, repeats=3):
    repeat, block, element = np.ogrid[:repeats, :8, :16]
    return ((repeat * repeat_stride + block * block_stride) * 16 + element).reshape(repeats, 128)


@given(st.integers(1, 128), st.integers(1, 2), st.integers(0, 3), st.integers(0, 20))
def test_a_mask_and_strides_choose_the_elements_of_each_repeat(mask, dst_block, src_block, src_repeat):
    x, y, dst = tags(1200), numbers(400, np.int16), np.zeros(800, np.int16)
    code = "Add(dst, x, y, mask, 3, BinaryRepeatParams(dstBlock, srcBlock, 1, 16, srcRepeat, 8));"
    strides = {"dstBlock": dst_block, "srcBlock": src_block, "srcRepeat": src_repeat}
    run("2201", code, dst=At("UB", dst), x=At("UB", x), y=At("UB", y), mask=mask, **strides)
    expected = np.zeros_like(dst)
    expected[places(dst_block, 16)[:, :mask]] = (x[places(src_block, src_repeat)] + y[places(1, 8)])[:, :mask]
    same(dst, expected)


MASKS = {
    "uint64_t bits[] = {0x5555555555555555, 1}; Adds(dst, x, 0, bits, 1, {})": [*range(0, 66, 2)],
    "SetVectorMask<int16_t>(2, 4); Adds<int16_t, false>(dst, x, 0, MASK_PLACEHOLDER, 2, {})": [2, 65, 130, 193],
    "SetVectorMask<int16_t>(3); ResetMask(); Adds<int16_t, false>(dst, x, 0, MASK_PLACEHOLDER, 1, {})": range(128),
    "SetVectorMask<int16_t>(3); Adds(dst, x, 0, 1); Adds<int16_t, false>(dst, x, 0, 0, 1, {})": range(128),
    "SetMaskCount(); SetVectorMask<int16_t, MaskMode::COUNTER>(130); Adds<int16_t, false>(dst, x, 0, 0, 1, {})": range(
        130
    ),
    "SetMaskCount(); SetMaskNorm(); Copy(dst, x, 5, 2, {1, 1, 8, 8})": [*range(5), *range(128, 133)],
}


@pytest.mark.parametrize("code", MASKS)
def test_the_mask_register_follows_the_documented_modes(code):
    x, dst = tags(256), np.zeros(256, np.int16)
    run("2201", one_of(MASKS), dst=At("UB", dst), x=At("UB", x), which=list(MASKS).index(code))
    same(np.flatnonzero(dst), list(MASKS[code]))


def cast(arch, src, dtype, mode):
    dst = np.zeros(len(src), dtype)
    modes = ["NONE", "RINT", "FLOOR", "CEIL", "ROUND", "TRUNC", "ODD"]
    code = "Cast(dst, src, RoundMode(mode), n);"
    run(arch, code, dst=At("UB", dst), src=At("UB", src), mode=modes.index(mode), n=len(src))
    return dst


@pytest.mark.parametrize(
    ("mode", "rounding"),
    [
        ("RINT", np.rint),
        ("FLOOR", np.floor),
        ("CEIL", np.ceil),
        ("TRUNC", np.trunc),
        ("ROUND", lambda x: np.trunc(x + np.sign(x) / 2)),
    ],
)
def test_a_cast_to_integers_rounds_as_told_and_saturates(mode, rounding):
    src = np.arange(-140, 140, 0.25).astype(np.float16)
    same(cast("2201", src, np.int8, mode), rounding(src.astype(float)).clip(-128, 127))


@pytest.mark.parametrize("dtype", [np.float16, BF16])
@given(st.lists(st.floats(width=32), min_size=1, max_size=100))
def test_a_cast_to_narrower_floats_is_numpys_to_the_last_bit(dtype, values):
    src = np.array(values, np.float32)
    with np.errstate(over="ignore"):
        same(cast("2201", src, dtype, "RINT"), src.astype(dtype))


@pytest.mark.parametrize("dtype", [E4M3, E5M2])
def test_every_fp8_value_and_the_midpoints_between_them_convert_as_in_ml_dtypes(dtype):
    codes = np.arange(256, dtype=np.uint8).view(dtype)
    values = codes.astype(np.float32)
    same(cast("3510", codes, np.float32, "NONE"), values)
    finite = np.unique(values[np.isfinite(values)])
    src = np.concatenate([finite, (finite[1:] + finite[:-1]) / 2])
    same(cast("3510", src, dtype, "RINT"), src.astype(dtype))


def test_rounding_to_odd_sets_the_last_bit_of_an_inexact_half():
    src = np.array([1, 1 + 2**-12, 1 + 2**-10, 1 + 2**-10 + 2**-12], np.float32)
    same(cast("2201", src, np.float16, "ODD"), [1, *[1 + 2**-10] * 3])


def test_int4_widens_with_its_sign_and_int32_narrows_by_the_dequant_scale():
    values, halves, scaled = numbers(64, np.int32, -8, 7), np.zeros(64, np.float16), np.zeros(64, np.float16)
    code = """Cast(halves, packed, RoundMode::CAST_NONE, 64);
              SetDeqScale(0.5); Cast(scaled, whole, RoundMode::CAST_NONE, 64);"""
    packed = At("UB", nibbles(values), "int4b_t")
    run("2201", code, halves=At("UB", halves), packed=packed, scaled=At("UB", scaled), whole=At("UB", values))
    same([halves, scaled], [values, values / 2])


REDUCTIONS = {
    "BlockReduceSum(dst, x, 3, 64, 1, 1, 8)": lambda x: x.reshape(24, 8).sum(axis=1),
    "BlockReduceMax(dst, x, 3, 64, 1, 1, 8)": lambda x: x.reshape(24, 8).max(axis=1),
    "BlockReduceMin(dst, x, 1, 12, 1, 1, 8)": lambda x: [x[0, :8].min(), x[0, 8:12].min(), 0],
    "WholeReduceSum(dst, x, 50, 3, 1, 1, 8)": lambda x: x[:, :50].sum(axis=1),
    "RepeatReduceSum(dst, x, 2, 50, 0, 1, 2, 16)": lambda x: [x[0, :50].sum(), 0, x[2, :50].sum()],
    "WholeReduceMax(dst, x, 50, 3, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE)": lambda x: x[:, :50].max(axis=1),
    "WholeReduceMin(dst, x, 64, 1, 1, 1, 8)": lambda x: [x[0].min(), np.int32(x[0].argmin()).view(np.float32)],
}


@pytest.mark.parametrize("call", REDUCTIONS)
def test_reductions_are_numpys(call):
    x, dst = numbers((3, 64), np.float32, -99, 99), np.zeros(32, np.float32)
    run("2201", one_of(REDUCTIONS), dst=At("UB", dst), x=At("UB", x), which=list(REDUCTIONS).index(call))
    expected = REDUCTIONS[call](x)
    same(dst[: len(expected)], expected)


@pytest.mark.parametrize(
    ("mode", "holds"), list(enumerate([np.less, np.greater, np.equal, np.less_equal, np.greater_equal, np.not_equal]))
)
def test_a_comparison_gives_bits_that_select_follows(mode, holds):
    x, y = numbers(128, np.float32, -2, 2), numbers(128, np.float32, -2, 2, seed=1)
    bits, dst = np.zeros(64, np.uint8), np.zeros((2, 128), np.float32)
    code = """Compare(bits, x, y, CMPMODE(mode), 128);
              Select(dst, bits, x, y, SELMODE::VSEL_TENSOR_TENSOR_MODE, 128);
              CompareScalar(bits[32], x, 1, CMPMODE(mode), 128);
              Select(dst[128], bits[32], x, 9, SELMODE::VSEL_TENSOR_SCALAR_MODE, 128);"""
    run("2201", code, dst=At("UB", dst), bits=At("UB", bits), x=At("UB", x), y=At("UB", y), mode=mode)
    same(bits[:16], np.packbits(holds(x, y), bitorder="little"))
    same(dst, [np.where(holds(x, y), x, y), np.where(holds(x, 1), x, 9)])


def test_each_element_is_broadcast_to_a_block():
    src, dst = tags(16), np.zeros((16, 2, 16), np.int16)
    run("2201", "Brcb(dst, src, 2, {2, 16});", dst=At("UB", dst), src=At("UB", src))
    same(dst[:, 0], src.repeat(16))
    assert not dst[:, 1].any()


@pytest.mark.parametrize("dtype", [np.int16, np.int32])
def test_sixteen_blocks_are_transposed(dtype):
    src = tags((2, 16, 32 // np.dtype(dtype).itemsize), dtype)
    dst = np.zeros_like(src)
    code = """decltype(dst) to[16], from[16];
              for (int i = 0; i < 16; ++i) to[i] = dst[i * step], from[i] = src[i * step];
              TransDataTo5HD(to, from, {false, false, 2, 16, 16});"""
    run("2201", code, dst=At("UB", dst), src=At("UB", src), step=src.shape[2])
    same(dst, src.swapaxes(1, 2))


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("Add(x, x, x, 16);", "takes no bfloat16_t elements on architecture 2201"),
        ("Cast(x.ReinterpretCast<half>(), x, RoundMode::CAST_RINT, 16);", "cannot convert bfloat16_t to half"),
        ("Duplicate(x[1], 0, 16);", "address 2 in UB must be a multiple of 32"),
        ("Duplicate(x, 0, 96 * 1024 + 1);", "of UB, which holds 196608"),
    ],
)
def test_a_wrong_vector_instruction_is_a_fault(code, message):
    with pytest.raises(Fault, match=message):
        run("2201", code, x=At("UB", numbers(32, BF16)))
