"""Reads the stack of kernel, block, policy and scheduler out of the types that a file spells."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agent_tools.cpp.architectures import ARCHS
from agent_tools.cpp.type_names import TypeName, parse_type
from agent_tools.index.facts import CodeFacts
from agent_tools.index.model import Part, Stack, Symbol
from agent_tools.index.symbols import SymbolTable

_ROLE = re.compile(r"(?:(?P<what>Element|LayoutTag|Layout)(?P<of>(?!L\d)[A-Z]\w*?)|(?P<operand>[A-Z]\w*?)Type)_?")
_TILE_ROLE = re.compile(r"(\w*?)(?:Tile)?Shape_?")
_NUMBER = re.compile(r"_?(\d+)[uU]?")


class StackReader:
    def __init__(self, table: SymbolTable, path: str, facts: CodeFacts) -> None:
        self.table = table
        self.path = path
        self.namespaces = facts.namespaces
        self.instances = [(line, parse_type(text)) for line, text in facts.types]
        self.arch: str | None = None
        self._primaries: dict[str, Symbol | None] = {}

    def primary(self, node: TypeName) -> Symbol | None:
        if node.name not in self._primaries:
            self._primaries[node.name] = self.table.primary(node.name, self.namespaces)
        return self._primaries[node.name]

    def select(self, node: TypeName) -> Symbol | None:
        types = self.table.types(self.arch)
        return types.select(node, types.file_scope(self.path, self.namespaces))

    def layer(self, node: TypeName) -> str | None:
        symbol = self.primary(node)
        if symbol is None or node.suffix or (symbol.declaration.parameters and node.arguments is None):
            return None  # a template parameter may share its name with a template
        return symbol.layer

    def nodes(self) -> set[TypeName]:
        return {node for _, instance in self.instances for node in instance.walk()}

    def archs(self) -> set[str]:
        """What the blocks' policies and tags allow. An `ArchTag` that nothing uses has no say."""
        allowed: set[str] = set(ARCHS)
        for block in self.nodes():
            if block.arguments and self.layer(block) in ("Block", "Kernel"):
                for node in (block.arguments[0] if self.layer(block) == "Block" else TypeName(block.name)).walk():
                    if symbol := self.primary(node):
                        allowed &= set(symbol.archs)
        return allowed

    def selected(self) -> Iterator[Symbol]:
        for node in self.nodes():
            if node.arguments and (symbol := self.select(node)):
                yield symbol

    def stacks(self) -> list[Stack]:
        kernels: dict[TypeName, int] = {}
        devices: dict[TypeName, TypeName] = {}
        for line, instance in self.instances:
            for node in instance.walk():
                if self.layer(node) == "Device" and node.arguments:
                    devices[node.arguments[0]] = node
                elif self._is_kernel(node):
                    kernels.setdefault(node, line)
        return [self._stack(kernel, line, devices.get(kernel)) for kernel, line in kernels.items()]

    def _is_kernel(self, node: TypeName) -> bool:
        """A library kernel, or an example's own template, that takes a block."""
        if node.suffix or node.name.startswith("std::") or self.layer(node) not in ("Kernel", None):
            return False
        return any(self.layer(argument) == "Block" for argument in node.arguments or ())

    def part(self, node: TypeName) -> Part:
        symbol = self.select(node)
        return Part(node.base_name, str(node), symbol.path if symbol else None, symbol.line if symbol else None)

    def _stack(self, kernel: TypeName, line: int, device: TypeName | None) -> Stack:
        def given(layer: str, to: TypeName = kernel) -> list[TypeName]:
            return [argument for argument in to.arguments or () if self.layer(argument) == layer]

        blocks = given("Block")
        first = self.primary(blocks[0])
        assert first
        stack = Stack(
            path=self.path,
            line=line,
            kernel=self.part(kernel),
            device=self.part(device) if device else None,
            blocks=tuple(map(self.part, blocks)),
            policy=next(map(self.part, given("Policy", blocks[0])), None),
            scheduler=next(map(self.part, given("Scheduler")), None),
            epilogues=tuple(map(self.part, given("Epilogue"))),
            tiles={},
            dtypes={},
            layouts={},
            library=first.library,
        )
        for node in (blocks[0], *given("Tile", blocks[0])):
            self._read_operands(node, stack)
        return stack

    def _read_operands(self, node: TypeName, stack: Stack) -> None:
        """Goes by the names of the template's parameters: `AType`, `ElementA`, `LayoutTagA`, `L1TileShape`."""
        template = self.primary(node)
        assert template
        names = [parameter.name for parameter in template.declaration.parameters or ()]
        if len(names) < len(node.arguments or ()) and (chosen := self.select(node)):
            names = [argument.text for argument in chosen.declaration.arguments or ()]  # the primary takes a pack
        for name, argument in zip(names, node.arguments or (), strict=False):
            role = _ROLE.fullmatch(name)
            if argument.name == "void":
                continue
            if tile := _TILE_ROLE.fullmatch(name):
                extents = [_NUMBER.fullmatch(leaf.base_name) for leaf in argument.walk() if leaf.arguments is None]
                shape = "x".join(extent[1] for extent in extents if extent) if all(extents) else str(argument)
                stack.tiles.setdefault(tile[1], shape)
            elif not role:
                continue
            elif role["what"]:
                into = stack.dtypes if role["what"] == "Element" else stack.layouts
                into.setdefault(role["of"], _short(argument))
            elif argument.arguments and len(argument.arguments) >= 2 and argument.base_name.endswith("Type"):
                stack.dtypes.setdefault(role["operand"], _short(argument.arguments[0]))
                stack.layouts.setdefault(role["operand"], _short(argument.arguments[1]))
            else:
                stack.dtypes.setdefault(role["operand"], _short(argument))


def _short(node: TypeName) -> str:
    """A tensor stands for its element. What only a compiler can work out is cut down to a hint."""
    while node.base_name.endswith("Tensor") and node.arguments and not node.suffix:
        node = node.arguments[0]
    return node.base_name if node.arguments is None else f"{node.base_name}<...>{node.suffix}"
