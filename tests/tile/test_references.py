"""Compute tiles and the copies of a convolution, against NumPy."""

import shutil
from pathlib import Path

import pytest

from tests.tile.names import A2_COPY, A2_HEADER, needs_gtest

MORE = Path(__file__).with_name("more_tiles")
ARITHMETIC = "include/catlass/epilogue/tile/arithmetic.hpp"
PRODUCTS = "include/catlass/gemm/tile/products.hpp"
LOADS = "include/catlass/conv/tile/loads.hpp"
_CLIPPED = "src, dst, LENGTH); AscendC::Mins(dst, dst, T(100), LENGTH);"
SETTINGS = ".cann-skills.yaml"


@pytest.fixture
def tiles(library):
    shutil.copytree(MORE, library.root, dirs_exist_ok=True)
    return library


def checked(library, *words):
    results = library.json("tile", "check", *words)["results"]
    return {result["name"].partition(".")[0]: result for result in results}


def test_sound_tiles_pass_and_one_with_an_unknown_formula_does_not(tiles):
    results = checked(tiles, "--base", "HEAD")

    assert {name: (result["kind"], result["verdict"]) for name, result in results.items()} == {
        **dict.fromkeys(("TileElemWiseSilu", "Weigh", "TileCast", "Product"), ("compute", "pass")),
        **dict.fromkeys(("CopyUbToGmAdding", "CopyGmToL1Map", "CopyL1ToL0AMap"), ("copy", "pass")),
        "Shifted": ("compute", "not-modelled"),
    }
    assert "against a * sigmoid(a)" in results["TileElemWiseSilu"]["detail"]
    assert "against a * row(b), recognized by its results" in results["Weigh"]["detail"]
    assert "with a for src, s for factor" in results["Shifted"]["detail"]


@pytest.mark.parametrize(
    "faults",
    [
        {
            "TileElemWiseSilu": (ARITHMETIC, "AscendC::Div(", "AscendC::Mul(", "reference: a * sigmoid(a)"),
            "Weigh": (ARITHMETIC, "row < Shape::ROW", "row < uint8_t(Shape::ROW)", "of out is never written"),
            "TileCast": (ARITHMETIC, "CAST_RINT", "CAST_ROUND", "is 2050, but should be 2048 for a = 2049"),
            "Product": (PRODUCTS, "cmatrixInitVal = initC", "cmatrixInitVal = true", "adding to C"),
            "CopyUbToGmAdding": (PRODUCTS, "AscendC::SetAtomicNone();", "", "leaves the atomic mode on"),
            "CopyGmToL1Map": (LOADS, "c * layoutSrc.c1Stride", "c * layoutDst.c1Stride", "loads.hpp:23: element"),
            "CopyL1ToL0AMap": (LOADS, "padList[side];", "padList[side ^ 1];", "padding ("),
        },
        {
            "TileElemWiseSilu": (ARITHMETIC, "dst, dst, LENGTH", "dst, dst, LENGTH + 1", "outside its results"),
            "Product": (PRODUCTS, "< 10", "< 9", "skips its PipeBarrier<PIPE_M>"),
        },
        {
            "TileElemWiseSilu": (ARITHMETIC, "src, dst, LENGTH);", _CLIPPED, "largest=60000"),
            "CopyGmToL1Map": (LOADS, "c * layoutSrc.c1Stride", "c * uint16_t(layoutSrc.c1Stride)", "element (0,1,"),
        },
        {"Product": (PRODUCTS, "params.unitFlag = unitFlag", "params.unitFlag = 0", "passes on the unit flag 0")},
    ],
)
def test_planted_faults_fail_with_their_cause(tiles, faults):
    for path, old, new, _ in faults.values():
        tiles.edit(path, old, new)

    results = checked(tiles, *(["--base", "HEAD"] if len(faults) > 1 else faults), "--arch", "2201")

    for name, (*_, said) in faults.items():
        assert results[name]["verdict"] == "fail"
        assert said in results[name]["detail"]


