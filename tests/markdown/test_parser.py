from hypothesis import given
from hypothesis import strategies as st

from agent_tools.markdown.parser import events, some_events

PIECES = [
    "# ",
    "- [x] ",
    "> ",
    "1. ",
    "\n",
    "\n\n",
    "  \n",
    "字",
    "a",
    "`c`",
    "[",
    "](d)",
    "![",
    "<b>",
    "**",
    "---",
    "```",
]
PAGES = st.lists(st.sampled_from([*PIECES, "|a|\n|-|\n|b|\n", "$x$", "[^1]", "[^1]: "]), max_size=25).map("".join)
KINDS = ["Code", "List", "/List", "/BlockQuote", "TableCell", "SoftBreak", "Rule", "InlineHtml", "Image", "/Heading"]


@given(PAGES, st.sets(st.sampled_from(KINDS)))
def test_some_events_are_those_of_all_events(text, kinds):
    data, kinds = f"\ufeff{text}".encode(), kinds | {"Link", "/Link"}
    everything = [event for event in events(data, "a.md") if event[0] in (*kinds, "Text")]
    assert list(some_events(data, "a.md", kinds)) == everything
    links = [range(start, end) for kind, _, start, end in everything if kind == "Link"]
    in_links = [event for event in everything if event[0] != "Text" or any(event[2] in link for link in links)]
    assert list(some_events(data, "a.md", kinds, text_in=("Link",))) == in_links
