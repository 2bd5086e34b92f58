"""Says where a result's wrong numbers are, and which core and line wrote them."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from agent_tools.cpu_model.process import Outcome
from agent_tools.cpu_model.verdict import Record, records

_CELLS, _ROWS, _SHOWN = 64, 8, 4
_NEVER_WRITTEN, _BY_THE_HOST = 0, 1
# The example's own tolerance is inside its script, so a difference counts here only if rounding cannot explain it.
_TOLERANCES = {"float16": 2e-2, "bfloat16": 5e-2, "float32": 1e-3}
_NUMPY_NAMES = {"half": "float16", "float": "float32"}
_DIFFERING = re.compile(r"(\d+) of (\d+) b?float\d+ elements differ")
_FEW = 0.05
_LEGEND = "`.` right, `x` some wrong, `X` all wrong, `-` never written"


class Results:
    """A folder in which the model leaves each result that the program copies to the host."""

    def __init__(self, scratch: Path) -> None:
        self.folder = scratch / ".results"
        self.folder.mkdir()
        self.settings = {"CPU_MODEL_RESULTS": str(self.folder)}

    def mapped(self, outcome: Outcome, data: Path | None = None) -> Outcome:
        """The expected results may be files in the folder `data`."""
        if not find_spec("numpy") or not any(self.folder.iterdir()):
            return outcome
        writers = {int(record.message.split()[0]): record for record in records(outcome, "writer")}
        expected = _expected_files(data) if data else {}
        lines = (line for path in sorted(self.folder.glob("*.result")) for line in _describe(path, writers, expected))
        return replace(outcome, wrong=tuple(lines))

    def doubts(self, outcome: Outcome, data: Path) -> tuple[str, ...]:
        """For a comparison that agreed: it may look at a part of the result only, or allow any error."""
        results = [path.read_bytes()[: path.stat().st_size // 3] for path in self.folder.glob("*.result")]
        expected = _expected_files(data).values()
        alike = {len(result) for result in results} & {path.stat().st_size for path in expected}
        if not alike or any(path.stat().st_size in alike and path.read_bytes() in results for path in expected):
            return ()
        counts = [found for line in self.mapped(outcome, data).wrong if (found := _DIFFERING.match(line))]
        # With several results of one size, the file may be another one's.
        if len(counts) < sum(len(result) in alike for result in results):
            return ()
        least = min(counts, key=lambda found: int(found[1]) / int(found[2]))
        # What was never written, or is NaN, may be padding, and has checks of its own.
        is_many = int(least[1]) > _FEW * int(least[2]) and not re.search("never written|is nan", least.string)
        return (f"its comparison agrees, but {least.string}; does it check them all, and closely?",) if is_many else ()


def _expected_files(data: Path) -> dict[str, Path]:
    files = (path for name in ("*golden*.bin", "*expect*.bin") for path in data.rglob(name))
    return {os.path.relpath(path, data): path for path in sorted(files)}


def _describe(path: Path, writers: Mapping[int, Record], expected: Mapping[str, Path]) -> Iterator[str]:
    import numpy as np

    data = path.read_bytes()
    size = len(data) // 3
    marks = np.frombuffer(data, np.uint16, offset=size)
    if told := next(path.parent.glob(f"{path.stem}.wrong*"), None):
        marks = marks[:: int(told.suffix.removeprefix(".wrong"))]
        wrong = np.isin(np.arange(len(marks)), np.fromfile(told, np.uint64))
        yield f"{wrong.sum()} of {len(wrong)} elements are wrong"
    elif files := {name: file for name, file in expected.items() if file.stat().st_size == size}:
        dtype = _element_type(writers.get(int(marks.max())), size)
        result, marks = np.frombuffer(data, dtype, size // dtype.itemsize), marks[:: dtype.itemsize]
        goldens = {name: np.fromfile(file, dtype) for name, file in files.items()}
        name = min(goldens, key=lambda name: _differs(result, goldens[name]).sum())
        if not (wrong := _differs(result, goldens[name])).any():
            return
        first = wrong.argmax()
        found = "was never written" if marks[first] == _NEVER_WRITTEN else f"is {float(result[first]):g}"
        yield (
            f"{wrong.sum()} of {len(wrong)} {dtype.name} elements differ from {name}; "
            f"element {first} {found}, and should be {float(goldens[name][first]):g}"
        )
    else:
        return
    yield from _places(wrong)
    yield from _picture(wrong, marks)
    yield from _authors(Counter(marks[wrong].tolist()), writers)


def _element_type(writer: Record | None, size: int) -> Any:
    import numpy as np

    name = writer.message.split()[1].removesuffix("_t") if writer else "uint8"
    if name == "bfloat16" and find_spec("ml_dtypes"):
        __import__("ml_dtypes")  # it teaches NumPy the name
    dtype = np.dtype(np.sctypeDict.get(_NUMPY_NAMES.get(name, name), np.uint8))
    return dtype if size % dtype.itemsize == 0 else np.dtype(np.uint8)


def _differs(result: Any, golden: Any) -> Any:
    import numpy as np

    if not (tolerance := _TOLERANCES.get(result.dtype.name)):
        return result != golden
    with np.errstate(all="ignore"):
        result, golden = result.astype(np.float32), golden.astype(np.float32)
        usual = np.nan_to_num(np.median(np.abs(golden)), posinf=0)
        return ~np.isclose(result, golden, tolerance, tolerance * usual, equal_nan=True)


def _places(wrong: Any) -> Iterator[str]:
    import numpy as np

    starts, ends = np.flatnonzero(np.diff(wrong, prepend=False, append=False)).reshape(-1, 2).T
    spans = [
        f"{start}..{end - 1}" if end - start > 1 else str(start)
        for start, end in zip(starts[:_SHOWN], ends, strict=False)
    ]
    # A few wrong elements come out right by chance, so the usual distance says more than an exact one would.
    period = np.bincount(np.diff(starts)).argmax() if len(starts) > 2 else 1
    columns = np.unique(np.flatnonzero(wrong) % period)
    if len(columns) < period and columns[-1] - columns[0] + 1 == len(columns):
        yield f"only at {columns[0]}..{columns[-1]} of every {period} elements, from element {starts[0]} on"
    else:
        yield f"at {', '.join(spans)}" + (f" and {len(starts) - _SHOWN} more places" if len(starts) > _SHOWN else "")


def _picture(wrong: Any, marks: Any) -> Iterator[str]:
    def cell(start: int) -> str:
        part = wrong[start : start + step]
        if not part.any():
            return "."
        return "-" if not marks[start : start + step][part].any() else "X" if part.all() else "x"

    step = 1 << ((len(wrong) - 1) // (_CELLS * _ROWS)).bit_length()
    for row in range(0, len(wrong), _CELLS * step):
        yield f"{row:>9} {''.join(map(cell, range(row, min(len(wrong), row + _CELLS * step), step)))}"
    yield f"each sign is {step} of them: {_LEGEND}" if step > 1 else _LEGEND


def _authors(counts: Mapping[int, int], writers: Mapping[int, Record]) -> Iterator[str]:
    totals: Counter[str] = Counter()
    cores: dict[str, dict[str, None]] = {}
    for mark, count in sorted(counts.items()):
        if writer := writers.get(mark):
            who = f"were written by {writer.name} at {writer.path.removeprefix('./')}:{writer.line}"
            cores.setdefault(who, {})[writer.core] = None
        else:
            who = "are as the host wrote them" if mark == _BY_THE_HOST else "were never written"
        totals[who] += count
    for who, count in totals.most_common(_SHOWN):
        names = list(cores.get(who, ()))
        more = f" and {len(names) - _SHOWN} more" if len(names) > _SHOWN else ""
        yield f"{count} {who}" + (f", on {', '.join(names[:_SHOWN])}{more}" if names else "")
