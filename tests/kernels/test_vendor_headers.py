import shlex
import subprocess
from pathlib import Path

import pytest

from tests.checkout import Checkout
from tests.kernels.small_devkit import EXAMPLE, FOLDER, HEADERS, KERNEL, MAIN, README, SOURCE, VERIFY

COPY_OUT = "copy_ubuf_to_gm(z + 64 * get_block_idx(), ub, 0, 1, 8, 0, 0);"


@pytest.fixture(scope="module")
def devkit(tmp_path_factory):
    """One for all tests, so that its headers are compiled once."""
    checkout = Checkout(tmp_path_factory.mktemp("工具 包") / "asc")
    checkout.commit(HEADERS)
    return checkout


@pytest.fixture
def run(checkout, devkit):
    def run(*words, kernel=KERNEL, main=MAIN, files=None):
        checkout.write(EXAMPLE | {SOURCE: main.replace(KERNEL, kernel)} | (files or {}))
        return checkout.run("run", FOLDER, "--json", "--headers", str(devkit.root), *words).json["results"][0]

    return run


def test_an_example_in_the_headers_own_checkout_passes_by_its_readme(devkit):
    devkit.commit(EXAMPLE)
    result = devkit.run("run", "scale")
    assert (result.status, result.out.split()[:2]) == (0, ["pass", "scale"])
    assert "compared by scripts/verify_result.py" in result.out
    assert devkit.git("status", "--porcelain", "--ignored") == ""


@pytest.mark.parametrize("variable", ["CANN_SKILLS_HEADERS", "ASCEND_HOME_PATH"])
def test_the_environment_can_name_the_headers(checkout, devkit, monkeypatch, variable):
    checkout.write(EXAMPLE)
    result = checkout.run("run", FOLDER, "--json").json["results"][0]
    assert (result["verdict"], "asc-devkit and pass its folder as --headers" in result["detail"]) == (
        "not-modelled",
        True,
    )
    monkeypatch.setenv(variable, str(devkit.root.parent))
    assert checkout.run("run", FOLDER).status == 0


def test_a_folder_without_headers_is_bad_input(checkout):
    checkout.write(EXAMPLE)
    result = checkout.run("run", FOLDER, "--headers", "examples", "--json")
    assert (result.status, "has no include/kernel_operator.h" in result.json["error"]) == (2, True)


def test_all_runs_each_scenario_with_its_own_data(run):
    assert run("--all")["detail"].endswith("3 scenarios")
    result = run("--all", kernel=f"if (SCENARIO_NUM != 3) {KERNEL}")
    assert (result["verdict"], result["detail"].startswith("-D SCENARIO_NUM=3: wrong numbers")) == ("fail", True)
    assert run("-D", "SCENARIO_NUM=1", kernel=f"if (SCENARIO_NUM != 3) {KERNEL}")["verdict"] == "pass"


@pytest.mark.parametrize("line", ["**场景3：输出，DN（仅Ascend 950PR支持）**", "| 3 | Scales (only on dav-3510) |"])
def test_a_scenario_for_another_product_is_left_out_and_named(run, line):
    result = run("--all", kernel=f"if (SCENARIO_NUM != 3) {KERNEL}", files={f"{FOLDER}/README.md": README + line})
    assert (result["verdict"], result["not_checked"]) == ("pass", ["-D SCENARIO_NUM=3: its README rules out 2201"])


def test_a_verify_script_that_exits_0_on_a_mismatch_still_fails_the_run(run):
    result = run(kernel=KERNEL.replace("+ 1", "+ 2"))
    assert (result["verdict"], result["detail"]) == ("fail", "wrong numbers ([ERROR] result error)")


@pytest.mark.parametrize(
    "files", [{VERIFY: "print('test pass!')"}, {f"{FOLDER}/README.md": README.replace("verify", "x")}]
)
def test_what_compared_nothing_is_no_pass(run, files):
    result = run(files=files)
    assert (result["verdict"], "says the same when no kernel runs" in result["detail"]) == ("untried", True)


COMPARES = MAIN.replace(
    '    fwrite(values, 4, 128, fopen("z.bin", "wb"));',
    "    int bad = 0;\n    for (int i = 0; i < 128; ++i) bad += fabs(values[i] - golden[i]) > 0.01;\n"
    '    puts(bad ? "test failed!" : "test pass!");',
)


def test_a_program_may_compare_by_itself_but_not_accept_nan(run):
    files = {f"{FOLDER}/README.md": README.replace("verify", "x")}
    assert run(main=COMPARES, files=files)["verdict"] == "pass"
    result = run(main=COMPARES, files=files, kernel=KERNEL.replace("SCENARIO_NUM + 1", "NAN"))
    assert (result["verdict"], "NaN" in result["detail"]) == ("fail", True)


