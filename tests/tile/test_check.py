import pytest

from tests.tile.names import A2_COPY, A2_HEADER, COPY_950, HEIR, LOAD, STORE, TILE, UB_COPY, UB_HEADER


def verdicts(library, *words):
    return {result["name"]: result["verdict"] for result in library.json("tile", "check", *words)["results"]}


def only_result(library, name):
    [result] = library.json("tile", "check", name)["results"]
    return result


def test_sound_copies_pass_with_every_branch_and_the_checkout_stays_as_it_is(library):
    run = library.run("tile", "check", "--all", "--json")

    results = {result["name"]: result for result in run.json["results"]}
    assert run.status == 0
    assert results.keys() == {A2_COPY, HEIR, COPY_950, LOAD, STORE, UB_COPY}
    assert "on the CPU model (half, float, int8, bfloat16), 2 of 2 branches" in results[A2_COPY]["detail"]
    assert "float8_e4m3" in results[COPY_950]["detail"]
    assert "(half, bfloat16)" in results[LOAD]["detail"]
    assert "transposing loads" in results[LOAD]["assumes"]
    assert "whole squares" in run.json["preconditions"]["transposing loads"]
    assert library.git("status", "--porcelain") == ""


def test_a_copy_is_known_by_what_it_does_and_the_rest_is_listed(library):
    folder = UB_HEADER.rpartition("/")[0]
    faulty = library.read(UB_HEADER).replace("rows, columns * sizeof", "rows - 1, columns * sizeof")
    scaling = "AscendC::Muls(srcTensor.First(), srcTensor.First(), 2, 8); AscendC::DataCopyPad("
    library.write(
        {
            f"{folder}/store.hpp": faulty.replace("CopyUb2GmTla", "Store"),
            f"{folder}/scale.hpp": faulty.replace("CopyUb2GmTla", "Scale").replace("AscendC::DataCopyPad(", scaling),
            f"{folder}/send.hpp": faulty.replace("CopyUb2GmTla", "Send").replace("operator()", "Run"),
        }
    )

    report = library.json("tile", "check", "--base", "HEAD")

    assert [(result["name"], result["verdict"]) for result in report["results"]] == [
        ("Scale.Epilogue.AtlasA2", "not-modelled"),
        ("Store.Epilogue.AtlasA2.UB-GM.RowMajor-RowMajor", "fail"),
    ]
    assert {one["name"]: one["reason"] for one in report["skipped"]} == {
        "Send": "it moves data, but has no operator()",
    }
    assert "skipped, since it moves data, but has no operator(): Send" in library.run("tile", "check", folder).out
    assert "is not checked: it moves data" in library.run("tile", "check", "Send").err


def test_a_fault_behind_a_long_stride_gives_the_smallest_shape_the_line_and_a_picture(library):
    library.edit(A2_HEADER, "dst[row * PER", "dst[(row + row / 16 * 16) * PER")

    run = library.run("tile", "check", A2_COPY)

    lines = [" ".join(line.split()) for line in run.out.splitlines()]
    assert run.status == 1
    assert lines.pop().startswith("assumes (GM to L1): The source gives the extent.")
    assert lines[1] == f"{A2_HEADER}:24: element (16,0) belongs at L1[256], but is at L1[512]"
    assert lines[2].startswith("smallest case: half 17x1 from RowMajor 17x65536 in GM to zN 32x16 in L1")
    assert lines[3:] == [
        "branches: line 17 false",
        "at L1[240] L1[256] L1[272] L1[496] L1[512] L1[528]",
        "expected 15,0 16,0 - - - -",
        "actual 15,0 - - - 16,0 -",
    ]


@pytest.mark.parametrize(
    ("name", "path", "old", "new", "said"),
    [
        (A2_COPY, A2_HEADER, "pitch < 65536", "pitch <= 65536", "x65536 in GM"),
        (
            A2_COPY,
            A2_HEADER,
            "= layoutSrc.columns;",
            "= layoutSrc.columns + layoutSrc.columns % 2;",
            "reads up to byte",
        ),
        (A2_COPY, A2_HEADER, "        if (layoutSrc.pitch", "while (job.ndNum) {} if (layoutSrc.pitch", "never ends"),
        (A2_COPY, A2_HEADER, "job.dValue", "job.width", f"{A2_HEADER}:15"),
        (COPY_950, f"{TILE}/ascend950/copy_gm_to_l1.hpp", "= dstNzMatrixStride", "= PER_BLOCK<Element>", "2 matrices"),
        (LOAD, f"{TILE}/copy_l1_to_l0b.hpp", "= true", "= false", "(0,1) belongs at L0B[16]"),
        (LOAD, f"{TILE}/copy_l1_to_l0b.hpp", "dst[strip", "dst[8 + strip", "LoadData"),
        (STORE, f"{TILE}/copy_l0c_to_gm.hpp", "pitch, Relu", "pitch, false", "ReLU on"),
        (STORE, f"{TILE}/copy_l0c_to_gm.hpp", "params.scale)", "1.0F)", "int32>half 1x1"),
        (STORE, f"{TILE}/copy_l0c_to_gm.hpp", "= unitFlag", "= 0", "unit flag"),
        (UB_COPY, UB_HEADER, "layout.origin", "layout.shape", "shape() is 1 larger"),
    ],
)
def test_a_planted_fault_fails_and_is_named(library, name, path, old, new, said):
    library.edit(path, old, new)

    result = only_result(library, name)

    assert result["verdict"] != "pass"
    assert said in result["detail"]


