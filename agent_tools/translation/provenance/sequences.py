"""Order-keeping pairings of two sequences."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from agent_tools.markdown.blocks import IN_CODE, Block

MAX_CELLS = 600_000
NARROW_SLACK, WIDE_SLACK = 6, 60
_NEVER = float("-inf")


class Pairing(NamedTuple):
    left: int
    right: int
    # How much better the whole pairing is with this pair than without it.
    margin: float


def best_pairs(rows: int, columns: int, score: Callable[[int, int], float]) -> list[Pairing]:
    """The order-keeping pairs with the highest total score. None at all where the search would be too large."""
    if not rows or not columns:
        return []
    # Most pairings keep close to the diagonal. Only one that leaves much unpaired is worth a wider search.
    pairs = _best_near_diagonal(rows, columns, score, NARROW_SLACK)
    if min(rows, columns) - len(pairs) > NARROW_SLACK // 2:
        return _best_near_diagonal(rows, columns, score, WIDE_SLACK) or pairs
    return pairs


def _best_near_diagonal(rows: int, columns: int, score: Callable[[int, int], float], slack: int) -> list[Pairing]:
    low, high = min(0, columns - rows) - slack, max(0, columns - rows) + slack
    if rows * min(columns, high - low) > MAX_CELLS:
        return []
    bands = [range(max(0, i + low), min(columns, i + high) + 1) for i in range(rows + 1)]
    scores = [{j: s for j in bands[i] if j < columns and (s := score(i, j)) > 0} for i in range(rows)]

    before: list[dict[int, float]] = [dict.fromkeys(bands[0], 0.0)]
    for i in range(1, rows + 1):
        above, gains, row, best = before[-1], scores[i - 1], {}, 0.0
        for j in bands[i]:
            best = max(best, above.get(j, 0.0), above[j - 1] + gains[j - 1] if j - 1 in gains else 0.0)
            row[j] = best
        before.append(row)
    after: list[dict[int, float]] = [{} for _ in range(rows)] + [dict.fromkeys(bands[rows], 0.0)]
    for i in reversed(range(rows)):
        below, gains, best = after[i + 1], scores[i], 0.0
        for j in reversed(bands[i]):
            best = after[i][j] = max(best, below.get(j, 0.0), below[j + 1] + gains[j] if j in gains else 0.0)

    pairs, i, j = [], 0, 0
    while i < rows and j < columns:
        if j in scores[i] and after[i][j] == after[i + 1][j + 1] + scores[i][j]:
            rival = max(
                max(before[i][k] + after[i + 1].get(k, _NEVER) for k in bands[i]),
                max((before[i][k] + s + after[i + 1][k + 1] for k, s in scores[i].items() if k != j), default=0),
            )
            pairs.append(Pairing(i, j, after[0][0] - rival))
            i, j = i + 1, j + 1
        elif after[i][j] == after[i + 1].get(j):
            i += 1
        else:
            j += 1
    return pairs


def in_order(pairs: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most pairs that rise on both sides, out of pairs that rise on the left."""
    rights = [right for _, right in pairs]
    if rights == sorted(set(rights)):
        return list(pairs)
    tails: list[int] = []
    ends: list[int] = []
    previous = []
    for index, (_, right) in enumerate(pairs):
        length = bisect_left(tails, right)
        previous.append(ends[length - 1] if length else -1)
        tails[length : length + 1], ends[length : length + 1] = [right], [index]
    chain, index = [], ends[-1] if ends else -1
    while index >= 0:
        chain.append(pairs[index])
        index = previous[index]
    return chain[::-1]


def gaps(pairs: dict[int, int], rows: int, columns: int) -> Iterator[tuple[list[int], list[int]]]:
    """The unpaired indices of both sides, between each two pairs that are in order."""
    taken, i, j = set(pairs.values()), 0, 0
    for left, right in [*in_order(sorted(pairs.items())), (rows, columns)]:
        if left > i or right > j:
            yield [k for k in range(i, left) if k not in pairs], [k for k in range(j, right) if k not in taken]
        i, j = left + 1, right + 1


def units(blocks: Sequence[Block]) -> list[range]:
    """Groups the lines of each code block, so that they are only ever paired with the lines of one other."""
    starts, in_code = [], False
    for index, block in enumerate(blocks):
        if not in_code or block.kind == "open" or block.kind not in IN_CODE:
            starts.append(index)
        in_code = block.kind in IN_CODE and block.kind != "close"
    return list(map(range, starts, [*starts[1:], len(blocks)]))
