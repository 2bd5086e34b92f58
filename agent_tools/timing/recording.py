"""What the recorder wrote about one run of a program. The numbers of its enums are those of recorder/forms.h."""

import json
import posixpath
from dataclasses import dataclass, field
from enum import IntEnum, IntFlag
from pathlib import Path
from typing import Any, Literal

from agent_tools.cpu_model.debug_info import Line
from agent_tools.cpu_model.findings import stack_of

Pipe = Literal["scalar", "vec", "mac", "mte1", "mte2", "mte3", "fixpipe"]
# By the number in pipe_t, in the words of the device's profiler. No instruction has the number of PIPE_ALL.
PIPES: tuple[Pipe, ...] = ("scalar", "vec", "mac", "mte1", "mte2", "mte3", "scalar", "fixpipe")
SPACES = ("GM", "L1", "L0A", "L0B", "L0C", "UB", "BT", "FB", "ScaleA", "ScaleB", "SparseIndex", "")


class Act(IntEnum):
    DATA = 0
    IN_PLACE = 1  # a scalar access or a Reg instruction
    SIGNAL = 2
    WAIT = 3
    BARRIER = 4
    FLAG_SET = 5
    FLAG_WAIT = 6
    SEND = 7  # a message that another core reads from memory
    RECEIVE = 8


class Trait(IntFlag):
    READS_GM = 1
    WRITES_GM = 2
    SKIPS_L2 = 4
    HF32 = 8
    ATOMIC = 16


@dataclass
class Form:
    """Instructions that differ only in their address in GM."""

    act: Act
    pipe: Pipe
    instruction: str
    place: Line
    polls: bool  # it reads GM until another core has written there
    channel: int
    mode: int
    traits: Trait
    dst: str
    src: str
    dst_bits: int
    src_bits: int
    is_float: bool
    pieces: int
    piece_bytes: int
    operations: int
    depth: int
    written: int  # bytes on the chip
    guarded: list[int]
    runs: list[list[int]]  # in GM: offset, bytes, step and count
    scalar_writes: bool = False  # of a scalar access: or else it reads

    @property
    def is_scalar_in_gm(self) -> bool:
        return (self.act, self.pipe, self.src) == (Act.IN_PLACE, "scalar", "GM") and self.piece_bytes > 0

    @property
    def reaches_gm(self) -> bool:
        return bool(self.traits & (Trait.READS_GM | Trait.WRITES_GM))

    @property
    def moved(self) -> int:
        return sum(size * count for _, size, _, count in self.runs) if self.reaches_gm else self.written

    @property
    def padded_operations(self) -> int:
        """With the rest of each fractal or repeat, which takes the same time."""
        if self.pipe == "mac":
            in_block = 256 // self.src_bits
            return self.pieces * 256 * -(-self.depth // in_block) * in_block
        return max(self.pieces, self.act == Act.IN_PLACE) * (self.piece_bytes or 256) * 8 // self._widest

    @property
    def _widest(self) -> int:
        return max(self.dst_bits, self.src_bits)


@dataclass
class Core:
    name: str
    used: list[list[int]]  # for each space: the bytes written, and where the last one ends
    counts: list[list[int]]  # a form's number, and how often it was issued

    @property
    def kind(self) -> str:
        return self.name.split()[0]


@dataclass
class Buffer:
    bytes: int
    end: int
    path: str
    line: int
    read: int
    distinct_read: int
    written: int
    distinct_written: int
    first_form: int  # that used it


@dataclass
class Recording:
    stream: Path
    capacities: list[int] = field(default_factory=list)
    forms: list[Form] = field(default_factory=list)
    buffers: list[Buffer] = field(default_factory=list)
    launches: list[list[Core]] = field(default_factory=list)
    is_cut: bool = False  # at the first copy to the host
    kept_multiply_adds: int = 0  # those behind the results that left L0C

    def times_issued(self) -> list[int]:
        """Of each form."""
        totals = [0] * len(self.forms)
        for core in (core for launch in self.launches for core in launch):
            for form, count in core.counts:
                totals[form] += count
        return totals


def read_recording(folder: Path) -> Recording | None:
    """None if the program launched nothing, or did not end."""
    facts = folder / "facts.jsonl"
    lines = facts.read_text(encoding="utf-8", errors="replace").split("\n") if facts.exists() else []
    if lines[-2:] != ['{"is": "end"}', ""]:
        return None
    recording = Recording(folder / "stream")
    for row in map(json.loads, lines[:-2]):
        kind = row.pop("is")
        if kind == "launch":
            recording.capacities = row["capacities"]
            recording.kept_multiply_adds += row["kept_multiply_adds"]
            recording.launches.append([])
        elif kind == "cut":
            recording.is_cut = True
        elif kind == "core":
            recording.launches[-1].append(Core(**row))
        elif kind == "buffer":
            recording.buffers.append(Buffer(**{**row, "path": posixpath.normpath(row["path"])}))
        else:
            recording.forms.append(_form(row))
    return recording


def _form(row: dict[str, Any]) -> Form:
    frames = [field for frame in row.pop("frames") for field in (frame["module"], f"{frame['offset']:x}")]
    place = stack_of([row.pop("path"), row.pop("line"), *frames])[0]
    named = {"act": Act(row["act"]), "pipe": PIPES[row["pipe"]], "traits": Trait(row["traits"])}
    return Form(**{**row, **named, "dst": SPACES[row["dst"]], "src": SPACES[row["src"]]}, place=place)
