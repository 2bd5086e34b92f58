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
TOP = "AT(__ubuf__, int, 255 << 10)"
CASES["the top of UB"] = Case(
    f"copy_ubuf_to_ubuf({TOP}, x, 0, 1, 1, 0, 0);\n*z = *{TOP};", {"x": WORDS}, {"z": WORDS[:1]}
)
CASES["the size of UB"] = Case("*z = get_shmem_sz();", {}, {"z": np.array([256 << 10])})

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
ARRAYS = "__cbuf__ T left[256];\n __cbuf__ T right[256]; l1 = left, l1b = right;"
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
