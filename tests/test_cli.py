"""What all commands have in common."""

import os
import subprocess
import sys

import pytest

from agent_tools import __version__
from agent_tools.tools import OWN_COMMANDS, TOOLS
from tests.checkout import run_cli

# What each command needs to get past its argument parser.
ARGUMENTS = {
    "docs apply": ["-"],
    "index show": ["Thing"],
    "index search": ["双缓冲"],
    "index page": ["Thing"],
    "run": ["00"],
    "tile write": ["CopyGmToL1"],
    "optest add": ["00"],
    "torch-op new": ["00", "--out", "op"],
    "migrate plan": ["00"],
    "migrate apply": ["0123456789ab"],
    "skills install": ["claude", "--dry-run"],
    "skills uninstall": ["claude", "--dry-run"],
    "demo": ["sample"],
}
COMMANDS = [tool.command for tool in TOOLS]


@pytest.mark.parametrize("command", [*COMMANDS, *OWN_COMMANDS])
def test_every_help_has_an_example_of_its_own_command(tmp_path, command):
    run = run_cli(*command.split(), "--help", cwd=tmp_path)
    assert run.status == 0
    assert f"cann-skills {command}" in run.out.partition("example:")[2]


@pytest.fixture(params=["no repository", "an empty one", "the wrong kind", "a worktree"])
def place(request, checkout, tmp_path):
    if request.param == "no repository":
        return tmp_path
    if request.param != "an empty one":
        checkout.commit({"main.py": "print(1)\n", "README.md": "# A program\n"})
    if request.param == "a worktree":
        checkout.git("worktree", "add", "-q", "--detach", str(tmp_path / "工作 树"))
        return tmp_path / "工作 树"
    return checkout.root


def test_no_command_fails_with_more_than_one_line_in_a_place_it_was_not_made_for(place):
    for command in COMMANDS:
        run = run_cli(*command.split(), *ARGUMENTS.get(command, []), "--json", cwd=place, stdin='{"translations": []}')
        assert run.status in (0, 1, 2), command
        assert ("error" in run.json) == (run.status == 2), command
        assert "\n" not in run.json.get("error", ""), command


@pytest.mark.parametrize(
    "words", [["nonsense"], ["docs", "nonsense"], ["docs", "status", "--nonsense"], ["docs", "apply"]]
)
def test_a_wrong_command_line_gets_one_line_that_points_to_the_help(checkout, words):
    run = checkout.run(*words)
    assert (run.status, run.err.count("\n"), "--help" in run.err) == (2, 1, True)


def test_the_overview_lists_every_command_and_loads_no_tool():
    script = "import sys; from agent_tools.cli import main; main(['--help']); main(['--version']); print(*sys.modules)"
    out = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert all(command in out for command in COMMANDS) and __version__ in out
    assert ".commands" not in out and "argparse" not in out


def test_the_shell_completes_commands_and_options(tmp_path):
    def completions(line):
        variables = {"_ARGCOMPLETE": "1", "COMP_LINE": line, "COMP_POINT": str(len(line))}
        variables["_ARGCOMPLETE_STDOUT_FILENAME"] = str(tmp_path / "words")
        subprocess.run([sys.executable, "-m", "agent_tools"], env=os.environ | variables, check=True)
        return (tmp_path / "words").read_text().split()

    assert completions("cann-skills docs s") == ["status", "sync"]
    assert completions("cann-skills docs sync --dr") == ["--dry-run"]


def test_the_demo_shows_its_edits_and_leaves_a_repository_to_go_on_with(tmp_path):
    run = run_cli("demo", "sample", cwd=tmp_path)
    assert run.status == 0
    assert "+If you get stuck, see the [FAQ](faq.md#the-build-fails)." in run.out and "1 open task" in run.out
    assert "kernel/add.asc:19: Adds: " in run.out and "[pipe-race]" in run.out and "\npass " in run.out
    assert run_cli("docs", "status", "--repo", "sample", cwd=tmp_path).status == 1
    assert run_cli("demo", "sample", cwd=tmp_path).status == 2
