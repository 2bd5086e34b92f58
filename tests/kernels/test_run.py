import codecs
import shutil

import pytest

from tests.checkout import run_cli
from tests.kernels.toy import FILES, HEADER, KERNEL, MAIN, SOURCE, small_example


def only_run(checkout, *words):
    return checkout.run("run", "--json", *words).json["results"][0]["runs"][0]


@pytest.mark.parametrize("arch", ["2201", "3510"])
def test_an_example_passes_at_a_shape_with_tails_and_the_checkout_is_untouched(toy, arch):
    run = toy.run("run", "00_matmul", "--arch", arch, "--shape", "ragged")
    assert (run.status, run.out.split()[:2]) == (0, ["pass", "00_matmul"])
    assert f"on the CPU model of {arch} [131 263 277]\nchecked: a tail on every axis [131 263 277]" in run.out
    assert toy.git("status", "--porcelain", "--ignored") == ""


def test_a_build_is_reused_until_an_included_file_changes(toy, tmp_path):
    toy.write({HEADER: f"{KERNEL}// a build that no other test has made\n"})
    assert only_run(toy, "0")["compiled"]
    toy.write({"include/toy/unused.hpp": "#error not included\n"})
    assert not only_run(toy, "examples/00_matmul/", "--", "1", "17", "3")["compiled"]
    shutil.copytree(toy.root, tmp_path / "elsewhere")
    assert not run_cli("run", "0", "--json", cwd=tmp_path / "elsewhere").json["results"][0]["runs"][0]["compiled"]


def test_files_with_a_byte_order_mark_and_crlf_give_the_same_result(checkout):
    checkout.commit({path: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode() for path, text in FILES.items()})
    assert only_run(checkout, "0")["verdict"] == "pass"


def test_all_runs_each_example_on_the_architecture_that_cmake_lists_it_for(toy):
    toy.write(small_example("out.SetValue(0, __NPU_ARCH__);", "3510", "cube", blocks=1))
    toy.write(
        small_example("out.SetValue(0, 1);", "2", "cube", 1, name="10_wrong") | {"examples/02_empty/notes.md": ""}
    )
    run = toy.run("run", "--all", "--json")
    found = [(result["name"], result["arch"], result["verdict"]) for result in run.json["results"]]
    assert found == [("00_matmul", "2201", "pass"), ("01_other", "3510", "pass"), ("10_wrong", "2201", "fail")]
    assert run.status == 1
    assert toy.run("run", "--all").out.endswith("2 pass, 1 fail\n")


def test_an_example_passes_only_if_all_its_executables_do(toy):
    cmake = """# add_variant(commented_out 3)
    function(add_variant name)
        catlass_example_add_executable(${name} cube ${SOURCES})
        target_compile_definitions(${name} PRIVATE ${ARGN})
    endfunction()
    set(SOURCES
        main.cpp)
    option(EXTRA "a (third) one" OFF)
    add_variant(right VALUE=1)
    add_variant(wrong VALUE=2)
    if(EXTRA)
        add_variant(extra VALUE=1)
    endif()"""
    toy.write(small_example("out.SetValue(0, VALUE);", "1") | {"examples/01_other/CMakeLists.txt": cmake})
    result = toy.json("run", "01")["results"][0]
    assert [(run["name"], run["verdict"]) for run in result["runs"]] == [("right", "pass"), ("wrong", "fail")]
    assert result["detail"].startswith("wrong: wrong numbers")
    assert toy.run("run", "right").status == 0


def test_sources_that_an_option_generates_are_generated_outside_the_checkout(toy):
    cmake = """option(GENERATE "" OFF)
    if(GENERATE)
        execute_process(COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/generate.py)
        file(GLOB SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/made_*.cpp)
        add_library(made SHARED ${SOURCES})
        add_executable(01_other main.cpp)
        target_link_libraries(01_other PRIVATE made)
    endif()"""
    files = small_example("out.SetValue(0, 6);", "0", before="int Six(); expected[0] = Six();")
    generator = "open('made_six.cpp', 'w').write('int Six() { return 6; }')"
    toy.commit(files | {"examples/01_other/CMakeLists.txt": cmake, "examples/01_other/generate.py": generator})
    assert only_run(toy, "01")["verdict"] == "pass"
    assert toy.git("status", "--porcelain") == ""


README = """# Usage
```bash
./00_matmul m n k [device_id]
rows=32  # the height
python3 examples/00_matmul/gen_data.py half 48 $rows \\
    64
cd output/bin && ./00_matmul $rows 48 64 0
```
"""
READS_DATA = MAIN.replace(
    "    half *a =",
    """    int rows = 0;
    if (FILE* file = fopen("../../examples/00_matmul/data/rows", "r")) fscanf(file, "%d", &rows);
    if (rows != m) return puts("stale data"), 1;
    half *a =""",
)
SCRIPT = "import os, sys\nimport not_installed as unused\nos.mkdir('data')\nopen('data/rows', 'w').write(sys.argv[3])\n"


