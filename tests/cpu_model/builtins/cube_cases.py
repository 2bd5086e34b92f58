"""Builtins of 2201's cube core. What reaches L0A or L0B can be seen only in a product."""

import numpy as np

from tests.cpu_model.builtins.harness import Case

random = np.random.default_rng(1)
CASES = {}
SPACES = "auto* l1 = AT(__cbuf__, T, 0); auto* l1b = AT(__cbuf__, T, 8192); auto* ca = AT(__ca__, T, 0); "
SPACES += "auto* cb = AT(__cb__, T, 0); auto* cc = AT(__cc__, C, 0);"
OUT = "set_nd_para(1); copy_matrix_cc_to_gm(z, cc, 0, {n}, 16, {n}, 16, 0, {mode}, {relu}, false, true);"


def small(*shape, dtype=np.float16):
    return random.integers(-7, 8, shape).astype(dtype)


def fractals(matrix, columns):
    """Column after column of blocks."""
    return matrix.reshape(len(matrix), -1, columns).transpose(1, 0, 2)


def nibbles(values):
    low = values.view(np.uint8).ravel() & 15
    return low[::2] | low[1::2] << 4


def case(name, code, given, result, types="half, float", mode="NoQuant", relu=0, out=OUT):
    element, sums = types.split(", ")
    start = f"using T = {element}; using C = {sums}; {SPACES}"
    end = out.format(n=result.shape[-1], mode=mode, relu=relu)
    CASES[name] = Case(f"{start}\n{code}\n{end}", given, {"z": result}, cube=True)


A, B = small(16, 16), small(16, 16)
GIVEN, PRODUCT = {"a": A, "b": B.T}, A.astype(np.float32) @ B
MAD = "mad(cc, ca, cb, 16, 16, 16, 0, false, false, true);"
ONE = "0, 1, 1, 0, 0"
LOAD_A, LOAD_B = f"load_gm_to_ca(ca, a, {ONE}, inc);", f"load_gm_to_cb(cb, b, {ONE}, inc);"
MULTIPLY = f"{LOAD_A}{LOAD_B}\n{MAD}"
TO_L1 = f"load_gm_to_cbuf(l1, a, {ONE}, inc); load_gm_to_cbuf(l1b, b, {ONE}, inc);\n"

case("straight from GM", MULTIPLY, GIVEN, PRODUCT)
case("accumulating", f"{MULTIPLY}\n{MAD.replace('true', 'false')}", GIVEN, 2 * PRODUCT)
case(
    "through L1",
    f"{TO_L1}load_cbuf_to_ca(ca, l1, {ONE}, 0, inc); load_cbuf_to_cb(cb, l1b, {ONE}, 1, inc);\n{MAD}",
    {"a": A, "b": B},
    PRODUCT,
)
case(
    "transposed",
    f"{TO_L1}load_cbuf_to_ca_transpose(ca, l1, 0, 1, 1, 0, inc, 0);"
    f"load_cbuf_to_cb_transpose(cb, l1b, 0, 1, 1, 0, inc, 0);\n{MAD}",
    {"a": A.T, "b": B},
    PRODUCT,
)
WINDOW = "16, 16, 0, 0, 1, 1, 1, 1, 1, 1, false, false, false"
case(
    "as an image",
    f"{TO_L1}set_l1_3d_size(0); set_l3d_rpt(1 << 16); set_padding(0x4000); set_fmatrix(1ull << 32 | 1 << 16 | 15); "
    f"set_fmatrix_b(1 << 16 | 16); img2colv2_cbuf_to_ca(ca, l1, {WINDOW}, false, 16); "
    f"img2colv2_cbuf_to_cb(cb, l1b, {WINDOW}, true, 16);\n{MAD}",
    {"a": A, "b": B},
    np.vstack([np.full(16, 2), A[:15]]).astype(np.float32) @ B,
)

TALL = small(64, 16)
IMAGE = f"load_gm_to_cbuf(l1, a, 0, 4, 1, 0, 0, inc); {LOAD_B}\nset_fmatrix(1 << 16 | 64); "
SECOND = MAD.replace("ca,", "ca + 256,")
case(
    "a repeated image",
    f"{IMAGE}set_l3d_rpt(2 << 16 | 3); img2colv2_cbuf_to_ca(ca, l1, {WINDOW}, false, 16);\n{SECOND}",
    {"a": TALL, "b": B.T},
    TALL[48:].astype(np.float32) @ B,
)
case(
    "an image that wraps round",
    f"{IMAGE}set_l1_3d_size(1024); img2colv2_cbuf_to_ca(ca, l1 + 24 * 16, {WINDOW}, false, 16);\n{MAD}",
    {"a": TALL, "b": B.T},
    np.vstack([TALL[24:32], TALL[:8]]).astype(np.float32) @ B,
)

BIAS = small(16, dtype=np.float32)
for dtype, converts, blocks in ((np.float32, 0, 2), (np.float16, 1, 1)):
    bias = f"copy_gm_to_cbuf(l1, bias, 0, 1, 2, 0, 0, PAD_NONE);\ncopy_cbuf_to_bt(128, l1, {converts}, 1, 1, 0, 0);"
    code = f"{bias}{LOAD_A}{LOAD_B}\nmad(cc, ca, cb, 128, 16, 16, 16, 0, false, true, false);"
    case(f"a bias of {blocks} blocks", code, GIVEN | {"bias": BIAS.astype(dtype)}, PRODUCT + BIAS)

