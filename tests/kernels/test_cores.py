"""Kernels whose cores must wait for one another."""

import pytest

from tests.kernels.toy import small_example

QUEUES = """if (GetBlockIdx()) return;
    TPipe pipe;
    TQue<TPosition::VECIN, 1> in;
    TQue<TPosition::VECOUT, 1> results;
    pipe.InitBuffer(in, 2, 32), pipe.InitBuffer(results, 1, 32);
    for (int round = 0; round < 5; ++round) {
        auto x = in.AllocTensor<int>();
        DataCopy(x, out, 8);
        in.EnQue(x), x = in.DeQue<int>();
        auto y = results.AllocTensor<int>();
        Adds(y, x, 1, 8);
        in.FreeTensor(x), results.EnQue(y), y = results.DeQue<int>();
        DataCopy(out, y, 8);
        results.FreeTensor(y);
        int id = pipe.FetchEventID(HardEvent::MTE3_MTE2);
        SetFlag<HardEvent::MTE3_MTE2>(id), WaitFlag<HardEvent::MTE3_MTE2>(id);
        id = GetTPipePtr()->FetchEventID(HardEvent::MTE3_V);
        SetFlag<HardEvent::MTE3_V>(id), WaitFlag<HardEvent::MTE3_V>(id);
    }"""
FIVES = "5, 5, 5, 5, 5, 5, 5, 5"


def result_of(toy, *example, **settings):
    toy.write(small_example(*example, **settings))
    return toy.json("run", "01")["results"][0]


def test_queues_order_their_pipes_and_leave_free_ids_to_the_kernel(toy):
    result = result_of(toy, QUEUES, FIVES, "vec")
    assert (result["verdict"], result["runs"][0]["warnings"]) == ("pass", [])
    assert toy.json("run", "01", "--order", "5")["results"][0]["verdict"] == "pass"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("in.EnQue(x), x = in.DeQue<int>();", "", "add SetFlag<HardEvent::MTE2_V>"),
        ("id = GetTPipePtr()->FetchEventID(HardEvent::MTE3_V)", "id = 0", "sets event MTE3_V 0 again"),
        ("Adds(y, x, 1, 8)", "Adds(y, x, 1, 9)", "..35 of a buffer in UB to which InitBuffer gave 32"),
        ("results.FreeTensor(y)", "results.FreeTensor(x)", "not from this queue"),
        ("InitBuffer(in, 2, 32)", "InitBuffer(in, 10, 32)", "ninth event V_MTE2"),
    ],
)
def test_a_misused_queue_fails(toy, old, new, message):
    kernel = QUEUES.replace(old, new).replace("round < 5", "round < 10")
    result = result_of(toy, kernel, FIVES.replace("5", "10"), "vec")
    assert result["verdict"] == "fail"
    assert message in result["detail"]


@pytest.mark.parametrize(("declared", "verdict"), [("__vector__", "fail"), ("__mix__(0, 1)", "pass")])
def test_sync_all_needs_a_mixed_kernel(toy, declared, verdict):
    assert result_of(toy, "SyncAll(); address[0] = 1;", "1", "vec", declared=declared)["verdict"] == verdict


def test_on_3510_a_core_skips_a_flag_on_a_pipe_that_it_lacks(toy):
    kernel = "CrossCoreSetFlag<2, PIPE_FIX>(1), CrossCoreWaitFlag<2, PIPE_V>(1), address[0] = 1;"
    assert result_of(toy, kernel, "1")["verdict"] == "pass"


def test_a_write_past_a_tbuf_fails(toy):
    kernel = """TPipe pipe; TBuf<> one, other; pipe.InitBuffer(one, 2048), pipe.InitBuffer(other, 2048);
        Duplicate(one.Get<int>()[256], 1, 257);"""
    assert "..2051 of a buffer in UB" in result_of(toy, kernel, "0", "vec")["detail"]


@pytest.mark.parametrize(
    ("kernel_type", "declared", "expected"),
    [("cube", "", "1, 1"), ("vec", "", "2, 2"), ("mix", "__mix__(0, 1)", "2, 2"), ("mix", "__cube__", "1, 1")],
)
def test_the_kernel_type_decides_which_cores_run(toy, kernel_type, declared, expected):
    kernel = "if (GetBlockIdx() == 1) address[0] = address[1] = g_coreType;"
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
    result = result_of(toy, "int unused = 5 % out.GetValue(1); out.SetValue(0, 1);", "1", "cube", blocks=1)
    assert result["verdict"] == "pass"
    assert result["runs"][0]["warnings"] == [
        "examples/01_other/main.cpp:9: division on cube core 0: an integer is divided by zero"
    ]
    assert result_of(toy, "out.SetValue(0, 5 % out.GetValue(1));", "5", "cube", blocks=1)["verdict"] == "fail"


def test_a_write_through_a_plain_pointer_counts_as_written(toy):
    toy.write(small_example("address[0] = -1, out(1) = 255;", "-1, 255", "cube", blocks=1))
    path = "examples/01_other/main.cpp"
    toy.write({path: toy.read(path).replace("aclrtMemset(device, 32, 0, 32);", "aclrtMemset(device + 2, 24, 0, 24);")})
    run = toy.json("run", "01")["results"][0]["runs"][0]
    assert (run["verdict"], run["warnings"]) == ("pass", [])
