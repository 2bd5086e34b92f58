"""Ranks an example's candidates, and checks the best."""

import shlex
from dataclasses import dataclass, field
from pathlib import Path

from agent_tools.cpu_model.runner import Options
from agent_tools.kernels.tuning.candidates import SWIZZLES, Room, tile_choices
from agent_tools.kernels.tuning.knobs import Choice, Tile
from agent_tools.kernels.tuning.search import Search, Timed
from agent_tools.project.model import Example
from agent_tools.timing.capture import Capture
from agent_tools.timing.checking import Checker
from agent_tools.timing.chips import Accuracy, Chip
from agent_tools.timing.recording import SPACES, Pipe, Recording
from agent_tools.timing.wording import duration, error_of
from agent_tools.workspace.changes import Changes
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.reports import Report, Verdict
from agent_tools.workspace.text import counted
from agent_tools.workspace.tree import Tree

_SHOWN, _MOST_CHECKS = 8, 4
# A smaller gain is no reason to change a source.
_LEAST_GAIN = 0.01


@dataclass
class Candidate:
    l1: list[int]
    l0: list[int]
    swizzle: list[int] | None  # offset and direction
    estimated_us: float
    busiest: Pipe | None
    is_current: bool
    verdict: Verdict = "untried"  # of `run`
    detail: str = ""

    def text(self) -> str:
        notes = ["current"] * self.is_current + [f"{self.verdict}: {self.detail}"] * bool(self.detail)
        cells = [_listed(self.l1), _listed(self.l0), _listed(self.swizzle or []), self.busiest]
        return "{:>10}  {:15}{:15}{:9}{:9}{}".format(duration(self.estimated_us), *cells, "; ".join(notes)).rstrip()


@dataclass
class Tuned(Report):
    name: str
    chip: str
    verdict: Verdict
    detail: str
    results: list[Candidate] = field(default_factory=list)  # the best first; one that fails `run` is in `rejected`
    rejected: list[str] = field(default_factory=list)
    not_checked: list[str] = field(default_factory=list)
    diff: str = ""
    accuracy: Accuracy | None = None
    written: list[str] = field(default_factory=list)

    def text(self) -> str:
        head = f"{self.verdict:13}{self.name}  {self.detail}"
        notes = [f"not checked: {line}" for line in self.not_checked] + [f"Wrote {path}" for path in self.written]
        if "\N{REPLACEMENT CHARACTER}" in self.diff and not self.written:
            notes.append("The source is not UTF-8, so `git apply` cannot use the diff below. Run again with --write.")
        head = "\n".join([head, *notes])
        if not self.results or not self.accuracy:
            return head
        best_of_tiles = {str([one.l1, one.l0]): at for at, one in reversed(list(enumerate(self.results)))}
        first = sorted(best_of_tiles.values())[:_SHOWN]
        shown = [one.text() for at, one in enumerate(self.results) if at in first or one.is_current]
        tried = counted(len(self.results) + len(self.rejected), "candidate")
        rejected = f", and {len(self.rejected)} did not build or run, which --json lists" if self.rejected else ""
        columns = f"{'time':>10}  {'L1':15}{'L0':15}{'swizzle':9}busiest"
        lines = [head, f"\nEstimated for {self.chip}, not measured:", columns, *shown, f"Tried {tried}{rejected}."]
        # The last line of a diff may be one space, or end in CR.
        return "\n".join([*lines, error_of(self.accuracy), *["", self.diff.removesuffix("\n")] * bool(self.diff)])

    def ok(self) -> bool:
        return self.verdict == "pass"


