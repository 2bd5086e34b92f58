import pytest

from tests.timing.kernels import FILES, MATMUL


@pytest.fixture
def stacks(kernels):
    """The example with large tiles, one with small ones, and one whose tiles give wrong sums."""
    for name, tile in {"02_small": "64, 64, 64", "03_wrong": "32, 64, 256"}.items():
        cmake = f"catlass_example_add_executable({name} cube main.cpp)\n"
        source = MATMUL.replace("128, 256, 64", tile)
        kernels.write({f"examples/{name}/main.cpp": source, f"examples/{name}/CMakeLists.txt": cmake})
    listed = FILES["examples/CMakeLists.txt"] + "add_subdirectory(02_small)\nadd_subdirectory(03_wrong)\n"
    kernels.commit({"examples/CMakeLists.txt": listed})
    return kernels


@pytest.mark.parametrize(
    ("shape", "order"), [("128x256x1024", ["02_small", "00_matmul"]), ("3072,2048,1024", ["00_matmul", "02_small"])]
)
def test_the_shape_decides_and_a_wrong_kernel_gets_no_time(stacks, shape, order):
    advice = stacks.run("index", "advise", "plain", "--shape", shape, "--json").json
    assert [found["example"] for found in advice["recommendations"]] == [f"examples/{name}" for name in order]
    first, second = (found["estimated_us"] for found in advice["recommendations"])
    assert first < second
    assert "03_wrong has no time: wrong numbers" in advice["note"]


@pytest.mark.parametrize(
    "words", [["--shape", "128x256"], ["--shape", "0x1x1"], ["--shape", "4x16x16x16"], ["--chip", "910B3"]]
)
def test_a_bad_shape_gets_one_line(stacks, words):
    ran = stacks.run("index", "advise", "plain", *words)
    assert ran.status == 2 and "MxNxK" in ran.err
