"""How far a run went, as the model counted it. A size alone cannot say, since the tiles are the kernel's."""

from dataclasses import dataclass, fields

from agent_tools.cpu_model.process import Outcome
from agent_tools.cpu_model.verdict import records
from agent_tools.workspace.text import counted


@dataclass
class Reach:
    """Each number is the largest on any one core, in any launch."""

    blocks: int = 0
    tiles: int = 0  # results that left L0C
    steps: int = 0  # Mmad instructions between two of those
    stores: int = 0  # copies from UB to GM
    signals: int = 0  # waits for one cross-core flag
    varied_inputs: int = 0  # copies from the host of 4 KiB or more
    constant_inputs: int = 0  # those whose elements are all equal
    zero_inputs: int = 0  # or all 0
    asked_for_cores: int = 0  # 1 if the host asked how many there are

    @property
    def has_only_zeros(self) -> bool:
        return bool(self.zero_inputs) and not (self.varied_inputs or self.constant_inputs)

    @property
    def pieces(self) -> int:
        """Of the result. A vector core stores one tile in several parts, so its stores count only without a cube."""
        return self.tiles or self.stores

    def text(self) -> str:
        parts = [
            self.tiles and f"{counted(self.tiles, 'tile')} on a cube core",
            self.steps and f"{counted(self.steps, 'Mmad')} for a tile",
            self.stores and f"{counted(self.stores, 'store')} on a vector core",
            self.signals and f"{counted(self.signals, 'wait')} for one cross-core flag",
        ]
        return ", ".join(part for part in parts if part)


def reach_of(outcome: Outcome) -> Reach:
    counts = [dict(pair.split("=") for pair in record.message.split()) for record in records(outcome, "reach")]
    return Reach(*(max((int(count.get(known.name, 0)) for count in counts), default=0) for known in fields(Reach)))
