"""The tile specializations of a checkout, and what each copy says that it moves, from where to where."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from agent_tools.cpp.architectures import ARCH_OF_TAG
from agent_tools.cpp.dtypes import BITS
from agent_tools.cpp.model import Declaration, Source
from agent_tools.cpp.templates.aliases import truth
from agent_tools.cpp.templates.evaluation import conditions
from agent_tools.cpp.templates.matching import UNKNOWN
from agent_tools.cpp.type_names import TypeName, parse_type
from agent_tools.index.model import Symbol
from agent_tools.index.symbols import SymbolTable, Types
from agent_tools.tile.elements import short_name
from agent_tools.tile.settings import Stated

TAG_OF_ARCH = {arch: tag for tag, arch in ARCH_OF_TAG.items()}
_SPACE_OF_POSITION = {
    "GM": "GM",
    "A1": "L1",
    "B1": "L1",
    "A2": "L0A",
    "B2": "L0B",
    "CO1": "L0C",
    "C2": "BT",
    "C2PIPE2GM": "FP",
    **dict.fromkeys(("VECCALC", "VECIN", "VECOUT"), "UB"),
}
_SPACE = "(GM|L1|L0A|L0B|L0C|UB|BT|FP)"
_ROUTE = re.compile(f"{_SPACE}?(?:TO|2){_SPACE}")
_SOURCE_ELEMENT = re.compile(r"(?<![\w:])(?:Element(?:Src)?|TensorSrc::Element)\b")


class Side(NamedTuple):
    space: str
    layouts: tuple[str, ...]  # none if it does not say
    element: str  # a type, or the name of a template parameter
    tensor: int | None = None  # which template argument is its TLA tensor


@dataclass(eq=False)
class Component:
    symbol: Symbol
    src: Side
    dst: Side
    read: Callable[[str], Source] = field(repr=False)
    name: str = ""
    # The components whose operators do the work: this one, or those that it inherits from.
    workers: list[Component] = field(default_factory=list, repr=False)
    has_origin_shape: bool = True  # a TLA layout of older CATLASS has only a shape and strides
    computes: bool = False  # then it is no copy, and its sides say nothing
    stated: Stated = field(default_factory=Stated, repr=False)

    @property
    def names(self) -> set[str]:
        """By which a setting may call it."""
        return {self.symbol.name, self.name}

    @property
    def declaration(self) -> Declaration:
        return self.symbol.declaration

    @property
    def path(self) -> str:
        return self.symbol.path

    @property
    def kind(self) -> str:
        return "compute" if self.computes else "copy"

    @property
    def route(self) -> str:
        return "compute" if self.computes else f"{self.src.space}-{self.dst.space}"

    @property
    def is_tla(self) -> bool:
        return self.dst.tensor is not None

    @property
    def source(self) -> Source:
        return self.read(self.path)

    @cached_property
    def overloads(self) -> list[Declaration]:
        """With their bodies, which the index leaves out."""
        own = (found for found in self.source.declarations if found.name_span == self.declaration.name_span)
        return _overloads(next(own))

    @property
    def text(self) -> str:
        return self.source.text(self.declaration.span)

    @cached_property
    def arguments(self) -> list[TypeName]:
        return _arguments(self.declaration)

    @cached_property
    def elements_asked(self) -> list[str]:
        return _elements_asked(self.declaration)

    @property
    def modes(self) -> list[str]:
        """The enumerators and flags that it is specialized on, such as PER_CHANNEL or SPLIT_M."""
        names = (argument.base_name for argument in self.arguments if argument.arguments is None)
        return [name for name in names if re.fullmatch("[A-Z]+_[A-Z]+|true", name) and name not in self.parameters]

    @property
    def parameters(self) -> dict[str, str]:
        return {parameter.name: parameter.type for parameter in self.declaration.parameters or ()}


def find_components(
    candidates: list[Symbol], computing: list[Symbol], table: SymbolTable, read: Callable[[str], Source]
) -> list[Component]:
    components = [Component(s, *_sides(s), read) for s in candidates if _overloads(s.declaration)]
    for component in components:
        component.workers = [component]
    for symbol in candidates:
        if not _overloads(symbol.declaration) and (workers := _inherited(symbol, components, table.types())):
            components.append(Component(symbol, workers[0].src, workers[0].dst, read, workers=workers))
    nowhere = Side("", (), "")
    for symbol in computing:
        components.append(Component(symbol, nowhere, nowhere, read, computes=True))
        components[-1].workers = components[-1:]
    components.sort(key=lambda component: (component.path, component.symbol.line))
    seen: Counter[str] = Counter()
    has_origin_shape = any(len(maker.declaration.inputs) == 3 for maker in table.named("tla::MakeLayout"))
    for component in components:
        component.has_origin_shape = has_origin_shape
        name = _name(component)
        seen[name] += 1
        component.name = name if seen[name] == 1 else f"{name}.{seen[name]}"
    return components


def admits(tests: Iterable[str], element: str) -> bool:
    """Whether conditions let a source have this element type, whatever else they ask."""
    return all(truth(_SOURCE_ELEMENT.sub(element, test)) is not False for test in tests)


def _elements_asked(declaration: Declaration) -> list[str]:
    """The source element types that a specialization's conditions limit it to."""
    tests = conditions(declaration)
    named = dict.fromkeys(re.findall(r"[\w:]+", " ".join(tests)))
    return [] if admits(tests, "another_type") else [name for name in named if name in BITS and admits(tests, name)]


