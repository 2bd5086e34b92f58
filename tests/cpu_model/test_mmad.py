import ml_dtypes
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_tools.cpu_model.diagnostics import BuildFailure
from tests.cpu_model.core import ARCHS, BF16, E4M3, E5M2, At, Fault, nibbles, numbers, nz, reals, run, same, zz

MMAD = "Mmad(c, a, b, MmadParams(m, n, k, 0, false, fresh));"


def result_of(c, m, n):
    return c.transpose(1, 2, 0, 3).reshape(c.shape[1] * 16, -1)[:m, :n]


def multiply(arch, left, right, code=MMAD, before=None, **more):
    (m, k), n = left.shape, right.shape[1]
    start = np.zeros((m, n), np.int32 if left.dtype == np.int8 else np.float32) if before is None else before
    c = nz(start, 16)
    operands = {"a": At("L0A", (zz if arch == "2201" else nz)(left)), "b": At("L0B", nz(right.T))} | more
    run(arch, code, c=At("L0C", c), **operands, m=m, n=n, k=k, fresh=before is None)
    return result_of(c, m, n)


TYPES = [(arch, dtype) for arch in ARCHS for dtype in (np.float16, BF16, np.float32, np.int8)]


@pytest.mark.parametrize(("arch", "dtype"), [*TYPES, ("3510", E4M3), ("3510", E5M2)])
@given(st.integers(2, 50), st.integers(1, 50), st.integers(1, 70))
def test_the_product_is_numpys(arch, dtype, m, n, k):
    left, right = numbers((m, k), dtype), numbers((k, n), dtype, seed=1)
    same(multiply(arch, left, right), left.astype(float) @ right.astype(float))


def test_a_long_sum_of_integers_is_exact():
    left, right = np.full((16, 4000), 127, np.int8), np.full((4000, 16), -127, np.int8)
    left[:, 0] = 126
    same(multiply("2201", left, right), left.astype(int) @ right)


def test_what_lies_beyond_k_in_a_fractal_is_ignored():
    left, right = numbers((16, 16), np.float16), numbers((16, 16), np.float16, seed=1)
    left[:, 5:] = np.nan
    result = multiply("2201", left, right, "Mmad(c, a, b, MmadParams(m, n, 5, 0, false, true));")
    same(result, left[:, :5] @ right[:5])


def test_the_product_is_added_to_l0c_or_to_a_bias():
    left, right = numbers((20, 30), np.float16), numbers((30, 40), np.float16, seed=1)
    before, bias = numbers((20, 40), np.float32, seed=2), numbers(48, np.float32, seed=3)
    product = left.astype(float) @ right
    same(multiply("2201", left, right, before=before), product + before)
    code = "Mmad(c, a, b, bias, MmadParams(m, n, k, 0, false, false));"
    same(multiply("2201", left, right, code, before, bias=At("BT", bias)), product + bias[:40])


def test_one_row_is_read_as_a_plain_vector_unless_gemv_is_off():
    left, right = numbers((1, 256), np.float16), numbers((256, 32), np.float16, seed=1)
    same(multiply("2201", left, right, a=At("L0A", left)), left.astype(float) @ right)
    code = "MmadParams params(m, n, k, 0, false, true); params.disableGemv = true; Mmad(c, a, b, params);"
    same(multiply("3510", left, right, code), left.astype(float) @ right)


def test_aligning_k_skips_the_spare_fractal_of_floats():
    left, right = numbers((32, 36), np.float32), numbers((36, 16), np.float32, seed=1)
    code = "MmadParams params(m, n, k, 0, false, true); params.kDirectionAlign = true; Mmad(c, a, b, params);"
    same(multiply("2201", left, right, code, a=At("L0A", zz(np.pad(left, [(0, 0), (0, 12)])))), left @ right)


