import pytest

from tests.tile.names import A2_COPY, A2_HEADER, COPY_950, HEIR, LOAD, STORE, TESTS, UB_COPY, needs_gtest


def listed(library, *words):
    return {row["name"]: row for row in library.json("tile", "list", *words)["components"]}


@needs_gtest
def test_only_the_specialization_that_a_test_calls_counts_as_tested(library):
    rows = listed(library)

    assert rows[A2_COPY] == {
        "name": A2_COPY,
        "path": A2_HEADER,
        "line": 6,
        "arch": "2201",
        "route": "GM-L1",
        "kind": "copy",
        "tested": True,
        "tests": [f"{TESTS}/test_tile_copy_gm_to_l1.cpp"],
    }
    assert listed(library, "--untested").keys() == {HEIR, COPY_950, LOAD, STORE, UB_COPY}
    assert library.run("tile", "list", "--untested").out.rstrip().endswith("5 of 6 specializations untested")


@needs_gtest
def test_a_copy_that_only_inherits_is_tested_once_a_test_makes_one(library):
    library.edit(f"{TESTS}/test_tile_copy_gm_to_l1.cpp", "CopyGmToL1<", "CopyGmToL1Quickly<")

    assert {name for name, row in listed(library).items() if row["tested"]} == {A2_COPY, HEIR}


@pytest.mark.parametrize(
    ("typed", "names"),
    [
        ("CopyGmToL1", {A2_COPY, COPY_950}),
        ("Gemm::Tile::CopyL1ToL0B", {LOAD}),
        ("ascend950.rowmajor-zn", {COPY_950}),
        ("UB-GM", {UB_COPY}),
        ("atlasa2/copy_gm_to_l1.hpp", {A2_COPY, HEIR}),
        (f"{A2_HEADER}:20", {A2_COPY}),
        ("include/catlass/epilogue", {UB_COPY}),
    ],
)
def test_copies_are_chosen_by_words_or_by_place(library, typed, names):
    assert listed(library, typed).keys() == names


def test_without_a_compiler_the_list_says_what_it_cannot_know(library, monkeypatch):
    monkeypatch.setenv("CANN_SKILLS_CXX", "no-such-compiler")

    answer = library.json("tile", "list")

    assert {row["tested"] for row in answer["components"]} == {None}
    assert "no-such-compiler" in answer["notes"][0]
