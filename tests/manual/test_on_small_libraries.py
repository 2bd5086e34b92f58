"""Some pages show output from CATLASS or asc-devkit, which the tests do not have.

The same command runs on a small library of ours, and must print lines that begin with the same words.
"""

import re
from pathlib import Path

import pytest

from tests.index import trees
from tests.kernels import small_devkit
from tests.manual.transcripts import PAGES, steps, steps_on_the_demo
from tests.migration import toy, toy_fused
from tests.operators.conftest import unpacked
from tests.tile.names import A2_COPY
from tests.timing import kernels

TILES = Path(__file__).parents[1] / "tile"
OPERATORS = unpacked("library.txt") | unpacked("optest.txt", "tests/optest/")


def files_in(*folders):
    found = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return {Path(*path.relative_to(TILES).parts[1:]).as_posix(): path.read_text("utf-8") for path in found}


def planted(files, old, new):
    assert any(old in text for text in files.values())
    return {path: text.replace(old, new) for path, text in files.items()}


# The command, how the shown output begins, the small library, and the command's words there.
STAND_INS = [
    ("index show", "", trees.CATLASS, "index show PlainMatmul"),
    ("index advise", "", trees.CATLASS, "index advise plain"),
    ("run add_", "", small_devkit.HEADERS | small_devkit.EXAMPLE, "run scale"),
    ("run", "pass", kernels.FILES, "run 00_matmul"),
    ("run", "fail", planted(kernels.FILES, "done == 0 ||", "true ||"), "run 00_matmul"),
    ("run", "error", planted(kernels.FILES, "PipeBarrier<PIPE_ALL>();", ""), "run 00_matmul"),
    ("profile", "", kernels.FILES, "profile 00_matmul -- 1024 1024 2048"),
    ("tune", "", kernels.FILES, "tune 00_matmul --candidates 3 -- 1024 1024 2048"),
    ("tile check", "pass", files_in(TILES / "library", TILES / "more_tiles"), "tile check TileElemWiseSilu"),
    (
        "tile check",
        "fail",
        planted(files_in(TILES / "library"), "pitch < 65536", "pitch <= 65536"),
        f"tile check {A2_COPY}",
    ),
    ("optest add", "", OPERATORS, "optest add 00 --force"),
    ("torch-op new", "", OPERATORS, "torch-op new 00 --out op"),
    ("migrate plan .* --l0c-to-ub", "", toy_fused.tree(), "migrate plan 00 --l0c-to-ub --skip-reruns"),
    ("migrate plan", "", toy.tree(toy.ROWS), "migrate plan 01 --skip-reruns"),
]
OPENING = re.compile(r"^ *((?:[A-Za-z][a-z]+,? )*[A-Za-z][a-z]+:?)(?= |$)", re.MULTILINE)
SHOWN = [
    step
    for page in PAGES.values()
    for step in steps(page)
    if step.command.startswith("cann-skills ") and step not in steps_on_the_demo(page)
]


def stand_in(step):
    fitting = (
        number
        for number, (command, start, _, _) in enumerate(STAND_INS)
        if re.match(f"cann-skills {command}", step.command) and step.shown.startswith(start)
    )
    return next(fitting, None)


def test_each_command_with_output_has_a_stand_in():
    assert [step.command for step in SHOWN if stand_in(step) is None] == []


@pytest.mark.parametrize("number", sorted({stand_in(step) for step in SHOWN} - {None}), ids=lambda n: STAND_INS[n][3])
def test_the_shown_lines_begin_as_the_printed_ones_do(checkout, monkeypatch, number):
    _, _, files, words = STAND_INS[number]
    if files is OPERATORS:
        monkeypatch.setenv("TORCH_DEVICE_BACKEND_AUTOLOAD", "0")
        pytest.importorskip("torch")
    checkout.commit(files)
    printed = checkout.run(*words.split()).out
    openings = {each.strip() for step in SHOWN if stand_in(step) == number for each in OPENING.findall(step.shown)}
    lines = [line.strip() for line in printed.splitlines()]
    assert [each for each in sorted(openings) if not any(line.startswith(each) for line in lines)] == [], printed
