import json
import os
import re
import tempfile
import time
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent_tools.checks.rules import RULES
from agent_tools.markdown.guard import outline
from tests.checkout import Checkout

PROJECT = Path(__file__).parents[2]
PAGE = "# 标题\n\n运行于AICore。\n\n[a](no.md)\n"


def test_the_terminal_shows_the_line_with_a_caret_under_wide_characters(checkout):
    checkout.write({"a.md": PAGE})
    run = checkout.run("docs", "check")
    assert run.status == 1
    assert run.out.startswith("a.md:3:4: warning: 'AICore' should be 'AI Core'")
    assert "\n  | 运行于AICore。\n  |       ^^^^^^\n" in run.out
    assert run.out.endswith("2 findings in 1 page (1 term, 1 broken-link). --fix corrects 1.\n")


def test_sarif_and_annotations_carry_the_place(checkout):
    checkout.write({"甲, 乙.md": "[a](no%0A%25.md)\n"})
    (result,) = checkout.run("docs", "check", "--format", "sarif").json["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (result["ruleId"], place["region"]["startColumn"]) == ("broken-link", 5)
    assert place["artifactLocation"]["uri"] == "%E7%94%B2%2C%20%E4%B9%99.md"
    assert checkout.run("docs", "check", "--format", "github").out.splitlines()[0] == (
        "::error file=甲%2C 乙.md,line=1,col=5,endColumn=16,title=broken-link::no%0A%25.md does not exist"
    )


def test_a_dry_run_shows_the_diff_and_writes_nothing(checkout):
    checkout.write({"a.md": "AICore\n"})
    run = checkout.run("docs", "check", "--fix", "--dry-run")
    assert (run.status, "+AI Core" in run.out, checkout.read("a.md")) == (1, True, "AICore\n")
    assert checkout.run("docs", "check", "--fix").status == 0


def test_paths_and_rules_narrow_the_check(docs, checkout):
    checkout.write({"a.md": PAGE, "sub/b.md": PAGE, "c.txt": ""})
    assert docs.places("sub", "--rule", "term") == ["sub/b.md:3 term"]
    assert [checkout.run("docs", "check", *bad).status for bad in (["no.md"], ["c.txt"], ["--rule", "no"])] == [2] * 3


def test_an_empty_repository_is_clean(checkout):
    assert checkout.run("docs", "check", "--fix") == (0, "0 findings in 0 pages.\n", "")


def test_settings_switch_rules_off_everywhere_or_for_some_pages(docs, checkout):
    settings = "check:\n  disable: [broken-link]\n  exclude: [made]\n  overrides: [{paths: ['old/*'], disable: [term]}]"
    checkout.write({".cann-skills.yaml": settings, "a.md": PAGE, "made/b.md": PAGE, "old/c.md": PAGE})
    assert docs.places() == docs.places("a.md", "made/b.md") == ["a.md:3 term"]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("AICore <!-- cann-skills-disable-line -->\nAICore\n", [2]),
        ("<!-- cann-skills-disable-next-line term -->\n\nAICore\nAICore\n", [4]),
        ("<!-- cann-skills-disable-next-line -->\n```cpp\na = 1；\n```\nAICore\n", [5]),
        ("<!-- cann-skills-disable term -- quoted -->\nAICore\n<!-- cann-skills-enable term -->\nAICore\n", [4]),
        ("AICore\n\n[a](no.md)\n\n<!-- cann-skills-disable-file term, list-number -->\n", [3]),
        ("`<!-- cann-skills-disable -->`\nAICore\n", [2]),
        ("<!-- cann-skills-disable terms -->\nAICore\n", [1, 2]),
    ],
)
def test_a_comment_switches_rules_off(docs, checkout, text, lines):
    checkout.write({"a.md": text})
    assert [found["line"] for found in docs.findings()] == lines


def test_a_byte_order_mark_and_crlf_change_nothing_and_are_kept(docs):
    page = "# {0}\n\n```json\n{{}} // c\n```\n\n1. a\n{1}. b\n"
    docs.rules_for(page.format("AICore", 3))
    clean = docs.findings()
    docs.rules_for(saved := "\ufeff" + page.format("AICore", 3).replace("\n", "\r\n"))
    assert docs.findings() == clean
    assert docs.fixed(saved) == "\ufeff" + page.format("AI Core", 2).replace("\n", "\r\n")


@pytest.mark.parametrize("data", [PAGE.encode("gbk"), "AICore".encode("utf-16-le"), b"a\rb\rc\r"])
def test_an_unreadable_page_is_named_and_the_others_are_checked(docs, checkout, data):
    checkout.write({"a.md": data, "b.md": "[a](a.md#标题) AICore"})
    assert docs.places() == ["a.md:1 unreadable", "b.md:1 term"]


