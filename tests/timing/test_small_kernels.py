"""Kernels of a few lines: the unit flag, Reg instructions, messages through GM, many blocks and large jobs."""

import json

import pytest

from tests.timing.kernels import HOST

MAIN = "examples/02_small/main.cpp"
PROGRAM = """#include <stdio.h>
using namespace AscendC;
%(functions)s
__global__ __aicore__ void Kernel(float* gm)
{
    GlobalTensor<float> all;
    all.SetGlobalBuffer(gm);
    %(kernel)s
}
%(host)s
int main()
{
    static float data[1 << 16];
    aclrtStream stream;
    aclrtCreateStream(&stream);
    float* gm = Device(data, 1 << 16);
    Kernel<<<%(blocks)d, nullptr, stream>>>(gm);
    aclrtSynchronizeStream(stream);
    aclrtMemcpy(data, 4, gm, 4, ACL_MEMCPY_DEVICE_TO_HOST);
    puts(data[0] == %(first)s ? "Compare success." : "Compare failed.");
}
"""


@pytest.fixture
def timed(kernels):
    def profile(kernel, *options, kind="vec", blocks=1, first=0, functions="", verdict="pass"):
        parts = {"kernel": kernel, "blocks": blocks, "first": first, "functions": functions, "host": HOST}
        kernels.write(
            {
                MAIN: PROGRAM % parts,
                "examples/CMakeLists.txt": "add_subdirectory(02_small)\n",
                "examples/02_small/CMakeLists.txt": f"catlass_example_add_executable(02_small {kind} main.cpp)\n",
            }
        )
        (result,) = kernels.run("profile", "02_small", *options, "--json").json["results"]
        assert result["verdict"] == verdict, result["detail"]
        return result

    return profile


def spans(kernels, instruction):
    events = json.loads(kernels.read("t.json"))["traceEvents"]
    return [(one["ts"], one["ts"] + one["dur"]) for one in events if one["name"] == instruction]


PRODUCT = """LocalTensor<half> a(TPosition::A2, 0, 0), b(TPosition::B2, 0, 0);
    LocalTensor<float> c(TPosition::CO1, 0, 0);
    InitConstValueParams<half> ones(1, 64, 0, 1);
    InitConstValue(a, ones), InitConstValue(b, ones);
    PipeBarrier<PIPE_ALL>();
    Mmad(c, a, b, MmadParams(128, 128, 128, %(flag)d, false, true));
    if (!%(flag)d) SetFlag<HardEvent::M_FIX>(0), WaitFlag<HardEvent::M_FIX>(0);
    FixpipeParamsV220 out(128, 128, 128, 128, false);
    out.unitFlag = %(flag)d;
    Fixpipe(all, c, out);"""


def test_with_the_unit_flag_results_leave_while_the_cube_still_works(kernels, timed):
    plain = timed(PRODUCT % {"flag": 0}, "--trace", "t.json", kind="cube", first=128)
    ((_, product_ends),), ((move_starts, _),) = spans(kernels, "Mmad"), spans(kernels, "Fixpipe")
    assert move_starts > product_ends

    flagged = timed(PRODUCT % {"flag": 3}, "--trace", "t.json", kind="cube", first=128)
    (product,), (move,) = spans(kernels, "Mmad"), spans(kernels, "Fixpipe")
    assert product[0] <= move[0] < product[1] <= move[1]
    # The product takes 512 cycles at 1850 MHz, and the move hides nearly all of them.
    assert plain["estimated_us"] - flagged["estimated_us"] == pytest.approx(512 / 1850, rel=0.15)


LOOP = """__simd_vf__ inline void Loop(float* ub)
{
    Reg::RegTensor<float> x;
    auto all = Reg::CreateMask<float>();
    for (int i = 0; i < 400; ++i) Reg::LoadAlign(x, ub), Reg::%s, Reg::StoreAlign(ub + 64 * (i + 1), x, all);
}
"""
CALL = """LocalTensor<float> ub(TPosition::VECCALC, 0, 64 * 401);
    DataCopy(ub, all, 64), PipeBarrier<PIPE_ALL>();
    Loop((float*)ub.GetPhyAddr()), PipeBarrier<PIPE_ALL>();
    DataCopy(all, ub[64], 64);"""


