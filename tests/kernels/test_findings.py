"""The report of a race, for a person, a program and code scanning."""

import json

import pytest

from tests.kernels.toy import LIST, small_example

MAIN, TILES = "examples/01_other/main.cpp", "include/tiles.hpp"
HELPERS = """using namespace AscendC;
__aicore__ inline void Load(LocalTensor<int> ub, GlobalTensor<int> gm) { DataCopy(ub, gm, 8); }
__aicore__ inline void Raise(LocalTensor<int> ub) { Adds(ub, ub, 1, 8); }
"""
KERNEL = """LocalTensor<int> ub(TPosition::VECCALC, 0, 8);
    for (int round = 0; round < 3; ++round) {
        Load(ub, out);
        Raise(ub);
        Raise(ub);
        PipeBarrier<PIPE_ALL>();
        DataCopy(out, ub, 8), PipeBarrier<PIPE_ALL>();
    }"""
FIX = f"add SetFlag<HardEvent::MTE2_V> after {MAIN}:11, and its WaitFlag before {MAIN}:12"


def write(toy, kernel=KERNEL):
    files = small_example(kernel, "6, " * 8, "vec", blocks=1)
    toy.write({"examples/CMakeLists.txt": LIST.replace("00_matmul", "01_other", 1).replace("950 01_other", "950")})
    toy.write(files | {TILES: HELPERS, MAIN: files[MAIN].replace("using namespace AscendC;", '#include "tiles.hpp"')})


@pytest.fixture
def racy(toy):
    write(toy)
    return toy


def test_right_numbers_do_not_hide_a_race_and_each_pair_of_lines_is_one_finding(racy):
    (result,) = racy.run("run", "01", "--json").json["results"]
    assert result["verdict"] == "fail"
    assert FIX in result["detail"]
    race, barrier = result["runs"][0]["findings"]
    assert (race["rule"], race["path"], race["line"], race["bytes"]) == ("pipe-race", MAIN, 12, [0, 31])
    assert [(one["path"], one["line"], one["calls"][0]) for one in race["accesses"]] == [
        (TILES, 2, f"{MAIN}:11"),
        (TILES, 3, f"{MAIN}:12"),
    ]
    assert (barrier["severity"], barrier["line"]) == ("warning", 13)
    assert len(result["runs"][0]["warnings"]) == 1


def test_the_text_shows_the_calls_and_the_fix_which_works(racy):
    text = racy.run("run", "01").out
    assert f"DataCopy writes on MTE2 of vector core 0 at {TILES}:2\n      called from {MAIN}:11" in text
    assert f"fix: {FIX}" in text
    assert text.count("PipeBarrier<PIPE_V>") == 1
    write(racy, KERNEL.replace("out);", "out), SetFlag<HardEvent::MTE2_V>(0), WaitFlag<HardEvent::MTE2_V>(0);"))
    assert racy.json("run", "01")["results"][0]["verdict"] == "pass"


def test_sarif_has_both_accesses_and_every_example_that_does_not_pass(racy):
    racy.write(small_example("out.SetValue(8, 1);", "0", "vec", name="02_wrong"))
    ran = racy.run("run", "01", "--format", "sarif")
    race, _ = json.loads(ran.out)["runs"][0]["results"]
    assert (race["ruleId"], race["level"]) == ("pipe-race", "error")
    assert [place["physicalLocation"]["region"]["startLine"] for place in race["relatedLocations"]] == [2, 3]
    (wrong,) = json.loads(racy.run("run", "02", "--format", "sarif").out)["runs"][0]["results"]
    assert (wrong["ruleId"], wrong["locations"][0]["physicalLocation"]["region"]) == ("no-pass", {"startLine": 9})


def test_another_order_shows_what_the_race_does(racy):
    outputs = [
        racy.run("run", "01", "--json", "--order", seed).json["results"][0]["runs"][0]["output"] for seed in "0123"
    ]
    assert "Compare success" in outputs[0]
    assert any("Compare failed" in output for output in outputs)


def test_a_build_without_auto_sync_needs_its_vector_barriers(racy):
    write(racy, KERNEL.replace("out);", "out), PipeBarrier<PIPE_ALL>();"))
    cmake = "examples/01_other/CMakeLists.txt"
    racy.write({cmake: racy.read(cmake) + "target_compile_options(01_other PRIVATE --cce-auto-sync=off)\n"})
    assert "PipeBarrier<PIPE_V>" in racy.run("run", "01", "--json").json["results"][0]["detail"]


REG_FUNCTIONS = """using namespace AscendC;
template <bool WITH_BARRIER>
__simd_vf__ inline void Twice(int* ub)
{
    Reg::RegTensor<int> one, other;
    auto all = Reg::CreateMask<int>();
    Reg::LoadAlign(one, ub), Reg::StoreAlign(ub, one, all);
    if (WITH_BARRIER) Reg::LocalMemBar<Reg::MemType::VEC_STORE, Reg::MemType::VEC_LOAD>();
    Reg::LoadAlign(other, ub), Reg::StoreAlign(ub + 64, other, all);
}
"""


def test_a_reg_function_that_is_called_directly_is_checked_by_itself(toy):
    kernel = """int* ub = (int*)LocalTensor<int>(TPosition::VECCALC, 0, 128).GetPhyAddr();
        Twice<true>(ub + 64), Twice<true>(ub);
        Twice<false>(ub);"""
    files = small_example(kernel, "0", "vec")
    toy.write(files | {MAIN: files[MAIN].replace("using namespace AscendC;\n", REG_FUNCTIONS)})
    (finding,) = toy.run("run", "01", "--json").json["results"][0]["runs"][0]["findings"]
    assert finding["fix"] == f"add LocalMemBar after {MAIN}:10, before {MAIN}:12"


def test_the_missing_event_comes_before_the_race_that_follows_from_it(toy):
    kernel = """LocalTensor<int> ub(TPosition::VECCALC, 0, 16);
    DataCopyPad(ub, out, DataCopyExtParams(2, 8, 8, 0, 0), {});
    SetFlag<HardEvent::MTE2_V>(0), WaitFlag<HardEvent::MTE2_V>(0);
    Duplicate(ub[32], 1, 16);
    DataCopyPad(out, ub[32], DataCopyExtParams(2, 32 / 4, 0, 8, 0));"""
    write(toy, kernel)
    (result,) = toy.run("run", "01", "--json").json["results"]
    assert [finding["memory"][:6] for finding in result["runs"][0]["findings"]] == ["UB", "the GM"]
    assert "HardEvent::V_MTE3" in result["detail"]
