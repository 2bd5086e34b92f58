"""The shapes of an example's buffers. A buffer stays flat unless a layout or the data script bears its shape out.

The order of the factors in a length proves nothing: `k * n * count` may well be `count` matrices.
"""

from __future__ import annotations

import json
import math
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from agent_tools.cpp.lists import arguments_of
from agent_tools.operators.reading.flow import NAME
from agent_tools.operators.recorded.buffers import Buffer, bare_name, spelled_out
from agent_tools.operators.recorded.effects import Effects

# Runs ahead of a data script, and notes the shape and type of each array that the script writes.
NOTE_ARRAYS = """
import ast, json, os, runpy, zlib
def _noted(array):
    if hasattr(array, "shape") and "CATLASS_RECORD" in os.environ:
        with open(os.environ["CATLASS_RECORD"] + "/arrays", "a") as file:
            print(json.dumps([array.shape, str(array.dtype), zlib.crc32(array.tobytes())]), file=file)
    return array
def _compile(source, *more):
    tree = ast.parse(source)
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Attribute) and node.attr in ("tofile", "tobytes"):
            node.value = ast.Call(ast.Name("_noted", ast.Load()), [node.value], [])
    return compile(ast.fix_missing_locations(tree), *more)
runpy.compile, __import__("builtins")._noted = _compile, _noted
"""
_STEMS = ("tagPrologue", "layoutPrologue", "tag", "layout")
# The arguments of these layouts are the sizes as they are stored, such as NC1HWC0.
_PLAIN = re.compile(r"RowMajor|ColumnMajor|[A-Z][A-Z1]+0")


class Array(NamedTuple):
    shape: list[int]
    dtype: str
    checksum: int


def script_arrays(folder: Path, key: str = "") -> list[Array]:
    """What the data script of one run wrote. With `key`, only the arrays that have the bytes of that buffer."""
    notes = (folder / "arrays").read_text().splitlines() if (folder / "arrays").exists() else []
    checksum = zlib.crc32((folder / key).read_bytes()) if key and notes else None
    return [array for array in (Array(*json.loads(note)) for note in notes) if checksum in (None, array.checksum)]


@dataclass
class Shaper:
    effects: Effects
    buffer: Buffer

    @cached_property
    def layout(self) -> tuple[str, list[str]]:
        """The layout that the example names after the buffer, and its sizes. `?` is one that is not known here."""
        program, last = self.effects.program, self.effects.launches[-1]
        for stem in _STEMS:
            declared = program.local(stem + bare_name(self.buffer.variable[1]), last)
            if declared and declared.value:
                value = declared.value.text
                tag = re.search(r"\btla::MakeLayout<.*, ?([\w:]+)>|([\w:]+)::(?:template )?MakeLayout<", value)
                written = program.aliases.expand((tag[1] or tag[2]) if tag else declared.type, declared.span.start)
                name = re.fullmatch(r"(?:\w+::)*layout::(\w+)", written)
                sizes = arguments_of(f"({value[1:-1]})" if value[0] in "({" else value) if name else []
                return name[1] if name else "?", sizes
        return "", []

    @cached_property
    def factors(self) -> list[str]:
        first = self.buffer.transfers[0]
        length = spelled_out(self.effects, first.size, first.statement)
        return [part for part in _factors(length) if self._is_number(part)]

    @cached_property
    def sizes(self) -> list[str]:
        """The expressions whose values a run saves, and from which the shape is chosen."""
        return list(dict.fromkeys(filter(self._is_number, [*self.layout[1], *self.factors])))

    def axes(self, folders: Sequence[Path], element_bytes: int) -> list[int]:
        """Places in `sizes`; none for a flat buffer."""
        if self.buffer.role == "host" or not self.sizes:
            return []
        values = [list(map(int, (folder / f"{self.buffer.key}.sizes").read_text().split())) for folder in folders]
        counts = [(folder / self.buffer.key).stat().st_size // element_bytes for folder in folders]
        for axes in self._by_layout() if self.layout[0] else self._by_script(folders, values, counts):
            fits = (math.prod(row[axis] for axis in axes) == count for row, count in zip(values, counts, strict=True))
            if len(axes) > 1 and all(fits):
                return axes
        return []

    def _by_layout(self) -> list[list[int]]:
        name, sizes = self.layout
        is_turned_result = name == "ColumnMajor" and self.buffer.role == "output"
        if not _PLAIN.fullmatch(name) or is_turned_result or not set(sizes) <= set(self.sizes):
            return []
        # One more factor counts the matrices. It comes first even if it was 1 in every run.
        more = [factor for factor in self.factors if factor not in sizes]
        choices = [[*more, *sizes]] if len(more) == 1 and len(sizes) == 2 else []
        return [[self.sizes.index(size) for size in choice] for choice in (*choices, sizes)]

    def _by_script(self, folders: Sequence[Path], values: list[list[int]], counts: list[int]) -> list[list[int]]:
        shapes = [self._script_shape(folder, count) for folder, count in zip(folders, counts, strict=True)]
        if len({len(shape) for shape in shapes}) != 1:
            return []
        unused, axes = [self.sizes.index(factor) for factor in self.factors], []
        for wanted in zip(*shapes, strict=True):
            same = [axis for axis in unused if tuple(row[axis] for row in values) == wanted]
            if not same:
                return []
            unused.remove(same[0])
            axes.append(same[0])
        return [] if unused else [axes]

    def _script_shape(self, folder: Path, count: int) -> tuple[int, ...]:
        """An input is the array with its bytes. A result is like the arrays of its length that are no input."""
        arrays = script_arrays(folder, self.buffer.key)
        if self.buffer.role == "output":
            inputs = [array for path in folder.glob("*.in") for array in script_arrays(folder, path.name)]
            arrays = [array for array in script_arrays(folder) if array not in inputs]
        shapes = {tuple(array.shape) for array in arrays if math.prod(array.shape) == count}
        return shapes.pop() if len(shapes) == 1 else ()

    def _is_number(self, expression: str) -> bool:
        """Whether it is arithmetic on whole-number variables that are known wherever the buffer is named."""
        places = [*self.buffer.allocations, *(one.statement for one in self.buffer.transfers)]
        program = self.effects.program
        return bool(re.fullmatch(r"[\w ()*/+-]+", expression)) and all(
            re.search(r"\b(?:u?int(?:\d+_t)?|size_t|unsigned|long)$", program.type_of(name, place))
            for name in NAME.findall(expression)
            for place in places
        )


def _factors(product: str) -> list[str]:
    parts, depth = [""], 0
    for letter in product:
        depth += (letter == "(") - (letter == ")")
        if depth == 0 and letter in "+-/":
            return [product.strip()]
        if depth == 0 and letter == "*":
            parts.append("")
        else:
            parts[-1] += letter
    factors = []
    for part in map(str.strip, parts):
        is_wrapped = part.startswith("(") and part.endswith(")") and len(parts) + len(_factors(part[1:-1])) > 2
        inner = _factors(part[1:-1]) if is_wrapped else []
        factors += inner if len(inner) > 1 else [part]
    return factors
