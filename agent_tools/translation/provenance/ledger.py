"""For each translated block, the source text that it renders. Whatever differs from today's source is owed."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from agent_tools.markdown.blocks import Block
from agent_tools.translation.provenance.alignment import align
from agent_tools.translation.tokens import Language, wording


class Entry(NamedTuple):
    # None for a block that only the translation has.
    origin: Block | None
    # None for a source block that has no known translation and is not owed one.
    target: Block | None
    # The translators put this block somewhere else on purpose.
    own_place: bool = False
    # Why a person has to look at this place.
    doubt: str = ""


Ledger = list[Entry]


def open_ledger(source: Sequence[Block], target: Sequence[Block], language: Language) -> Ledger:
    """The ledger of a pair that owes nothing."""
    pairs = align(source, target, language)
    untranslated = {i: Entry(block, None) for i, block in enumerate(source) if i not in pairs}
    origins = {j: source[i] for i, j in pairs.items()}
    copied = [j for j, origin in origins.items() if origin.key == target[j].key and wording(origin, language)]
    if len(copied) * 2 > sum(block.kind in ("heading", "paragraph") for block in source):
        origins |= {j: blank(origins[j]) for j in copied}
    return interleave([Entry(origins.get(j), block) for j, block in enumerate(target)], untranslated, pairs)


def blank(source: Block) -> Block:
    """The origin of a block that stands in the place of `source` and is not known to render any of it."""
    return source._replace(body="", key="")


def interleave(entries: list[Entry], untranslated: dict[int, Entry], pairs: dict[int, int]) -> Ledger:
    """Puts each source block that has no translation after the translation of the block before it."""
    if not untranslated:
        return entries
    following: defaultdict[int, list[Entry]] = defaultdict(list)
    place = -1
    for i in sorted(pairs.keys() | untranslated.keys()):
        if i in pairs:
            place = pairs[i]
        else:
            following[place].append(untranslated[i])
    return following[-1] + [each for j, entry in enumerate(entries) for each in (entry, *following.get(j, ()))]
