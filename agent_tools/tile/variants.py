"""The ways in which one specialization is called: each architecture, overload, source layout and element type."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from agent_tools.cpp.dtypes import BITS
from agent_tools.cpp.lists import find_calls
from agent_tools.cpp.model import Declaration
from agent_tools.cpp.templates.evaluation import conditions
from agent_tools.cpp.type_names import parse_type
from agent_tools.index.model import Symbol
from agent_tools.tile import elements, layouts
from agent_tools.tile.components import Component, admits
from agent_tools.tile.preconditions import Limits, limits_for

# What the parameters of an overload mean, by the names that the library gives them.
_ROLES = {
    **dict.fromkeys(("dstTensor", "dst"), "dst"),
    **dict.fromkeys(("srcTensor", "src"), "src"),
    **dict.fromkeys(("layoutDst", "dstLayout"), "layoutDst"),
    **dict.fromkeys(("layoutSrc", "srcLayout"), "layoutSrc"),
    **dict.fromkeys(("scale", "quantTensor"), "quantTensor"),
    **{name: name for name in ("actualShape", "len", "unitFlag", "subBlockId", "scaleTensor", "l0Batch", "ndNum")},
    **{name: name for name in ("dstNdStride", "srcNdMatrixStride", "dstNzMatrixStride", "dstNzNStride")},
    **{name: name for name in ("dstNzC0Stride", "idxTensor")},
}


class NoReference(Exception):
    """The right result of a tile is not known here."""


@dataclass(eq=False)
class Variant:
    component: Component
    worker: Component
    overload: Declaration
    roles: tuple[str, ...]  # of the arguments that it is given
    arch: str
    kinds: tuple[str, str]
    elements: tuple[str, str]
    relu: bool = False
    # Of variants that differ only in the name of an element type, the first gets every shape.
    thorough: bool = True

    @property
    def spaces(self) -> tuple[str, str]:
        return self.component.src.space, self.component.dst.space

    @property
    def batched(self) -> bool:
        return "ndNum" in self.roles or "l0Batch" in self.roles or self.kinds[0] == "BatchOfRows"

    @property
    def transposes(self) -> bool:
        return layouts.is_mirrored(self.kinds[0]) != layouts.is_mirrored(self.kinds[1])

    @property
    def element_label(self) -> str:
        return ">".join(map(elements.short_name, dict.fromkeys(self.elements)))

    @cached_property
    def limits(self) -> Limits:
        facts = {
            "name": self.worker.names | {self.component.name},
            "arch": self.arch,
            "route": self.component.route,
            "api": "tla" if self.component.is_tla else "plain",
            "origin_shape": self.component.has_origin_shape,
            "src": self.kinds[0],
            "dst": self.kinds[1],
            "takes": set(self.roles),
            "mode": set(self.worker.modes),
            "batched": self.batched,
            "transposes": self.transposes,
            "fixed_element": self.worker.src.element in BITS,
            "elements": ">".join(self.elements),
        }
        return limits_for(facts, self.elements, self.component.stated)


def variants_of(component: Component, siblings: list[Component], symbols: list[Symbol]) -> list[Variant]:
    """`siblings` are all components, since a more special one takes its element types away from this one."""
    _require_reference(component)
    found: list[Variant] = []
    for worker in component.workers:
        for arch in component.symbol.archs:
            for overload in worker.overloads:
                for roles in _argument_lists(overload):
                    pairs = _element_pairs(worker, overload, roles, arch, siblings, symbols)
                    for kind in worker.src.layouts:
                        kinds = kind, worker.dst.layouts[0]
                        made = [Variant(component, worker, overload, roles, arch, kinds, pair) for pair in pairs]
                        found += _legal(made)
    if not found:
        raise NoReference("none of its element types is known here")
    return found


def _require_reference(component: Component) -> None:
    if re.search(r"shmem|hccl", component.text, re.I):
        raise NoReference("it copies between devices, and the CPU model has only one")
    if component.route == "UB-GM" and ("VectorLayout" in component.src.layouts) != (
        "VectorLayout" in component.dst.layouts
    ):
        raise NoReference("its layouts do not say which elements of the matrix make up the vector")
    for side, which in ((component.src, "source"), (component.dst, "destination")):
        if not side.layouts or not side.space:
            raise NoReference(f"its declaration does not say the layout of its {which}")
        if unknown := set(side.layouts) - layouts.KNOWN:
            raise NoReference(f"no reference for the layout {min(unknown)}")
    for worker in component.workers:
        if "SetAtomic" in worker.text:
            raise NoReference("no reference for a copy that adds to its destination")
        for overload in worker.overloads:
            if unknown := {p.name for p in overload.inputs if p.name not in _ROLES and p.default is None}:
                raise NoReference(f"no reference for its parameter {min(unknown)}")


def _argument_lists(overload: Declaration) -> Iterator[tuple[str, ...]]:
    """Without the arguments that have defaults, and with them."""
    required = tuple(_ROLES[parameter.name] for parameter in overload.inputs if parameter.default is None)
    yield required
    if len(required) < len(overload.inputs) and all(parameter.name in _ROLES for parameter in overload.inputs):
        yield tuple(_ROLES[parameter.name] for parameter in overload.inputs)


def _legal(made: list[Variant]) -> list[Variant]:
    legal = [v for v in made if not v.limits.bits or BITS[v.elements[0]] in v.limits.bits]
    legal = [variant for variant in legal if variant.elements[0] not in variant.limits.refuses]
    if legal and "unitFlag" in legal[0].roles and legal[0].overload.inputs[-1].default:
        # The call without it has covered the element types; this one also turns on ReLU.
        legal = [max(legal, key=lambda variant: BITS[variant.elements[1]])]
        legal[0].relu = "bool" in legal[0].component.parameters.values()
    widths = set()
    for variant in legal:
        width = BITS[variant.elements[0]], BITS[variant.elements[1]]
        variant.thorough = width not in widths
        widths.add(width)
    return legal


def _element_pairs(
    worker: Component,
    overload: Declaration,
    roles: tuple[str, ...],
    arch: str,
    siblings: list[Component],
    symbols: list[Symbol],
) -> list[tuple[str, str]]:
    if worker.src.space == "L0C":
        return quantization_pairs(worker, arch, symbols)
    if worker.dst.space == "BT":
        return list(elements.BIAS_CONVERSIONS[arch])
    names = [worker.src.element]
    if worker.src.element not in BITS:
        # Four-bit types need code of their own wherever a length or a stride counts elements.
        whole_fractals = worker.src.layouts[0] in layouts.FRACTAL and "sizeof" not in worker.text
        own_code = "" if "ndNum" in roles else worker.source.text(overload.span)
        names = _open_elements(worker, overload, arch, siblings)
        names = [name for name in names if BITS[name] > 4 or whole_fractals or name in own_code]
    return [(name, elements.WITH_SCALES.get(name, name) if "scaleTensor" in roles else name) for name in names]


def _open_elements(worker: Component, overload: Declaration, arch: str, siblings: list[Component]) -> list[str]:
    """The types that its conditions and assertions admit, and that no more special copy takes."""
    assertions = find_calls(worker.source, "static_assert", overload.span)
    tests = [*conditions(worker.declaration), *(test.text for call in assertions for test in call.arguments[:1])]
    taken = {other.src.element for other in siblings if _same_but_for_element(worker, other)}
    names = worker.elements_asked or _carried(worker, arch)
    return [name for name in names if name not in taken and admits(tests, name)]


def _carried(worker: Component, arch: str) -> list[str]:
    if worker.dst.space == "FP":
        return ["uint64_t"]
    if worker.route == "GM-L1" and worker.dst.layouts == ("VectorLayout",):
        return list(elements.BIASES_AND_SCALES)
    return list((elements.VECTOR_OPERANDS if "UB" in worker.route else elements.CUBE_OPERANDS)[arch])


def _same_but_for_element(general: Component, special: Component) -> bool:
    def outline(component: Component) -> tuple[object, ...]:
        positions = [
            part.base_name for type_ in component.arguments for part in type_.walk() if "TPosition" in part.name
        ]
        return (
            component.symbol.qualified_name,
            component.symbol.archs,
            component.src.layouts,
            component.dst.layouts,
            positions,
        )

    return (
        special.src.element in BITS
        and special.symbol.name == general.symbol.name
        and outline(general) == outline(special)
    )


def quantization_pairs(worker: Component, arch: str, symbols: list[Symbol]) -> list[tuple[str, str]]:
    """The pairs of element types for which the checkout's own table gives a quantization mode."""
    table = re.search(r"\w+QuantMode(?=<)", worker.text)
    granularity = next((mode for mode in worker.modes if mode.startswith("PER_")), "NO_QUANT")
    pairs = []
    for symbol in symbols:
        if table and symbol.qualified_name == f"{worker.declaration.scope}::{table[0]}" and arch in symbol.archs:
            names = [parse_type(piece.text).base_name for piece in symbol.declaration.arguments or ()]
            if names[3:] == [granularity] and names[1] in BITS and names[2] in BITS:
                pairs.append((names[1], names[2]))
    return pairs if table else [("float", "float")]
