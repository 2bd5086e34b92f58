"""What git and the local record know of one pair."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from agent_tools.translation.history.record import Record
from agent_tools.translation.pairs import Pair

# The time of what is not committed.
NOW = 1 << 62


class Version(NamedTuple):
    # Empty for what is staged.
    commit: str
    # Empty where the page was deleted for a while.
    source_id: str
    target_id: str
    time: int
    is_revert: bool = False


class SideEdit(NamedTuple):
    """A commit of another branch that changed the translation. A merge, squash or rebase may have brought its words."""

    time: int
    source_id: str
    before_id: str
    after_id: str


@dataclass
class Trail:
    pair: Pair
    # Oldest first, once it is traced. Empty where git has never held the pair.
    versions: list[Version] = field(default_factory=list)
    side_edits: list[SideEdit] = field(default_factory=list)
    # The first version is either where the pair began, or one that the user or a trailer declared to be in sync.
    start: Literal["first", "declared"] = "first"
    # The translation's name in HEAD, and both pages' objects, if they are there.
    committed_path: str = ""
    committed_target: str = ""
    committed_source: str = ""
    # Both pages' objects at `--base`. A trailer may put the first version later than that.
    at_base: tuple[str, str] = ("", "")
    # What trailers say: the keys of acknowledged blocks, and that the first translation was not finished.
    committed_checks: frozenset[str] = frozenset()
    is_incomplete: bool = False
    record: Record = field(default_factory=Record)

    @property
    def checked(self) -> frozenset[str]:
        return self.committed_checks.union(self.record.accepted) if self.record.accepted else self.committed_checks

    @property
    def object_ids(self) -> set[str]:
        ids = {object_id for version in self.versions for object_id in (version.source_id, version.target_id)}
        ids.update(object_id for edit in self.side_edits for object_id in edit[1:])
        return (ids | {self.committed_target, self.committed_source, *self.at_base}) - {""}

    @property
    def is_absent(self) -> bool:
        return not self.committed_target

    @property
    def is_renamed(self) -> bool:
        return self.committed_path not in ("", self.pair.target)
