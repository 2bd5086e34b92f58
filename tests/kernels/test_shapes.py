"""Which runs a verdict rests on. The example here marks each tile of 128 x 256 that a core visits."""

import re

import pytest

SOURCE, README = "examples/00_tiles/tiles.cpp", "examples/00_tiles/README.md"
TILES = """#include <stdio.h>
#include <stdlib.h>
#include <tiling/platform/platform_ascendc.h>
using namespace AscendC;
__global__ __aicore__ void Visit(int* address, int tiles)
{
    GlobalTensor<int> marks;
    marks.SetGlobalBuffer(address);
    for (int tile = GetBlockIdx(), nth = 0; tile < tiles; tile += GetBlockNum(), ++nth) {
        if (nth == GIVES_UP_AT) break;
        marks.SetValue(16 * tile, 1);
    }
    DataCacheCleanAndInvalid<int, CacheLine::ENTIRE_DATA_CACHE>(marks);
}
int main(int argc, char** argv)
{
    if (argc < 4) return puts("usage: tiles m n k"), 1;
    int m = atoi(argv[argc - 3]), n = atoi(argv[argc - 2]), k = atoi(argv[argc - 1]), wrong = 0;
    int tiles = (m + 127) / 128 * ((n + 255) / 256), *device, *marks = new int[16 * tiles];
    int cores = platform_ascendc::PlatformAscendCManager::GetInstance()->GetCoreNumAic();
    // checks
    aclrtMalloc((void**)&device, 64 * tiles, ACL_MEM_MALLOC_HUGE_FIRST);
    aclrtMemset(device, 64 * tiles, 0, 64 * tiles);
    Visit<<<cores, nullptr, nullptr>>>(device, tiles); aclrtSynchronizeStream(nullptr);
    aclrtMemcpy(marks, 64 * tiles, device, 64 * tiles, ACL_MEMCPY_DEVICE_TO_HOST);
    for (int tile = 0; tile < tiles; ++tile) wrong += marks[16 * tile] != 1;
    puts(wrong ? "Compare failed." : "Compare success.");
}
"""


def run(checkout, *words, source=TILES, gives_up_at=-1, checks="", readme="", kind="cube"):
    source = source.replace("GIVES_UP_AT", str(gives_up_at)).replace("// checks", checks)
    cmake = f"catlass_example_add_executable(00_tiles {kind} tiles.cpp)"
    checkout.write({SOURCE: source, "examples/00_tiles/CMakeLists.txt": cmake, README: readme})
    return checkout.run("run", "00", "--json", *words).json["results"][0]


def arguments(result):
    return [" ".join(run["arguments"]) for run in result["runs"]]


def test_a_pass_lists_each_run_and_what_it_was_for(checkout):
    result = run(checkout)
    assert (result["verdict"], result["detail"]) == ("pass", "on the CPU model of 2201 at 6 shapes")
    assert arguments(result) == [
        "131 263 277",
        "256 256 1024",
        "1667 19 1109",
        "513 3079 13",
        "1667 512 72",
        "35 1283 1109",
    ]
    assert [run["cores"] for run in result["runs"]] == [None, None, 3, 2, None, None]
    assert result["checked"][2] == "a deep K, and several tiles on a core [--cores 3 -- 1667 19 1109]"
    assert result["not_checked"] == []


@pytest.mark.parametrize(("tile", "failed"), [(1, "[--cores 3 -- 1667 19 1109]"), (16, "[--cores 2 -- 513 3079 13]")])
def test_a_kernel_that_stops_early_on_each_core_fails_with_the_words_that_repeat_it(checkout, tile, failed):
    result = run(checkout, gives_up_at=tile)
    assert (result["verdict"], result["detail"].endswith(f"but not with {failed}")) == ("fail", True)
    assert run(checkout, *failed.strip("[]").split(), gives_up_at=tile)["verdict"] == "fail"
    assert run(checkout, "--shape", "ragged", gives_up_at=tile)["verdict"] == "pass"


