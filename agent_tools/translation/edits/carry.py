"""Works out a block's new translation without a translator, where that is possible."""

import re
from collections import Counter

from agent_tools.markdown.anchors import HEADING_ID
from agent_tools.markdown.blocks import IN_CODE, Block, cells
from agent_tools.translation.edits.columns import Columns, cell_sources, inner_cells
from agent_tools.translation.edits.literals import NeedsWords, carry_literals
from agent_tools.translation.edits.own_markup import with_own_markup
from agent_tools.translation.edits.relink import Linker, Unsure
from agent_tools.translation.edits.switches import turned_round
from agent_tools.translation.tokens import of_kind, other, prose_span, tokenize, with_punctuation_of, wording, words_in
from agent_tools.workspace.patterns import lazy_pattern

_FENCE = lazy_pattern(r"\A[`~]+ *[A-Za-z0-9_+#-]*")
_SECTION_NUMBER = lazy_pattern(r"\A(\d+(?:\.\d+)*)(?:[.)]? +|[.、](?!\d))")


def copy_block(source: Block, linker: Linker) -> str:
    """The translation of a block that has no words."""
    if wording(source, linker.pair.language):
        raise NeedsWords
    return source.body if source.kind in IN_CODE else _copy_text(source.body, linker)


def carry_block(origin: Block, source: Block, target: Block, linker: Linker, columns: Columns | None = None) -> str:
    """The new text of `target`, which renders `origin`. Raises NeedsWords or Unsure.

    `columns` tells for a table row what became of the table's head.
    """
    if columns and not columns.is_mirrored and origin.key != source.key:
        raise Unsure("the source changed, and the translation has its columns in another order")
    reordered = bool(columns and columns.reordered)
    if not reordered and (whole := _kept_or_copied(origin, source, target, linker)) is not None:
        return whole
    try:
        if source.kind in ("row", "head"):
            return _carry_row(origin.body, source.body, target.body, linker, columns)
        return _carry_same_words(origin, source, target, linker)
    except NeedsWords:
        if wording(source, linker.pair.language):
            raise
        raise Unsure("the source changed, and the translation has a text of its own here") from None


def _kept_or_copied(origin: Block, source: Block, target: Block, linker: Linker) -> str | None:
    """The new text, where the translation stays as it is or is replaced whole."""
    old_words, new_words = (wording(block, linker.pair.language) for block in (origin, source))
    if origin.body == source.body or (not new_words and target.body == source.body):
        return target.body
    in_code = source.kind in IN_CODE
    if not new_words and (old_words or target.key == origin.key):
        reformatted = origin.key == source.key and not in_code and _same_tokens(origin, source)
        copy = target.body if reformatted else copy_block(source, linker)
        if source.kind == "code" and _indent(origin.body) == _indent(source.body):
            return _indent(target.body) + copy.lstrip()
        return copy if in_code or not origin.body else with_own_markup(copy, origin.body, target.body)
    if not in_code and _emphasis_aside(origin.body) == _emphasis_aside(source.body):
        return target.body
    return None


def _carry_same_words(origin: Block, source: Block, target: Block, linker: Linker) -> str:
    if source.kind in ("open", "close"):
        return _carry_fence(origin.body, source.body, target.body, linker)
    if not origin.body or wording(origin, linker.pair.language) != wording(source, linker.pair.language):
        raise NeedsWords
    if source.kind in IN_CODE:
        carried = _carry_code(origin, source, target, linker)
        # In code every mark counts, so the translation has to gain and lose the same ones.
        if source.kind == "code" and _marks(carried) + _marks(origin.body) != _marks(target.body) + _marks(source.body):
            raise NeedsWords
        return carried
    if (unwrapped := _without_bold(origin.body, source.body, target.body)) is not None:
        return unwrapped
    if source.kind == "heading":
        return _carry_heading(origin.body, source.body, target.body, linker)
    old = origin.body
    # A number typed by hand became a list's marker, which is no part of the text.
    if not _SECTION_NUMBER.match(source.body) and not _SECTION_NUMBER.match(target.body):
        old = _SECTION_NUMBER.sub("", old)
    return carry_literals(old, source.body, target.body, linker)


def _carry_fence(old: str, new: str, target: str, linker: Linker) -> str:
    """The fence and its language are structure, which both pages share. What follows them may be a title."""
    was, now, own = (_FENCE.sub("", line) for line in (old, new, target))
    if words_in(was, "zh") != words_in(now, "zh") and words_in(now, "zh"):
        raise NeedsWords
    rest = own if was == now else now if was == own or not now else _carry_text(was, now, own, linker)
    return new.removesuffix(now) + rest


def _marks(line: str) -> Counter[str]:
    return Counter(re.findall(r"[;!()]", re.sub(r"(?://|\s#).*", "", line)))


def _without_bold(old: str, new: str, target: str) -> str | None:
    """A bold line that becomes a heading, or the reverse."""
    if old == f"**{new}**":
        return target.removeprefix("**").removesuffix("**") if target.count("**") == 2 else target
    return f"**{target.replace('**', '')}**" if new == f"**{old}**" else None


