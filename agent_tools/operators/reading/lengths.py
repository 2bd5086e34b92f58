"""Restates the length of a buffer, which an example works out in C++, as a formula over its sizes."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable
from dataclasses import dataclass

from agent_tools.cpp.dtypes import BITS, DTYPES, torch_name
from agent_tools.cpp.lists import arguments_of
from agent_tools.cpp.statements import Statement
from agent_tools.operators.reading.flow import Flow
from agent_tools.operators.reading.program import Program, Unreadable

_CASTS = re.compile(r"static_cast<[^<>]*>|\((?:size_t|u?int\d+_t)\)|(?<=\d)[uUlL]+\b|\b\w+::(?=CeilDiv|RoundUp)|\$")
_SIZES = ("batch", "m", "n", "k")
_ROUNDINGS = {"CeilDiv": "(({0}) + {2}) // ({1})", "RoundUp": "(({0}) + {2}) // ({1}) * ({1})"}


@dataclass
class Lengths:
    """For a program whose options are already replaced by placeholders."""

    program: Program
    flow: Flow
    constant: Callable[[str], str | None]  # the value of a library's constant

    def elements(self, byte_count: str, dtype: str, user: Statement) -> str:
        formula, width = self._formula(byte_count, user), DTYPES[dtype].bits // 8
        match formula:
            case ast.BinOp(count, ast.Mult(), ast.Constant(value=factor)) if factor == width:
                return ast.unparse(count)
        return ast.unparse(formula) if width == 1 else f"({ast.unparse(formula)}) // {width}"

    def _formula(self, code: str, user: Statement) -> ast.expr:
        text = re.sub(r"sizeof\(([^()]*)\)", lambda found: str(max(1, self._bits(found[1], user) // 8)), code)
        text = re.sub(r"\$(\w+)", r"size_of_\1", text)
        text = re.sub(r"\b(CeilDiv|RoundUp)<(\w+)>\(", r"\1By(\2, ", _CASTS.sub("", text))
        try:
            return self._resolved(ast.parse(" ".join(text.replace("/", "//").split()), mode="eval").body, user)
        except SyntaxError as error:
            raise Unreadable(f"`{code}` is no plain arithmetic") from error

    def _resolved(self, node: ast.expr, user: Statement) -> ast.expr:
        match node:
            case ast.Constant(value=int()):
                return node
            case ast.Name(id=name):
                size = name.removeprefix("size_of_")
                return ast.Name(size) if size != name and size in _SIZES else self._formula(*self._value(name, user))
            case ast.BinOp(left, ast.Mult() | ast.Add() | ast.Sub() | ast.FloorDiv() | ast.Mod() as operator, right):
                first, second = self._resolved(left, user), self._resolved(right, user)
                is_idle = isinstance(operator, ast.Mult | ast.FloorDiv) and ast.unparse(second) == "1"
                return first if is_idle else ast.BinOp(first, operator, second)
            case ast.Call(ast.Name(id=name), [_, _] as given) if name.removesuffix("By") in _ROUNDINGS:
                parts = [ast.unparse(self._resolved(part, user)) for part in given[:: -1 if name.endswith("By") else 1]]
                almost = int(parts[1]) - 1 if parts[1].isdecimal() else f"({parts[1]}) - 1"
                return ast.parse(_ROUNDINGS[name.removesuffix("By")].format(*parts, almost), mode="eval").body
            case ast.Call(ast.Attribute(ast.Name(id=name), "Capacity"), []):
                return self._capacity(name, user)
        raise Unreadable(f"`{ast.unparse(node)}` is no plain arithmetic")

    def _value(self, name: str, user: Statement) -> tuple[str, Statement]:
        declaring = self.program.declaring(name, user)
        if declaring and declaring is not user and not any(name in w.writes for w in self.flow.writers[declaring]):
            if value := re.search(rf"\b{name}\s*(?:=\s*([^;]*)|\{{([^;]*)\}});", declaring.text):
                return value[1] or value[2], declaring
        elif not declaring:
            own = (one.value.text for one in self.program.source.declarations if one.name == name and one.value)
            if (text := next(own, None) or self.constant(name)) and not re.search(rf"\b{name}\b", text):
                return text, user
        raise Unreadable(f"{name} has no one value")

    def _capacity(self, layout: str, user: Statement) -> ast.expr:
        declaring = self.program.declaring(layout, user)
        made = declaring and re.search(
            rf"(\w+)(?:::(?:template )?MakeLayout<(.*)>| {layout}\s*)([({{].*)", declaring.text
        )
        kind = made and self.program.aliases.expand(made[1], user.span.start).rpartition("::")[2]
        sizes = arguments_of(f"({made[3][1:-2]})") if made else []
        if not declaring or not made or kind not in ("RowMajor", "ColumnMajor") or len(sizes) not in (2, 3):
            raise Unreadable(f"{layout} is no plain matrix")
        lines, length = sizes[:2] if kind == "RowMajor" else sizes[1::-1]
        # Each line of four-bit floats starts on a byte.
        if "float4_" in self.program.aliases.expand(made[2] or "", user.span.start):
            length = f"RoundUp<2>({length})"
        return self._formula(f"({lines}) * ({sizes[2] if sizes[2:] else length})", declaring)

    def _bits(self, written: str, user: Statement) -> int:
        name = self.program.aliases.expand(written.strip(), user.span.start)
        dtype = torch_name(name)
        if bits := DTYPES[dtype].bits if dtype else BITS.get(name):
            return bits
        raise Unreadable(f"the size of {name} is not known")