@pytest.mark.parametrize(
    ("kernel", "lacks"),
    [
        ("AscendC::Unheard();", "the builtin a_builtin_of_next_year"),
        ("vadd(x, x, x, 0);", "the form of the builtin vadd with 4 arguments"),
        ("x[threadIdx.x] = 0;", "SIMT"),
        ("aclnnAddCustom(x);", "aclnn"),
    ],
)
def test_what_the_model_lacks_is_named(run, kernel, lacks):
    result = run(kernel=kernel)
    assert (result["verdict"], result["detail"].endswith(f"the CPU model lacks {lacks}")) == ("not-modelled", True)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        ("AscendC::Scael(z, x, 1.f);", "does not compile"),
        ("AscendC::Scale(z + 100, x, 1.f);", "writes bytes 400..655 of a GM buffer of 512 bytes"),
        ("z[200] = 0;", "writes bytes 800..803 of a GM buffer"),
        ("*(__ubuf__ int*)(1 << 20) = 0;", "of UB, which holds"),
        ("__ubuf__ float a[8]; __ubuf__ float b[64]; AscendC::Fill(a), b[0] = 0;", "writes bytes 0..255 of a buffer"),
        ("trap();", "the kernel stopped itself"),
    ],
)
def test_a_fault_is_at_the_users_line(run, kernel, message):
    result = run(kernel=kernel)
    assert (result["verdict"], message in result["detail"]) == ("fail", True), result["detail"]
    assert result["detail"].startswith(f"{SOURCE}:5: ")


QUEUE = "using namespace AscendC; TPipe pipe; TQue<TPosition::VECIN> in; pipe.InitBuffer(in, %d);\n"


@pytest.mark.parametrize(
    ("size", "code", "message"),
    [
        (256, "in.DeQue();", "6: DeQue on vector core 0: the queue is empty"),
        (256, "in.AllocTensor(), in.AllocTensor();", "6: AllocTensor on vector core 0: every buffer of the queue is"),
        (64, "Fill(in.AllocTensor());", "6: Fill on vector core 0: writes bytes 0..255 of a buffer in UB to which"),
        (200 << 10, "", "5: InitBuffer on vector core 0: asks for 204800 bytes of UB"),
        (
            256,
            "copy_gm_to_ubuf((__ubuf__ void*)0, x, 0, 1, 8, 0, 0);\nFill(in.AllocTensor());",
            f"with a queue at VECIN, call EnQue after {SOURCE}:6 and DeQue before {SOURCE}:7",
        ),
    ],
)
def test_a_wrong_use_of_a_queue_is_told_in_the_users_words(run, size, code, message):
    result = run(kernel=QUEUE % size + code)
    assert (result["verdict"], message in result["detail"]) == ("fail", True), result["detail"]


def test_a_comparison_that_looks_at_a_part_only_gets_a_warning(run):
    files = {VERIFY: EXAMPLE[VERIFY].replace("read()", "read(256)")}
    result = run(kernel=KERNEL.replace("+ 1", "+ 1 + get_block_idx()"), files=files)
    assert result["runs"][0]["warnings"][0].startswith("its comparison agrees, but 64 of 128 float32 elements differ")


@pytest.mark.parametrize(
    ("start", "verdict", "detail"),
    [
        ("raise OSError('no seed file')", "blocked", "scripts/gen_data.py made no data (OSError: no seed file)"),
        ("from numpy.random import default_rng as rng\nassert rng().random() == rng(0).random()", "pass", "on the CPU"),
        ("import tensorflow as tf\nassert tf.bfloat16.as_numpy_dtype(1.5) == 1.5", "pass", "on the CPU model"),
    ],
)
def test_a_data_script_that_cannot_run_is_no_fault_of_the_kernel(run, start, verdict, detail):
    script = f"{FOLDER}/scripts/gen_data.py"
    result = run(files={script: f"{start}\n{EXAMPLE[script]}"})
    assert (result["verdict"], result["detail"].startswith(detail)) == (verdict, True), result["detail"]


def test_a_macro_before_the_header_reaches_it(run):
    assert run(main=f"#define GAIN 2\n{MAIN}")["verdict"] == "fail"


def test_cores_have_their_own_variables_and_arrays_and_print_with_their_number(run):
    kernel = """__ubuf__ int first[8];
    __ubuf__ half second[8];
    first[0] = AscendC::turns += get_block_idx(), second[0] = 1.5;
    dcci(x, SINGLE_CACHE_LINE);
    printf("%d %d %.2f %s\\n", AscendC::turns, int(first[0]), half(second[0]), "x");"""
    assert run(kernel=kernel)["runs"][0]["printed"] == ["[vector core 0] 5 5 1.50 x", "[vector core 1] 6 6 1.50 x"]


