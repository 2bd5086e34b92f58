"""What a `pass` needs, and who is blamed for a `fail`."""

import pytest
import yaml

from tests.operators.conftest import unpacked

KERNEL = "include/catlass/kernel/toy.hpp"
PLAIN = "examples/00_plain_matmul/plain.cpp"
WRAPPER = "tests/optest/torch_catlass/ops/plain_matmul.py"
TEST = "tests/optest/tests/test_00_plain_matmul.py"
CALL = "    result = torch.ops.catlass.plain_matmul(*arguments)\n"
PRODUCT = "    result = (mat1.mT if transA else mat1) @ (mat2.mT if transB else mat2)\n"
SMALL_TEST = """
import torch
from torch_catlass import plain_matmul

def test_small():
    a, b = torch.randn(16, 16), torch.randn(16, 16)
    assert torch.allclose(plain_matmul(a, b, "float32", transB=True), a @ b.T, atol=1e-3)
"""


def edit(library, path, old, new):
    assert old in library.read(path)
    library.write({path: library.read(path).replace(old, new)})


def result_of(library, *words, **more):
    (result,) = library.json(*words, **more)["results"]
    return result


@pytest.mark.parametrize(
    "change",
    [
        "for (auto& value : hostGolden) value = value / (1 + exp(-value));",
        "for (size_t i = 0; i < hostGolden.size(); ++i) { hostGolden[i] *= 2; }",
        "std::transform(hostGolden.begin(), hostGolden.end(), hostGolden.begin(), Silu);",
        "float* values = hostGolden.data(); Activate(values);",
        "golden::CompareData(hostC, Silu(hostGolden), k);",
    ],
)
def test_golden_values_that_are_changed_before_the_comparison_leave_a_gap(library, change):
    edit(library, PLAIN, "    golden::CompareData(", f"    {change}\n    golden::CompareData(")
    for command in (["optest", "add"], ["torch-op", "new", "--out", "op"]):
        result = result_of(library, *command, "00")
        assert (result["verdict"], list(result["gaps"])) == ("needs-input", ["reference"])
        assert "gives `mat1 @ mat2`" in result["detail"]


@pytest.mark.usefixtures("with_torch")
class TestAPassNeedsTheKernel:
    @pytest.fixture(autouse=True)
    def added(self, library):
        library.json("optest", "add", "00", "--no-verify")

    @pytest.mark.parametrize(
        ("body", "cause"),
        [
            (PRODUCT, "launched no kernel"),
            (CALL + PRODUCT, "also passes when no kernel runs"),
            (f"    if k % 16:\n    {PRODUCT}    else:\n    {CALL}", "[ragged] passes, but the operator launched no"),
        ],
        ids=["never", "result unused", "only for full tiles"],
    )
    def test_a_wrapper_that_computes_in_pytorch_fails(self, library, body, cause):
        edit(library, WRAPPER, CALL, body)
        result = result_of(library, "optest", "add", "00")
        assert (result["verdict"], cause in result["detail"]) == ("fail", True), result["detail"]

    def test_a_small_test_that_is_kept_does_not_hide_a_dropped_tail(self, library):
        library.write({TEST: SMALL_TEST})
        assert result_of(library, "optest", "add", "00")["detail"].endswith("and 6 of our 6 shapes")
        edit(library, KERNEL, "d < k; ++d) sum", "d < k / 16 * 16; ++d) sum")
        result = result_of(library, "optest", "add", "00")
        assert (result["verdict"], result["detail"][:26]) == ("fail", "test_at_our_shapes[ragged]")
        assert library.read(TEST) == SMALL_TEST

    def test_a_kept_test_alone_is_no_pass_where_the_reference_is_unknown(self, library):
        library.write({TEST: SMALL_TEST})
        edit(library, PLAIN, "golden::ComputeMatmul(", "golden::ComputeSomething(")
        edit(library, PLAIN, "golden::ComputeMatmulBias(", "golden::ComputeSomething(")
        result = result_of(library, "optest", "add", "00")
        assert (result["verdict"], "none of our shapes" in result["detail"]) == ("untried", True)

    def test_copies_live_until_the_queued_launch_has_run(self, library):
        waits = (
            "\n\ndef test_waits(monkeypatch):\n"
            "    calls = []\n"
            "    monkeypatch.setattr(torch.npu, 'synchronize', calls.append)\n"
            "    plain_matmul(torch.ones(3, 4), torch.ones(5, 4), transB=True)\n"
            "    assert not calls\n"
            "    plain_matmul(torch.ones(3, 8)[:, ::2], torch.ones(5, 4), transB=True)\n"
            "    assert calls\n"
        )
        library.write({TEST: SMALL_TEST + waits})
        assert result_of(library, "optest", "add", "00")["verdict"] == "pass"
        library.json("optest", "add", "02", "--no-verify")
        adapter = library.read("tests/optest/src/include/template/ascend950_grouped_matmul_op.h")
        assert "getCurrentNPUStream().stream();" in adapter.partition("RUN_NPU_FUNC(")[2]


