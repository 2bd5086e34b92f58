import sys

import pytest

OPTEST = "tests/optest/"
TEMPLATE = OPTEST + "kernels/00_plain_matmul/plain_matmul_impl.cpp"
OTHER_FORMS = """
def test_other_forms():
    (a, b), expected = make_problem(5, 7, 3)
    assert_right(torch_catlass.plain_matmul(a.mT.contiguous(), b, "float32", transA=True), expected)
    with pytest.raises(ValueError, match="dtypes"):
        torch_catlass.plain_matmul(a.half(), b.half(), "float16")
    with pytest.raises(ValueError, match="shape"):
        torch_catlass.plain_matmul(a, b[1:])
    with pytest.raises(RuntimeError):
        torch_catlass.plain_matmul(a, b.repeat(1, 500))
"""


def generate(library, *words):
    return library.json("optest", "add", *words, "--no-verify")


def verdict(library, *words):
    (result,) = library.json("optest", "add", *words)["results"]
    return result["verdict"], result["detail"]


def test_one_command_writes_the_whole_chain_and_check_finds_nothing_new(library, row_sums_spec):
    report = generate(library, "00")
    assert [path.removeprefix(OPTEST) for path in report["files"]] == [
        "README.md",
        "include/catlass_kernel_jit.h",
        "kernels/00_plain_matmul/CMakeLists.txt",
        "kernels/00_plain_matmul/plain_matmul.cpp",
        "kernels/00_plain_matmul/plain_matmul_impl.cpp",
        "kernels/CMakeLists.txt",
        "src/catlass_torch.cpp",
        "tests/test_00_plain_matmul.py",
        "torch_catlass/__init__.py",
        "torch_catlass/ops/__init__.py",
        "torch_catlass/ops/plain_matmul.py",
    ]
    assert report["results"][0]["verdict"] == "untried"
    assert "pytest tests/test_00_plain_matmul.py" in report["on_npu"]
    for words in (["01"], ["02"], ["03", "--spec", row_sums_spec]):
        assert generate(library, *words)["files"]
    assert library.json("optest", "check")["findings"] == []
    assert "- [x] 02_ascend950_grouped_matmul (Ascend950)\n- [x] 03_row_sums\n- [x] 05" in library.read(
        OPTEST + "README.md"
    )
    assert "void RowSums(" in library.read(OPTEST + "include/catlass_kernel_prebuilt.h")


def test_the_files_follow_the_repositorys_conventions(library):
    generate(library, "00")
    assert "MatmulLike<CatlassKernel::PlainMatmul>" in library.read(OPTEST + "src/catlass_torch.cpp")
    assert "TileShapeScaler<CATLASS_JIT_ELEMENT_A, float, GemmShape<16, 16, 64>>" in library.read(TEMPLATE)
    assert library.read(TEMPLATE).startswith("// Copyright the sample's authors, in C++.\n")
    assert library.read(OPTEST + "tests/test_00_plain_matmul.py").startswith(
        "# Copyright the sample's authors, in Python."
    )


def test_adding_twice_changes_nothing_even_by_force(library):
    generate(library, "01")
    library.commit()
    assert generate(library, "01")["files"] == []
    assert generate(library, "01", "--force")["files"] == []


def test_hand_edits_are_kept_and_missing_links_restored_unless_forced(library):
    generate(library, "00")
    generated = library.commit()
    library.write({TEMPLATE: library.read(TEMPLATE) + "// mine\n", OPTEST + "tests/test_00_plain_matmul.py": None})
    library.git("checkout", "HEAD~", "--", OPTEST + "torch_catlass/__init__.py", OPTEST + "src/catlass_torch.cpp")
    generate(library, "00")
    assert library.git("diff", "--name-only", generated) == TEMPLATE
    generate(library, "00", "--force")
    assert library.git("diff", "--name-only", generated) == ""


def test_line_endings_and_byte_order_marks_stay(library):
    paths = [OPTEST + name for name in ("README.md", "src/catlass_torch.cpp", "torch_catlass/ops/__init__.py")]
    paths += [OPTEST + "include/catlass_kernel_jit.h", OPTEST + "kernels/CMakeLists.txt"]
    generate(library, "00")
    clean = {path: library.read(path) for path in paths}
    library.git("stash", "-u")
    library.commit({path: "\ufeff" + library.read(path).replace("\n", "\r\n") for path in paths})
    for more in ([], ["--force"]):
        generate(library, "00", *more)
        assert {path: library.read(path) for path in paths} == {
            p: "\ufeff" + clean[p].replace("\n", "\r\n") for p in paths
        }


