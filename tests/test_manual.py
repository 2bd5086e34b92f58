"""Runs every command that the manual shows, in the demo's repository."""

import re
import shlex
from pathlib import Path

import pytest

from tests.checkout import run_cli

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = [
    (page.name, line)
    for page in PAGES
    for block in re.findall(r"^```bash\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)
    for line in block.replace("\\\n", " ").splitlines()
    if line.startswith("cann-skills ")
]


@pytest.fixture
def sample(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    run_cli("demo", "sample", cwd=tmp_path)
    return tmp_path / "sample"


@pytest.mark.parametrize(("page", "line"), COMMANDS)
def test_a_command_in_the_manual_is_understood(sample, page, line):
    """One that needs CATLASS, or a file of the reader's, gets as far as saying so."""
    words = shlex.split(re.split(r" [|>] ", line)[0], comments=True)[1:]
    run = run_cli(*words, cwd=sample)
    assert not re.search(r"--help`$|is not a command", run.err, re.MULTILINE), run.err
    if page == "translation.md":
        assert run.status in (0, 1), run.err


def test_the_readme_shows_what_the_demo_prints(tmp_path):
    shown = re.findall(r"\$ cann-skills (?:docs sync|run .*?)\n(.*?)```", PAGES[0].read_text("utf-8"), re.DOTALL)
    printed = run_cli("demo", "sample", cwd=tmp_path).out
    assert len(shown) == 2 and all(part in printed for part in shown)