case("to half, with ReLU", MULTIPLY, GIVEN, np.maximum(PRODUCT, 0).astype(np.float16), mode="F322F16", relu=1)
case(
    "to L1",
    f"{MULTIPLY}\ncopy_matrix_cc_to_cbuf(l1, cc, 0, 16, 16, 16, 16, 0, F322F16, 0, false, false);",
    GIVEN,
    PRODUCT.astype(np.float16),
    out="copy_cbuf_to_gm(z, l1, 0, 1, 16, 0, 0);",
)

A8, B8 = small(16, 32, dtype=np.int8), small(32, 16, dtype=np.int8)
GIVEN8, PRODUCT8 = {"a": A8, "b": B8.T}, A8.astype(np.int32) @ B8
MULTIPLY8 = MULTIPLY.replace("16, 16, 16", "16, 32, 16")
SCALES = 2 ** np.arange(-8, 8, dtype=np.float32)
case(
    "one scale",
    f"{MULTIPLY8} set_quant_pre(0x3f000000);",
    GIVEN8,
    (PRODUCT8 / 2).astype(np.float16),
    "int8_t, int",
    "DEQF16",
)
case(
    "a scale for each column",
    f"{MULTIPLY8} copy_gm_to_cbuf(l1, s, 0, 1, 4, 0, 0, PAD_NONE);\n"
    "set_fpc(2 << 8); copy_cbuf_to_fbuf(AT(__fbuf__, void, (get_fpc() >> 8) * 128), l1, 1, 1, 0, 0);",
    GIVEN8 | {"s": SCALES.view(np.uint32).astype(np.uint64)},
    (PRODUCT8 * SCALES).astype(np.float16),
    "int8_t, int",
    "VDEQF16",
)

# Each pair of kept values comes from places 0 and 2 of its four.
SPARSE, WIDE = np.zeros((64, 16), np.int8), small(16, 64, dtype=np.int8)
SPARSE[::2] = B8
case(
    "sparse",
    "load_gm_to_ca(ca, a, 0, 2, 1, 0, 0, inc); copy_gm_to_cbuf(l1, b, 0, 1, 16, 0, 0, PAD_NONE); "
    "copy_gm_to_cbuf(l1b, index, 0, 1, 4, 0, 0, PAD_NONE);\n"
    "load_cbuf_to_cb_sp(cb, AT(__cbuf__, T, 8192ull << 32), 0, 1);\n"
    "mad_sp(cc, ca, cb, 16, 64, 16, 0, false, true);",
    {"a": fractals(WIDE, 32), "b": B8.T, "index": np.full(128, 0b01000100, np.uint8)},
    WIDE.astype(np.int32) @ SPARSE,
    "int8_t, int",
)

B4 = small(64, 64, dtype=np.int8)
MAD4 = "\nmad_s4(cc, ca, cb, 16, 64, %d, 0, false, false, true);"
for name, code in {
    "from GM": f"load_gm_to_ca_s4(ca, a, {ONE}, inc); load_gm_to_cb_s4(cb, b, {ONE}, inc);",
    "from L1": f"{TO_L1}load_cbuf_to_ca_s4(ca, l1, {ONE}, 0, inc); load_cbuf_to_cb_s4(cb, l1b, {ONE}, 0, inc);",
}.items():
    given = {"a": nibbles(WIDE), "b": nibbles(B4[:, :16].T.copy())}
    case(f"four bits {name}", code + MAD4 % 16, given, WIDE.astype(np.int32) @ B4[:, :16], "uint8_t, int")
case(
    "four bits transposed",
    f"load_gm_to_cbuf(l1, a, {ONE}, inc); load_gm_to_cbuf(l1b, b, 0, 4, 1, 0, 0, inc);\nset_fmatrix(1 << 16 | 16); "
    f"img2colv2_cbuf_to_ca_s4(ca, l1, {WINDOW.replace('16', '64', 1)}, false, 64); "
    "load_cbuf_to_cb_transpose_s4(cb, l1b, 0, 1, 1, 0, inc, 0);" + MAD4 % 64,
    {"a": nibbles(WIDE), "b": nibbles(B4)},
    WIDE.astype(np.int32) @ B4,
    "uint8_t, int",
)

for suffix, dtype in {"b8": np.int8, "b16": np.float16, "b32s": np.float32}.items():
    columns = 32 // np.dtype(dtype).itemsize
    matrix = small(4, 3 * columns, dtype=dtype)
    code = f"copy_gm_to_cbuf_multi_nd2nz_{suffix}(l1, a, 0, 1, 4, {2 * columns}, 0, {3 * columns}, 4, 1, 0);"
    case(
        f"to fractals {suffix}",
        code,
        {"a": matrix},
        fractals(matrix, columns)[:2],
        out="copy_cbuf_to_gm(z, l1, 0, 1, 8, 0, 0);",
    )

# Each of these is the bit pattern of 2 as a half.
TWOS = {"": "half(2)", "_h": "half(2)", "_ui": "0x40004000u", "_bf16": "bfloat16_t(2)"}
for suffix, two in TWOS.items():
    fill, twos = f"create_%s_matrix{suffix}(%s, 1 << 16 | 1, {two});", np.full((16, 16), 2, np.float32)
    case(
        f"fill L1{suffix}",
        fill % ("cbuf", "l1"),
        {},
        twos[0].astype(np.float16),
        out="copy_cbuf_to_gm(z, l1, 0, 1, 1, 0, 0);",
    )
    case(f"fill L0A{suffix}", f"{fill % ('ca', 'ca')}{LOAD_B}\n{MAD}", GIVEN, twos @ B)
    case(f"fill L0B{suffix}", f"{fill % ('cb', 'cb')}{LOAD_A}\n{MAD}", GIVEN, A @ twos)
