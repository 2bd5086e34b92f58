"""What really happened to the source. A translation that only differs from it gets no edit."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from agent_tools.markdown.blocks import Block
from agent_tools.translation.provenance.block_diff import match_versions


class _Difference(NamedTuple):
    """From one earlier version to today's. Indices are today's."""

    written: set[int]
    reordered: set[int]
    # The keys of the blocks that were deleted or edited.
    gone: set[str]


class SourceChanges:
    def __init__(self, source: Sequence[Block], earlier: Callable[[], Iterable[Sequence[Block]]]) -> None:
        """`earlier` gives the source's versions. Most pages need none of them, and most others only the first."""
        self.source, self._earlier = source, earlier
        self._known: dict[int, _Difference] = {}
        self._keys = {block.key for block in source}

    def wrote(self, index: int) -> bool:
        return any(index in each.written or index in each.reordered for each in self._differences())

    def moved(self, indices: Sequence[int]) -> bool:
        return any(not each.reordered.isdisjoint(indices) for each in self._differences())

    def dropped(self, block: Block) -> bool:
        return block.key not in self._keys or any(block.key in each.gone for each in self._differences())

    def _differences(self) -> Iterator[_Difference]:
        for number, version in enumerate(self._earlier()):
            if number not in self._known:
                self._known[number] = _difference(version, self.source)
            yield self._known[number]


def _difference(old: Sequence[Block], new: Sequence[Block]) -> _Difference:
    became = match_versions(old, new)
    same = {i: j for i, j in became.items() if old[i][:6] == new[j][:6]}
    was, now = _neighbours([j for _, j in sorted(became.items())]), _neighbours(sorted(became.values()))
    return _Difference(
        set(range(len(new))) - set(same.values()),
        {j for j in now if was[j] != now[j]},
        {block.key for i, block in enumerate(old) if i not in same},
    )


def _neighbours(order: list[int]) -> dict[int, tuple[int, int]]:
    return dict(zip(order, zip([-1, *order], [*order[1:], -1], strict=False), strict=False))
