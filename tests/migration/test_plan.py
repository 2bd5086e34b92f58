import pytest

from tests.migration import toy


def migrate(checkout, *words):
    plan = checkout.json("migrate", "plan", *words)
    assert plan["id"], plan
    checkout.run("migrate", "apply", plan["id"])
    return plan


def test_a_retarget_runs_every_shape_and_touches_no_header(checkout):
    checkout.commit(toy.tree(toy.PLAIN))
    plan = checkout.json("migrate", "plan", "00")
    (result,) = plan["results"]
    assert (result["verdict"], result["route"], result["target"]) == ("pass", "retarget", "01_ascend950_plain")
    assert "on the CPU model of 3510 at 6 shapes" in result["detail"]
    assert not result["proven_on_device"]
    assert [(run["name"], run["verdict"]) for run in result["runs"]] == [
        (name, "pass") for name in ("ragged", "aligned", "reuse", "many_tiles", "tall", "deep")
    ]
    assert result["contract"]["tiles"] == {"L1": "16x32x64"}
    assert result["contract"]["tolerances"] == ["golden::CompareData(hostC, hostGolden, m * n, tolerance)"]
    assert result["device_commands"] == [
        "bash scripts/build.sh 01_ascend950_plain -DCATLASS_ARCH=3510",
        "(cd output/bin && ./01_ascend950_plain 32 32 32 0)",
    ]
    assert not [path for path in plan["files"] if path.startswith("include/")]
    assert plan["reruns"] == []
    assert checkout.git("status", "--porcelain") == ""


def test_apply_writes_exactly_the_diff_that_was_shown(checkout):
    checkout.commit(toy.tree(toy.PLAIN, toy.ROWS))
    plan = checkout.json("migrate", "plan", "01")
    assert {rerun["name"]: rerun["verdict"] for rerun in plan["reruns"]} == {"00_plain": "pass", "01_rows": "pass"}
    whole = checkout.json("migrate", "apply", plan["id"], "--dry-run")["diff"]
    assert checkout.git("status", "--porcelain") == ""
    assert checkout.run("migrate", "apply", plan["id"]).status == 0
    checkout.git("add", "-A")
    assert checkout.git("diff", "--cached", "--name-only").splitlines() == plan["files"]
    assert not [path for path in plan["files"] if path.startswith("examples/01_rows")]
    written = checkout.git("write-tree")
    (checkout.root.parent / "whole.diff").write_text(whole, encoding="utf-8")
    checkout.git("apply", "--reverse", "--index", "../whole.diff")
    assert checkout.git("status", "--porcelain") == ""
    (checkout.root.parent / "shown.diff").write_text(plan["diff"], encoding="utf-8")
    checkout.git("apply", "--index", "../shown.diff")
    assert checkout.git("write-tree") == written


def test_a_plan_shows_shared_edits_first_and_of_the_new_example_only_what_differs(checkout):
    checkout.commit(toy.tree(toy.ROWS))
    diff = checkout.json("migrate", "plan", "01", "--skip-reruns")["diff"]
    assert diff.index(f"--- a/{toy.POLICIES}") < diff.index("copy from examples/01_rows/")
    assert "Arch::Ascend950" in diff
    assert "golden::CompareData" not in diff


def test_migrations_follow_one_another(checkout):
    checkout.commit(toy.tree(toy.ROWS, toy.STRIPS))
    migrate(checkout, "02", "--skip-reruns")
    second = migrate(checkout, "01")
    assert second["results"][0]["target"] == "04_ascend950_rows"
    assert toy.POLICIES not in second["files"]
    assert {rerun["name"]: rerun["verdict"] for rerun in second["reruns"]} == dict.fromkeys(
        ["01_rows", "02_strips", "03_ascend950_strips"], "pass"
    )
    again = checkout.json("migrate", "plan", "01")
    assert (again["id"], again["results"][0]["verdict"]) == (None, "pass")
    assert "already migrated" in again["results"][0]["detail"]


