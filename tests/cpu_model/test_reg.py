import ml_dtypes
import numpy as np
import pytest

from agent_tools.cpu_model.diagnostics import BuildFailure
from tests.cpu_model.core import BF16, E4M3, At, Fault, nibbles, numbers, one_of, reals, run, same, tags

AROUND = """using T = decltype(xs)::PrimType;
            using U = decltype(dsts)::PrimType;
            using namespace Reg;
            T *x = (T*)xs.GetPhyAddr(), *y = (T*)ys.GetPhyAddr();
            U* dst = (U*)dsts.GetPhyAddr();
            RegTensor<T> a, b;
            RegTensor<U> d, e;
            UnalignReg held;
            uint32_t count = 50;
            MaskReg all = CreateMask<uint8_t>(), some = UpdateMask<T>(count), chosen;
            LoadAlign(a, x), LoadAlign(b, y), LoadAlign(d, dst);
            %s
            if (keep) StoreAlign(dst, d, all);"""


def on_registers(table, call, x, y, dst, keep=True, element=""):
    """Runs with x and y in registers a and b, and the destination in d. `some` masks the first 50 elements."""
    tensors = {"xs": At("UB", x), "ys": At("UB", y), "dsts": At("UB", dst, element)}
    run("3510", AROUND % one_of(table), **tensors, which=list(table).index(call), keep=keep)
    return dst


ON_FLOATS = {
    "Abs(d, a": lambda a, b, d: abs(a),
    "Neg(d, a": lambda a, b, d: -a,
    "Exp(d, a": lambda a, b, d: np.exp(a),
    "Ln(d, b": lambda a, b, d: np.log(b),
    "Log(d, b": lambda a, b, d: np.log(b),
    "Relu(d, a": lambda a, b, d: a.clip(0),
    "Sqrt(d, b": lambda a, b, d: np.sqrt(b),
    "Add(d, a, b": lambda a, b, d: a + b,
    "Sub(d, a, b": lambda a, b, d: a - b,
    "Mul(d, a, b": lambda a, b, d: a * b,
    "Div(d, a, b": lambda a, b, d: a / b,
    "Max(d, a, b": lambda a, b, d: np.maximum(a, b),
    "Min(d, a, b": lambda a, b, d: np.minimum(a, b),
    "MulAddDst(d, a, b": lambda a, b, d: a * b + d,
    "MulDstAdd(d, a, b": lambda a, b, d: a * d + b,
    "ExpSub(d, a, b": lambda a, b, d: np.exp(a - b),
    "Adds(d, a, 1.5": lambda a, b, d: a + 1.5,
    "Muls(d, a, 1.5": lambda a, b, d: a * 1.5,
    "Maxs(d, a, 1.5": lambda a, b, d: a.clip(1.5),
    "Mins(d, a, 1.5": lambda a, b, d: a.clip(max=1.5),
    "Axpy(d, a, 1.5": lambda a, b, d: a * 1.5 + d,
    "LeakyRelu(d, a, 0.25": lambda a, b, d: np.where(a < 0, a / 4, a),
    "Duplicate(d, 1.5": lambda a, b, d: np.full(64, 1.5),
    "Duplicate(d, a": lambda a, b, d: np.full(64, a[0]),
}


@pytest.mark.parametrize("call", ON_FLOATS)
def test_arithmetic_is_numpys_and_zeroes_what_the_mask_leaves_out(call):
    a, b, d = reals(64, np.float32), reals(64, np.float32, 0.1, seed=1), reals(64, np.float32, seed=2)
    expected = ON_FLOATS[call](a.astype(float), b.astype(float), d.astype(float)).astype(np.float32)
    on_registers([f"{text}, some)" for text in ON_FLOATS], f"{call}, some)", a, b, d)
    same(d, np.pad(expected[:50], (0, 14)))


def mixed(a, b):
    return np.stack([a, b], axis=1).ravel()


