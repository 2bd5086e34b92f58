"""What one file contributes to the index, whatever the other files hold."""

from __future__ import annotations

import re
from dataclasses import dataclass

from agent_tools.cpp.masking import code_only
from agent_tools.cpp.model import Declaration, Include, Source
from agent_tools.cpp.reader import read_source
from agent_tools.cpp.templates.aliases import Aliases, substitute, template_bindings
from agent_tools.markdown import links
from agent_tools.project.checkout import Checkout

_NAME_BYTES = bytes(byte if (chr(byte).isalnum() and byte < 128) or byte in b"_:" else 32 for byte in range(256))
_USING_NAMESPACE = re.compile(rb"namespace\s+([\w:]+)\s*[;{]")
_DECLARED_NAME = re.compile(rb"using (\w+) =")
_HEADING = re.compile(r"^#{1,4} +(.*)", re.M)
_TAG_OR_ESCAPE = re.compile(r"<a [^>]*>|</a>|\{[^}]*\}|[\\`*]")
_CODE_LOCATION = re.compile(r"^.{0,12}?(?:代码位置|code location).*", re.M | re.I)
_DEFINED_TYPE = re.compile(r"^(?:template *<.*> *)?(?:struct|class) +(\w+)", re.M)
_COMPOUND_NAME = re.compile(r"(?:[A-Z][a-z0-9]+){2}\w*", re.A)


@dataclass(slots=True)
class CodeFacts:
    names: str  # those in the code, as qualified there, but for its own aliases; separated by spaces
    namespaces: tuple[str, ...]  # opened or used
    declarations: tuple[Declaration, ...] = ()  # of a library header
    includes: tuple[Include, ...] = ()
    types: tuple[tuple[int, str], ...] = ()  # an example's template instances, expanded, with their lines
    broken_lines: tuple[int, ...] = ()

    def words(self) -> list[str]:
        return self.names.replace(":", " ").split() + [found.name for top in self.declarations for found in top.walk()]


@dataclass(slots=True)
class PageFacts:
    title: str
    locations: tuple[str, ...]  # where its code location links lead
    subjects: frozenset[str]  # names in its headings, and types that it defines
    sections: tuple[str, ...]  # headings that are one name


Facts = CodeFacts | PageFacts


def facts_of(checkout: Checkout, path: str, data: bytes) -> Facts:
    if path.endswith(".md"):
        return page_facts(path, data.decode("utf-8-sig", errors="replace"))
    if checkout.header_name(path):
        source = read_source(data, bodies=False)
        facts = _names(source.code)
        facts.declarations, facts.includes = source.declarations, source.includes
        facts.broken_lines = tuple(sorted({source.line(span.start) for span in source.broken}))
        return facts
    if b"Blaze::" in data or (b"atlass" in data and checkout.may_be_example(path)):
        return user_facts(read_source(data))
    return _names(code_only(data)[0])


def user_facts(source: Source) -> CodeFacts:
    """Of a file that may put a kernel together."""
    facts = _names(source.code)
    facts.includes, facts.types = source.includes, _instances(source)
    return facts


def _names(code: bytes) -> CodeFacts:
    names = set(code.translate(_NAME_BYTES).split()).difference(_DECLARED_NAME.findall(code))
    namespaces = sorted({name.decode() for name in _USING_NAMESPACE.findall(code)})
    return CodeFacts(b" ".join(names).decode(), tuple(namespaces))


def _instances(source: Source) -> tuple[tuple[int, str], ...]:
    """The template instances that the file names, once for each way in which it calls the function around them."""
    aliases = Aliases(source.declarations)
    first_line: dict[str, int] = {}
    for top in source.declarations:
        instances = []
        for found in top.walk():
            written = found.value.text if found.kind == "alias" and found.value else found.type
            if ("<" in written or found.kind == "alias") and not written.startswith("std::vector"):
                instances.append((found.line, aliases.expand(written, found.span.start)))
        for given in template_bindings(source, aliases, top) if instances else ():
            for line, text in instances:
                first_line.setdefault(substitute(text, given), line)
    return tuple((line, text) for text, line in first_line.items() if "<" in text or "::" in text)


def page_facts(path: str, text: str) -> PageFacts:
    headings = [_TAG_OR_ESCAPE.sub("", heading).strip() for heading in _HEADING.findall(text)]
    lines = [line.strip().encode() for line in _CODE_LOCATION.findall(text[:3000])]
    written = (line[start:end].decode() for line in lines for start, end in links.inline_destinations(line, path))
    locations = [target.path for link in written if (target := links.resolve(path, link)) and target.path != path]
    subjects = re.findall(r"[A-Za-z_]\w*", " ".join(headings), re.A) + _DEFINED_TYPE.findall(text) if locations else []
    sections = tuple(heading for heading in headings[1:] if _COMPOUND_NAME.fullmatch(heading))
    return PageFacts(headings[0] if headings else "", tuple(locations), frozenset(subjects), sections)
