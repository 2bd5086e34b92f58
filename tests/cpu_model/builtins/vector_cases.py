"""Vector builtins of 2201."""

import operator

import ml_dtypes
import numpy as np

from tests.cpu_model.builtins.harness import Case

random = np.random.default_rng(0)
F16, F32, BF16 = np.float16, np.float32, ml_dtypes.bfloat16
X, Y, OLD = (random.integers(-40, 40, 128).astype(F32) / 4 + F32(0.125) for _ in range(3))
POSITIVE = np.abs(X)
BITS, MORE_BITS = (random.integers(0, 1 << 15, 256).astype(np.int16) for _ in range(2))
UNARY, BINARY = "2, 1, 1, 8, 8", "2, 1, 1, 1, 8, 8, 8"
CASES = {}


def relu(values):
    return np.maximum(values, 0)


def packed(flags):
    return np.packbits(flags, bitorder="little")


def nibbles(values):
    low = values.astype(np.int8).view(np.uint8) & 15
    return low[::2] | low[1::2] << 4


for name, function in {"vabs": np.abs, "vrelu": relu, "vexp": np.exp, "vcopy": np.copy}.items():
    CASES[name] = Case(f"{name}(z, x, {UNARY});", {"x": X}, {"z": function(X)}, tolerance=1e-6)
for name, function in {"vln": np.log, "vsqrt": np.sqrt}.items():
    CASES[name] = Case(f"{name}(z, x, {UNARY});", {"x": POSITIVE}, {"z": function(POSITIVE)}, tolerance=1e-6)
for name, result in {"vrec": 1 / POSITIVE, "vrsqrt": POSITIVE**-0.5}.items():
    CASES[name] = Case(f"{name}(z, x, {UNARY});", {"x": POSITIVE}, {"z": result}, tolerance=2**-8)
CASES["vnot"] = Case(f"vnot(z, x, {UNARY});", {"x": BITS}, {"z": ~BITS})

for name, result in {
    "vadd": X + Y,
    "vsub": X - Y,
    "vmul": X * Y,
    "vdiv": X / Y,
    "vmax": np.maximum(X, Y),
    "vmin": np.minimum(X, Y),
    "vmla": X * Y + OLD,
    "vmadd": X * OLD + Y,
    "vmaddrelu": relu(X * OLD + Y),
    "vaddrelu": relu(X + Y),
    "vsubrelu": relu(X - Y),
}.items():
    CASES[name] = Case(f"{name}(z, x, y, {BINARY});", {"x": X, "y": Y, "z": OLD}, {"z": result})
for name, result in {"vand": BITS & MORE_BITS, "vor": BITS | MORE_BITS}.items():
    CASES[name] = Case(f"{name}(z, x, y, {BINARY});", {"x": BITS, "y": MORE_BITS}, {"z": result})

for name, result in {
    "vadds": X + 3,
    "vmuls": X * 3,
    "vmaxs": np.maximum(X, 3),
    "vmins": np.minimum(X, 3),
    "vlrelu": np.where(X < 0, X * 3, X),
    "vaxpy": X * 3 + OLD,
}.items():
    CASES[name] = Case(f"{name}(z, x, 3, {UNARY});", {"x": X, "z": OLD}, {"z": result})
CASES["vshl"] = Case(f"vshl(z, x, 3, {UNARY});", {"x": BITS >> 4}, {"z": BITS >> 4 << 3})
CASES["vshr"] = Case(f"vshr(z, x, 3, {UNARY}, false);", {"x": -BITS}, {"z": -BITS >> 3})
CASES["vshr rounds"] = Case(f"vshr(z, x, 3, {UNARY}, true);", {"x": -BITS}, {"z": (-BITS + 4) >> 3})
CASES["vector_dup"] = Case("vector_dup(z, 1.5f, 2, 1, 1, 8, 0);", {}, {"z": np.full(256, 1.5, F16)})

