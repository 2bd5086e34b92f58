import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_tools.cpu_model.diagnostics import BuildFailure
from tests.cpu_model.core import ARCHS, BF16, At, Fault, numbers, nz, run, same, tags

BLOCKS = "DataCopy(dst, src, DataCopyParams(count, length, srcGap, dstGap));"
PATHS = [("2201", "GM", "L1"), ("2201", "GM", "UB"), ("2201", "UB", "GM"), ("2201", "UB", "UB"), ("2201", "L1", "GM")]


@pytest.mark.parametrize(("arch", "source", "target"), [*PATHS, ("3510", "UB", "L1"), ("3510", "L1", "UB")])
@given(st.integers(1, 5), st.integers(1, 4), st.integers(0, 3), st.integers(0, 3))
def test_blocks_are_copied_with_their_gaps(arch, source, target, count, length, src_gap, dst_gap):
    src, dst = tags((count, length + src_gap, 16)), np.zeros((count, length + dst_gap, 16), np.int16)
    run(
        arch,
        BLOCKS,
        dst=At(target, dst),
        src=At(source, src),
        count=count,
        length=length,
        srcGap=src_gap,
        dstGap=dst_gap,
    )
    same(dst[:, :length], src[:, :length])
    assert not dst[:, length:].any()


def test_a_count_is_rounded_down_to_whole_blocks():
    src, dst = tags(48), np.zeros(48, np.int16)
    run("2201", "DataCopy(dst, src, 47);", dst=At("UB", dst), src=At("GM", src))
    same(dst, [*src[:32], *[0] * 16])


@pytest.mark.parametrize("dtype", [np.int8, np.int16, np.int32])
@given(st.integers(1, 40), st.integers(1, 70), st.integers(0, 5))
def test_nd_becomes_nz_with_zeros_to_the_end_of_each_block(dtype, rows, columns, spare):
    src = tags((rows, columns + spare), dtype)
    expected = nz(src[:, :columns])
    dst = np.zeros_like(expected)
    dst.reshape(len(dst), -1, dst.shape[-1])[:, :rows] = 99
    code = "DataCopy(dst, src, Nd2NzParams(1, n, d, 0, stride, (n + 15) / 16 * 16, 1, 0));"
    run("2201", code, dst=At("L1", dst), src=At("GM", src), n=rows, d=columns, stride=columns + spare)
    same(dst, expected)


@pytest.mark.parametrize(
    ("params", "shape"),
    [
        ("Nd2NzParams(2, 8, 23, 384, 32, 37, 2, 320)", (2, 12, 32)),
        ("Dn2NzParams(2, 8, 23, 400, 16, 37, 2, 320)", (2, 25, 16)),
    ],
)
def test_the_documented_strided_conversions_to_nz(params, shape):
    src, dst = tags(shape), np.zeros((2, 37, 16), np.int16)
    run("3510", f"DataCopy(dst, src, {params});", dst=At("L1", dst), src=At("GM", src))
    expected = np.zeros_like(dst)
    for index, matrix in enumerate(src if params.startswith("Nd") else src.swapaxes(1, 2)):
        expected[:, 20 * index : 20 * index + 16 : 2] = nz(matrix[:8, :23])[:, 0, :8]
    same(dst, expected)


def test_a_stride_wraps_at_16_bits_on_2201_but_not_on_3510():
    src = tags((2, 65552))
    for arch, second_row in [("2201", src[0, 16:32]), ("3510", src[1, :16])]:
        dst = np.zeros((16, 16), np.int16)
        code = "DataCopy(dst, src, Nd2NzParams(1, 2, 16, 0, stride, 16, 1, 0));"
        run(arch, code, dst=At("L1", dst), src=At("GM", src), stride=65552)
        same(dst[1], second_row)


PAD_IN = """DataCopyPad(dst, src, DataCopyExtParams(2, 2 * n, 6, 1, 0),
                        DataCopyPadExtParams<int16_t>(true, left, right, -7));"""


