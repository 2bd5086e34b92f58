"""An example's host program as an operator's: all from `main` to the launch, without its data and its checks."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from agent_tools.cpp.dtypes import DTYPES
from agent_tools.cpp.lists import arguments_of
from agent_tools.cpp.model import Declaration, Span
from agent_tools.cpp.statements import Statement, walk
from agent_tools.operators.reading.flow import MAKES_DATA, NAME, PRINTS
from agent_tools.operators.reading.printing import write_out
from agent_tools.operators.reading.program import Program, Unreadable
from agent_tools.operators.reading.slicing import names_used
from agent_tools.operators.recorded.buffers import Buffer, Transfer, find_buffers, host_buffer
from agent_tools.operators.recorded.effects import HOUSEKEEPING, Effects, Variable, launching_functions
from agent_tools.operators.recorded.source import read_program, renamed
from agent_tools.operators.spec import Tensor
from agent_tools.operators.targets import Target
from agent_tools.project.checkout import Checkout

_RETURN = re.compile(r"((?:case .*?:|default:)\s*)*return\b")
_LABELS = re.compile(r"(?:(?:case .*?[^:]:(?!:)|default:)\s*)*")
_JUMP = re.compile(r"(?:break|continue|case|default)\b")
_COMPLAINT = re.compile(r"(?:std::)?cerr\b")


def function_text(program: Program, texts: Mapping[Statement, str], kept: Collection[Statement], end: str = "") -> str:
    """A function with other words for some statements. Those for an `if` or a loop stand in place of all of it."""

    def copied(statement: Statement) -> Statement:
        if statement in texts and statement.kind != "simple" and texts[statement].endswith(";"):
            return replace(statement, kind="simple", text=texts[statement], branches=[])
        branches = [[copied(inner) for inner in branch if inner in kept] for branch in statement.branches]
        return replace(statement, text=texts.get(statement, statement.text), branches=branches)

    source, function = program.source, program.function
    assert function.body
    body = [copied(statement) for statement in program.body if statement in kept]
    lines = "\n".join([*write_out(source, body, set(walk(body))), *filter(None, [end])])
    return f"{source.text(Span(function.span.start, function.body.start))}{{\n{textwrap.indent(lines, '    ')}\n}}"


def _rewritten(effects: Effects, stream: str) -> dict[Statement, str]:
    """What changes in every function. A `return` before any launch is the example's way to refuse a problem."""
    texts = {}
    for statement in effects.program.statements:
        text = statement.text
        if _is_refusal(effects, statement):
            text = f"{_labels(statement)}RefuseProblem();"
        elif verdict := re.fullmatch(r"(\w+\.CanImplement\(.+\));", statement.code):
            text = f"if ({verdict[1]} != Catlass::Status::kSuccess) {{\n    RefuseProblem();\n}}"
        elif stream and not any(declared.name in effects.streams for declared in statement.declares):
            meanings = dict.fromkeys(effects.streams, stream if statement in effects.launches else "nullptr")
            text = renamed(text, meanings)
        if text != statement.text:
            texts[statement] = text
    return texts


def _labels(statement: Statement) -> str:
    found = _LABELS.match(statement.code)
    return found[0] if found else ""


def _is_refusal(effects: Effects, statement: Statement) -> bool:
    is_early = bool(effects.launches and statement.parent and _RETURN.match(statement.code))
    return is_early and not effects.follows_launch(statement)


def _is_noise(statement: Statement) -> bool:
    is_print = PRINTS.match(statement.code) and not _COMPLAINT.match(statement.code)
    return statement.kind == "simple" and bool(is_print or HOUSEKEEPING.search(statement.code))


def without_noise(driver: Effects, function: Declaration) -> str:
    """A function between `main` and the kernel, less what it prints and does to the runtime."""
    program = Program(driver.program.source, function)
    kept: set[Statement] = set()
    for statement in program.statements:
        if statement.kind == "simple" and not _is_noise(statement):
            kept |= {statement, *statement.ancestors()}
    effects = Effects(program, driver.launchers - {function.name})
    kept |= {*effects.launches, *(around for launch in effects.launches for around in launch.ancestors())}
    return function_text(program, _rewritten(effects, ""), kept, "return 0;" * _falls_off(program))


def _falls_off(program: Program) -> bool:
    return program.function.name == "main" and not _RETURN.match(program.body[-1].code)


