"""Each rule of ordering: the kernel that breaks it, and the same kernel with what it needs."""

import pytest

from tests.cpu_model.machine import ALL, FIX, MTE1, MTE2, MTE3, M, S, V, event, run

LOAD, ADD, STORE = ("v0", "load", 0, 0, 256), ("v0", "add", 256, 0, 0, 256), ("v0", "store", 1024, 256, 256)
MMAD, FIXPIPE = ("c0", "mmad", 0, 16), ("c0", "fixpipe", 0, 0)
READ_RESULT = ("v0", "load", 0, 0, 1024)


def flag(setters, waiters, mode, pipe, wait_on=S, number=0):
    return [(setters, "set_flag", mode, pipe, number), (waiters, "wait_flag", mode, wait_on, number)]


def locked(pipe):
    return [("v0", "lock", pipe, 3), ("v0", "unlock", pipe, 3)]


# The rule, the architecture, two steps, what orders them, and what does not.
PAIRS = {
    "read after write": ("pipe-race", "2201", LOAD, ADD, event("v0", MTE2, V), event("v0", V, MTE2)),
    "write after read": ("pipe-race", "2201", ADD, LOAD, event("v0", V, MTE2), event("v0", MTE3, MTE2)),
    "through an idle pipe": (
        *("pipe-race", "3510", LOAD, ADD),
        event("v0", MTE2, MTE3) + event("v0", MTE3, V),
        event("v0", MTE3, V) + event("v0", MTE2, MTE3),
    ),
    "through the scalar unit": ("pipe-race", "2201", LOAD, ADD, event("v0", MTE2, S), event("v0", MTE3, S)),
    "a barrier for all pipes": ("pipe-race", "2201", ADD, STORE, [("v0", "barrier", ALL)], [("v0", "barrier", V)]),
    "a mutex": ("pipe-race", "3510", LOAD, ADD, locked(MTE2) + locked(V), locked(V) + locked(MTE2)),
    "two loads": (
        *("pipe-barrier", "3510", LOAD, ("v0", "load", 224, 512, 64)),
        [("v0", "barrier", MTE2)],
        locked(MTE2) + locked(MTE2) + event("v0", MTE2, V),
    ),
    "a round trip is a barrier": (
        *("pipe-barrier", "2201", LOAD, ("v0", "load", 0, 1279, 1)),
        event("v0", MTE2, V) + event("v0", V, MTE2),
        event("v0", V, MTE2),
    ),
    "small Mmads": ("pipe-barrier", "2201", ("c0", "mmad", 0, 144), MMAD, [("c0", "barrier", M)], []),
    "L0 and Mmad": ("pipe-race", "2201", ("c0", "to_l0", 0, 0, 0), MMAD, event("c0", MTE1, M), event("c0", MTE2, M)),
    "Mmad and Fixpipe": ("pipe-race", "3510", MMAD, FIXPIPE, event("c0", M, FIX), event("c0", M, MTE1)),
    "a flag covers its pipe": (
        *("core-race", "2201", FIXPIPE, READ_RESULT),
        flag("c", "v", 2, FIX, wait_on=MTE3),
        flag("c", "v", 2, MTE2),
    ),
    "on 3510 a wait holds its pipe": (
        *("core-race", "3510", FIXPIPE, READ_RESULT),
        flag("c", "v", 2, FIX, wait_on=MTE2),
        flag("c", "v", 2, FIX, wait_on=MTE3),
    ),
    "one vector core": (
        *("core-race", "3510", FIXPIPE, ("v1", "load", 0, 0, 1024)),
        [("c0", "set_flag", 4, FIX, 18), ("v1", "wait_flag", 4, MTE2, 2)],
        [("c0", "set_flag", 4, FIX, 2), ("v0", "wait_flag", 4, MTE2, 2)],
    ),
    "another block": (
        *("core-race", "2201", STORE, ("v3", "load", 0, 1024, 32)),
        flag("v", "v", 0, MTE3),
        flag("v", "v", 1, MTE3),
    ),
    "the other vector core": ("core-race", "2201", STORE, ("v1", "load", 0, 1024, 32), flag("v", "v", 1, MTE3), []),
    "another block's cube": (
        *("core-race", "2201", STORE, ("c1", "to_l1", 0, 1024, 32)),
        flag("v", "v", 0, MTE3) + flag("v", "c", 2, MTE3, number=1),
        flag("v", "c", 2, MTE3, number=1) + flag("v", "v", 0, MTE3),
    ),
    "SyncAll": (
        *("core-race", "3510", ("c1", "fixpipe", 0, 0), READ_RESULT),
        [("*", "sync_all", 0)],
        [("*", "sync_all", 1)],
    ),
    "the cube's scalar unit": (
        *("pipe-race", "2201", FIXPIPE, ("c0", "get", 8)),
        [("c0", "barrier", ALL)],
        [("c0", "barrier", FIX)],
    ),
    "a scalar write": (
        *("cache-not-written-back", "2201", ("v0", "assign", 64, 1), LOAD),
        [("v0", "flush", 64)],
        [("v0", "flush", 0), ("v0", "barrier", ALL)],
    ),
    "two words in a cache line": (
        *("shared-cache-line", "2201", ("v0", "set", 0, 1), ("v1", "set", 60, 2)),
        [("v0", "flush", 0), ("*", "sync_all", 1)],
        [("*", "sync_all", 1)],
    ),
}