def test_a_broken_header_costs_only_its_own_copies(library):
    library.edit(UB_HEADER, "namespace Catlass::Epilogue::Tile {", "Unknown thing; namespace Catlass::Epilogue::Tile {")

    found = verdicts(library, "--arch", "a2")

    assert found.pop(UB_COPY) == "fail"
    assert set(found.values()) == {"pass"}


def test_a_branch_that_no_shape_reaches_is_named(library):
    library.edit(A2_HEADER, "job.dValue =", "if (layoutSrc.rows == 0) return; job.dValue =")

    assert only_result(library, A2_COPY)["detail"].endswith("3 of 4 branches; never true on line 15")


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [("layoutSrc)", "layoutSrc, int twist)", "parameter twist"), ("= layout::zN", "= layout::Odd", "layout Odd")],
)
def test_a_copy_with_no_reference_is_not_passed(library, old, new, said):
    library.edit(A2_HEADER, old, new)

    result = only_result(library, "CopyGmToL1.AtlasA2")

    assert result["verdict"] == "not-modelled"
    assert said in result["detail"]


def test_base_checks_a_changed_copy_and_its_heir_and_nothing_else(library):
    assert verdicts(library, "--base", "HEAD") == {}

    library.edit(A2_HEADER, "pitch < 65536", "pitch <= 65536")

    assert verdicts(library, "--base", "HEAD") == {A2_COPY: "fail", HEIR: "fail"}


def test_what_the_base_branch_gained_meanwhile_is_not_this_branchs_change(library):
    library.git("checkout", "-q", "-b", "ahead")
    library.edit(A2_HEADER, "pitch < 65536", "pitch <= 65536")
    library.git("commit", "-qam", "Edit a copy")
    library.git("checkout", "-q", "-")

    assert verdicts(library, "--base", "ahead") == {}


def test_a_change_to_a_shared_header_is_not_hidden_by_a_remembered_verdict(library):
    assert verdicts(library, LOAD) == {LOAD: "pass"}

    library.edit("include/catlass/layout/layout.hpp", "across(a)", "across(d)")

    assert verdicts(library, LOAD, "--base", "HEAD") == {LOAD: "fail"}


def test_a_header_saved_on_windows_gives_the_same_result(library):
    library.edit(A2_HEADER, "pitch < 65536", "pitch <= 65536")
    plain = only_result(library, A2_COPY)

    library.write({A2_HEADER: "\ufeff" + library.read(A2_HEADER).replace("\n", "\r\n")})

    assert only_result(library, A2_COPY) == plain


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["CopyGmToL2"], "did you mean CopyGmToL1"),
        ([""], "no tile is called"),
        (["--base", "nowhere"], "names no commit"),
        (["--arch", "310"], "give 2201 or 3510"),
        ([LOAD, "--arch", "950"], "leave out --arch"),
        ([LOAD, "--all"], "leave it out"),
    ],
)
def test_bad_input_gets_one_line(library, words, said):
    run = library.run("tile", "check", *words)

    assert run.status == 2
    assert said in run.err
    assert run.err.count("\n") == 1


def test_another_kind_of_repository_is_told_so(checkout):
    run = checkout.run("tile", "check")

    assert run.status == 2
    assert "run this in a CATLASS checkout" in run.err


def test_tla_without_an_origin_shape_is_called_without_one(library):
    library.edit("include/tla/tensor.hpp", ", Two origin) { return {shape, origin,", ") { return {shape, shape,")
    assert verdicts(library, UB_COPY) == {UB_COPY: "pass"}


def test_a_library_that_we_do_not_know_how_to_call_is_no_failure(library):
    library.edit("include/tla/tensor.hpp", "MakeCoord", "MakePlace")
    result = only_result(library, UB_COPY)
    assert (result["verdict"], "MakeCoord" in result["detail"]) == ("not-modelled", True)
