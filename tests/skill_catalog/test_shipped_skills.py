"""What every skill of ours, and the plugin that carries them, must be."""

import json
import re

import pytest

from agent_tools import __version__
from agent_tools.workspace.shipped import shipped
from tests.checkout import run_cli

SKILLS = sorted(path.parent for path in shipped("skills").glob("*/SKILL.md"))
ROOT = shipped("skills").parent


def test_our_skills_pass_their_own_check(tmp_path):
    assert run_cli("skills", "check", "--json", cwd=tmp_path).json == {"findings": [], "checked": len(SKILLS)}


@pytest.mark.parametrize("folder", SKILLS, ids=lambda folder: folder.name)
def test_a_skill_is_short_bilingual_and_stands_alone(folder):
    text = (folder / "SKILL.md").read_text(encoding="utf-8")
    (listed,) = run_cli("skills", "list", ".", "--json", cwd=folder).json["skills"]
    assert len(text.splitlines()) < 100
    assert re.search("[\u4e00-\u9fff]{4}", listed["description"]) and re.search("[a-z]+ [a-z]+", listed["description"])
    # `npx skills add` copies this folder and nothing else.
    assert re.search(r"install '?\./cann-skills", text) and "](../" not in text
    evals = json.loads((folder / "evals/evals.json").read_bytes())["evals"]
    assert len(evals) >= 2 and all(case["assertions"] for case in evals)


def test_our_skills_are_still_sound_under_prefixed_names(checkout):
    checkout.write({f".agents/skills/{folder.name}/SKILL.md": "theirs" for folder in SKILLS})
    assert checkout.run("skills", "install", "claude").status == 0
    listed = checkout.json("skills", "list", ".claude")["skills"]
    assert [skill["name"] for skill in listed] == [f"cann-skills-{folder.name}" for folder in SKILLS]
    assert checkout.json("skills", "check", ".claude")["findings"] == []


def test_the_marketplace_offers_this_release_with_its_server():
    (offered,) = json.loads((ROOT / ".claude-plugin/marketplace.json").read_bytes())["plugins"]
    plugin = json.loads((ROOT / offered["source"] / ".claude-plugin/plugin.json").read_bytes())
    assert (plugin["name"], plugin["version"]) == (offered["name"], __version__)
    assert run_cli(*plugin["mcpServers"]["cann-skills"]["args"], "--help", cwd=ROOT).status == 0
