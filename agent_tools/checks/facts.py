"""What is known of a page. Its parts are plain tuples, which `marshal` stores and loads at C speed."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from agent_tools.markdown.anchors import HEADING_ID

# (start, end, level, title)
Heading = tuple[int, int, int, str]
# (start, end) of the destination, then the site ("" for a relative link), the target's path and anchor, and the text.
Link = tuple[int, int, str, str, str, str]


class Facts(NamedTuple):
    readable: bool = True
    empty: bool = False
    chinese: bool = False
    headings: Sequence[Heading] = ()
    # The anchors in its HTML, one a line.
    ids: str = ""
    links: Sequence[Link] = ()
    # The fields of each `Problem` that needs no other page to be seen.
    problems: Sequence[tuple[Any, ...]] = ()
    # (rule, start, end) for each stretch in which a comment switches a rule off.
    silences: Sequence[tuple[str, int, int]] = ()

    def outside_view(self) -> str:
        """All that the findings on other pages depend on."""
        outline, targets = [heading[2:] for heading in self.headings], [link[3] for link in self.links]
        return repr((self.readable, self.empty, self.chinese, outline, self.ids, targets))

    @property
    def title(self) -> str:
        title = self.headings[0][3] if self.headings else ""
        return (HEADING_ID.sub("", title) if "{" in title else title).strip()
