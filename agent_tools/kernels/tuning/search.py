"""Times an example's candidates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path

from agent_tools.cpu_model.runner import Options
from agent_tools.kernels.tuning.knobs import Choice, Knob, Source
from agent_tools.kernels.tuning.trial_source import batch, blamed_candidates, untaken_blocks, with_probes
from agent_tools.project.model import Example
from agent_tools.timing.capture import Capture, Depth, capture
from agent_tools.timing.chips import Chip
from agent_tools.timing.estimate import microseconds, pipe_uses
from agent_tools.timing.playing import Wanted, play
from agent_tools.timing.recording import Pipe
from agent_tools.workspace import progress
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.parallel import core_count, thread_pool
from agent_tools.workspace.tree import Tree

_LEAST_IN_A_BATCH, _MOST_IN_A_BATCH = 16, 40


@dataclass
class Timed:
    choice: Choice
    estimated_us: float | None = None
    busiest: Pipe | None = None
    problem: str = ""  # why it has no time


class Search:
    def __init__(self, tree: Tree, example: Example, options: Options, chip: Chip, folder: Path) -> None:
        self.tree, self.options, self.chip, self.folder = tree, options, chip, folder
        self.path, self.source = _tunable_source(tree, example)
        executable = next(one for one in example.executables if self.path in one.program.sources)
        self.example = replace(example, executables=(executable,))
        # The host's loops do not run here, and every candidate that does not compile should be named at once.
        program = replace(executable.program, optimize=False, flags=(*executable.program.flags, "-ferror-limit=0"))
        self._trial = replace(example, executables=(replace(executable, program=program),))
        self._folders = (folder / str(number) for number in count())
        self._done = count(1)
        self.total = 0

    def begin(self) -> Capture:
        """Runs the example as it is, to see which aliases count at this shape and what they name."""
        taken = self._capture(with_probes(self.source), next(self._folders))
        types = {self.source.knobs[int(said.line)]: said.message for said in taken.said if said.kind == "knob"}
        self.untaken = untaken_blocks(self.source, types)
        self.knobs = [knob for knob in types if self._is_used(knob)]
        if taken.recording:
            swizzles = {self.source.swizzle_of(knob) for knob in self.knobs if knob.kind == "swizzle"}
            l1, l0 = (_one_tile(self.path, [types[k] for k in types if k.kind == kind]) for kind in ("l1", "l0"))
            self.current = Choice(l1, l0, swizzles.pop() if len(swizzles) == 1 else None)
        return taken

    def _is_used(self, knob: Knob) -> bool:
        uses = (use.start() for use in re.compile(rb"\b%s\b" % knob.name).finditer(self.source.code, knob.after))
        return any(not any(start <= use < end for start, end in self.untaken) for use in uses)

    def changed(self, choice: Choice) -> bytes:
        return self.source.changed(self.knobs, choice, self.current)

    def time(self, choices: Sequence[Choice]) -> list[Timed]:
        batches = max(min(core_count(), len(choices) // _LEAST_IN_A_BATCH), -(-len(choices) // _MOST_IN_A_BATCH))
        folders = [next(self._folders) for _ in range(batches)]
        with thread_pool() as pool:
            parts = pool.map(self._time_batch, [choices[at::batches] for at in range(batches)], folders)
            timed = {one.choice: one for part in parts for one in part}
        return [timed[choice] for choice in choices]

    def _time_batch(self, choices: Sequence[Choice], folder: Path) -> list[Timed]:
        if not choices:
            return []
        edits = [self.source.edits(self.knobs, choice, self.current) for choice in choices]
        first = self._capture(batch(self.source, self.untaken, edits), folder)
        if runnable := first.runnable:
            later = runnable.captures(folder, Depth(), [{"TUNING_CANDIDATE": str(at)} for at in range(1, len(choices))])
            return [
                self.timed(choices[0], first),
                *(self.timed(*pair) for pair in zip(choices[1:], later, strict=True)),
            ]
        if len(choices) == 1:
            return [self.timed(choices[0], first)]
        blamed = blamed_candidates(first.log)
        if len(blamed) in (0, len(choices)):  # the source does not bear a namespace around it
            return [timed for choice in choices for timed in self._time_batch([choice], folder)]
        refused = [Timed(choices[at], problem="it does not compile") for at in sorted(blamed)]
        return refused + self._time_batch([one for at, one in enumerate(choices) if at not in blamed], folder)

    def timed(self, choice: Choice, taken: Capture) -> Timed:
        progress.report(min(next(self._done), self.total), self.total, "timing candidates")
        if not taken.recording:
            return Timed(choice, problem=taken.judgement.detail)
        played = play(taken.recording, self.chip, Wanted(), self.options.limits)
        return Timed(choice, microseconds(played.ends[-1], self.chip), pipe_uses(played, self.chip)[0].pipe)

    def _capture(self, text: bytes, folder: Path) -> Capture:
        return capture(self.tree.with_files({self.path: text}), self._trial, self.options, folder)


def _tunable_source(tree: Tree, example: Example) -> tuple[str, Source]:
    for path in (path for executable in example.executables for path in executable.program.sources):
        source = Source(tree.read(path) or b"")
        if {"l1", "l0"} <= {knob.kind for knob in source.knobs}:
            return path, source
    raise UserError(
        f"{example.name} has no `using L1TileShape = ...` and `using L0TileShape = ...` in its source to tune; "
        "change its tiling yourself, and compare with `cann-skills profile`"
    )


def _one_tile(path: str, types: list[str]) -> tuple[int, int, int]:
    tiles = {tuple(map(int, re.findall(r"\b(\d+)U?\b", text))) for text in types}
    if len(tiles) != 1 or len(tile := tiles.pop()) != 3:
        raise UserError(f"tune needs one tile shape of M, N and K for each level, and {path} has none or several")
    return tile[0], tile[1], tile[2]
