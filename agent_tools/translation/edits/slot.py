"""One place in the next version of a translation."""

from dataclasses import dataclass

from agent_tools.markdown.blocks import Block, cells
from agent_tools.translation.edits.columns import follow_columns
from agent_tools.translation.provenance.alignment import shape


@dataclass(eq=False)
class Slot:
    """A place in the next version. With no `target` it is new, and with no `source` it is the translation's own."""

    source: Block | None
    origin: Block | None
    target: Block | None
    # The block's new text, where that is known and differs.
    body: str | None = None
    needs_words: bool = False
    answered: bool = False
    remove: bool = False
    moved: bool = False
    # Why a person has to look at a change of the source.
    review: str = ""
    # Where the translation disagrees with its source.
    mismatch: tuple[str, ...] = ()

    @property
    def is_new(self) -> bool:
        return self.target is None and (self.needs_words or self.body is not None)

    @property
    def remarked(self) -> bool:
        """Whether the source's list marker, nesting or heading level changed, and the translation's has yet to."""
        if not (self.source and self.origin and self.target):
            return False
        if self.origin[:3] == self.source[:3] and self.origin.underline == self.source.underline:
            return False
        old, new, own = (_marks(block) for block in (self.origin, self.source, self.target))
        same_change = shape(self.origin) == shape(self.target) != shape(self.source)
        return old != new and (own == old or same_change)

    @property
    def changes_columns(self) -> bool:
        if not (self.source and self.target):
            return False
        resized = len(cells(self.source.body.strip("|"))) != len(cells(self.target.body.strip("|")))
        return resized or bool(self.origin and follow_columns(self.origin, self.source, None, "zh").reordered)

    @property
    def is_owed(self) -> bool:
        return self.needs_words or self.body is not None or self.remove or self.moved or self.remarked


def _marks(block: Block) -> tuple[object, ...]:
    alignment = "".join(mark for mark in block.underline if mark in ":|").strip("|")
    return block.kind, block.depth, "".join(block.prefix.split()), alignment