def test_an_input_may_be_overwritten_only_where_the_checkout_says_so(tiles):
    tiles.edit(ARITHMETIC, "dst, src, dst, LENGTH);", "dst, src, dst, LENGTH); AscendC::Exp(src, src, LENGTH);")
    words = "TileElemWiseSilu", "--arch", "2201"
    assert "writes src[0], outside its results" in checked(tiles, *words)["TileElemWiseSilu"]["detail"]

    row = "{family: in place, when: {name: .*Silu}, overwrites: [src], reason: No block reads it again.}"
    tiles.write({SETTINGS: f"tile:\n  preconditions: [{row}]\n"})

    assert checked(tiles, *words)["TileElemWiseSilu"]["verdict"] == "pass"


def test_a_tile_passes_again_once_the_error_in_its_neighbour_is_fixed(library):
    broken = "template <> struct CopyGmToL1<int, int> { void operator()(int dst, int src) { int twice, twice; } };\n"
    sound = library.read(A2_HEADER)
    head, mark, rest = sound.rpartition("} // namespace")

    library.write({A2_HEADER: head + broken + mark + rest})
    assert "redefinition of 'twice'" in checked(library, A2_COPY)["CopyGmToL1"]["detail"]
    library.edit(A2_HEADER, "twice, twice", "once")

    assert checked(library, A2_COPY)["CopyGmToL1"]["verdict"] == "pass"


@pytest.mark.parametrize("change", [("src, dst, LENGTH);", _CLIPPED), ("Act ", "SiluBackward ")])
def test_a_formula_is_not_guessed_against_large_values_or_against_the_name(tiles, change):
    tiles.edit(ARITHMETIC, "TileElemWiseSilu", "Act")
    tiles.edit(ARITHMETIC, *change)

    [result] = checked(tiles, f"{ARITHMETIC}:9").values()

    assert result["verdict"] == "not-modelled"


def test_a_setting_that_names_no_tile_is_pointed_out(library):
    library.write({SETTINGS: "tile:\n  formulas: {Typo: a}\n"})

    assert "no tile is called 'Typo'" in library.run("tile", "check", "--base", "HEAD").out


def test_a_race_between_a_tiles_own_instructions_fails(tiles):
    moving = "AscendC::DataCopyPad(dst[row"
    doubling = "{ AscendC::Muls(src, src, T(1), 8); "
    tiles.edit(PRODUCTS, moving, doubling + moving)
    tiles.edit(PRODUCTS, "0, 0, 0));", "0, 0, 0)); }")

    result = checked(tiles, "CopyUbToGmAdding", "--arch", "2201")["CopyUbToGmAdding"]

    assert result["verdict"] == "fail"
    assert "nothing orders the two" in result["detail"]


def test_the_tiles_of_a_library_that_is_used_are_left_out_unless_named(library):
    shutil.copytree(library.root / "include", library.root / "3rdparty/catlass/include")
    shutil.rmtree(library.root / "include")
    own = (MORE / ARITHMETIC).read_text().replace("Catlass::Epilogue::Tile", "Ours::Tile")
    library.write({"include/ours/tile/arithmetic.hpp": own})

    listed = library.json("tile", "list")["components"]

    assert {row["path"] for row in listed} == {"include/ours/tile/arithmetic.hpp"}
    assert library.json("tile", "list", "CopyGmToL1")["components"]
    assert checked(library, "Weigh", "--arch", "2201")["Weigh"]["verdict"] == "pass"


@pytest.mark.parametrize(
    ("formula", "verdict"), [("a * s + 2", "pass"), ("a * s + 3", "fail"), ("a * b", "not-modelled")]
)
def test_a_checkout_states_a_formula(tiles, formula, verdict):
    tiles.write({SETTINGS: f"tile:\n  formulas:\n    Shifted: {formula}\n"})

    assert checked(tiles, "Shifted")["Shifted"]["verdict"] == verdict