@pytest.mark.parametrize("name", PAIRS)
@pytest.mark.parametrize("order", [0, 7])
def test_two_accesses_need_the_right_thing_between_them(name, order):
    rule, arch, first, second, right, wrong = PAIRS[name]
    assert run([first, *right, second], arch, order)[:2] == ([], "")
    broken = run([first, *wrong, second], arch, order)
    assert rule in broken.rules() or (order and broken.rules())
    assert {access.line for access in broken.findings[0].accesses} == {1, len(wrong) + 2}
    assert broken.trouble


def test_a_finding_names_both_accesses_the_bytes_and_the_fix():
    (finding,) = run([LOAD, ("v0", "add", 512, 64, 64, 64)]).findings
    assert [(one.instruction, one.action, one.pipe, one.core) for one in finding.accesses] == [
        ("DataCopyPad", "writes", "MTE2", "vector core 0"),
        ("Add", "reads", "V", "vector core 0"),
    ]
    assert (finding.memory, finding.bytes) == ("UB", [64, 127])
    assert finding.fix == "add SetFlag<HardEvent::MTE2_V> after steps:1, and its WaitFlag before steps:2"


@pytest.mark.parametrize(
    ("steps", "fix"),
    [
        ([FIXPIPE, READ_RESULT], "add CrossCoreSetFlag<2, PIPE_FIX> after steps:1, and its CrossCoreWaitFlag before"),
        # The cube core runs first, but what it reads is the vector core's.
        ([STORE, ("c0", "to_l1", 0, 1024, 32)], "add CrossCoreSetFlag<2, PIPE_MTE3> after steps:1"),
        ([STORE, ("v1", "load", 0, 1024, 32)], "add CrossCoreSetFlag<1, PIPE_MTE3>"),
        ([STORE, ("v2", "load", 0, 1024, 32)], "add CrossCoreSetFlag<0, PIPE_MTE3>"),
        ([("c1", "fixpipe", 0, 0), READ_RESULT], "add SyncAll<false> after steps:1"),
        ([("v0", "set", 1024, 1), ("v0", "flush", 1024), ("v2", "store", 1024, 0, 4)], "give each core its own bytes"),
    ],
)
def test_the_fix_for_two_cores_names_the_mode_and_the_pipe(steps, fix):
    assert run(steps).findings[0].fix.startswith(fix)


