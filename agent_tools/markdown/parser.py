"""The one way that a page is parsed."""

import codecs
import re
from collections.abc import Collection, Container, Iterator
from typing import Any

import pyromark

from agent_tools.workspace.errors import UserError
from agent_tools.workspace.text import decode

MAX_PAGE_BYTES = 8_000_000
OPTIONS = (
    pyromark.Options.ENABLE_TABLES
    | pyromark.Options.ENABLE_FOOTNOTES
    | pyromark.Options.ENABLE_STRIKETHROUGH
    | pyromark.Options.ENABLE_TASKLISTS
    | pyromark.Options.ENABLE_YAML_STYLE_METADATA_BLOCKS
    | pyromark.Options.ENABLE_MATH
)
CHINESE = re.compile("[\u3400-\u9fff]")


def page_text(data: bytes, name: str) -> tuple[str, int]:
    """A page's text, and the bytes of byte order mark to add to each of pyromark's offsets."""
    if len(data) > MAX_PAGE_BYTES:
        raise UserError(f"{name}: larger than {MAX_PAGE_BYTES // 1_000_000} MB; split the page")
    return decode(data, name), len(codecs.BOM_UTF8) * data.startswith(codecs.BOM_UTF8)


def events(data: bytes, name: str, opaque: Container[str] = ()) -> Iterator[tuple[str, Any, int, int]]:
    """Yields (kind, detail, start, end), with offsets into `data`.

    Containers open with their own name, such as `Heading`, and close with `/Heading`. Those of an `opaque` kind
    yield neither their content nor their close.
    """
    text, shift = page_text(data, name)
    event: Any
    detail: Any
    stream = pyromark.events_with_range(text, options=OPTIONS, merge_text=True)
    for event, where in stream:
        kind, detail = (event, None) if type(event) is str else event.popitem()
        if kind == "Start":
            kind, detail = (detail, None) if type(detail) is str else detail.popitem()
            if kind in opaque:
                # The close is the first event that has the container's range and is a close.
                for event, inner in stream:
                    if inner == where and "End" in event and kind in str(event):
                        break
        elif kind == "End":
            kind, detail = "/" + (detail if type(detail) is str else next(iter(detail))), None
        yield kind, detail, where["start"] + shift, where["end"] + shift


def some_events(
    data: bytes, name: str, kinds: Collection[str], text_in: Container[str] | None = None
) -> Iterator[tuple[str, Any, int, int]]:
    """Those of `events` that have one of the `kinds`, and the text: all, or that in the containers `text_in`.

    It takes half the time of `events`. A container in `text_in` has to be among the `kinds`, and its close too.
    """
    text, shift = page_text(data, name)
    closes = {kind[1:]: kind for kind in kinds if kind[0] == "/"}
    wants_text, text_in = int(text_in is None), text_in or ()
    event: Any
    for event, where in pyromark.events_with_range(text, options=OPTIONS, merge_text=True):
        if "Text" in event:
            if wants_text:
                yield "Text", event["Text"], where["start"] + shift, where["end"] + shift
        elif "End" in event:
            kind = event["End"]
            if (kind := kind if type(kind) is str else kind.popitem()[0]) in closes:
                wants_text -= kind in text_in
                yield closes[kind], None, where["start"] + shift, where["end"] + shift
        else:
            if "Start" in event:
                event = event["Start"]
            kind, detail = (event, None) if type(event) is str else event.popitem()
            if kind in kinds:
                wants_text += kind in text_in
                yield kind, detail, where["start"] + shift, where["end"] + shift


def definitions(data: bytes, name: str) -> Iterator[tuple[str, str, int, int]]:
    """Yields (label, destination, start, end) for each `[label]: destination`, which has no event."""
    if b"]:" in data:
        text, shift = page_text(data, name)
        for label, found in pyromark.reference_definitions(text, options=OPTIONS).items():
            yield label, found["dest"], found["span"]["start"] + shift, found["span"]["end"] + shift