def _overloads(declaration: Declaration) -> list[Declaration]:
    return [member for member in declaration.members if member.name == "operator()"]


def _arguments(declaration: Declaration) -> list[TypeName]:
    """A specialization's arguments but for its condition, or a primary template's parameters."""
    if declaration.arguments is None:
        return [TypeName(parameter.name) for parameter in declaration.parameters or () if not parameter.default]
    return [parse_type(piece.text) for piece in declaration.arguments if "enable_if" not in piece.text]


def _inherited(heir: Symbol, components: list[Component], types: Types) -> list[Component]:
    """The copies that its base can be, on any architecture that both have."""
    scope = types.scope_of(heir, {parameter.name: UNKNOWN for parameter in heir.declaration.parameters or ()})
    candidates = {id(c.symbol): c for c in components if c.workers == [c] and set(c.symbol.archs) & set(heir.archs)}
    workers = []
    for base in (types.evaluate(piece.text, scope) for piece in heir.declaration.bases):
        matches = types.matches((c.symbol for c in candidates.values() if c.symbol.qualified_name == base.name), base)
        least = max((match.strictness for match in matches if match.certain), default=0)
        workers += [candidates[id(match.symbol)] for match in matches if match.strictness >= least]
    return workers


def _sides(symbol: Symbol) -> tuple[Side, Side]:
    declaration = symbol.declaration
    route = _ROUTE.search(symbol.name.upper()) or _ROUTE.search(symbol.path.rpartition("/")[2].upper().replace("_", ""))
    spaces = (route[1] or "GM", route[2]) if route else (_space_of(declaration, "src"), _space_of(declaration, "dst"))
    tensors = [n for n, argument in enumerate(_arguments(declaration)) if argument.base_name.startswith("Tensor")]
    if len(tensors) >= 2:
        src, dst = (_tla_side(declaration, tensors[n], spaces[n], n) for n in (0, 1))
    else:
        src, dst = _plain_side(declaration, "Src", spaces[0]), _plain_side(declaration, "Dst", spaces[1])
    if src.space == "L0C":
        src = src._replace(layouts=("L0C",))
    if src.space == "UB" and dst.layouts == ("PaddingRowMajor",):
        dst = dst._replace(layouts=("RowOfBlocks",))
    if not src.layouts and dst.layouts == () and dst.space == "L1" and dst.tensor is not None:
        # Left open for a tensor of rank three, whose matrices go into one zN matrix row by row.
        src, dst = src._replace(layouts=("BatchOfRows",)), dst._replace(layouts=("zN",))
    if any("e8m0" in name for name in _elements_asked(declaration)):
        src, dst = src._replace(layouts=("MxScaleForRowMajorA",)), dst._replace(layouts=("MxScaleForzZ",))
    return src, dst


