"""The ways in which plain Ascend C projects launch a kernel and run their steps."""

import pytest

from tests.checkout import Checkout
from tests.kernels.small_devkit import EXAMPLE, FOLDER, HEADERS, KERNEL, MAIN, README, SOURCE, VERIFY
from tests.kernels.toy import small_example

DATA = f"{FOLDER}/scripts/gen_data.py"
CMAKE = f"{FOLDER}/CMakeLists.txt"
LAUNCH = "scale<<<AscendC::BlocksFor(128), 0, nullptr>>>(x, z);"


@pytest.fixture(scope="module")
def toolkit(tmp_path_factory):
    """Laid out as an installed one, which has the tiling code only as a library."""
    checkout = Checkout(tmp_path_factory.mktemp("cann") / "9.1")
    installed = {f"asc/{path}": text for path, text in HEADERS.items() if "/tiling/" not in path}
    checkout.write(installed | {"share/info/asc-devkit/version.info": "Version=9.1.0\n"})
    checkout.write({"asc/include/adv_api/kernel_tiling.h": "struct Tiling {};\n"})
    return checkout.root


@pytest.fixture
def run(checkout, toolkit, monkeypatch):
    monkeypatch.setenv("CANN_SKILLS_HEADERS", str(toolkit))

    def run(files, *words):
        checkout.write({path: text.replace("AscendC::BlocksFor(128)", "2") for path, text in files.items()})
        return checkout.run("run", FOLDER, "--json", *words).json["results"][0]

    return run


def test_a_toolkit_gives_its_version_but_no_tiling_code(run, checkout):
    assert run(EXAMPLE | {SOURCE: f"static_assert(ASC_DEVKIT_MAJOR == 9);\n{MAIN}"})["verdict"] == "pass"
    checkout.write(EXAMPLE)
    result = checkout.run("run", FOLDER, "--json").json["results"][0]
    assert (result["verdict"], "without the source of AscendC::BlocksFor" in result["detail"]) == ("not-modelled", True)


def test_an_installed_toolkit_serves_what_does_not_compile_on_our_headers(checkout, toolkit, monkeypatch):
    monkeypatch.setenv("ASCEND_HOME_PATH", str(toolkit))
    main = MAIN.replace("tiling/tiling_api.h", "kernel_tiling/kernel_tiling.h").replace("AscendC::BlocksFor(128)", "2")
    checkout.write(EXAMPLE | {SOURCE: f"{main}Tiling tiling;\n"})
    assert checkout.run("run", FOLDER, "--json").json["results"][0]["verdict"] == "pass"


def test_on_our_own_headers_a_kernel_with_only_vector_queues_needs_no_declared_type(checkout):
    kernel = "TPipe pipe; TQue<TPosition::VECIN, 1> in; if (GetBlockIdx() == 1) address[0] = GetSubBlockNum();"
    checkout.write({"add.asc": small_example(kernel, "1")["examples/01_other/main.cpp"]})
    assert checkout.run("run", "add.asc", "--json").json["results"][0]["verdict"] == "pass"


def with_generated_launcher(factor):
    start, host = MAIN.split("int main()")
    kernel = start.replace("* z)", "* z, /* how much, exactly */ Factor factor, float more)")
    kernel = kernel.replace("__global__", 'struct Factor { float value; };\nextern "C" __global__')
    call = f"float factor = {factor}; ACLRT_LAUNCH_KERNEL(scale)(2, nullptr, x, z, &factor, 1);"
    return {
        f"{FOLDER}/kernel.cpp": kernel.replace("float(SCENARIO_NUM + 1)", "factor.value + more"),
        f"{FOLDER}/main.cpp": '#include "aclrtlaunch_scale.h"\nint main()' + host.replace(LAUNCH, call),
        CMAKE: "ascendc_library(kernels SHARED kernel.cpp)\nadd_executable(demo main.cpp)\n"
        "target_link_libraries(demo PRIVATE kernels)\n",
        f"{FOLDER}/README.md": "```bash\nbash run.sh -r npu\n```\n",
        f"{FOLDER}/run.sh": """cd $CURRENT_DIR && cmake -B build -DRUN_MODE=${RUN_MODE}
mkdir -p output
python3 scripts/gen_data.py -factor=2
if [ "${PROFILE}" = 1 ]; then
    msprof op --application=./demo
else
    ./demo
fi
python3 scripts/verify_result.py z.bin output/golden.bin
""",
        DATA: EXAMPLE[DATA] + 'open("output/golden.bin", "wb").write(open("golden.bin", "rb").read())\n',
        VERIFY: EXAMPLE[VERIFY],
    }


