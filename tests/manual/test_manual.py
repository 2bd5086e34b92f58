"""Runs the commands that the manual shows, and compares what they print with the page."""

import re
import shlex

import pytest

from tests.manual.transcripts import PAGES, ROOT, Shell, Step, blocks, steps, steps_on_the_demo

ON_THE_DEMO = [name for name, page in PAGES.items() if "$ cann-skills demo " in page.read_text("utf-8")]
COMMANDS = [
    (name, line)
    for name, page in PAGES.items()
    for line in [*"".join(blocks(page, "bash")).splitlines(), *(step.command for step in steps(page))]
    if line.startswith("cann-skills ")
]


def words_of(line):
    return shlex.split(re.split(r" (?:\||>|&&) ", line)[0], comments=True)[1:]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))


@pytest.mark.parametrize("name", ON_THE_DEMO)
def test_a_page_shows_what_its_commands_print(tmp_path, name):
    shell = Shell(tmp_path)
    for step in steps_on_the_demo(PAGES[name]):
        printed = shell.type(step.command)
        assert step.agrees_with(printed), f"$ {step.command}\n{printed}"


@pytest.mark.parametrize(("name", "line"), COMMANDS)
def test_every_command_is_understood(checkout, name, line):
    """One that needs CATLASS, or a file of the reader's, gets as far as saying so."""
    run = checkout.run(*words_of(line))
    assert not re.search(r"--help`$|is not a command", run.err, re.MULTILINE), run.err


@pytest.mark.parametrize(
    ("shown", "printed", "agrees"),
    [
        ("a ... d\n...\nz\n", "a b c d\n1\n2\nz\n", True),
        ("a\n", "a\nand more\n", False),
        ("2 findings\n...\n", "3 findings\n", False),
        ("", "an error\n", False),
    ],
)
def test_only_dots_stand_for_other_text(shown, printed, agrees):
    assert Step("true", shown).agrees_with(printed) == agrees


def test_every_page_has_a_chinese_twin():
    assert {page.name for page in (ROOT / "docs/zh").glob("*.md")} == set(PAGES) - {"README.md"}
