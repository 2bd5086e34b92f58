"""Reads "right form / wrong form" tables, such as those in a repository's AGENTS.md."""

import re
from collections.abc import Iterator

from agent_tools.glossary.terms import Term
from agent_tools.markdown.parser import events
from agent_tools.workspace.patterns import lazy_pattern

_WRONG = lazy_pattern(
    r"错误(?:写法|用法|形式|拼写)|^(?:常见)?错误$|误写|^(?:wrong|incorrect|avoid|misspel)", re.IGNORECASE
)
_RIGHT = lazy_pattern(r"^(?:正确|推荐写法|规范写法|right|correct|preferred|use$)", re.IGNORECASE)
_ALTERNATIVES = lazy_pattern(r"\s+/\s+|、|\n")


def form_columns(header: list[str]) -> tuple[int, int] | None:
    """The columns of the right and of the wrong forms, if this is the header of such a table."""
    right = [column for column, title in enumerate(header) if _RIGHT.search(title.strip("*✅ "))]
    wrong = [column for column, title in enumerate(header) if _WRONG.search(title.strip("*❌ "))]
    return (right[0], wrong[0]) if right and wrong else None


def table_terms(data: bytes, name: str) -> Iterator[Term]:
    """A term for each wrong form in the page's tables. None of them fixes: a table gives no context."""
    for header, *rows in _tables(data, name):
        if columns := form_columns(header):
            for row in rows:
                rights, wrongs = (_ALTERNATIVES.split(row[column].strip()) for column in columns)
                if len(rights) != len(wrongs):
                    rights = [" / ".join(rights)] * len(wrongs)
                for right, wrong in zip(rights, wrongs, strict=True):
                    form, gap, rest = (part.strip() for part in wrong.partition("…"))
                    if right and form != right and any(map(str.isalnum, form)):
                        only = (f"~…{rest.partition('…')[0]}",) if gap else ()
                        yield Term(right, {form: right}, f"{name} lists it as a wrong form", only)


def _tables(data: bytes, name: str) -> Iterator[list[list[str]]]:
    rows: list[list[str]] = []
    for kind, detail, _, _ in events(data, name):
        if kind in ("TableHead", "TableRow"):
            rows.append([])
        elif kind == "TableCell":
            rows[-1].append("")
        elif kind == "/Table":
            yield rows
            rows = []
        elif rows and kind in ("Text", "Code"):
            rows[-1][-1] += detail
        elif rows and kind == "InlineHtml" and detail.lower().startswith("<br"):
            rows[-1][-1] += "\n"
