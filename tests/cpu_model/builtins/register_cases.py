"""3510's builtins on registers and masks."""

import ml_dtypes
import numpy as np

from tests.cpu_model.builtins.harness import Case

random = np.random.default_rng(2)
CASES = {}
X, Y = random.uniform(-4, 4, (2, 64)).astype(np.float32)
I, J = random.integers(-(2**31), 2**31, (2, 64)).astype(np.int32)  # noqa: E741
U, W = I.view(np.uint32), J.view(np.uint32)
BITS = random.integers(0, 2, 256).astype(bool)
ON = BITS[::4]
STORE = {
    "z": "vsts(c, z, 0, NORM_B8, all);",
    "second": "vsts(d, second, 0, NORM_B8, all);",
    "mask": "psts(p, mask, 0, NORM);",
}


def packed(bits, size=1):
    """A lane has as many bits of a mask as it has bytes, and the first counts."""
    spread = np.zeros(256, bool)
    spread[: len(bits) * size : size] = bits
    return np.packbits(spread, bitorder="little")


def vector(array):
    name = {"f": "f", "i": "s", "u": "u"}[array.dtype.kind]
    return f"vector_{name}{array.itemsize * 8}"


def case(code, z=None, x=X, y=Y, stores=True, **more):
    """Registers a and b hold x and y, c and d start as y's bytes, and m holds BITS. They end in z, second and mask."""
    expected = more if z is None else {"z": z, **more}
    result = vector(x if z is None else z)
    start = (
        f"{vector(x)} a; {vector(y)} b; {result} c, d; vector_bool all = pset_b8(PAT_ALL), m, p; vector_align held;"
        "plds(m, bits, 0, NORM); vlds(a, x, 0, NORM); vlds(b, y, 0, NORM); vlds(c, y, 0, NORM);"
    )
    end = "".join(STORE[name] for name in expected) if stores else ""
    tolerance = 1e-5 if result == "vector_f32" else 0
    CASES[code] = Case(f"{start}\n{code};\n{end}", {"x": x, "y": y, "bits": packed(BITS)}, expected, False, tolerance)


def masked(values, otherwise=0):
    return np.where(ON, values, otherwise).astype(values.dtype)


POSITIVE = np.abs(X)
for name, result in {"vabs": np.abs(X), "vneg": -X, "vrelu": np.maximum(X, 0), "vexp": np.exp(X)}.items():
    case(f"{name}(c, a, m, MODE_ZEROING)", masked(result))
case("vln(c, a, m, MODE_ZEROING)", masked(np.log(POSITIVE)), POSITIVE)
case("vsqrt(c, a, m, MODE_MERGING)", masked(np.sqrt(POSITIVE), Y), POSITIVE)
case("vnot(c, a, m, MODE_ZEROING)", masked(~I), I, J)
for name, function in {"add": np.add, "mul": np.multiply, "max": np.maximum, "min": np.minimum}.items():
    case(f"v{name}(c, a, b, m, MODE_ZEROING)", masked(function(X, Y)))
    case(f"v{name}s(c, a, 2, m, MODE_ZEROING)", masked(function(X, 2)))
for call, result in {
    "vsub(c, a, b": X - Y,
    "vdiv(c, a, b": X / Y,
    "vabsdif(c, a, b": np.abs(X - Y),
    "vlrelu(c, a, 0.5f": np.where(X > 0, X, X / 2),
    "vprelu(c, a, b": np.where(X > 0, X, X * Y),
    "vmula(c, a, a": (X.astype(float) * X + Y).astype(np.float32),
    "vaxpy(c, a, 2.f": 2 * X + Y,
    "vmadd(c, b, a": (Y.astype(float) * Y + X).astype(np.float32),
    "vdup(c, 3.f": np.full_like(X, 3),
}.items():
    case(f"{call}, m, MODE_ZEROING)", masked(result))
for name, result in {"and": I & J, "or": I | J, "xor": I ^ J}.items():
    case(f"v{name}(c, a, b, m, MODE_ZEROING)", masked(result), I, J)
for name, function in {"shl": np.left_shift, "shr": np.right_shift}.items():
    case(f"v{name}(c, a, b, m, MODE_ZEROING)", masked(function(U, W & 15)), U, J & 15)
    case(f"v{name}s(c, a, 3, m, MODE_ZEROING)", masked(function(U, 3)), U)
case("vexpdif(c, a, b, m, PART_EVEN)", masked(np.exp(X - Y)))