def test_a_precondition_of_the_checkout_leaves_out_shapes_and_is_named(tiles):
    tiles.edit(ARITHMETIC, "row < Shape::ROW", "row < uint8_t(Shape::ROW)")
    row = "{family: short tiles, when: {name: Weigh}, requires: '%s', reason: Our blocks have few rows.}"

    tiles.write({SETTINGS: f"version: 1\ntile:\n  preconditions: [{row % 'rows <= 255'}]\n"})
    report = tiles.json("tile", "check", "Weigh")
    tiles.write({SETTINGS: f"tile:\n  preconditions: [{row % 'rows > 9999'}]\n"})

    assert report["results"][0]["verdict"] == "pass"
    assert "only under the checkout's own preconditions: short tiles" in report["results"][0]["detail"]
    assert report["preconditions"]["short tiles"] == "Our blocks have few rows."
    assert checked(tiles, "Weigh")["Weigh"]["verdict"] == "untried"


@pytest.mark.parametrize("limit", ["src: {pitch_below: 65536}", "requires: src_columns < 65536"])
def test_a_precondition_of_the_checkout_holds_for_a_matrix_copy(library, limit):
    library.edit(A2_HEADER, "dst[row * PER", "dst[(row + row / 16 * 16) * PER")
    assert checked(library, A2_COPY)["CopyGmToL1"]["verdict"] == "fail"

    row = f"{{family: narrow, when: {{name: CopyGmToL1, arch: 2201}}, {limit}, reason: We repack wide ones.}}"
    library.write({SETTINGS: f"tile:\n  preconditions:\n    - {row}\n"})

    result = checked(library, A2_COPY)["CopyGmToL1"]
    assert result["verdict"] == "pass"
    assert "never false on line" in result["detail"]
    assert "narrow" in result["assumes"]


@pytest.mark.parametrize(
    ("section", "said"),
    [
        ("formulas: {X: \"__import__('os').getcwd()\"}", "is none of the functions"),
        ("formulas: {X: a.real}", "only numbers, names"),
        ("formulas: {X: 'a +'}", "it is no expression"),
        ("formulas: {X: max(a)}", "max takes 2 arguments"),
        ("preconditions: [{family: f, reason: r, when: {name: X}, requires: row < 3}]", "row is none of the names"),
        ("preconditions: [{family: f, reason: r, when: {name: '*X'}}]", "no regular expression"),
        ("preconditions: [{family: f, when: {name: X}}]", "'reason' is a required property"),
    ],
)
def test_a_bad_setting_gets_one_line(library, section, said):
    library.write({SETTINGS: f"tile:\n  {section}\n"})

    run = library.run("tile", "check")

    assert run.status == 2
    assert said in run.err
    assert len(run.err.splitlines()) == 1


@needs_gtest
def test_tests_are_written_for_a_compute_tile(tiles):
    stub = "tests/unittest/stub/kernel_operator.h"
    mul = """template <class T>
void Mul(LocalTensor<T> dst, LocalTensor<T> a, LocalTensor<T>, int32_t count)
{
    Catlass::Test::AscendCCallLogger::Instance().Note("Mul", dst, a, count);
}
"""
    text = tiles.read(ARITHMETIC)
    head, weigh = text[: text.index("template")], text[text.index("// Its name") : text.index("template <class T>")]
    tiles.write({ARITHMETIC: f"{head}{weigh}}}\n"})
    tiles.edit(stub, "// As in CATLASS's", f"{mul}\n// As in CATLASS's")

    report = tiles.json("tile", "write", "Weigh")

    written = tiles.read("tests/unittest/catlass/gemm/tile/atlasa2/test_weigh_epilogue.cpp")
    assert report["results"][0]["verdict"] == "pass"
    assert "tests/unittest/catlass/gemm/tile/test_tile_compute.cpp" in report["files"]
    assert "Weigh<Arch::AtlasA2, float, MatrixShape<16, 64>> tile;" in written
    assert "ASSERT_EQ(log.GetArgsAt(1).GetInstAddr(), i * 256U);" in written