@pytest.mark.usefixtures("with_torch")
class TestTheExampleDecides:
    @pytest.fixture(autouse=True)
    def runnable(self, library):
        edit(library, "examples/CMakeLists.txt", "else()", "    add_subdirectory(04_halved)\nelse()")
        library.commit(unpacked("runnable.txt"))

    @pytest.mark.parametrize("command", [["optest", "add"], ["torch-op", "new", "--out", "op"]], ids=["optest", "op"])
    def test_a_wrong_reference_is_a_gap_and_the_right_one_passes(self, library, command):
        result = result_of(library, *command, "04", "--spec", "-", stdin="reference: mat1 @ mat2")
        assert (result["verdict"], list(result["gaps"])) == ("needs-input", ["reference"]), result["detail"]
        assert "passes its own comparison [131 263 277], but on its inputs" in result["detail"]
        result = result_of(library, *command, "04", "--spec", "-", stdin="reference: mat1 @ mat2 / 2")
        assert "the reference gives the example's results for its own inputs" in result["checked"], result["detail"]

    def test_an_inferred_reference_that_is_wrong_gives_way_to_the_examples_runs(self, library):
        cases = "cases: {odd: {m: 7, n: 9, k: 11}}"
        edit(library, "examples/04_halved/halved.cpp", "layout::RowMajor layoutB", "layout::ColumnMajor layoutB")
        edit(library, "examples/04_halved/halved.cpp", "layout::RowMajor right", "layout::ColumnMajor right")
        edit(
            library,
            "examples/04_halved/halved.cpp",
            "Matrix, Matrix, M",
            "Matrix, GemmType<float, layout::ColumnMajor>, M",
        )
        result = result_of(library, "torch-op", "new", "04", "--out", "op", "--spec", "-", stdin=cases)
        assert result["detail"].endswith("the example's own runs as the reference"), result["detail"]
        assert "| `b` | float32, `(k, n)`. |" in library.read("op/README.md")

    def test_a_reference_that_agrees_with_the_kernel_alone_is_no_pass(self, library):
        edit(library, "examples/04_halved/halved.cpp", "shape.n())] / 2;", "shape.n())] / 3;")
        result = result_of(library, "optest", "add", "04", "--spec", "-", stdin="reference: mat1 @ mat2 / 2")
        assert (result["verdict"], "but the example does not" in result["detail"]) == ("fail", True), result["detail"]

    def test_results_that_vanish_within_the_tolerance_are_no_pass(self, library):
        tiny = "inputs: [{name: mat1, range: [-0.00001, 0.00001]}]\nreference: mat1 @ mat2 / 2"
        result = result_of(library, "optest", "add", "04", "--spec", "-", stdin=tiny)
        assert (result["verdict"], "zeros would pass" in result["detail"]) == ("untried", True)

    def test_the_kernel_is_blamed_when_the_example_fails_too(self, library):
        edit(library, KERNEL, "d < k; ++d) sum", "d < k / 16 * 16; ++d) sum")
        result = result_of(library, "optest", "add", "04", "--spec", "-", stdin="reference: mat1 @ mat2 / 2")
        assert (result["verdict"], "the example fails by itself too" in result["detail"]) == ("fail", True)


SCRIPT = """
import sys
from pathlib import Path

import numpy as np

m, n, k, divisor = map(int, sys.argv[1:])
a, b = (np.random.default_rng(0).uniform(-1, 1, shape).astype("float32") for shape in ((m, k), (k, n)))
Path("data").mkdir(exist_ok=True)
for name, values in (("a", a), ("b", b), ("expected", a @ b / divisor)):
    values.tofile(f"data/{name}.bin")
"""


