"""Times the index: a cold build against a bare parse, and warm lookups against devkit-docs and ripgrep.

usage: python -m benchmarks.index CHECKOUT NAME [--runs N]

NAME is a symbol of the checkout. `rg` must be on the PATH. `devkit-docs`, from asc-devkit-docs-cli, is timed if it is
on the PATH and the checkout is asc-devkit.
"""

import asyncio
import os
import shutil
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from pathlib import Path

from agent_tools.project.layouts import CPP_SUFFIXES
from agent_tools.workspace.repo import Repo
from benchmarks.timing import CANN_SKILLS, Cost, argument_parser, measure, medians, medians_of, print_ratio, total

LOOKUPS = ("show", "search")
BARE_PARSE = """
import sys, tree_sitter, tree_sitter_cpp
parser = tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))
for path in open(sys.argv[1], encoding="utf-8").read().splitlines():
    parser.parse(open(path, "rb").read())
"""


def isolate(scratch: Path) -> None:
    os.environ.update(XDG_CACHE_HOME=str(scratch / "cache"), HOME=str(scratch))
    # An installed package starts from byte code, and so do the peers.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    os.environ["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")


def cold(repo: Repo, name: str, scratch: Path) -> None:
    (scratch / "files").write_text("\n".join(path for path in repo.files() if path.endswith(CPP_SUFFIXES)), "utf-8")
    samples: dict[str, list[Cost]] = defaultdict(list)
    for _ in range(3):
        shutil.rmtree(scratch / "cache", ignore_errors=True)
        samples["bare parse"].append(measure([sys.executable, "-c", BARE_PARSE, scratch / "files"], repo.root))
        for word in LOOKUPS:
            samples[f"cold {word}"].append(measure([*CANN_SKILLS, "index", word, name], repo.root))
        samples["both cold"].append(total(samples[f"cold {word}"][-1] for word in LOOKUPS))
    costs = medians_of(samples)
    for ours in ("cold show", "cold search", "both cold"):
        print_ratio(costs, ours, "bare parse")


def warm(repo: Repo, name: str, scratch: Path, runs: int) -> None:
    commands = {word: [*CANN_SKILLS, "index", word, name] for word in LOOKUPS}
    commands["python -c pass"] = [sys.executable, "-c", "pass"]
    if shutil.which("devkit-docs") and (repo.root / "docs/zh/api").is_dir():
        # The peer wants docs/api, which this repository has under docs/zh.
        shutil.copytree(repo.root / "docs/zh", scratch / "peer/docs", ignore=shutil.ignore_patterns("*.png"))
        shutil.copy(repo.root / "version.cmake", scratch / "peer")
        commands["devkit-docs api"] = ["devkit-docs", "--repo", str(scratch / "peer"), "api", name]
    costs = medians({label: partial(measure, command, repo.root) for label, command in commands.items()}, runs)
    for ours in LOOKUPS:
        print_ratio(costs, ours, list(commands)[-1])


async def over_mcp(repo: Repo, name: str, runs: int) -> None:
    """Only wall time: the server's CPU time is not known call by call."""
    # Imported late, or its memory would count towards every command measured before.
    from mcp import ClientSession, StdioServerParameters
    from mcp.client.stdio import stdio_client

    program, *words = CANN_SKILLS
    server = StdioServerParameters(command=program, args=[*words, "mcp"], env=dict(os.environ), cwd=repo.root)
    seconds: dict[str, list[float]] = defaultdict(list)
    calls: dict[str, dict[str, object]] = {"index_show": {"name": name}, "index_search": {"words": [name]}}
    async with stdio_client(server) as streams, ClientSession(*streams) as session:
        await session.initialize()
        for _ in range(runs):
            seconds["rg"].append(measure(["rg", "--line-number", name, "."], repo.root).wall)
            for tool, arguments in calls.items():
                started = time.perf_counter()
                assert not (await session.call_tool(tool, arguments)).is_error
                seconds[tool].append(time.perf_counter() - started)
    for tool in calls:
        ours, theirs = (statistics.median(seconds[label]) * 1000 for label in (tool, "rg"))
        print(f"MCP {tool} / rg: wall {ours:.1f} / {theirs:.1f} ms = {ours / theirs:.2f}")


def main() -> None:
    parser = argument_parser(__doc__, runs=21)
    parser.add_argument("name")
    options = parser.parse_args()
    repo = Repo.around(options.checkout)
    with tempfile.TemporaryDirectory() as folder:
        isolate(Path(folder))
        cold(repo, options.name, Path(folder))
        warm(repo, options.name, Path(folder), options.runs)
        asyncio.run(over_mcp(repo, options.name, options.runs))


if __name__ == "__main__":
    main()
