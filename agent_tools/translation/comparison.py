"""Compares each block with its translation as the two stand, whatever history says of them."""

from collections.abc import Callable, Container
from functools import cached_property, lru_cache

from agent_tools.markdown.blocks import Block
from agent_tools.translation.edits.slot import Slot
from agent_tools.translation.history.trailers import checked_key
from agent_tools.translation.provenance.alignment import align
from agent_tools.translation.provenance.block_diff import match_versions
from agent_tools.translation.rules.table import reasons
from agent_tools.translation.rules.texts import Texts
from agent_tools.translation.tasks.task import kind_name
from agent_tools.translation.tokens import Language
from agent_tools.workspace.cache import code_stamp, digest, keep, recall

# Fewer blocks than this are compared as quickly as their result is stored.
_WORTH_KEEPING = 20
# The blocks of a source page and of its translation.
Pages = tuple[list[Block], list[Block]]


class Comparison:
    def __init__(self, source: list[Block], language: Language, read_base: Callable[[], Pages]) -> None:
        """`read_base` gives the pages whose mismatches do not count: those at `--base`, or empty ones."""
        self.source, self.language, self._read_base = source, language, read_base
        self._compared = 0

    def mark(self, slots: list[Slot], checked: Container[str]) -> None:
        """Makes a task of each block that disagrees with its translation, unless its key is in `checked`."""
        for k, slot in enumerate(slots):
            if not (slot.source and slot.target) or slot.needs_words or slot.review or slot.remove:
                continue
            if slot.body is None and self._is_as_at_base(slot.source, slot.target):
                continue
            target = slot.target if slot.body is None else _with_text(slot.target, slot.body)
            found = self._mismatches(slot.source, target)
            if found and checked_key(slot.source, target) not in checked:
                excused = self._at_base(slot.source)
                found = [each for each in found if each not in excused]
                if found := self._not_said_beside(slot.source, target, found, slots[max(k - 1, 0) : k + 2]):
                    # Our own edit is no help to a translation that is wrong with it too.
                    slot.mismatch, slot.needs_words, slot.body = tuple(found), True, None
        if self._compared >= _WORTH_KEEPING:
            keep("mismatches", self._cache_key, self._found)
            self._compared = 0

    @cached_property
    def _cache_key(self) -> str:
        stamp = code_stamp("translation", "markdown", "glossary")
        return digest(stamp, self.language, "".join(block.key for block in self.source))

    @cached_property
    def _found(self) -> dict[str, list[str]]:
        """The mismatches of each pair of texts that was compared, in this run or an earlier one."""
        return (len(self.source) >= _WORTH_KEEPING and recall("mismatches", self._cache_key)) or {}

    def _mismatches(self, source: Block, target: Block) -> list[str]:
        if source.kind in ("open", "close", "other") or (source.key == target.key and source.key.isascii()):
            return []
        key = digest(source.kind + source.info, source.body, target.body)
        if key not in self._found:
            self._found[key] = _compare(source.body, target.body, self.language, kind_name(source), source.info)
            self._compared += 1
        return self._found[key]

    def _not_said_beside(self, source: Block, target: Block, found: list[str], around: list[Slot]) -> list[str]:
        """One page may make two blocks of what the other has as one."""
        for slot in around:
            joined = None
            if slot.source and not slot.target and not slot.is_new:
                joined = _with_text(source, f"{source.body}\n{slot.source.body}"), target
            elif slot.target and not slot.source and not slot.origin:
                joined = source, _with_text(target, f"{target.body}\n{slot.target.body}")
            if joined and not self._mismatches(*joined):
                return []
        return found

    def _is_as_at_base(self, source: Block, target: Block) -> bool:
        return source.key in self._base_keys[0] and target.key in self._base_keys[1]

    def _at_base(self, source: Block) -> list[str]:
        pair = self._base_pairs.get(source.line)
        return self._mismatches(*pair) if pair else []

    @cached_property
    def _base(self) -> Pages:
        return self._read_base()

    @cached_property
    def _base_keys(self) -> list[set[str]]:
        return [{block.key for block in blocks} for blocks in self._base]

    @cached_property
    def _base_pairs(self) -> dict[int, tuple[Block, Block]]:
        """For the line of each source block, what it and its translation were at the base."""
        source, target = self._base
        if not source or not target:
            return {}
        partner = align(source, target, self.language)
        became = match_versions(source, self.source)
        return {self.source[now].line: (source[i], target[partner[i]]) for i, now in became.items() if i in partner}


@lru_cache(maxsize=20_000)
def _compare(source: str, target: str, language: Language, kind: str, info: str) -> list[str]:
    """Pages of one family repeat each other's blocks."""
    return reasons(Texts(source, target, language, kind, info), "fact")


def _with_text(block: Block, text: str) -> Block:
    return block._replace(body=text, key="".join(text.split()))