def _emphasis_aside(text: str) -> str:
    """Formatters choose between `*` and `_`; inside code and words, an underscore is itself."""
    return re.sub(
        r"(`[^`]*`|\]\([^)]*\)|\$[^$]*\$|(?<=[A-Za-z0-9])_+(?=[A-Za-z0-9]))|_", lambda found: found[1] or "*", text
    )


def _same_tokens(origin: Block, source: Block) -> bool:
    kinds = ("code", "math", "name", "number")
    old, new = ([token.text for token in of_kind(block.body, "zh", *kinds)] for block in (origin, source))
    return old == new


def _copy_text(text: str, linker: Linker) -> str:
    return with_punctuation_of(other(linker.pair.language), linker.localise_text(turned_round(text, linker.pair)))


def _carry_text(old: str, new: str, target: str, linker: Linker) -> str:
    language = linker.pair.language
    if [token.text for token in tokenize(old, language)] == [token.text for token in tokenize(new, language)]:
        return target
    if not words_in(new, language) and (words_in(old, language) or old.strip() == target.strip()):
        return _padded_like(target, _copy_text(new.strip(), linker))
    if words_in(old, language) != words_in(new, language):
        raise NeedsWords
    return carry_literals(old, new, target, linker)


def _carry_heading(old: str, new: str, target: str, linker: Linker) -> str:
    """A section's number comes first in both languages and its id last, so they can come and go."""
    ids = [found[0] if (found := HEADING_ID.search(title)) else "" for title in (old, new, target)]
    if ids[0] != ids[1] and ids[2].strip() in (ids[0].strip(), ids[1].strip()):
        return (
            _carry_heading(old.removesuffix(ids[0]), new.removesuffix(ids[1]), target.removesuffix(ids[2]), linker)
            + ids[1]
        )
    if ids[0] != ids[1] and ids[2]:
        # Links may lead to the id that the translation chose.
        return _carry_heading(old.removesuffix(ids[0]), new.removesuffix(ids[1]), target, linker)
    was, now, own = (_SECTION_NUMBER.match(title) for title in (old, new, target))
    numbers = [found[1] if found else "" for found in (was, now, own)]
    if numbers[0] == numbers[1] or numbers[2] not in numbers[:2]:
        return carry_literals(old, new, target, linker)
    titles = [title[found.end() :] if found else title for title, found in ((old, was), (new, now), (target, own))]
    number = own[0].replace(own[1], now[1]) if own and now else now[0].replace("、", ".").strip() + " " if now else ""
    return number + carry_literals(titles[0], titles[1], titles[2], linker)


def _carry_row(old: str, new: str, target: str, linker: Linker, columns: Columns | None) -> str:
    """Cell by cell, so that a column can come, go or move. A cell's translation serves its own column alone."""
    was, now, own = (inner_cells(row) for row in (old, new, target))
    if len(was) != len(own):
        raise NeedsWords
    if columns and (columns.old_count, len(columns.sources)) == (len(was), len(now)):
        sources = columns.sources
    else:
        sources = cell_sources(was, now, may_move=False)
    carried = []
    for k, cell in zip(sources, now, strict=True):
        if k is not None:
            carried.append(_carry_text(was[k], cell, own[k], linker))
        elif words_in(cell, linker.pair.language):
            raise NeedsWords
        else:
            carried.append(_copy_text(cell, linker))
    if carried == own:
        return target
    return "|" * target.startswith("|") + "|".join(carried) + "|" * (not cells(target)[-1])


def _padded_like(model: str, text: str) -> str:
    return model.replace(model.strip(), text, 1) if model.strip() else f" {text} "


def _carry_code(origin: Block, source: Block, target: Block, linker: Linker) -> str:
    language = linker.pair.language
    if source.kind == "comment":
        old, new, own = (block.body.split("\n") for block in (origin, source, target))
        if len(old) == len(new) == len(own) and [words_in(line, language) for line in old] == [
            words_in(line, language) for line in new
        ]:
            return "\n".join(_carry_line(*lines, linker) for lines in zip(old, new, own, strict=True))
        return _carry_line(origin.body, source.body, target.body, linker)
    # The translation is split where an English line would be: at its comment.
    (old_code, old_comment), (new_code, new_comment), (own_code, own_comment) = (
        _split(block) for block in (origin, source, target)
    )
    if old_code.split() != own_code.split() or words_in(new_code, "zh"):
        return _carry_line(origin.body, source.body, target.body, linker)
    comment = _carry_text(old_comment, new_comment, own_comment, linker).strip()
    return ((own_code if old_code == new_code else new_code) + comment).rstrip()


def _split(block: Block) -> tuple[str, str]:
    start, end = prose_span(block._replace(kind="code"), "en")
    return (block.body[:start], block.body[start:]) if end == len(block.body) else (block.body, "")


def _indent(line: str) -> str:
    return line[: len(line) - len(line.lstrip())]


def _carry_line(old: str, new: str, target: str, linker: Linker) -> str:
    was, now, own = map(_indent, (old, new, target))
    return (now if was == own else own) + _carry_text(old.lstrip(), new.lstrip(), target.lstrip(), linker)
