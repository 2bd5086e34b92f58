import re

from hypothesis import given
from hypothesis import strategies as st

from agent_tools.cpp.reader import read_source
from agent_tools.migration.rewrite.guards import lift
from agent_tools.workspace.changes import splice
from tests.migration import toy

MAIN = "examples/00_plain/matmul.cpp"


def applied(checkout, files, name):
    checkout.commit(files)
    plan = checkout.json("migrate", "plan", name, "--skip-reruns")
    assert plan["results"][0]["verdict"] == "pass", plan["results"][0]["detail"]
    checkout.run("migrate", "apply", plan["id"])
    return plan["results"][0]


def changed_lines(checkout, *paths):
    diff = checkout.git("diff", "-U0", *paths)
    return [line for line in diff.splitlines() if re.match(r"[-+](?![-+]{2})", line)]


def test_the_new_source_differs_in_its_tag_its_policy_and_the_sync_address(checkout):
    applied(checkout, toy.tree(toy.PLAIN), "00")
    checkout.write({MAIN: checkout.read("examples/01_ascend950_plain/matmul.cpp")})
    assert changed_lines(checkout, MAIN) == [
        "-    // Prepare hardware sync address",
        "-    uint64_t hardwareSyncAddr{0};",
        "-    aclrtGetHardwareSyncAddr(reinterpret_cast<void**>(&hardwareSyncAddr));",
        "-",
        "-    using ArchTag = Arch::AtlasA2;",
        "-    using DispatchPolicy = Gemm::MmadAtlasA2Plain<true>;",
        "+    using ArchTag = Arch::Ascend950;",
        "+    using DispatchPolicy = Gemm::MmadPlain<ArchTag, true>;",
        "-    matmulOp(problem, nullptr, hardwareSyncAddr);",
        "+    matmulOp(problem, nullptr);",
    ]


def test_a_policy_and_its_base_are_generalised_and_only_the_needed_guards_are_lifted(checkout):
    applied(checkout, toy.tree(toy.STRIPS), "02")
    policies = checkout.read(toy.POLICIES)
    assert "// For AtlasA2 and Ascend950, row by row\ntemplate <class ArchTag_, uint32_t STAGES_>\n" in policies
    assert "struct MmadStrips : public MmadRows<ArchTag_, STAGES_> {};" in policies
    assert "template <uint32_t STAGES_>\nusing MmadAtlasA2Rows = MmadRows<Arch::AtlasA2, STAGES_>;" in policies
    include = '#include "catlass/gemm/block/block_mmad_strips.hpp"'
    assert changed_lines(checkout, toy.BLOCKS) == [f"+{include}", "+", f"-{include}"]
    assert changed_lines(checkout, toy.TILES) == ["+#endif", f"+{toy.ON_A2}"]
    assert changed_lines(checkout, "include/catlass/gemm/block/block_mmad_rows.hpp") == []


def test_a_name_that_another_policy_has_is_not_taken(checkout):
    files = toy.tree(toy.ROWS)
    files[toy.POLICIES] = files[toy.POLICIES].replace(
        "// For", "template <class ArchTag_>\nstruct MmadRows {};\n\n// For"
    )
    applied(checkout, files, "01")
    assert "Gemm::MmadCommonRows<ArchTag, 2>" in checkout.read("examples/02_ascend950_rows/matmul.cpp")


def test_an_equal_policy_for_any_architecture_is_used_and_not_repeated(checkout):
    twin = (
        "template <class ArchTag_, uint32_t STAGES_>\nstruct MmadRows : public MmadBase<ArchTag_, false> {\n"
        "    static constexpr uint32_t STAGES = STAGES_;\n};\n\n"
    )
    files = toy.tree(toy.ROWS)
    files[toy.POLICIES] = files[toy.POLICIES].replace("// For", twin + "// For")
    applied(checkout, files, "01")
    assert "using MmadAtlasA2Rows = MmadRows<Arch::AtlasA2, STAGES_>;" in checkout.read(toy.POLICIES)
    assert checkout.read(toy.POLICIES).count("STAGES = STAGES_") == 1


def test_a_sync_address_that_is_used_in_an_unknown_way_stays_as_zero(checkout):
    files = toy.tree(toy.PLAIN)
    files[MAIN] = files[MAIN].replace("nullptr, hardwareSyncAddr)", "nullptr, hardwareSyncAddr + 0)")
    applied(checkout, files, "00")
    source = checkout.read("examples/01_ascend950_plain/matmul.cpp")
    assert "uint64_t hardwareSyncAddr{0};" in source
    assert "aclrtGetHardwareSyncAddr" not in source


def test_crlf_and_byte_order_marks_give_the_same_edits_and_are_kept(checkout):
    def as_on_windows(path, text):
        return ("\ufeff" if path.endswith((".md", "pp")) else "") + text.replace("\n", "\r\n")

    files = toy.tree(toy.STRIPS)
    applied(checkout, files, "02")
    checkout.git("add", "-A")
    expected = {path: checkout.read(path) for path in checkout.git("diff", "--cached", "--name-only").splitlines()}
    checkout.git("reset", "-q", "--hard")
    applied(checkout, {path: as_on_windows(path, text) for path, text in files.items()}, "02")
    assert {path: checkout.read(path) for path in expected} == {
        path: as_on_windows(path, text) for path, text in expected.items()
    }


