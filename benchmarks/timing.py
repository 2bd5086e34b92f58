"""What the timing scripts share: their arguments, a scratch clone, the cost of a command, and ratios of medians."""

import argparse
import compileall
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

import agent_tools

CANN_SKILLS = (sys.executable, "-m", "agent_tools")


class Cost(NamedTuple):
    wall: float
    cpu: float
    # A child starts as a copy of the script, so this is never less than the script's own.
    megabytes: float


def argument_parser(description: str | None, runs: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("checkout", type=lambda typed: Path(typed).resolve())
    parser.add_argument("--runs", type=int, default=runs)
    return parser


@contextmanager
def scratch_clone(checkout: Path) -> Iterator[Path]:
    """Its parent is a temporary folder, free for other files."""
    with tempfile.TemporaryDirectory() as scratch:
        clone = Path(scratch, checkout.name)
        git = ["git", "-c", "advice.detachedHead=false"]
        subprocess.run([*git, "clone", "-q", "--shared", "--", checkout, clone], check=True)
        yield clone


@contextmanager
def isolated(scratch: Path) -> Iterator[None]:
    """Commands keep all their files in `scratch`, and start from byte code as an installed package does."""
    compileall.compile_dir(Path(agent_tools.__file__).parent, quiet=1)
    places = {name: str(scratch / name) for name in ("XDG_CACHE_HOME", "XDG_STATE_HOME", "TMPDIR")}
    os.mkdir(places["TMPDIR"])
    with mock.patch.dict(os.environ, places), mock.patch.object(tempfile, "tempdir", places["TMPDIR"]):
        yield


def report_of(folder: Path, *words: str) -> Any:
    """The JSON of a command that is not timed."""
    done = subprocess.run([*CANN_SKILLS, *words, "--json"], cwd=folder, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode > 1:
        sys.exit(f"{' '.join(words)} exited with {done.returncode}:\n{done.stdout.decode()}")
    return json.loads(done.stdout)


def measure(command: Sequence[str | Path], folder: Path, cache: Path | None = None, worst_status: int = 0) -> Cost:
    """With the command's own children. A command that fails ends the script."""
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)} if cache else None
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen(
            command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - started
        process.returncode = os.waitstatus_to_exitcode(status)
        if not 0 <= process.returncode <= worst_status:
            output.seek(0)
            said = output.read()[-1000:].decode(errors="replace")
            sys.exit(f"{' '.join(map(str, command))} exited with {process.returncode}:\n{said}")
    return Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def total(costs: Iterable[Cost]) -> Cost:
    """Of commands that ran one after another."""
    wall, cpu, megabytes = zip(*costs, strict=True)
    return Cost(sum(wall), sum(cpu), max(megabytes))


def medians_of(samples: Mapping[str, Iterable[Cost]]) -> dict[str, Cost]:
    """Prints them too."""
    costs = {name: Cost(*map(statistics.median, zip(*taken, strict=True))) for name, taken in samples.items()}
    width = max(map(len, costs))
    for name, cost in costs.items():
        print(f"{name:{width}}{cost.wall:8.3f} s wall{cost.cpu:8.3f} s CPU{cost.megabytes:7.0f} MB")
    return costs


def medians(jobs: Mapping[str, Callable[[], Cost]], runs: int, *, warm_up: bool = True) -> dict[str, Cost]:
    """Interleaved, after one round that warms the file cache."""
    rounds = [{name: job() for name, job in jobs.items()} for _ in range(runs + warm_up)][warm_up:]
    return medians_of({name: [costs[name] for costs in rounds] for name in jobs})


def print_ratio(costs: Mapping[str, Cost], ours: str, *others: str) -> None:
    """Against the sum of `others`. Nothing is printed if one of them was not measured."""
    if all(name in costs for name in others):
        wall, cpu, memory = (costs[ours][part] / sum(costs[name][part] for name in others) for part in range(3))
        print(f"{ours} / ({' + '.join(others)}): {wall:.2f} wall, {cpu:.2f} CPU, {memory:.2f} memory")
