import json
import re
from itertools import pairwise

import pytest

from tests.timing.kernels import ADD, ADD_SOURCE, COUNTS_POSITIVE, OVERRUN, PLAIN, TANH, TWICE, WRONG, line_of

KIB = 1024
TILE_BYTES = 16000


def profile(kernels, example, *arguments, options=()):
    return kernels.run("profile", example, *options, "--json", "--", *arguments).json["results"][0]


def by(rows, key, *fields):
    return {row[key]: tuple(row[field] for field in fields) for row in rows}


@pytest.mark.parametrize("rounds", [3, 600], ids=["with its arithmetic", "without"])
def test_the_counts_of_a_vector_kernel_are_exact(kernels, rounds):
    kernels.write({"examples/01_add/README.md": "```\n./01_add 2 2 0\n```\n"})
    result = profile(kernels, "01_add", rounds, 2, PLAIN)
    counts, tiles = result["counts"], 4 * rounds
    assert result["verdict"] == "pass"
    assert any("too large" in line for line in result["not_checked"]) == counts["is_cut"] == (rounds > 3)
    assert by(counts["buffers"], "name", "used", "capacity") == {"UB": (6 * TILE_BYTES, 192 * KIB)}
    assert by(counts["paths"], "path", "bytes", "instructions") == {
        "GM to UB": (2 * tiles * TILE_BYTES, 2 * tiles),
        "UB to GM": (tiles * TILE_BYTES, tiles),
    }
    assert sorted((one["bytes"], one["times_read"], one["times_written"]) for one in counts["gm"]) == [
        (TILE_BYTES, tiles, 0),
        (tiles * TILE_BYTES, 0, 1),
        (tiles * TILE_BYTES, 1, 0),
    ]
    work = (rounds, 4 * 4000 * rounds, 3 * TILE_BYTES * rounds)
    assert by(counts["cores"], "name", "tiles", "vector_elements", "gm_bytes") == {
        f"vector core {core}": work for core in range(4)
    }
    # 4000 floats are 62.5 repeats of 64.
    assert by(counts["padding"], "what", "useful", "total")["vector lanes"] == (4 * tiles * 4000, 4 * tiles * 63 * 64)


def test_the_counts_of_a_matmul_with_tails_are_exact(kernels):
    # Two tiles: 128 and 2 rows, of 20 columns. K is 64 + 8.
    counts = profile(kernels, "00_matmul", 130, 20, 72)["counts"]
    assert by(counts["paths"], "path", "bytes", "instructions") == {
        "GM to L1": ((130 + 2 * 20) * 72 * 2, 8),
        "L1 to L0A": ((128 + 16) * 80 * 2, (8 + 1) * 2),
        "L1 to L0B": (2 * 32 * 80 * 2, 4),
        "L0C to GM": (130 * 20 * 4, 2),
    }
    assert by(counts["buffers"], "name", "used") == {
        "L1": ((128 + 20) * 64 * 2,),
        "L0A": (128 * 64 * 2,),
        "L0B": (32 * 64 * 2,),
        "L0C": (128 * 32 * 4,),
    }
    assert [(one["times_read"], one["times_written"]) for one in counts["gm"]] == [(1, 0), (2, 0), (0, 1)]
    assert [(core["tiles"], core["multiply_adds"]) for core in counts["cores"]] == [
        (1, 128 * 20 * 72),
        (1, 2 * 20 * 72),
        *[(0, 0)] * 22,
    ]
    assert by(counts["padding"], "what", "useful", "total") == {
        "multiply-adds": (130 * 20 * 72, 144 * 32 * 80),
        "bytes loaded from GM": (170 * 72 * 2, 170 * 80 * 2),
        "results in L0C": (130 * 20, 144 * 32),
    }


def test_rows_that_a_kernel_adds_to_its_mmad_are_padding(kernels):
    # The kernel multiplies 16 rows where there is one.
    padding = by(profile(kernels, "00_matmul", 1, 32, 128)["counts"]["padding"], "what", "useful", "total")
    assert padding["multiply-adds"] == (32 * 128, 16 * 32 * 128)


def test_a_large_matmul_is_timed_without_its_arithmetic_or_its_reference(kernels):
    options = ["--chip", "Ascend 910B4", "--timeout", 30, "--html", "page.html"]
    result = profile(kernels, "00_matmul", 4096, 2560, 4096, options=options)
    assert "not checked: the numbers at 4096 2560 4096" in kernels.read("page.html")
    assert (result["verdict"], result["chip"]) == ("pass", "910B4")
    assert result["checked"] and "4096 2560 4096" in result["not_checked"][-1]
    assert [core["tiles"] for core in result["counts"]["cores"]] == [16] * 20
    assert [one["times_read"] for one in result["counts"]["gm"]] == [10, 32, 0]
    # 4096 multiply-adds in a cycle, at 1500 MHz.
    busy = by(result["estimate"]["pipes"], "pipe", "busy_us")
    assert busy["mac"][0] == pytest.approx(16 * 128 * 256 * 4096 / 4096 / 1500, rel=0.05)
    # Its pipes take turns.
    assert result["estimated_us"] > busy["mac"][0] + busy["mte2"][0] + busy["mte1"][0]
    assert result["busiest"] == "mte2"


