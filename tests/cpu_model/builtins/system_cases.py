"""Scalar builtins, registers, synchronization and the copies of a vector core."""

import ml_dtypes
import numpy as np

from tests.cpu_model.builtins.harness import Case

CASES = {}
VALUES = {
    "sbitset0(0xff, 3)": 0xF7,
    "sbitset1(1, 40)": 1 + 2**40,
    "bcnt0(0x7)": 61,
    "bcnt1(0x107)": 4,
    "sff0(0x17)": 3,
    "sff1(0x18)": 3,
    "sff1(0)": -1,
    "clz(0xfff)": 52,
    "sflbits(0x0f00000000000000)": 3,
    "conv_f322s32a(2.5f)": 3,
    "conv_f322s32r(2.5f)": 2,
    "conv_f322s32f(-2.25f)": -3,
    "conv_f322s32c(2.25f)": 3,
    "conv_f322f16o(2049.f)": 2050,
    "get_block_idx()": 0,
    "get_block_num()": 1,
    "get_subblockid()": 0,
    "get_subblockdim()": 1,
    "get_coreid()": 0,
    "get_arch_ver() >> 32": 0x220,
    "get_sys_cnt() > 0": 1,
    "(set_mask_count(), get_ctrl() >> 56 & 1)": 1,
    "(set_ctrl(sbitset0(get_ctrl(), 56)), get_ctrl() >> 56 & 1)": 0,
    "(set_st_atomic_cfg(ATOMIC_S32, ATOMIC_SUM), get_st_atomic_cfg())": 4,
    "(set_ffts_base_addr(96), get_ffts_base_addr())": 96,
    "(__set_kfc_workspace_addr(gm + 7), __get_kfc_workspace_addr() - gm)": 7,
    "(preload(get_pc(), 2), icache_preload(1), dc_preload(gm, 0), dsb(DSB_ALL), get_icache_prl_st())": 0,
    "(__ib_set_stub(0), __ib_wait_stub(0), __sync_all_stub(0), 1)": 1,
}
CASES["scalars"] = Case(
    "".join(f"z[{at}] = {code};" for at, code in enumerate(VALUES)), {}, {"z": np.array(list(VALUES.values()))}
)

WORDS = np.arange(1, 65, dtype=np.int32)
CASES["past the cache"] = Case(
    "st_dev(ld_dev(gx + 2, 4), gz, 0); gz[1] = 9; dcci(gz, SINGLE_CACHE_LINE);", {"gx": WORDS}, {"gz": WORDS[[3, 8]]}
)
CASES["an event"] = Case(
    "copy_gm_to_ubuf(z, gx, 0, 1, 8, 0, 0); set_flag(PIPE_MTE2, PIPE_V, EVENT_ID1); "
    "wait_flag(PIPE_MTE2, PIPE_V, EVENT_ID1); vadds(z, z, 1, 1, 1, 1, 8, 8);",
    {"gx": WORDS},
    {"z": WORDS + 1},
)
CASES["a flag"] = Case("ffts_cross_core_sync(PIPE_MTE3, 0x501); wait_flag_dev(5); *z = 1;", {}, {"z": WORDS[:1]})

SPREAD = np.zeros((8, 8), np.int32)
SPREAD[[0, 1, 5, 6]] = WORDS.reshape(8, 8)[[0, 1, 3, 4]]
for name, (dst, src) in {"gm_to_ubuf": ("z", "gx"), "ubuf_to_gm": ("gz", "x"), "ubuf_to_ubuf": ("z", "x")}.items():
    CASES[name] = Case(f"copy_{name}({dst}, {src}, 0, 2, 2, 1, 3);", {src: WORDS}, {dst: SPREAD})

for bits in (8, 16, 32):
    numbers, size = WORDS.astype(f"uint{bits}"), bits // 8
    rows = np.full((2, 32 // size), 77, numbers.dtype)
    rows[:, 2:5] = numbers[:8].reshape(2, 4)[:, :3]
    code = f"set_mov_pad_val(77); copy_gm_to_ubuf_align_b{bits}(z, gx, 0, 2, {3 * size}, 2, 1, {size}, 0);"
    CASES[f"padded in {bits}"] = Case(code, {"gx": numbers}, {"z": rows})
    code = f"copy_ubuf_to_gm_align_b{bits}(gz, x, 0, 2, {3 * size}, 0, 0, 0, {size});"
    CASES[f"padded out {bits}"] = Case(
        code, {"x": numbers}, {"gz": np.pad(numbers.reshape(-1, 32 // size)[:2, :3], ((0, 0), (0, 1)))}
    )

ATOMIC_TYPES = {
    "f32": "float32",
    "f16": "float16",
    "s16": "int16",
    "s32": "int32",
    "s8": "int8",
    "bf16": ml_dtypes.bfloat16,
}
for (suffix, dtype), (name, function) in zip(
    ATOMIC_TYPES.items(), 2 * [("add", np.add), ("max", np.maximum), ("min", np.minimum)], strict=True
):
    old, new = WORDS.astype(dtype), WORDS[::-1].astype(dtype)
    copy = f"copy_ubuf_to_gm(%s, x, 0, 1, {old.nbytes // 32}, 0, 0);"
    code = f"set_atomic_{suffix}(); set_atomic_{name}(); {copy % 'gz'} set_atomic_none(); {copy % 'gw'}"
    CASES[f"atomic {suffix}"] = Case(code, {"x": new, "gz": old, "gw": old}, {"gz": function(old, new), "gw": new})