WIDE = U.astype(np.int64)
for call, total in {
    "vaddc(p, c, a, b": WIDE + W,
    "vaddcs(p, c, a, b, m": WIDE + W + ON,
    "vsubc(p, c, a, b": WIDE + ~W + 1,
    "vsubcs(p, c, a, b, m": WIDE + ~W + ON,
}.items():
    case(f"{call}, all)", total.astype(np.uint32), U, W, mask=packed(total >> 32, 4))
PRODUCT = I.astype(np.int64) * J
case("vmull(c, d, a, b, all)", PRODUCT.astype(np.int32), I, J, second=(PRODUCT >> 32).astype(np.int32))

for name, function in zip(
    ["lt", "gt", "eq", "le", "ge", "ne"],
    [np.less, np.greater, np.equal, np.less_equal, np.greater_equal, np.not_equal],
    strict=True,
):
    case(f"vcmp_{name}(p, a, b, m)", None, I & 3, J & 3, mask=packed(function(I & 3, J & 3) & ON, 4))
    case(f"vcmps_{name}(p, a, 1, m)", None, I & 3, mask=packed(function(I & 3, 1) & ON, 4))


def first(values, dtype=np.int32):
    return np.pad(np.array(values, dtype).ravel(), (0, 64 - np.size(values)))


SMALL = I >> 8
case("vcadd(c, a, m, MODE_ZEROING)", first(SMALL[ON].sum()), SMALL)
case("vcgadd(c, a, all, MODE_ZEROING)", first(SMALL.reshape(8, 8).sum(1)), SMALL)
case("vcpadd(c, a, all, MODE_ZEROING)", first(X[::2] + X[1::2], np.float32))
for name, best, place in (("max", np.max, np.argmax), ("min", np.min, np.argmin)):
    case(f"vc{name}(c, a, all, MODE_ZEROING)", first([best(I), place(I)]), I)
    case(f"vcg{name}(c, a, all, MODE_ZEROING)", first(best(I.reshape(8, 8), 1)), I)


def odd_halves(values):
    return np.stack([np.zeros(64), values], 1).astype(np.float16).ravel()


NIBBLES = random.integers(-8, 8, 128).astype(np.int8)
IN_FOURS = np.zeros(256, np.uint8)
IN_FOURS[::4] = NIBBLES[::2] & 15 | NIBBLES[1::2] << 4
case("vcvt(c, a, all, ROUND_F, RS_ENABLE, MODE_ZEROING)", np.floor(X).astype(np.int32))
case("vcvt(c, a, all, ROUND_R, RS_ENABLE, PART_ODD, MODE_ZEROING)", odd_halves(X))
case("vmulscvt(c, a, 2.f, all, PART_ODD)", odd_halves(2 * np.round(X)), np.round(X))
case(
    "vcvt_f162s4((vector_s4x2&)c, a, all, ROUND_R, RS_ENABLE, PART_P0, MODE_ZEROING)",
    IN_FOURS,
    NIBBLES.astype(np.float16),
)
case("vcvt_s42f16(c, (vector_s4x2&)a, all, PART_P0, MODE_ZEROING)", NIBBLES.astype(np.float16), IN_FOURS)
case("vtrc(c, a, ROUND_C, m, MODE_ZEROING)", masked(np.ceil(X)))

PLACES = random.permutation(64).astype(np.uint32)
SHORTS = U.view(np.uint16)
MIXED, BOTH = np.stack([X, Y], 1).ravel(), np.concatenate([X, Y])
case("vbr(c, 3)", np.full_like(X, 3))
case("vdup(c, a, all, POS_HIGHEST, MODE_ZEROING)", np.full_like(X, X[-1]))
case("vmov(c, a, m, MODE_MERGING)", masked(X, Y))
case("vsel(c, b, a, m)", masked(Y, X))
case("vselr(c, a, b)", X[PLACES], y=PLACES)
case("vci(c, 5, INC_ORDER)", np.arange(5, 69, dtype=np.int32))
case("vunpack(c, a, HIGHER)", SHORTS[64:].astype(np.uint32), SHORTS)
case("vpack(c, a, LOWER)", np.pad(U.astype(np.uint16), (0, 64)), U)
case("vintlv(c, d, a, b)", MIXED[:64], second=MIXED[64:])
case("vdintlv(c, d, a, b)", BOTH[::2], second=BOTH[1::2])
case("vusqz(c, m)", (np.cumsum(ON) - ON).astype(np.int32))
case("vsqz(c, a, m, MODE_NO_STORED)", first(I[ON]), I)

