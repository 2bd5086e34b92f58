"""3510's copies and its cube core."""

import ml_dtypes
import numpy as np

from tests.cpu_model.builtins.cube_cases import MAD, PRODUCT, SPACES, A, B, fractals, nibbles, small
from tests.cpu_model.builtins.harness import Case
from tests.cpu_model.builtins.vector_cases import ORDER, RUNS, X

CASES = {}
WORDS = np.arange(1, 129, dtype=np.int32)
ROWS = WORDS.reshape(16, 8)
CASES["rows in"] = Case(
    "set_mov_pad_val(77); copy_gm_to_ubuf_align_v2(z, gx, 0, 2, 12, 2, 3, true, 0, 32, 32);",
    {"gx": WORDS},
    {"z": np.pad(ROWS[:2, :3], ((0, 0), (2, 3)), constant_values=77)},
)
CASES["compact rows in"] = Case(
    "set_mov_pad_val(77); copy_gm_to_ubuf_align_v2(z, gx, 0, 2, 12, 0, 0, true, 0, 32, 12);",
    {"gx": WORDS},
    {"z": np.pad(ROWS[:2, :3].ravel(), (0, 2), constant_values=77)},
)
CASES["rows out"] = Case(
    "copy_ubuf_to_gm_align_v2(gz, x, 0, 2, 12, 0, 16, 64);",
    {"x": WORDS},
    {"gz": np.pad(ROWS[:4:2, :3], ((0, 0), (0, 1)))},
)
LOOPS = (
    "set_loop_size_{0}(3 << 21 | 2); set_loop1_stride_{0}(32ull << 40 | 96); set_loop2_stride_{0}(64ull << 40 | 32);"
)
BACK = "set_loop_size_{0}(1 << 21 | 1);"
CASES["loops in"] = Case(
    f"{LOOPS} copy_gm_to_ubuf_align_v2(z, gx, 0, 1, 32, 0, 0, false, 0, 0, 0); {BACK}".format("outtoub"),
    {"gx": WORDS},
    {"z": ROWS[[0, 3, 1, 4, 2, 5]]},
)
CASES["loops out"] = Case(
    f"{LOOPS} copy_ubuf_to_gm_align_v2(gz, x, 0, 1, 32, 0, 0, 0); {BACK}".format("ubtoout"),
    {"x": WORDS},
    {"gz": ROWS[[0, 2, 4, 1, 3, 5]]},
)
CASES["a lock"] = Case(
    "get_buf(PIPE_MTE2, 3, 0); copy_gm_to_ubuf_align_v2(x, gx, 0, 1, 32, 0, 0, false, 0, 0, 0);"
    "rls_buf(PIPE_MTE2, 3, 0); get_buf(PIPE_MTE3, 3, 0);"
    "copy_ubuf_to_gm_align_v2(gz, x, 0, 1, 32, 0, 0, 0); rls_buf(PIPE_MTE3, 3, 0);",
    {"gx": WORDS},
    {"x": ROWS[0], "gz": ROWS[0]},
)
CASES["a sort"] = Case("vbs((__ubuf__ float*)z, x, at, 4ull << 56);", {"x": X, "at": ORDER}, {"z": RUNS})
TOP = "AT(__ubuf__, int, 249 << 10)"
CASES["the headers' part of UB"] = Case(
    f"copy_ubuf_to_ubuf({TOP}, x, 0, 1, 1, 0, 0);\n*z = *{TOP};", {"x": WORDS}, {"z": WORDS[:1]}
)
CASES["the size of UB"] = Case("*z = get_shmem_sz();", {}, {"z": np.array([256 << 10])})

