"""What users stored with the release dcd8674 opens whole.

That release wrote the files in `dcd8674/`, or accepted them in the case of the settings. Never make them again with
a newer one.
"""

import json
import subprocess
from pathlib import Path

import pytest
import yaml

from tests.operators.conftest import unpacked

STORED = Path(__file__).parent / "dcd8674"
USERS_OWN = {
    "AGENTS.md": "# Ours\n\nOur own rules.\n",
    ".gemini/settings.json": '{"mcpServers": {"other": {"command": "other"}}}\n',
}


def stored(name):
    return (STORED / name).read_bytes()


def files_of(checkout):
    return {name: checkout.read(name) for name in checkout.git("ls-files", "--others").splitlines()}


def findings_of(checkout):
    return [(f["path"], f["line"], f["rule"], f["fixable"]) for f in checkout.json("docs", "check")["findings"]]


def tasks_of(checkout):
    return checkout.json("docs", "sync", "--dry-run")["tasks"]


@pytest.fixture
def configured(checkout):
    checkout.commit({".cann-skills.yaml": stored("settings.yaml")})
    return checkout


@pytest.fixture
def installed(checkout, tmp_path, monkeypatch):
    """After `skills install codex gemini` in a project that had USERS_OWN."""
    monkeypatch.setenv("HOME", str(tmp_path))
    checkout.write(json.loads(stored("installed.json")))
    return checkout


def test_settings_name_pairs_directions_and_pages_to_leave_out(configured):
    chinese = ["说明.md", "api/zh/a.md", "docs/zh/generated_a.md"]
    english = ["About us.md", "api/en/a.md", "docs/en/generated_a.md"]
    configured.commit(dict.fromkeys(chinese, "# 指南\n") | dict.fromkeys(english, "# Guide\n"))
    configured.commit(
        dict.fromkeys(["说明.md", "docs/zh/generated_a.md"], "# 指南\n\n先搬运数据。\n")
        | {"api/en/a.md": "# Guide\n\nBuild it first.\n"}
    )
    tasks = {task["source"]: task for task in tasks_of(configured)}
    assert {source: task["target"] for source, task in tasks.items()} == {
        "说明.md": "About us.md",
        "api/en/a.md": "api/zh/a.md",
    }
    assert "haul" in str(tasks["说明.md"]["terms"])


def test_settings_choose_rules_pages_and_the_repositorys_address(configured):
    configured.commit(
        {
            "a.md": "# A\n\n### B\n\n[Gone](https://git.example.com/team/ops/blob/master/gone.md)\n",
            "third_party/a.md": "[Gone](gone.md)\n",
            "CHANGELOG.md": "合函数\n",
        }
    )
    assert findings_of(configured) == [("a.md", 5, "broken-link", False)]


def test_each_field_of_a_glossary_holds(configured):
    lines = ["运行于AICore。", "调用合函数。", "这是组合函数。", "设置分快大小。", "十分快。", "旧的分快大小。"]
    configured.commit({"a.md": "\n\n".join([*lines, "```cpp\nCopyTlie copy;\n```\n"])})
    assert findings_of(configured) == [
        ("a.md", 3, "term", True),
        ("a.md", 7, "term", True),
        ("a.md", 11, "term", False),
        ("a.md", 14, "identifier", False),
    ]


def test_an_operator_spec_keeps_every_value(checkout):
    """The example alone has gaps, which a user filled. The release then wrote the whole spec."""
    checkout.commit(unpacked("library.txt") | unpacked("optest.txt", "tests/optest/"))
    shown = yaml.safe_load(checkout.run("optest", "add", "03", "--spec", STORED / "spec.yaml", "--show-spec").out)
    spec = yaml.safe_load(stored("spec.yaml"))
    assert {key: shown[key] for key in spec} == spec
    assert "gaps" not in shown


def test_uninstalling_by_the_old_record_leaves_the_users_own_bytes(installed):
    assert installed.run("skills", "uninstall", "all").status == 0
    assert files_of(installed) == USERS_OWN


def test_installing_again_replaces_all_that_the_old_record_lists(installed):
    install = ("skills", "install", "codex", "gemini", "--command", "cann-skills")
    assert installed.run(*install).status == 0
    upgraded = files_of(installed)
    installed.run("skills", "uninstall", "all")
    assert files_of(installed) == USERS_OWN
    installed.run(*install)
    assert files_of(installed) == upgraded


@pytest.mark.parametrize(
    ("removed", "open_blocks"),
    [
        ([], [("docs/zh/b.md", 5)]),
        (["Checked"], [("docs/zh/b.md", 3), ("docs/zh/b.md", 5)]),
        (["Checked", "Ready"], [("docs/zh/a.md", 3), ("docs/zh/b.md", 3), ("docs/zh/b.md", 5)]),
    ],
)
def test_each_trailer_closes_its_blocks(checkout, removed, open_blocks):
    """`docs apply --commit` confirmed all of a.md, and line 3 of b.md. Line 5 there was never answered."""
    history = stored("history.fast-import")
    for trailer in removed:
        # The stream gives each message's length, so the name is spoilt in place.
        history = history.replace(f"Translation-{trailer}:".encode(), f"Unrelated--x{trailer}:".encode())
    subprocess.run(["git", "fast-import", "--quiet"], input=history, cwd=checkout.root, check=True)
    checkout.git("reset", "-q", "--hard", "master")
    assert [(task["source"], task["line"]) for task in tasks_of(checkout)] == open_blocks