def test_a_wait_on_the_wrong_pipe_is_named_though_the_cube_starts_late():
    credit = flag("v", "c", 2, MTE3, wait_on=FIX, number=1)
    (finding,) = run([*credit, FIXPIPE, *flag("c", "v", 2, FIX, wait_on=MTE3), READ_RESULT], "3510").findings
    assert finding.fix.startswith("the wait at steps:5 holds only PIPE_MTE3: make it name PIPE_MTE2")


def test_the_checker_is_exact_to_the_byte():
    rows = ("v0", "store_rows", 1, 0, 3, 4)  # bytes 1..3, 8..10, and so on
    assert not run([rows, ("v1", "store_rows", 4, 0, 4, 3)]).findings
    (finding,) = run([rows, ("v1", "fill", 0, 1, 32), *event("v1", V, MTE3), ("v1", "store", 11, 0, 5)]).findings
    assert finding.bytes == [15, 15]
    assert not run([("v0", "fill", 0, 1, 12), ("v0", "fill", 32, 1, 4), ("v0", "store", 0, 64, 32)]).findings


def test_an_earlier_read_is_remembered_behind_other_cores_reads():
    readers = [("v0", "load", 0, 0, 32), ("v2", "load", 0, 0, 32), ("v3", "load", 0, 0, 32)]
    steps = [*readers, *flag("v", "v", 1, MTE2), ("v3", "store", 0, 512, 32)]
    assert [{access.line for access in finding.accesses} for finding in run(steps).findings] == [{1, 6}]


def test_vector_instructions_in_a_row_are_a_warning_unless_the_compiler_adds_nothing():
    steps = [ADD, ("v0", "add", 512, 256, 256, 32)]
    assert [(found.rule, found.severity) for found in run(steps).findings] == [("vector-barrier", "warning")]
    assert not run(steps).trouble
    assert not run(steps, "3510").findings
    assert "PipeBarrier<PIPE_V>" in run(steps, defines=("CPU_MODEL_AUTO_SYNC=false",)).trouble


@pytest.mark.parametrize("steps", [[LOAD, ("v0", "get_ub", 0), ADD], [("v0", "assign_ub", 256, 5), STORE]])
def test_the_compiler_orders_the_scalar_unit_of_a_vector_core(steps):
    assert not run(steps).findings
    assert "pipe-race" in run(steps, defines=("CPU_MODEL_AUTO_SYNC=false",)).rules()


def test_a_large_mmad_needs_no_barrier():
    assert not run([("c0", "mmad", 0, 160), MMAD]).findings


def test_atomics_of_one_kind_do_not_race_but_a_plain_access_does():
    adds = [("v", "fill", 0, 2, 32), *event("v", V, MTE3), ("v", "atomic", 1), ("v", "store", 0, 0, 32)]
    adds.append(("v", "atomic", 0))
    assert not run(adds).findings
    assert run(adds).word(0) == run([]).word(0) + 8
    assert "core-race" in run([*adds, ("c0", "to_l1", 0, 0, 32)]).rules()
    assert "core-race" in run([*adds[:4], ("v2", "atomic", 2), *adds[4:]]).rules()
    assert "pipe-barrier" in run([("v0", "store", 0, 64, 32), *[("v0", *step[1:]) for step in adds]]).rules()


def test_the_same_value_from_two_cores_is_a_warning():
    ran = run([("v", "fill", 0, 2, 32), *event("v", V, MTE3), ("v", "store", 0, 0, 32)])
    assert (ran.rules(), ran.trouble) == (["same-value"], "")


def test_a_reader_needs_to_wait_for_only_one_of_two_equal_writes():
    for waited, values, rules in (("v0", 2, {"same-value"}), ("v1", 2, {"same-value"}), ("v0", 3, {"core-race"})):
        steps = [("v0", "fill", 0, 2, 32), ("v1", "fill", 0, values, 32), *event("v", V, MTE3)]
        steps += [(core, "store", 0, 0, 32) for core in ("v0", "v1")]
        steps += [*event(waited, MTE3, MTE2), (waited, "load", 64, 0, 32)]
        assert rules <= set(run(steps).rules()) <= rules | {"same-value"}