def test_a_refused_shape_is_never_claimed(checkout):
    result = run(checkout, checks="if (tiles > cores || k > 256) return 1;")
    assert arguments(result) == ["131 263 77", "256 256 128", "35 1283 77"]
    assert result["checked"][0] == "the nearest to ragged that the example takes [131 263 77]"
    assert [line.split(",")[0] for line in result["not_checked"]] == ["a deep K", "K below one tile", "M above N"]
    assert result["detail"].endswith("at 3 shapes; 3 not checked")


@pytest.mark.parametrize(
    ("readme", "expected"),
    [
        ("- n, k必须为偶数", "1667 20 1110"),
        ("- `n` must be a multiple of 16, and the k axis must not exceed 1024.", "1667 32 1024"),
        ("- M的取值范围为{128,256}; k需要能够整除64，k轴不应超过1000", "256 19 960"),
        ("- The k axis cannot exceed `L1TileShape::K`. Cores work even when m is small", "1667 19 1109"),
    ],
)
def test_the_limits_that_the_readme_states_are_kept(checkout, readme, expected):
    assert arguments(run(checkout, "--shape", "reuse", readme=readme)) == [expected]


def test_a_grouped_example_also_gets_more_groups_than_rows(checkout):
    source = TILES.replace("tiles m n k", "tiles group_count m n k")
    result = run(checkout, source=source, checks="wrong = atoi(argv[1]) > m || atoi(argv[1]) > k;")
    assert [run["shape"] for run in result["runs"] if run["verdict"] == "fail"] == ["empty_groups", "empty_k"]


@pytest.mark.parametrize(("value", "verdict"), [("-5 + rand() / RAND_MAX * 10", "fail"), ("7", "pass")])
def test_inputs_that_are_all_equal_are_varied_or_named(checkout, value, verdict):
    checks = f"""int input[2048], *copy;
        for (int& element : input) element = {value};
        aclrtMalloc((void**)&copy, sizeof input, ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(copy, sizeof input, input, sizeof input, ACL_MEMCPY_HOST_TO_DEVICE);
        for (int element : input) wrong += element != input[0];"""
    result = run(checkout, "--shape", "ragged", checks=checks)
    assert (result["verdict"], "all equal" in "".join(result["not_checked"])) == (verdict, verdict == "pass")


@pytest.mark.parametrize(
    ("said", "verdict"),
    [
        ("Compare success. passed: 6, failed: 0", "pass"),
        ("6 PASSED, 0 FAILED", "pass"),
        ("case 1: PASS\\ncase 2: FAIL", "fail"),
        ("case 1: PASS\\ncase 2: 精度不达标", "fail"),
    ],
)
def test_a_programs_own_words_decide(checkout, said, verdict):
    source = TILES.replace("GIVES_UP_AT", "-1").replace("Compare success.", said).replace("argc < 4", "0")
    checkout.write({"tiles.asc": re.sub(r"atoi\(argv\[.*?\]\)", "9", source)})
    assert checkout.json("run", "tiles.asc")["results"][0]["verdict"] == verdict


def test_an_attention_gets_its_own_lengths_and_keeps_its_other_arguments(checkout):
    source = TILES.replace("tiles m n k", "tiles batch qSeqlen kvSeqlen")
    result = run(checkout, source=source, readme="./00_tiles 5 100 100")
    assert arguments(result) == ["5 131 277", "5 256 1024", "5 769 1667", "2 77 77"]


def test_sizes_that_must_be_equal_are_taken_from_the_readme(checkout):
    result = run(checkout, "--shape", "reuse", checks="if (m != k) return 1;", readme="./00_tiles 64 32 64")
    assert arguments(result) == ["1109 19 1109"]


