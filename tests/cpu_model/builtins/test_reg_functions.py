"""What is a race inside a Reg function, and who may use the top of UB."""

import pytest

from agent_tools.cpu_model.process import execute
from agent_tools.cpu_model.verdict import records, trouble
from tests.cpu_model.builtins.harness import Case, Table, empty_headers

START = (
    "vector_f32 a, b, c, d; vector_align held; vector_bool all = pset_b8(PAT_ALL), few = pset_b32(PAT_VL16), p;"
    "auto *x = AT(__ubuf__, float, 0), *y = x + 256, *z = x + 512, *top = x + (62 << 10);"
)
# It writes the second half of x's first register.
COPY = "copy_gm_to_ubuf_align_v2(x + 32, (float*)gm, 0, 1, 128, 0, 0, false, 0, 0, 0);"
RACE, BARRIER, OUTSIDE = "on MTE2", "LocalMemBar", "uses the top of UB"
USED, REUSED = "with only another store", "with only the reuse"


def load(register, place):
    return f"vlds({register}, {place}, 0, NORM);"


def store(register, place, mask="all"):
    return f"vsts({register}, {place}, 0, NORM_B32, {mask});"


def function(*lines):
    return f"__VEC_SCOPE__ {{ {''.join(lines)} }}"


A, FILL = load("a", "x"), "vbr(b, 7.f); vbr(c, 8.f);"
# Each way from a load to a store, and whether the first 16 lanes of `b` need the second half of `a`.
WAYS = {
    "vadd(b, a, a, all, MODE_ZEROING);": False,
    "vcadd(c, a, all, MODE_ZEROING); vdup(b, c, all, POS_LOWEST, MODE_ZEROING);": True,
    "vcadd(c, a, few, MODE_ZEROING); vdup(b, c, all, POS_LOWEST, MODE_ZEROING);": False,
    "vdup(b, a, all, POS_HIGHEST, MODE_ZEROING);": True,
    "vintlv(b, c, a, a);": False,
    "vintlv(c, b, a, a);": True,
    "vdintlv(b, c, a, a);": False,
    "vcgadd(b, a, all, MODE_ZEROING);": True,
    "vcvt((vector_s32&)b, a, all, ROUND_R, RS_ENABLE, MODE_ZEROING);": False,
    f"{FILL} vcmps_lt(p, a, 0.f, all); vsel(b, b, c, p);": False,
    f"{FILL} vcmps_lt(p, a, 0.f, all); vcadd(b, c, p, MODE_ZEROING);": True,
    f"{FILL} vcmps_lt(p, a, 0.f, all); pand(p, p, few, all); vcadd(b, c, p, MODE_ZEROING);": False,
}
TWO_PASSES = (
    f"{A} vadds(b, a, 1.f, all); {store('b', 'y')} %s {load('c', 'y')} vadds(d, c, 1.f, all); {store('d', '%s')}"
)
PROGRAMS = {
    "a whole load": (COPY + function(A, store("a", "z")), RACE),
    "a copy after the load": (function(A, store("a", "z")) + COPY, RACE),
    "a copy after a load of which little is used": (function(A, store("a", "z", "few")) + COPY, None),
    "a load of two registers": (COPY + function("vlds(a, b, x, 0, DINTLV_B32);", store("b", "z")), RACE),
    "a load outside a function": (COPY + A, RACE),
    **{way: (COPY + function(A, way, store("b", "z", "few")), RACE if needs else None) for way, needs in WAYS.items()},
    "a load after a store": (function(FILL, store("b", "x + 32"), A, store("a", "z")), BARRIER),
    "but of unused lanes": (function(FILL, store("b", "x + 32"), A, store("a", "z", "few")), None),
    "but into the same register": (function(FILL, store("b", "x"), load("b", "x"), store("b", "z")), None),
    "which has held other values": (
        function(FILL, store("b", "x"), FILL, store("b", "y"), load("b", "x"), store("b", "z")),
        REUSED,
    ),
    "the wrong barrier": (function(FILL, store("b", "x"), "mem_bar(VST_VST);", A, store("a", "z")), BARRIER),
    "a store after a load": (function(FILL, A, store("a", "z"), store("b", "x")), USED),
    "a store after a load that is used later": (function(FILL, A, store("b", "x"), store("a", "z")), BARRIER),
    "with its barrier": (function(FILL, A, "mem_bar(VLD_VST);", store("b", "x"), store("a", "z")), None),
    "a store that needs the load": (function(A, "vadds(b, a, 1.f, all);", store("b", "x")), None),
    "a swap": (function(A, load("b", "y"), store("b", "x"), store("a", "y")), BARRIER),
    "a store behind a later pass": (function(TWO_PASSES % ("mem_bar(VST_VLD);", "x")), None),
    "a second store behind a later pass": (function(TWO_PASSES % ("mem_bar(VST_VLD);", "y")), None),
    "two stores": (function(FILL, store("b", "x"), store("c", "x")), BARRIER),
    "two stores of the same values": (function(FILL, "vbr(c, 7.f);", store("b", "x"), store("c", "x")), None),
    "a scalar read": (function(FILL, store("b", "x"), "*z = *x;"), BARRIER),
    "a scalar read with its barrier": (function(FILL, store("b", "x"), "mem_bar(VST_LD); *z = *x;"), None),
    "a scalar write": (function("*x = 1;", A, store("a", "z")), BARRIER),
    "a scalar read behind a copy": (COPY + function("*z = x[32];"), RACE),
    "a scalar read after the function": (function(FILL, store("b", "x")) + "*z = *x;", "HardEvent::V_S"),
    "two functions": (function(FILL, store("b", "x")) + function(A, store("a", "z")), None),
    "a function of the vendor's": ("Vendors(x, z);", BARRIER),
    "an unprepared load": (function("vldus(a, held, x + 1);"), "LoadUnAlignPre"),
    "a copy to the top": (COPY.replace("x + 32", "top"), OUTSIDE),
    "a copy that ends in the top": ("copy_ubuf_to_ubuf(top - 8, x, 0, 1, 2, 0, 0);", OUTSIDE),
    "a store past the top": (function(FILL, store("b", "top + 2040")), "of UB, which holds"),
    "the compiler's part": ("top[512] = 1;", OUTSIDE),
    "a store to the top": (function(FILL, store("b", "top")), OUTSIDE),
    "a load that ends in the top": (function(load("a", "top - 16"), store("a", "z")), OUTSIDE),
    "but is masked": (function(load("a", "top - 16"), store("a", "z", "few")), None),
    "the headers' part, used by them": ("Vendors(top, nullptr);", None),
}
VENDORS = f"""__simd_vf__ inline void Vendors(__ubuf__ float* x, __ubuf__ float* z) {{
    vector_f32 a, b, c; vector_bool all = pset_b8(PAT_ALL);
    {FILL} {store("b", "x")} if (z) {{ {A} {store("a", "z")} }}
}}"""


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    headers = empty_headers(tmp_path_factory.mktemp("headers"))
    (headers.root / "include/functions.h").write_text(VENDORS)
    cases = {name: Case(f"{START} {code}", {}, {}) for name, (code, _) in PROGRAMS.items()}
    return Table(cases, headers, "3510", '#include "functions.h"')


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_reg_function_fails_only_for_what_can_change_its_result(table, name, tmp_path):
    (tmp_path / "image").write_bytes(bytes(range(64)) * 2048)
    outcome = execute([table.program, str(list(PROGRAMS).index(name))], tmp_path)
    found, wanted = trouble(outcome), PROGRAMS[name][1]
    if wanted in (None, OUTSIDE, USED, REUSED):
        assert found is None
        warnings = "".join(record.message for record in records(outcome, "warning"))
        assert [one for one in (OUTSIDE, USED, REUSED) if one in warnings] == ([wanted] if wanted else [])
    else:
        assert found.verdict == "fail" and wanted in found.detail