def test_filling_a_buffer_again_is_a_warning_only_with_the_same_constant():
    first = [("v0", "fill", 256, 7, 256), *event("v0", V, MTE3), STORE]
    assert run([*first, ("v0", "fill", 256, 7, 256)], "3510").rules() == ["same-value"]
    assert run([*first, ("v0", "fill", 256, 8, 256)], "3510").rules() == ["pipe-race"]


def test_a_cached_line_goes_stale():
    steps = [("v1", "get", 1028), ("*", "sync_all", 1), STORE, ("*", "sync_all", 1), ("v1", "get", 1024)]
    assert run(steps).rules() == ["stale-cache"]
    assert not run([*steps[:4], ("v1", "flush", 1024), steps[4]]).findings


@pytest.mark.parametrize(("writer", "reader"), [("v0", "v3"), ("v3", "v0")])
def test_a_core_that_polls_gm_sees_what_came_before_the_signal(writer, reader):
    data, done = (writer, "store", 1024, 0, 512), (writer, "barrier", ALL)
    signal = [(writer, "set", 0, 77), (writer, "flush", 0)]
    use = (reader, "load", 0, 1024, 512)
    assert not run([data, done, *signal, (reader, "poll", 0, 77), use]).findings
    assert run([data, *signal, (reader, "poll", 0, 77), use]).rules() == ["core-race"]
    assert "core-race" in run([data, done, *signal, (reader, "get", 0), use]).rules()


@pytest.mark.parametrize("order", range(4))
def test_a_poll_whose_signal_is_there_already_is_no_race(order):
    steps = [("v0", "set", 0, 77), ("v0", "flush", 0), ("v3", "set", 64, 78), ("v3", "flush", 64)]
    ran = run([*steps, ("v0", "poll", 64, 78), ("v3", "poll", 0, 77)], order=order)
    assert (ran.findings, ran.trouble) == ([], "")


def test_a_poll_that_nothing_answers_is_a_hang():
    assert run([("v0", "poll", 0, 77)]).rules() == ["hang"]


def test_inside_a_reg_function_a_load_from_another_register_needs_a_barrier():
    begin, store, end = ("v0", "function", 1), ("v0", "store_reg", 0, 0), ("v0", "function", 0)
    other, same = ([("v0", "load_reg", register, 0), ("v0", "store_reg", 512, register)] for register in (1, 0))
    assert run([begin, store, *other, end], "3510").rules() == ["reg-barrier"]
    for between in [("v0", "memory_barrier")], [end, begin]:
        assert not run([begin, store, *between, *other, end], "3510").findings
    assert not run([begin, store, *same, end], "3510").findings


def test_the_compiler_does_not_order_reg_code_and_the_scalar_unit():
    store, get = ("v0", "store_reg", 0, 0), ("v0", "get_ub", 0)
    assert run([store, get], "3510").rules() == ["pipe-race"]
    assert not run([store, *event("v0", V, S), get], "3510").findings


def test_an_instruction_behind_a_wait_keeps_the_registers_of_its_issue():
    steps = [("v0", "wait_event", V, MTE3, 0), ("v0", "atomic", 1), ("v0", "store", 0, 0, 32), ("v0", "atomic", 0)]
    ran = run([*steps, ("v0", "fill", 0, 5, 32), ("v0", "set_event", V, MTE3, 0)])
    assert (ran.findings, ran.word(0)) == ([], run([]).word(0) + 5)


def test_memory_does_not_grow_with_the_number_of_instructions():
    steps = [("*", "sync_all", 0), *flag("c", "v", 2, FIX, wait_on=MTE2), LOAD, *event("v", MTE2, V), ADD]
    steps += [*event("v", V, MTE2), ("v0", "get", 4096), ("v0", "flush", 4096)]
    assert run([*steps, ("*", "repeat", len(steps), 30_000)], "3510", megabytes=24)[:2] == ([], "")
