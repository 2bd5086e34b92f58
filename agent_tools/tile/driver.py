"""Builds one program that holds many calls, and makes them with the numbers and data that it is sent."""

from __future__ import annotations

import signal
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple, cast

import numpy as np

from agent_tools.cpp.architectures import Arch
from agent_tools.cpp.model import Declaration
from agent_tools.cpu_model.absent import blamed
from agent_tools.cpu_model.build import build
from agent_tools.cpu_model.diagnostics import explain
from agent_tools.cpu_model.process import Limits, execute
from agent_tools.cpu_model.toolchain import INCLUDE
from agent_tools.project.model import KernelType, Program
from agent_tools.tile import calls, tags
from agent_tools.tile.branches import Branch, marks
from agent_tools.tile.catalog import Catalog
from agent_tools.tile.components import Component
from agent_tools.tile.isolation import build_what_can_be, numbered
from agent_tools.tile.traces import Trace
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.tree import Tree

TEMPLATES = Path(__file__).with_name("templates")
_SOURCE, _HEADER = "tile-check/calls.cpp", "tile-check/driver.h"
_CASTS = {calls.U32: "uint32_t(numbers_[{}])", calls.I64: "int64_t(numbers_[{}])", calls.FLAG: "bool(numbers_[{}])"}
_MODES = ("", "the atomic mode", "the counter mode of the mask")


@dataclass(frozen=True)
class Routine:
    """The C++ of a call. It is sent an address for each memory, then a number for each mark in its text."""

    component: Component
    worker: Component
    overload: Declaration = field(hash=False)
    arch: str
    aliases: str
    memories: tuple[calls.Memory, ...]
    text: str


class Request(NamedTuple):
    """Its data comes either from the tables of tags, as it is read, or from `loads`."""

    routine: Routine
    numbers: list[int]
    tables: tuple[int, int] = (-1, -1)  # for all but L0C, and for L0C
    shift: int = 0
    loads: Sequence[tuple[int, bytes]] = ()


class Driver:
    """Routines that do not compile are left out, each with its reason in `unbuilt`."""

    def __init__(self, catalog: Catalog, routines: list[Routine], scratch: Path, core: KernelType = "cube") -> None:
        self.branches: list[Branch] = []
        self.marks_of: dict[tuple[str, int], range] = {}
        self._scratch, self._catalog, self._core = scratch, catalog, core
        self._places: dict[Routine, tuple[Path, int]] = {}
        self._overlay = {_HEADER: (TEMPLATES / "driver.h").read_bytes(), **self._marked_headers(routines)}
        errors = build_what_can_be(routines, lambda routine: routine.component.symbol.include, self._build)
        places = catalog.checkout.tree, catalog.checkout.header_dirs
        self.unbuilt = {routine: blamed(explain(log, str(INCLUDE)), *places) for routine, log in errors.items()}
        sizes = _words(len(tags.TABLES), tags.TABLE_BYTES)
        (scratch / "tables").write_bytes(b"".join([sizes, *map(tags.table_bytes, tags.TABLES)]))

    def run(self, requests: Sequence[Request]) -> list[Trace]:
        """One trace for each, but none after a call that ends the program. All are of one header."""
        if not requests:
            return []
        with (self._scratch / "requests").open("wb") as file:
            for routine, numbers, tables, shift, loads in requests:
                file.write(_words(self._places[routine][1], *tables, shift, len(numbers), len(loads), *numbers))
                file.writelines(_words(address, len(data)) + data for address, data in loads)
        replies = self._scratch / "replies"
        replies.write_bytes(b"")
        program = self._places[requests[0].routine][0]
        outcome = execute([program, "tables", "requests", "replies"], self._scratch, Limits(seconds=120))
        traces = list(_traces(replies.read_bytes()))
        if len(traces) < len(requests):
            endless = outcome.timed_out or outcome.status == -signal.SIGVTALRM
            said = outcome.stderr.strip().rpartition("\n")[2] or f"status {outcome.status}"
            traces.append(Trace("never ends" if endless else f"crashes ({said})", ended_program=True))
        return traces

    def _marked_headers(self, routines: list[Routine]) -> dict[str, bytes]:
        edits: dict[str, list[Edit]] = defaultdict(list)
        for routine in routines:
            worker, first = routine.worker, len(self.branches)
            if (key := (worker.path, routine.overload.line)) not in self.marks_of:
                edits[worker.path] += marks(worker.path, worker.source, routine.overload, self.branches)
                self.marks_of[key] = range(first, len(self.branches))
        return {path: splice(self._catalog.read(path).data, found) for path, found in edits.items()}

    def _build(self, routines: list[Routine]) -> None:
        includes = self._catalog.includes([routine.component for routine in routines])
        head = "".join(f'#include "{name}"\n' for name in ("driver.h", *includes))
        if any(not routine.component.declaration.scope.startswith("Catlass") for routine in routines):
            # Libraries that stand on CATLASS count on some earlier header to say this.
            head = f"namespace Catlass {{}} using namespace Catlass;\n{head}"
        table = ", ".join(f"Catlass::call{number}" for number in range(len(routines)))
        main = f"tile_check::Call all[] = {{{table}}}; int main(int, char** v) {{ return tile_check::serve(v, all); }}"
        source = head + numbered(map(_function, count(), routines)) + main
        tree = Tree(self._catalog.repo.root, {**self._overlay, _SOURCE: source.encode()})
        arch, folders = cast(Arch, routines[0].arch), self._catalog.checkout.header_dirs
        built = build(tree, Program((_SOURCE,), arch, self._core, folders, flags=("-ferror-limit=0",)))
        self._places.update({routine: (built.path, number) for number, routine in enumerate(routines)})


def _words(*numbers: int) -> bytes:
    return np.array(numbers, "<i8").tobytes()


def _function(number: int, routine: Routine) -> str:
    lines = [f"using namespace {routine.component.declaration.scope or 'Catlass'};", routine.aliases]
    for index, memory in enumerate(routine.memories):
        if memory.space == "GM":
            lines.append(f"auto {memory.name} = tile_check::in_gm<{memory.element}>(numbers_[{index}]);")
        else:
            lines.append(f"{memory.type} {memory.name}({calls.position_of(memory.space)}, numbers_[{index}], 0);")
    indices = count(len(routine.memories))
    lines.append(calls.MARK.sub(lambda mark: _CASTS[mark[0]].format(next(indices)), routine.text))
    return f"namespace Catlass {{ void call{number}(const int64_t* numbers_) {{ {' '.join(lines)} }} }}"


def _traces(data: bytes) -> Iterator[Trace]:
    words, at = np.frombuffer(data, "<i8", len(data) // 8), 0
    while at + 10 <= len(words):
        said, not_modelled, line, unit_flag, mode, mark_count, *counts, size = words[at : at + 10].tolist()
        at += 10 + mark_count
        reached = tuple(words[at - mark_count : at].tolist())
        if at + 3 * sum(counts) + size // 8 > len(words):
            return
        logs = []
        for number in counts:
            logs.append(words[at : at + 3 * number].reshape(number, 3))
            at += 3 * number
        contents, fault = (
            data[8 * at : 8 * at + size],
            data[8 * at + size : 8 * at + size + said].decode(errors="replace"),
        )
        at += (size + said + 7) // 8
        accesses = logs[0], logs[1], logs[2][:, :2]
        yield Trace(fault, bool(not_modelled), line, False, unit_flag, _MODES[mode], reached, *accesses, contents)
