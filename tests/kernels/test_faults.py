"""Faults planted in a working example. Each must fail, and the message must lead to it."""

import re

import pytest

from tests.kernels.toy import HEADER, KERNEL, MAIN, SOURCE


def line_of(text):
    return f"{HEADER}:{KERNEL[: KERNEL.index(text)].count(chr(10)) + 1}"


def planted(toy, old, new, *options):
    path, text = (HEADER, KERNEL) if old in KERNEL else (SOURCE, MAIN)
    assert text.count(old) == 1
    toy.write({path: text.replace(old, new)})
    run = toy.run("run", "00", "--json", *options, "--", "40", "24", "50")
    return run.json["results"][0]


FAULTS = {
    "a deleted output step": (
        "DataCopyPad(gmC[row * p.n], ub, oneRow);",
        "",
        f"aclrtMemcpy on host: 3840 of the 3840 bytes of the result allocated at {SOURCE}:9 were never written",
    ),
    "a skipped row": (
        "row < min(first + 16, p.m)",
        "row < min(first + 16, 39)",
        "wrong numbers .* 96 of the 3840 bytes",
    ),
    "a deleted Fixpipe": (
        "Fixpipe(gmProduct[row * p.n + column], c, FixpipeParamsV220(n, m, 16, p.n, false));",
        "",
        f"{line_of('DataCopyPad(gmC')}: DataCopyPad on vector core 0: wrote NaN to element 0 .*"
        f"earlier, DataCopyPad at {line_of('DataCopyPad(ub')} read GM that nothing had written",
    ),
    "a wrong transpose": ("0, 0, true, 0", "0, 0, false, 0", "wrote NaN|wrong numbers"),
    "a dropped SetFlag": (
        "SetFlag<HardEvent::MTE2_MTE1>(0);",
        "",
        f"{line_of('WaitFlag<')}: WaitFlag on cube core 0: waits for event MTE2_MTE1 0, which no SetFlag has set",
    ),
    "a dropped WaitFlag": (
        "WaitFlag<HardEvent::MTE2_MTE1>(0);",
        "",
        f"{line_of('LoadData(a')}: LoadData on cube core 0: reads bytes 0..2047 of L1 on MTE1, which DataCopy writes",
    ),
    "a dropped cross-core flag": (
        "CrossCoreSetFlag<2, PIPE_FIX>(3);",
        "",
        f"nothing will signal .* vector core 0 waits for flag 3.*{line_of('CrossCoreWaitFlag(3')}",
    ),
    "a tile too big for L1": (
        "<96 * 1024>",
        "<513 * 1024>",
        f"{line_of('pipe.InitBuffer')}: InitBuffer on cube core 0: asks for 525312 bytes of L1, which holds 524288",
    ),
    "a source stride off by one": (
        "0, p.n, Up(p.k)",
        "0, p.n + 1, Up(p.k)",
        f"{line_of('DataCopy(l1B')}: DataCopy on cube core 0: reads bytes .* of a GM buffer of 2400 bytes",
    ),
    "a stride in L1 off by one": ("0, p.k, 16, 1, 0)", "0, p.k, 15, 1, 0)", "wrote NaN|wrong numbers"),
    "a write past the end": (
        "DataCopyPad(gmC[row * p.n],",
        "DataCopyPad(gmC[row * p.n + 1],",
        f"{line_of('DataCopyPad(gmC')}: DataCopyPad on vector core 5: writes bytes 3748..3843 of a GM buffer of 3840",
    ),
    "a wild pointer": ("Muls(ub, ub, 2, p.n);", "*(volatile int*)8 = 0;", "on vector core 0: .* invalid address 0x8"),
    "a failed assertion": ("Muls(ub, ub, 2, p.n);", "assert(row < 0);", f"{line_of('Muls')}: assert .* row < 0"),
    "a static assertion": (
        "<96 * 1024>",
        "<64>",
        f"^{line_of('static_assert')}: does not compile: the tile is empty .*instantiated from {SOURCE}:25",
    ),
    "a misspelt instruction": ("Muls(ub", "AscendC::Mulls(ub", "AscendC has no Mulls; did you mean Mul"),
    "tensors of two types": (
        "Muls(ub, ub,",
        "Muls(ub, ub.ReinterpretCast<half>(),",
        "does not compile: .*conflicting types",
    ),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_fails_with_its_place_and_cause(toy, fault):
    old, new, message = FAULTS[fault]
    result = planted(toy, old, new)
    assert result["verdict"] == "fail"
    assert re.search(message, result["detail"]), result["detail"]
    assert len(result["detail"]) < 400


def test_an_instruction_that_only_2201_has_fails_on_3510(toy):
    old = "LoadData(a, l1A, "
    new = "SetLoadDataBoundary(0); LoadData(a, l1A, "
    assert planted(toy, old, new)["verdict"] == "pass"
    result = planted(toy, old, new, "--arch", "3510")
    assert result["verdict"] == "fail"
    assert result["detail"].startswith(f"{line_of(old)}: does not compile: SetLoadDataBoundary exists only on")


@pytest.mark.parametrize(
    ("new", "lacking"),
    [
        ("AscendC::Sort32(ub, ub, ub, 1);", "AscendC::Sort32"),
        ("MrgSort(ub, ub);", "MrgSort"),
        ("ub = ub + ub;", "operators on whole tensors"),
        ("Muls(ub, ub, ub, ub);", "a form of Muls"),
        ("SetCtrlSpr<6, 8>(1);", "bits other than"),
    ],
)
def test_a_missing_instruction_is_named_and_never_passes(toy, new, lacking):
    result = planted(toy, "Muls(ub, ub, 2, p.n);", f"Muls(ub, ub, 2, p.n); {new}")
    assert result["verdict"] == "not-modelled"
    assert result["detail"].startswith(line_of("Muls"))
    assert f"the CPU model lacks {lacking}" in result["detail"]


def test_a_fault_that_needs_a_tail_says_that_the_aligned_shape_passes(toy):
    toy.write({HEADER: KERNEL.replace("m = min(16, p.m - row)", "m = 16")})
    result = toy.json("run", "00")["results"][0]
    assert result["verdict"] == "fail"
    assert "it passes with 256 256 1024, but not with [131 263 277]" in result["detail"]


def test_a_dropped_tail_and_a_sum_gathered_in_the_first_source_are_warnings(toy):
    more = "DataCopy(ub[4096], ub[2048], 12);\nAdd(ub[8192], ub[8192], ub[1024], 64, 2, {1, 1, 1, 0, 0, 8});"
    result = planted(toy, "Muls(ub, ub, 2, p.n);", f"Muls(ub, ub, 2, p.n); {more}")
    warnings = "\n".join(result["runs"][0]["warnings"])
    assert result["verdict"] == "pass"
    assert "its tail is not copied; use DataCopyPad" in warnings
    assert "only the second source of Add" in warnings