def test_without_double_buffering_it_is_slower_and_the_page_shows_why(kernels):
    double = profile(kernels, "01_add", 40, 2, PLAIN)
    single = profile(kernels, "01_add", 40, 1, PLAIN, options=["--html", "single.html"])
    assert single["estimated_us"] > 1.15 * double["estimated_us"]

    def waits_for_its_buffer(result):
        waits = [wait for wait in result["estimate"]["waits"] if wait["pipe"] == "mte2"]
        return sum(wait["us"] for wait in waits if wait["line"] == line_of(ADD, "in.AllocTensor"))

    assert waits_for_its_buffer(single) > max(single["estimated_us"] / 10, 1.5 * waits_for_its_buffer(double))
    page = kernels.read("single.html")
    assert "LocalTensor&lt;float&gt; both = in.AllocTensor&lt;float&gt;();" in page.partition("path waits")[2]
    assert not re.search(r"(src|href)=|https?:", page)


def test_the_trace_has_each_pipe_with_spans_that_do_not_overlap(kernels):
    result = profile(kernels, "01_add", 3, 2, PLAIN, options=["--trace", "out/t.json"])
    events = json.loads(kernels.read("out/t.json"))["traceEvents"]
    names = {(e["pid"], e["tid"]): e["args"]["name"] for e in events if e["name"] == "thread_name"}
    assert sorted(names.values()) == sorted(["scalar", "mte2", "vec", "mte3"] * 4)
    for thread, name in names.items():
        spans = [e for e in events if e["ph"] == "X" and (e["pid"], e["tid"]) == thread]
        assert all(a["ts"] + a["dur"] <= b["ts"] + 1e-9 for a, b in pairwise(spans))
        assert all(span["ts"] + span["dur"] <= result["estimated_us"] + 0.002 for span in spans)
        if name == "mte3":
            copies = [span["args"] for span in spans if span["cat"] == "work"]
            assert copies == [{"line": f"{ADD_SOURCE}:{line_of(ADD, 'DataCopy(z')}", "instructions": 1}] * 3


def test_the_text_keeps_counts_and_estimates_apart_and_gives_the_error(kernels):
    text = kernels.run("profile", "01_add", "--", 3, 2, PLAIN).out
    counted, estimated = text.split("Estimated for 910B1, not measured:")
    assert "UB 93.8 KiB of 192 KiB" in counted and " us" not in counted
    assert re.search(r"On [1-9]\d+ published times .* median error was [1-9]\d?%", estimated)
    assert "msprof op ./01_add 3 2 0" in estimated
    assert "4 of 48 vector cores have work" in counted
    # One line allocates all three, so their first uses tell them apart.
    assert f"read 12x, first at add.cpp:{line_of(ADD, 'DataCopy(both[TILE]')}" in counted


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [((3, 2, WRONG), "wrong numbers"), ((600, 2, OVERRUN), "of a GM buffer of 38400000 bytes")],
)
def test_a_kernel_that_does_not_pass_gets_its_fault_and_no_time(kernels, arguments, fault):
    ran = kernels.run("profile", "01_add", "--html", "page.html", "--json", "--", *arguments)
    (result,) = ran.json["results"]
    assert (ran.status, result["verdict"], result["estimated_us"], result["counts"]) == (1, "fail", None, None)
    assert fault in result["detail"]
    assert not (kernels.root / "page.html").exists()


def test_an_instruction_with_no_known_cost_is_named(kernels):
    assert not profile(kernels, "01_add", 3, 2, PLAIN)["partial"]
    text = kernels.run("profile", "01_add", "--", 3, 2, TANH).out
    assert "not measured, and partial" in text
    assert f"Tanh at {ADD_SOURCE}:{line_of(ADD, 'Tanh(')} has no published rate" in text


def test_arithmetic_that_control_flow_needs_is_done(kernels):
    kernels.write({"examples/01_add/README.md": "```\n./01_add 2 2 0\n```\n"})
    # Every other round has a sum of 2, and then one more instruction.
    cores = profile(kernels, "01_add", 360, 2, COUNTS_POSITIVE)["counts"]["cores"]
    assert [core["vector_elements"] for core in cores] == [(4 * 360 + 180) * 4000] * 4


def test_launches_add_up_and_the_second_finds_its_data_in_l2(kernels):
    estimate = profile(kernels, "01_add", 20, 1, TWICE)["estimate"]
    first, second = estimate["launches_us"]
    assert second < first and estimate["us"] == pytest.approx(first + second, abs=0.01)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--chip", "310P"], "no chip that has rates"),
        (["--chip", "910B3", "--cores", "24"], "--cores takes 1 to 20"),
        (["--chip", "950", "--arch", "2201"], "leave out --arch"),
        (["--html", ADD_SOURCE], "has to end in .html"),
        (["--trace", ADD_SOURCE], "has to end in .json"),
    ],
)
def test_bad_options_get_one_line(kernels, words, message):
    ran = kernels.run("profile", "01_add", *words)
    assert ran.status == 2 and message in ran.err


@pytest.mark.parametrize("arguments", [(), (3, 2), (0, 2, PLAIN), ("a", 2, PLAIN)])
def test_missing_arguments_and_empty_jobs_get_no_time(kernels, arguments):
    result = profile(kernels, "01_add", *arguments)
    assert (result["verdict"], result["estimated_us"]) == ("needs-input", None)
    assert "after --: rounds buffers variation" in result["detail"]