def tune_example(
    tree: Tree, example: Example, options: Options, chip: Chip, folder: Path, most: int, write: bool
) -> Tuned:
    if example.obstacle:
        return Tuned(example.name, chip.name, *example.obstacle)
    search = Search(tree, example, options, chip, folder)
    taken = search.begin()
    if not taken.recording:
        return Tuned(example.name, chip.name, *taken.judgement)
    search.total = most
    timed = [search.timed(search.current, taken)]
    swizzles = [one for one in SWIZZLES if search.current.swizzle not in (None, one)][: most // 4]
    tiles = tile_choices(_problem(taken), options.cores or chip.cube_cores, _room(search.current, taken.recording))
    others = [one._replace(swizzle=search.current.swizzle) for one in tiles if one[:2] != search.current[:2]]
    timed += search.time(others[: most - 1 - len(swizzles)])
    best = _ranked(timed)[0].choice
    timed += search.time([best._replace(swizzle=one) for one in swizzles])
    rejected = [f"{_named(one.choice)}: {one.problem}" for one in timed if one.estimated_us is None]
    tuned = Tuned(example.name, chip.name, "fail", "", [], rejected, accuracy=chip.accuracy)
    _choose(tuned, search, _ranked(timed), taken, write)
    (own,) = search.example.executables
    untuned = [one.name for one in example.executables if one != own]
    tuned.not_checked += [f"the target {name}: only {own.name} was tuned" for name in untuned]
    return tuned


def _ranked(timed: list[Timed]) -> list[Timed]:
    """The first of `timed` is the current one. Among equals, the one that was tried first stays first."""
    times = {one.choice: one.estimated_us for one in timed if one.estimated_us is not None}
    return sorted((one for one in timed if one.choice in times), key=lambda one: times[one.choice])


def _choose(tuned: Tuned, search: Search, ranked: list[Timed], taken: Capture, write: bool) -> None:
    """Checks the best with `run`, then the next with other tiles, and at last the current one."""
    rows = {one.choice: _candidate(one, search.current) for one in ranked}
    checker = Checker(search.example, search.options, taken)
    now = rows[search.current].estimated_us
    better = [choice for choice, row in rows.items() if row.estimated_us < now * (1 - _LEAST_GAIN)]
    firsts = list({choice[:2]: choice for choice in reversed(better)}.values())
    for choice in [*sorted(firsts, key=better.index)[:_MOST_CHECKS], search.current]:
        text = search.changed(choice)
        result = checker.check(search.tree.with_files({search.path: text}))
        rows[choice].verdict, rows[choice].detail = tuned.verdict, tuned.detail = result.verdict, result.detail
        if result.verdict == "pass":
            changes = Changes(search.tree.root)
            changes.put(search.path, search.source.data, text)
            gain = f"about {now / rows[choice].estimated_us:.2f} times as fast with {_named(choice)}"
            tuned.detail = "no candidate that passes is clearly faster" if choice == search.current else gain
            tuned.detail += f" [{shlex.join(taken.arguments)}]"
            tuned.not_checked = result.not_checked
            tuned.results, tuned.diff = list(rows.values()), changes.apply(dry_run=not write)
            tuned.written = [search.path] * bool(write and tuned.diff)
            return
        tuned.rejected.append(f"{_named(choice)}: {result.detail}")
        rows = {other: row for other, row in rows.items() if other[:2] != choice[:2] or other == search.current}


def _candidate(timed: Timed, current: Choice) -> Candidate:
    l1, l0, swizzle = timed.choice
    return Candidate(
        [*l1], [*l0], swizzle and [*swizzle], timed.estimated_us or 0, timed.busiest, timed.choice == current
    )


def _problem(taken: Capture) -> Tile:
    sizes = dict(zip(taken.runnable.usage.axes if taken.runnable else (), taken.arguments, strict=False))
    if not all(sizes.get(axis, "").isdecimal() for axis in "mnk"):
        raise UserError("tune needs an example that takes one m, n and k as arguments; give them after --")
    return int(sizes["m"]), int(sizes["n"]), int(sizes["k"])


def _room(current: Choice, recording: Recording) -> Room:
    bits = max((form.src_bits for form in recording.forms if form.pipe == "mac" and form.operations), default=0)
    if not bits:
        raise UserError("tune needs a kernel that multiplies on the cube cores")
    used = max(core.used[SPACES.index("L0C")][1] for launch in recording.launches for core in launch)
    return Room.like(current, bits, dict(zip(SPACES, recording.capacities, strict=False)), used)


def _listed(numbers: list[int] | tuple[int, ...]) -> str:
    return ",".join(map(str, numbers))


def _named(choice: Choice) -> str:
    swizzle = f", swizzle {_listed(choice.swizzle)}" if choice.swizzle else ""
    return f"L1 {_listed(choice.l1)}, L0 {_listed(choice.l0)}{swizzle}"
