"""Operators that are made from an example's own host code, with its own runs as the reference."""

import subprocess
import sys

import pytest

from tests.operators.conftest import unpacked
from tests.operators.test_verdicts import edit, result_of

SOURCE = "examples/06_segments/segments.cpp"
KEPT_KERNEL = "tests/optest/kernels/06_segments/segments.cpp"
USE = """
import pytest, sys, torch
torch.ops.load_library(sys.argv[1])
segments, table = torch.ops.catlass.segments, torch.arange(40.0).view(4, 10).T
lengths = torch.tensor([1, 9], dtype=torch.int32)
sums, sizes = segments(table, lengths, 2.0, 2, 10, 4)
assert torch.equal(sums, torch.stack([table[:1].sum(0), table[1:].sum(0)]) * 2) and torch.equal(sizes, lengths)
assert torch.equal(segments(table.flatten(), lengths, 2.0, 2, 10, 4)[0], sums)
for arguments, words in [
    ((table.T, lengths, 2.0, 2, 10, 4), r"table must have shape .10, 4."),
    ((table, lengths[:1], 2.0, 2, 10, 4), "lengths must have shape"),
    ((table, lengths, 2.0, 9, 10, 4), "at most 8 segments"),
    ((table, lengths, 2.0, 258, 10, 4), "258 is too large"),
    ((table, lengths, 2.0, 2, 0, 4), "rows cannot be 0"),
]:
    with pytest.raises(ValueError, match=words):
        segments(*arguments)
"""


@pytest.fixture(autouse=True)
def segments(library):
    edit(library, "examples/CMakeLists.txt", "else()", "    add_subdirectory(06_segments)\nelse()")
    library.commit(unpacked("segments.txt"))


@pytest.mark.usefixtures("with_torch")
def test_the_extension_computes_other_problems_than_those_recorded(library):
    result = result_of(library, "torch-op", "new", "06", "--out", "op")
    assert result["verdict"] == "pass", result["detail"]
    assert any("other values than count = 3, rows = 21" in warning for warning in result["warnings"])
    done = subprocess.run([sys.executable, "-c", USE, result["host_library"]], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
    kernel = library.read("op/kernel/kernel.cpp")
    assert not [word for word in ("ReadFile", "aclFinalize", "aclrtFree", "hostTable", "Golden") if word in kernel]


@pytest.mark.usefixtures("with_torch")
def test_a_fault_in_the_operators_copy_of_the_kernel_fails(library):
    before = library.json("optest", "check")["findings"]
    assert result_of(library, "optest", "add", "06")["verdict"] == "pass"
    assert library.json("optest", "check")["findings"] == before
    edit(library, KEPT_KERNEL, "i < end; ++i", "i + 1 < end; ++i")
    result = result_of(library, "optest", "add", "06")
    assert (result["verdict"], "not close" in result["detail"]) == ("fail", True), result["detail"]


def test_force_replaces_the_whole_integration(library):
    library.json("optest", "add", "06", "--no-verify")
    library.commit()
    library.json("optest", "add", "06", "--no-verify", "--force")
    assert library.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("old", "new", "verdict", "words"),
    [
        ("i < end; ++i", "i + 1 < end; ++i", "fail", "the example, run by itself: wrong numbers"),
        ("puts(isRight ?", "puts(true ?", "needs-input", "also passes when no kernel runs"),
        ("void Reserve(", "oops Reserve(", "needs-input", "cannot take their place"),
    ],
)
def test_only_an_example_that_passes_a_real_comparison_is_a_reference(library, old, new, verdict, words):
    edit(library, SOURCE, old, new)
    result = result_of(library, "optest", "add", "06")
    assert (result["verdict"], words in result["detail"]) == (verdict, True), result["detail"]
    assert library.git("status", "--porcelain").split() == ["M", SOURCE]


def test_cases_choose_the_examples_arguments(library):
    command = "torch-op", "new", "06", "--out", "op", "--no-verify", "--spec", "-"
    library.json(*command, stdin="cases: {wide: {columns: 40}, many: {count: 8, rows: 30}}")
    assert '"many": {"count": 8, "rows": 30, "columns": 5}' in library.read("op/test_segments.py")
    error = library.run(*command, "--force", "--json", stdin="cases: {wide: {width: 40}}").json["error"]
    assert "no argument width; it has count, rows, columns" in error


def test_the_script_says_what_plain_bytes_hold(library):
    """The example counts them by another type of the same width."""
    edit(library, SOURCE, "rows * sizeof(float)", "rows * sizeof(int32_t)")
    edit(library, SOURCE, "vector<float> hostTable(rows * columns)", "vector<uint8_t> hostTable(sizeTable)")
    library.json("torch-op", "new", "06", "--out", "op", "--no-verify")
    assert "| `table` | float32, `(rows, columns)`. |" in library.read("op/README.md")


def test_a_library_header_that_does_not_compile_fails(library):
    edit(library, "include/catlass/kernel/toy.hpp", "namespace Catlass {", "namespace Catlass { oops;")
    result = result_of(library, "optest", "add", "06")
    assert (result["verdict"], "toy.hpp:3" in result["detail"]) == ("fail", True), result["detail"]


def test_a_fault_that_needs_more_than_the_readmes_sizes_fails(library):
    source = "examples/04_halved/halved.cpp"
    edit(library, "examples/CMakeLists.txt", "else()", "    add_subdirectory(04_halved)\nelse()")
    library.write(unpacked("runnable.txt") | {"examples/04_halved/README.md": "```\n./04_halved 21 32 32\n```\n"})
    edit(library, source, "04_halved m n k", "04_halved pixels filters channels")
    edit(
        library,
        source,
        "    golden::CompareData(",
        "    for (float& value : hostGolden) value += 0;\n    golden::CompareData(",
    )
    edit(library, "include/catlass/kernel/toy.hpp", "right.at(d, j)", "right.at(d, j % 64)")
    result = result_of(library, "optest", "add", "04")
    assert (result["verdict"], result["detail"][-9:]) == ("fail", "[7 80 80]"), result["detail"]
