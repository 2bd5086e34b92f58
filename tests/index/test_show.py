import pytest

from tests.index.trees import CATLASS, POLICIES, TRAITS, TRAITS_PAGE, blaze


def symbols(checkout, *words):
    return checkout.json("index", "show", *words)["symbols"]


def test_show_gives_the_primary_its_specializations_pages_and_tests(library):
    primary, special = symbols(library, "Traits")
    assert (primary["path"], primary["line"], primary["layer"]) == (TRAITS, 3, "Tile")
    assert primary["parameters"][1] == {"name": "DEPTH", "type": "int", "default": "2"}
    assert primary["docs"] == [TRAITS_PAGE.replace("/zh/", "/en/"), TRAITS_PAGE]
    assert primary["tests"] == ["tests/unittest/test_traits.cpp"]
    assert (special["specialization"], special["members"]) == ("Traits<void>", ["using LayoutSrc = Empty"])
    assert '#include "catlass/gemm/tile/traits.hpp"' in library.run("index", "show", "Traits").out


def test_architectures_come_from_the_aggregators_guard_and_from_the_policy(library):
    found = {symbol["path"].rpartition("/")[2]: symbol for symbol in symbols(library, "BlockMmad")}
    assert {name: symbol["archs"] for name, symbol in found.items()} == {
        "block_mmad.hpp": ["2201", "3510"],
        "block_any.hpp": ["3510"],
        "block_old.hpp": ["2201"],
    }
    assert {symbol["include"] for symbol in found.values()} == {"catlass/gemm/block/block_mmad.hpp"}
    assert found["block_any.hpp"]["examples"] == ["examples/01_second", "examples/10_sixth"]


def test_an_example_has_its_stack_and_its_policy_outweighs_an_unused_tag(library):
    (example,) = library.json("index", "show", "01")["examples"]
    (stack,) = example["stacks"]
    assert example["arch"] == "3510"
    assert stack["parts"]["block"] == "BlockMmad (include/catlass/gemm/block/block_any.hpp)"
    assert stack["parts"]["scheduler"] == "Gemm::Block::Swizzle<3>"
    assert (stack["tiles"], stack["dtypes"], stack["layouts"]) == (
        {"L1": "128x256x64"},
        {"A": "float"},
        {"A": "RowMajor"},
    )


def test_a_policy_that_became_an_alias_still_selects_its_block(library):
    alias = "template <bool FLAG_ = false>\nusing Retired = AnyPolicy<Arch::Ascend950>;\n}\n"
    code = library.read("examples/00_first/main.cpp").replace("OldPolicy", "Retired")
    library.write({POLICIES: CATLASS[POLICIES].removesuffix("}\n") + alias, "examples/00_first/main.cpp": code})
    (example,) = library.json("index", "show", "00_first")["examples"]
    assert (example["arch"], "block_any.hpp" in example["stacks"][0]["parts"]["block"]) == ("3510", True)


@pytest.mark.parametrize(
    ("typed", "file", "name"),
    [
        ("BlockMmad<Gemm::OldPolicy>", "block_old.hpp", "BlockMmad"),
        ("Gemm::Block::Swizzle", "block_swizzle.hpp", "Swizzle"),
        ("plainmatmul", "plain_matmul.hpp", "PlainMatmul"),
        ("block_any.hpp", "block_any.hpp", "BlockMmad"),
        ("OldPolicy::STAGES", "dispatch_policy.hpp", "STAGES"),
        ("Load", "traits.hpp", "Load"),
    ],
)
def test_a_symbol_can_be_asked_for_in_several_ways(library, typed, file, name):
    assert [(found["path"].rpartition("/")[2], found["name"]) for found in symbols(library, typed)] == [(file, name)]


def test_an_unknown_name_gets_near_ones(library):
    run = library.run("index", "show", "PlainMatmull", "--json")
    assert (run.status, run.json["symbols"], run.json["suggestions"][0]) == (1, [], "PlainMatmul")


def test_list_filters_by_layer_and_architecture(library):
    listed = library.json("index", "list", "--layer", "policy", "--arch", "950")["symbols"]
    assert [symbol["name"] for symbol in listed] == ["PolicyBase", "AnyPolicy"]
    for option in (("--layer", "Floor"), ("--arch", "z80")):
        run = library.run("index", "list", *option)
        assert (run.status, run.err.count("\n")) == (2, 1)


@pytest.mark.parametrize("folder", ["include/blaze", "include/blaze/gemm"])
def test_both_layouts_of_blaze_are_listed_by_layer(checkout, folder):
    checkout.commit(blaze(folder))
    assert {symbol["name"]: symbol["layer"] for symbol in checkout.json("index", "list")["symbols"]} == {
        "GemmUniversal": "Kernel",
        "BlockMmad": "Block",
        "BlockSchedulerMatmulBasic": "Scheduler",
        "Pad": "Tile",
        "BlockEpilogueEmpty": "Epilogue",
        "KernelMmadMultiBlockBasic": "Policy",
        "MatmulMultiBlockBasic": "Policy",
    }
    (labelled,) = symbols(checkout, "KernelMatmulBasic")
    assert (labelled["name"], labelled["docs"]) == ("GemmUniversal", ["docs/API/gemm/kernel/kernel_matmul_basic.md"])


@pytest.mark.parametrize("words", ["show X", "list", "search X", "advise plain", "page", "check"])
def test_an_empty_repository_gets_a_plain_answer(checkout, words):
    run = checkout.run("index", *words.split())
    assert run.status in (1, 2)
    assert (run.out + run.err).count("\n") == 1


def test_a_library_without_an_architectures_tag_has_nothing_for_it(checkout):
    checkout.commit(CATLASS | {"include/catlass/arch/arch.hpp": "namespace Catlass::Arch {\nstruct AtlasA2 {};\n}\n"})
    assert [symbol["archs"] for symbol in symbols(checkout, "Traits")] == [["2201"], ["2201"]]
    listed = checkout.json("index", "list", "--arch", "950")["symbols"]
    assert {symbol["path"] for symbol in listed} <= {"include/catlass/gemm/block/block_any.hpp"}