def _space_of(declaration: Declaration, which: str) -> str:
    """For a copy whose name gives no route. In an epilogue, a local tensor lies in UB."""
    types = {p.name.lower(): p.type for p in _overloads(declaration)[0].inputs if "Tensor<" in p.type}
    own = next((type_ for name, type_ in types.items() if which in name), "")
    if "GlobalTensor" in own or not own:
        return "GM" * bool(own)
    if not any("GlobalTensor" in type_ for type_ in types.values()):
        return ""
    positions = re.findall(r"TPosition::(\w+)", " ".join(piece.text for piece in declaration.arguments or ()))
    stated = {_SPACE_OF_POSITION.get(position, "") for position in positions} - {"GM"}
    return stated.pop() if len(stated) == 1 else "UB" * ("Epilogue" in declaration.scope)


def _tla_side(declaration: Declaration, place: int, space: str, order: int) -> Side:
    arguments = _arguments(declaration)
    parts = arguments[place].arguments or ()
    if len(parts) != 4 or not parts[0].arguments:
        return Side(space, (), "", place)
    element = str(parts[0].arguments[0])
    tests = re.findall(rf"\bis(\w+)<(?:([\w:]+), )?{re.escape(parts[1].name)}>", " ".join(conditions(declaration)))
    tags = [argument.base_name for argument in arguments if "layout::" in argument.name]
    layouts = [{"Vector": "VectorLayout"}.get(kind, kind) for kind, _ in tests] or tags[order : order + 1]
    if element not in BITS:
        element = next((laid_out for _, laid_out in tests if laid_out in BITS), element)
    return Side(_SPACE_OF_POSITION.get(parts[3].base_name, space), tuple(layouts), element, place)


def _plain_side(declaration: Declaration, which: str, space: str) -> Side:
    aliases = {member.name: member.value.text for member in declaration.members if member.value}
    inputs = _overloads(declaration)[0].inputs
    tensor = next((re.search(r"Tensor<(.*)>", p.type) for p in inputs if which.lower() in p.name.lower()), None)
    element = aliases.get(tensor[1], tensor[1]) if tensor else ""
    stated = aliases.get(f"Layout{which}", "")
    if stated.endswith("::Layout"):
        stated = " ".join(assertion.text for assertion in declaration.assertions)
    layouts = re.findall(r"layout::(\w+)", stated)
    if not layouts and any(parameter.name == "len" for parameter in inputs):
        layouts = ["VectorLayout"]
    return Side(space, tuple(layouts[:1]), element)


def _name(component: Component) -> str:
    symbol, src, dst = component.symbol, component.src, component.dst
    words = [symbol.name]
    if (family := symbol.declaration.scope.split("::")[-2:][0]) not in ("Gemm", ""):
        words.append(family)
    if len(symbol.archs) == 1:
        words.append(TAG_OF_ARCH[symbol.archs[0]])
    if component.computes:
        parts = (part.base_name for argument in component.arguments for part in argument.walk())
        return ".".join([*words, *dict.fromkeys(short_name(p) for p in parts if p in BITS or p.endswith("Major"))])
    if not _ROUTE.search(symbol.name.upper()):
        words.append(component.route)
    if src.layouts or dst.layouts:
        kinds = ((side.layouts or ("any",))[0].replace("ScaleFor", "").removesuffix("Layout") for side in (src, dst))
        words.append("-".join(kinds))
    if fixed := component.elements_asked or [src.element] * (src.element in BITS):
        words.append(short_name(fixed[0]))
    types = [argument for argument in component.arguments if argument.base_name == "GemmType"]
    if len(types) == 2:
        words += [part.base_name for part in types[1].walk() if "TPosition::" in part.name]
    return ".".join([*words, *(mode for mode in component.modes if not mode.startswith("NO_"))])
