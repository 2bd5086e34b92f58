import time

import pytest

from tests.migration import toy


def survey(checkout, *examples):
    checkout.commit(toy.tree(*examples))
    return {result["name"]: result for result in checkout.json("migrate", "survey")["results"]}


def test_each_example_gets_its_cheapest_route(checkout):
    results = survey(checkout, toy.PLAIN, toy.ROWS, toy.STRIPS, toy.COLUMNS)
    assert [(result["verdict"], result["route"]) for result in results.values()] == [
        ("untried", "retarget"),
        ("untried", "unblock"),
        ("untried", "unblock"),
        ("blocked", "reimplement"),
    ]
    assert checkout.run("migrate", "survey").status == 1
    assert checkout.run("migrate", "survey", "0", "rows").status == 0


def test_a_missing_specialization_comes_with_its_original_and_nearest_sibling(checkout):
    (missing,) = survey(checkout, toy.COLUMNS)["03_columns"]["missing"]
    assert missing["component"] == "Gemm::Tile::Load<Arch::Ascend950, GemmType<float, layout::ColumnMajor>>"
    assert missing["needed_at"].startswith("include/catlass/gemm/block/block_mmad_plain.hpp:")
    assert missing["on_a2"].startswith("include/catlass/gemm/tile/atlasa2/load.hpp:")
    assert missing["nearest_at"] == f"{toy.LOADS_950}:12"


def test_int4_is_refused_when_it_reaches_cube_however_it_is_spelt(checkout):
    files = toy.example("05_narrow", "MmadAtlasA2Cube", element="Nibble")
    path = "examples/05_narrow/matmul.cpp"
    files[path] = (
        files[path]
        .replace("static void Run", "template <class Nibble>\nstatic void Run")
        .replace("    Run(", "    using Packed = AscendC::int4b_t;\n    Run<Packed>(")
    )
    result = survey(checkout, files)["05_narrow"]
    assert (result["verdict"], result["route"]) == ("refused", "redesign")
    hazard = result["hazards"][0]
    assert hazard["rule"] == "int4-on-cube"
    assert "Mmad(" in checkout.read(hazard["path"]).splitlines()[hazard["line"] - 1]
    assert hazard["source"].startswith("https://")


def test_int4_that_is_only_stored_and_sparsity_that_is_only_mentioned_are_not_refused(checkout):
    files = toy.example("05_sparse_w4a4", "MmadAtlasA2Cube", element="int8_t")
    files["examples/05_sparse_w4a4/matmul.cpp"] += "// MmadWithSparse(c, a, b)\nusing Stored = AscendC::int4b_t;\n"
    assert survey(checkout, files)["05_sparse_w4a4"]["verdict"] == "untried"


def test_structured_sparsity_is_refused(checkout):
    result = survey(checkout, toy.example("05_thin", "MmadAtlasA2Skipping"))["05_thin"]
    assert result["verdict"] == "refused"
    assert "4:2" in result["detail"]


@pytest.mark.parametrize(
    ("statement", "rule", "verdict"),
    [
        ("AscendC::SetLoadDataBoundary(64);", "load-data-boundary", "blocked"),
        ("AscendC::CheckLocalMemoryIA(check);", "removed-register", "blocked"),
        ("AscendC::InitConstValue(l0ATensor, fill);", "l0-fill", "blocked"),
        ("AscendC::LoadData(l0B, gmB, load);", "gm-to-l0", "blocked"),
        ("AscendC::DataCopy(gmC, l1Tensor, 16);", "l1-to-gm", "blocked"),
        ("AscendC::LoadDataWithTranspose(l0A, l1A, load);", "l0a-transpose", "blocked"),
        ("using LayoutAInL0 = layout::zZ;", "l0a-layout", "untried"),
        ("AscendC::Exp(ub, ub, 64);", "subnormals", "untried"),
        ("auto bytes = Arch::AtlasA2::UB_SIZE;", "fixed-tag", "untried"),
    ],
)
def test_a_hazard_counts_only_in_code_that_the_example_instantiates(checkout, statement, rule, verdict):
    path = "include/catlass/gemm/block/block_mmad_rows.hpp"
    files = toy.tree(toy.PLAIN, toy.ROWS)
    files[path] = files[path].replace("float sum = 0;", statement)
    checkout.commit(files)
    plain, rows = checkout.json("migrate", "survey")["results"]
    assert plain["hazards"] == []
    assert [(hazard["rule"], hazard["path"]) for hazard in rows["hazards"]] == [(rule, path)]
    assert statement in files[path].splitlines()[rows["hazards"][0]["line"] - 1]
    assert rows["verdict"] == verdict


