import subprocess
import sys

import pytest

USE = """
import sys, torch
torch.ops.load_library(sys.argv[1])
a, b = torch.rand(40, 30), torch.rand(50, 1400)
left, right = a.t()[3:20:2, 1:], b[2:41, 5:12]
print(torch.allclose(torch.ops.catlass.plain_matmul(left, right), left @ right))
for problem in ((left, b[:39]), (torch.rand(1, 2001), torch.rand(2001, 1))):
    try:
        torch.ops.catlass.plain_matmul(*problem)
    except ValueError as error:
        print(error)
"""


def new(library, example, out, *more):
    return library.run("torch-op", "new", example, "--out", out, "--json", *more)


def test_the_extension_is_standalone_and_a_second_run_keeps_it(library, tmp_path):
    out = tmp_path / "扩展 op"
    assert new(library, "00", out, "--no-verify", "--dry-run").json["diff"]
    assert not out.exists()
    assert len(new(library, "00", out, "--no-verify").json["files"]) == 7
    assert (out / "kernel/kernel.cpp").read_text(encoding="utf-8").startswith("/* Copyright the sample's authors. */")
    assert str(library.root) in (out / "CMakeLists.txt").read_text(encoding="utf-8")
    (out / "README.md").write_text("mine")
    assert new(library, "00", out, "--no-verify").json["files"] == []
    assert new(library, "00", out, "--no-verify", "--force").json["files"] == [str(out / "README.md")]
    assert library.git("status", "--porcelain") == ""


def test_a_folder_that_holds_something_else_is_refused(library):
    for out in ("examples", "tests/optest/README.md", ".git/op"):
        assert new(library, "00", out, "--no-verify", "--force").status == 2
    assert library.run("torch-op", "new", "00").status == 2
    assert library.git("status", "--porcelain") == ""


@pytest.mark.usefixtures("with_torch")
class TestOnTheCpuModel:
    def test_the_operator_takes_views_and_raises_when_the_kernel_cannot_take_the_problem(self, library):
        (result,) = new(library, "00", "op").json["results"]
        assert result["verdict"] == "pass", result["detail"]
        done = subprocess.run([sys.executable, "-c", USE, result["host_library"]], capture_output=True, text=True)
        assert done.stdout.splitlines() == [
            "True",
            "plain_matmul: the kernel cannot take this problem",
            "plain_matmul: K is too deep.",
        ], done.stderr

    def test_scalars_and_other_layouts_work_and_a_planted_fault_fails(self, library):
        assert new(library, "01", "op").json["results"][0]["verdict"] == "pass"
        library.write(
            {"op/kernel/kernel.cpp": library.read("op/kernel/kernel.cpp").replace("layout::zN", "layout::RowMajor")}
        )
        assert new(library, "01", "op").json["results"][0]["verdict"] == "fail"

    def test_a_filled_spec_gives_an_operator_with_two_results(self, library, row_sums_spec):
        (result,) = new(library, "03", "op", "--spec", row_sums_spec).json["results"]
        assert result["verdict"] == "pass", result["detail"]