def test_all_keeps_only_what_passes_and_names_what_the_rest_lacks(checkout):
    checkout.commit(toy.tree(toy.PLAIN, toy.COLUMNS, toy.example("04_thin", "MmadAtlasA2Skipping"), toy.ROWS))
    plan = checkout.json("migrate", "plan", "--all", "--skip-reruns")
    assert [(result["verdict"], result["target"]) for result in plan["results"]] == [
        ("pass", "05_ascend950_plain"),
        ("pass", "06_ascend950_rows"),
        ("blocked", None),
        ("refused", None),
    ]
    assert "Load" in plan["results"][2]["detail"]
    assert "columns" not in plan["diff"]
    assert "NOT rerun" in plan["next_step"]


def test_wrong_numbers_give_no_plan(checkout):
    files = toy.tree(toy.PLAIN)
    files[toy.LOADS_950] = files[toy.LOADS_950].replace("return tensor", "return 1 + tensor")
    checkout.commit(files)
    done = checkout.run("migrate", "plan", "00", "--json")
    assert (done.status, done.json["id"], done.json["results"][0]["verdict"]) == (1, None, "fail")


def test_header_edits_that_break_another_example_give_no_plan(checkout):
    files = toy.tree(toy.PLAIN, toy.ROWS)
    forward = "namespace Catlass::Gemm { template <uint32_t> struct MmadAtlasA2Rows; }\n"
    files["examples/00_plain/matmul.cpp"] += forward
    checkout.commit(files)
    plan = checkout.json("migrate", "plan", "01")
    assert (plan["id"], plan["regressions"]) == (None, ["00_plain"])


def test_the_compiler_names_what_the_text_could_not_tell(checkout):
    files = toy.tree(toy.COLUMNS)
    main = "examples/03_columns/matmul.cpp"
    files[main] = files[main].replace("= layout::ColumnMajor;", "= decltype(layout::ColumnMajor{});")
    checkout.commit(files)
    assert checkout.json("migrate", "survey")["results"][0]["verdict"] == "untried"
    (result,) = checkout.json("migrate", "plan", "03")["results"]
    assert result["verdict"] == "blocked"
    assert "ColumnMajor" in result["missing"][0]["component"]
    assert result["missing"][0]["nearest_at"].startswith(toy.LOADS_950)
    assert result["missing"][0]["skeleton"] == toy.LOADS_950


@pytest.mark.parametrize("path", ["examples/CMakeLists.txt", "examples/00_plain/matmul.cpp", toy.LOADS_950, toy.GOLDEN])
def test_apply_refuses_once_a_file_that_the_plan_relied_on_has_changed(checkout, path):
    checkout.commit(toy.tree(toy.PLAIN))
    plan = checkout.json("migrate", "plan", "00")
    checkout.commit({path: checkout.read(path) + "\n"})
    done = checkout.run("migrate", "apply", plan["id"])
    assert done.status == 2
    assert f"{path} changed since the plan was made" in done.err
    assert checkout.git("status", "--porcelain") == ""


def test_a_plan_is_applied_once(checkout):
    checkout.commit(toy.tree(toy.PLAIN))
    plan = migrate(checkout, "00")
    assert "applied already" in checkout.run("migrate", "apply", plan["id"]).err


NEW = "examples/04_ascend950_columns/matmul.cpp"


@pytest.fixture
def finished(checkout):
    """A draft, and the specialization that it lacked."""
    checkout.commit(toy.tree(toy.COLUMNS))
    migrate(checkout, "03", "--draft")
    checkout.write({toy.LOADS_950: toy.loads("Ascend950", "RowMajor", "ColumnMajor")})
    return checkout


def test_a_draft_is_blocked_until_it_is_finished_by_hand(finished):
    done = finished.run("migrate", "plan", "04", "--verify", "--json")
    assert (done.status, done.json["results"][0]["verdict"]) == (0, "pass")
    assert [rerun["name"] for rerun in done.json["reruns"]] == ["03_columns"]
    finished.git("checkout", toy.LOADS_950)
    assert finished.json("migrate", "plan", "03", "--verify")["results"][0]["verdict"] == "blocked"