class TestAnExampleWithADataScript:
    SOURCE = "examples/04_halved/halved.cpp"

    @pytest.fixture(autouse=True)
    def scripted(self, library):
        edit(library, "examples/CMakeLists.txt", "else()", "    add_subdirectory(04_halved)\nelse()")
        library.write(unpacked("runnable.txt"))
        for old, new in {
            "golden::FillRandomData(hostA, -1.0f, 1.0f)": 'ReadFile("data/a.bin", hostA.data(), m * k * 4)',
            "golden::FillRandomData(hostB, -1.0f, 1.0f)": 'ReadFile("data/b.bin", hostB.data(), k * n * 4)',
            "golden::ComputeMatmul(options.problemShape, hostA, layoutA, hostB, layoutB, hostGolden, layoutC)": (
                'std::string path = "data/expected.bin"; ReadFile(path, hostGolden.data(), m * n * 4)'
            ),
            "CompareData(hostC, hostGolden)": "CompareData(hostC, hostGolden, k)",
        }.items():
            edit(library, self.SOURCE, old, new)
        readme = "```\npython3 make.py 16 32 48 2\n./04_halved 16 32 48\n```\n"
        library.commit({"examples/04_halved/make.py": SCRIPT, "examples/04_halved/README.md": readme})

    @pytest.mark.usefixtures("with_torch")
    def test_the_script_is_the_reference_and_finds_a_dropped_tail(self, library):
        result = result_of(library, "torch-op", "new", "04", "--out", "op", "--dry-run")
        assert result["verdict"] == "pass", result["detail"]
        edit(library, KERNEL, "d < k; ++d) sum", "d < k / 16 * 16; ++d) sum")
        result = result_of(library, "optest", "add", "04")
        assert (result["verdict"], "not close" in result["detail"]) == ("fail", True), result["detail"]
        assert library.git("status", "--porcelain").split() == ["M", KERNEL]

    @pytest.mark.parametrize(
        ("size", "shape"),
        [
            ("layoutA.Capacity() * sizeof(float)", "m * k"),
            ("static_cast<size_t>(m) * RoundUp<8>(k) * 4", "m * ((k + 7) // 8 * 8)"),
            ("CeilDiv(m, 2u) * k", "(m + 1) // 2 * k // 4"),
        ],
    )
    def test_lengths_become_formulas(self, library, size, shape):
        edit(library, self.SOURCE, "hostA.data(), m * k * 4, ACL", f"hostA.data(), {size}, ACL")
        spec = yaml.safe_load(result_of(library, "optest", "add", "04", "--show-spec")["spec"])
        sizes = {"m": 13, "k": 27}
        assert eval(spec["inputs"][0]["shape"][0], {}, sizes) == eval(shape, {}, sizes)
        assert spec["reference"] == 'from_script("expected.bin", torch.float32, m * n, m, n, k, "2")'

    def test_data_that_the_example_changes_is_not_taken_from_the_script(self, library):
        edit(library, self.SOURCE, "    uint8_t *deviceA", "    hostA[0] = 0;\n    uint8_t *deviceA")
        assert "goes on with `hostA[0] = 0;`" in result_of(library, "optest", "add", "04")["gaps"]["reference"]

    def test_a_written_spec_gives_real_shapes_instead(self, library):
        given = "reference: matA @ matB / 2"
        result = result_of(library, "optest", "add", "04", "--show-spec", "--spec", "-", stdin=given)
        assert ("inputs.matA.shape" in result["gaps"], "from_script" in result["spec"]) == (True, False)


class TestANumberThatIsUsedAgain:
    @pytest.fixture(autouse=True)
    def added(self, library):
        library.json("optest", "add", "00", "--no-verify")
        library.commit()
        self.files = {path: text for path, text in unpacked("library.txt").items() if "/00_" in path}
        library.git("rm", "-rq", "examples/00_plain_matmul")

    def add_successor(self, library, kernel="ToyMatmul"):
        def renamed(text):
            return text.replace("00_plain_matmul", "00_next").replace("ToyMatmul", kernel)

        edit(library, "examples/CMakeLists.txt", "00_plain_matmul", "00_next")
        library.commit({renamed(path): renamed(text) for path, text in self.files.items()})
        return library.run("optest", "add", "00_next", "--force", "--no-verify", "--json")

    def test_a_renamed_example_replaces_its_operator(self, library):
        assert TEST in self.add_successor(library).json["files"]
        assert not (library.root / TEST).exists()

    def test_an_example_with_another_kernel_is_refused(self, library):
        assert "it has no OtherMatmul" in self.add_successor(library, "OtherMatmul").json["error"]
        assert library.git("status", "--porcelain") == ""

    def test_an_example_that_came_after_the_deletion_is_refused(self, library):
        library.commit()
        assert "deleted" in self.add_successor(library).json["error"]
        assert library.git("status", "--porcelain") == ""
