"""An answer keeps its source's links, HTML and emphasis."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from agent_tools.glossary.glosses import overlap
from agent_tools.markdown.parser import CHINESE
from agent_tools.translation.rules.form import event_counts
from agent_tools.translation.rules.names import without_language
from agent_tools.translation.rules.texts import Texts
from agent_tools.translation.tokens import of_kind
from agent_tools.workspace.patterns import lazy_pattern

_STYLE = lazy_pattern("</?(?:sup|sub|br|b|i|em|strong|code)>")
_INLINE_LINK = lazy_pattern(r"\[([^\[\]]+)\]\(([^()\s]+)")
_MOST_LINKS = 20
_KEPT = {"tag": "HTML", "label": "link label or marker"}


def links(texts: Texts) -> Iterator[str]:
    wanted, got = _listed(texts, "link")
    for own in [link for link in got - wanted if "://" in link]:
        # A site's page in the other language is the same page.
        for link in [link for link in wanted - got if without_language(link) == without_language(own)][:1]:
            got[link] = got.pop(own)
    yield from (f"it lacks or changes the link {link}; keep links as the source has them" for link in wanted - got)
    yield from (f"it adds the link {link}" for link in got - wanted)
    if wanted == got and not texts.in_code:
        source, answer = event_counts(texts.source), event_counts(texts.translation)
        for kind in ("Link", "Image"):
            if answer[kind] < source[kind]:
                yield f"the brackets of one {kind.lower()} are broken"
    if texts.translation.count("[](") > texts.source.count("[]("):
        yield "one of its links has no text"


def swapped_links(texts: Texts) -> Iterator[str]:
    """The texts of two links may each fit the other's address better."""
    chinese, english = ({link: label for label, link in _INLINE_LINK.findall(text)} for text in texts.raw)

    def fit(zh: str, en: str) -> float:
        return 1.0 if chinese[zh] == english[en] else overlap(chinese[zh], english[en]).share

    for one, other in combinations([link for link in chinese if link in english][:_MOST_LINKS], 2):
        if fit(one, other) > fit(one, one) and fit(other, one) > fit(other, other):
            yield f"the links to {one} and {other} seem to have changed places"


def tags(texts: Texts) -> Iterator[str]:
    if texts.in_code:
        return
    for kind, name in _KEPT.items():
        wanted, got = _listed(texts, kind)
        yield from (f"it lacks or changes the {name} {text}" for text in wanted - got)
        yield from (f"it adds the {name} {text}" for text in got - wanted if not _STYLE.fullmatch(text))
    if texts.translation.count("<!--") != texts.source.count("<!--"):
        yield "its comment marks (<!--) are not the source's"


def emphasis(texts: Texts) -> Iterator[str]:
    """A translation may stress other words than its source, but does not lose the bold that it had."""
    if texts.in_code:
        return
    # Counted as text: beside Chinese punctuation, a parser does not see every bold span that the author meant.
    wanted, got = (text.replace("\\*", "").count("**") for text in (texts.source, texts.translation))
    if got % 2 > wanted % 2 or (wanted and not got and "**" in texts.old_translation):
        yield "its bold marks (**) are not the source's"
    if texts.translation.count("~~") != texts.source.count("~~"):
        yield "its struck-out marks (~~) are not the source's"
    if (texts.translation.count("$") - texts.source.count("$")) % 2:
        yield "its math marks ($) are not the source's"


def translated_code(texts: Texts) -> Iterator[str]:
    """Code that holds Chinese may come back in other words, and has to come back."""
    if texts.language == "zh" and len(texts.en.code) < len(texts.zh.code):
        for span in texts.zh.code:
            if CHINESE.search(span) and not overlap(span, texts.en.plain).chinese_found:
                yield f"it lacks the code `{span}`, translated"


def _listed(texts: Texts, kind: str) -> tuple[Counter[str], Counter[str]]:
    source, answer = (
        Counter(token.text for token in of_kind(text, "zh", kind)) for text in (texts.source, texts.translation)
    )
    return source, answer
