"""Checkouts of other sizes, made from a scratch clone of CATLASS or from nothing."""

import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

EXAMPLE = "00_basic_matmul"


def git(root: Path, *arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True, encoding="utf-8").stdout


def write(root: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, "utf-8")


def commit(root: Path, files: Mapping[str, str]) -> None:
    """Commits these files and every other change, in a new repository if there is none."""
    write(root, files)
    git(root, "init", "-b", "master")
    for name, value in (("user.name", "benchmark"), ("user.email", "benchmark@example.invalid"), ("gc.auto", "0")):
        git(root, "config", name, value)
    git(root, "add", "-A")
    git(root, "commit", "--allow-empty", "-m", "Edit")


def cut_down(clone: Path) -> None:
    """One example, and a tenth of the docs."""
    for example in clone.glob("examples/[0-9]*"):
        if example.name != EXAMPLE:
            shutil.rmtree(example)
    for folder in (*clone.glob("docs/*/[23]_*"), *clone.glob("experimental")):
        shutil.rmtree(folder)


def multiply(clone: Path) -> None:
    """Nine more copies of the docs and the library, the library's under other namespaces."""
    for number in range(9):
        shutil.copytree(clone / "docs", clone / f"copy{number}/docs")
        for header in (clone / "include/catlass").rglob("*.hpp"):
            copy = clone / f"include/copy{number}" / header.relative_to(clone / "include/catlass")
            copy.parent.mkdir(parents=True, exist_ok=True)
            text = header.read_bytes().replace(b"Catlass", b"Copy%d" % number)
            copy.write_bytes(text.replace(b'"catlass/', b'"copy%d/' % number))
