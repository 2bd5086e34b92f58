"""What one chip has and the other lacks, and results that follow the hardware and not mathematics."""

import numpy as np
import pytest

from tests.cpu_model.core import At, Fault, one_of, run, same, tags

TENSORS = """
auto h = x.ReinterpretCast<half>(); auto f = x.ReinterpretCast<float>(); auto b = x.ReinterpretCast<bfloat16_t>();
auto i8 = x.ReinterpretCast<int8_t>(); auto i16 = x.ReinterpretCast<int16_t>(); auto i32 = x.ReinterpretCast<int32_t>();
auto u32 = x.ReinterpretCast<uint32_t>(); auto i64 = x.ReinterpretCast<int64_t>();
LocalTensor<half> l1(TPosition::A1, 0, 0), l0a(TPosition::A2, 0, 0), l0b(TPosition::B2, 0, 0);
LocalTensor<float> l0c(TPosition::CO1, 0, 0), bias(TPosition::C2, 0, 0);
"""
NONE, RINT = "RoundMode::CAST_NONE", "RoundMode::CAST_RINT"
LEGAL = None
# A call, and its fault on 2201 and on 3510.
CALLS = {
    f"Cast(b[512], f, {NONE}, 64)": ("float to bfloat16_t with CAST_NONE .* it takes CAST_RINT",) * 2,
    f"Cast(i32[512], f, {NONE}, 64)": ("float to int32_t with CAST_NONE",) * 2,
    f"Cast(h[512], f, {NONE}, 64)": (LEGAL, LEGAL),
    f"Cast(f[512], h, {RINT}, 64)": ("half to float with CAST_RINT .* it takes CAST_NONE$",) * 2,
    f"Cast(i8[1024], f, {RINT}, 64)": ("cannot convert float to int8_t on",) * 2,
    f"Cast(b[512], h, {RINT}, 64)": ("cannot convert half to bfloat16_t", LEGAL),
    f"Cast(x[1024].ReinterpretCast<int4b_t>(), h, {RINT}, 63)": ("must be a multiple of 2",) * 2,
    "Abs(i32, i32, 8)": ("takes no int32_t elements on architecture 2201; it takes half, float$", LEGAL),
    "Div(i32, i32, i32, 8)": ("takes no int32_t", LEGAL),
    "Duplicate(i8, 0, 32)": ("takes no int8_t", LEGAL),
    "Duplicate(i8, 0, 32, 1, 1, 8)": ("takes no int8_t", "only in its form with a count"),
    "Exp(b, b, 16)": ("takes no bfloat16_t",) * 2,
    "Div(b, b, b, 16)": ("takes no bfloat16_t",) * 2,
    "Relu(b, b, 16)": ("takes no bfloat16_t",) * 2,
    "Add(b, b, b, 16)": ("takes no bfloat16_t", LEGAL),
    "Add(u32, u32, u32, 8)": ("takes no uint32_t", LEGAL),
    "Adds(u32, u32, 1, 8)": ("takes no uint32_t",) * 2,
    "Mul(i8, i8, i8, 32)": ("takes no int8_t",) * 2,
    "And(f, f, f, 8)": ("takes no float",) * 2,
    "MulAddDst(h, f[512], f[512], 8)": ("cannot add products of float to half",) * 2,
    "Compare(x[1024], f, f, CMPMODE::LT, 40)": ("count.*multiple of 64", LEGAL),
    "Compare(x[1024], i32, i32, CMPMODE::LT, 64)": ("takes no int32_t", LEGAL),
    "Compare(x[1024], i32, i32, CMPMODE::EQ, 64)": (LEGAL, LEGAL),
    "Select(i32, x[1024], i32, 0, SELMODE::VSEL_TENSOR_SCALAR_MODE, 64)": ("takes no int32_t", LEGAL),
    "BlockReduceSum(i32[512], i32, 1, 64, 1, 1, 8)": ("takes no int32_t",) * 2,
    "WholeReduceMax(i32[512], i32, 64, 1, 1, 1, 8)": ("takes no int32_t", LEGAL),
    "WholeReduceMax(f[513], f, 64, 1, 1, 1, 8)": ("must be a multiple of 8",) * 2,
    "Brcb(i8[1024], i8, 1, {})": ("takes no int8_t", LEGAL),
    "Brcb(f, f, 1, {})": ("one address for its source and its destination",) * 2,
    "Adds(f, f[8], 1, 64)": ("overlap in part, at byte 32",) * 2,
    "Adds(f, f[8], 1, 8)": (LEGAL, LEGAL),
    "Adds(f[64], f, 1, 128)": ("reads byte 256 of UB in repeat 1",) * 2,
    "Adds(f, f[64], 1, 128)": (LEGAL, LEGAL),
    "Add(f, f[64], f, 64, 3, {1, 1, 1, 0, 8, 0})": (LEGAL, LEGAL),
    f"Cast(h, f, {RINT}, 256)": (LEGAL, LEGAL),
    f"Cast(f, h, {NONE}, 256)": ("after an earlier repeat has written it",) * 2,
    "SetAtomicAdd<uint32_t>(); DataCopy(gm, u32, 8)": ("is atomic on uint32_t",) * 2,
    "DataCopyPad(u32, gm, DataCopyExtParams(1, 4, 0, 65536, 0), {})": (LEGAL, "dstStride is 65536"),
    "DataCopyPad(i64, gm.ReinterpretCast<int64_t>(), DataCopyExtParams(1, 8, 0, 0, 0), {true, 0, 1, 5})": (
        ("pads 64-bit elements only with 0",) * 2
    ),
    "DataCopy(bias, l1.ReinterpretCast<bfloat16_t>(), DataCopyParams(1, 2, 0, 0))": ("takes no bfloat16_t", LEGAL),
    "Fill(l1.ReinterpretCast<int8_t>(), {1, 1, 0, 0})": ("takes no int8_t",) * 2,
    "Mmad(l0c, l0a, l0b, bias.ReinterpretCast<half>(), MmadParams(16, 16, 16, 0, true, false))": (
        ("needs a bias of the result's type float",) * 2
    ),
    "MmadMx(l0c, l0a.ReinterpretCast<fp8_e5m2_t>(), l0b.ReinterpretCast<fp8_e5m2_t>(), {16, 16, 32, 0, 0, 1})": (
        "exists only on architecture 3510",
        "k.*multiple of 64",
    ),
}
IN_REGISTERS = {
    "Reg::Exp(b, b, all)": "takes no bfloat16_t",
    "Reg::Add(b, b, b, all)": LEGAL,
    "Reg::Mul(i8, i8, i8, all)": "takes no int8_t",
    "Reg::ReduceMax(b, b, all)": "takes no bfloat16_t",
    "Reg::Cast<int8_t, float, nearest>(i8, f, all)": "cannot convert float to int8_t",
    "Reg::Cast<bfloat16_t, float, odd>(b, f, all)": "float to bfloat16_t with CAST_ODD",
    "Reg::Cast<float, bfloat16_t, nearest>(f, b, all)": LEGAL,
}


