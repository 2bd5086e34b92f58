"""An answer fits the place of its block: its lines, its cells, its comment markers."""

from collections import Counter
from collections.abc import Iterator

from agent_tools.markdown.blocks import cells
from agent_tools.markdown.parser import events
from agent_tools.translation.rules.texts import Texts
from agent_tools.workspace.patterns import lazy_pattern

_COMMENT_START = lazy_pattern(r"\s*(//+|#+|/\*+)")
_BLANK_LINE = lazy_pattern(r"\n\s*\n")


def lines(texts: Texts) -> Iterator[str]:
    source, answer = texts.source, texts.translation
    if "\n" in answer and "\n" not in source and texts.kind not in ("paragraph", "html"):
        yield f"a {texts.kind} has to stay on one line"
    elif _BLANK_LINE.search(answer) and not _BLANK_LINE.search(source):
        yield "it holds a blank line, which would split the block"


def table_cells(texts: Texts) -> Iterator[str]:
    if texts.kind == "table row":
        wanted, got = ([bool(cell.strip()) for cell in cells(row)] for row in (texts.source, texts.translation))
        if wanted != got:
            yield "its cells are not the source's; keep every | and leave no cell empty"


def block_markers(texts: Texts) -> Iterator[str]:
    if texts.kind in ("paragraph", "heading"):
        added = event_counts(texts.translation) - event_counts(texts.source)
        # A heading may start with a number, which reads as a list when it stands alone.
        starts = {
            "Heading",
            "CodeBlock",
            "BlockQuote",
            "Table",
            "Rule",
            "HtmlBlock",
            "Item" * (texts.kind != "heading"),
        }
        if starts & added.keys():
            yield "it starts a heading, list, quote or code block; give the text alone, with no marker"


def comment_markers(texts: Texts) -> Iterator[str]:
    if texts.kind != "comment":
        return
    source, answer = texts.source, texts.translation
    marker = found[1] if (found := _COMMENT_START.match(source)) else ""
    if marker.startswith("/*"):
        wanted, got = (
            (text.startswith("/*"), text.count("*/"), text.endswith("*/")) for text in (source.lstrip(), answer)
        )
        if wanted != got:
            yield "it has to keep the comment's /* and */"
    elif not all(line.lstrip().startswith(marker[: 1 if marker[:1] == "#" else 2]) for line in answer.split("\n")):
        yield f"each line has to start with {marker}, as in the source"
    if answer.endswith("\\") != source.endswith("\\"):
        yield "a backslash at its end would join the next line of code to the comment"


def event_counts(text: str) -> Counter[str]:
    return Counter(kind for kind, *_ in events(text.encode(), "an answer"))
