"""Pairs the blocks that both pages have, but in different places."""

from collections import Counter
from collections.abc import Iterator, Sequence

from agent_tools.markdown.blocks import IN_CODE, Block
from agent_tools.translation.provenance.alignment import block_score, plain_pairs
from agent_tools.translation.provenance.block_diff import SHORTEST_MOVED_LINE
from agent_tools.translation.provenance.sequences import units
from agent_tools.translation.tokens import Language


def pair_strays(
    source: Sequence[Block], target: Sequence[Block], pairs: dict[int, int], strays: list[int], language: Language
) -> dict[int, int]:
    """Finds source blocks outside `pairs` for the `strays`, which are target blocks that render nothing known."""
    left = [i for i in range(len(source)) if i not in pairs]
    if not left or not strays:
        return {}
    found = plain_pairs(
        [i for i in left if source[i].kind not in IN_CODE],
        [j for j in strays if target[j].kind not in IN_CODE],
        lambda i, j: block_score(source[i], target[j], language),
    )
    return found | dict(_equal_lines(source, target, pairs, set(strays)))


def suspects(deleted: list[Block], target: Sequence[Block], strays: list[int], language: Language) -> dict[int, Block]:
    """For source blocks that were deleted with no known translation, the strays that may render them after all."""
    found: dict[int, Block] = {}
    for block in deleted:
        if block.kind not in IN_CODE:
            scores = [(block_score(block, target[j], language), j) for j in strays if j not in found]
            if scores and max(scores)[0] > 0:
                found[max(scores)[1]] = block
    return found


def _equal_lines(
    source: Sequence[Block], target: Sequence[Block], pairs: dict[int, int], strays: set[int]
) -> Iterator[tuple[int, int]]:
    """A line of code is looked for only in the code block that renders its own."""
    unit_of = {j: unit for unit in units(target) for j in unit}
    for unit in units(source):
        homes = Counter(unit_of[pairs[i]] for i in unit if i in pairs)
        if homes and source[unit.start].kind in IN_CODE:
            free = {target[j].key: j for j in homes.most_common(1)[0][0] if j in strays}
            for i in unit:
                if i not in pairs and len(source[i].key) >= SHORTEST_MOVED_LINE and source[i].key in free:
                    yield i, free.pop(source[i].key)
