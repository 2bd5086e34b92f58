"""Reads the commands that a page of the manual shows with their output, and runs them as a reader would."""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = {page.name: page for page in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}


class Step(NamedTuple):
    command: str
    shown: str

    def agrees_with(self, printed):
        """`...` stands for any text, and on a line of its own for any lines."""
        pattern = "".join(
            r"(?:.*\n)*?" if line.strip() == "..." else ".*".join(map(re.escape, line.rstrip().split("..."))) + r" *\n"
            for line in self.shown.splitlines()
        )
        return re.fullmatch(pattern, printed) is not None


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def steps(page):
    typed = (part for block in blocks(page, "console") for part in re.split(r"(?m)^\$ ", block)[1:])
    return [Step(*part.split("\n", 1)) for part in typed]


def steps_on_the_demo(page):
    """From the command that makes the demo's repository, until the page leaves it."""
    inside = False
    for step in steps(page):
        inside = step.command.startswith("cann-skills demo ") or (inside and not step.command.startswith("cd "))
        if inside:
            yield step


class Shell:
    """One reader's terminal: `cd` lasts from one command to the next."""

    def __init__(self, folder):
        self.folder = folder
        self.record = folder / "folder.txt"

    def type(self, command):
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        done = subprocess.run(
            ["bash", "-c", f'{command}\npwd > "$0"', self.record],
            cwd=self.folder,
            env={**os.environ, "PATH": path},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
        )
        self.folder = Path(self.record.read_text("utf-8").rstrip("\n"))
        return done.stdout