CASES["strides"] = Case(
    "set_vector_mask(0, 0xffff); vadd(z, x, y, 2, 2, 1, 3, 4, 2, 5);",
    {"x": X, "y": Y, "z": OLD},
    {"z": OLD.copy()},
)
CASES["strides"].expected["z"].reshape(16, 8)[[0, 2, 4, 6]] = X.reshape(16, 8)[:4] + Y.reshape(16, 8)[[0, 3, 5, 8]]
CASES["a mask that counts"] = Case(
    f"set_mask_count(); set_vector_mask(0, 70); vabs(z, x, 0, 1, 1, 8, 8); set_mask_norm(); vabs(w, x, {UNARY});",
    {"x": X},
    {
        "z": np.where(np.arange(128) < 70, POSITIVE, 0),
        "w": np.where(np.isin(np.arange(128) % 64, [1, 2, 6]), POSITIVE, 0),
    },
)

CASES["vcopy counts each repeat"] = Case(
    "set_mask_count(); set_vector_mask(0, 80); vcopy(z, x, 3, 3, 1, 1, 0);",
    {"x": X},
    {"z": np.repeat(X[:80].reshape(10, 8), 3, axis=0)},
)

WHOLE, MORE_WHOLE = (random.integers(-90, 90, 128).astype(F16) for _ in range(2))
for name, function in {"vaddreluconv": np.add, "vsubreluconv": np.subtract}.items():
    as_bytes = np.clip(function(WHOLE, MORE_WHOLE), 0, 127).astype(np.int8)
    code = f"{name}_%s(z, x, y, %d, 1, 1, 1, 4, 8, 8, false);"
    CASES[f"{name}_f322f16"] = Case(code % ("f322f16", 2), {"x": X, "y": Y}, {"z": relu(function(X, Y)).astype(F16)})
    for suffix, dtype in {"f162s8": F16, "s162s8": np.int16}.items():
        given = {"x": WHOLE.astype(dtype), "y": MORE_WHOLE.astype(dtype)}
        CASES[f"{name}_{suffix}"] = Case(code % (suffix, 1), given, {"z": as_bytes})
for suffix, dtype in {"s8": np.int8, "u8": np.uint8}.items():
    product = np.clip(WHOLE * 2, np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)
    code = f"vmulconv_f162{suffix}(z, x, y, 1, 1, 1, 1, 4, 8, 8);"
    CASES[f"vmulconv_f162{suffix}"] = Case(code, {"x": WHOLE, "y": np.full(128, 2, F16)}, {"z": product})

DTYPES = {"f16": F16, "f32": F32, "bf16": BF16, "u8": np.uint8, "s4": np.int8}
DTYPES |= {f"s{bits}": np.dtype(f"int{bits}").type for bits in (8, 16, 32, 64)}
ROUNDINGS = {"": np.rint, "r": np.rint, "f": np.floor, "c": np.ceil, "z": np.trunc}
ROUNDINGS |= {
    "a": lambda x: np.trunc(x + np.copysign(0.5, x)),
    "o": lambda x: np.where(x % 1, np.floor(x / 2) * 2 + 1, x),
}
# From here on, neighbouring values of the type are four apart.
COARSE = {"f16": 2**12, "bf16": 2**9, "f32": 2**25}


def conversion(source, target, letter):
    count = 256 // max(np.dtype(DTYPES[name]).itemsize for name in (source, target))
    steps = np.resize(np.arange(-24, 25), count).astype(np.float64)
    if source[0] in "fb" and (target[0] in "su" or source == target):
        values = (np.abs(steps) if target == "u8" else steps) / 4
        results = ROUNDINGS[letter](values)
    elif target in COARSE and np.dtype(DTYPES[source]).itemsize >= np.dtype(DTYPES[target]).itemsize:
        values = np.copysign(COARSE[target] + np.abs(steps), steps)
        results = ROUNDINGS[letter](values / 4) * 4
    else:
        values = results = steps % 8 - 4 * (source != "u8")
    given, wanted = (nibbles(v) if n == "s4" else v.astype(DTYPES[n]) for n, v in ((source, values), (target, results)))
    return Case(f"vconv_{source}2{target}{letter}(z, x, 1, 1, 1, 8, 8);", {"x": given}, {"z": wanted})


for pairs, letters in {
    "bf16-f32 f16-f32 s16-f32 s32-s16 s32-s64 s64-s32 s4-f16 s8-f16 u8-f16": [""],
    "bf16-s32 f16-s16 f16-s32 f32-bf16 f32-f32 f32-s16 f32-s32 f32-s64 s64-f32": "rafcz",
    "f16-s4 f16-s8 f16-u8 f32-f16 s16-f16 s32-f32": ["", *"rafcz"],
    "f32-f16": "o",
}.items():
    CASES |= {f"vconv {pair} {one}": conversion(*pair.split("-"), one) for pair in pairs.split() for one in letters}