@pytest.mark.parametrize(("call", "cycles"), [("Adds(x, x, 1.0f, all)", 1), ("Exp(x, x, all)", 4)])
def test_reg_loads_and_stores_run_beside_the_arithmetic(timed, call, cycles):
    result = timed(CALL, "--chip", "950", functions=LOOP % call, first=1)
    (busy,) = (use["busy_us"] for use in result["estimate"]["pipes"] if use["pipe"] == "vec")
    assert busy == pytest.approx(400 * cycles / 1650, rel=0.1)
    (core,) = result["counts"]["cores"]
    assert (core["reg_instructions"], core["vector_elements"]) == (pytest.approx(3 * 400, abs=1), 0)


# Each core works for the same time. Core 1 may first wait until core 0 has left a 1 in GM.
RELAY = """LocalTensor<float> ub(TPosition::VECCALC, 0, 8192);
    while (GetBlockIdx() == 1 && %d) {
        DataCacheCleanAndInvalid<float, CacheLine::SINGLE_CACHE_LINE>(all);
        if (all.GetValue(0) == 1) break;
    }
    for (int i = 0; i < 200; ++i) Duplicate(ub, 1.0f, 8192), PipeBarrier<PIPE_ALL>();
    if (GetBlockIdx() == 0) DataCopy(all, ub, 8);"""


def test_a_core_that_polls_waits_until_the_other_has_written(timed):
    together, in_turn = (timed(RELAY % waits, blocks=2, first=1) for waits in (0, 1))
    work = together["estimated_us"] - together["estimate"]["start_us"]
    assert in_turn["estimated_us"] - together["estimated_us"] == pytest.approx(work, rel=0.1)
    # How often it asked is the model's doing.
    assert in_turn["partial"] and len(in_turn["counts"]["polls"]) == 1


def test_scalar_accesses_to_gm_are_counted(timed):
    kernel = """for (int i = 0; i < 100; ++i) all.SetValue(i, all.GetValue(1000 + i) + all.GetValue(2000) + 1);
        DataCacheCleanAndInvalid<float, CacheLine::ENTIRE_DATA_CACHE>(all);"""
    paths = {path["path"]: path["bytes"] for path in timed(kernel, first=1)["counts"]["paths"]}
    assert paths == {"GM to the scalar unit": 800, "the scalar unit to GM": 400}


def test_blocks_are_counted_against_the_cores_of_the_chip(kernels, timed):
    kernel = """LocalTensor<float> ub(TPosition::VECCALC, 0, 8192);
        for (int i = 0; i < 60; ++i) Duplicate(ub, 1.0f, 8192), PipeBarrier<PIPE_V>();
        PipeBarrier<PIPE_ALL>(), DataCopy(all[GetBlockIdx() * 8], ub, 8);"""
    once, twice = (timed(kernel, "--chip", chip, blocks=48, first=1) for chip in ("910B2", "910B3"))
    busy = [result["estimate"]["pipes"][0]["busy_us"] for result in (once, twice)]
    assert busy[1] == pytest.approx(busy[0] * 48 / 40, rel=0.01)
    text = kernels.run("profile", "02_small", "--chip", "910B3", "--cores", 2).out
    assert "48 blocks take 2 turns on 40 vector cores" in text
    assert "the time on 2 cores: the program chooses its own number of blocks" in text
    assert "1.5 KiB of 256 KiB at" in text


def test_a_large_job_is_checked_for_races_on_its_last_core_too(timed):
    kernel = """LocalTensor<float> ub(TPosition::VECCALC, 0, 8192);
        for (int i = 0; i < 200; ++i) {
            DataCopy(ub, all, 8192);
            if (GetBlockIdx() < 39) PipeBarrier<PIPE_ALL>();
            DataCopy(all[8192 + GetBlockIdx() * 512], ub, 512), PipeBarrier<PIPE_ALL>();
        }"""
    assert "on vector core 39: " in timed(kernel, blocks=40, verdict="fail")["detail"]


@pytest.mark.parametrize("looks", [False, True])
def test_a_large_job_needs_no_data_script_unless_it_looks_at_its_data(kernels, timed, looks):
    kernels.write(
        {
            "examples/02_small/gen_data.py": "import nobody_has_this\nnobody_has_this.make_data()\n",
            "examples/02_small/README.md": "```bash\ncmake ..; make\npython3 gen_data.py\n./02_small\n```\n",
        }
    )
    kernel = f"""LocalTensor<float> ub(TPosition::VECCALC, 0, 8192);
        for (int i = 0; i < 4000 + ({int(looks)} && all.GetValue(0)); ++i)
            DataCopy(ub, all, 8192), PipeBarrier<PIPE_ALL>();"""
    result = timed(kernel, verdict="blocked" if looks else "untried")
    assert (result["estimated_us"] is None) == looks
