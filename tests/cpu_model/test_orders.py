"""An independent check of the race checker: where it finds nothing, every legal order gives the same bytes.

A generated program starts with no synchronization, and gets only what the findings ask for. So it ends with about as
little as the checker accepts, and a race that the checker missed would still be in it.
"""

import random

import pytest

from tests.cpu_model.machine import ALL, MTE3, PIPES, S, event, run

ORDERS = range(1, 9)
VECTOR_CORES, CUBE_CORES = ("v0", "v1", "v2"), ("c0", "c1")


def random_step(pick):
    def ub():
        return 256 * pick.randrange(3)

    gm, length = pick.randrange(2048), pick.randint(1, 256)
    if pick.random() < 0.6:
        steps = [("load", ub(), gm, length), ("store", gm, ub(), length), ("add", ub(), ub(), ub(), 256)] * 2
        steps += [("fill", ub(), pick.randrange(99), 4 * pick.randint(1, 64)), ("get_ub", ub()), ("set_ub", ub(), 1)]
        return (pick.choice(VECTOR_CORES), *pick.choice(steps))
    steps = [("to_l1", 0, gm, 512), ("to_l0", pick.randrange(2), 0, 0), ("mmad", 0, 16, 0, pick.randrange(2))]
    return (pick.choice(CUBE_CORES), *pick.choice([*steps, ("fixpipe", gm // 4 * 4, 0)]))


def generated(seed):
    pick = random.Random(seed)
    return [random_step(pick) for _ in range(pick.randint(8, 24))]


def with_all_results(steps):
    return [
        *steps,
        ("*", "barrier", ALL),
        *[(core, "store", 4096 + 768 * i, 0, 768) for i, core in enumerate(VECTOR_CORES)],
    ]


def ordering(first, second, pipe, other, number):
    """The least that makes `other` on the second core wait for `pipe` on the first."""
    if first == second:
        return [(first, "barrier", pipe)] if pipe == other else event(first, pipe, other, number % 8)
    blocks = {int(core[1]) // (2 if core[0] == "v" else 1) for core in (first, second)}
    if first[0] == second[0]:
        mode = int(first[0] == "v" and len(blocks) == 1)
    elif len(blocks) == 1:
        mode = 2
    else:
        return [("*", "sync_all", 0)]
    return [
        (first[0], "set_flag", mode, MTE3 if pipe == S else pipe, number),
        (second[0], "wait_flag", mode, other, number),
    ]


def repaired(steps, arch):
    for number in range(200):
        races = [found for found in run(with_all_results(steps), arch).findings if found.rule != "vector-barrier"]
        if not races:
            return steps
        first, second = sorted(races[0].accesses, key=lambda access: access.line)
        cores = steps[first.line - 1][0], steps[second.line - 1][0]
        added = ordering(*cores, PIPES[first.pipe], PIPES[second.pipe], number % 11)
        steps = [*steps[: second.line - 1], *added, *steps[second.line - 1 :]]
    raise AssertionError("the fixes that the findings ask for do not end them")


def results(steps, arch):
    return [run(with_all_results(steps), arch, order) for order in (0, *ORDERS)]


@pytest.mark.parametrize("seed", range(24))
def test_where_no_race_is_found_all_orders_give_the_same_bytes(seed):
    arch = ("2201", "3510")[seed % 2]
    runs = results(repaired(generated(seed), arch), arch)
    assert {ran.trouble for ran in runs} == {""}
    assert len({ran.memory for ran in runs}) == 1


def test_other_orders_do_change_what_a_race_gives_and_each_finds_a_race():
    programs = [results(generated(seed), "2201") for seed in range(6)]
    differing = [runs for runs in programs if len({ran.memory for ran in runs}) > 1]
    assert len(differing) >= 4
    assert all(ran.trouble for runs in differing for ran in runs)


def test_a_seed_repeats_its_order():
    assert run(generated(1), order=5) == run(generated(1), order=5)
