"""Several examples at one shape, the fastest first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agent_tools.cpu_model.runner import Options
from agent_tools.cpu_model.shapes import Shape
from agent_tools.project.model import Example
from agent_tools.timing.capture import Capture, Depth, capture
from agent_tools.timing.checking import Checker
from agent_tools.timing.chips import Chip
from agent_tools.timing.estimate import microseconds
from agent_tools.timing.playing import Wanted, play
from agent_tools.timing.profiling import for_chip
from agent_tools.workspace import progress
from agent_tools.workspace.cache import scratch_folder
from agent_tools.workspace.parallel import thread_pool
from agent_tools.workspace.tree import Tree


@dataclass
class Entry:
    example: Example
    taken: Capture
    estimated_us: float | None = None
    problem: str = ""  # why it has no time

    @property
    def multiply_adds(self) -> int:
        return self.taken.recording.kept_multiply_adds if self.taken.recording else 0


def fastest(tree: Tree, examples: Sequence[Example], sizes: Mapping[str, int], chip: Chip, wanted: int) -> list[Entry]:
    """The first `wanted` that have a time also pass `run`. Those without a time come last."""
    options = for_chip(Options(), chip)
    entries = []
    with scratch_folder() as folder, thread_pool() as pool:
        jobs = [
            pool.submit(_timed, tree, one, options, sizes, chip, folder / str(at)) for at, one in enumerate(examples)
        ]
        for job in jobs:
            entries.append(job.result())
            progress.report(len(entries), len(jobs), entries[-1].example.name)
    for entry in _in_order(entries):
        if wanted and entry.estimated_us is not None:
            result = Checker(entry.example, replace(options, arguments=entry.taken.arguments), entry.taken).check(tree)
            if result.verdict == "pass":
                wanted -= 1
            else:
                entry.estimated_us, entry.problem = None, result.detail
    return _in_order(entries)


def _in_order(entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: (entry.estimated_us is None, entry.estimated_us or 0))


def _timed(tree: Tree, example: Example, options: Options, sizes: Mapping[str, int], chip: Chip, folder: Path) -> Entry:
    taken = capture(tree, example, options, folder)
    if not (runnable := taken.runnable):
        return Entry(example, taken, problem=taken.judgement.detail)
    shape = Shape("ragged", "", {"count": 1, **sizes})
    arguments = next(iter(runnable.usage.choices(shape)), [])
    if not (arguments and {"m", "n", "k"} <= set(runnable.usage.axes) and runnable.usage.is_exactly(shape, arguments)):
        return Entry(example, taken, problem="it does not take this shape")
    taken = replace(runnable, options=replace(options, arguments=arguments)).capture(folder, Depth())
    if not taken.recording:
        return Entry(example, taken, problem=taken.judgement.detail)
    return Entry(example, taken, microseconds(play(taken.recording, chip, Wanted()).ends[-1], chip))