BLOCK = np.arange(2 * 2 * 2 * 3 * 5).reshape(2, 2, 2, 3, 5)
PADS = ((0, 1), (0, 0), (0, 0), (2, 0), (1, 2))
for bits, dtype, mode in ((8, np.int8, "constant"), (16, np.int16, "edge"), (32, np.int32, "constant")):
    # The source is column-major.
    padded = np.pad(BLOCK, PADS, mode, **({"constant_values": 9} if mode == "constant" else {})).astype(dtype)
    source = np.ascontiguousarray(BLOCK.T, dtype)
    strides = zip(source.strides, padded.strides[::-1], strict=True)
    setting = "set_loop0_stride_nddma(%d); set_loop1_stride_nddma(%d); set_loop2_stride_nddma(%d);"
    setting += "set_loop3_stride_nddma(%d); set_loop4_stride_nddma(%d);"
    CASES[f"five dimensions of {bits} bits"] = Case(
        setting
        % tuple((one * 8 // bits) << 20 | other * 8 // bits for one, other in strides)
        + "nd_dma_dci(); set_pcie_rd_ctrl(0); set_pad_val_nddma(9); set_pad_cnt_nddma(1ull << 56 | 2);"
        f"nddma_out_to_ub_b{bits}(z, gx, 0, 5, 3, 2, 2, 2, 1, 2, {int(mode == 'constant')}, 0);",
        {"gx": source},
        {"z": padded},
    )
CASES["a value to pad with"] = Case(
    "set_pad_val_outtoub(5); copy_gm_to_ubuf_align_v2(z, gx, 0, 1, 12, 0, 0, true, 0, 32, 32);",
    {"gx": WORDS},
    {"z": np.array([1, 2, 3, 5, 5, 5, 5, 5], np.int32)},
)
CASES["atomics on integers"] = Case(
    "z[0] = atomicAdd(gx, -7); z[1] = atomicMax(gx, -9); z[2] = atomicMin(gx + 1, -1); z[3] = atomicExch(gx + 2, 8);"
    "z[4] = atomicCAS(gx + 3, 4, 40); z[5] = atomicCAS(gx + 4, 4, 50); scalar_atomic('+', gx + 5, 1);",
    {"gx": WORDS[:6]},
    {"z": np.array([1, -6, 2, 3, 4, 5], np.int32), "gx": np.array([-6, -1, 8, 40, 5, 7], np.int32)},
)
CASES["an atomic on a float"] = Case("*z = atomicAdd(gx, 2);", {"gx": X[:1]}, {"z": X[:1], "gx": X[:1] + 2})
SQUARE = np.arange(256, dtype=np.uint16).reshape(16, 16)
CASES["addresses from UB"] = Case(
    "for (int i = 0; i < 16; ++i) at[i] = uint64_t(z) / 32 + i, at[16 + i] = uint64_t(x) / 32 + 15 - i;\n"
    "ldva(VA0, uint64_t(at), false); ldva(VA1, uint64_t(at), true); ldva(VA2, uint64_t(at + 16), false);"
    "ldva(VA3, uint64_t(at + 16), true); scatter_vnchwconv_b16(VA0, VA2, 1, 0, 0);\n"
    "for (int i = 0; i < 32; ++i) at[i] = 0;",
    {"x": SQUARE, "at": np.zeros(32, np.uint16)},
    {"z": SQUARE[::-1].T},
)

TO_L1 = "copy_gm_to_cbuf_align_v2(%s, %s, 0, 1, 512, 0, 0, false, 0, 0, 0);"
STRAIGHT = TO_L1 % ("l1", "a") + TO_L1 % ("l1b", "b")
GRID = "0, 0, 1, 1, 1, 1"
MULTIPLY = f"\nload_cbuf_to_ca(ca, l1, {GRID}, false); load_cbuf_to_cb(cb, l1b, {GRID}, true);\n{MAD}\n"
# The quantization, ReLU, splitting of channels and row-major order, then what is not modelled, then column-major order.
OPTIONS = "%s, 0, false, %s, 0, 0, false, false, 0, false, false, false, false, false, %s"
ROW_MAJOR, COLUMN_MAJOR = OPTIONS % ("NoQuant", "true", "false"), OPTIONS % ("NoQuant", "false", "true")
OUT = "set_loop3_para(1); copy_matrix_cc_to_gm(z, cc, 0, 16, 16, 16, 16, 0, 0, 0, %s);"
START = f"using T = half; using C = float; {SPACES}\n"


def case(name, code, given, result=PRODUCT, options=ROW_MAJOR):
    CASES[name] = Case(f"{START}{code}{OUT % options}", given, {"z": result}, cube=True)


case("a product", STRAIGHT + MULTIPLY, {"a": A, "b": B})
case("the same operands twice", STRAIGHT * 2 + MULTIPLY, {"a": A, "b": B})
BURST = "copy_gm_to_cbuf_v2(l1, a, 0, 1, 16, 0, 0, 0, 0);"
case("one burst", BURST + TO_L1 % ("l1b", "b") + MULTIPLY, {"a": A, "b": B})
ARRAYS = "__cbuf__ T left[256];\n __cbuf__ T right[256]; l1 = left, l1b = right;\n __cbuf__ bfloat16_t more[8];"
case("arrays in L1", f" {ARRAYS}{STRAIGHT}{MULTIPLY}", {"a": A, "b": B})
case("column-major", f"{STRAIGHT}{MULTIPLY}set_channel_para(1ull << 48);", {"a": A, "b": B}, PRODUCT.T, COLUMN_MAJOR)
case(
    "to fractals",
    "set_mte2_nz_para(16ull << 32 | 1 << 16 | 1); copy_gm_to_cbuf_multi_nd2nz(l1, a, 0, 64, 0, 16, 16, 0, false);"
    f"copy_gm_to_cbuf_multi_dn2nz(l1b, b, 0, 32, 0, 16, 16, 0, false);{MULTIPLY}",
    {"a": np.hstack([A, B]), "b": B.T},
)
case(
    "a grid from GM",
    "set_mte2_src_para(1); load_gm_to_cbuf_2dv2(l1, a, 0, 0, 1, 1, 1, 0, 0, 0);"
    f"load_gm_to_cbuf_2dv2(l1b, a, 0, 1, 1, 1, 1, 0, 0, 0);{MULTIPLY}",
    {"a": fractals(np.hstack([A, B]), 16)},
)
case(
    "four bits from GM",
    "set_mte2_src_para(1); load_gm_to_cbuf_2dv2_s4(l1, a, 0, 0, 1, 1, 1, 0, 0, 0);" + TO_L1 % ("l1b", "b") + MULTIPLY,
    {"a": A, "b": B},
)
case(
    "loops into L1",
    "set_loop_size_outtol1(2 << 21 | 8); set_loop1_stride_outtol1(64ull << 40 | 32); set_pad_val_outtol1(0);"
    "set_loop2_stride_outtol1(32ull << 40 | 256); copy_gm_to_cbuf_align_v2(l1, a, 0, 1, 32, 0, 0, false, 0, 0, 0);"
    f"set_loop_size_outtol1(1 << 21 | 1); {TO_L1 % ('l1b', 'b')}{MULTIPLY}",
    {"a": np.vstack([A[::2], A[1::2]]), "b": B},
)
case(
    "a small C0",
    "set_mte2_nz_para(1); copy_gm_to_cbuf_multi_nd2nz(l1, a, 0, 6, 0, 64, 3, 0, true);"
    f"copy_gm_to_cbuf_multi_dn2nz(l1b, b, 0, 128, 0, 64, 4, 0, true);{MULTIPLY}",
    {"a": A.reshape(64, 4)[:, :3], "b": B.reshape(64, 4).T},
    np.where(np.arange(16) % 4 < 3, A, 0).astype(np.float32) @ B,
)
case(
    "a transpose into L0B",
    f"{TO_L1 % ('l1', 'a')}{TO_L1 % ('l1b + 512', 'b')}\nload_cbuf_to_ca(ca, l1, {GRID}, false);"
    f"load_cbuf_to_cb_transpose(cb, l1b, 2, 1, 1, 0, inc, 0, 0);\n{MAD}\n",
    {"a": A, "b": B},
)
LEAKY = ROW_MAJOR.replace("NoQuant, 0", "NoQuant, 2")
for setting in ("set_lrelu_alpha(half(0.25))", "set_relu_alpha(125 << 23)"):
    case(setting, f"{STRAIGHT}{MULTIPLY}{setting};", {"a": A, "b": B}, np.maximum(PRODUCT, PRODUCT / 4), LEAKY)

LEFT, RIGHT = (np.sign(small(16, 64)).astype(ml_dtypes.float4_e2m1fn) for _ in range(2))
FOURS = "AT(__%s__, float4_e2m1x2_t, 0)"
case(
    "four bits with scales",
    f"{STRAIGHT}{TO_L1 % ('l1 + 512', 's')}\n"
    f"load_cbuf_to_ca_s4(ca, l1, {GRID}, false); load_cbuf_to_cb_s4(cb, l1b, {GRID}, false);"
    f"load_cbuf_to_ca_mx(0, l1 + 512, {GRID}); load_cbuf_to_cb_mx(0, l1 + 512, {GRID});\n"
    f"mad_mx(cc, {FOURS % 'ca'}, {FOURS % 'cb'}, 16, 64, 16, 0, true, false, true);\n",
    {"a": nibbles(LEFT), "b": nibbles(RIGHT), "s": np.full(512, 128, np.uint8)},
    4 * LEFT.astype(np.float32) @ RIGHT.astype(np.float32).T,
)
TALL = np.sign(small(64, 64)).astype(ml_dtypes.float4_e2m1fn)
PIECES = "".join(TO_L1 % (f"l1b + {512 * i}", f"b + {512 * i}") for i in range(4))
case(
    "four bits, transposed from fractals that lie apart",
    f"{TO_L1 % ('l1', 'a')}{PIECES}{TO_L1 % ('l1 + 512', 's')}\n"
    f"load_cbuf_to_ca_s4(ca, l1, {GRID}, false); load_cbuf_to_cb_transpose_s4(cb, l1b, 0, 1, 1, 0, inc, 0, 1);"
    f"load_cbuf_to_ca_mx(0, l1 + 512, {GRID}); load_cbuf_to_cb_mx(0, l1 + 512, {GRID});\n"
    f"mad_mx(cc, {FOURS % 'ca'}, {FOURS % 'cb'}, 16, 64, 16, 0, true, false, true);\n",
    {"a": nibbles(LEFT), "b": nibbles(TALL), "s": np.full(512, 127, np.uint8)},
    LEFT.astype(np.float32) @ TALL[:, :16].astype(np.float32),
)
BOTH_SEND = f"""{START}if (IS_CUBE) {{ {TO_L1 % ("l1b", "b")} wait_intra_block(PIPE_S, 1); wait_intra_block(PIPE_S, 17);
    {MULTIPLY}{OUT % ROW_MAJOR} }} else {{
    copy_gm_to_ubuf_align_v2(AT(__ubuf__, half, 0), a, 0, 1, 512, 0, 0, false, 0, 0, 0);
    copy_ubuf_to_cbuf(l1, AT(__ubuf__, half, 0), 0, 1, 16, 0, 0); set_intra_block(PIPE_MTE3, 1); }}"""
CASES["the same operand from both vector cores"] = Case(BOTH_SEND, {"a": A, "b": B}, {"z": PRODUCT}, cube=True)

# The first vector core sends an operand, and gets the product twice: straight from L0C, and through L1.
UB = "AT(__ubuf__, %s, %d)"
CASES["a cube core with its vector core"] = Case(
    f"""{START}if (IS_CUBE) {{ {TO_L1 % ("l1b", "b")} wait_intra_block(PIPE_S, 1);{MULTIPLY}
    set_loop3_para(1); copy_matrix_cc_to_ub({UB % ("float", 1024)}, cc, 0, 16, 16, 16, 16, 0, 0, 0, 0, {ROW_MAJOR});
    copy_matrix_cc_to_cbuf(l1, cc, 0, 16, 16, 256, 16, 0, 0, 0, {OPTIONS % ("F322F16", "false", "false")});
    copy_cbuf_to_ubuf({UB % ("half", 2048)}, l1, 0, 1, 16, 0, 0);
    set_intra_block(PIPE_MTE1, 2); }} else if (!get_subblockid()) {{
    copy_gm_to_ubuf_align_v2({UB % ("half", 0)}, a, 0, 1, 512, 0, 0, false, 0, 0, 0);
    copy_ubuf_to_cbuf(l1, {UB % ("half", 0)}, 0, 1, 16, 0, 0); set_intra_block(PIPE_MTE3, 1);
    wait_intra_block(PIPE_S, 2);
    copy_ubuf_to_gm_align_v2(z, {UB % ("float", 1024)}, 0, 1, 1024, 0, 0, 0);
    copy_ubuf_to_gm_align_v2(halves, {UB % ("half", 2048)}, 0, 1, 512, 0, 0, 0); }}""",
    {"a": A, "b": B},
    {"z": PRODUCT, "halves": PRODUCT.astype(np.float16)},
    cube=True,
)
