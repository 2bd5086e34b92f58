import json

import pytest

from tests.checkout import run_cli
from tests.skill_catalog.samples import skill


def findings_in(checkout, files):
    checkout.write({f"skills/one/{name}": content for name, content in files.items()})
    run = checkout.run("skills", "check", "skills", "--json")
    assert run.status == bool(run.json["findings"])
    return [(found["rule"], found["line"], found["message"]) for found in run.json["findings"]]


def test_list_finds_nested_skills_and_shows_a_broken_one(checkout):
    checkout.write({"a/技能 x/one/SKILL.md": skill("one"), ".claude/skills/two/SKILL.md": "no manifest"})
    assert checkout.json("skills", "list", ".")["skills"] == [
        {"name": "two", "path": ".claude/skills/two", "description": ""},
        {"name": "one", "path": "a/技能 x/one", "description": "Does one thing. Use it when asked."},
    ]


def test_a_folder_is_found_outside_a_repository_and_through_repo(checkout, tmp_path):
    checkout.write({"skills/one/SKILL.md": skill("one")})
    assert run_cli("skills", "check", "skills", "--repo", checkout.root, cwd=tmp_path).out == "0 findings in 1 skill\n"
    assert run_cli("skills", "check", checkout.root / "skills/one/SKILL.md", cwd=tmp_path).status == 0


@pytest.mark.parametrize(("folder", "cause"), [("absent", "is not a folder"), (".", "there is no SKILL.md")])
def test_a_folder_without_skills_is_bad_input(checkout, folder, cause):
    run = checkout.run("skills", "check", folder)
    assert run.status == 2 and cause in run.err


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("# Title\n", 1, "no manifest"),
        ("---\nname: one\n", 1, "no manifest"),
        ("---\n- a\n---\n", 2, "not a mapping"),
        ("---\nname: one\n---\n", 1, "'description' is a required property"),
        (skill("one", description="Use when: asked"), 3, "not valid YAML"),
        (skill("one", description="x" * 1025), 3, "too long"),
        (skill("one", description="x\nversion: 1"), 1, "'version' was unexpected"),
        (skill("one", description="x\nname: one"), 4, "given twice"),
        (skill("One"), 2, "does not match"),
        (skill("a--b"), 2, "does not match"),
        (skill("Élan"), 2, "lower-case"),
        (skill("two"), 2, "not the folder's name"),
        (skill("one", description="中文").encode("gbk"), 3, "not UTF-8"),
    ],
    ids=lambda value: repr(value)[:24],
)
def test_a_bad_manifest_is_reported_at_its_line(checkout, text, line, cause):
    ((rule, found_line, message),) = findings_in(checkout, {"SKILL.md": text})
    assert (rule, found_line) == ("manifest", line) and cause in message


def test_crlf_is_fine_but_a_byte_order_mark_and_great_length_get_warnings(checkout):
    assert findings_in(checkout, {"SKILL.md": skill("one").replace("\n", "\r\n")}) == []
    found = findings_in(checkout, {"SKILL.md": "\ufeff" + skill("one", "line\n" * 500)})
    assert [rule for rule, _, _ in found] == ["byte-order-mark", "length"]


def test_dead_references_are_found_and_live_ones_are_not(checkout):
    checkout.write({"scripts/build.sh": ""})
    body = (
        "[a](references/参考%20a.md#用法-x) [b](https://example.invalid/x) <a@example.invalid> [c](/scripts/build.sh)\n"
        "`scripts/own.py`, `scripts/build.sh`, `docs/theirs.md`, `references/NAME_<x>.md`\n"
        "[d](references/gone.md)\n"
        "[e](references/参考%20a.md#gone)\n"
        "`scripts/gone.py`\n"
    )
    files = {"SKILL.md": skill("one", body), "references/参考 a.md": "# 用法 `x`\n![f](f.png)", "scripts/own.py": ""}
    assert [(line, message) for _, line, message in findings_in(checkout, files)] == [
        (8, "references/gone.md does not exist"),
        (9, "references/参考 a.md has no heading for #gone"),
        (10, "scripts/gone.py does not exist"),
        (2, "f.png does not exist"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("`cann-skills skills chekc`", "did you mean skills check?"),
        ("`cann-skills frobnicate`", "is not a command"),
        ("`cann-skills --json skills list`", "--json goes after the command"),
        ("`cann-skills skills install claude --dryrun`", "did you mean --dry-run?"),
        ("`skills list --user`", "`skills list` has no option --user"),
        ("```sh\n$ cd x && A=1 cann-skills skills check <dir> \\\n  --fix\n```", "has no option --fix"),
        ("`cann-skills docs check --format=papyrus`", "not papyrus"),
        ("Add `--frobnicate`.", "no cann-skills command has --frobnicate"),
        ("Over MCP, `skills_install`.", "is not an MCP tool"),
    ],
)
def test_commands_and_options_that_do_not_exist_are_found(checkout, text, cause):
    ((_, line, message),) = findings_in(checkout, {"SKILL.md": skill("one", f"`cann-skills --version`\n\n{text}")})
    assert line == 8 + text.startswith("```") and cause in message


def test_real_commands_and_other_programs_options_pass(checkout):
    body = (
        "`pipx install ./cann-skills --force`, `cann-skills`, `cann-skills mcp`, `cann-skills docs COMMAND --help`,\n"
        "`cann-skills skills list --json | jq --raw-output .`, `cann-skills run 00 -- --size 2`, `--dry-run`,\n"
        '`cann-skills index search "a --b"`, `tile_copy`, `cann-skills skills install all [--user]`\n\n'
        "Over MCP, `skills_list`.\n\n```sh\ncd cann-skills && ls\ncann-skills skills check # not --fix\n```"
    )
    assert findings_in(checkout, {"SKILL.md": skill("one", body)}) == []


def test_a_skill_that_never_runs_our_command_may_name_any_option(checkout):
    assert findings_in(checkout, {"SKILL.md": skill("one", "`run --fast`, `--clean`")}) == []


def test_evals_are_checked_for_form_commands_and_files(checkout):
    case = {"id": 1, "prompt": "Run `cann-skills skills lst`.", "expected_output": "x", "files": ["evals/in.txt"]}
    files = {"SKILL.md": skill("one"), "evals/evals.json": json.dumps({"skill_name": "two", "evals": [case]}, indent=1)}
    assert [rule for rule, _, _ in findings_in(checkout, files)] == ["evals", "unknown-command", "dead-reference"]
    ((rule, _, message),) = findings_in(checkout, {"evals/evals.json": '{"skill_name": "one"}'})
    assert rule == "evals" and "'evals' is a required property" in message
