"""Waits that never end, and signals that are not used as the chip wants."""

import pytest

from tests.cpu_model.machine import ALL, FIX, MTE1, MTE2, MTE3, M, S, V, event, run


def mmad(unit_flag, columns=160):
    return ("c0", "mmad", 0, columns, unit_flag)


def drain(unit_flag, fractals=10, to=0, by="fixpipe"):
    return [("c0", by, to + 1024 * index, 1024 * index, unit_flag) for index in range(fractals)]


SET, WAIT = ("c", "set_flag", 2, FIX, 1), ("v", "wait_flag", 2, S, 1)
BACK = [("v", "set_flag", 2, MTE3, 2), ("c", "wait_flag", 2, S, 2)]

# The steps, the line that is blamed, and the message.
BROKEN = {
    "no set": ([("v0", "wait_event", MTE2, V, 1), ("v0", "barrier", ALL)], 1, "MTE2_V 1, which no SetFlag has set"),
    "waits in a ring": (
        [("v0", "wait_event", MTE2, V, 0), *event("v0", V, MTE2), ("v0", "set_event", MTE2, V, 0)],
        1,
        "stands behind a wait that depends on this one",
    ),
    "no wait": ([("c0", "set_event", M, MTE1, 2)], 1, "event M_MTE1 2 is still set"),
    "two sets": ([("v0", "set_event", V, MTE2, 0)] * 2 + [("v0", "wait_event", V, MTE2, 0)] * 2, 2, "V_MTE2 0 again"),
    "no flag": ([WAIT], 1, "waits for flag 1, which nothing will signal (4 of 6 cores wait"),
    "one vector core": ([("v0", "set_flag", 2, V, 0), ("c0", "wait_flag", 2, S, 0)], 2, "waits for flag 0"),
    "a flag left set": ([SET, SET, WAIT], 2, "flag 1 is still set in vector core 0"),
    "a flag that not all set": ([("v0", "set_flag", 0, V, 3)], 1, "not all the cores"),
    "sixteen sets": ([SET, WAIT] * 16, 31, "16th time"),
    "an answer too early": ([*BACK, *[SET, WAIT] * 16], 33, "16th time"),
    "a flag on all pipes": ([("c", "set_flag", 2, ALL, 0)], 1, "cannot set a flag of mode 2 on PIPE_ALL"),
    "event 8": (event("v0", V, MTE2, 8), 1, "the event id is 8, outside its range 0..7"),
    "no last Mmad": ([mmad(2), *drain(3)], 2, "which no Mmad will set"),
    "no unit flag in Mmad": ([mmad(0), *drain(3)], 2, "which no Mmad will set"),
    "two last Mmads": ([mmad(3), mmad(3), *drain(3, 9)], 2, "no Fixpipe will clear"),
    "a Fixpipe that keeps L0C": ([mmad(3), *drain(2)], 1, "unit flag of L0C is still set"),
    "a Fixpipe without the unit flag": ([mmad(3), *drain(0, 1)], 2, "nothing orders the two"),
}


@pytest.mark.parametrize("name", BROKEN)
def test_a_broken_protocol_fails_at_its_line(name):
    steps, line, message = BROKEN[name]
    trouble = run(steps).trouble
    assert trouble.startswith(f"steps:{line}: ")
    assert message in trouble
    assert run(steps, order=3).trouble


@pytest.mark.parametrize(
    "steps",
    [
        [*[SET, WAIT] * 15, *BACK] * 3,
        # A single buffer: the second set stands behind a wait for the first one's reader.
        [
            *[("v0", "set_event", MTE2, V, 0), ("v0", "wait_event", V, MTE2, 0), ("v0", "set_event", MTE2, V, 0)],
            *[("v0", "wait_event", MTE2, V, 0), ("v0", "set_event", V, MTE2, 0), ("v0", "wait_event", MTE2, V, 0)],
        ],
        [mmad(2), mmad(3), *drain(3), mmad(3, 16), *drain(2, 1, 11264), *drain(3, 1, 12288)],
        [("c0", "wait_event", M, FIX, 0), *drain(0), mmad(0), ("c0", "set_event", M, FIX, 0)],
    ],
)
@pytest.mark.parametrize("order", [0, 1, 2])
def test_a_sound_protocol_passes(steps, order):
    assert run(steps, order=order)[:2] == ([], "")


def test_a_store_and_an_atomic_add_with_only_the_unit_flag_between_them_are_a_warning():
    store, add = drain(3, 1), [("c0", "atomic", 1), *drain(3, 1, by="copy_l0c"), ("c0", "atomic", 0)]
    ran = run([mmad(3, 16), *store, mmad(3, 16), *add])
    assert (ran.rules(), ran.trouble) == (["unit-flag-order"], "")
    assert run([mmad(3, 16), *drain(2, 1), *add]).rules() == ["pipe-barrier"]


def test_fixpipe_has_its_own_barrier():
    add = [("c0", "atomic", 1), *drain(3, 1), ("c0", "atomic", 0)]
    assert run([mmad(3, 16), *drain(2, 1), *add])[:2] == ([], "")


def test_sync_all_needs_all_blocks_on_the_chip_at_once():
    assert not run([("*", "sync_all", 0)], blocks=24).trouble
    assert "only 24 at a time" in run([("*", "sync_all", 0)], blocks=25).trouble


def test_a_kernel_leaves_no_mutex_locked_and_no_atomic_mode_on():
    assert "mutex 2 is still locked" in run([("v0", "lock", V, 2)], "3510").trouble
    ran = run([("v0", "atomic", 1), ("v0", "store", 0, 0, 32)])
    assert (ran.rules(), ran.trouble) == (["atomic-left-on"], "")


def test_set_fixpipe_config_clears_the_unit_flags_that_are_left():
    assert run([mmad(3), *drain(3, 1), ("c0", "clear_unit_flags"), mmad(3), *drain(3, 10, 2048)])[:2] == ([], "")


def test_3510_has_no_scalar_barrier():
    assert "no barrier for PIPE_S" in run([("v0", "barrier", S)], "3510").trouble


def test_a_hang_before_reg_code_brings_no_false_races():
    steps = [("v0", "wait_flag", 4, V, 0), ("v0", "load", 0, 0, 256), *event("v0", MTE2, V), ("v0", "load_reg", 0, 0)]
    assert run(steps, "3510").rules() == ["hang"]


def test_a_reg_instruction_cannot_be_kept_for_later():
    steps = [("v0", "wait_event", MTE2, V, 0), ("v0", "load_reg", 0, 0)]
    assert "no SetFlag has set" in run(steps, "3510").trouble
    assert "the CPU model lacks" in run([*steps, ("v0", "set_event", MTE2, V, 0)], "3510").trouble