INTEGERS = X.astype(np.int32)
CASES["vconv_deq"] = Case(
    "set_deqscale(half(0.25)); vconv_deq(z, x, 2, 1, 1, 4, 8);", {"x": INTEGERS}, {"z": (INTEGERS / 4).astype(F16)}
)
SCALES = np.arange(1, 17, dtype=F32)
TABLE = SCALES.view(np.uint32).astype(np.uint64) | np.uint64(5 << 37 | 1 << 46)
for prefix, setting, scale in (("", "table[1]", 2), ("v", "uint64_t(table) / 32", SCALES)):
    rows = np.clip(WHOLE.astype(F32).reshape(8, 16) * scale + 5, -128, 127).astype(np.int8)
    for letter, halves in (("l", (rows, 0 * rows)), ("h", (0 * rows, rows))):
        code = f"set_deqscale({setting}); vconv_{prefix}deqs162b8{letter}(z, x, 1, 1, 1, 8, 8);"
        CASES[f"{prefix}deq {letter}"] = Case(
            code, {"x": WHOLE.astype(np.int16), "table": TABLE}, {"z": np.hstack(halves)}
        )

NEAR = np.where(np.arange(128) % 3, Y, X)
for name in ("lt", "gt", "eq", "le", "ge", "ne"):
    holds, given = getattr(operator, name), {"x": X, "y": NEAR}
    CASES[f"vcmpv_{name}"] = Case(f"vcmpv_{name}(z, x, y, {BINARY});", given, {"z": packed(holds(X, NEAR))})
    CASES[f"vcmpvs_{name}"] = Case(f"vcmpvs_{name}(z, x, {X[0]}, {UNARY});", given, {"z": packed(holds(X, X[0]))})
    code = f"vcmp_{name}(x, y, 1, 1, 1, 1, 8, 8, 8);\nget_cmpmask(z);"
    CASES[f"vcmp_{name}"] = Case(code, given, {"z": packed(holds(X, NEAR)[:64])})

CHOICES = random.random(128) < 0.5
for mode, code, result in (
    (0, f"set_cmpmask(c);\nvsel(z, x, y, {BINARY});", np.where(np.tile(CHOICES[:64], 2), X, Y)),
    (1, f"set_cmpmask(y);\nvsel(z, x, c, {BINARY}, 1);", np.where(CHOICES, X, Y[0])),
    (
        2,
        f"*(__ubuf__ uint64_t*)z = uint64_t(c);\nset_cmpmask(z);\nvsel(z, x, y, {BINARY}, 2);",
        np.where(CHOICES, X, Y),
    ),
):
    CASES[f"vsel {mode}"] = Case(code, {"x": X, "y": Y, "c": packed(CHOICES)}, {"z": result})

for name, function in {"add": np.sum, "max": np.max, "min": np.min}.items():
    CASES[f"vcg{name}"] = Case(f"vcg{name}(z, x, 2, 1, 1, 8);", {"x": X}, {"z": function(X.reshape(16, 8), axis=1)})
CASES["vcpadd"] = Case("vcpadd(z, x, 2, 1, 1, 8);", {"x": X}, {"z": X[::2] + X[1::2]})
CASES["vcadd"] = Case("vcadd(z, x, 2, 1, 1, 8, 0);", {"x": X}, {"z": X.reshape(2, 64).sum(axis=1)})
CASES["get_acc_val"] = Case(
    "vcadd(x, x, 2, 1, 1, 8, 1);\n*z = get_acc_val();", {"x": X}, {"z": X.sum(keepdims=True).view(np.uint32)}
)
for name, where in {"vcmax": np.argmax, "vcmin": np.argmin}.items():
    each = np.array([[row[where(row)].view(np.uint32), where(row)] for row in X.reshape(2, 64)], np.uint32)
    overall = np.array([X[where(X)].view(np.uint32), where(X)], np.uint32).view(np.uint64)
    code = f"{name}((__ubuf__ float*)z, x, 2, 1, 1, 8, VALUE_INDEX);\n*all = get_max_min_cnt();"
    CASES[name] = Case(code, {"x": X}, {"z": each, "all": overall})