def test_the_cache_never_hides_an_edit_or_a_new_term(docs, checkout, monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr("agent_tools.workspace.stamps._CLOCK_STEP_NS", -(10**9))
    checkout.write({"a.md": "[b](b.md#one) 阀值\n", "b.md": "# One\n"})
    assert docs.places() == docs.places() == []
    checkout.write({"b.md": "# Other\n"})
    assert docs.places() == ["a.md:1 broken-anchor"]
    checkout.write({".cann-skills.yaml": "glossary: {terms: [{right: 阈值, wrong: 阀值}]}"})
    expected = docs.places()
    assert expected == ["a.md:1 broken-anchor", "a.md:1 term"]
    stored = list((tmp_path / "cache").rglob("checks/*"))
    assert stored
    for entry in stored:
        os.truncate(entry, entry.stat().st_size - 5)
    assert docs.places() == expected


def test_the_cache_follows_few_edits_many_edits_and_a_page_that_becomes_a_link(docs, checkout):
    def after(edit):
        checkout.write(edit)
        time.sleep(0.06)
        assert docs.places() == docs.places()
        return docs.places()

    clean = {f"p{number}.md": "Words.\n" for number in range(120)}
    assert after(clean) == []
    assert after({"p1.md": "AICore\n"}) == ["p1.md:1 term"]
    assert after(dict.fromkeys(clean, "Other words.\n") | {"p2.md": "AICore\n"}) == ["p2.md:1 term"]
    (checkout.root / "p2.md").rename(checkout.root / "p2.txt")
    (checkout.root / "p2.md").symlink_to("p2.txt")
    assert after({}) == []


def test_many_pages_give_the_same_findings_as_few(docs, checkout):
    checkout.write({f"{number:03}.md": f"# {number}\n\n[a](000.md#0) AICore\n" for number in range(400)})
    assert docs.places() == [f"{number:03}.md:3 term" for number in range(400)]


def test_the_schema_and_the_manual_list_every_rule():
    schema = json.loads((PROJECT / "schemas/settings.schema.json").read_bytes())
    manual = (PROJECT / "docs/docs-check.md").read_text("utf-8")
    assert schema["$defs"]["rules"]["items"]["enum"] == list(RULES)
    assert re.findall(r"^\| `([a-z-]+)` \| (?:error|warning)", manual, re.MULTILINE) == list(RULES)


def test_fixing_any_page_keeps_its_blocks_breaks_no_link_and_is_done_in_one_run(docs, checkout):
    pieces = st.sampled_from(
        [
            *("\n", "\n\n", "\r\n", "\n# ", "\n> ", "\n1. ", "\n3. ", "\n9. ", "   ", "\t", "\n```bash\n", "\n```\n"),
            *("AICore", "每个分型", "make a // b", " –-all", "`", "**", "|", "<b>", "\\", "[", "]", "](", ")"),
            *("\n# AICore\n", "[a](#aicore)", "![](", "[x]: ", "<a href='#aicore'>", "\n[^1]: ", "[^1]", "$"),
        ]
    )

    @given(st.lists(pieces, min_size=5, max_size=30).map("".join))
    def holds(text):
        broken = docs.rules_for(text).count("broken-anchor")
        assert outline(docs.fixed(text).encode(), "") == outline(text.encode(), "")
        assert len(docs.findings("--rule", "broken-anchor")) <= broken

    holds()


def test_agents_folders_are_checked_only_when_named(docs, checkout):
    checkout.write({"a.md": "AICore\n", ".claude/skills/b.md": "AICore\n"})
    assert docs.places() == docs.places(".") == ["a.md:1 term"]
    assert docs.places(".claude") == [".claude/skills/b.md:1 term"]


def test_sarif_rules_have_the_descriptions_that_github_requires(checkout):
    rules = checkout.run("docs", "check", "--format", "sarif").json["runs"][0]["tool"]["driver"]["rules"]
    assert rules and all(
        rule[part]["text"] for rule in rules for part in ("shortDescription", "fullDescription", "help")
    )


NAMES = st.sampled_from(["a.md", "d/b.md", "d/c.md", "d/c_en.md", "e/f/g.md"])
LINES = ["# One", "# Two", "# 标题", "Words.", "AICore", "[One](/d/c.md)", "[x](/d/b.md#two)", "[y](/e/f/g.md)"]
EDITS = st.one_of(
    st.tuples(NAMES, st.none() | st.lists(st.sampled_from(LINES), max_size=3).map("\n\n".join)),
    st.tuples(st.sampled_from([".gitignore", ".git/info/exclude"]), st.sampled_from(["", "d/b.md", "*g.md"])),
)


@settings(max_examples=15)
@given(st.lists(EDITS, min_size=4, max_size=10))
def test_after_any_edits_a_whole_check_finds_what_a_check_of_the_named_root_does(edits):
    with (
        tempfile.TemporaryDirectory() as root,
        mock.patch("agent_tools.workspace.stamps._is_recent", return_value=False),
    ):
        checkout = Checkout(Path(root))
        checkout.write({"z.md": "[One](d/b.md) [two](d/c.md#two)\n", ".git/info/exclude": ""})
        for name, text in edits:
            if text is not None or (checkout.root / name).exists():
                time.sleep(0.011)  # one step of the file system's clock
                checkout.write({name: text})
                found = checkout.json("docs", "check")
                with mock.patch.dict(os.environ, XDG_CACHE_HOME=os.devnull):
                    assert found == checkout.json("docs", "check", ".")
