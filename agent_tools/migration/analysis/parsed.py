"""Parsed files, cached by content. Parsing function bodies is most of what a survey costs."""

import contextlib
import zlib
from functools import cache

from agent_tools.cpp.model import Source
from agent_tools.cpp.reader import read_source
from agent_tools.index.store import pack, unpack
from agent_tools.workspace.cache import cache_dir, digest
from agent_tools.workspace.cache_files import code_stamp, write_whole


def parsed(data: bytes) -> Source:
    location = cache_dir("migration", "parsed") / digest(_reader_version(), data)
    with contextlib.suppress(FileNotFoundError, zlib.error):
        source: Source = unpack(location.read_bytes())
        return source
    source = read_source(data)
    write_whole(location, pack(source))
    return source


@cache
def _reader_version() -> str:
    return code_stamp("cpp")
