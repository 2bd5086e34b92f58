import os
import resource
import subprocess
import sys

import pytest

from tests.checkout import Checkout
from tests.kernels.toy import FILES

PAGE = {"a.md": "# 矩阵\n\n[b](b.md)\n"}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache/cann-skills"


def indexes(cache):
    return set(cache.glob("*/index/*"))


def test_past_its_limit_the_cache_drops_what_was_used_longest_ago(tmp_path, cache, monkeypatch):
    monkeypatch.setenv("CANN_SKILLS_CACHE_MB", "1")
    pages = {"a.md": "# 矩阵\n\n" + " ".join(f"word{number}" for number in range(5000))}
    checkouts, made = [Checkout(tmp_path / str(number)) for number in range(12)], []
    for checkout in checkouts:
        checkout.commit(pages)
        before = indexes(cache)
        assert "a.md" in checkout.run("index", "search", "矩阵").out
        made.append(indexes(cache) - before)
        checkouts[0].run("index", "search", "矩阵")
        assert sum(path.stat().st_size for path in cache.rglob("*") if path.is_file()) <= 1 << 20
    assert made[0] | made[-1] <= indexes(cache)
    assert made[1] and not made[1] & indexes(cache)


def test_what_a_running_command_may_need_stays_and_what_a_killed_one_left_goes(checkout, cache, monkeypatch):
    checkout.commit(PAGE)
    checkout.run("index", "search", "矩阵")
    scratch = next(cache.glob("*/index")).with_name("scratch") / "job"
    scratch.mkdir(parents=True)
    (scratch / "file").write_text("data")
    monkeypatch.setenv("CANN_SKILLS_CACHE_MB", "0")
    checkout.run("docs", "check")
    assert indexes(cache) and scratch.exists()
    os.utime(scratch, (0, 0))
    checkout.run("docs", "check")
    assert not list(cache.glob("*/*/*"))


def test_a_limit_that_is_no_number_gets_one_line(checkout, monkeypatch):
    monkeypatch.setenv("CANN_SKILLS_CACHE_MB", "2G")
    run = checkout.run("docs", "check")
    assert (run.status, run.err.count("\n"), "CANN_SKILLS_CACHE_MB" in run.err) == (2, 1, True)


def no_folder(cache):
    cache.parent.write_text("a file")


def no_room(cache):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))


@pytest.mark.parametrize("spoil", [no_folder, no_room])
@pytest.mark.parametrize(
    ("command", "answer"), [("docs check", "broken-link"), ("index search 矩阵", ""), ("run 00", "")]
)
def test_without_a_cache_a_command_works_or_says_why(checkout, cache, spoil, command, answer):
    checkout.commit(FILES | PAGE)
    words = [sys.executable, "-B", "-m", "agent_tools", *command.split()]
    done = subprocess.run(words, cwd=checkout.root, capture_output=True, text=True, preexec_fn=spoil(cache))
    if answer:
        assert (answer in done.stdout, done.stderr) == (True, "")
    else:
        assert (done.returncode, done.stderr.count("\n")) == (2, 1)
        assert "cannot write to the cache" in done.stderr or "No usable temporary directory" in done.stderr
