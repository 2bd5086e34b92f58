"""The commands in a project that uses CATLASS, wherever it keeps the library."""

import pytest

from tests.checkout import Checkout
from tests.kernels.toy import small_example
from tests.migration import toy
from tests.migration.toy_examples import source
from tests.operators.conftest import unpacked

TOP = """project(mine LANGUAGES ASC CXX)
add_compile_options(--npu-arch=dav-${CATLASS_ARCH})
add_subdirectory(kernels/matmul)
"""
MINE = {
    "CMakeLists.txt": TOP,
    "kernels/matmul/CMakeLists.txt": "add_executable(matmul matmul.cpp)\n",
    "kernels/matmul/matmul.cpp": source("MmadAtlasA2Plain<true>"),
}


def vendored(checkout, library):
    checkout.commit({f"third_party/catlass/{path}": text for path, text in library.items()})
    return "third_party/catlass"


def submodule(checkout, library):
    Checkout(checkout.root.parent / "upstream").commit(library)
    checkout.git(
        "-c", "protocol.file.allow=always", "submodule", "add", "-q", checkout.root.parent / "upstream", "lib/c"
    )
    return "lib/c"


def in_the_settings(checkout, library):
    Checkout(checkout.root.parent / "别处 catlass").commit(library)
    checkout.commit({".cann-skills.yaml": "libraries:\n  catlass: ../别处 catlass\n"})
    return "../别处 catlass"


@pytest.mark.parametrize("place", [vendored, submodule, in_the_settings])
def test_the_index_finds_the_library_and_the_projects_own_kernels(checkout, place):
    root = place(checkout, toy.tree(toy.PLAIN))
    checkout.commit(MINE | {"include/mine/kernel/fused.hpp": "namespace Mine { template <class B> struct Fused {}; }"})
    policy = checkout.json("index", "show", "MmadAtlasA2Plain")["symbols"][0]
    assert policy["path"] == f"{root}/include/{policy['include']}"
    assert {"kernels/matmul", f"{root}/examples/00_plain"} == set(policy["examples"])
    kernels = checkout.json("index", "list", "--layer", "Kernel")["symbols"]
    assert (kernels[0]["name"], kernels[0]["library"], kernels[1]["library"]) == ("Fused", "mine", "CATLASS")
    assert [row["name"] for row in checkout.json("migrate", "survey")["results"]] == ["matmul"]


def test_the_index_notices_a_submodule_that_is_fetched_later(checkout):
    submodule(checkout, toy.tree(toy.PLAIN))
    checkout.commit(MINE)
    checkout.git("submodule", "deinit", "-q", "lib/c")
    assert not checkout.json("index", "show", "MmadAtlasA2Plain")["symbols"]
    (blocked,) = checkout.json("run", "matmul")["results"]
    assert (blocked["verdict"], "git submodule update --init" in blocked["detail"]) == ("blocked", True)
    checkout.git("-c", "protocol.file.allow=always", "submodule", "update", "-q", "--init")
    assert checkout.json("index", "show", "MmadAtlasA2Plain")["symbols"]


def test_a_wrong_path_in_the_settings_gets_one_line(checkout):
    checkout.commit(MINE | {".cann-skills.yaml": "libraries:\n  catlass: ../nothing\n"})
    run = checkout.run("index", "show", "BlockMmad")
    assert (run.status, run.err.count("\n"), "../nothing has no include/catlass" in run.err) == (2, 1, True)
    assert "../nothing" in checkout.json("status")["notes"][0]


def migrated(checkout, name):
    plan = checkout.json("migrate", "plan", name)
    assert plan["results"][0]["verdict"] == "pass", plan["results"][0]["detail"]
    checkout.run("migrate", "apply", plan["id"])
    return plan["results"][0]


def test_an_unnumbered_example_is_migrated_beside_itself_and_added_to_its_build(checkout):
    submodule(checkout, toy.tree(toy.PLAIN))
    checkout.commit(MINE)
    result = migrated(checkout, "kernels/matmul")
    assert checkout.read("kernels/ascend950_matmul/CMakeLists.txt") == "add_executable(ascend950_matmul matmul.cpp)\n"
    added = 'if(CATLASS_ARCH STREQUAL "3510")\n    add_subdirectory(kernels/ascend950_matmul)\nendif()\n'
    assert checkout.read("CMakeLists.txt") == f"{TOP}\n{added}"
    assert result["device_commands"][0] == "cmake -S . -B build-3510 -DCATLASS_ARCH=3510"
    assert checkout.json("migrate", "plan", "matmul", "--verify")["results"][0]["verdict"] == "pass"


def test_a_migration_uses_the_projects_own_variable_for_the_architecture(checkout):
    vendored(checkout, toy.tree(toy.PLAIN))
    top = 'set(NPU 2201 CACHE STRING "chip")\n' + TOP.replace("CATLASS_ARCH", "NPU")
    checkout.commit(MINE | {"CMakeLists.txt": top})
    assert migrated(checkout, "kernels/matmul")["device_commands"][0] == "cmake -S . -B build-3510 -DNPU=3510"
    assert 'if(NPU STREQUAL "3510")\n    add_subdirectory(kernels/ascend950_matmul)' in checkout.read("CMakeLists.txt")
    (result,) = checkout.json("run", "ascend950_matmul", "--shape", "ragged")["results"]
    assert (result["arch"], result["verdict"]) == ("3510", "pass")


