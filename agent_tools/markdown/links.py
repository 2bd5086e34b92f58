"""Where a link's destination stands in a page, and what it points at."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import quote, unquote

from agent_tools.workspace.patterns import lazy_pattern

_EXTERNAL = lazy_pattern(r"[a-zA-Z][a-zA-Z0-9+.-]*:|//")
_DESTINATION = lazy_pattern(rb"\s*(?:<([^<>\n]*)>|((?:[^\s()\\]++|\\.|\((?:[^\s()]|\([^\s()]*\))*\))*))")
_HTML_TAG = lazy_pattern(rb"<[a-zA-Z][^<>]*")
_HTML_ATTRIBUTE = lazy_pattern(rb"""\s([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'<>]+))""")
# One image of a `srcset`: its address, which may hold commas, and then a width or a density.
_CANDIDATE = lazy_pattern(rb"([^\s,](?:\S*[^\s,])?)(?:,|[^,]*)")
_HOSTED = lazy_pattern(
    r"https?://(?:www\.|raw\.)?([^/]+(?:/[^/]+){2})(?:/-)?/(?:blob|tree|raw)/([^/?#]+)(/.*)", re.IGNORECASE
)


class Target(NamedTuple):
    # From the repository's root; it starts with `..` if the link leaves the repository.
    path: str
    anchor: str


def inline_destination(data: bytes, text_end: int) -> tuple[int, int]:
    """The range of the destination in `[text](destination)`, given where the last event of its text ends."""
    return _destination_at(data, data.index(b"](", text_end) + 2)


def definition_destination(data: bytes, start: int) -> tuple[int, int]:
    """The range of the destination in the `[label]: destination` at `start`."""
    return _destination_at(data, data.index(b"]:", start) + 2)


def html_destinations(data: bytes, start: int, end: int) -> Iterator[tuple[int, int]]:
    for tag in _HTML_TAG.finditer(data, start, end):
        for attribute in _HTML_ATTRIBUTE.finditer(data, *tag.span()):
            name, value = attribute[1].lower(), attribute.span(attribute.lastindex or 0)
            if name == b"srcset":
                yield from (image.span(1) for image in _CANDIDATE.finditer(data, *value))
            elif name in (b"href", b"src"):
                yield value


def inline_destinations(data: bytes, name: str) -> Iterator[tuple[int, int]]:
    """The range of the destination of each link and image that has it in place, and not in a definition."""
    from agent_tools.markdown.parser import events

    kinds, text_end = [], 0
    for kind, detail, start, end in events(data, name):
        if kind in ("Link", "Image"):
            kinds.append(detail["link_type"])
        elif kind in ("/Link", "/Image") and kinds.pop() == "Inline":
            yield inline_destination(data, text_end)
        text_end = start if kind in ("Link", "Image") else end


def resolve(page: str, destination: str) -> Target | None:
    """What a link on `page` points at; None for a URL."""
    if _EXTERNAL.match(destination):
        return None
    location, _, anchor = destination.partition("#")
    path = unquote(location.partition("?")[0])
    if not path:
        return Target(page, unquote(anchor))
    joined = path.lstrip("/") if path.startswith("/") else page[: page.rfind("/") + 1] + path
    return Target(posixpath.normpath(joined), unquote(anchor))


def resolve_hosted(url: str) -> tuple[str, Target] | None:
    """For a link to a file on a git host: `host/owner/name@ref`, and the target inside that repository."""
    found = _HOSTED.match(url)
    target = found and resolve("", "/" + found[3].lstrip("/"))
    return (f"{found[1].lower()}@{found[2]}", target) if found and target else None


def respelt(written: str, page: str, path: str, *, hosted: bool) -> str:
    """The destination `written`, which has no anchor, made to lead to `path` in the same manner."""
    if hosted:
        spelt = hosted_prefix(written) + relative_path("", path, like="/" + written)
    else:
        spelt = relative_path(page, path, like=written)
    return quote(spelt, safe="/:%") if is_encoded(written) else spelt


def is_encoded(destination: str) -> bool:
    """Whether characters beyond ASCII are written with percent signs."""
    return bool(re.search("%[89A-Fa-f][0-9A-Fa-f]", destination))


def hosted_prefix(url: str) -> str:
    """The part of such a link that comes before the path."""
    found = _HOSTED.match(url)
    return url[: found.start(3)] if found else ""


def relative_path(page: str, path: str, like: str = "") -> str:
    """How `page` spells a link to `path`, in the manner of the existing destination `like`."""
    if like.startswith("/"):
        spelt = "/" + path
    else:
        spelt = posixpath.relpath("/" + path, "/" + posixpath.dirname(page))
        if like.startswith("./") and not spelt.startswith("."):
            spelt = "./" + spelt
    if like.partition("#")[0].endswith("/"):
        spelt += "/"
    unsafe = '%#?<>"' if " " in like else '%#?<>" '
    if spelt.count("(") != spelt.count(")"):
        unsafe += "()"
    return "".join(f"%{ord(character):02X}" if character in unsafe else character for character in spelt)


def _destination_at(data: bytes, position: int) -> tuple[int, int]:
    found = _DESTINATION.match(data, position)
    assert found, "the pattern matches the empty string"
    return found.span(found.lastindex or 0)
