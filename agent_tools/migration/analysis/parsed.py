"""Parsed files, cached by content. Parsing function bodies is most of what a survey costs."""

from agent_tools.cpp.model import Source
from agent_tools.cpp.reader import read_source
from agent_tools.workspace.cache import code_stamp, digest, keep, recall


def parsed(data: bytes) -> Source:
    key = digest(code_stamp("cpp"), data)
    source: Source | None = recall("parsed", key)
    if source is None:
        source = read_source(data)
        keep("parsed", key, source)
    return source
