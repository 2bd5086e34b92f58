import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.cpu_model.core import BF16, E4M3, At, Fault, numbers, nz, reals, run, same

TO_ROWS = """FixpipeParamsV220 params(n, m, (m + 15) / 16 * 16, n + 3, relu, %s, scale.GetValue(0));
             Fixpipe(dst, src, scale, params);"""


def to_rows(arch, matrix, dtype, mode, parameters=(0,), relu=False):
    m, n = matrix.shape
    dst, scale = np.zeros((m, n + 3), dtype), At("L1", np.array(parameters, np.uint64))
    code = TO_ROWS % mode
    run(arch, code, dst=At("GM", dst), src=At("L0C", nz(matrix, 16)), scale=scale, m=m, n=n, relu=relu)
    assert not dst[:, n:].astype(float).any()
    return dst[:, :n]


def bits(scales):
    return np.asarray(scales, np.float32).reshape(-1).view(np.uint32).astype(np.uint64)


@pytest.mark.parametrize(("mode", "dtype"), [("NoQuant", np.float32), ("F322F16", np.float16), ("F322BF16", BF16)])
@given(st.integers(1, 40), st.integers(1, 40), st.booleans())
def test_nz_becomes_rows_rounded_to_nearest_even(mode, dtype, m, n, relu):
    matrix = reals((m, n), np.float32)
    same(to_rows("2201", matrix, dtype, mode, relu=relu), (matrix.clip(0) if relu else matrix).astype(dtype))


SCALED = [
    ("2201", "DEQF16", np.int32, np.float16),
    ("3510", "QS322BF16_PRE", np.int32, BF16),
    ("3510", "QF322F16_PRE", np.float32, np.float16),
    ("3510", "QF322BF16_PRE", np.float32, BF16),
    ("3510", "QF322F32_PRE", np.float32, np.float32),
    ("3510", "QF322FP8_PRE", np.float32, E4M3),
]


@pytest.mark.parametrize(("arch", "mode", "source", "target"), SCALED)
def test_a_scale_keeps_ten_bits_and_may_differ_by_column(arch, mode, source, target):
    matrix, scales = numbers((5, 20), source, -200, 200), reals(20, np.float32, 0.1, 2)
    kept = (scales.view(np.uint32) & 0xFFFFE000).view(np.float32)
    same(to_rows(arch, matrix, target, mode, bits(scales)), (matrix.astype(np.float32) * kept[0]).astype(target))
    same(to_rows(arch, matrix, target, f"V{mode}", bits(scales)), (matrix.astype(np.float32) * kept).astype(target))


@pytest.mark.parametrize(("mode", "source"), [("REQ8", np.int32), ("VQF322B8_PRE", np.float32)])
@pytest.mark.parametrize(("target", "signed"), [(np.int8, 1), (np.uint8, 0)])
def test_bytes_are_scaled_offset_and_saturated(mode, source, target, signed):
    matrix = numbers((4, 32), source, -900, 900)
    parameters = bits([0.25] * 32) | np.uint64((-5 & 0x1FF) << 37 | signed << 46)
    expected = (np.rint((matrix * 0.25).clip(-256, 255)) - 5).clip(np.iinfo(target).min, np.iinfo(target).max)
    same(to_rows("2201", matrix, target, mode, parameters), expected)


def test_on_2201_a_parameter_can_shift_the_sum_first():
    matrix = numbers((4, 16), np.int32, -9000, 9000)
    same(to_rows("2201", matrix, np.float16, "DEQF16", bits(1) | np.uint64(1 << 36 | 3 << 32)), matrix >> 4)


@pytest.mark.parametrize(
    ("dtype", "setting", "columns"),
    [
        (np.float16, "quantPre = F322F16", 16),
        (np.float32, "isChannelSplit = true", 8),
        (np.int8, "quantPre = QF322B8_PRE", 32),
    ],
)
def test_nz_output_has_fractals_as_wide_as_a_block(dtype, setting, columns):
    matrix = numbers((32, 64), np.float32)
    dst = np.zeros(matrix.shape, dtype)
    code = f"""FixpipeParamsV220 params(64, 32, 32, 32, false);
               params.{setting}, params.deqScalar = 0x3f800000 | 1ull << 46;
               Fixpipe<decltype(dst)::PrimType, float, CFG_NZ>(dst, src, params);"""
    run("2201", code, dst=At("GM", dst), src=At("L0C", nz(matrix, 16)))
    same(dst, nz(matrix, columns))


@pytest.mark.parametrize(("arch", "stride"), [("2201", 4), ("3510", 64)])
def test_the_data_copy_form_takes_its_batch_and_scales_from_registers(arch, stride):
    matrices, scales = numbers((2, 32, 32), np.int32), 2.0 ** numbers(32, int, -2, 2)
    src, dst = np.stack([nz(matrix, 16) for matrix in matrices]), np.zeros((2, 32, 32), np.float16)
    code = """SetFixpipeNz2ndFlag(2, stride, 1024);
              SetFixPipeConfig(scales);
              DataCopy(dst, src, DataCopyCO12DstParams(32, 32, 32, 32, VDEQF16, 0, false, true));"""
    run(arch, code, dst=At("GM", dst), src=At("L0C", src), scales=At("FB", bits(scales)), stride=stride)
    same(dst, matrices * scales)


def test_nz_becomes_columns_on_3510():
    matrix, dst = numbers((48, 24), np.float32), np.zeros((24, 80), np.float32)
    code = """FixpipeParamsC310<CO2Layout::COLUMN_MAJOR> params(24, 24, 48, 80);
              params.params.srcNzC0Stride = 2;
              Fixpipe<float, float, CFG_COLUMN_MAJOR>(dst, src, params);"""
    run("3510", code, dst=At("GM", dst), src=At("L0C", nz(matrix, 16)))
    same(dst, np.pad(matrix[::2].T, [(0, 0), (0, 56)]))
    with pytest.raises(Fault, match="takes a unitFlag only with an srcNzC0Stride of 1"):
        run("3510", code.replace("= 2;", "= 2, params.unitFlag = 3;"), dst=At("GM", dst), src=At("L0C", nz(matrix, 16)))


@pytest.mark.parametrize("mode", [0, 1, 2])
def test_a_result_goes_to_one_vector_core_or_is_halved_between_both(mode):
    matrix = numbers((20, 64), np.float32)
    expected = np.split(matrix, 2, axis=mode - 1) if mode else [np.zeros_like(matrix), matrix]
    first, second = np.zeros(expected[0].shape, np.float32), np.zeros(expected[1].shape, np.float32)
    code = """FixpipeParamsC310<> params(64, 20, 32, stride);
              params.dualDstCtl = mode, params.subBlockId = mode == 0;
              Fixpipe(first, src, params);"""
    targets = {"first": At("UB", first), "second": At("UB", second, vector_core=1)}
    run("3510", code, **targets, src=At("L0C", nz(matrix, 16)), mode=mode, stride=first.shape[1])
    same([first, second], expected)


@pytest.mark.parametrize(
    ("mode", "message"),
    [
        ("NoQuant", "turns float into float, but the tensors are float and half"),
        ("QF322F16_PRE", "only on architecture 3510"),
    ],
)
def test_a_mode_that_does_not_fit_is_a_fault(mode, message):
    with pytest.raises(Fault, match=message):
        to_rows("2201", numbers((4, 16), np.float32), np.float16, mode)
