import pytest

from tests.migration import toy, toy_fused
from tests.migration.toy_fused import BLOCK, EPILOGUE, KERNEL, MAIN

NEW = "examples/01_ascend950_doubled"
SPARE = "AscendC::LocalTensor<float> spare(AscendC::TPosition::VECCALC, 188 * 1024, 8);"


def plan(checkout, name, *words):
    return checkout.json("migrate", "plan", name, "--skip-reruns", *words)


@pytest.mark.parametrize(("element", "size"), [("float", 4), ("half", 2)])
def test_the_result_no_longer_goes_through_gm(checkout, element, size):
    checkout.commit(toy_fused.tree((MAIN, "ElementC = float", f"ElementC = {element}")))
    planned = plan(checkout, "00", "--l0c-to-ub")
    (result,) = planned["results"]
    assert (result["verdict"], result["breaches"]) == ("pass", []), result["detail"]
    before, after = result["profile"]["before"], result["profile"]["after"]
    result_bytes = 128 * 64 * size
    assert before["gm_bytes"] - after["gm_bytes"] == 2 * result_bytes
    assert (before["moved"]["L0C to GM"], after["moved"]["L0C to UB"]) == (result_bytes, result_bytes)
    assert "L0C to GM" not in after["moved"]
    assert result["profile"]["tune"] == f"cann-skills tune {NEW} -- 127 63 2"
    assert checkout.git("status", "--porcelain") == ""

    checkout.run("migrate", "apply", planned["id"])
    assert plan(checkout, "00", "--verify")["results"][0]["verdict"] == "pass"
    assert "already" in plan(checkout, "01", "--l0c-to-ub")["results"][0]["detail"]


def test_a_finished_migration_is_rewritten_where_it_is(checkout):
    checkout.commit(toy_fused.tree())
    checkout.run("migrate", "apply", plan(checkout, "00")["id"])
    done = checkout.run("migrate", "plan", "00", "--l0c-to-ub", "--", "63", "31", "0")
    assert done.status == 0
    assert f"--- a/{NEW}/main.cpp" in done.out
    assert "examples/CMakeLists.txt" not in done.out
    assert "profile on 950 at [63 31 0]" in done.out
    assert [line.split()[-4:] for line in done.out.splitlines() if "L0C to GM " in line] == [["8", "KiB", "0", "bytes"]]


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ((KERNEL, "BlockMmad_ blockMmad;", "AscendC::SetAtomicAdd<float>(); BlockMmad_ blockMmad;"), "meet in GM"),
        ((KERNEL, "using Element =", "static constexpr int FLAG_DONE = 10; using Element ="), "flag 10"),
        ((KERNEL, "Element*)workspace)", "Element*)d)"), "buffer of the caller's"),
        ((KERNEL, "gmA.Set", "workspace = d; gmA.Set"), "buffer of the caller's"),
        ((BLOCK, "copyL0CToGm(gmC,", "copyL0CToGm(gmC[0],"), "in several parts"),
        (
            (EPILOGUE, "MatrixCoord start{row, 0};", "MatrixCoord start{row, 0}; gmBlockC.GetValue(0);"),
            "does more with C",
        ),
        ((EPILOGUE, "GetOffset(start)", "GetOffset(blockOffset + start)"), "does more with C"),
        ((EPILOGUE, "start{row, 0}", "start{row, blockCoord.column}"), "for more than its offset"),
        ((EPILOGUE, "ROWS * AscendC::GetSubBlockIdx()", "0"), "rows may be coupled"),
        ((EPILOGUE, "uint32_t step", "if (actualShape.m() < 2) { return; } uint32_t step"), "can return before"),
        ((EPILOGUE, "uint32_t step", "AscendC::SyncAll(); uint32_t step"), "with other cores"),
        ((EPILOGUE, "2 * BYTES <= ArchTag::UB_SIZE", "BYTES > 0"), "no limit to the UB"),
    ],
)
def test_what_cannot_be_rewritten_safely_is_refused_with_its_place(checkout, change, why):
    checkout.commit(toy_fused.tree(change))
    planned = plan(checkout, "00", "--l0c-to-ub")
    (result,) = planned["results"]
    assert (planned["id"], result["verdict"]) == (None, "refused")
    assert why in result["detail"]
    assert f"({change[0]}:" in result["detail"]


def test_arguments_that_the_example_does_not_take_are_no_fault_of_the_kernel(checkout):
    checkout.commit(toy_fused.tree())
    done = checkout.run("migrate", "plan", "00", "--l0c-to-ub", "--json", "--", "7")
    assert (done.json["id"], done.json["results"][0]["verdict"]) == (None, "needs-input")


@pytest.mark.parametrize(
    ("change", "why"),
    [
        ((EPILOGUE, "2 * BYTES <=", "2 * BYTES + 242 * 1024 <="), "does not fit in UB"),
        ((EPILOGUE, "uint32_t step", f"{SPARE} uint32_t step"), "lies outside the UB"),
        ((toy.TILES, "reluEn = false", "reluEn = true"), "cannot apply ReLU"),
    ],
)
def test_what_only_the_compiler_can_tell_is_refused_too(checkout, change, why):
    checkout.commit(toy_fused.tree(change))
    planned = plan(checkout, "00", "--l0c-to-ub")
    assert (planned["id"], planned["results"][0]["verdict"]) == (None, "refused")
    assert why in planned["results"][0]["detail"]


def test_a_workspace_that_the_host_reads_is_a_result(checkout):
    reading = "aclrtMemcpy(std::vector<char>(bytes).data(), bytes, kept, bytes, ACL_MEMCPY_DEVICE_TO_HOST);"
    changes = (
        ("OnDevice(bytes), result", "kept, result"),
        ("GM_ADDR result =", "GM_ADDR kept = OnDevice(bytes), *result ="),
    )
    checkout.commit(toy_fused.tree(*((MAIN, *one) for one in changes), (MAIN, "int errors", f"{reading} int errors")))
    (result,) = plan(checkout, "00", "--l0c-to-ub")["results"]
    assert (result["verdict"], "never written" in result["detail"]) == ("refused", True), result["detail"]


@pytest.mark.parametrize(
    ("before", "verdict"),
    [
        ("if (k > 9000)", "blocked"),
        ("if constexpr (std::is_same_v<typename Policy::ArchTag, Arch::AtlasA2>)", "pass"),
        ("if constexpr (std::is_same_v<typename Policy::ArchTag, Arch::Ascend950>) {} else", "pass"),
    ],
)
def test_an_instruction_that_ascend_950_lacks_blocks_even_where_no_shape_reaches_it(checkout, before, verdict):
    fill = f"auto l0ATile = a0; {before} {{ InitConstValue(l0ATile, InitConstValueParams<half>(1, 1, 0, 0)); }}"
    checkout.commit(toy_fused.tree((BLOCK, "copyL0CToGm(gmC,", f"{fill} copyL0CToGm(gmC,")))
    assert plan(checkout, "00")["results"][0]["verdict"] == verdict


def test_a_wait_that_holds_the_whole_core_only_on_a2_is_a_race_after_migration(checkout):
    checkout.commit(toy_fused.tree((KERNEL, "CrossCoreWaitFlag(0)", "CrossCoreWaitFlag<0x2, PIPE_MTE3>(0)")))
    planned = plan(checkout, "00")
    (result,) = planned["results"]
    assert (planned["id"], result["verdict"]) == (None, "fail")
    assert "nothing orders the two" in result["detail"]
    assert result["runs"][-1]["verdict"] == "pass"  # the A2 original, at the same shape