LANES = np.arange(256)
for size in (1, 2, 4):
    bits, lanes = 8 * size, BITS.reshape(-1, size)
    case(f"p = pset_b{bits}(PAT_M3)", mask=packed(LANES[: 256 // size] % 3 == 0, size))
    case(f"p = pge_b{bits}(PAT_VL8)", mask=packed([1] * 8, size))
    case(
        f"uint32_t n = {256 // size + 5}; plt_b{bits}(n, POST_UPDATE); p = plt_b{bits}(n, POST_UPDATE)",
        mask=packed([1] * 5, size),
    )
    case(f"vector_bool q; pintlv_b{bits}(p, q, m, all)", mask=packed(np.stack([lanes, lanes | True], 1).ravel()[:256]))
    case(f"vector_bool q; pdintlv_b{bits}(q, p, m, all)", mask=packed(np.r_[lanes[1::2].ravel(), [1] * 128]))
for size in (2, 4):
    case(f"set_vector_mask(0, 5); p = movp_b{8 * size}()", mask=packed([1, 0, 1], size))
THIRDS = LANES % 3 == 0
for call, result in {
    "pand(p, m, p, all)": BITS & THIRDS,
    "por(p, m, p, all)": BITS | THIRDS,
    "pxor(p, m, p, all)": BITS ^ THIRDS,
    "pnot(p, m, p)": ~BITS & THIRDS,
    "pmov(p, m)": BITS,
    "psel(p, m, all, p)": BITS | ~THIRDS,
    "ppack(p, m, LOWER)": BITS[::2],
    "punpack(p, m, HIGHER)": np.stack([BITS[128:], LANES[:128] < 0], 1).ravel(),
}.items():
    case(f"p = pset_b8(PAT_M3); {call}", mask=packed(result))

ROWS = BOTH.reshape(16, 8)
case("vlds(c, x, 3, BRC_B32)", np.full_like(X, X[3]))
case("vlds(c, d, x, 0, DINTLV_B32)", X, MIXED, second=Y)
case("vlds(c, x, 0, E2B_B32)", np.repeat(X[:8], 8))
case("vlds(c, x, 0, UNPK_B16)", SHORTS[:64].astype(np.uint32), SHORTS)
case("vlds(c, x, 64, NORM, POST_UPDATE); vlds(c, x, 64, NORM, POST_UPDATE)", Y, BOTH)
case("vsldb(c, x, 2 << 16, all)", ROWS[::2].ravel(), BOTH)
case("vgatherb(c, x, b, all)", ROWS[7::-1].ravel(), BOTH, first(np.arange(224, -1, -32), np.uint32))
case("vgather2(c, x, b, m)", masked(X[PLACES]), y=PLACES)
case("vldas(held, x + 3); vldus(c, held, x + 3)", BOTH[3:67], BOTH)
case("vsts(a, z, 0, NORM_B32, m)", masked(X), stores=False)
case("vsts(a, b, z, 0, INTLV_B32, all)", MIXED, stores=False)
case("vsts(a, z, 0, PK_B32, all)", U.astype(np.uint16), U, stores=False)
case("vsstb(a, z, 2 << 16, all)", np.pad(ROWS[:8], ((0, 0), (0, 8))), stores=False)
case("vscatter(a, z, b, all)", X[np.argsort(PLACES)], y=PLACES, stores=False)
UNALIGNED = "vstus(held, 3, a, z, POST_UPDATE); vstus(held, 9, b, z, POST_UPDATE); vstas(held, z, 0, POST_UPDATE)"
case(UNALIGNED, first(np.r_[X[:3], Y[:9]], np.float32), stores=False)
case(
    "sprclr(SPR_AR); vsqz(c, a, m, MODE_STORED); vstur(held, c, z, POST_UPDATE); vstar(held, z);\n*second = get_ar()",
    first(I[ON]),
    I,
    stores=False,
    second=np.array([4 * ON.sum()]),
)
case(
    "pstu(held, m, z); pstu(held, all, z); vstas(held, z, 0, POST_UPDATE)",
    packed(np.r_[ON, [1] * 64]).view(np.uint32),
    stores=False,
)
case(
    "vsts(a, z, 0, NORM_B32, all); mem_bar(VST_VLD); vlds(c, z, 0, NORM); vsts(c, second, 0, NORM_B32, all)",
    X,
    stores=False,
    second=X,
)

COUNTS = np.bincount(U.view(np.uint8)[BITS], minlength=256).astype(np.uint16)
case("dhistv2(c, a, m, Bin_N0)", SHORTS + COUNTS[:128], U.view(np.uint8), SHORTS)
case("chistv2(c, a, m, Bin_N1)", SHORTS + np.cumsum(COUNTS, dtype=np.uint16)[128:], U.view(np.uint8), SHORTS)

for size, words in ((2, SHORTS), (4, U)):
    part = np.unpackbits(words.view(np.uint8), bitorder="little").reshape(8 * size, -1)[3]
    case(f"movvp(p, a, 3); /* {size} */", x=words, mask=np.packbits(np.repeat(part, size), bitorder="little"))
case("vgather2_bc(c, x, b, m)", masked(I[PLACES]), I, PLACES)
NIBBLES = (np.stack([U & 15, U >> 4 & 15], 1).astype(np.int8).ravel() ^ 8) - 8
FOURS = "(vector_s4x2&)%s"
case(f"vcvt_s42s16(c, {FOURS % 'a'}, all, PART_P0, MODE_ZEROING)", NIBBLES.astype(np.int16), U)
case(
    f"vcvt_s42bf16((vector_bf16&)c, {FOURS % 'a'}, all, PART_P0, MODE_ZEROING)",
    NIBBLES.astype(ml_dtypes.bfloat16).view(np.uint16),
    U,
)
case(f"vcvt_s162s4({FOURS % 'c'}, a, all, RS_ENABLE, PART_P0, MODE_ZEROING)", U & 255, NIBBLES.astype(np.int16))
case("vsts(a, z, 0, NORM_B32, all); asc_dump_reg<float>(a, 1, 4); cpu_model_dump_register(a, 1, 4, x)", X, stores=False)

# Address registers. The last stride belongs to the innermost loop.
GRID = np.arange(6 * 64, dtype=np.int32).reshape(2, 3, 64)
LOOPS = "for (uint16_t i = 0; i < 2; ++i) for (uint16_t j = 0; j < 3; ++j)"
case(
    f"{LOOPS} {{ vld(c, x, vag_b32(192, 64), NORM); vst(c, z, vag_b16(128, 256), NORM_B32, all); }}",
    GRID.transpose(1, 0, 2),
    GRID,
    stores=False,
)
case(
    f"auto at = [] {{ return vag_b8(256); }}; {LOOPS}"
    " { vld(c, x, at(), NORM); vst(c, z + 192 * i, at(), NORM_B32, all); }",
    GRID[[0, 0]],
    GRID,
    stores=False,
)
case(
    "for (uint16_t i = 0; i < 3; ++i) { pld(p, x, vag_b8(64), NORM); pst(p, z, vag_b8(32), NORM); }",
    I.reshape(8, 8)[:6:2],
    I,
    stores=False,
)
case(
    "vector_align in; vector_address to; for (uint16_t i = 0; i < 3; ++i) { auto at = vag_b32(7); to = vag_b32(5);"
    "vlda(in, x + 1, at); vldu(c, in, at, x + 1, 0); vstu(held, to, c, z, POST_UPDATE); } vsta(held, z, to)",
    first(I[1:22].reshape(3, 7)[:, :5].ravel()),
    np.r_[I, I],
    stores=False,
)

# HiFloat8: codes with each prefix, and values that lie between codes or past the largest.
CODES = {0: 0, 1: 2**-22, 7: 2**-16, 8: 1, 0x0F: 1.875, 0x10: 2, 0x18: 0.5, 0x28: 8, 0x3F: 1.875 / 8, 0x43: 28}
CODES |= {0x5C: 2**-7, 0x60: 256, 0x6E: 2**15, 0x7E: 2**-15, 0x88: -1, 0x6F: np.inf}
BETWEEN = {1.0625: 0x09, 1.06: 8, 2**-23: 1, -(2**-24): 0, 40959: 0x6E, 40960: 0x6F, -30: 0xC4}
case(
    "vcvt(c, (vector_hif8&)a, all, PART_P0, MODE_ZEROING)",
    first(list(CODES.values()), np.float32),
    first(list(CODES), np.uint32),
)
case(
    "set_ctrl(0); vcvt((vector_hif8&)c, a, all, ROUND_A, RS_DISABLE, PART_P0, MODE_ZEROING)",
    first([*CODES, *BETWEEN.values()], np.uint32),
    first([*CODES.values(), *BETWEEN], np.float32),
)

# The worked outputs of Div's page, and results that are subnormal.
TINY = np.array([[0x3F800000, 0x0014440B, 0x00800000], [0x8036A794, 0x0053E3CF, 0x40800000]], np.uint32)
LEFT, RIGHT = (np.resize(row, 64).view(np.float32) for row in TINY)
case("vdiv(c, a, b, all, MODE_ZEROING)", np.resize(np.float32([-np.inf, np.nan, 0]), 64), LEFT, RIGHT)
case("vexp(c, a, all, MODE_ZEROING)", np.zeros(128, np.float16), np.full(128, -10, np.float16))
case("vector_f32 unset; vadd(c, a, unset, all, MODE_ZEROING)", np.full_like(X, np.nan))
