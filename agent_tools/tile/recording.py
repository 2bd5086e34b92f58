"""Runs cases that the oracle passed on the repository's stubs, to learn what the stubs log for them."""

from __future__ import annotations

import re
from functools import cache
from itertools import count
from typing import TYPE_CHECKING, NamedTuple

from agent_tools.cpp.dtypes import BITS
from agent_tools.cpp.model import Declaration
from agent_tools.cpp.reader import read_source
from agent_tools.cpu_model.diagnostics import explain
from agent_tools.tile.cases import UnitCase
from agent_tools.tile.catalog import Catalog
from agent_tools.tile.driver import TEMPLATES
from agent_tools.tile.isolation import build_what_can_be, numbered, without_origin
from agent_tools.tile.suite import ROOT, STUBS, Suite
from agent_tools.workspace.generating import templates_in

if TYPE_CHECKING:
    from jinja2 import Template

STUB_HEADERS = ("stub/kernel_operator.h", "stub/ascendc_logger.h")
_SOURCE = f"{ROOT}/recorder.cpp"
_SCALARS = ("uint8_t", "uint16_t", "uint32_t", "uint64_t", "int32_t", "bool")


class Field(NamedTuple):
    """A number that a call was given. A tensor has one without a name, its address; so has a scalar, its value."""

    argument: int
    type: str
    name: str
    value: int | str


class Logged(NamedTuple):
    instruction: str
    argument_count: int
    fields: list[Field]


@cache
def template(name: str) -> Template:
    return templates_in(TEMPLATES).get_template(name)


def record(catalog: Catalog, suite: Suite, cases: list[UnitCase]) -> list[list[Logged] | str]:
    """For each case, all of one architecture: its calls, or why the stubs cannot express it."""
    arch = cases[0].arch
    stubs = _Stubs(suite, arch)
    found: dict[UnitCase, list[Logged] | str] = {}

    def run(some: list[UnitCase]) -> None:
        includes = [*STUB_HEADERS, *catalog.includes([case.component for case in some])]
        head = template("recorder.cpp.j2").render(includes=includes, types=stubs.types, enums=stubs.enums)
        main = f"int main() {{ {' '.join(f'Catlass::Test::case{number}();' for number in range(len(some)))} }}"
        source = head + numbered(map(_function, count(), some)) + main
        reports = suite.run(_SOURCE, arch, {_SOURCE: source.encode()}).split("end\n")[:-1]
        found.update({case: stubs.parse(report, case) for case, report in zip(some, reports, strict=False)})
        if unreached := some[len(reports) :]:
            found[unreached[0]] = "it crashes on them"
        if unreached[1:]:
            run(unreached[1:])

    errors = build_what_can_be(cases, lambda case: case.component.symbol.include, run)
    return [_cause(errors[case]) if case in errors else found[case] for case in cases]


def _cause(log: str) -> str:
    detail = without_origin(explain(log, "/").detail)
    return detail.replace("the CPU model lacks", "they lack").replace("does not compile: ", "")


def _function(number: int, case: UnitCase) -> str:
    body = f"using namespace {case.component.declaration.scope or 'Catlass'}; {' '.join(case.statements)}"
    report = f'recorder::widths<{case.element}>(); recorder::calls<{case.element}>(); std::puts("end");'
    return f"namespace Catlass::Test {{ void case{number}() {{ {body} {report} std::fflush(stdout); }} }}"


class _Stubs:
    """The parameter structs and enums that the stubs declare."""

    def __init__(self, suite: Suite, arch: str) -> None:
        files = suite.files_of(f"{STUBS}/kernel_operator.h", {})
        declared = [found for data in files.values() for found in read_source(data).declarations if arch in found.archs]
        self.enums = {
            found.qualified_name: [member.name for member in found.members if arch in member.archs]
            for found in declared
            if found.kind == "enum" and found.name and found.body
        }
        self.types = {name: [""] for name in (*_SCALARS, *self.enums)}
        self._unset: set[tuple[str, str]] = set()
        for found in declared:
            if found.kind == "struct" and "Params" in found.name and (name := _spelling(found)):
                members = [m for m in found.walk() if m.kind == "variable" and m.block and arch in m.archs]
                own = [m for m in members if "[" not in m.signature and "static" not in m.type and _is_field(m, found)]
                self.types[name] = list(dict.fromkeys(member.name for member in own))
                self._unset |= {(name, member.name) for member in own if member.value is None}

    def parse(self, report: str, case: UnitCase) -> list[Logged] | str:
        logged: list[Logged] = []
        argument, type_, element, text = 0, "", case.element, case.worker.text
        for kind, first, second in (line.split("\t") for line in report.splitlines()):
            if kind == "bits" and {int(first), int(second)} != {BITS[element]}:
                return f"they count {element} as {max(int(first), int(second))} bits wide"
            if kind == "call":
                logged.append(Logged(first, int(second), []))
            elif kind == "argument":
                argument, type_ = int(first), second.replace("<Element>", f"<{element}>")
                generic = second
            # A field without a default holds garbage unless the copy sets it.
            elif kind == "field" and ((generic, first) not in self._unset or re.search(rf"\.{first} =", text)):
                value = int(second) if second.lstrip("-").isdigit() else second
                logged[-1].fields.append(Field(argument, type_, first, value))
        return logged or "they log no call"


def _spelling(struct: Declaration) -> str | None:
    """How to name a parameter struct for a copy of `Element`."""
    if not struct.body or struct.is_specialization:
        return None
    if struct.parameters is None:
        return struct.qualified_name
    if all(parameter.default for parameter in struct.parameters):
        return f"{struct.qualified_name}<>"
    takes_element = [parameter.type for parameter in struct.parameters] in (["class"], ["typename"])
    return f"{struct.qualified_name}<Element>" if takes_element else None


def _is_field(member: Declaration, struct: Declaration) -> bool:
    functions = (found for found in struct.members if found.kind == "function")
    return not any(function.span.holds(member.span.start) for function in functions)