def expect(fault, arch, code, which):
    def attempt():
        run(arch, code, x=At("UB", np.zeros(4096, np.uint8)), gm=At("GM", np.zeros(8, np.uint32)), which=which)

    if fault is LEGAL:
        return attempt()
    with pytest.raises(Fault, match=fault):
        attempt()


@pytest.mark.parametrize(("column", "arch"), [(0, "2201"), (1, "3510")])
@pytest.mark.parametrize("call", CALLS)
def test_a_chip_takes_only_its_own_types_modes_and_operands(call, column, arch):
    expect(CALLS[call][column], arch, TENSORS + one_of(CALLS), list(CALLS).index(call))


@pytest.mark.parametrize("call", IN_REGISTERS)
def test_registers_have_their_own_types_and_modes(call):
    traits = "Reg::RegLayout::ZERO, Reg::SatMode::SAT, Reg::MaskMergeMode::ZEROING, RoundMode::CAST"
    code = f"""Reg::RegTensor<bfloat16_t> b; Reg::RegTensor<int8_t> i8; Reg::RegTensor<float> f;
               static constexpr Reg::CastTrait nearest = {{{traits}_RINT}}, odd = {{{traits}_ODD}};
               auto all = Reg::CreateMask<uint8_t>();"""
    expect(IN_REGISTERS[call], "3510", code + one_of(IN_REGISTERS), list(IN_REGISTERS).index(call))