def test_a_branch_for_a2_alone_is_no_hazard(checkout):
    path = "include/catlass/gemm/block/block_mmad_rows.hpp"
    files = toy.tree(toy.ROWS)
    files[path] = files[path].replace("float sum = 0;", f"\n{toy.ON_A2}\nAscendC::SetLoadDataBoundary(64);\n#endif")
    checkout.commit(files)
    assert checkout.json("migrate", "survey")["results"][0]["hazards"] == []


def test_a_counterpart_is_shown_with_what_it_changed(checkout):
    other = toy.example("07_ascend950_plain", "MmadPlain<Arch::Ascend950>", element="half")
    checkout.commit(toy.tree(toy.PLAIN) | {path: text.replace("AtlasA2", "Ascend950") for path, text in other.items()})
    (result,) = checkout.json("migrate", "survey")["results"]
    assert result["counterparts"] == [
        {"name": "07_ascend950_plain", "same_contract": False, "differences": ["dtypes: A was float, and is half"]}
    ]


def test_a_fused_kernel_is_pointed_to_the_path_from_l0c_to_ub(checkout):
    kernel, main = "include/catlass/gemm/kernel/basic_matmul.hpp", "examples/00_plain/matmul.cpp"
    files = toy.tree(toy.PLAIN, toy.ROWS)
    files["include/catlass/epilogue/block/block_epilogue.hpp"] = (
        "namespace Catlass::Epilogue::Block {\ntemplate <class Type>\nstruct BlockEpilogue {};\n}\n"
    )
    files[kernel] = files[kernel].replace("<class BlockMmad_>", "<class BlockMmad_, class BlockEpilogue_ = void>")
    files[main] = files[main].replace("<BlockMmad>>", "<BlockMmad, Epilogue::Block::BlockEpilogue<CType>>>")
    checkout.commit(files)
    fused, plain = checkout.json("migrate", "survey")["results"]
    assert [(found["path"], found["line"]) for found in fused["l0c_to_ub"]] == [(kernel, 10)]
    assert plain["l0c_to_ub"] == []


def test_aliases_that_name_each_other_do_not_hang_the_survey(checkout):
    files = toy.tree(toy.PLAIN)
    files["examples/00_plain/matmul.cpp"] += (
        "template <class T> struct Grow { using Next = typename Grow<Grow<T>>::Next; };\n"
        "using A = B;\nusing B = A;\nvoid f() { Grow<A> grow; }\n"
    )
    checkout.commit(files)
    assert checkout.json("migrate", "survey")["results"][0]["verdict"] == "untried"


@pytest.mark.parametrize("command", [["survey"], ["plan", "00"]])
def test_another_kind_of_repository_gets_one_line(checkout, command):
    done = checkout.run("migrate", *command)
    assert done.status == 2
    assert "not a CATLASS checkout" in done.err


def test_a_second_survey_sees_every_change(checkout):
    checkout.commit(toy.tree(toy.COLUMNS))

    def verdicts():
        time.sleep(0.06)  # a file that is newer than this is never trusted
        return [result["verdict"] for result in checkout.json("migrate", "survey")["results"]]

    assert verdicts() == verdicts() == ["blocked"]
    checkout.write({toy.LOADS_950: toy.loads("Ascend950", "RowMajor", "ColumnMajor")})
    assert verdicts() == ["untried"]
    checkout.write(toy.PLAIN)
    assert verdicts() == ["untried", "untried"]


def test_a_source_that_is_not_built_does_not_count(checkout):
    (spare,) = (text for path, text in toy.example("x", "MmadAtlasA2Skipping").items() if path.endswith(".cpp"))
    checkout.commit(toy.tree(toy.PLAIN) | {"examples/00_plain/spare.cpp": spare})
    assert checkout.json("migrate", "survey")["results"][0]["verdict"] == "untried"
    checkout.write({"examples/00_plain/matmul.cpp": '#include "spare.cpp"\n'})
    assert checkout.json("migrate", "survey")["results"][0]["verdict"] == "refused"
