"""Works out an operator's tensors, scalars and reference from the example's data flow and its golden call."""

from __future__ import annotations

import keyword
import re
from dataclasses import dataclass, field

from agent_tools.cpp.dtypes import DTYPES, torch_name
from agent_tools.cpp.lists import arguments_of
from agent_tools.cpp.statements import Statement
from agent_tools.cpp.type_names import parse_type
from agent_tools.operators.reading.flow import PRINTS
from agent_tools.operators.reading.goldens import GOLDENS, Golden
from agent_tools.operators.reading.program import Program
from agent_tools.operators.reading.slicing import Slice
from agent_tools.operators.spec import Spec, Tensor

_COMPARISON = r"(?:\w+::)*(?:Compare\w*|ComputeErrorMetrics)"
_LAYOUTS = ("RowMajor", "ColumnMajor", "zN", "nZ")


@dataclass
class SignatureReader:
    """`bind` comes before the slice is cut, and `finish` after."""

    program: Program
    sliced: Slice
    spec: Spec
    device_variables: dict[str, str] = field(default_factory=dict)  # by tensor
    layout_aliases: dict[str, str] = field(default_factory=dict)  # by tensor
    _golden: Golden | None = None
    _call: Statement | None = None
    _given: dict[str, str] = field(default_factory=dict)  # the golden call's arguments, by role
    _host_values: dict[str, Tensor | str] = field(default_factory=dict)  # made data that host code may read

    def bind(self) -> None:
        flow = self.sliced.flow
        self._read_golden_call()
        roles = {variable: role.lstrip("=") for role, variable in self._given.items()}
        results = {copy.device: copy for copy in flow.downloads}
        inputs: dict[str, Tensor] = {}
        for copy in results.values():
            name = "out" if len(results) == 1 else _name_after(copy.device)
            output = self._on_device(self._tensor(name, copy.host, copy.statement), copy.device)
            if len({self.dtype_of(c.host, c.statement) for c in flow.downloads if c.device == copy.device}) > 1:
                output.dtype = None
                self.spec.gaps[f"outputs.{name}.dtype"] = "the example reads its result back as one of several types"
            self.spec.outputs.append(output)
        for copy in flow.uploads:
            if copy.host in flow.made:
                name = roles.get(copy.host) or _name_after(copy.device)
                tensor = inputs.setdefault(copy.host, self._tensor(name, copy.host, copy.statement))
                if copy.device in results:
                    self.spec.outputs[list(results).index(copy.device)].starts_as = tensor.name
                else:
                    self._on_device(tensor, copy.device)
        self.spec.inputs = list(inputs.values())
        for variable, maker in flow.made.items():
            name = (
                f"{inputs[variable].name}OnHost" if variable in inputs else roles.get(variable) or _name_after(variable)
            )
            self._bind_host_value(variable, name, maker)

    def finish(self) -> None:
        for variable, value in self._host_values.items():
            if isinstance(value, Tensor) and self.sliced.keeps(variable):
                self.spec.inputs.append(value)
            elif isinstance(value, str) and self.sliced.keeps(variable):
                kind = self.program.type_of(variable, self.sliced.flow.made[variable])
                self.spec.scalars[value] = "int" if "int" in kind else "float"
        if self._golden and self._call:
            self._apply(self._golden, self._call)

    def _on_device(self, tensor: Tensor, pointer: str) -> Tensor:
        self.sliced.bind(pointer, f"${tensor.name}")
        self.device_variables[tensor.name] = pointer
        return tensor

    def _bind_host_value(self, variable: str, name: str, maker: Statement) -> None:
        declared, kind = self.program.local(variable, maker), self.program.type_of(variable, maker)
        if not declared or not re.search(r"vector|auto|\*", kind):
            self._host_values[variable] = name
            self.sliced.bind(variable, f"${name}")
            return
        tensor = self._host_values[variable] = self._tensor(name, variable, maker)
        tensor.on_host = True
        if "*" in kind or not declared.value or not tensor.dtype:
            self.sliced.bind(variable, f"({kind})${name}")
            return
        sizes = arguments_of(declared.value.text) if "(" in declared.value.text else ["0"]
        length = sizes[-1] if maker.declares else sizes[0]  # a group list is as long as its maker's last argument
        vector = f"std::vector<{DTYPES[tensor.dtype].ascend}>"
        self.sliced.bind(variable, f"{vector} {variable}(${name}, ${name} + {length});")

    def _tensor(self, name: str, host: str, user: Statement) -> Tensor:
        tensor = Tensor(name, self.dtype_of(host, user))
        declared = self.program.local(host, user)
        length = (
            self.program.origin(re.sub(r"^\((.*)\)$", r"\1", declared.value.text), user)
            if declared and declared.value
            else ""
        )
        maker = self.sliced.flow.made.get(host)
        if maker and "Random" in maker.code and name != "out":
            bounds = [self.program.number(bound, maker) for bound in arguments_of(maker.code)[1:]]
            if len(bounds) == 2 and None not in bounds:
                tensor.range = [bound for bound in bounds if bound is not None]
        for side in ("inputs", "outputs"):
            held = f", which holds {length} elements" if length and length != "nullptr" else ""
            self.spec.gaps[f"{side}.{name}.shape"] = f"no known golden function gives the shape of {host}{held}"
            self.spec.gaps[f"{side}.{name}.dtype"] = f"the type of {host} names no PyTorch dtype"
        return tensor

    def dtype_of(self, host: str, user: Statement) -> str | None:
        declared, kind = self.program.local(host, user), parse_type(self.program.type_of(host, user))
        if declared and declared.value and kind.name == "auto":
            kind = parse_type(self.program.aliases.expand(declared.value.text.partition("(")[0], declared.span.start))
            maker = next((found for found in self.program.source.declarations if found.name == kind.base_name), None)
            if not kind.arguments and maker and maker.parameters:
                return torch_name(maker.parameters[0].default or "")
        return torch_name(str(kind.arguments[0])) if kind.arguments else None

    def _read_golden_call(self) -> None:
        gaps = self.spec.gaps
        found = next(self.program.calls(rf"(?:golden::)?(?:{'|'.join(GOLDENS)})"), None)
        if not found:
            unknown = next(self.program.calls(r"(?:golden::)?Compute(?!ErrorMetrics)\w+"), None)
            origin = f"{unknown[1].name}, whose formula is not known here" if unknown else "a file or a script"
            gaps["reference"] = f"the expected values come from {origin}; restate it in PyTorch"
            return
        statement, call = found
        split, group_list = self._group_list()
        for golden in GOLDENS[call.name.removeprefix("golden::")]:
            roles = golden.arguments.split()
            if len(roles) == len(call.arguments) and golden.split in (None, split):
                self._golden, self._call = golden, statement
                self._given = {
                    role: given.text for role, given in zip(roles, call.arguments, strict=True) if role != "-"
                }
                self._given |= {"groupList": group_list} if golden.split else {}
        gaps["reference"] = f"{call.name} is called in a way that is not known here; restate it in PyTorch"

    def _group_list(self) -> tuple[str, str]:
        """The size that the group list divides, and the list's variable."""
        for variable, maker in self.sliced.flow.made.items():
            if generated := re.search(r"Generate\w*GroupList.*", maker.code):
                size = self.program.origin(arguments_of(generated[0])[0], maker)
                return size.removesuffix("()").rpartition(".")[2], variable
        return "", ""

    def _apply(self, golden: Golden, call: Statement) -> None:
        spec = self.spec
        tensors = {tensor.name: tensor for tensor in spec.tensors}
        numbers = {role[1:]: self.program.number(given, call) for role, given in self._given.items() if role[0] == "="}
        constants = {name: number for name, number in numbers.items() if name not in spec.scalars}

        def filled(text: str) -> str:
            return re.sub(r"\w+", lambda word: str(constants.get(word[0], word[0])), text)

        if None in constants.values():
            spec.gaps["reference"] = (
                "the golden function takes a number that is no plain constant; restate it in PyTorch"
            )
            return
        for role, shape in golden.shapes.items():
            if role in tensors and self._read_layout(tensors[role], call):
                tensors[role].shape = filled(shape).split(", ")
        if golden.split and "groupList" in tensors:
            tensors["groupList"].ends_of = golden.split
        order = list(golden.shapes)
        spec.inputs.sort(key=lambda tensor: order.index(tensor.name) if tensor.name in order else len(order))
        if missing := [self._given.get(role, role) for role in golden.shapes if role not in tensors]:
            spec.gaps["reference"] = (
                f"the golden function reads {missing[0]}, which the host works out; restate it in PyTorch"
            )
        elif change := other_use_of(self.program, self._given["expected"].removesuffix(".data()"), call):
            spec.gaps["reference"] = (
                f"the golden function gives `{filled(golden.formula).splitlines()[-1]}`, but the example then goes on"
                f" with `{change.code}`; restate the whole in PyTorch"
            )
        else:
            spec.reference = filled(golden.formula)

    def _read_layout(self, tensor: Tensor, call: Statement) -> bool:
        variable = self._given.get(f"{tensor.name}.layout")
        declared = variable and self.program.local(variable, call)
        if not variable:
            return True
        written = parse_type(declared.type if declared else "")
        if declared and declared.value and written.name == "auto":
            written = parse_type(re.split(r"::(?:template )?MakeLayout|[({]", declared.value.text)[0])
        alias = str(written.arguments[0]) if written.base_name == "vector" and written.arguments else written.name
        layout = self.program.aliases.expand(alias, call.span.start).rpartition("::")[2]
        if layout in _LAYOUTS:
            tensor.layout, self.layout_aliases[tensor.name] = layout, alias
        elif layout == "VectorLayout" and tensor.name == "mat1":
            self.spec.requires.append("m == 1")
        else:
            for side in ("inputs", "outputs"):
                self.spec.gaps[f"{side}.{tensor.name}.shape"] = (
                    f"the layout of {variable} is none of {', '.join(_LAYOUTS)}"
                )
            return False
        return True


def other_use_of(program: Program, variable: str, maker: Statement, *known: Statement) -> Statement | None:
    """A statement that may change a buffer, or work something out from it, between its maker and the comparison."""
    name = re.escape(variable)
    use = re.compile(rf"(?<![\w.]){name}\b(?!\.(?:size|resize|reserve|empty)\()")
    harmless = {maker, program.declaring(variable, maker), *known}
    harmless.update(statement for statement, _ in program.calls("aclrt(?:Malloc|Free)Host|free"))
    for statement, call in program.calls(_COMPARISON):
        if all(not use.search(a.text) or re.fullmatch(rf"{name}(\.data\(\))?", a.text) for a in call.arguments):
            harmless.add(statement)
    others = (one for one in program.statements if one not in harmless and not PRINTS.match(one.code))
    return next((one for one in others if use.search(one.code)), None)


def _name_after(variable: str) -> str:
    bare = re.sub(r"^(?:device|host|gm|d|h)(?=[A-Z])|(?:Device|Host|_device|_host)$", "", variable) or variable
    if len(bare) == 1 or keyword.iskeyword(bare.lower()):
        return f"mat{bare[0].upper()}{bare[1:]}"
    return bare[0].lower() + bare[1:]
