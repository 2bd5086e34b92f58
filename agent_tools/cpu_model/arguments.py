"""Puts a shape's sizes into an example's command line, within the limits that its README states."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

from agent_tools.cpu_model.shapes import Shape, Sizes, round_up

_AXES = {
    "m": r"m(_?list)?",
    "n": r"n(_?list)?",
    "k": r"k(_?list)?",
    "count": r"(problem|group|batch)(_?count|_?cnt|_?num)?",
    "queries": r"q_?seq_?len",
    "keys": r"kv_?seq_?len",
    "heads": r"(num|q)_?heads",
    "kv_heads": r"(num_?)?kv_?heads",
}
_LETTER = r"(?<![\w:])[mnk](?![\w:])"
# One or more sizes, a few words, and what the README asks of them.
_SUBJECT = rf"(?P<axes>{_LETTER}(?:(?:,|、|和|与|and| )+{_LETTER})*)[^,，。;；|\n\d]{{0,30}}?"
_MULTIPLE = r"偶数|\beven\b|(?:整除|multiples? of|divisible by|aligned to) ?(\d+)|(\d+) ?(?:的整?数?倍|对齐|整除)"
_AT_MOST = r"(?:不[应能得可]?(?:超过|大于)|(?:not|n't) exceed|at most|<=|≤) ?(\d+)"
_ONE_OF = r"\{(\d+(?:[,，] ?\d+)*)\}"


@dataclass(frozen=True)
class Usage:
    """What an example's command line takes."""

    names: Sequence[str]  # of the required arguments
    documented: Sequence[str] | None
    readme: str = ""

    @property
    def axes(self) -> list[str | None]:
        """The size that each argument gives. A count alone is left as it is, since lists may go with it."""
        axes = [
            next((axis for axis, rule in _AXES.items() if re.fullmatch(rule, name, re.I)), None) for name in self.names
        ]
        # A later count, such as the batch of a routed result, is no number of groups.
        axes = [None if axis == "count" and "count" in axes[:at] else axis for at, axis in enumerate(axes)]
        if "m" in axes:
            return axes
        return ["sequences" if axis == "count" else axis for axis in axes] if "queries" in axes else [None] * len(axes)

    def own_arguments(self) -> list[list[str]]:
        """The README's, if it has any or none are needed."""
        return [list(self.documented or ())] if self.documented is not None or not self.names else []

    def choices(self, shape: Shape) -> list[list[str]]:
        """The argument lists to try, until the example takes one."""
        choices = list(shape.choices(in_groups="count" in self.axes))
        lines = map(self._arguments, [*choices, self._tied(shape.sizes)])
        return [list(line) for line in dict.fromkeys(lines) if line]

    def is_exactly(self, shape: Shape, arguments: Sequence[str]) -> bool:
        given = zip(self.axes, arguments, strict=False)
        return all(word.split(",")[0] == str(shape.sizes[axis]) for axis, word in given if axis and axis in shape.sizes)

    def _tied(self, sizes: Sizes) -> Sizes:
        """Sizes that are equal in the README stay equal, as for a square matrix."""
        pairs = zip(self.axes, self.documented or (), strict=False)
        given = {axis: word for axis, word in pairs if axis and axis in sizes}
        equals = {axis: [other for other in given if given[other] == word] for axis, word in given.items()}
        return {**sizes, **{axis: min(sizes[other] for other in others) for axis, others in equals.items()}}

    def _arguments(self, sizes: Sizes) -> tuple[str, ...] | None:
        documented = list(self.documented or ())
        arguments = []
        for index, (name, axis) in enumerate(zip(self.names, self.axes, strict=True)):
            given = documented[index] if index < len(documented) else None
            # A size of 1 in the README marks a kernel for vectors.
            if axis is not None and axis in sizes and (given != "1" or axis not in ("m", "n", "k")):
                size = _within_limits(self.readme, axis, sizes[axis])
                given = ",".join([str(size)] * (sizes["count"] if name.lower().endswith("list") else 1))
            if given is None:
                return None
            arguments.append(given)
        return (*arguments, *documented[len(self.names) :])


def _within_limits(readme: str, axis: str, size: int) -> int:
    def stated(limit: str) -> list[str]:
        found = re.finditer(f"{_SUBJECT}(?:{limit})", readme.replace("`", ""), re.ASCII | re.IGNORECASE)
        on_axis = (match for match in found if axis in re.findall(_LETTER, match["axes"].lower(), re.ASCII))
        return [next(filter(None, match.groups()[1:]), "2") for match in on_axis]

    for values in stated(_ONE_OF):
        return min(map(int, re.findall(r"\d+", values)), key=lambda value: abs(value - size))
    unit = math.lcm(*map(int, stated(_MULTIPLE))) or 1
    largest = (max(unit, int(most) // unit * unit) for most in stated(_AT_MOST))
    return min([round_up(size, unit), *largest])
