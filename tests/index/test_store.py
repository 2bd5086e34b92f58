import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.index.trees import CATLASS, TRAITS


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


def paths(checkout, name):
    return [symbol["path"] for symbol in checkout.json("index", "show", name)["symbols"]]


def settle(checkout):
    """Lets the stamps grow old enough to be trusted, and asks until the folders are being watched."""
    time.sleep(0.06)
    for _ in range(4):
        paths(checkout, "Traits")


def test_uncommitted_edits_new_files_and_deletions_show_at_once(library):
    settle(library)
    before = (library.root / TRAITS).stat()
    library.write({TRAITS: CATLASS[TRAITS].replace("Traits", "Treats")})
    os.utime(library.root / TRAITS, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert (paths(library, "Treats"), paths(library, "Tile::Traits")) == ([TRAITS, TRAITS], [])
    (library.root / "include/catlass/新 folder/deep").mkdir(parents=True)
    settle(library)
    library.write({"include/catlass/新 folder/deep/a.hpp": "struct Fresh {};\n"})
    assert paths(library, "Fresh") == ["include/catlass/新 folder/deep/a.hpp"]
    settle(library)
    library.write({TRAITS: None})
    assert paths(library, "Treats") == []


def test_ignored_files_and_links_are_left_out(library, tmp_path):
    (tmp_path / "outside.hpp").write_text("struct Outside {};\n")
    (library.root / "include/link.hpp").symlink_to(tmp_path / "outside.hpp")
    library.write({".gitignore": "made.hpp\n", "include/made.hpp": "struct Made {};\n"})
    assert (paths(library, "Made"), paths(library, "Outside")) == ([], [])
    settle(library)
    library.write({".gitignore": "\n"})
    assert paths(library, "Made") == ["include/made.hpp"]


def test_a_header_that_does_not_parse_keeps_its_sound_declarations(library):
    library.write({TRAITS: CATLASS[TRAITS].replace("uint32_t count) {}", "uint32_t count) { {{ (")})
    found = library.json("index", "show", "Traits<void>")["symbols"]
    assert [symbol["members"] for symbol in found] == [["using LayoutSrc = Empty"]]


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        lambda data: data[:4096] + bytes(len(data) - 4096),
        lambda data: data.replace(b"\x78\x01", b"\x78\x02"),
        lambda data: data.replace(b"CREATE TABLE state", b"CREATE TABLE stale"),
    ],
)
def test_a_damaged_cache_is_rebuilt(library, cache, damage):
    asks = (("index", "show", "Traits"), ("index", "search", "Traits"))
    expected = [library.json(*words) for words in asks]
    files = list(cache.rglob("*.sqlite"))
    assert len(files) == 2
    for file in files:
        file.write_bytes(damage(file.read_bytes()))
    assert [library.json(*words) for words in asks] == expected


def test_processes_share_one_cache_from_a_cold_start(library, cache):
    command = [sys.executable, "-m", "agent_tools", "index", "show", "Traits", "--json", "--repo", library.root]
    project = Path(__file__).parents[2]
    processes = [subprocess.Popen(command, cwd=project, stdout=subprocess.PIPE) for _ in range(4)]
    answers = [json.loads(process.communicate()[0]) for process in processes]
    assert answers == [library.json("index", "show", "Traits")] * 4
    assert len(list(cache.rglob("*.sqlite"))) == 1


def test_a_git_worktree_has_its_own_index(library, tmp_path):
    library.git("worktree", "add", "-q", str(tmp_path / "other"))
    (tmp_path / "other" / TRAITS).write_text("struct OnlyThere {};\n")
    assert paths(library, "OnlyThere") == []
    assert library.json("index", "show", "OnlyThere", "--repo", tmp_path / "other")["symbols"][0]["path"] == TRAITS


@pytest.mark.parametrize("place", ["exclude", "user", "index"])
def test_what_git_ignores_or_tracks_shows_at_once(library, tmp_path, monkeypatch, place):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    library.write({"include/made.hpp": "struct Made {};\n", ".gitignore": "made.hpp\n" * (place == "index")})
    settle(library)
    before = paths(library, "Made")
    if place == "index":
        library.git("add", "-f", "include/made.hpp")
    else:
        library.write({".git/info/exclude" if place == "exclude" else tmp_path / "config/git/ignore": "made.hpp\n"})
    assert sorted([before, paths(library, "Made")]) == [[], ["include/made.hpp"]]


@pytest.mark.parametrize(
    "edit",
    [
        {"docs/a.md": "Nothing.\n"},
        {"docs/a.md": None},
        {"docs/b.md": "`basic_api/gone.h`\n"},
        {"include/basic_api/a.h": "struct GoneKernel {};\n"},
        {"impl/a.h": "struct GoneKernel {};\n"},
        {"impl/new/b.h": "struct GoneKernel {};\n"},
        {"docs/gone.md": ""},
        {".gitignore": "a.md\n"},
        {".git/info/exclude": "a.md\n"},
    ],
    ids=str,
)
def test_a_second_check_sees_each_edit_since_the_first(checkout, cache, monkeypatch, edit):
    checkout.commit({"include/basic_api/a.h": "struct A {};\n", "impl/a.h": "\n", ".gitignore": "\n"})
    checkout.write({"docs/a.md": "| Kernel | Page |\n|---|---|\n| `GoneKernel` | `docs/gone.md` |\n"})
    time.sleep(0.06)
    first = checkout.json("index", "check")
    assert len(first["findings"]) == 2
    assert checkout.json("index", "check") == first
    assert checkout.run("index", "check", "include").status == 2
    checkout.write(edit)
    second = checkout.json("index", "check")
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache / "empty"))
    assert first != second == checkout.json("index", "check")
