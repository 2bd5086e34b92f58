"""Builds one program that holds the calls of many variants, and runs scenes in it."""

from __future__ import annotations

import signal
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path
from typing import cast

import numpy as np

from agent_tools.cpp.architectures import Arch
from agent_tools.cpu_model.absent import blamed
from agent_tools.cpu_model.build import build
from agent_tools.cpu_model.diagnostics import explain
from agent_tools.cpu_model.process import Limits, execute
from agent_tools.cpu_model.toolchain import INCLUDE
from agent_tools.project.model import Program
from agent_tools.tile import calls, tags
from agent_tools.tile.branches import Branch, marks
from agent_tools.tile.catalog import Catalog
from agent_tools.tile.isolation import build_what_can_be, numbered
from agent_tools.tile.scenes import Scene, scene_of
from agent_tools.tile.shapes import Frame, Shape
from agent_tools.tile.traces import Trace
from agent_tools.tile.variants import Variant
from agent_tools.workspace.changes import Edit, splice
from agent_tools.workspace.tree import Tree

TEMPLATES = Path(__file__).with_name("templates")
_SOURCE, _HEADER = "tile-check/calls.cpp", "tile-check/driver.h"
_ANY_SHAPE = Shape((64, 64), Frame(size=(64, 64)), Frame(size=(64, 64)))
_CASTS = {calls.U32: "uint32_t(n[{}])", calls.I64: "int64_t(n[{}])", calls.FLAG: "bool(n[{}])"}


class Driver:
    """Variants that do not compile are left out, each with its reason in `unbuilt`."""

    def __init__(self, catalog: Catalog, variants: Sequence[Variant], scratch: Path) -> None:
        self.branches: list[Branch] = []
        self.marks_of: dict[tuple[str, int], range] = {}
        self._scratch = scratch
        self._places: dict[Variant, tuple[Path, int]] = {}
        self._catalog = catalog
        self._overlay = {_HEADER: (TEMPLATES / "driver.h").read_bytes(), **self._marked_headers(variants)}
        errors = build_what_can_be(list(variants), lambda variant: variant.component.symbol.include, self._build)
        places = catalog.checkout.tree, catalog.checkout.header_dirs
        self.unbuilt = {variant: blamed(explain(log, str(INCLUDE)), *places) for variant, log in errors.items()}
        sizes = np.array([len(tags.TABLES), tags.TABLE_BYTES], "<i8").tobytes()
        (scratch / "tables").write_bytes(b"".join([sizes, *map(tags.table_bytes, tags.TABLES)]))

    def run(self, scenes: Sequence[Scene], shifts: Sequence[int] = (0,)) -> list[Trace]:
        """One trace for each scene and shift, but none after a call that ends the program. All are of one header."""
        if not scenes:
            return []
        requests: list[int] = []
        for scene in scenes:
            tensors = calls.tensors_of(scene)
            numbers = [tensor.address for tensor in tensors]
            numbers += [number for code in calls.statements(scene, tensors) for number in code.numbers]
            source = tags.TABLES.index(tags.source_table(scene.variant))
            other = tags.TABLES.index("scales") if scene.src.space == "L0C" else source
            for shift in shifts:
                requests += [self._places[scene.variant][1], other, source, shift, len(numbers), *numbers]
        (self._scratch / "requests").write_bytes(np.array(requests, "<i8").tobytes())
        replies = self._scratch / "replies"
        replies.write_bytes(b"")
        program = self._places[scenes[0].variant][0]
        outcome = execute([program, "tables", "requests", "replies"], self._scratch, Limits(seconds=120))
        traces = list(_traces(replies.read_bytes()))
        if len(traces) < len(scenes) * len(shifts):
            endless = outcome.timed_out or outcome.status == -signal.SIGVTALRM
            said = outcome.stderr.strip().rpartition("\n")[2] or f"status {outcome.status}"
            traces.append(Trace("never ends" if endless else f"crashes ({said})", ended_program=True))
        return traces

    def _marked_headers(self, variants: Sequence[Variant]) -> dict[str, bytes]:
        edits: dict[str, list[Edit]] = defaultdict(list)
        for variant in variants:
            worker, first = variant.worker, len(self.branches)
            if (key := (worker.path, variant.overload.line)) not in self.marks_of:
                edits[worker.path] += marks(worker.path, worker.source, variant.overload, self.branches)
                self.marks_of[key] = range(first, len(self.branches))
        return {path: splice(self._catalog.read(path).data, found) for path, found in edits.items()}

    def _build(self, variants: list[Variant]) -> None:
        includes = self._catalog.includes([variant.component for variant in variants])
        head = "".join(f'#include "{name}"\n' for name in ("driver.h", *includes))
        table = ", ".join(f"Catlass::call{number}" for number in range(len(variants)))
        main = f"tile_check::Call all[] = {{{table}}}; int main(int, char** v) {{ return tile_check::serve(v, all); }}"
        source = head + numbered(map(_function, count(), variants)) + main
        tree = Tree(self._catalog.repo.root, {**self._overlay, _SOURCE: source.encode()})
        arch, folders = cast(Arch, variants[0].arch), self._catalog.checkout.header_dirs
        built = build(tree, Program((_SOURCE,), arch, include_dirs=folders, flags=("-ferror-limit=0",)))
        self._places.update({variant: (built.path, number) for number, variant in enumerate(variants)})


def _function(number: int, variant: Variant) -> str:
    scene = scene_of(variant, _ANY_SHAPE)
    tensors = calls.tensors_of(scene)
    lines = [f"using namespace {variant.component.declaration.scope or 'Catlass'};", *calls.aliases(variant)]
    for index, tensor in enumerate(tensors):
        if tensor.operand.space == "GM":
            lines.append(f"auto {tensor.memory} = tile_check::in_gm<{tensor.element}>(n[{index}]);")
        else:
            lines.append(f"{tensor.memory_type} {tensor.memory}({tensor.position}, n[{index}], 0);")
    indices = count(len(tensors))
    body = " ".join(code.text for code in calls.statements(scene, tensors))
    lines.append(calls.MARK.sub(lambda mark: _CASTS[mark[0]].format(next(indices)), body))
    return f"namespace Catlass {{ void call{number}(const int64_t* n) {{ {' '.join(lines)} }} }}"


def _traces(data: bytes) -> Iterator[Trace]:
    words, at = np.frombuffer(data, "<i8", len(data) // 8), 0
    while at + 9 <= len(words):
        said, not_modelled, line, unit_flag, mark_count, *counts, size = words[at : at + 9].tolist()
        at += 9 + mark_count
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
        yield Trace(
            fault, bool(not_modelled), line, False, unit_flag, reached, logs[0], logs[1], logs[2][:, :2], contents
        )
