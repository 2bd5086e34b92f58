"""Times each command through the shell and over MCP, on a cut-down CATLASS, the whole of it, and ten times as much.

usage: python -m benchmarks.commands CATLASS_CHECKOUT [--runs N] [--sizes SIZE...] [--only COMMAND...]

Prints a Markdown table of seconds: the first call in a shell, later calls in a shell, and later calls over MCP.
"""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anyio
from mcp import Client, StdioServerParameters

from agent_tools.signature import read_signature
from agent_tools.tools import TOOLS, Tool
from agent_tools.workspace.parameters import FromFile, Marker
from benchmarks.sizes import EXAMPLE, commit, cut_down, multiply, write
from benchmarks.timing import CANN_SKILLS, argument_parser, isolated, measure, report_of, scratch_clone

Arguments = dict[str, Any]

SIZES: dict[str, Callable[[Path], None]] = {"Small": cut_down, "CATLASS": lambda clone: None, "Tenfold": multiply}
COPY = "CopyGmToL1.AtlasA2.RowMajor-zZ"
PAGE = "docs/zh/benchmark.md"
DRY = {"dry_run": True}
# A command is not repeated once its later calls have taken this long.
ENOUGH_SECONDS = 1.0


def answer(clone: Path) -> Arguments:
    write(clone, {PAGE: "# 编译\n\n请先检查编译结果。\n"})
    (task,) = report_of(clone, "docs", "sync", PAGE, "--dry-run")["tasks"]
    return DRY | {"translations": [{"id": task["id"], "text": "Check the build result first."}]}


def plan(clone: Path) -> Arguments:
    return DRY | {"plan_id": report_of(clone, "migrate", "plan", EXAMPLE, "--skip-reruns")["id"]}


def installed(clone: Path) -> Arguments:
    report_of(clone, "skills", "install", "claude")
    return DRY | {"": "claude"}


# The arguments, or the earlier step that gives them. "" is the first parameter. What would write only shows its diff.
CALLS: dict[str, Arguments | Callable[[Path], Arguments]] = {
    "docs sync": DRY,
    "docs apply": answer,
    "index show": {"": "BlockMmad"},
    "index list": {"layer": "Kernel", "library": "CATLASS"},
    "index search": {"": "双缓冲"},
    "index advise": {"": "grouped"},
    "index page": DRY | {"": "Catlass::Gemm::Tile::PrologueTraits", "force": True},
    "run": {"": EXAMPLE},
    "profile": {"": EXAMPLE, "arguments": ["256", "512", "1024"]},
    "tune": {"": EXAMPLE, "arguments": ["256", "512", "1024"]},
    "tile check": {"": COPY},
    "tile write": DRY | {"": COPY},
    "optest add": DRY | {"": EXAMPLE, "force": True, "no_verify": True},
    "torch-op new": DRY | {"": EXAMPLE, "out": "op", "no_verify": True},
    "migrate plan": {"": EXAMPLE, "skip_reruns": True},
    "migrate apply": plan,
    "skills install": DRY | {"": "claude"},
    "skills uninstall": installed,
}


def arguments_of(tool: Tool, clone: Path) -> Arguments:
    listed = CALLS.get(tool.command, {})
    arguments = dict(listed(clone) if callable(listed) else listed)
    if value := arguments.pop("", None):
        first = read_signature(tool.load()).parameters[0]
        arguments[first.name] = value if first.kind is str else [value]
    return arguments


def shell_words(tool: Tool, arguments: Arguments, scratch: Path) -> list[str]:
    words, last = [*CANN_SKILLS, *tool.command.split()], []
    for parameter in read_signature(tool.load()).parameters:
        if (value := arguments.get(parameter.name)) is None:
            continue
        values = [] if value is True else value if isinstance(value, list) else [value]
        if any(isinstance(marker, FromFile) for marker in parameter.markers):
            write(scratch, {"input.json": json.dumps({parameter.name: value})})
            words.append(str(scratch / "input.json"))
        elif Marker.AFTER_DASHES in parameter.markers:
            last = ["--", *values]
        else:
            words += values if parameter.positional else [f"--{parameter.name.replace('_', '-')}", *values]
    return words + last


def wants_more(taken: list[float], runs: int) -> bool:
    return len(taken) <= runs and sum(taken[1:]) < ENOUGH_SECONDS


async def over_mcp(client: Client, tool: Tool, arguments: Arguments, runs: int) -> str:
    if not tool.over_mcp:
        return "-"
    taken: list[float] = []
    # The shell has filled the cache, so a first call that is slow needs no second.
    while wants_more(taken, runs) and sum(taken[:1]) < 2 * ENOUGH_SECONDS:
        started = time.perf_counter()
        result = await client.call_tool(tool.mcp_name, arguments)
        taken.append(time.perf_counter() - started)
        if result.is_error:
            sys.exit(f"{tool.mcp_name} failed: {result.content}")
    return f"{statistics.median(taken[1:] or taken):.3f}"


async def cell(client: Client, tool: Tool, clone: Path, runs: int) -> str:
    arguments, taken = arguments_of(tool, clone), list[float]()
    words = shell_words(tool, arguments, clone.parent)
    while wants_more(taken, runs):
        taken.append(measure(words, clone, worst_status=1).wall)
    return f"{taken[0]:.2f} / {statistics.median(taken[1:]):.2f} / {await over_mcp(client, tool, arguments, runs)}"


async def column(clone: Path, tools: list[Tool], runs: int) -> list[str]:
    server = StdioServerParameters(
        command=CANN_SKILLS[0], args=[*CANN_SKILLS[1:], "mcp"], cwd=clone, env={**os.environ}
    )
    cells = []
    async with Client(server) as client:
        for tool in tools:
            try:
                cells.append(await cell(client, tool, clone, runs))
            except SystemExit as failure:
                print(failure, file=sys.stderr)
                cells.append("failed")
            print(f"{tool.command}: {cells[-1]}", file=sys.stderr)
    return cells


def main() -> None:
    parser = argument_parser(__doc__, runs=3)
    parser.add_argument("--sizes", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--only", nargs="+", choices=[tool.command for tool in TOOLS], metavar="COMMAND")
    options = parser.parse_args()
    tools = [tool for tool in TOOLS if not options.only or tool.command in options.only]
    columns = []
    for size in options.sizes:
        with scratch_clone(options.checkout) as clone, isolated(clone.parent):
            SIZES[size](clone)
            commit(clone, {PAGE: "# 编译\n", PAGE.replace("/zh/", "/en/"): "# Build\n"})
            columns.append(anyio.run(column, clone, tools, options.runs))
    print(f"| Command | {' | '.join(options.sizes)} |\n|---|{'---|' * len(columns)}")
    for tool, *cells in zip(tools, *columns, strict=True):
        print(f"| `{tool.command}` | {' | '.join(cells)} |")
    sys.exit(any("failed" in cells for cells in columns))


if __name__ == "__main__":
    main()
