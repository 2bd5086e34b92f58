"""Times `docs status` and `docs sync` on a scratch clone of a checkout, against plain git.

usage: python -m benchmarks.translation CHECKOUT [--runs N]
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from benchmarks.timing import CANN_SKILLS, Cost, argument_parser, measure, medians, print_ratio, scratch_clone

OURS = [*CANN_SKILLS, "docs"]
MANY_PAIRS = 1600


def main() -> None:
    options = argument_parser(__doc__, runs=5).parse_args()
    with scratch_clone(options.checkout) as clone:
        cache, listing = clone.parent / "cache", clone.parent / "paired"
        report = json.loads(subprocess.run([*OURS, "status", "--json"], cwd=clone, capture_output=True).stdout)
        pairs = [pair for pair in report["pairs"] if pair["state"] not in ("untranslated", "orphaned")]
        listing.write_text("\0".join(pair[side] for pair in pairs for side in ("source", "target")), "utf-8")

        def run(*command: str) -> Cost:
            return measure(command, clone, cache, worst_status=1)

        def cold_status() -> Cost:
            shutil.rmtree(cache, ignore_errors=True)
            return run(*OURS, "status")

        jobs = {
            "git log": lambda: run("xargs", "-0", "-a", str(listing), "-n1", "git", "log", "-1", "--"),
            "status": cold_status,
            "warm status": lambda: run(*OURS, "status"),
        }
        costs = medians(jobs, options.runs)

        # A page of middling size gains a block that is carried over, and one that becomes a task.
        pair = sorted(pairs, key=lambda pair: (clone / pair["source"]).stat().st_size)[len(pairs) // 2]
        source, target = clone / pair["source"], clone / pair["target"]
        source.write_bytes(source.read_bytes() + "\n\n```bash\nmake test\n```\n\n请先检查编译结果。\n".encode())
        translation = target.read_bytes()

        def sync() -> Cost:
            target.write_bytes(translation)
            return run(*OURS, "sync", "--base", "HEAD")

        costs |= medians(
            {"import git": lambda: run(sys.executable, "-c", "import git"), "sync": sync}, 4 * options.runs
        )
        for ours, peer in (("status", "git log"), ("warm status", "git log"), ("sync", "import git")):
            print_ratio(costs, ours, peer)
        time_commit(clone.parent / "many", cache, options.runs)


def time_commit(root: Path, cache: Path, runs: int) -> None:
    """Every one of many small pairs has a number to carry over."""

    def git(*arguments: str) -> None:
        subprocess.run(["git", *arguments], cwd=root, check=True, capture_output=True)

    def commit_pages(language: str, text: str) -> None:
        (root / language).mkdir(exist_ok=True)
        for number in range(MANY_PAIRS):
            (root / language / f"{number}.md").write_text(f"# `op{number}`\n\n{text}\n", "utf-8")
        git("add", "-A")
        git("commit", "-m", "Edit")

    def sync(*options: str) -> Cost:
        git("checkout", "--force", "master")
        shutil.rmtree(root / ".git/cann-skills", ignore_errors=True)
        return measure([*OURS, "sync", *options], root, cache)

    root.mkdir()
    git("init", "-b", "master")
    git("config", "user.name", "benchmark")
    git("config", "user.email", "benchmark@example.invalid")
    commit_pages("zh", "最多支持 16 个输入。")
    commit_pages("en", "Up to 16 inputs are supported.")
    commit_pages("zh", "最多支持 32 个输入。")
    print_ratio(medians({"all": sync, "all --commit": lambda: sync("--commit")}, runs), "all --commit", "all")


if __name__ == "__main__":
    main()
