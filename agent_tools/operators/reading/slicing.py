"""Cuts an example's driver down to what its launches need, with placeholders for what the operator is given."""

from __future__ import annotations

import contextlib
import re
from dataclasses import dataclass, field

from agent_tools.cpp.dtypes import DTYPES
from agent_tools.cpp.lists import arguments_of
from agent_tools.cpp.masking import code_only
from agent_tools.cpp.statements import Statement, walk
from agent_tools.operators.reading.flow import NAME, PRINTS, Flow, trace
from agent_tools.operators.reading.launches import rewrite_launches
from agent_tools.operators.reading.printing import write_out
from agent_tools.operators.reading.program import Program, Unreadable

_CORE_COUNT = r"(?:platform_ascendc::)?PlatformAscendCManager::GetInstance\(\)\s*->\s*GetCoreNum{}\(\)"
_LIFE_CYCLE = re.compile(r"\bacl(?:Init|Finalize|rt(?:Free|SetDevice|ResetDevice|\w*Stream\w*))\w*\(")
_CHECKED_CALL = re.compile(r"ACL_CHECK\(\s*((\w+).*)\);", re.S)
_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')


def names_used(text: str) -> list[str]:
    return NAME.findall(code_only(text.encode())[0].decode(errors="replace"))


def with_device_types(text: str) -> str:
    """The host's number types come from a header that only examples include."""
    for dtype in DTYPES.values():
        for spelling in dtype.host_spellings:
            text = re.sub(rf"(?<![\w:])(?:op::)?{spelling}\b", dtype.ascend, text)
    return text


def _without_columns(text: str) -> str:
    """A formatter's columns of arguments no longer line up once an argument has changed."""
    if ",  " not in text or "//" in text:
        return text
    return re.sub(r",\n +(?=\S)", ",\n    ", re.sub(r", +", ", ", text))


