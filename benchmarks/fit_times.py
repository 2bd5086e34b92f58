"""Fits the figures of timing/fitted.yaml to times measured on devices, and says how well the fit predicts.

Usage: python -m benchmarks.fit_times MEASURED.yaml RECORDINGS ARCH [--write]

MEASURED is a list of points, each with `example`, `arch`, `chip`, `us`, `busiest`, `group` and `what`. The points of
one group do the same job on the same chip. RECORDINGS/<index of the point>/recording.pickle holds the `Recording`
that `timing.capture.capture` made of it. The error is measured with each example left out of the fit that predicts it.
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
    "miss_request": (4, 0.6),
    "shared_line": (0.15, 0.8),
    "write_request": (6, 0.5),
    "hbm_share": (0.85, 0.12),
    "write_back": (1.3, 0.3),
    "l2_share": (1.0, 0.15),
    "l2_usable": (0.9, 0.1),
    "vector_start": (10, 0.5),
    "mmad_start": (10, 0.5),
}
_AT_MOST_ONE = ("l2_usable",)
_SPREAD = np.array([spread for _, spread in GUESSES.values()])
_USUAL_ERROR, _STEP, _ROUNDS, _ROUNDS_FOR_A_FOLD = 0.08, 0.3, 3, 2
# While fitting, a longer recording is played only this far, and its time is scaled.
_INSTRUCTIONS = 300_000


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
    scale: float = 1

    def __post_init__(self) -> None:
        issued = self.recording.times_issued()
        transfers = sum(times for form, times in zip(self.recording.forms, issued, strict=True) if form.reaches_gm)
        self.short = Wanted(
            transfers=transfers * _INSTRUCTIONS // sum(issued) if sum(issued) > 2 * _INSTRUCTIONS else 0
        )

    def predict(self, place: Vector) -> tuple[float, str]:
        chip = replace(self.chip, figures=figures_at(place))
        played = play(self.recording, chip, Wanted())
        return played.ends[-1] / chip.mhz, pipe_uses(played, chip)[0].pipe

    def error(self, place: Vector) -> float:
        played = play(self.recording, replace(self.chip, figures=figures_at(place)), self.short)
        return float(np.log(played.ends[-1] / self.chip.mhz * self.scale / self.measured["us"]))

    def rescale(self, place: Vector) -> None:
        if self.short.transfers:
            self.scale *= self.predict(place)[0] / self.measured["us"] / np.exp(self.error(place))


def errors_at(points: Sequence[Point], place: Vector) -> Vector:
    return np.array([point.error(place) for point in points])


def improved(place: Vector, errors: Vector, slopes: Vector) -> Vector:
    """One step of least squares, in which a point that the model cannot explain counts for little."""
    step = np.zeros_like(place)
    for _ in range(20):
        weights = 1 / (_USUAL_ERROR**2 + (errors + slopes @ step) ** 2)
        step = -np.linalg.solve(slopes.T * weights @ slopes + np.eye(len(place)), slopes.T * weights @ errors + place)
    return place + step


def fit(points: Sequence[Point]) -> tuple[Vector, Vector]:
    place: Vector = np.zeros(len(GUESSES))
    for _ in range(_ROUNDS):
        for point in points:
            point.rescale(place)
        errors = errors_at(points, place)
        slopes = np.array([errors_at(points, place + _STEP * way) - errors for way in np.eye(len(place))]).T / _STEP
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
    place, slopes = fit(points)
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
