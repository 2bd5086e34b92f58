"""Times the work that has a speed target, each against its peer or its own easier case.

usage: python -m benchmarks.targets CATLASS_CHECKOUT ASC_DEVKIT_CHECKOUT OPS_NN_CHECKOUT [--runs N] [--only PART...]

Prints a Markdown table. lychee and rumdl must be on the PATH.
"""

import json
import shutil
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import ExitStack, redirect_stdout
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from benchmarks.sizes import commit, git, multiply, write
from benchmarks.timing import (
    CANN_SKILLS,
    Cost,
    argument_parser,
    isolated,
    measure,
    medians,
    medians_of,
    report_of,
    scratch_clone,
    total,
)

MANY_PAIRS = 1600
LONG_LINE_BYTES = 250_000
# A sentence with a term, a link, code, a name, numbers and a negation, so that every rule has work.
SENTENCES = {
    "zh": "在AICore上，两个[接口](c.md#a{0})`Copy{0}`不支持-{0}到{0}字节的Tensor{0}。",
    "en": "On the AICore, the two [APIs](../zh/c.md#a{0}) `Copy{0}` do not support Tensor{0} of -{0} to {0} bytes. ",
}
LOOKUPS = {
    "list": ("--layer", "Kernel", "--library", "CATLASS"),
    "advise": ("grouped",),
    "page": ("Catlass::Gemm::Tile::PrologueTraits", "--dry-run", "--force"),
}


class Row(NamedTuple):
    work: str
    ours: Cost
    peer: str
    theirs: Cost
    target: float | None

    def markdown(self) -> str:
        ratios = f"{self.ours.wall / self.theirs.wall:.2f} | {self.ours.cpu / self.theirs.cpu:.2f}"
        return f"| {self.work} | {self.ours.wall:.2f} s | {self.peer} | {ratios} | {self.target or '-'} |"


# Gives a scratch clone of the checkout with that name, the same one each time.
Clones = Callable[[str], Path]


def ours(root: Path, *words: str, cache: Path | None = None) -> Cost:
    return measure([*CANN_SKILLS, *words], root, cache, worst_status=1)


def with_no_cache(root: Path, *words: str) -> Cost:
    with tempfile.TemporaryDirectory() as empty:
        return ours(root, *words, cache=Path(empty))


def docs_check(clones: Clones, runs: int) -> Iterator[Row]:
    for name, edit_target, cold_target in (("ops-nn", 1, None), ("asc-devkit", 0.4, 0.6), ("CATLASS", None, 1.5)):
        costs = _check_costs(clones(name), 2 * runs - 1, cold=bool(cold_target))
        if edit_target:
            yield Row(f"`docs check` after one edit in {name}", costs["edit"], "lychee", costs["lychee"], edit_target)
        if cold_target:
            peers = total([costs["lychee"], costs["rumdl"]])
            yield Row(f"`docs check` on {name}, no cache", costs["cold"], "lychee and rumdl", peers, cold_target)


