"""An answer keeps the syntax of containers, shortcodes and attributes, and translates the words in them."""

import re
from collections.abc import Iterator

from agent_tools.markdown.parser import CHINESE
from agent_tools.markdown.site_syntax import Value, syntax_lines, values
from agent_tools.translation.rules.texts import Texts
from agent_tools.translation.tokens import tag_spans

_EXPRESSION = re.compile(r"(?<![\w}\\^])\{(?:/\*[^{}]*\*/|[a-z]\w*(?:\.\w+)+)\}", re.ASCII)


def containers(texts: Texts) -> Iterator[str]:
    if not texts.in_code and (wanted := syntax_lines(texts.source)) != syntax_lines(texts.translation):
        yield f"it has to keep these lines of the source, each on a line of its own: {', '.join(wanted) or 'none'}"


def expressions(texts: Texts) -> Iterator[str]:
    """In MDX, what stands in braces is code or a comment."""
    wanted, got = (
        [re.sub(r"(?s)/\*.*\*/", "/*…*/", each) for each in _EXPRESSION.findall(text)]
        for text in (texts.source, texts.translation)
    )
    if not texts.in_code:
        yield from (f"it lacks or changes {each}" for each in wanted if each not in got)


def fence_titles(texts: Texts) -> Iterator[str]:
    if texts.kind == "title of a code block":
        for mark in '"`[]':
            if texts.translation.count(mark) != texts.source.count(mark):
                yield f"a {mark} that the source does not have, or a missing one, would break the fence"


def fixed_values(texts: Texts) -> Iterator[str]:
    kept = {value.text for value in _values(texts.translation)}
    for value in () if texts.in_code else _values(texts.source):
        if value.role == "free" and not value.is_prose and value.text not in kept:
            yield f'it lacks or changes the value "{value.text}"'


def translated_values(texts: Texts) -> Iterator[str]:
    if texts.language == "zh" and not texts.in_code:
        for value in _values(texts.translation):
            if value.is_prose and CHINESE.search(value.text) and value.text not in texts.old_translation:
                yield f'the value "{value.text}" is shown to readers, and is still Chinese'


def _values(text: str) -> list[Value]:
    return [value for start, end in tag_spans(text) for value in values(text, start, end)]
