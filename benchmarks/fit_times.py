"""Fits the figures of timing/fitted.yaml to times measured on devices, and says how well the fit predicts.

Usage: python -m benchmarks.fit_times MEASURED.yaml RECORDINGS ARCH [--refine] [--write]

MEASURED is a list of points, each with `example`, `arch`, `chip`, `us`, `busiest`, `group` and `what`. The points of
one group do the same job on the same chip. RECORDINGS/<index of the point>/recording.pickle holds the `Recording`
that `timing.capture.capture` made of it. The error is measured with each example left out of the fit that predicts it.
With --refine the search takes one step from the stored figures, which is enough after a small change of the model.
"""

import pickle
import sys
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray

from agent_tools.timing.chips import FITTED, Accuracy, Chip, Figures, chip_named, chips
from agent_tools.timing.estimate import pipe_uses
from agent_tools.timing.playing import Wanted, play
from agent_tools.timing.recording import Recording

Vector = NDArray[np.floating[Any]]

# A first guess at each figure, and how far from it the truth may well be, as the logarithm of a factor.
GUESSES = {
    "launch_us": (2.0, 0.4),
    "core_start_us": (0.1, 0.6),
    "issue": (12, 0.6),
    "sync_issue": (4, 0.6),
    "event_latency": (20, 0.6),
    "flag_latency": (500, 0.6),
    "transfer_start": (20, 0.6),
    "l2_latency": (200, 0.5),
    "hbm_latency": (200, 0.5),
    "cube_request": (4.5, 0.5),
    "vector_request": (4.5, 0.5),
    "in_flight": (64, 0.7),
    "shared_line": (0.15, 0.8),
    "write_request": (6, 0.5),
    "hbm_share": (0.85, 0.12),
    "write_back": (1.3, 0.3),
    "l2_share": (1.0, 0.15),
    "l2_usable": (0.9, 0.1),
    "vector_start": (10, 0.5),
}
_AT_MOST_ONE = ("l2_usable",)
_SPREAD = np.array([spread for _, spread in GUESSES.values()])
_USUAL_ERROR, _STEP, _ROUNDS, _ROUNDS_FOR_A_FOLD = 0.08, 0.3, 3, 2
# While fitting, a longer recording is played only this far, and its time is scaled.
_INSTRUCTIONS = 150_000


def figures_at(place: Vector) -> Figures:
    """`place` is the distance from each guess, in its spreads."""
    values = {
        name: guess * np.exp(at * spread) for (name, (guess, spread)), at in zip(GUESSES.items(), place, strict=True)
    }
    return Figures(**{name: float(f"{min(v, 1) if name in _AT_MOST_ONE else v:.3g}") for name, v in values.items()})


@dataclass
class Point:
    measured: dict[str, Any]
    recording: Recording
    chip: Chip

    def __post_init__(self) -> None:
        self.offsets: Vector = np.zeros(2)
        issued = self.recording.times_issued()
        transfers = sum(times for form, times in zip(self.recording.forms, issued, strict=True) if form.reaches_gm)
        self.short = Wanted(
            transfers=transfers * _INSTRUCTIONS // sum(issued) if sum(issued) > 2 * _INSTRUCTIONS else 0
        )

    def predict(self, place: Vector) -> tuple[float, str]:
        chip = replace(self.chip, figures=figures_at(place))
        played = play(self.recording, chip, Wanted())
        return played.ends[-1] / chip.mhz, pipe_uses(played, chip)[0].pipe

    def errors(self, place: Vector, wanted: Wanted) -> Vector:
        """As logarithms: the error of the time, and how far the pipe that was busiest is behind any other."""
        played = play(self.recording, replace(self.chip, figures=figures_at(place)), wanted)
        uses, busiest = pipe_uses(played, self.chip), self.measured["busiest"]
        own, other = (
            max([1e-3, *(u.busy_us for u in uses if (u.pipe == busiest) == is_it)]) for is_it in (True, False)
        )
        return np.log([played.ends[-1] / self.chip.mhz / self.measured["us"], other / own if busiest else 1e-3])

    def rescale(self, place: Vector) -> None:
        if self.short.transfers:
            self.offsets = self.errors(place, Wanted()) - self.errors(place, self.short)


def errors_at(points: Sequence[Point], place: Vector) -> Vector:
    return np.array([point.errors(place, point.short) + point.offsets for point in points])