def test_the_readme_says_how_the_data_script_gets_the_shape(toy):
    folder = "examples/00_matmul"
    toy.commit({SOURCE: READS_DATA, f"{folder}/README.md": README, f"{folder}/gen_data.py": SCRIPT})
    assert only_run(toy, "0", "--", "19", "48", "64")["verdict"] == "pass"
    unmatched = only_run(toy, "0", "--", "19", "5", "64")
    assert (unmatched["verdict"], "--data-args 'half 48 32 64'" in unmatched["detail"]) == ("needs-input", True)
    assert only_run(toy, "0", "--data-args", "half 5 19 64", "--", "19", "5", "64")["verdict"] == "pass"
    assert toy.git("status", "--porcelain") == ""
    toy.write({f"{folder}/gen_data.py": "import no_such_module\nno_such_module.make()"})
    blocked = only_run(toy, "0", "--", "32", "48", "64")
    assert (blocked["verdict"], "needs the Python module no_such_module" in blocked["detail"]) == ("blocked", True)


def test_a_data_script_in_the_usual_place_of_other_projects_still_gets_the_shape(toy):
    folder = "examples/00_matmul"
    readme = README.replace("examples/00_matmul/gen_data.py", "scripts/gen_data.py")
    toy.commit({SOURCE: READS_DATA, f"{folder}/README.md": readme, f"{folder}/scripts/gen_data.py": SCRIPT})
    assert only_run(toy, "0", "--", "19", "48", "64")["verdict"] == "pass"


def test_a_shape_that_the_example_refuses_gives_way_to_the_next(toy):
    toy.write({SOURCE: MAIN.replace("    half *a =", "    if (n % 64) return 1;\n    half *a =")})
    run = only_run(toy, "0")
    assert (run["verdict"], run["arguments"]) == ("pass", ["131", "320", "320"])


@pytest.mark.parametrize(
    ("before", "options", "verdict", "message"),
    [
        ("for (volatile int i = 1; i && argc > 1;) {}", ["--timeout", "0.5"], "blocked", "time limit"),
        ("aclrtMalloc((void**)&device, 1 << 30, {});", ["--memory", "200"], "blocked", "out of memory"),
        ('return puts("Compare success.");', [], "fail", "exited with status"),
        ('return puts("Compare success."), 0;', [], "fail", "launched no kernel"),
        ('freopen("/dev/null", "w", stdout);', [], "untried", 'printed no "Compare success"'),
    ],
)
def test_only_a_finished_kernel_and_comparison_pass(toy, before, options, verdict, message):
    toy.write(small_example("", "0", "cube", before=before))
    run = only_run(toy, "01", *options, "--", "1")
    assert (run["verdict"], message in run["detail"]) == (verdict, True), run["detail"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "name one example, or pass --all"),
        (["--all", "--", "1"], "name one example to give it some"),
        (["matmull"], "no example is called matmull; try 00_matmul"),
        (["../.."], "no example is called"),
        (["0", "--timeout", "0"], "--timeout"),
        (["0", "--data-args", "'"], "check its quotes"),
    ],
)
def test_bad_input_gets_one_line(toy, words, message):
    run = toy.run("run", *words)
    assert (run.status, run.err.count("\n"), message in run.err) == (2, 1, True), run.err


def test_a_repository_without_examples_is_told_so(checkout):
    run = checkout.run("run", "--all")
    assert (run.status, "run this in a CATLASS checkout" in run.err) == (2, True)


def test_with_no_compiler_the_message_says_how_to_get_one(toy, monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr("agent_tools.cpu_model.compiler.find_spec", lambda name: None)
    run = toy.run("run", "0")
    assert (run.status, "pip install ziglang" in run.err) == (2, True)


def test_a_git_worktree_is_a_checkout_too(toy, tmp_path):
    toy.git("worktree", "add", "-q", str(tmp_path / "tree"))
    assert run_cli("run", ".", cwd=tmp_path / "tree/examples/00_matmul").status == 0


def test_a_mixed_kernel_that_cmake_calls_a_cube_kernel_still_gets_its_vector_cores(toy):
    kernel = "if ASCEND_IS_AIV { out.SetValue(0, 1); } SyncAll<false>();"
    toy.write(small_example(kernel, "1", "cube"))
    assert only_run(toy, "01")["verdict"] == "pass"


def test_a_header_that_cmake_configures_is_built_with_the_options(toy):
    cmake = """set(VALUE 6 CACHE STRING "")
    configure_file(value.h.in value.h)
    add_executable(01_other main.cpp)
    target_include_directories(01_other PRIVATE ${CMAKE_CURRENT_BINARY_DIR})"""
    files = small_example("out.SetValue(0, VALUE);", "6")
    main = next(path for path in files if path.endswith("main.cpp"))
    files[main] = '#include "value.h"\n' + files[main]
    toy.commit(
        files | {"examples/01_other/CMakeLists.txt": cmake, "examples/01_other/value.h.in": "#define VALUE @VALUE@"}
    )
    assert [only_run(toy, "01", *words)["verdict"] for words in ([], ["-D", "VALUE=7"])] == ["pass", "fail"]
    assert toy.git("status", "--porcelain", "--ignored") == ""


def test_a_folder_of_sources_with_no_cmake_file_is_told_so(toy):
    toy.write({"mine/src/k.asc": "", "mine/host/main.cpp": ""})
    assert "mine has no CMakeLists.txt" in toy.run("run", "mine").err
