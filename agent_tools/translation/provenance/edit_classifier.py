"""Decides whether an edit to a translated block pays what the block owed."""

import re
from collections import Counter

from agent_tools.glossary.glosses import english_stems, overlap
from agent_tools.markdown.blocks import Block, cells
from agent_tools.translation.tokens import Language, of_kind, prose, tokenize, wording, words_in
from agent_tools.workspace.patterns import lazy_pattern

# A true translation nearly always has a gloss of one of this many words.
FEWEST_TELLING_WORDS = 3

_DESTINATION = lazy_pattern(r"\]\((?:[^()]|\([^()]*\))*\)")
_HTML_COMMENT = lazy_pattern(r"(?<=\S)\s*<!--.*?-->", re.DOTALL)


def is_reworded(before: Block, after: Block, origin: Block | None, source: Block | None, language: Language) -> bool:
    """Whether a translator's words changed, and not just what a formatter or we ourselves would change."""
    if _only_links_differ(before, after):
        return False
    texts = _concerned(before, after, origin, source, language)
    if language == "en" and words_in(texts[0], "zh") != words_in(texts[1], "zh"):
        return True
    old, new = ([token.text.lower() for token in of_kind(text, "zh", "name", "word")] for text in texts)
    if "".join(old).replace("_", "") == "".join(new).replace("_", ""):
        return False
    differing = set((Counter(old) - Counter(new)) + (Counter(new) - Counter(old)))
    # We carry a source's names across without a translator; in Chinese, that is every Latin word.
    carried = {
        token.text.lower() for block in (origin, source) if block for token in of_kind(block.body, language, "name")
    }
    return not differing or not differing <= carried


def _only_links_differ(old: Block, new: Block) -> bool:
    """Most edits in a history are of this kind, and need not be read token by token."""
    return _DESTINATION.sub("]", old.key) == _DESTINATION.sub("]", new.key)


def _concerned(
    before: Block, after: Block, origin: Block | None, source: Block | None, language: Language
) -> list[str]:
    """The part of a translation, before and after an edit, in which a rewording of the source would show."""
    if origin and source and wording(origin, language) != wording(source, language):
        if source.kind == "code" and prose(source, language) != source.body.lstrip():
            return [prose(block, "en") for block in (before, after)]
        rows = [cells(block.body) for block in (origin, source, before, after)]
        if source.kind in ("row", "head") and len(set(map(len, rows))) == 1:
            columns = [
                k for k, cell in enumerate(rows[0]) if words_in(cell, language) != words_in(rows[1][k], language)
            ]
            return ["|".join(row[k] for k in columns) for row in rows[2:]]
    return [_HTML_COMMENT.sub("", block.body) for block in (before, after)]


def is_untranslated(source: Block, target: Block, language: Language) -> bool:
    """A few words may stay on purpose, such as a link to the Chinese page."""
    return (
        language == "zh"
        and not target.key.isascii()
        and len(words := wording(target, "zh")) > 3
        and words == wording(source, "zh")
    )


def shares_nothing(source: Block, targets: list[Block], language: Language) -> bool:
    """Whether these blocks have none of the source's code and numbers, or none of its words."""
    text = "\n".join(block.body for block in targets)
    literals = [token.text.strip("`") for token in of_kind(source.body, "zh", "code", "number")]
    if any(literal in text for literal in literals):
        return False
    if len(literals) > 1:
        return True
    chinese, english = (source.body, text) if language == "zh" else (text, source.body)
    shared = overlap(chinese, english)
    has_common_name = not english_stems(chinese).isdisjoint(english_stems(english))
    return shared.chinese >= FEWEST_TELLING_WORDS and not shared.share and not has_common_name


