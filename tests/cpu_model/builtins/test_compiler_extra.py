"""The `compiler` extra has a newer clang and another C++ library, so its IR is not the usual compiler's."""

import pytest

from tests.cpu_model.builtins import test_builtins_2201, test_builtins_3510
from tests.cpu_model.builtins.harness import Table
from tests.kernels.small_devkit import EXAMPLE, FOLDER, HEADERS, KERNEL, MAIN, SOURCE


@pytest.fixture(autouse=True)
def zig(monkeypatch):
    pytest.importorskip("ziglang")
    monkeypatch.setenv("CANN_SKILLS_CXX", "zig")


@pytest.mark.parametrize(("arch", "cases"), [("2201", test_builtins_2201.CASES), ("3510", test_builtins_3510.CASES)])
def test_every_builtin_gives_the_same_with_zig(no_headers, tmp_path, arch, cases):
    table = Table(cases, no_headers, arch)
    for name in cases:
        table.check(name, tmp_path)


def test_an_example_passes_and_a_fault_has_its_line_and_call(checkout):
    checkout.write(HEADERS | EXAMPLE)
    assert checkout.run("run", FOLDER, "--json").json["results"][0]["verdict"] == "pass"
    queue = "using namespace AscendC; TPipe pipe; TQue<TPosition::VECIN> in; pipe.InitBuffer(in, 64);"
    checkout.write({SOURCE: MAIN.replace(KERNEL, f"{queue} Fill(in.AllocTensor());")})
    detail = checkout.run("run", FOLDER, "--json").json["results"][0]["detail"]
    assert detail.startswith(f"{SOURCE}:5: Fill on vector core 0: writes bytes 0..255 of a buffer"), detail