ON_INTEGERS = {
    "And(d, a, b, all)": lambda a, b: a & b,
    "Or(d, a, b, all)": lambda a, b: a | b,
    "Xor(d, a, b, all)": lambda a, b: a ^ b,
    "Not(d, a, all)": lambda a, b: ~a,
    "ShiftLeft(d, a, b, all)": lambda a, b: a & -32768 | a << b & 32767,
    "ShiftRight(d, a, b, all)": lambda a, b: a >> b,
    "ShiftLefts(d, a, 3, all)": lambda a, b: a & -32768 | a << 3 & 32767,
    "ShiftRights(d, a, 3, all)": lambda a, b: a >> 3,
    "Add<T, MaskMergeMode::MERGING>(d, a, b, some)": lambda a, b: [*(a + b)[:50], *[1] * 78],
    "Compare<T, CMPMODE::LT>(chosen, a, b, all); Select(d, a, b, chosen)": np.minimum,
    "Compares<T, CMPMODE::GT>(chosen, a, 0, all); And(some, chosen, some, all); Select(d, a, b, some)": lambda a, b: (
        np.where((a > 0) & (np.arange(128) < 50), a, b)
    ),
    "Select(d, a, b, CreateMask<T, MaskPattern::Q>())": lambda a, b: [*a[:32], *b[32:]],
    "Select(d, a, b, CreateMask<T, MaskPattern::M3>())": lambda a, b: np.where(np.arange(128) % 3, b, a),
    "count = 130; UpdateMask<T>(count); Select(d, a, b, UpdateMask<T>(count))": lambda a, b: [*a[:2], *b[2:]],
    "LoadAlign(chosen, x); Select(d, a, b, chosen)": lambda a, b: np.where(
        np.unpackbits(a.view(np.uint8), bitorder="little")[:256:2], a, b
    ),
    "Interleave(e, d, a, b)": lambda a, b: mixed(a, b)[128:],
    "DeInterleave(e, d, a, b)": lambda a, b: np.concatenate([a, b])[1::2],
    "Pack(d, (RegTensor<int32_t>&)a)": lambda a, b: np.pad(a[::2], (0, 64)),
    "ReduceMax(d, a, some)": lambda a, b: np.pad([a[:50].max(), a[:50].argmax()], (0, 126)),
    "Reduce<ReduceType::MIN>(d, a, all)": lambda a, b: np.pad([a.min(), a.argmin()], (0, 126)),
    "ReduceSum(d, b, some)": lambda a, b: np.pad([b[:50].sum()], (0, 127)),
    "ReduceMaxWithDataBlock(d, a, all)": lambda a, b: np.pad(a.reshape(8, 16).max(axis=1), (0, 120)),
}


@pytest.mark.parametrize("call", ON_INTEGERS)
def test_logic_selection_and_reduction_are_numpys(call):
    a, b = numbers(128, np.int16, -3000, 3000), numbers(128, np.int16, 0, 9, seed=1)
    same(on_registers(ON_INTEGERS, call, a, b, np.ones(128, np.int16)), ON_INTEGERS[call](a, b))


LOADS = {
    "LoadAlign<T, LoadDist::DIST_BRC_B16>(d, x + 3)": lambda x: x[3].repeat(128),
    "LoadAlign<T, LoadDist::DIST_US_B16>(d, x)": lambda x: x[:64].repeat(2),
    "LoadAlign<T, LoadDist::DIST_DS_B16>(d, x)": lambda x: x[:256:2],
    "LoadAlign<T, LoadDist::DIST_UNPACK_B16>(d, x)": lambda x: mixed(x[:64], 0 * x[:64]),
    "LoadAlign<T, LoadDist::DIST_UNPACK4_B8>(d, x)": lambda x: x.view(np.uint8)[:64].astype(np.uint32).view(np.int16),
    "LoadAlign<T, LoadDist::DIST_E2B_B16>(d, x)": lambda x: x[:8].repeat(16),
    "LoadAlign<T, LoadDist::DIST_BLK>(d, x)": lambda x: np.tile(x[:16], 8),
    "DataCopy<T, LoadDist::DIST_DINTLV_B16>(e, d, x)": lambda x: x[1:256:2],
    "DataCopy<T, PostLiteral::POST_MODE_UPDATE>(e, x, 16); DataCopy(d, x)": lambda x: x[16:144],
    "LoadAlign(d, x, CreateAddrReg<T>(2, 16, 1, 64))": lambda x: x[96:224],
    "LoadUnAlignPre(held, x + 5); LoadUnAlign(d, held, x + 5)": lambda x: x[5:133],
}