def test_the_readmes_pass_docs_check_and_link_to_the_notes_that_stay_behind(checkout):
    files = toy.tree(toy.PLAIN) | {
        "examples/00_plain/设计 notes.md": "# 设计\n",
        "docs/a.md": "# 甲\n",
        "docs/a_en.md": "# A\n",
    }
    files["examples/00_plain/README.md"] += "\n见[设计](<设计 notes.md>)，使用`MmadAtlasA2Plain`和L2Cache。\n"
    files["examples/00_plain/README_en.md"] += "\nSee [A](../../docs/a.md).\n"
    assert applied(checkout, files, "00")["doc_findings"] == []
    chinese = checkout.read("examples/01_ascend950_plain/README.md")
    assert "bash scripts/build.sh 01_ascend950_plain -DCATLASS_ARCH=3510\n" in chinese
    assert "[设计](../00_plain/设计%20notes.md)，使用`MmadPlain`" in chinese
    assert checkout.json("docs", "check", "examples/01_ascend950_plain")["findings"] == []


def test_a_language_that_the_original_lacks_gets_a_short_page(checkout):
    files = toy.tree(toy.PLAIN)
    del files["examples/00_plain/README_en.md"]
    applied(checkout, files, "00")
    assert "./01_ascend950_plain 32 32 32 0" in checkout.read("examples/01_ascend950_plain/README_en.md")
    assert checkout.json("docs", "check", "examples/01_ascend950_plain")["findings"] == []


def test_registration_skips_reserved_numbers_and_adds_the_device_test(checkout):
    cases = 'normal_cases_2201 = [\n    "00_plain 1 2 3",\n]\nnormal_cases_3510 = [\n    "9_other 4"\n]\n'
    files = toy.tree(toy.PLAIN) | {"tests/test_example.py": cases, "tests/optest/kernels/01_x/x.cpp": ""}
    applied(checkout, files, "00")
    assert "02_ascend950_plain" in checkout.read("examples/CMakeLists.txt").partition("EXAMPLE_ASCEND950")[2]
    assert checkout.read("tests/test_example.py").endswith('"9_other 4",\n    "02_ascend950_plain 1 2 3",\n]\n')


@given(st.lists(st.tuples(st.booleans(), st.booleans(), st.sampled_from(["", "\n", "\n// note\n"])), min_size=1))
def test_lifting_a_guard_frees_what_was_asked_and_nothing_else(items):
    body = "".join(
        gap + (f'#include "h{number}"\n' if is_include else f"struct S{number} {{}};\n")
        for number, (is_include, _, gap) in enumerate(items)
    )
    source = read_source(f"struct Before {{}};\n\n{toy.ON_A2}\n{body}#endif\n\nstruct After {{}};\n".encode())

    def by_name(source):
        return {found.target: found for found in source.includes} | {found.name: found for found in source.declarations}

    asked = {f"{'h' if is_include else 'S'}{number}" for number, (is_include, free, _) in enumerate(items) if free}
    edited = read_source(splice(source.data, lift(source, [by_name(source)[name].span for name in asked])))
    assert by_name(edited).keys() == by_name(source).keys()
    assert {name for name, found in by_name(edited).items() if "3510" in found.archs} == asked | {"Before", "After"}
    assert edited.data.count(b"#if") == edited.data.count(b"#endif")


def test_a_lifted_header_gets_the_include_that_a_neighbour_used_to_bring(checkout):
    rows, cube = (f"include/catlass/gemm/block/block_mmad_{name}.hpp" for name in ("rows", "cube"))
    files = toy.tree(toy.ROWS) | {"include/catlass/flag.hpp": "#pragma once\nnamespace Catlass {\nstruct Flag {};\n}\n"}
    files[cube] = files[cube].replace("once\n", 'once\n#include "catlass/flag.hpp"\n')
    files[rows] = files[rows].replace("loadB;", "loadB;\n    Flag flag;")
    applied(checkout, files, "01")
    assert '+#include "catlass/flag.hpp"' in changed_lines(checkout, rows)


def test_a_member_that_only_a2_compiles_is_let_in(checkout):
    member = "    using LoadB = Tile::Load<ArchTag, BType>;\n"
    files = toy.tree(toy.PLAIN)
    files[toy.TILES] = files[toy.TILES].replace(member, f"{toy.ON_A2}\n{member}#endif\n")
    assert applied(checkout, files, "00")["route"] == "unblock"
    assert changed_lines(checkout, toy.TILES) == [f"-{toy.ON_A2}", "-#endif"]


def test_an_own_header_survives_a_950_header_with_its_include_guard_and_constants(checkout):
    common = "#ifndef COMMON\n#define COMMON\nconstexpr int ONE = 1;\n{}#endif\n"
    files = toy.tree(toy.PLAIN) | {"examples/00_plain/common.hpp": common.format("constexpr int TWO = ONE + 1;\n")}
    files[toy.LOADS_950] += common.format("")
    files[MAIN] = files[MAIN].replace("using namespace", '#include "common.hpp"\nstatic_assert(TWO);\nusing namespace')
    applied(checkout, files, "00")
    assert checkout.read("examples/01_ascend950_plain/common.hpp") == (
        "#ifndef EXAMPLE_COMMON\n#define EXAMPLE_COMMON\nconstexpr int TWO = ONE + 1;\n#endif\n"
    )