@pytest.mark.parametrize(("factor", "verdict"), [(2, "pass"), (3, "fail")])
def test_a_kernel_library_is_launched_by_its_generated_function_and_run_by_its_shell_script(run, factor, verdict):
    result = run(with_generated_launcher(factor))
    assert (result["verdict"], result["detail"].startswith("wrong numbers")) == (verdict, verdict == "fail")


STARTS_SCRIPTS = MAIN.replace(
    "    float values[",
    """    char path[4096] = "";
    readlink("/proc/self/exe", path, sizeof path - 1), *strrchr(path, '/') = 0, chdir(path);
    if (system("python3 gen_data.py -factor=1")) return 1;
    float values[""",
).replace('"wb"));', '"wb")), fflush(nullptr);\n    return system("python3 verify_result.py z.bin golden.bin");')


@pytest.mark.parametrize(
    ("start", "kernel", "verdict", "detail"),
    [
        ("", KERNEL, "pass", ""),
        ("", "AscendC::Scale(z + 100, x, 1.f);", "fail", f"{SOURCE}:7: Scale on vector core 0: writes bytes"),
        ("raise OSError('no seed')", KERNEL, "blocked", "a script that the program starts made no data (OSError"),
        (
            "try:\n import no_dtypes\nexcept ImportError: pass",
            "z[0] = 1;",
            "blocked",
            "gen_data.py made its data without",
        ),
    ],
)
def test_a_program_finds_the_scripts_that_it_starts_beside_itself(run, start, kernel, verdict, detail):
    main = "#include <cstring>\n#include <unistd.h>\n" + STARTS_SCRIPTS.replace(
        KERNEL, f"if (!get_block_idx() || {not detail:d}) {kernel}"
    )
    result = run(EXAMPLE | {f"{FOLDER}/README.md": "", SOURCE: main, DATA: f"{start}\n{EXAMPLE[DATA]}"})
    assert (result["verdict"], result["detail"].startswith(detail)) == (verdict, True), result["detail"]


def test_a_required_option_and_a_macro_that_returns_choose_the_architecture(run):
    only = 'macro(only arch)\nif(NOT NPU STREQUAL "${arch}")\nreturn()\nendif()\nendmacro()\nonly(dav-3510)\n'
    option = "target_compile_options(demo PRIVATE --npu-arch=${NPU})\n"
    result = run(EXAMPLE | {CMAKE: only + EXAMPLE[CMAKE] + option, SOURCE: "#error no build is needed\n"})
    assert result["arch"] == "3510"


def test_each_program_gets_its_own_line_of_the_readme(run):
    readme = README.replace("./demo", "./other wrong\npython3 ../scripts/verify_result.py none none\n./demo")
    cmake = EXAMPLE[CMAKE] + "add_executable(other none.asc)\n"
    result = run(EXAMPLE | {f"{FOLDER}/README.md": readme, CMAKE: cmake})
    assert [(one["name"], one["verdict"]) for one in result["runs"]] == [("demo", "pass"), ("other", "fail")]


@pytest.mark.parametrize(
    ("prints", "verdict", "detail"),
    [("'allclose:', same", "pass", "on the CPU model"), ("'score', int(same)", "untried", "does not say if")],
)
def test_a_comparison_may_have_words_of_its_own(run, prints, verdict, detail):
    script = EXAMPLE[VERIFY].rpartition("print")[0] + f"print({prints})\n"
    result = run(EXAMPLE | {VERIFY: script})
    assert (result["verdict"], detail in result["detail"]) == (verdict, True), result["detail"]
