"""`index check`: where pages disagree with the code."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from agent_tools.cpp.model import CLASS_KINDS, Declaration, Source
from agent_tools.cpp.type_names import parse_type
from agent_tools.index.facts import page_facts
from agent_tools.index.known import Known
from agent_tools.index.library import Index, near_names
from agent_tools.index.prototypes import (
    Difference,
    class_differences,
    function_differences,
    instance_differences,
    members_of,
)
from agent_tools.index.samples import Row, Sample, read_page, read_sample
from agent_tools.markdown.links import resolve
from agent_tools.project.layouts import HEADERS
from agent_tools.workspace.errors import UserError
from agent_tools.workspace.reports import Finding
from agent_tools.workspace.text import line_at

_QUALIFIED_NAME = re.compile(r"(?<![\w:>])(?:\w+::)+\w+(?![\w*{])", re.A)
_ALIAS = re.compile(rb"\b(?:class|using|typename) +(\w+)\s*[=,>]")
_DEFINITION = re.compile(rb"\b(?:struct|class) +(\w+)\s*[{:<]")
_PLACEHOLDER = re.compile(r"(?i:xxx|yyy|\.\.\.|[*{}<>$])|(?<![A-Za-z])(?i:my|your|new|custom|some)(?![a-z])")
_PATH = re.compile(r"[\w.-]+(?:/[\w.-]+)+\.(?:md|h|hpp|cpp)")
_COMPOUND_NAME = re.compile(r"(?:\w+::)*([A-Z](?>[A-Za-z0-9]*?[a-z0-9][A-Z])\w*+)(?:<.*>)?")
_NAME_COLUMN = re.compile(
    r"(?i)(?:推荐 ?|recommended )?(?:kernel|block|blockmmad|scheduler|tiling|policy|scheduletype|epilogue|tile|"
    r"name|symbol|component|class|api|名称|组件名?称?|类名|符号)"
)
_MEMBER_COLUMN = re.compile(r"(?i)member(?: type| alias)?|成员(?:类型|别名)?")
_HISTORY = re.compile(r"CHANGELOG|new_versions|release", re.I)
_DEEPEST_NAMESPACE = 20
_WARNINGS = ("renamed-parameter",)


def check(index: Index, typed: list[str], outside: list[str]) -> list[Finding]:
    """`outside` are those of the typed pages that lie outside the checkout."""
    repo = index.repo
    if not index.libraries():
        raise UserError("this repository has no C++ headers under include/ to check pages against")
    known = Known(index)
    pages = [path for path in known.own_files if path.endswith(".md")]
    if typed:
        chosen = repo.select([name for name in typed if name not in outside], pages, "Markdown")
    else:
        chosen = {path for path in pages if not _HISTORY.search(path) and not path.startswith(".")}
    findings = [found for name in outside for found in PageCheck(known, name, Path(name).read_bytes()).findings()]
    for path in sorted(chosen):
        try:
            findings += PageCheck(known, path, repo.read(path) or b"").findings()
        except UserError as error:
            findings.append(Finding("unreadable", path, 1, "warning", str(error)))
    return findings


class PageCheck:
    def __init__(self, known: Known, path: str, data: bytes) -> None:
        self.known = known
        self.table = known.table
        self.path = path
        self.data = data
        self.page = read_page(path, data)
        self.subjects = known.subjects.get(path, [])
        self.facts = page_facts(path, data.decode("utf-8-sig")) if path in known.files else None
        code = b"\n".join(sample.code for sample in self.page.samples)
        self.own_aliases = {name.decode() for name in _ALIAS.findall(code)}
        self.own_types = {name.decode() for name in _DEFINITION.findall(code)}
        # A primary template's page speaks for its specializations, wherever they are.
        primaries = {symbol.qualified_name for symbol in self.subjects if not symbol.declaration.is_specialization}
        family = self.subjects + [symbol for name in primaries for symbol in self.table.named(name)]
        inherited = [members_of(symbol.declaration, self.table) for symbol in family]
        self.members_are_known = bool(inherited) and None not in inherited
        self.members = [
            member
            for symbol, members in zip(family, inherited, strict=True)
            for member in members or symbol.declaration.members
        ]

    def findings(self) -> list[Finding]:
        differences = list(self._location())
        rows = {row.line for row in self.page.rows}
        for sample in self.page.samples:
            differences += [(rule, sample.line + line - 1, message) for rule, line, message in self._sample(sample)]
        for line, text in self.page.inline:
            differences += [("unknown-name", line, message) for _, message in self._names(text)]
            is_header = text.startswith((f"{HEADERS}/", *self.known.library_folders)) and text.endswith((".h", ".hpp"))
            if is_header and self._is_dead_path(text):
                differences.append(("dead-row" if line in rows else "missing-include", line, f"{text} does not exist"))
        for row in self.page.rows:
            differences += self._row(row)
        first: dict[tuple[str, str], int] = {}
        for rule, line, message in sorted(differences, key=lambda difference: difference[1]):
            first.setdefault((rule, message), line)
        return [
            Finding(rule, self.path, line, "warning" if rule in _WARNINGS else "error", message)
            for (rule, message), line in first.items()
        ]

    def _location(self) -> Iterator[Difference]:
        for location in self.facts.locations if self.facts else ():
            if location.endswith((".h", ".hpp")) and location not in self.known.files:
                line = line_at(self.data, max(self.data.find(posixpath.basename(location).encode()), 0))
                yield "missing-include", line, f"the code location {location} does not exist{self._moved(location)}"

    def _moved(self, header: str) -> str:
        found = [
            path for path in self.known.ending_in(posixpath.basename(header)) if self.known.checkout.header_name(path)
        ]
        return f"; there is {found[0]}" if len(found) == 1 else ""

    def _sample(self, sample: Sample) -> Iterator[Difference]:
        if not (self.subjects or re.search(rb"::|#include|struct |void |inline ", sample.code)):
            return
        source = read_sample(sample.code)
        for include in source.includes:
            target = include.target
            in_library = "/" in target and target.partition("/")[0] in self.known.library_folders
            if in_library and not self.known.ending_in(target) and not _PLACEHOLDER.search(target):
                yield "missing-include", include.line, f"{HEADERS}/{target} does not exist{self._moved(target)}"
        text = source.code.decode(errors="replace")
        line, counted = 1, 0
        for offset, message in self._names(text):
            line, counted = line + text.count("\n", counted, offset), offset
            yield "unknown-name", line, message
        for shown in source.declarations:
            breaks = [span.start for span in source.broken if shown.span.holds(span.start)]
            if breaks and shown.kind in CLASS_KINDS and min(breaks) >= shown.name_span.end:
                shown.members, breaks = (), []  # its head is sound
            if not breaks:
                yield from self._declaration(shown, source)

    def _declaration(self, shown: Declaration, source: Source) -> Iterator[Difference]:
        named = self.table.named(shown.name)
        members = [member for member in self.members if member.name == shown.name]
        if shown.kind in CLASS_KINDS:
            headers = {symbol.path for symbol in self.subjects}
            spaces = {symbol.declaration.scope for symbol in named if symbol.path in headers}
            real = [member for member in members if member.kind in CLASS_KINDS] or [
                symbol.declaration
                for symbol in named
                if symbol.declaration.kind in CLASS_KINDS
                and (symbol.declaration.scope in spaces if spaces else symbol.layer != "Utility")
            ]
            if real:
                yield from class_differences(shown, real, self.table)
        elif shown.kind == "function" and shown.body is None and shown.type:
            if self._is_about(shown.name):
                # A title alone cannot tell a function from a method of the same name.
                members = [symbol.declaration for symbol in named] + self.known.methods.get(shown.name, [])
            if any(function_differences(shown, members)):
                yield from function_differences(shown, members + self.known.implemented(shown.name))
        elif shown.kind == "alias" and shown.value and "..." not in source.text(shown.span):
            for node in parse_type(shown.value.text).walk():
                if node.name.rpartition("::")[0] in self.known.namespaces and "/*" not in source.text(shown.span):
                    yield from instance_differences(node, shown.line, self.table)

    def _is_about(self, function: str) -> bool:
        """By its code location, or as an API page whose title names the function or its family."""
        if any(symbol.name == function for symbol in self.subjects):
            return True
        if not self.facts or self.facts.locations or "api" not in self.path.lower().split("/"):
            return False
        return any(function.startswith(word) for word in re.findall(r"\w{4,}", self.facts.title, re.A))

    def _names(self, text: str) -> Iterator[tuple[int, str]]:
        namespaces = self.known.namespaces
        for match in _QUALIFIED_NAME.finditer(text):
            parts = match[0].split("::", _DEEPEST_NAMESPACE)
            length = max((count for count in range(1, len(parts)) if "::".join(parts[:count]) in namespaces), default=0)
            space, name = "::".join(parts[:length]), parts[length]
            if not space or name in namespaces[space] or name in self.own_types or _PLACEHOLDER.search(name):
                continue
            elsewhere = [symbol.qualified_name for symbol in self.table.named(name)]
            # Not a symbol but in the code: an enumerator, or brought in by a using-declaration.
            if space in self.own_aliases or (not elsewhere and name in self.known.words):
                continue
            if elsewhere or not self.known.other_code(name):
                near = elsewhere or near_names(name, sorted(namespaces[space]), 1)
                yield match.start(), f"{space}::{name} does not exist" + (f"; there is {near[0]}" if near else "")

    def _row(self, row: Row) -> Iterator[Difference]:
        names_a_module = any(_NAME_COLUMN.fullmatch(cell.column) for cell in row.cells)
        for cell in row.cells:
            for path in cell.codes:
                if path.partition("/")[0] in self.known.top_folders and self._is_dead_path(path):
                    yield "dead-row", row.line, f"{path} does not exist"
            for link in cell.links if self.facts and names_a_module else ():
                target = resolve(self.path, link)
                if target and _PATH.fullmatch(target.path) and target.path not in self.known.files:
                    yield "dead-row", row.line, f"{target.path} does not exist"
            for name in [match[1] for code in cell.codes if (match := _COMPOUND_NAME.fullmatch(code))]:
                if _MEMBER_COLUMN.fullmatch(cell.column) and self.members_are_known:
                    if not any(found.name == name for member in self.members for found in member.walk()):
                        yield "unknown-member", row.line, f"{self.subjects[0].name} has no member {name} in the code"
                elif _NAME_COLUMN.fullmatch(cell.column) and self._is_unknown(name):
                    yield "dead-row", row.line, f"{name} is nowhere in the code"

    def _is_dead_path(self, text: str) -> bool:
        return bool(_PATH.fullmatch(text)) and not _PLACEHOLDER.search(text) and not self.known.ending_in(text)

    def _is_unknown(self, name: str) -> bool:
        if name in self.known.words or name in self.own_types or _PLACEHOLDER.search(name):
            return False
        return not self.known.other_code(name)
