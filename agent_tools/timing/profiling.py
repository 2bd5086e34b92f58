"""Checks an example as `run` does, and then counts and times it."""

import shlex
from collections import Counter
from dataclasses import dataclass, field, replace
from pathlib import Path

from agent_tools.cpu_model.runner import Options
from agent_tools.cpu_model.shapes import cube_cores
from agent_tools.project.model import Example
from agent_tools.timing.capture import Depth, capture
from agent_tools.timing.checking import Checker
from agent_tools.timing.chips import Chip
from agent_tools.timing.counts import Counts, count, work_of_cores
from agent_tools.timing.estimate import Estimate, estimate
from agent_tools.timing.playing import Played, Wanted, play
from agent_tools.timing.recording import Pipe, Recording
from agent_tools.workspace.reports import Result, Verdict
from agent_tools.workspace.tree import Tree

_CHECKED_BYTES = 1 << 25


@dataclass
class Profile(Result):
    arch: str
    chip: str
    arguments: list[str] = field(default_factory=list)
    estimated_us: float | None = None
    busiest: Pipe | None = None
    partial: bool = False
    counts: Counts | None = None
    estimate: Estimate | None = None
    checked: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    confirm: str = ""  # the command that measures it on a card


@dataclass
class Profiled:
    profile: Profile
    recording: Recording | None = None
    played: Played | None = None


def profile_example(
    tree: Tree, example: Example, options: Options, chip: Chip, folder: Path, spans: int = 0
) -> Profiled:
    """The recording is made in `folder`. `spans` is how much of the timeline to keep."""
    taken = capture(tree, example, options, folder, Depth(checked_bytes=0 if options.arguments else _CHECKED_BYTES))
    if not (taken.recording and (runnable := taken.runnable)):
        return _without_time(example, chip, *taken.judgement)
    if all(core.is_idle for core in work_of_cores(taken.recording)) and taken.arguments:
        wanted = f"; give sizes above 0 after --: {' '.join(runnable.usage.names)}" * bool(runnable.usage.names)
        return _without_time(example, chip, "needs-input", f"does no work with {shlex.join(taken.arguments)}{wanted}")
    checker = Checker(example, options, taken)
    verdict = checker.check(tree)
    profile = Profile(example.name, verdict.verdict, verdict.detail, example.arch, chip.name, taken.arguments)
    profile.checked, profile.not_checked = verdict.checked, verdict.not_checked
    if verdict.verdict not in ("pass", "untried"):
        return Profiled(profile)
    if checker.is_small:  # then there is time for the launches after the first result, and for addresses that are data
        taken = runnable.capture(folder, Depth(values=True, to_the_end=True))
    if not (recording := taken.recording):
        return _without_time(example, chip, *taken.judgement)
    played = play(recording, chip, Wanted(spans, critical_path=True), options.limits)
    profile.counts, profile.estimate = count(recording, chip), estimate(recording, played, chip)
    profile.estimated_us, profile.busiest = profile.estimate.us, profile.estimate.pipes[0].pipe
    profile.partial = bool(profile.estimate.unknown)
    if (asked := options.cores or 0) not in (0, chip.cube_cores) and _most_blocks(recording) > asked:
        profile.not_checked.append(f"the time on {asked} cores: the program chooses its own number of blocks")
    profile.confirm = shlex.join(["msprof", "op", f"./{Path(runnable.name).name}", *taken.arguments])
    return Profiled(profile, recording, played)


def _most_blocks(recording: Recording) -> float:
    """In cube cores, each of which comes with two vector cores."""
    kinds = [Counter(core.kind for core in launch) for launch in recording.launches]
    return max(max(cores["cube"], cores["vector"] / 2) for cores in kinds)


def _without_time(example: Example, chip: Chip, verdict: Verdict, detail: str) -> Profiled:
    if example.archs and chip.arch not in example.archs:
        detail = f"it is written for {' and '.join(example.archs)}, and {chip.name} is {chip.arch}: {detail}"
    return Profiled(Profile(example.name, verdict, detail, example.arch, chip.name))


def for_chip(options: Options, chip: Chip) -> Options:
    """Tells the program of the chip's cores, if it has fewer than the model's."""
    return replace(
        options, cores=options.cores or (chip.cube_cores if chip.cube_cores != cube_cores(chip.arch) else None)
    )
