"""Tiles that only Atlas A2 has."""

import pytest

from tests.migration import toy

LOADS_A2 = "include/catlass/gemm/tile/atlasa2/load.hpp"
MAIN = "examples/03_columns/matmul.cpp"


def portable():
    files = toy.tree(toy.COLUMNS)
    files[LOADS_A2] = files[LOADS_A2].replace(toy.GM_TO_L0, "")
    return files


def applied(checkout, *words):
    plan = checkout.json("migrate", "plan", "03", *words)
    assert plan["id"], plan["results"][0]["detail"]
    checkout.run("migrate", "apply", plan["id"])
    return plan


@pytest.mark.parametrize("layout", ["layout::ColumnMajor", "decltype(layout::ColumnMajor{})"])
def test_a_tile_with_the_same_instructions_is_copied_from_the_checkout(checkout, layout):
    files = portable()
    files[MAIN] = files[MAIN].replace("= layout::ColumnMajor;", f"= {layout};")
    files[LOADS_A2] = files[LOADS_A2].replace("return tensor", "/* as this checkout has it */ return tensor")
    checkout.commit(files)
    plan = applied(checkout)
    assert (plan["results"][0]["verdict"], plan["results"][0]["route"]) == ("pass", "unblock")
    assert [rerun["verdict"] for rerun in plan["reruns"]] == ["pass"]
    assert checkout.read(toy.LOADS_950).count("as this checkout has it") == 1
    assert checkout.read(LOADS_A2) == files[LOADS_A2]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_header_that_ascend_950_lacks_is_made_with_its_primary_template(checkout, newline):
    files = portable()
    del files[toy.LOADS_950]
    files[toy.TILES] = files[toy.TILES].replace(
        f'{toy.ON_950}\n#include "catlass/gemm/tile/ascend950/load.hpp"\n#endif\n', ""
    )
    files[LOADS_A2] = "// Copyright of the toy\n\n" + files[LOADS_A2]
    checkout.commit({path: text.replace("\n", newline) for path, text in files.items()})
    assert applied(checkout, "--skip-reruns")["results"][0]["verdict"] == "pass"
    made = (checkout.root / toy.LOADS_950).read_bytes().decode()
    assert made.startswith("// Copyright of the toy")
    assert made.count("\n") == made.count(newline)


def test_in_a_header_for_both_chips_the_new_tile_inherits(checkout):
    files = portable()
    both = files.pop(LOADS_A2) + toy.loads("Ascend950", "RowMajor").partition("};\n")[2].join(
        ["namespace Catlass::Gemm::Tile {", ""]
    )
    del files[toy.LOADS_950]
    files["include/catlass/gemm/tile/load.hpp"] = both
    files[toy.TILES] = (
        '#pragma once\n#include "catlass/gemm/tile/load.hpp"\n' + files[toy.TILES].split("#endif\n", 2)[2]
    )
    checkout.commit(files)
    plan = applied(checkout, "--skip-reruns")
    assert plan["results"][0]["verdict"] == "pass"
    assert ": public Load<Arch::AtlasA2, GemmType<Element, layout::ColumnMajor>> {};" in plan["diff"]


def test_a_layout_of_l0a_that_is_fixed_follows_the_architecture(checkout):
    files = toy.tree(toy.PLAIN)
    files["include/catlass/catlass.hpp"] += """
namespace Catlass::layout { struct zZ {}; struct zN {}; }
namespace Catlass::Gemm {
template <class ArchTag> struct LeftLayout {};
template <> struct LeftLayout<Arch::AtlasA2> { using Type = layout::zZ; };
template <> struct LeftLayout<Arch::Ascend950> { using Type = layout::zN; };
}
"""
    check = "static_assert(std::is_same_v<LayoutL0A, typename LeftLayout<ArchTag>::Type>);"
    files[toy.TILES] = files[toy.TILES].replace(
        "    using LoadA", f"    using LayoutL0A = layout::zZ;\n{check}\nusing LoadA"
    )
    checkout.commit(files)
    plan = checkout.json("migrate", "plan", "00")
    assert [result["verdict"] for result in (*plan["results"], *plan["reruns"])] == ["pass", "pass"]
    assert "+    using LayoutL0A = typename Gemm::LeftLayout<ArchTag>::Type;" in plan["diff"]


