import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.cpu_model.core import ARCHS, At, Fault, nibbles, numbers, nz, run, same, tags, zz


@pytest.mark.parametrize(("source", "target", "transpose"), [("L1", "L0A", 0), ("L1", "L0B", 1), ("GM", "L1", 0)])
def test_fractals_are_loaded_with_the_documented_start_stride_and_gap(source, target, transpose):
    src, dst = tags((8, 16, 16)), np.zeros((12, 16, 16), np.int16)
    code = "LoadData(dst, src, LoadData2DParams(1, 4, 2, 0, 2, transpose, 0));"
    run("2201", code, dst=At(target, dst), src=At(source, src), transpose=transpose)
    expected = np.zeros_like(dst)
    expected[::3] = src[1::2].swapaxes(1, 2) if transpose else src[1::2]
    same(dst, expected)


def test_a_load_from_gm_can_walk_backwards():
    src, dst = tags((7, 256)), np.zeros((4, 256), np.int16)
    run("2201", "LoadData(dst, src, LoadData2DParams(6, 4, 2, 0, 0, false, 1));", dst=At("L1", dst), src=At("GM", src))
    same(dst, src[::-2])


def test_the_documented_grid_of_fractals_is_loaded():
    src, dst = tags((5, 5, 256)), np.zeros((3, 3, 256), np.int16)
    code = "LoadData(dst, src, LoadData2DParamsV2(2, 2, 2, 3, 5, 3, false, 0));"
    run("3510", code, dst=At("L0A", dst), src=At("L1", src))
    same(dst, np.pad(src[2:, 2:4], [(0, 0), (0, 1), (0, 0)]))


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32])
@given(st.integers(1, 3), st.integers(1, 3))
def test_a_transposed_grid_is_the_nz_form_of_the_transposed_matrix(dtype, down, across):
    matrix = tags((32 * down, 32 * across), dtype)
    src, dst = nz(matrix), np.zeros_like(nz(matrix.T))
    code = "LoadData(dst, src, LoadData2DParamsV2(0, 0, m, k, m, stride, true, 0));"
    run("3510", code, dst=At("L0B", dst), src=At("L1", src), m=src.shape[1], k=len(src), stride=dst.shape[1])
    same(dst, nz(matrix.T))


@pytest.mark.parametrize(
    "code",
    [
        "LoadData(dst, src, LoadData2DParamsV2(0, 0, 8, 1, 8, 4, true, 0));",
        "load_cbuf_to_ca_s4((fp4x2_e2m1_t*)dst.GetPhyAddr(), (fp4x2_e2m1_t*)src.GetPhyAddr(), 0, 0, 8, 1, 8, 4, 1);",
    ],
)
def test_four_bit_elements_are_transposed_singly(code):
    matrix = numbers((128, 64), np.uint8, 0, 15)
    src, dst = nibbles(nz(matrix, 64)), np.zeros(4096, np.uint8)
    run("3510", code, dst=At("L0A", dst, "fp4x2_e2m1_t"), src=At("L1", src, "fp4x2_e2m1_t"))
    same(dst, nibbles(nz(matrix.T, 64)))


