"""Kernels whose cores must wait for one another."""

import pytest

from tests.kernels.toy import small_example

# Cores start in order, so each of these gives other numbers if a wait lets its core through too early.
KERNELS = {
    "all vector cores": (
        """int i = GetBlockIdx();
           if ASCEND_IS_AIV { out.SetValue(i, i + 1); SyncAll(); out.SetValue(4 + i, out.GetValue(3 - i)); }""",
        "1, 2, 3, 4, 4, 3, 2, 1",
    ),
    "all cores": (
        """if ASCEND_IS_AIV { out.SetValue(GetBlockIdx(), 5); }
           SyncAll<false>();
           if ASCEND_IS_AIC { out.SetValue(4 + GetBlockIdx(), out.GetValue(3) + 1); }""",
        "5, 5, 5, 5, 6, 6",
    ),
    "the two vector cores of a block": (
        """if ASCEND_IS_AIV {
               int i = GetBlockIdx();
               out.SetValue(i, i + 1);
               CrossCoreSetFlag<1, PIPE_MTE3>(0), CrossCoreWaitFlag(0);
               out.SetValue(4 + i, out.GetValue(i ^ 1));
           }""",
        "1, 2, 3, 4, 2, 1, 4, 3",
    ),
    "both vector cores, for the cube": (
        """if ASCEND_IS_AIV { out.SetValue(GetBlockIdx(), GetTaskRation()), CrossCoreSetFlag<2, PIPE_MTE3>(1); }
           if ASCEND_IS_AIC { CrossCoreWaitFlag(1); }
           if ASCEND_IS_AIC { out.SetValue(4 + GetBlockIdx(), out.GetValue(2 * GetBlockIdx() + 1)); }""",
        "2, 2, 2, 2, 2, 2",
    ),
    "the second vector core alone": (
        """if ASCEND_IS_AIV { if (GetBlockIdx() == 1) out.SetValue(0, 7), CrossCoreSetFlag<4, PIPE_V>(2); }
           if ASCEND_IS_AIC {
               if (GetBlockIdx() == 0) CrossCoreWaitFlag<4, PIPE_FIX>(18), out.SetValue(1, out.GetValue(0));
           }""",
        "7, 7",
    ),
    "a value in memory": (
        """if ASCEND_IS_AIC { while (out.GetValue(0) == 0) {} out.SetValue(1, 2); }
           if ASCEND_IS_AIV { out.SetValue(0, 1); }""",
        "1, 2",
    ),
    "a SetFlag that comes later in the program": (
        """if ASCEND_IS_AIC return;
           if (GetBlockIdx()) return;
           LocalTensor<int> ub(TPosition::VECCALC, 0, 8);
           Duplicate(ub, 3, 8);
           WaitFlag<HardEvent::MTE3_MTE2>(0);
           DataCopy(ub, out, 8);
           DataCopy(out, ub, 8);
           SetFlag<HardEvent::MTE3_MTE2>(0);""",
        "3, 3, 3, 3, 3, 3, 3, 3",
    ),
    "queues and mutexes": (
        """if ASCEND_IS_AIC return;
           TPipe pipe;
           TQue<TPosition::VECOUT, 2> queue;
           pipe.InitBuffer(queue, 2, 32);
           for (int value = 4; value < 6; ++value) {
               auto tensor = queue.AllocTensor<int>();
               Mutex::Lock<PIPE_V>(0), Duplicate(tensor, value, 8), Mutex::Unlock<PIPE_V>(0);
               queue.EnQue(tensor);
           }
           DataCopy(out, queue.DeQue<int>(), 8);""",
        "4, 4, 4, 4, 4, 4, 4, 4",
    ),
}


def result_of(toy, *example, **settings):
    toy.write(small_example(*example, **settings))
    return toy.json("run", "01")["results"][0]


@pytest.mark.parametrize("awaited", KERNELS)
def test_a_core_waits_for(toy, awaited):
    result = result_of(toy, *KERNELS[awaited])
    assert result["verdict"] == "pass", result["detail"]


@pytest.mark.parametrize(
    ("kernel_type", "declared", "expected"),
    [("cube", "", "1, 1"), ("vec", "", "2, 2"), ("mix", "__mix__(0, 1)", "2, 2"), ("mix", "__cube__", "1, 1")],
)
def test_the_kernel_type_decides_which_cores_run(toy, kernel_type, declared, expected):
    kernel = "out.SetValue(GetBlockIdx(), g_coreType);"
    assert result_of(toy, kernel, expected, kernel_type, declared=declared)["verdict"] == "pass"


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        ("WaitFlag<HardEvent::MTE1_MTE2>(1);", "waits for event MTE1_MTE2 1, which no SetFlag has set"),
        ("Mutex::Lock<PIPE_M>(1), Mutex::Lock<PIPE_FIX>(1);", "mutex 1 is still held by pipe M"),
        (
            "if (GetBlockIdx()) CrossCoreSetFlag<0, PIPE_FIX>(1), CrossCoreWaitFlag(1);",
            "on cube core 1: waits for flag 1",
        ),
    ],
)
def test_a_wait_that_cannot_end_fails(toy, kernel, message):
    result = result_of(toy, kernel, "0", "cube")
    assert result["verdict"] == "fail"
    assert message in result["detail"]


def test_an_unused_division_by_zero_is_a_warning_and_a_used_one_gives_wrong_numbers(toy):
    result = result_of(toy, "int unused = 5 % out.GetValue(1); out.SetValue(0, 1);", "1", "cube")
    assert result["verdict"] == "pass"
    assert result["runs"][0]["warnings"] == [
        "examples/01_other/main.cpp:9: division on cube core 0: an integer is divided by zero"
    ]
    assert result_of(toy, "out.SetValue(0, 5 % out.GetValue(1));", "5", "cube")["verdict"] == "fail"


def test_a_write_through_a_plain_pointer_counts_as_written(toy):
    toy.write(small_example("address[0] = -1, out(1) = 255;", "-1, 255", "cube"))
    path = "examples/01_other/main.cpp"
    toy.write({path: toy.read(path).replace("aclrtMemset(device, 32, 0, 32);", "aclrtMemset(device + 2, 24, 0, 24);")})
    run = toy.json("run", "01")["results"][0]["runs"][0]
    assert (run["verdict"], run["warnings"]) == ("pass", [])