@given(st.integers(1, 40), st.integers(0, 16), st.integers(0, 16))
def test_padding_fills_both_sides_and_with_none_the_first_element_fills_the_block(n, left, right):
    width = -(-(left + n + right) // 16) * 16
    src, dst = tags((2, n + 3)), np.zeros((2, width + 16), np.int16)
    run("2201", PAD_IN, dst=At("UB", dst), src=At("GM", src), n=n, left=left, right=right)
    for row, data in zip(dst, src, strict=True):
        filler = -7 if left + right else data[0]
        same(row, [*[filler] * left, *data[:n], *[filler] * (width - left - n), *[0] * 16])


def test_the_padding_value_may_come_from_a_register():
    src, dst = tags(14), np.zeros(16, np.int16)
    code = """SetPadValue<int16_t>(5);
              DataCopyPad(dst, src, DataCopyParams(1, 28, 0, 0), DataCopyPadParams(false, 0, 2, 0));"""
    run("2201", code, dst=At("UB", dst), src=At("GM", src))
    same(dst, [*src, 5, 5])


@given(st.integers(1, 40), st.integers(0, 3))
def test_a_padded_copy_to_gm_writes_only_its_own_bytes(n, gap):
    src, dst = tags((3, -(-n // 16) * 16 + 16)), np.zeros((3, n + gap), np.int16)
    code = "DataCopyPad(dst, src, DataCopyExtParams(3, 2 * n, 1, 2 * gap, 0));"
    run("2201", code, dst=At("GM", dst), src=At("UB", src), n=n, gap=gap)
    same(dst, np.pad(src[:, :n], [(0, 0), (0, gap)]))


def test_compact_rows_lie_end_to_end_in_ub():
    src, middle, dst = tags((3, 24)), np.zeros(80, np.int16), np.zeros((3, 25), np.int16)
    code = """DataCopyPad<int16_t, PaddingMode::Compact>(middle, src, {3, 48, 0, 0, 0}, {true, 0, 8, 9});
              DataCopyPad<int16_t, PaddingMode::Compact>(dst, middle, DataCopyExtParams(3, 48, 0, 2, 0));"""
    run("3510", code, dst=At("GM", dst), middle=At("UB", middle), src=At("GM", src))
    same(middle, [*src.ravel(), *[9] * 8])
    same(dst, np.pad(src, [(0, 0), (0, 1)]))


@pytest.mark.parametrize(
    ("arch", "dtype", "length"),
    [("2201", np.float16, 2), ("2201", np.float32, 4), ("3510", BF16, 4), ("3510", np.float32, 8)],
)
def test_a_bias_reaches_the_table_as_floats_in_each_architectures_unit(arch, dtype, length):
    src, dst = numbers(128, dtype), np.zeros(128, np.float32)
    run(arch, BLOCKS, dst=At("BT", dst), src=At("L1", src), count=1, length=length, srcGap=0, dstGap=0)
    same(dst, [*src[:64], *[0] * 64])


@pytest.mark.parametrize(("arch", "copied"), [("2201", 16), ("3510", 8)])
def test_the_fixpipe_buffer_has_its_own_unit(arch, copied):
    src, dst = tags(32, np.uint64), np.zeros(32, np.uint64)
    run(arch, BLOCKS, dst=At("FB", dst), src=At("L1", src), count=1, length=1, srcGap=0, dstGap=0)
    same(dst, np.pad(src[:copied], (0, 32 - copied)))


@pytest.mark.parametrize(("kind", "combine"), [("Add", np.add), ("Max", np.maximum), ("Min", np.minimum)])
def test_atomic_writes_combine_until_they_are_turned_off(kind, combine):
    src, before = numbers(16, np.float32), numbers(32, np.float32, seed=1)
    dst = before.copy()
    code = f"SetAtomic{kind}<float>(); DataCopy(dst, src, 16); SetAtomicNone(); DataCopy(dst[16], src, 16);"
    run("2201", code, dst=At("GM", dst), src=At("UB", src))
    same(dst, [combine(before[:16], src), src])


def test_single_elements_are_read_and_written_in_place():
    gm, ub = tags(4), np.zeros(16, np.int16)
    run(
        "2201",
        "ub.SetValue(1, gm[1].GetValue(2)); gm.SetValue(0, ub.GetValue(1) * 2);",
        gm=At("GM", gm),
        ub=At("UB", ub),
    )
    same([ub[1], gm[0]], [4, 8])


@pytest.mark.parametrize("arch", ARCHS)
@pytest.mark.parametrize(("space", "on_2201", "on_3510"), [("L1", 512, 512), ("UB", 192, 248)])
def test_a_space_ends_at_its_real_size(arch, space, on_2201, on_3510):
    size = 1024 * (on_2201 if arch == "2201" else on_3510)
    tensors = {"dst": At(space, np.zeros(32, np.int8)), "src": At("GM", np.zeros(32, np.int8))}
    run(arch, "DataCopy(dst[at], src, 32);", **tensors, at=size - 32)
    with pytest.raises(Fault, match=f"writes bytes {size}..{size + 31} of {space}, which holds {size}"):
        run(arch, "DataCopy(dst[at], src, 32);", **tensors, at=size)


@pytest.mark.parametrize(
    ("arch", "code", "message"),
    [
        ("2201", "DataCopy(l1, gm[1], 64);", "reads bytes 2..129 of a GM buffer of 128 bytes"),
        ("2201", "DataCopy(l1[8], gm, 16);", "address 16 in L1 must be a multiple of 32"),
        ("2201", "DataCopy(l1, gm, DataCopyParams(4096, 0, 0, 0));", "blockCount is 4096"),
        ("2201", "DataCopy(LocalTensor<int16_t>(), gm, 16);", "never given memory"),
        ("2201", "DataCopy(ub, l1, 16);", "L1 to UB exists only on architecture 3510"),
        ("3510", "DataCopy(gm, l1, 16);", "L1 to GM exists only on architecture 2201"),
        ("2201", "DataCopy(l1, ub, 16);", "not modelled"),
    ],
)
def test_a_wrong_copy_is_a_fault_that_says_why(arch, code, message):
    with pytest.raises(Fault, match=message):
        run(arch, code, gm=At("GM", tags(64)), l1=At("L1", tags(64)), ub=At("UB", tags(64)))


def test_an_instruction_of_the_other_architecture_does_not_compile():
    with pytest.raises(BuildFailure, match="Dn2NzParams exists only on architecture 3510"):
        run("2201", "DataCopy(l1, gm, Dn2NzParams());", gm=At("GM", tags(64)), l1=At("L1", tags(64)))
