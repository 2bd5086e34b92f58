"""The data that crosses an example's edge: what it makes and uploads, and what it copies back."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from agent_tools.cpp.statements import Statement
from agent_tools.operators.reading.flow import NAME, PRINTS
from agent_tools.operators.reading.program import Unreadable
from agent_tools.operators.recorded.effects import HOUSEKEEPING, Effects, Variable

_ELEMENT = re.compile(r"sizeof\(([\w:]+)\)|SizeOfBits<([\w:]+)>")
_CAST = re.compile(r"static_cast<\w+>|(?<!\w)\((?:size_t|u?int\d+_t)\)")
_DEEPEST = 4  # of the variables that a length is followed through


class Transfer(NamedTuple):
    statement: Statement
    host: Variable | None
    address: str  # on the host
    size: str


@dataclass(eq=False)
class Buffer:
    role: Literal["input", "output", "host"]
    variable: Variable  # the device's pointer, or for `host` the variable that the host code reads
    transfers: list[Transfer] = field(default_factory=list)
    allocations: dict[Statement, str] = field(default_factory=dict)  # with their sizes

    @property
    def key(self) -> str:
        """The name of its file in a record."""
        return f"{self.variable[1]}.{'out' if self.role == 'output' else 'in'}"


def find_buffers(effects: Effects) -> list[Buffer]:
    """The inputs and outputs on the device. What the host works out and uploads, such as a tiling, is neither."""
    found: dict[tuple[str, Variable], Buffer] = {}
    for statement, call in effects.program.calls(r"aclrtMemcpy(?:Async)?"):
        if len(call.arguments) < 5:
            continue
        into, _, out_of, size, direction = (argument.text for argument in call.arguments[:5])
        role: Literal["input", "output"] = "input" if direction.endswith("HOST_TO_DEVICE") else "output"
        place, address = (into, out_of) if role == "input" else (out_of, into)
        pointer, host = effects.variable_in(place, statement), effects.variable_in(address, statement)
        is_data = host in effects.makers if role == "input" else direction.endswith("DEVICE_TO_HOST")
        if pointer and is_data and not re.search(r"[.\[+]|->", place) and _matters(effects, role, host, statement):
            buffer = found.setdefault((role, pointer), Buffer(role, pointer))
            buffer.transfers.append(Transfer(statement, host, address, size))
    for buffer in found.values():
        buffer.allocations = _allocations(effects, buffer.variable)
    # What an adapter gets as its workspace is no result, even if the example saves a part of it.
    for statement, call in effects.program.calls(r"\w+\.Initialize"):
        for workspace in filter(None, (effects.variable_in(one.text, statement) for one in call.arguments[1:2])):
            found.pop(("output", workspace), None)
    outputs = [buffer for buffer in found.values() if buffer.role == "output"]
    if not outputs or not all(buffer.allocations for buffer in outputs):
        raise Unreadable("its result is not in a device buffer that it allocates for that alone")
    return list(found.values())


def _allocations(effects: Effects, pointer: Variable) -> dict[Statement, str]:
    return {
        statement: call.arguments[1].text
        for statement, call in effects.program.calls("aclrtMalloc")
        if len(call.arguments) > 1 and effects.variable_in(call.arguments[0].text, statement) == pointer
    }


def _matters(effects: Effects, role: str, host: Variable | None, copy: Statement) -> bool:
    """A download that nothing looks at is left over from debugging."""
    later = (one for one in effects.program.statements if one.span.start > copy.span.start)
    used = (NAME.findall(one.code) for one in later if not HOUSEKEEPING.search(one.code) and not PRINTS.match(one.code))
    return role == "input" or not host or any(host[1] in names for names in used)


def host_buffer(effects: Effects, variable: Variable) -> Buffer:
    """Data that the host code itself reads, such as the lengths from which it works out a tiling."""
    buffer, name = Buffer("host", variable), variable[1]
    for maker in effects.makers[variable]:
        declared = effects.program.local(name, maker)
        kind = effects.program.type_of(name, maker)
        read = next((call for one, call in effects.program.calls("ReadFile") if one is maker), None)
        if read and len(read.arguments) == 3:
            address, size = read.arguments[1].text, read.arguments[2].text
        elif "vector" in kind or (kind == "auto" and "List" in maker.code):
            address, size = f"{name}.data()", f"{name}.size() * sizeof({name}[0])"
        elif declared and "*" not in kind:
            address, size = f"&{name}", f"sizeof({name})"
        else:
            raise Unreadable(f"the host code reads {name}, whose length is not known")
        buffer.transfers.append(Transfer(maker, variable, address, size))
    return buffer


def spelled_out(effects: Effects, size: str, user: Statement, depth: int = _DEEPEST) -> str:
    """A size in bytes, with the variables that only name a part of it replaced by their values."""

    def value(name: re.Match[str]) -> str:
        declaring, declared = effects.variable(name[0], user)[0], effects.program.local(name[0], user)
        if not depth or not declaring or not declared or not re.search(r"^len|^size|Size$|Len$", name[0]):
            return name[0]
        assigned = (re.fullmatch(rf"{name[0]} = (.*);", one.code) for one in effects.writers[declaring, name[0]])
        text = next((found[1] for found in assigned if found), declared.value.text if declared.value else "")
        if not re.search(r"\*|sizeof|Capacity|^len", text):
            return name[0]
        text = spelled_out(effects, text, declaring, depth - 1)
        return f"({text})" if re.search(r"[-+/]", re.sub(r"\(.*\)", "", text)) else text

    def length(vector: re.Match[str]) -> str:
        declared = effects.program.local(vector[1], user)
        given = re.fullmatch(r"\((\w+)\)", declared.value.text) if declared and declared.value else None
        return given[1] if given else vector[0]

    size = re.sub(r"\b(\w+)\.size\(\)", length, size)
    return re.sub(r"(?<![\w>])\((\w+)\)", r"\1", _CAST.sub("", NAME.sub(value, size)))


def bare_name(variable: str) -> str:
    return re.sub(r"^(?:device|host|gm|d|h)(?=[A-Z])|(?:Device|Host|_device|_host)$", "", variable) or variable


def named_type(effects: Effects, transfer: Transfer) -> str:
    """The type by which the example counts a buffer's bytes. It says more than a host buffer of plain bytes."""
    for found in _ELEMENT.finditer(spelled_out(effects, transfer.size, transfer.statement)):
        declared = effects.program.local(name := found[1] or found[2], transfer.statement)
        if not declared or declared.kind == "alias":
            return name
    return "void"