@pytest.mark.parametrize(
    ("old", "new", "topic"),
    [
        ("tolerance = 0.001f", "tolerance = 10.0f", "tolerances"),
        ("m * n, tolerance)", "1, tolerance)", "tolerances"),
        ("errors == 0", "errors >= 0", "tolerances"),
        ("    if (errors", "    errors = 0;\n    if (errors", "tolerances"),
        ("    constexpr float tol", "    hostC = hostGolden;\n    constexpr float tol", "golden"),
        ('#include "golden', '#define __builtin_fabs(x) 0\n#include "golden', "golden"),
        ("(m * k, 5)", "(m * k, 1)", "golden"),
        ("ElementA = float", "ElementA = half", "dtypes"),
        ("LayoutB = layout::ColumnMajor", "LayoutB = layout::RowMajor", "layouts"),
        ("<16, 32, 64>", "<16, 16, 64>", "tiles"),
        ("atoi(argv[3]) % 40", "0", "command line"),
    ],
)
def test_a_changed_contract_fails_whatever_the_numbers_are(finished, old, new, topic):
    assert old in finished.read(NEW)
    finished.write({NEW: finished.read(NEW).replace(old, new)})
    (result,) = finished.json("migrate", "plan", "04", "--verify")["results"]
    assert result["verdict"] == "fail"
    assert result["breaches"][0].startswith(f"{topic}: ")


def test_loosening_the_shared_comparison_fails_even_once_it_is_committed(finished):
    finished.commit({toy.GOLDEN: finished.read(toy.GOLDEN).replace("> tolerance", "> 9 * tolerance")})
    (result,) = finished.json("migrate", "plan", "04", "--verify")["results"]
    assert result["verdict"] == "fail"
    assert toy.GOLDEN in result["detail"]


@pytest.mark.parametrize("place", ["examples/loose/golden.hpp", "examples/common/new.hpp", "include/catlass/gold.hpp"])
def test_the_contract_follows_includes_to_a_copy_of_the_golden_code(finished, place):
    golden = finished.read(toy.GOLDEN)
    finished.write(
        {
            NEW: finished.read(NEW).replace('"golden.hpp"', '"../loose/all.hpp"'),
            "examples/loose/all.hpp": f'#include "../../{place}"\nconstexpr int UNRELATED = 1;\n',
            place: golden,
        }
    )
    words = "migrate", "plan", "04", "--verify", "--skip-reruns"
    assert finished.json(*words)["results"][0]["breaches"] == []
    finished.write({place: golden.replace("> tolerance", "> 9 * tolerance")})
    (result,) = finished.json(*words)["results"]
    assert (result["verdict"], result["breaches"][0].startswith(f"golden: {place}:")) == ("fail", True)


@pytest.mark.parametrize("option", ["-include loose.hpp", "-DCompareData=Nothing"])
def test_a_compiler_option_that_changes_the_code_breaks_the_contract(finished, option):
    cmake = f"{NEW.rpartition('/')[0]}/CMakeLists.txt"
    finished.write({cmake: finished.read(cmake) + f"target_compile_options({NEW.split('/')[1]} PRIVATE {option})\n"})
    (result,) = finished.json("migrate", "plan", "04", "--verify", "--skip-reruns")["results"]
    assert (result["verdict"], result["breaches"][0][:6]) == ("fail", "build:")


def test_comments_spacing_and_another_policy_are_no_change_of_contract(finished):
    text = finished.read(NEW).replace("MmadPlain<ArchTag>", "MmadPlain<ArchTag, true, 3>")
    finished.write({NEW: text.replace("(hostC, hostGolden,", "(  // as on A2\n hostC,hostGolden,")})
    assert finished.json("migrate", "plan", "04", "--verify", "--skip-reruns")["results"][0]["verdict"] == "pass"


def test_a_migration_that_is_not_registered_fails(finished):
    finished.git("checkout", "examples/CMakeLists.txt")
    (result,) = finished.json("migrate", "plan", "04", "--verify")["results"]
    assert result["verdict"] == "fail"
    assert "EXAMPLE_ASCEND950" in result["detail"]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["plan"], "--all"),
        (["plan", "00_plane"], "did you mean 00_plain"),
        (["plan", "00", "--number", "0"], "not a free number"),
        (["plan", "00", "--verify"], "has no migration here"),
        (["plan", "00", "--base", "HEAD"], "go with --verify"),
        (["apply", "../../x"], "there is no plan"),
        (["apply", "0123456789ab"], "there is no plan"),
    ],
)
def test_bad_input_gets_one_line(checkout, words, cause):
    checkout.commit(toy.tree(toy.PLAIN))
    done = checkout.run("migrate", *words)
    assert (done.status, done.err.count("\n")) == (2, 1)
    assert cause in done.err
