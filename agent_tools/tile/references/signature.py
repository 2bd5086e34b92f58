"""What the declaration of one operator() says about how it is called."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from agent_tools.cpp.dtypes import BITS
from agent_tools.cpp.model import Declaration, Parameter
from agent_tools.cpp.templates.aliases import substitute
from agent_tools.tile.components import TAG_OF_ARCH, Component
from agent_tools.tile.variants import NoReference

_SPELLINGS = {"float32_t": "float", "float16_t": "half", "int4b_t": "AscendC::int4b_t"}


def bare(type_: str) -> str:
    return " ".join(re.sub(r"\b(?:const|typename|__ubuf__)\b|[&*]", " ", type_).split())


@dataclass(eq=False)
class Signature:
    component: Component
    overload: Declaration
    arch: str

    @cached_property
    def body(self) -> str:
        return self.component.source.code[slice(*self.overload.span)].decode(errors="replace")

    @cached_property
    def code(self) -> str:
        """The whole class, without its comments."""
        return self.component.source.code[slice(*self.component.declaration.span)].decode(errors="replace")

    @cached_property
    def words(self) -> list[str]:
        return [word.lower() for word in re.findall(r"[A-Z]+\d*(?![a-z])|[A-Z]?[a-z]+\d*", self.component.symbol.name)]

    @property
    def inputs(self) -> tuple[Parameter, ...]:
        return self.overload.inputs

    @cached_property
    def tensors(self) -> list[Parameter]:
        return [p for p in self.inputs if "Tensor<" in p.type or "__ubuf__" in p.type or self.is_tla(p)]

    @property
    def other_entries(self) -> list[str]:
        """The public functions that take tensors, and that the class does not call itself."""
        members = (m for m in self.component.declaration.members if m.kind == "function" and m.access == "public")
        working = (m.name for m in members if m.name != "operator()" and any("Tensor" in p.type for p in m.inputs))
        return [name for name in working if len(re.findall(rf"\b{re.escape(name)}\b", self.code)) == 1]

    def takes(self, name: str) -> bool:
        return any(parameter.name == name for parameter in self.inputs)

    def is_tla(self, parameter: Parameter) -> bool:
        open_types = {own.name for own in self.overload.parameters or ()}
        return bare(parameter.type) in open_types and not re.search("Layout|Shape|Coord|Scalar", parameter.type)

    def resolved(self, type_: str) -> str:
        """The template parameter or the type behind the class's aliases."""
        aliases = {m.name: m.value.text for m in self.component.declaration.members if m.kind == "alias" and m.value}
        name = bare(type_)
        while name in aliases:
            name = bare(aliases.pop(name)).removesuffix("::Element")
        return _SPELLINGS.get(name, name)

    @cached_property
    def element_parameters(self) -> list[str]:
        classes = [name for name, type_ in self.component.parameters.items() if type_ in ("class", "typename")]
        return [name for name in classes if not re.search("Arch|Shape|Layout", name)]

    def element_of(self, parameter: Parameter, written: bool = False) -> str:
        """A type, or the template parameter that gives it."""
        if not self.is_tla(parameter):
            inner = re.search(r"Tensor<(.*)>", parameter.type)
            return self.resolved(inner[1] if inner else parameter.type)
        role = bare(parameter.type).removeprefix("Tensor")
        named = [name for name in self.element_parameters if re.sub("Element|Type|_", "", name) == role]
        sided = [name for name in self.element_parameters if bool(re.search("Dst|Out", name)) == written]
        if not (found := named or sided or self.element_parameters):
            raise NoReference(f"its declaration does not say the element type of {parameter.name}")
        return found[0]

    def asked(self, element: str) -> list[str]:
        """The types that the class fixes an element to, or that its assertions name for it."""
        if element not in self.component.parameters:
            return [element]
        text = " ".join(assertion.text for assertion in self.component.declaration.assertions)
        pairs = re.findall(r"(?<!!std::)(?:is_same(?:_v)?|IsSameType)<([\w: ]+), ([\w:]+)>", text)
        named = (self.resolved(type_) for name, type_ in pairs if self.resolved(name) == element)
        return [type_ for type_ in dict.fromkeys(named) if type_ in BITS]

    def parameter(self, pattern: str, types: str = "class|typename") -> str | None:
        """The first template parameter that must be given, by its name and type."""
        needed = (p for p in self.component.declaration.parameters or () if p.default is None)
        return next((p.name for p in needed if re.search(pattern, p.name) and re.fullmatch(types, p.type)), None)

    @property
    def shape_parameter(self) -> str | None:
        return self.parameter("Shape")

    @property
    def length_parameter(self) -> str | None:
        return self.parameter("(?i)LEN|COUNT|SIZE|NUM|^N_?$", r"u?int\w*|size_t|unsigned")

    def instance(self, given: Mapping[str, str], layout: str = "RowMajor") -> str:
        """The class with its template arguments. An element goes into a GemmType where the class wants one."""
        component = self.component
        if component.declaration.parameters is None:
            return component.symbol.qualified_name
        bound = {name: f"Arch::{TAG_OF_ARCH[self.arch]}" for name in component.parameters if name.startswith("Arch")}
        for name, value in given.items():
            if name in component.parameters:
                wrapped = value in BITS and re.search(rf"\b{name}::Element\b", self.code)
                bound[name] = f"Gemm::GemmType<{value}, layout::{layout}>" if wrapped else value
        used = {word for argument in component.arguments for word in re.findall(r"\w+", str(argument))}
        if unknown := used & component.parameters.keys() - bound.keys():
            raise NoReference(f"no reference for its template parameter {min(unknown)}")
        arguments = (substitute(str(argument), bound) for argument in component.arguments)
        return f"{component.symbol.qualified_name}<{', '.join(arguments)}>"

    def passed(self, known: Iterable[str]) -> list[str]:
        """The names of the parameters up to the first that is not known, which must have a default."""
        names, known = [], set(known)
        for parameter in self.inputs:
            if parameter.name not in known:
                if parameter.default is None:
                    raise NoReference(f"no reference for its parameter {parameter.name or parameter.type}")
                break
            names.append(parameter.name)
        return names