@dataclass
class Cut:
    """The function that uploads, launches and downloads, cut down to what its launches need."""

    effects: Effects

    @classmethod
    def of(cls, checkout: Checkout, target: Target) -> Cut:
        program = read_program(checkout, target)
        return cls(Effects(program, launching_functions(program) - {program.function.name}))

    @cached_property
    def buffers(self) -> list[Buffer]:
        """Data that the host code turns out to read is an input of its own, and the operator uploads it if need be."""
        buffers = find_buffers(self.effects)
        while True:
            kept, known = self._kept(self._texts(buffers, {}), buffers), {buffer.variable for buffer in buffers}
            makers = self.effects.makers.items()
            read = [variable for variable, found in makers if kept.intersection(found) and variable not in known]
            if not read:
                return [one for one in buffers if one.role != "input" or one.transfers[0].statement in kept]
            buffers = [one for one in buffers if one.role != "input" or one.transfers[0].host not in read]
            buffers += [host_buffer(self.effects, variable) for variable in read]

    def text(self, tensors: Mapping[Buffer, Tensor]) -> str:
        """The example's need for a buffer that is none of the operator's tensors is refused."""
        texts = self._texts(self.buffers, tensors)
        kept = self._kept(texts, self.buffers)
        if any(one.transfers[0].statement in kept for one in self.buffers if one.role == "output"):
            raise Unreadable("it copies a result back between two launches")
        is_void = self.effects.program.function.type.endswith("void")
        return function_text(self.effects.program, texts, kept, "" if is_void else "return {};")

    def _texts(self, buffers: list[Buffer], tensors: Mapping[Buffer, Tensor]) -> dict[Statement, str]:
        texts = _rewritten(self.effects, "LaunchStream()")
        results = {buffer.variable: buffer for buffer in buffers if buffer.role == "output"}
        for buffer in buffers:
            tensor = tensors.get(buffer, Tensor("", "uint8"))
            slot = f"TensorSlot::{tensor.name}"
            if tensors and buffer not in tensors:
                refusal = f'RefuseProblem("these settings need {buffer.variable[1]}, and were not tested");'
                texts |= dict.fromkeys((*buffer.allocations, *(one.statement for one in buffer.transfers)), refusal)
            elif buffer.role == "host":
                kind = DTYPES[tensor.dtype or ""].ascend
                texts |= {one.statement: self._from_host(one, slot, kind) for one in buffer.transfers}
            elif buffer.role == "output":
                texts |= {statement: self._output_text(buffer, slot, statement) for statement in buffer.allocations}
            else:
                texts |= self._input_texts(buffer, slot, buffer.variable in results)
            places = buffer.allocations if buffer.role == "output" else [one.statement for one in buffer.transfers]
            for place in places if tensor.shape else ():
                texts[place] = f"SetTensorShape({slot}, {', '.join(tensor.sizes)});\n{texts[place]}"
        return texts

    def _input_texts(self, buffer: Buffer, slot: str, is_updated: bool) -> dict[Statement, str]:
        texts = {} if is_updated else dict.fromkeys(buffer.allocations, "")
        for one in buffer.transfers:
            room = next(iter(buffer.allocations.values()), one.size)
            texts[one.statement] = (
                f"CopyInput({slot}, {buffer.variable[1]}, {one.size});"
                if is_updated
                else self._bound(buffer, f"InputTensor({slot}, {_sizes(one.size, room)})")
            )
        return texts

    def _output_text(self, buffer: Buffer, slot: str, allocation: Statement) -> str:
        """The result is as long as what the example copies back, if that is known where it allocates."""
        room, copy, variable = buffer.allocations[allocation], buffer.transfers[0], self.effects.variable
        is_known = all(variable(name, allocation) == variable(name, copy.statement) for name in NAME.findall(copy.size))
        return self._bound(buffer, f"OutputTensor({slot}, {_sizes(copy.size if is_known else room, room)})")

    def _bound(self, buffer: Buffer, value: str) -> str:
        declaring, name = buffer.variable
        assert declaring
        kind = self.effects.program.type_of(name, declaring).replace(" ", "")
        return f"{name} = {value if kind in ('uint8_t*', 'void*') else f'reinterpret_cast<{kind}>({value})'};"

    def _from_host(self, transfer: Transfer, slot: str, kind: str) -> str:
        maker, read = transfer.statement, f"ReadInput({slot}, {transfer.address}, {transfer.size});"
        assert transfer.host
        if maker is transfer.host[0]:
            name, made = transfer.host[1], MAKES_DATA.search(maker.code)
            if made and transfer.address.endswith(".data()"):  # a list is as long as its maker's last argument
                return f"std::vector<{kind}> {name}({arguments_of(maker.code[made.start() :])[-1]});\n{read}"
            return f"{kind} {name}{{}};\n{read}"
        guard = re.fullmatch(r"(.*) && !ReadFile\(.*", maker.condition)
        return f"if ({guard[1]}) {read}" if guard else read

    def _kept(self, texts: Mapping[Statement, str], buffers: list[Buffer]) -> set[Statement]:
        effects = self.effects
        if not effects.launches:
            raise Unreadable(f"{effects.program.function.name} hands its stream to no launch")
        last = effects.launches[-1]
        pending = [*effects.launches, *self._exits(last), *(s for one in buffers for s in self._roots(one))]
        kept: set[Statement] = set()
        while pending:
            statement = pending.pop()
            text = texts.get(statement, statement.text)
            is_late = statement.span.start > last.span.start and not _JUMP.match(statement.code)
            is_dropped = texts.get(statement) == "" or (_is_noise(statement) and statement not in effects.launches)
            if statement in kept or is_late or is_dropped:
                continue
            kept.add(statement)
            pending += statement.ancestors()
            for name in dict.fromkeys(names_used(text)):
                pending += self._sources(effects.variable(name, statement), text)
            if statement.kind == "loop" and statement not in texts:
                pending += [inner for inner in walk([statement]) if _JUMP.match(inner.code)]
        return kept

    def _roots(self, buffer: Buffer) -> list[Statement]:
        return list(buffer.allocations) if buffer.role == "output" else []

    def _sources(self, variable: Variable, text: str) -> list[Statement]:
        """What gives a variable the value that `text` reads."""
        declaring, name = variable
        writers = self.effects.writers.get(variable, [])
        if variable in self.effects.makers and not self.effects.reads_values(name, text):
            writers = [one for one in writers if ".resize(" in one.code]
        return [*filter(None, [declaring]), *writers]

    def _exits(self, last: Statement) -> list[Statement]:
        """The returns before the last launch that are not about a file, with the reasons that they print."""
        found = []
        for statement in self.effects.program.statements:
            is_about_data = any(MAKES_DATA.search(around.code) for around in statement.ancestors())
            if _RETURN.match(statement.code) and statement.parent and not is_about_data:
                branch = next(branch for branch in statement.parent.branches if statement in branch)
                found += [statement, *(one for one in branch if _COMPLAINT.match(one.code))]
        return [statement for statement in found if statement.span.start < last.span.start]


def _sizes(size: str, room: str) -> str:
    return size if size == room else f"{size}, {room}"