def test_a_draft_holds_the_skeleton_of_a_tile_that_cannot_be_derived(checkout):
    checkout.commit(toy.tree(toy.COLUMNS, toy.PLAIN))
    (missing,) = applied(checkout, "--draft", "--skip-reruns")["results"][0]["missing"]
    assert "no path from GM to L0" in missing["why"]
    header = checkout.read(toy.LOADS_950)
    line = header[: header.index("layout::ColumnMajor")].count("\n") + 1
    assert missing["tile_check"] == f"cann-skills tile check {toy.LOADS_950}:{line} --arch 3510"
    assert f"// Check it with: {missing['tile_check']}" in header
    (result,) = checkout.json("migrate", "plan", "03", "--verify")["results"]
    assert result["verdict"] == "blocked"
    assert f"{toy.LOADS_950}:" in result["detail"]
    assert "no body yet" in result["detail"]
    assert checkout.json("migrate", "plan", "00")["results"][0]["verdict"] == "pass"

    stop = 'static_assert(!std::is_same_v<Element, Element>, "Write this for Ascend 950");'
    body = "return Load<Arch::Ascend950, GemmType<Element, layout::RowMajor>>{}(address, j, i, columns, rows);"
    checkout.write({toy.LOADS_950: header.replace(stop, body, 1)})
    assert checkout.json("migrate", "plan", "03", "--verify", "--skip-reruns")["results"][0]["verdict"] == "pass"


NORMAL = "include/catlass/gemm/block/block_mmad_normal.hpp"


@pytest.mark.parametrize(("other", "is_copied"), [(toy.MULTIPLY, False), ("    void operator()(int) {}\n", True)])
def test_a_block_is_copied_only_if_the_one_that_displaces_it_does_not_serve(checkout, other, is_copied):
    files = toy.tree(toy.example("00_normal", "MmadNormal<ArchTag>"))
    files[toy.POLICIES] += "namespace Catlass::Gemm {\ntemplate <class Tag> struct MmadNormal : MmadBase<Tag> {};\n}\n"
    files[NORMAL] = toy.block("class Tag_, ", "MmadNormal<Tag_>")
    files[NORMAL.replace("normal", "other")] = toy.block("", "MmadNormal<Arch::Ascend950>", other)
    files[toy.BLOCKS] += (
        f'{toy.ON_A2}\n#include "{NORMAL[8:]}"\n#endif\n#include "{NORMAL[8:].replace("normal", "other")}"\n'
    )
    checkout.commit(files)
    plan = checkout.json("migrate", "plan", "00")
    assert plan["results"][0]["verdict"] == "pass"
    assert [path for path in plan["files"] if path.startswith("include/")] == [NORMAL[:-4] + "_from_a2.hpp"] * is_copied


def test_a_policy_that_a_kernel_chooses_itself_follows_the_architecture(checkout):
    files = toy.tree(toy.PLAIN)
    kernel = "include/catlass/gemm/kernel/basic_matmul.hpp"
    inner = (
        "using ArchTag = typename BlockMmad_::DispatchPolicy::ArchTag;\nusing Inner = MmadAtlasA2Rows<2>;\n"
        "static_assert(std::is_same_v<typename Inner::ArchTag, ArchTag>);\n"
    )
    files[kernel] = files[kernel].replace("    void operator()", f"{inner}    void operator()")
    checkout.commit(files)
    plan = checkout.json("migrate", "plan", "00")
    assert [result["verdict"] for result in (*plan["results"], *plan["reruns"])] == ["pass", "pass"]
    assert "using Inner = MmadRows<ArchTag, 2>;" in plan["diff"]