def improved(place: Vector, errors: Vector, slopes: Vector) -> Vector:
    """One step of least squares, in which a point that the model cannot explain counts for little.

    The busiest pipe is only a bound: it counts until that pipe leads by the usual error. Without it, a kernel that
    the cube limits would say nothing about how fast its loads are.
    """
    is_bound = np.tile([False, True], len(errors))
    errors, slopes = errors.ravel() + is_bound * _USUAL_ERROR, slopes.reshape(-1, len(place))
    step = np.zeros_like(place)
    for _ in range(20):
        expected = errors + slopes @ step
        weights = (~is_bound | (expected > 0)) / (_USUAL_ERROR**2 + expected**2)
        step = -np.linalg.solve(slopes.T * weights @ slopes + np.eye(len(place)), slopes.T * weights @ errors + place)
    return place + step


def place_of(figures: Figures) -> Vector:
    return np.array([np.log(getattr(figures, name) / guess) / spread for name, (guess, spread) in GUESSES.items()])


def fit(points: Sequence[Point], place: Vector, rounds: int) -> tuple[Vector, Vector]:
    for _ in range(rounds):
        for point in points:
            point.rescale(place)
        errors = errors_at(points, place)
        changes = [errors_at(points, place + _STEP * way) - errors for way in np.eye(len(place))]
        slopes = np.stack(changes, axis=-1) / _STEP
        place = improved(place, errors, slopes)
    return place, slopes


def left_out(points: Sequence[Point], place: Vector, slopes: Vector) -> list[tuple[float, str]]:
    """The slopes say nothing of the measured times, so the folds share them."""
    predictions: dict[int, tuple[float, str]] = {}
    errors = errors_at(points, place)
    for example in dict.fromkeys(point.measured["example"] for point in points):
        kept = [at for at, point in enumerate(points) if point.measured["example"] != example]
        own = improved(place, errors[kept], slopes[kept])
        for _ in range(_ROUNDS_FOR_A_FOLD - 1):
            own = improved(own, errors_at([points[at] for at in kept], own), slopes[kept])
        predictions |= {at: point.predict(own) for at, point in enumerate(points) if at not in kept}
    return [predictions[at] for at in range(len(points))]


def report(points: Sequence[Point], predictions: Sequence[tuple[float, str]]) -> Accuracy:
    rows = [(point.measured, *predicted) for point, predicted in zip(points, predictions, strict=True)]
    for row, us, pipe in rows:
        name = f"{Path(row['example']).name} {' '.join(row['args'])}: {row['what']}"
        print(f"{us / row['us'] - 1:+5.0%} {us:11.1f} {row['us']:11.1f} {pipe:8}{row['busiest'] or '':7}{name[:100]}")
    pairs = [
        (one[1] < other[1]) == (one[0]["us"] < other[0]["us"]) and one[1] != other[1]
        for one, other in combinations(rows, 2)
        if one[0]["group"] == other[0]["group"] and abs(np.log(one[0]["us"] / other[0]["us"])) > np.log(1.1)
    ]
    pipes = [pipe == row["busiest"] for row, _, pipe in rows if row["busiest"]]
    errors = [abs(us / row["us"] - 1) for row, us, _ in rows]
    print(f"pairs in order: {sum(pairs)} of {len(pairs)}; busiest pipe: {sum(pipes)} of {len(pipes)}")
    return Accuracy(
        len(rows), len({row["example"] for row, *_ in rows}), round(median(errors), 3), round(max(errors), 3)
    )


def read_points(measured: Path, recordings: Path, arch: str) -> list[Point]:
    points = []
    for index, row in enumerate(yaml.safe_load(measured.read_bytes())):
        if str(row["arch"]) == arch and (path := recordings / str(index) / "recording.pickle").exists():
            # Where only the number of cores is known, the first chip that has so many stands in.
            chip = chip_named(row["chip"]) if row["chip"] else next(c for c in chips() if c.cube_cores == row["cores"])
            points.append(Point(row, pickle.loads(path.read_bytes()), chip))
    return points


def main(measured: str, recordings: str, arch: str, *options: str) -> None:
    points = read_points(Path(measured), Path(recordings), arch)
    start = (place_of(points[0].chip.figures), 1) if "--refine" in options else (np.zeros(len(GUESSES)), _ROUNDS)
    place, slopes = fit(points, *start)
    accuracy = report(points, left_out(points, place, slopes))
    print(accuracy, figures_at(place), sep="\n")
    if "--write" in options:
        table = {
            **yaml.safe_load(FITTED.read_bytes()),
            arch: {"figures": asdict(figures_at(place)), "accuracy": asdict(accuracy)},
        }
        head = "# Written by benchmarks/fit_times.py. `Figures` in chips.py says what each one is.\n"
        FITTED.write_text(head + yaml.safe_dump(table, sort_keys=False), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
