"""What the statements of an example's host code do: make data, write variables, launch, or tend the runtime."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from agent_tools.cpp.lists import find_calls
from agent_tools.cpp.model import Call, Declaration
from agent_tools.cpp.statements import Statement
from agent_tools.operators.reading.flow import MAKES_DATA, NAME, PRINTS, filled_by
from agent_tools.operators.reading.program import Program

# PyTorch owns the device, the stream and the memory, and an operator neither waits nor measures time.
HOUSEKEEPING = re.compile(
    r"\bacl(?:Init|Finalize|rt(?:Free|SetDevice|ResetDevice|Synchronize|\w*(?:Stream|Context|Event))\w*)\s*\("
)
_READS_ONLY = re.compile(r"\.(?:size|empty)\(\)")
Variable = tuple[Statement | None, str]  # with the statement that declares it; None for a parameter or a global


@dataclass
class Effects:
    program: Program
    launchers: frozenset[str] = frozenset()  # the functions that launch a kernel, themselves or through others

    def variable(self, name: str, user: Statement) -> Variable:
        return self.program.declaring(name, user), name

    def variable_in(self, expression: str, user: Statement) -> Variable | None:
        """The first local that an expression names, past casts and types."""
        found = (self.program.local(name, user) for name in NAME.findall(expression))
        return next((self.variable(one.name, user) for one in found if one and one.kind != "alias"), None)

    @cached_property
    def streams(self) -> set[str]:
        function = self.program.function
        declared = [(one.name, one.type) for one in function.members] + [(p.name, p.type) for p in function.inputs]
        return {name for name, kind in declared if "aclrtStream" in kind}

    @cached_property
    def launches(self) -> list[Statement]:
        return [statement for statement in self.program.statements if self._launches(statement)]

    def follows_launch(self, statement: Statement) -> bool:
        """Whether a launch can have run before it, in its own block or one around it."""
        around = [statement, *statement.ancestors()]
        for launch in (launch for launch in self.launches if launch.span.start <= statement.span.start):
            chain = [launch, *launch.ancestors()]
            shared = next((one for one in chain if one in around), None)
            if shared is launch or not shared or shared.kind != "if":
                return True
            if any({*branch} & {*chain} and {*branch} & {*around} for branch in shared.branches):
                return True
        return False

    @cached_property
    def makers(self) -> dict[Variable, list[Statement]]:
        """The variables that get random numbers or a file's bytes. A loop that draws one at a time is one maker."""
        found = defaultdict(list)
        for statement in self.program.statements:
            if MAKES_DATA.search(statement.code):
                for variable in filter(None, (self.variable_in(one, statement) for one in filled_by(statement))):
                    declaring, maker = variable[0], statement
                    while declaring and maker.parent and maker.parent.kind == "loop":
                        if maker.parent.span.start <= declaring.span.start:
                            break
                        maker = maker.parent
                    found[variable].append(maker)
        return dict(found)

    @cached_property
    def writers(self) -> dict[Variable, list[Statement]]:
        found = defaultdict(list, {variable: list(makers) for variable, makers in self.makers.items()})
        for statement in self.program.statements:
            if not MAKES_DATA.search(statement.code) and not PRINTS.match(statement.code):
                for name in dict.fromkeys(self._written(statement)):
                    for variable in self._with_aliases(name, statement):
                        found[variable].append(statement)
        return found

    def reads_values(self, name: str, text: str) -> bool:
        return any(not _READS_ONLY.match(text, use.end()) for use in NAME.finditer(text) if use[0] == name)

    def _launches(self, statement: Statement) -> bool:
        calls = self._calls(statement)
        if any(call.launch or call.name.rpartition("::")[2] in self.launchers for call in calls):
            return True
        handed = (argument.text for call in calls for argument in call.arguments)
        return bool(self.streams.intersection(handed)) and not re.search(r"\baclrt\w+\(", statement.code)

    def _calls(self, statement: Statement) -> list[Call]:
        return find_calls(self.program.source, r"[\w:]+(?:(?:\.|->)\w+)*", statement.span)

    def _written(self, statement: Statement) -> Iterator[str]:
        """Errs towards too many: a function that is not the example's own may write all that it is handed."""
        yield from statement.writes
        for call in self._calls(statement):
            is_whole = call.span.start == statement.span.start and not statement.declares
            own = [one for one in self._functions[call.name.rpartition("::")[2]] if one.body]
            handed = [argument.text for argument in call.arguments]
            if call.name.startswith(("aclrtMemcpy", "aclrtMemset")):
                handed = handed[:1]
            elif own:
                pairs = [pair for one in own for pair in zip(one.inputs, handed, strict=False)]
                handed = [
                    given for taken, given in pairs if re.search(r"[&*]", taken.type) and "const" not in taken.type
                ]
            elif not is_whole or call.name.startswith("ACL_"):
                continue
            owner = [call.name] if is_whole and re.search(r"\.|->", call.name) else []
            yield from (found[1] for one in (*owner, *handed) if (found := self.variable_in(one, statement)))
        if indexed := re.match(r"(\w+)\[.*?\](?:\.|->)\w+\(", statement.code):
            yield indexed[1]

    def _with_aliases(self, name: str, user: Statement) -> Iterator[Variable]:
        """A write through a pointer or a reference is also one to what it was set from."""
        yield (variable := self.variable(name, user))
        for loop in user.ancestors():
            if ranged := re.match(rf"for \(.*&\s*{re.escape(name)}\s*:\s*(\w+)", loop.code):
                yield self.variable(ranged[1], loop)
        declared, declaring = self.program.local(name, user), variable[0]
        if declared and declaring and declared.value and re.search(r"[&*]", declared.type):
            yield from filter(None, [self.variable_in(declared.value.text, declaring)])

    @cached_property
    def _functions(self) -> dict[str, list[Declaration]]:
        found = defaultdict(list)
        for one in self.program.source.declarations:
            if one.kind == "function":
                found[one.name].append(one)
        return found


def launching_functions(driver: Program) -> frozenset[str]:
    source, names = driver.source, {driver.function.name}
    bodies = [(one, source.text(one.body)) for one in source.declarations if one.kind == "function" and one.body]
    for function, text in bodies:
        if re.search(r"<<<|[sS]tream\b|[qQ]ueue\b", text) and Effects(Program(source, function)).launches:
            names.add(function.name)
    while (
        more := {one.name for one, text in bodies if names.intersection(re.findall(r"\b\w+(?=\s*[<(])", text))} - names
    ):
        names |= more
    return frozenset(names)