def test_the_model_counts_the_tiles_and_a_core_with_too_few_gets_them_all(checkout):
    store = """LocalTensor<int> ub(TPosition::VECCALC, 0, 0);
        Duplicate(ub, 1, 8), PipeBarrier<PIPE_ALL>(), DataCopy(marks[16 * tile], ub, 8), PipeBarrier<PIPE_ALL>();"""
    source = TILES.replace("marks.SetValue(16 * tile, 1);", store).replace("__aicore__", "__vector__ __aicore__")
    source = source.replace("(m + 127) / 128", "(m + 1023) / 1024")
    result = run(checkout, "--shape", "many_tiles", source=source, kind="vec")
    assert [(run["cores"], run["reach"]["stores"]) for run in result["runs"]] == [(2, 7), (1, 13)]
    assert result["not_checked"] == ["18 tiles on a core: [--cores 1 -- 513 3079 13] gave at most 13"]


def test_without_a_usage_line_the_readme_names_the_arguments(checkout):
    readme = "```\n# 可执行文件名 |矩阵m轴|n轴|k轴\n./00_tiles 64 64 64\n```\n"
    result = run(checkout, source=TILES.replace('puts("usage: tiles m n k"), ', ""), readme=readme)
    assert arguments(result)[0] == "131 263 277"


def test_a_program_with_its_own_number_of_blocks_gets_a_taller_problem(checkout):
    result = run(checkout, checks="cores = 20;", gives_up_at=1)
    assert (result["verdict"], result["detail"].endswith("but not with [12419 5 1109]")) == ("fail", True)


def test_an_assertion_refuses_a_shape_but_a_skipped_launch_fails(checkout):
    source = "#include <assert.h>\n" + TILES
    checks = 'assert(n != 19); if (k == 13) return puts("Compare failed."), 0;'
    result = run(checkout, source=source, checks=checks)
    assert [(run["arguments"][1], run["verdict"]) for run in result["runs"][2:4]] == [("64", "pass"), ("3079", "fail")]


def test_a_failure_does_not_hide_what_a_later_shape_shows(checkout):
    result = run(checkout, checks="wrong = m == 131;", gives_up_at=16)
    assert [run["verdict"] for run in result["runs"]] == ["fail", "pass", "pass", "fail", "pass", "pass"]


def test_a_data_script_that_quietly_writes_nothing_has_refused_the_shape(checkout):
    checkout.write({"examples/00_tiles/gen.py": "import sys\nif int(sys.argv[3]) % 8 == 0: open('data', 'w')"})
    result = run(checkout, "--shape", "ragged", readme="python3 gen.py 8 9 16\n./00_tiles 8 9 16\n")
    assert arguments(result) == ["131 320 320"]


def test_a_program_that_does_not_find_its_scripts_data_is_no_pass(checkout):
    checkout.write({"examples/00_tiles/gen.py": "open('elsewhere', 'w')"})
    checks = """int input[2048] = {}, *copy;
        aclrtMalloc((void**)&copy, sizeof input, ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(copy, sizeof input, input, sizeof input, ACL_MEMCPY_HOST_TO_DEVICE);"""
    result = run(checkout, "--shape", "ragged", checks=checks, readme="python3 gen.py 8 9 16\n./00_tiles 8 9 16\n")
    assert (result["verdict"], "all zeros" in result["detail"]) == ("untried", True)


def test_each_run_of_a_data_script_starts_afresh_and_has_a_time_limit(checkout):
    readme = "python3 gen.py 8 9 10\n./00_tiles 8 9 10\n"
    script = """import random, sys, time
assert not hasattr(sys, "used") and random.random() == random.Random(0).random()
sys.used = True
open("data", "w")
time.sleep(60 * (sys.argv[3] == "13"))
"""
    checkout.write({"examples/00_tiles/gen.py": script})
    result = run(checkout, "--timeout", "3", readme=readme)
    assert [run["verdict"] for run in result["runs"]] == ["pass", "pass", "pass", "blocked"]


@pytest.mark.parametrize("cores", ["0", "25"])
def test_cores_that_the_chip_lacks_are_refused(toy, cores):
    refused = toy.run("run", "00", "--cores", cores)
    assert (refused.status, "--cores takes 1 to 24" in refused.err) == (2, True)