def contradiction(origin: Block | None, source: Block, before: Block | None, after: Block, language: Language) -> str:
    """Something of the source that an edited translation ought to have copied, and lacks."""
    if (
        source.kind == "code"
        and not wording(source, language)
        and (not before or not origin or before.key == origin.key)
    ):
        return "" if after.key.startswith(source.key) else "this line of code"
    wanted, got = _literals(source, language), _literals(after, language)
    mirrored = not origin or not before or not _literals(origin, language) - _literals(before, language)
    lacking = wanted - got
    if origin and before and origin.body == source.body:
        # What it lacked before the edit is for the comparison to report.
        lacking &= _literals(before, language)
    for kind, text in lacking:
        spelt_out = kind == "number" and (
            re.search("[万亿月]", source.body) or not any(key[0] == "number" for key in got - wanted)
        )
        if kind in ("code", "number") and not spelt_out and text.strip("`") not in after.body:
            return text
        if (
            kind == "link"
            and before
            and mirrored
            and origin
            and origin.body != source.body
            and "://" in text
            and "/zh/" not in text
        ):
            return text
    return ""


def origin_after_edit(origin: Block, source: Block, before: Block, after: Block, language: Language) -> Block:
    """What a translated block renders, now that it went from `before` to `after`: `source`, if that settled it."""
    settled = source if origin.body == source.body or _settles(origin, source, before, after, language) else origin
    if settled is source and origin.body != source.body:
        settled = _with_links_left_behind(origin, source, after)
    # Markers and nesting are settled apart from the text.
    marked = (
        source
        if (before.prefix, before.depth, before.underline) != (after.prefix, after.depth, after.underline)
        else origin
    )
    if marked is settled:
        return settled
    return settled._replace(kind=marked.kind, depth=marked.depth, prefix=marked.prefix, underline=marked.underline)


def _with_links_left_behind(origin: Block, source: Block, after: Block) -> Block:
    """The source, but with the old address of each link that it changed and the reworded translation did not."""
    old, new, own = (of_kind(block.body, "zh", "link") for block in (origin, source, after))
    old_texts, new_texts, own_texts = ({link.text for link in links} for links in (old, new, own))
    gone, come = (
        [link for link in old if link.text not in new_texts],
        [link for link in new if link.text not in old_texts],
    )
    body = source.body
    for was, now in reversed(list(zip(gone, come, strict=True)) if len(gone) == len(come) else []):
        if was.text in own_texts and now.text not in own_texts:
            body = body[: now.start] + was.text + body[now.end :]
    return source if body == source.body else source._replace(body=body, key="".join(body.split()))


def _settles(origin: Block, source: Block, before: Block, after: Block, language: Language) -> bool:
    if before.body == after.body:
        return False
    if (after.body == source.body and not wording(source, language)) or _follows_links(origin, source, before, after):
        return True
    reworded = is_reworded(before, after, origin, source, language)
    if wording(origin, language) != wording(source, language) and wording(source, language):
        return reworded
    if before.key == after.key and origin.key != source.key:
        return False
    return _follows_literals(origin, source, before, after, language, reworded)


def _follows_links(origin: Block, source: Block, before: Block, after: Block) -> bool:
    if not (_only_links_differ(origin, source) and _only_links_differ(before, after)):
        return False
    gone = set(_DESTINATION.findall(origin.key)) - set(_DESTINATION.findall(source.key))
    return before.key != after.key and not any(link in after.key for link in gone)


def _follows_literals(
    origin: Block, source: Block, before: Block, after: Block, language: Language, reworded: bool
) -> bool:
    old, new, was, now = (_literals(block, language) for block in (origin, source, before, after))
    if any(now[token] > new[token] and now[token] >= was[token] for token in old - new):
        return False
    if reworded:
        return True
    old_links, new_links, links_before, links_after = (
        [token.text for token in of_kind(block.body, language, "link")] for block in (origin, source, before, after)
    )
    # A translation's links may be spelt in a way of their own, so any change to them counts.
    if old_links != new_links and links_before == links_after != new_links:
        return False
    # English counts in thousands, and Chinese in ten thousands.
    if re.search(r"\d\s*[万亿]", source.body) and was != now:
        return True
    return all(now[token] for token in new - old if token[0] != "link")


def _literals(block: Block, language: Language) -> Counter[tuple[str, str]]:
    kinds = ("link", "code", "math", "number", "name", "tag")
    return Counter(token[:2] for token in tokenize(block.body, language) if token.kind in kinds)