def test_hf32_keeps_ten_bits_of_mantissa_on_3510():
    left = reals((16, 16), np.float32, 1, 2)
    result = multiply("3510", left, np.eye(16, dtype=np.float32), f"SetHF32Mode(true); {MMAD}")
    same(result, left.astype(np.float16))


def test_int4_is_multiplied_on_2201_only():
    left, right = numbers((20, 70), np.int8, -8, 7), numbers((70, 30), np.int8, -8, 7, seed=1)
    packed = {"a": At("L0A", nibbles(zz(left, 64)), "int4b_t"), "b": At("L0B", nibbles(nz(right.T, 64)), "int4b_t")}
    same(multiply("2201", left, right, **packed), left.astype(int) @ right)
    with pytest.raises(Fault, match="int4b_t exists only on architecture 2201"):
        multiply("3510", left, right, **packed)


@pytest.mark.parametrize(("dtype", "element"), [(E4M3, "fp8_e4m3fn_t"), (ml_dtypes.float4_e2m1fn, "fp4x2_e2m1_t")])
def test_each_32_elements_share_an_mx_scale(dtype, element):
    code = """LoadData(a, left, leftScales, LoadData2DParamsV2(0, 0, 2, steps, 2, 2, false, 0), {0, 0, 2, 2, 2, 2});
              LoadData(b, right, rightScales, LoadData2DParamsV2(0, 0, 2, steps, 2, 2, false, 0), {0, 0, 2, 2, 2, 2});
              MmadMx(c, a, b, MmadParams(32, 32, 128, 0, false, true));"""
    tensors, scaled = {}, []
    for seed, name in enumerate(["left", "right"]):
        values, exponents = numbers((32, 128), dtype, -4, 4, seed), numbers((32, 4), np.uint8, 125, 130, seed + 2)
        data = nz(values) if dtype is E4M3 else nibbles(nz(values.view(np.uint8), 64))
        tensors |= {name: At("L1", data, element), f"{name}Scales": At("L1", zz(exponents, 2), "fp8_e8m0_t")}
        scaled.append(values.astype(float) * 2.0 ** (exponents.repeat(32, axis=1) - 127.0))
    c = np.zeros((2, 2, 16, 16), np.float32)
    operands = {"a": At("L0A", data.copy(), element), "b": At("L0B", data.copy(), element)}
    run("3510", code, c=At("L0C", c), **operands, **tensors, steps=len(data))
    same(result_of(c, 32, 32), scaled[0] @ scaled[1].T)


SPARSE = """LoadDataWithSparse(b, kept, index, LoadData2DParams(0, 4, 0, 0, 0, false, 0));
            MmadWithSparse(c, a, b, MmadParams(m, n, k, 0, false, true));"""


def test_a_sparse_operand_is_spread_by_its_index_on_2201_only():
    left, kept = numbers((16, 128), np.int8), numbers((32, 64), np.int8, seed=1)
    index = numbers((32, 32, 2), np.uint8, 0, 2, seed=2)
    index.sort(axis=-1)
    dense = np.zeros((32, 32, 4), np.int8)
    np.put_along_axis(dense, index + np.arange(2), kept.reshape(32, 32, 2), axis=-1)
    right = dense.reshape(32, 128).T
    packed = (nz(index.reshape(32, 64)).reshape(-1, 4) << np.arange(0, 8, 2)).sum(axis=1).astype(np.uint8)
    more = {"kept": At("L1", nz(kept)), "index": At("L1", packed)}
    same(multiply("2201", left, right, SPARSE, **more), left.astype(int) @ right)
    with pytest.raises(BuildFailure, match="LoadDataWithSparse exists only on architecture 2201"):
        multiply("3510", left, right, SPARSE, **more)


def test_types_that_the_cube_cannot_multiply_are_a_fault():
    with pytest.raises(Fault, match="cannot multiply half by bfloat16_t into float"):
        multiply("2201", numbers((16, 16), np.float16), numbers((16, 16), BF16))