@dataclass
class Slice:
    program: Program
    flow: Flow
    kept: set[Statement] = field(default_factory=set)
    cores: str = "cube"
    guards_shape: bool = False  # whether the example refuses some problems before it launches
    launchers: list[Slice] = field(default_factory=list)
    _dropped: set[Statement] = field(default_factory=set)
    _one_a_line: set[Statement] = field(default_factory=set)  # once declared several variables together

    def bind(self, variable: str, initializer: str) -> None:
        """Gives a variable its value from outside, in place of all that the example does to it."""
        for statement in self.program.statements:
            if any(declared.name == variable for declared in statement.declares):
                # A statement that declares several variables has the writers of them all.
                writers, is_alone = self.flow.writers.get(statement, []), len(statement.declares) == 1
                self._dropped.update(one for one in writers if is_alone or variable in NAME.findall(one.code))
                self._initialize(statement, variable, initializer)

    def cut(self, *, is_driver: bool = True) -> None:
        self._rewrite_memory()
        self._cut_launchers()
        launches, adapters = rewrite_launches(self.program, {found.program.function.name for found in self.launchers})
        self._dropped = (self._dropped | adapters) - set(launches)
        for writers in self.flow.writers.values():
            writers[:] = [writer for writer in writers if writer not in launches]
        if not launches:
            raise Unreadable(f"{self.program.function.name} launches through neither a Device adapter nor <<<>>>")
        last = [launches[-1], *launches[-1].ancestors()]
        loops = [around for around in last if around.kind == "loop"]
        end = max(inner.span.end for inner in walk(loops)) if loops else launches[-1].span.end
        self._dropped.update(statement for statement in self.program.statements if statement.span.start >= end)
        self._rewrite_the_rest()
        if is_driver:
            self._take_stream_and_cores()
        pending = [*launches, *self._refusals()]
        while pending:
            statement = pending.pop()
            if statement in self.kept or statement in self._dropped:
                continue
            self.kept.add(statement)
            pending += [*statement.ancestors(), *self.flow.writers.get(statement, [])]
            declaring = (self.program.declaring(name, statement) for name in names_used(statement.text))
            pending += filter(None, declaring)
            if statement.kind == "loop":
                pending += [
                    inner for inner in walk([statement]) if re.match(r"(break|continue|case|default)\b", inner.code)
                ]

    def keeps(self, variable: str) -> bool:
        return any(declared.name == variable for statement in self.kept for declared in statement.declares)

    def text(self) -> str:
        return "\n".join(write_out(self.program.source, self.program.body, self.kept)) + "\n"

    def outside_names(self) -> set[str]:
        """The names that the kept code takes from outside the function."""
        return {
            name
            for statement in self.kept
            for name in re.findall(r"(?<![\w.$])(?<!->)[A-Za-z_][\w:]*", statement.text)
            if not self.program.declaring(name.partition("::")[0], statement)
        }

    def _initialize(self, statement: Statement, variable: str, initializer: str) -> None:
        declared = next(declared for declared in statement.declares if declared.name == variable)
        kind = declared.type.replace(" *", "*")
        line = initializer if initializer.endswith(";") else f"{kind} {variable} = {initializer};"
        if len(statement.declares) == 1:
            statement.text = line
            return
        if statement not in self._one_a_line:
            self._one_a_line.add(statement)
            statement.text = "\n".join(
                f"{other.type.replace(' *', '*')} {other.name} = {other.value.text if other.value else '{}'};"
                for other in statement.declares
            )
        lines = statement.text.split("\n")
        lines[statement.declares.index(declared)] = line
        statement.text = "\n".join(lines)

    def _rewrite_memory(self) -> None:
        tables = {copy.device: copy for copy in self.flow.uploads if copy.statement not in self._dropped}
        for statement, (pointer, size) in self.flow.allocations.items():
            if pointer in tables:
                self._dropped.add(statement)
            else:
                statement.text = self._assignment(pointer, f"$allocate({size})", statement)
        for copy in tables.values():
            copy.statement.text = self._assignment(copy.device, f"$upload({copy.source}, {copy.size})", copy.statement)
        self._dropped.update(copy.statement for copy in self.flow.downloads)
        # The call that frees pinned host memory comes after the launch, and is cut with it.
        for statement, call in self.program.calls("aclrtMallocHost"):
            pointer = re.findall(r"\w+", call.arguments[0].text)[-1]
            declaring = self.program.declaring(pointer, statement)
            if declaring and declaring.parent is statement.parent and len(call.arguments) == 2:
                storage = f"std::vector<uint8_t> {pointer}Storage({call.arguments[1].text});"
                statement.text = f"{storage}\n{self._assignment(pointer, f'{pointer}Storage.data()', statement)}"

    def _assignment(self, pointer: str, value: str, user: Statement) -> str:
        kind = self.program.type_of(pointer, user).replace(" ", "")
        return f"{pointer} = {value if kind in ('uint8_t*', 'void*') else f'reinterpret_cast<{kind}>({value})'};"

    def _rewrite_the_rest(self) -> None:
        for statement in self.program.statements:
            if statement.kind == "simple" and not statement.declares and _LIFE_CYCLE.search(statement.code):
                self._dropped.add(statement)
            text = _without_columns(with_device_types(statement.text))
            statement.text = _CHECKED_CALL.sub(r'if (\1 != ACL_SUCCESS) {\n    $refuse("\2 failed");\n}', text)

    def _take_stream_and_cores(self) -> None:
        code = self.program.source.text(self.program.function.span)
        self.cores = "vector" if "GetCoreNumAiv" in code and "GetCoreNumAic" not in code else "cube"
        count = re.compile(_CORE_COUNT.format("Aiv" if self.cores == "vector" else "Aic"))
        streams = {local.name for local in self.program.function.members if local.type == "aclrtStream"}
        for statement in self.program.statements:
            text = count.sub("$cores", statement.text)
            statement.text = NAME.sub(lambda name: "$stream" if name[0] in streams else name[0], text)

    def _cut_launchers(self) -> None:
        """Cuts down, in the same way, each function of the example that this one calls to launch for it."""
        called = {call.name.rpartition("::")[2] for _, call in self.program.calls(r"[\w:]+") if not call.launch}
        for function in self.program.source.declarations:
            is_helper = function.kind == "function" and function.body and function.type.endswith("void")
            is_earlier = function.span.start < self.program.function.span.start
            if is_helper and is_earlier and function.name in called - {"RunAdapter"}:
                program = Program(self.program.source, function)
                with contextlib.suppress(Unreadable):
                    launcher = Slice(program, trace(program))
                    launcher.cut(is_driver=False)
                    self.launchers += [*launcher.launchers, launcher]
                    self.guards_shape |= launcher.guards_shape

    def _refusals(self) -> list[Statement]:
        """An early `return` becomes an error with the words that the example prints."""
        found = []
        for statement in self.program.statements:
            test = statement.parent
            if statement.code != "return;" or statement in self._dropped or not test or test.kind != "if":
                continue
            if self._is_about_the_harness(test):
                self.guards_shape |= "ReadFile" not in test.condition
                continue
            branch = next(branch for branch in test.branches if statement in branch)
            said = [" ".join(_STRING.findall(other.text)) for other in branch if PRINTS.match(other.code)]
            message = " ".join(" ".join(said).replace("\\n", " ").replace("$", "").split())
            statement.text = f'$refuse("{message or "the kernel cannot take this problem"}");'
            self.guards_shape = True
            found.append(statement)
        return found

    def _is_about_the_harness(self, test: Statement) -> bool:
        """Whether a condition tests a file, or the adapter's verdict, which every launch asks for anyway."""
        origins = [self.program.origin(name, test) for name in NAME.findall(test.condition)]
        return any(
            "ReadFile(" in code
            or any(arguments_of(code[call.start() :]) for call in re.finditer(r"CanImplement\(", code))
            for code in (test.condition, *origins)
        )