@pytest.mark.parametrize(("dtype", "side"), [(np.int8, 32), (np.int16, 16), (np.int32, 16)])
def test_squares_are_transposed_and_their_fractals_spread(dtype, side):
    squares = tags((4, side, side), dtype)
    src = np.stack([zz(square).reshape(-1, 512 // square.itemsize) for square in squares])
    dst = np.zeros((src.shape[1], 3, src.shape[2]), dtype)
    code = "LoadDataWithTranspose(dst, src, LoadData2dTransposeParams(1, 3, 1, 0, 2));"
    run("2201", code, dst=At("L0A", dst), src=At("L1", src))
    same(dst.swapaxes(0, 1), [zz(square.T) for square in squares[1:]])


def test_a_square_of_int4_is_four_fractals():
    square = numbers((64, 64), np.uint8, 0, 15)
    src, dst = nibbles(square), np.zeros(2048, np.uint8)
    code = "LoadDataWithTranspose(dst, src, LoadData2dTransposeParams(0, 1, 1, 0, 0));"
    run("2201", code, dst=At("L0B", dst, "int4b_t"), src=At("L1", src, "int4b_t"))
    same(dst, nibbles(square.T))


def test_the_documented_fill_skips_its_gaps():
    dst = np.ones((5, 8, 16), np.int16)
    run("2201", "InitConstValue(dst, {5, 3, 5, 7});", dst=At("L1", dst))
    assert (dst[:, :3] == 7).all()
    assert (dst[:, 3:] == 1).all()


def unfolded(image, filter_size, stride, dilation, pad):
    """Image to column for [C1][H][W][C0], padded with 9."""
    padded = np.pad(image, [(0, 0), pad[2:], pad[:2], (0, 0)], constant_values=9)
    reach = (filter_size - 1) * dilation + 1
    windows = np.lib.stride_tricks.sliding_window_view(padded, (reach, reach), axis=(1, 2))
    windows = windows[:, ::stride, ::stride, :, ::dilation, ::dilation].transpose(1, 2, 0, 4, 5, 3)
    return windows.reshape(windows.shape[0] * windows.shape[1], -1)


@pytest.mark.parametrize("arch", ARCHS)
@given(st.integers(1, 3), st.integers(1, 2), st.integers(1, 2), st.lists(st.integers(0, 2), min_size=4, max_size=4))
def test_an_image_is_unfolded_into_each_architectures_l0a_layout(arch, size, stride, dilation, pad):
    image = tags((2, 15, 17, 16))
    expected = (zz if arch == "2201" else nz)(unfolded(image, size, stride, dilation, pad)[3:35, 16:])
    dst = np.zeros_like(expected)
    code = """uint8_t pad[] = {uint8_t(left), uint8_t(right), uint8_t(top), uint8_t(bottom)};
              LoadData(dst, src, LoadData3DParamsV2<int16_t>(pad, 15, 17, 32, 32 * size * size - 16, 32, 16, 3, stride,
                       stride, size, size, dilation, dilation, false, false, 9));"""
    sides = dict(zip(["left", "right", "top", "bottom"], pad, strict=True))
    run(arch, code, dst=At("L0A", dst), src=At("L1", image), size=size, stride=stride, dilation=dilation, **sides)
    same(dst, expected)


@pytest.mark.parametrize("dtype", [np.int16, np.int32])
@pytest.mark.parametrize(("arch", "target", "layout"), [("2201", "L0A", zz), ("2201", "L0B", nz), ("3510", "L0A", nz)])
def test_the_3d_load_transposes_a_plain_matrix(arch, target, layout, dtype):
    matrix = tags((48, 32), dtype)
    dst = np.zeros_like(layout(matrix.T))
    code = """uint8_t none[4] = {};
              SetFmatrix(1, 48, none, FmatrixMode::FMATRIX_LEFT);
              LoadData3DParamsV2Pro params;
              params.channelSize = 32, params.extConfig = 48 << 16 | 32, params.enTranspose = true;
              LoadData(dst, src, params);"""
    run(arch, code, dst=At(target, dst), src=At("L1", nz(matrix)))
    same(dst, layout(matrix.T))


def test_the_strided_3d_load_spaces_its_columns_of_fractals():
    src, dst = nz(tags((32, 32))), np.zeros((2, 3, 16, 16), np.int16)
    code = """LoadData3DParamsV2<int16_t> params;
              params.l1H = 1, params.l1W = params.channelSize = params.kExtension = params.mExtension = 32;
              SetLoadDataRepeatWithStride({0, 1, 0, 3});
              LoadDataWithStride(dst, src, params);"""
    run("3510", code, dst=At("L0A", dst), src=At("L1", src))
    same(dst, np.pad(src, [(0, 0), (0, 1), (0, 0), (0, 0)]))


@pytest.mark.parametrize(
    ("arch", "code", "message"),
    [
        ("3510", "LoadData(l0, gm, LoadData2DParams(0, 1, 1, 0, 0, false, 0));", "GM to L0A exists only on .* 2201"),
        ("3510", "LoadDataWithTranspose(l0, l1, {0, 1, 1, 0, 0});", "to L0A exists only on architecture 2201"),
        ("3510", "Fill(l0, {1, 1, 0, 0});", "filling L0A or L0B exists only on architecture 2201"),
        ("3510", "LoadData(l0, l1, LoadData2DParamsV2(0, 0, 1, 1, 1, 1, true, 0));", "mStep is 1, .* multiple of 2"),
        ("2201", "LoadData(l0, l1, LoadData2DParams(0, 1, 1, 0, 0, true, 0));", "needs 16-bit elements"),
        ("2201", "LoadData(l0, l1, LoadData2DParams(0, 129, 1, 0, 0, false, 0));", "of L0A, which holds 65536"),
        ("2201", "SetLoadDataBoundary(1024);", "not modelled"),
    ],
)
def test_a_load_that_the_architecture_lacks_is_a_fault(arch, code, message):
    data = tags(1024, np.int8)
    with pytest.raises(Fault, match=message):
        run(arch, code, gm=At("GM", data), l1=At("L1", data), l0=At("L0A", data))