def _check_costs(root: Path, runs: int, *, cold: bool) -> dict[str, Cost]:
    pages = [page for page in git(root, "ls-files", "-z", "*.md").split("\0")[:-1] if not (root / page).is_symlink()]
    write(root.parent, {"pages": "\n".join(pages)})

    def edited() -> Cost:
        with (root / pages[len(pages) // 2]).open("a") as page:
            page.write("\nOne more line.\n")
        return ours(root, "docs", "check")

    lychee = ["lychee", "--offline", "--include-fragments", "--no-progress", "--files-from", "../pages"]
    rumdl = ["rumdl", "check", "--no-cache", "--no-config", "--enable", "MD001,MD029,MD040,MD051,MD057", "."]
    # lychee reports broken links with 2.
    jobs: dict[str, Callable[[], Cost]] = {"lychee": partial(measure, lychee, root, worst_status=2), "edit": edited}
    if cold:
        jobs["rumdl"] = partial(measure, rumdl, root, worst_status=1)
        jobs["cold"] = partial(with_no_cache, root, "docs", "check")
    costs = medians(jobs, runs)
    git(root, "checkout", ".")
    return costs


def docs_status(clones: Clones, runs: int) -> Iterator[Row]:
    root = clones("asc-devkit")
    pairs = [pair for pair in report_of(root, "docs", "status")["pairs"] if (root / pair["target"]).exists()]
    pairs = [pair for pair in pairs if pair["state"] not in ("untranslated", "orphaned")]
    write(root.parent, {"paired": "\0".join(pair[side] for pair in pairs for side in ("source", "target"))})
    jobs = {
        "git log": partial(measure, ["xargs", "-0", "-a", "../paired", "-n1", "git", "log", "-1", "--"], root),
        "cold": partial(with_no_cache, root, "docs", "status"),
        "cached": partial(ours, root, "docs", "status"),
    }
    costs, peer = medians(jobs, runs, warm_up=False), "One `git log -1` for each paired file"
    yield Row("`docs status` on asc-devkit, no cache", costs["cold"], peer, costs["git log"], 0.35)
    yield Row("The same with its cache", costs["cached"], "The same", costs["git log"], 0.06)

    # A page of middling size gains a block that is carried over, and one that becomes a task.
    pair = sorted(pairs, key=lambda pair: (root / pair["source"]).stat().st_size)[len(pairs) // 2]
    source, target = root / pair["source"], root / pair["target"]
    source.write_bytes(source.read_bytes() + "\n\n```bash\nmake test\n```\n\n请先检查编译结果。\n".encode())
    translation = target.read_bytes()

    def sync() -> Cost:
        target.write_bytes(translation)
        return ours(root, "docs", "sync", "--base", "HEAD")

    costs = medians({"import": partial(measure, [sys.executable, "-c", "import git"], root), "sync": sync}, 2 * runs)
    git(root, "checkout", ".")
    yield Row(
        "`docs sync --base HEAD` after one edit", costs["sync"], '`python -c "import git"`', costs["import"], None
    )


def lookups(clones: Clones, runs: int) -> Iterator[Row]:
    usual, tenfold = clones("CATLASS"), clones("tenfold")
    multiply(tenfold)
    commit(tenfold, {})
    for command, words in LOOKUPS.items():
        jobs = {str(root): partial(ours, root, "index", command, *words) for root in (tenfold, usual)}
        large, small = medians(jobs, 2 * runs - 1).values()
        yield Row(f"`index {command}` at ten times CATLASS", large, "The same answer on CATLASS", small, 2)


def unchanged(clones: Clones, runs: int) -> Iterator[Row]:
    """The first call finds the index built, so its time is all its own."""
    root = clones("CATLASS")
    with_index = root.parent / "with-index"
    ours(root, "index", "list", cache=with_index)
    for command in ("migrate survey", "index check"):
        samples = defaultdict(list)
        for number in range(runs):
            copy = shutil.copytree(with_index, root.parent / f"{command} {number}")
            for call in ("first", "again"):
                samples[call].append(ours(root, *command.split(), cache=copy))
        first, again = medians_of(samples).values()
        yield Row(f"`{command}` on CATLASS with nothing changed", again, "Its first call", first, 0.2)


def sync_commit(clones: Clones, runs: int) -> Iterator[Row]:
    """Every one of many small pairs has a number to carry over."""
    root = Path(tempfile.mkdtemp())
    for language, text in (
        ("zh", "最多支持 16 个输入。"),
        ("en", "Up to 16 inputs are supported."),
        ("zh", "最多支持 32 个输入。"),
    ):
        commit(root, {f"{language}/{number}.md": f"# `op{number}`\n\n{text}\n" for number in range(MANY_PAIRS)})

    def sync(*options: str) -> Cost:
        git(root, "checkout", "--force", "master")
        shutil.rmtree(root / ".git/cann-skills", ignore_errors=True)
        return ours(root, "docs", "sync", *options)

    without, with_commit = medians({"sync": sync, "commit": partial(sync, "--commit")}, runs).values()
    yield Row(f"`docs sync --commit` on {MANY_PAIRS:,} pairs", with_commit, "The same without a commit", without, 2)


def long_line(clones: Clones, runs: int) -> Iterator[Row]:
    """One round: the ratios are far from their target, or far beyond it."""
    _long_line_costs(1000)
    short, long = _long_line_costs(LONG_LINE_BYTES // 4), _long_line_costs(LONG_LINE_BYTES)
    for command in long:
        yield Row(f"`{command}` on a line of 250 KB", long[command], "A quarter of the line", short[command], 4.5)


def _long_line_costs(size: int) -> dict[str, Cost]:
    root, numbers = Path(tempfile.mkdtemp()), range(1000, 1000 + size // len(SENTENCES["zh"].format(1000).encode()))
    zh, en = ("".join(map(SENTENCES[language].format, numbers)).strip() for language in ("zh", "en"))
    others = {"docs/zh/c.md": "# 接口\n", "docs/en/c.md": "# APIs\n", "include/catlass/a.hpp": "struct A {};\n"}
    commit(root, others | {"docs/zh/a.md": f"{zh}\n", "docs/en/a.md": f"{en}\n"})
    costs = {command: with_no_cache(root, *command.split()) for command in ("docs check", "docs status", "index check")}
    costs["index search"] = with_no_cache(root, "index", "search", "接口")
    write(root, {"docs/zh/a.md": f"请先检查编译结果。{zh}\n"})
    costs["docs sync"] = with_no_cache(root, "docs", "sync", "--dry-run")
    (task,) = report_of(root, "docs", "sync")["tasks"]
    answers = [{"id": task["id"], "text": f"Check the build result first. {en}"}]
    write(root, {".git/answers.json": json.dumps({"translations": answers})})
    return costs | {"docs apply": with_no_cache(root, "docs", "apply", ".git/answers.json")}


PARTS = {part.__name__: part for part in (docs_check, docs_status, lookups, unchanged, sync_commit, long_line)}


def main() -> None:
    parser = argument_parser(__doc__, runs=3)
    parser.add_argument("devkit", type=Path)
    parser.add_argument("ops_nn", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    options = parser.parse_args()
    if "docs_check" in options.only and not (shutil.which("lychee") and shutil.which("rumdl")):
        parser.error("lychee and rumdl must be on the PATH")
    checkouts = {"asc-devkit": options.devkit.resolve(), "ops-nn": options.ops_nn.resolve()}
    print("| Work | Time | Compared with | Ratio | Ratio of CPU time | Target |\n|---|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch, isolated(Path(scratch)), ExitStack() as stack:

        @cache
        def clones(name: str) -> Path:
            clone = stack.enter_context(scratch_clone(checkouts.get(name, options.checkout)))
            # Git reads a file again and again while it is as new as git's index.
            time.sleep(1)
            git(clone, "status")
            return clone

        for part in options.only:
            with redirect_stdout(sys.stderr):
                rows = list(PARTS[part](clones, options.runs))
            print("\n".join(row.markdown() for row in rows), flush=True)


if __name__ == "__main__":
    main()