def test_a_project_that_is_one_example_gets_a_folder_that_still_finds_the_library(checkout):
    vendored(checkout, toy.tree(toy.PLAIN))
    cmake = "project(p)\nadd_executable({} src/m.cpp)\ninclude_directories({}third_party/catlass/include)\n"
    cmake += "add_compile_options(--npu-arch=dav-{})\n"
    checkout.commit({"CMakeLists.txt": cmake.format("app", "", 2201), "src/m.cpp": MINE["kernels/matmul/matmul.cpp"]})
    folder = migrated(checkout, "app")["target"]
    assert checkout.read(f"{folder}/CMakeLists.txt") == cmake.format("ascend950_app", "../", 3510)
    assert checkout.git("status", "--porcelain") == f"?? {folder}/"


def test_a_library_outside_the_repository_is_never_edited(checkout):
    in_the_settings(checkout, toy.tree(toy.PLAIN))
    checkout.commit(MINE | {"kernels/matmul/matmul.cpp": source("MmadAtlasA2Rows<2>")})
    plan = checkout.json("migrate", "plan", "matmul")
    assert (plan["id"], plan["results"][0]["verdict"]) == (None, "blocked")
    assert "outside this repository" in plan["results"][0]["detail"]


def test_an_experimental_example_is_added_to_optest(checkout):
    library = unpacked("library.txt") | unpacked("optest.txt", "tests/optest/")
    moved = {path.replace("examples/01_", "experimental/gemm/"): text for path, text in library.items()}
    moved["experimental/gemm/scaled_gemm/CMakeLists.txt"] = "catlass_example_add_executable(scaled_gemm cube gemm.cpp)"
    checkout.commit(moved)
    added = checkout.json("optest", "add", "scaled_gemm", "--no-verify")
    assert "tests/optest/tests/test_scaled_gemm.py" in added["files"]


def test_an_extension_names_the_vendored_library(checkout):
    library = unpacked("library.txt")
    vendored(checkout, library)
    checkout.commit(MINE | {"kernels/matmul/matmul.cpp": library["examples/00_plain_matmul/plain.cpp"]})
    assert checkout.json("torch-op", "new", "matmul", "--out", "op", "--no-verify")["files"]
    assert 'CATLASS_DIR "${CMAKE_CURRENT_SOURCE_DIR}/../third_party/catlass"' in checkout.read("op/CMakeLists.txt")


ONE_FILE = small_example("if ASCEND_IS_AIC { out.SetValue(0, VALUE); }", "7", blocks=1)["examples/01_other/main.cpp"]


def test_a_single_source_file_runs_with_its_options(checkout):
    checkout.commit({"try.cpp": ONE_FILE})
    assert checkout.json("run", "try.cpp", "-D", "VALUE=7")["results"][0]["verdict"] == "pass"


@pytest.mark.parametrize(
    ("line", "verdict", "named"),
    [
        ('#include "mine/kernl.h"', "fail", "did you mean kernel.h"),
        ('#include "mine/gone.h"', "fail", "file not found"),
        ('#include "helper.h"', "blocked", "tools/helper.h"),
        ("#include <boost/none.hpp>", "blocked", "boost/none.hpp"),
        ('#include "graph/types.h"', "not-modelled", "graph/types.h"),
        ('extern "C" int aclrtRare(); int rare = aclrtRare();', "not-modelled", "aclrtRare"),
        ("int Forgotten(); int forgotten = Forgotten();", "fail", "Forgotten"),
    ],
)
def test_only_the_codes_own_faults_fail(checkout, line, verdict, named):
    cmake = "catlass_example_add_executable(demo cube main.cpp)"
    checkout.commit({"include/mine/kernel.h": "", "tools/helper.h": "", "demo/CMakeLists.txt": cmake})
    checkout.write({"demo/main.cpp": f"{line}\nint main() {{}}"})
    (result,) = checkout.json("run", "demo")["results"]
    assert (result["verdict"], named in result["detail"]) == (verdict, True), result["detail"]


@pytest.mark.parametrize(
    ("usage", "verdict", "arguments"),
    [
        ("some_example m n k [device]", "pass", ["131", "263", "277"]),
        ("Usage: m n k", "pass", ["131", "263", "277"]),
        ("too few arguments", "needs-input", []),
    ],
)
def test_a_program_may_ask_for_its_sizes_in_its_own_words(checkout, usage, verdict, arguments):
    refusal = f'if (argc != 4) return puts("{usage}"), 1;'
    checkout.commit(small_example("out.SetValue(0, 1);", "1", "cube", blocks=1, before=refusal))
    (run,) = checkout.json("run", "01", "--shape", "ragged")["results"][0]["runs"]
    assert (run["verdict"], run["arguments"]) == (verdict, arguments)