@pytest.mark.parametrize("call", LOADS)
def test_a_load_spreads_its_data_as_documented(call):
    x = tags(256) * 77
    same(on_registers(LOADS, call, x, x, np.zeros(128, np.int16)), LOADS[call](x))


STORES = {
    "StoreAlign(dst, a, some)": lambda a, b: a[:50],
    "StoreAlign<T, StoreDist::DIST_FIRST_ELEMENT_B16>(dst + 1, a, all)": lambda a, b: [0, a[0]],
    "StoreAlign<T, StoreDist::DIST_PACK_B32>(dst, a, all)": lambda a, b: a[::2],
    "StoreAlign<T, StoreDist::DIST_PACK4_B32>(dst, a, all)": lambda a, b: a.view(np.uint8)[::4].copy().view(np.int16),
    "StoreAlign<T, StoreDist::DIST_INTLV_B16>(dst, a, b, all)": mixed,
    "StoreAlign<T, DataCopyMode::DATA_BLOCK_COPY>(dst, a, 2, all)": lambda a, b: np.pad(
        a.reshape(8, 16), [(0, 0), (0, 16)]
    ).ravel(),
    "StoreUnAlign(dst, a, held, 11); StoreUnAlign(dst, b, held, 9); StoreUnAlignPost(dst, held, 0)": lambda a, b: [
        *a[:11],
        *b[:9],
    ],
    "StoreUnAlign(dst, a, held, 20)": lambda a, b: a[:16],
}


@pytest.mark.parametrize("call", STORES)
def test_a_store_packs_its_data_as_documented(call):
    a, b = tags(128) * 77, -tags(128)
    expected = STORES[call](a, b)
    same(
        on_registers(STORES, call, a, b, np.zeros(256, np.int16), keep=False),
        np.pad(expected, (0, 256 - len(expected))),
    )


def cast(src, dst, layout, before="", element=""):
    call = f"""{before} static constexpr CastTrait trait = {{RegLayout::{layout}, SatMode::NO_SAT,
                                                             MaskMergeMode::ZEROING, RoundMode::CAST_RINT}};
               Reg::Cast<U, T, trait>(d, a, all)"""
    return on_registers([call], call, src, src, dst, element=element)


def test_the_layout_picks_the_narrow_lanes_of_a_cast():
    halves, floats = reals(128, np.float16), reals(64, np.float32)
    same(cast(halves, np.zeros(64, np.float32), "ONE"), halves[1::2])
    same(cast(floats, np.ones(128, BF16), "ZERO"), mixed(floats.astype(BF16).astype(float), np.zeros(64)))


def test_four_bit_results_come_in_pairs():
    values = reals(128, BF16, -7, 7)
    result = cast(values, np.zeros(256, np.uint8), "TWO", element="fp4x2_e2m1_t")
    same(result[2::4], nibbles(values.astype(ml_dtypes.float4_e2m1fn).view(np.uint8)))


def test_fp8_saturates_unless_the_control_register_leaves_that_to_the_cast():
    large = np.full(64, 1000, np.float32)
    same(cast(large, np.zeros(256, E4M3), "ZERO")[0], 448)
    same(cast(large, np.zeros(256, E4M3), "ZERO", "SetCtrlSpr<60, 60>(0);")[0], np.nan)


def test_a_register_load_must_be_aligned():
    with pytest.raises(Fault, match="address 2 in UB must be a multiple of 32"):
        on_registers(["LoadAlign(d, x + 1)"], "LoadAlign(d, x + 1)", tags(128), tags(128), tags(128))


def test_2201_has_no_registers():
    with pytest.raises(BuildFailure, match="RegTensor exists only on architecture 3510"):
        run("2201", "Reg::RegTensor<float> a;")