SQUARE = BITS.view(np.uint16).reshape(16, 16)
CASES["vbrcb"] = Case("vbrcb(z, x, 1, 8, 2);", {"x": SQUARE[0]}, {"z": np.repeat(SQUARE[0], 16)})
CASES["vtranspose"] = Case("vtranspose(z, x);", {"x": SQUARE}, {"z": SQUARE.T})
LISTS = """uint64_t to[16], from[16];
for (int i = 0; i < 16; ++i) to[i] = uint64_t(z) + 32 * i, from[i] = uint64_t(x) + 32 * i;
set_va_reg_sb(VA0, to), set_va_reg_sb(VA1, to + 8), set_va_reg_sb(VA2, from), set_va_reg_sb(VA3, from + 8);
"""
BYTES = SQUARE.view(np.uint8)
CASES["b16 lists"] = Case(LISTS + "scatter_vnchwconv_b16(VA0, VA2, 1, 0, 0);", {"x": SQUARE}, {"z": SQUARE.T})
CASES["b32 lists"] = Case(LISTS + "scatter_vnchwconv_b32(VA0, VA2, 1, 0, 0);", {"x": X}, {"z": X.reshape(16, 8).T})
CASES["lists in UB"] = Case(
    "vld_va_reg(VA0, at, L128), vld_va_reg(VA1, at, H128);"
    "vld_va_reg(VA2, at + 16, L128), vld_va_reg(VA3, at + 16, H128);"
    "scatter_vnchwconv_b16(VA0, VA2, 1, 0, 0);",
    {"x": SQUARE, "at": 32 * np.arange(32, dtype=np.uint64)},
    {"z": SQUARE.T},
)
CASES["b8 lists"] = Case(
    LISTS + "scatter_vnchwconv_b8(VA0, VA2, 1, 0, 0, true, false);",
    {"x": BYTES},
    {"z": np.hstack([0 * BYTES[:, :16], BYTES[:, :16].T])},
)

ORDER = random.permutation(128).astype(np.uint32)
CASES["vgather"] = Case("vgather(z, at, uint64_t(x), 8, 2);", {"x": X, "at": 4 * ORDER}, {"z": X[ORDER]})
BLOCKS = random.permutation(16).astype(np.uint32)
CASES["vgatherb"] = Case(
    "vgatherb(z, at, uint64_t(x), 8, 1, 2);", {"x": X, "at": 32 * BLOCKS}, {"z": X.reshape(16, 8)[BLOCKS]}
)
for pattern, kept in {0: X[:64][CHOICES[:64]], 2: X[1:64:2], 5: X[2:64:4], 7: X[:64]}.items():
    CASES[f"vreducev2 {pattern}"] = Case(
        f"vreducev2(z, x, c, 2, 1, {pattern}, 0, 0); *n = get_rsvd_cnt();",
        {"x": X, "c": packed(CHOICES)},
        {"z": np.tile(kept, 2), "n": np.array([2 * len(kept)])},
    )


def scored(scores, indices):
    order = np.argsort(-scores, kind="stable")
    return np.stack([scores[order].view(np.uint32), indices[order]], axis=1).ravel()


RUNS = np.concatenate([scored(X[at : at + 32], ORDER[at : at + 32]) for at in range(0, 128, 32)])
FOUR_LISTS = "__ubuf__ uint32_t* lists[] = {x, x + 64, x + 128, x + 192}; vmrgsort4((__ubuf__ float*)z, lists, "
CASES["vbitsort"] = Case("vbitsort((__ubuf__ float*)z, x, at, 4);", {"x": X, "at": ORDER}, {"z": RUNS})
CASES["vmrgsort4"] = Case(FOUR_LISTS + "0x20002000200020, 0xf01);", {"x": RUNS}, {"z": scored(X, ORDER)})
TWO_LISTS = np.concatenate([scored(np.arange(32, dtype=F32) * step, ORDER[:32]) for step in (1, 2)])
CASES["vmrgsort4 stops"] = Case(
    FOUR_LISTS + "1, 32, 3, 0, 0, true, 3); *n = get_vms4_sr();",
    {"x": TWO_LISTS},
    {"z": np.pad(TWO_LISTS[64:70], (0, 64)), "n": np.array([3 << 16])},
)