RESULTS = [
    "Rsqrt(dst.ReinterpretCast<half>(), x.ReinterpretCast<half>(), 5)",
    "Reciprocal(dst.ReinterpretCast<half>(), x.ReinterpretCast<half>(), 5)",
    "ShiftLeft(dst, x, 1, 2)",
    "And(dst.ReinterpretCast<int32_t>(), x.ReinterpretCast<int32_t>(), x.ReinterpretCast<int32_t>(), 2)",
    "BlockReduceMax(dst.ReinterpretCast<half>(), x.ReinterpretCast<half>(), 1, 16, 1, 1, 8)",
    """LocalTensor<int16_t> top(TPosition::VECCALC, 184 * 1024, 0);
       Duplicate(top, 7, 16);
       auto h = x.ReinterpretCast<half>();
       Select(h, x, h, h, SELMODE::VSEL_TENSOR_TENSOR_MODE, 16);
       Adds(dst, top, 0, 1)""",
]


def result(arch, starts, values, dtype=np.int16):
    x, dst = np.zeros(16, dtype), np.zeros(16, dtype)
    x[: len(values)] = values
    which = next(index for index, call in enumerate(RESULTS) if call.startswith(starts))
    run(arch, one_of(RESULTS), dst=At("UB", dst.view(np.int16)), x=At("UB", x.view(np.int16)), which=which)
    return dst


@pytest.mark.parametrize(
    ("name", "operands", "documented", "power"),
    [
        ("Rsqrt", [0.8335, 2.2, 2.672, 2.312, 5.36], [1.094, 0.676, 0.6113, 0.6562, 0.4316], -0.5),
        ("Reciprocal", [-7.152, -7.24, 1.771, -1.339, 4.473], [-0.1396, -0.1382, 0.5645, -0.748, 0.2231], -1),
    ],
)
def test_reciprocals_are_estimates_on_2201_only(name, operands, documented, power):
    same(result("2201", name, operands, np.float16)[:5], np.float16(documented))
    same(result("3510", name, operands, np.float16)[:5], np.float16(np.float16(operands).astype(float) ** power))


def test_a_signed_left_shift_keeps_the_sign_bit():
    same(result("2201", "ShiftLeft", np.uint16([0xAAAA, 0x5555]).view(np.int16))[:2].view(np.uint16), [0xD554, 0x2AAA])


@pytest.mark.parametrize(("arch", "expected"), [("2201", [1, 2, 0, 0]), ("3510", [1, 2, 3, 4])])
def test_and_counts_halves_of_32_bit_elements_on_2201(arch, expected):
    same(result(arch, "And", [1, 2, 3, 4])[:4], expected)


@pytest.mark.parametrize(("arch", "expected"), [("2201", [3, 0]), ("3510", [3, -np.inf])])
def test_only_3510_writes_a_result_for_a_block_that_is_masked_out(arch, expected):
    same(result(arch, "BlockReduceMax", [1, 3], np.float16)[:2], expected)


def test_select_overwrites_the_top_of_ub_on_2201():
    assert (result("2201", "LocalTensor", [])[0], result("3510", "LocalTensor", [])[0]) == (-1, 7)


@pytest.mark.parametrize(("arch", "fractals"), [("2201", [1, 3]), ("3510", [2, 4])])
def test_the_start_of_a_2d_load_counts_in_strides_on_3510(arch, fractals):
    src, dst = tags((5, 256)), np.zeros((2, 256), np.int16)
    run(arch, "LoadData(dst, src, LoadData2DParams(1, 2, 2, 0, 0, false, 0));", dst=At("L0A", dst), src=At("L1", src))
    same(dst, src[fractals])