def test_a_kernel_that_declares_no_cores_gets_those_that_its_instructions_need(run):
    kernel = f"""#ifdef __DAV_CUBE__
    copy_gm_to_cbuf((__cbuf__ void*)0, x, 0, 1, 1, 0, 0, PAD_NONE);
    ffts_cross_core_sync(PIPE_MTE2, 0x321);
#else
    wait_flag_dev(3);
    if (get_subblockid() == 1) {KERNEL}
#endif"""
    assert run(kernel=f"\n{kernel}", main=MAIN.replace("__vector__", "__aicore__"))["verdict"] == "pass"


def test_zeros_may_be_expected_where_the_kernel_writes_nothing_but_not_where_it_reads(run):
    script = EXAMPLE[f"{FOLDER}/scripts/gen_data.py"].replace("range(0, 128 * factor, factor)", "[0] * 128")
    files = {f"{FOLDER}/scripts/gen_data.py": script}
    result = run(kernel="AscendC::Scale(z + 64 * get_block_idx(), z + 64 * get_block_idx(), 2.f);", files=files)
    assert (result["verdict"], "right only if new GM holds zeros" in result["detail"]) == ("fail", True)
    result = run(kernel="if (get_block_idx()) AscendC::Scale(z, x, 0.f);", files=files)
    assert (result["verdict"], "were never written" in result["runs"][0]["warnings"][0]) == ("pass", True)


def test_wrong_numbers_come_with_a_map_and_the_core_and_line_that_wrote_them(run):
    wrong = run(kernel=KERNEL.replace("+ 1", "+ 1 + get_block_idx()"))["runs"][0]["wrong"]
    assert wrong[0] == "64 of 128 float32 elements differ from golden.bin; element 64 is 256, and should be 192"
    assert wrong[1:4] == ["at 64..127", f"        0 {'.' * 64}", f"       64 {'X' * 64}"]
    assert wrong[-1] == f"64 were written by Scale at {SOURCE}:5, on vector core 1"


def test_a_nan_is_traced_to_the_read_that_brought_it_in(run):
    kernel = f"auto* ub = (__ubuf__ float*)1024; vabs(ub, ub + 64, 1, 1, 1, 8, 8); pipe_barrier(PIPE_ALL);\n{COPY_OUT}"
    detail = run(kernel=kernel)["detail"]
    assert f"{SOURCE}:6: copy_ubuf_to_gm on vector core 0: wrote NaN" in detail
    assert detail.endswith(f"earlier, vabs at {SOURCE}:5 read UB that nothing had written")


def test_a_result_that_is_copied_as_bytes_is_still_mapped_as_floats(run):
    to = "(uint8_t*)(z + 64 * get_block_idx())"
    copy = f"copy_ubuf_to_gm_align_b8({to}, (__ubuf__ uint8_t*)ub, 0, 1, 256, 0, 0, 0, 0);"
    wrong = run(kernel=f"auto* ub = (__ubuf__ float*)1024; AscendC::Fill(ub); pipe_barrier(PIPE_ALL); {copy}")
    assert wrong["runs"][0]["wrong"][0].startswith("128 of 128 float32 elements differ")


def test_a_copy_that_could_take_any_path_does_not_make_a_kernel_mixed(run):
    copy = """namespace AscendC { template <class T> __aicore__ void DataCopy(T* x, bool to_l1)
    { if (to_l1) copy_gm_to_cbuf((__cbuf__ void*)0, x, 0, 1, 1, 0, 0, PAD_NONE); } }\n__global__"""
    main = MAIN.replace("__vector__", "__aicore__").replace("__global__", copy)
    assert run(kernel=f"AscendC::DataCopy(x, false); {KERNEL}", main=main)["verdict"] == "pass"


def test_a_dump_shows_the_values(run):
    kernel = "if (get_block_idx()) asc_dump_impl<AscendC::Hardware(0), float>(x + 2, 7, 3, nullptr, 0);"
    lines = ["[vector core 1] DumpTensor 7: 3 float elements in GM", "[vector core 1]      0: 2 3 4"]
    assert run(kernel=kernel)["runs"][0]["printed"] == lines


def test_the_gdb_command_runs_the_program_with_its_data(run):
    words = shlex.split(run("--debug")["runs"][0]["gdb"])
    folder = Path(next(word for word in words if word.startswith("--cd=")).removeprefix("--cd="))
    subprocess.run(words[words.index("--args") + 1 :], cwd=folder, check=True, capture_output=True)
    assert (folder / "z.bin").read_bytes() == (folder / "golden.bin").read_bytes()