def test_a_name_that_another_operator_has_gets_the_examples_number(library):
    report = library.json("optest", "add", "00", "--spec", "-", "--no-verify", stdin="name: old_matmul")
    assert OPTEST + "torch_catlass/ops/old_matmul_00.py" in report["files"]
    assert library.json("optest", "check")["findings"] == []


def test_an_operator_whose_example_moved_away_is_not_taken_for_a_new_example_with_its_number(library):
    (library.root / "experimental").mkdir()
    library.git("mv", "examples/05_old_matmul", "experimental/old_matmul")
    library.git("mv", "examples/00_plain_matmul", "examples/05_plain_matmul")
    cmake = "examples/05_plain_matmul/CMakeLists.txt"
    library.commit({cmake: library.read(cmake).replace("00_plain", "05_plain")})
    done = library.run("optest", "add", "05_plain_matmul", "--force", "--no-verify", "--json")
    assert done.status == 2
    assert "belongs to experimental/old_matmul" in done.json["error"]
    assert library.git("status", "--porcelain") == ""


def test_a_reservation_is_replaced_and_keeps_its_spelling(library):
    header = OPTEST + "include/catlass_kernel_jit.h"
    reserved = "/** Reserved. */\nvoid ScaledGEMM(uint32_t cores, aclrtStream stream);\n\n"
    library.write({header: library.read(header).replace('} // extern "C"', reserved + '} // extern "C"')})
    generate(library, "01")
    assert library.read(header).count("void ScaledGEMM(") == 1
    assert library.json("optest", "check")["findings"] == []


def test_each_executable_of_an_example_becomes_an_operator(library):
    cmake = "examples/00_plain_matmul/CMakeLists.txt"
    library.write({cmake: library.read(cmake) + "catlass_example_add_executable(00_plain_matmul_two cube plain.cpp)\n"})
    generate(library, "00_plain_matmul_two")
    assert [result["name"] for result in generate(library, "00")["results"]] == [
        "00_plain_matmul",
        "00_plain_matmul_two",
    ]
    assert library.json("optest", "check")["findings"] == []


def test_a_sweep_names_each_gap_and_leaves_the_checkout_alone(library):
    results = generate(library, "--all")["results"]
    assert [result["verdict"] for result in results] == ["untried"] * 3 + ["needs-input"] * 2
    assert results[-1]["detail"].startswith("kernel.body: ")
    assert library.git("status", "--porcelain") == ""


def test_without_torch_the_kernel_is_only_compiled(library, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    state, detail = verdict(library, "00")
    assert (state, "pip install" in detail) == ("untried", True)


@pytest.mark.usefixtures("with_torch")
class TestVerification:
    def test_a_generated_chain_passes_and_a_fault_planted_in_its_kernel_fails(self, library):
        assert verdict(library, "00") == ("pass", "9 tests right on the CPU model")
        library.write({TEMPLATE: library.read(TEMPLATE).replace("deviceB, deviceC}", "deviceB, deviceC, 1.05f}")})
        state, detail = verdict(library, "00")
        assert (state, "not close" in detail) == ("fail", True)

    def test_the_wrapper_converts_other_layouts_and_refuses_dtypes_that_no_test_covers(self, library):
        generate(library, "00")
        test = OPTEST + "tests/test_00_plain_matmul.py"
        library.write({test: library.read(test) + OTHER_FORMS})
        assert verdict(library, "00") == ("pass", "10 tests right on the CPU model")

    def test_a_failure_leaves_the_checkout_as_it_was(self, library):
        kernel = "include/catlass/kernel/toy.hpp"
        library.commit({kernel: library.read(kernel).replace("SetValue(i * n + j", "SetValue(i * n + j + 1")})
        state, detail = verdict(library, "00")
        assert (state, detail.startswith(f"{kernel}:")) == ("fail", True)
        assert library.git("status", "--porcelain") == ""

    def test_an_operator_that_fits_no_family_gets_its_own_adapter(self, library):
        assert verdict(library, "02")[0] == "pass"
        assert "@only_on_3510" in library.read(OPTEST + "tests/test_02_ascend950_grouped_matmul.py")

    def test_a_filled_spec_gives_a_prebuilt_kernel(self, library, row_sums_spec):
        assert verdict(library, "03", "--spec", row_sums_spec)[0] == "pass"
        assert "KERNEL_TYPE prebuilt" in library.read(OPTEST + "kernels/03_row_sums/CMakeLists.txt")
