"""The chips that a time can be estimated for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from agent_tools.cpp.architectures import Arch, arch_named
from agent_tools.workspace.errors import UserError

FITTED = Path(__file__).with_name("fitted.yaml")


@dataclass(frozen=True)
class Figures:
    """What nobody has published, and so is fitted to measured times. In cycles, unless a name says otherwise."""

    launch_us: float  # from the start of a task to its first instruction, and from its last to its end
    core_start_us: float  # more of that for each core that is started
    issue: float  # of the scalar unit, for an instruction or a scalar access with the code that leads to it
    sync_issue: float  # the same for a flag or a barrier
    event_latency: float  # from SetFlag to WaitFlag
    flag_latency: float  # the same between cores
    transfer_start: float  # of a pipe, for each instruction that reaches GM
    l2_latency: float
    hbm_latency: float  # more, where data is not in L2
    cube_request: float  # of a cube core's pipe, for each 512 bytes that it asks to read
    vector_request: float  # the same for a vector core
    in_flight: float  # how many requests to L2 a pipe can have under way
    shared_line: float  # more, for each other core that reads the same line just then
    write_request: float
    hbm_share: float  # of HBM's published rate
    write_back: float  # how much longer HBM takes for a byte that is written
    l2_share: float  # of L2's published rate
    l2_usable: float  # of its size
    vector_start: float  # of the vector unit, for each instruction on UB


@dataclass(frozen=True)
class Accuracy:
    """Measured with each kernel left out of the fit that predicts it."""

    points: int
    kernels: int
    median_error: float
    worst_error: float


@dataclass(frozen=True)
class VectorRate:
    names: str
    elements: float = 0  # in a cycle; or else
    bytes: float = 0
    port: int = 3  # of a Reg instruction: 1 loads, 2 stores and 3 computes
    bits: int | None = None
    is_float: bool | None = None


@dataclass(frozen=True)
class Rates:
    hbm_tb_per_s: float
    l2_tb_per_s: float
    aligned_bytes: int
    multiply_adds: Mapping[int | str, int]
    bytes_to: Mapping[str, int]
    mmad_latency: int
    load_latency: int
    fixpipe_latency: int
    fixpipe_elements: int
    fixpipe_bytes: int
    vector: Sequence[VectorRate]


@dataclass(frozen=True)
class Chip:
    name: str
    arch: Arch
    mhz: int
    cube_cores: int
    l2_mib: int
    rates: Rates
    figures: Figures
    accuracy: Accuracy

    @property
    def cores(self) -> dict[str, int]:
        return {"cube": self.cube_cores, "vector": 2 * self.cube_cores}


@cache
def chips() -> list[Chip]:
    table, fitted = _read(FITTED.with_name("chips.yaml")), _read(FITTED)
    rates = {
        arch: Rates(**{**row, "vector": [VectorRate(**rate) for rate in row["vector"]]})
        for arch, row in table["rates"].items()
    }
    return [
        Chip(
            name,
            **row,
            rates=rates[row["arch"]],
            figures=Figures(**fitted[row["arch"]]["figures"]),
            accuracy=Accuracy(**fitted[row["arch"]]["accuracy"]),
        )
        for name, row in table["chips"].items()
    ]


def default_chip(arch: str) -> Chip:
    return next(chip for chip in chips() if chip.arch == arch)


def chip_named(typed: str) -> Chip:
    """Takes `910B3`, `Ascend 950PR` and the like, and an architecture's name for its default chip."""
    plain = re.sub(r"ascend|atlas|training|series|/a3|(?<=950)(pr|dt)|[-_ ]", "", typed.lower())
    if chip := next((chip for chip in chips() if chip.name.lower().replace("-", "") == plain), None):
        return chip
    if arch := arch_named(plain):
        return default_chip(arch)
    raise UserError(f"'{typed}' is no chip that has rates; give one of {', '.join(chip.name for chip in chips())}")


def _read(path: Path) -> Any:
    import yaml

    return yaml.safe_load(path.read_bytes())
