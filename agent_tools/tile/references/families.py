"""Chooses the reference for a tile by what its operator() takes and calls."""

from __future__ import annotations

import re
from collections.abc import Iterator

from agent_tools.index.model import Symbol
from agent_tools.tile.components import Component
from agent_tools.tile.references import convolution, elementwise, global_memory, products, quantizing
from agent_tools.tile.references.experiment import Plan
from agent_tools.tile.references.signature import Signature
from agent_tools.tile.variants import NoReference, quantization_pairs


def has_reference(component: Component) -> bool:
    """The others are copies of a matrix, whose layouts say all."""
    special = component.computes or "SetAtomic" in component.text or _loads_a_vector(component)
    return bool(component.overloads) and (special or convolution.layout_of_tensors(component) is not None)


def plans_of(component: Component, symbols: list[Symbol]) -> Iterator[tuple[Signature, list[Plan]]]:
    """For each overload and architecture, the things that it may be meant to do."""
    for arch in component.symbol.archs:
        for overload in component.overloads:
            if arch in overload.archs:
                signature = Signature(component, overload, arch)
                yield signature, _computing(signature) if component.computes else _copying(signature, symbols)


def _loads_a_vector(component: Component) -> bool:
    return component.route == "L1-L0A" and component.src.layouts == ("VectorLayout",) and not component.dst.layouts


def _copying(signature: Signature, symbols: list[Symbol]) -> list[Plan]:
    component = signature.component
    if convolution.layout_of_tensors(component):
        return convolution.plans(signature, quantization_pairs(component, signature.arch, symbols))
    if len(signature.tensors) != 2:
        raise NoReference("no reference for a copy of these tensors")
    if _loads_a_vector(component):
        return products.vector_load_plans(signature)
    return global_memory.adding_store_plans(signature)


def _computing(signature: Signature) -> list[Plan]:
    names = " ".join(parameter.name for parameter in signature.inputs)
    tensors = signature.tensors
    if re.search(r"\bMmad\s*[(<]", signature.code) or ("l0A" in names and "l0B" in names):
        return products.mmad_plans(signature)
    if len(tensors) == 2 and all("GlobalTensor" in tensor.type for tensor in tensors):
        return global_memory.conversion_plans(signature)
    if len(tensors) == 4 and signature.component.declaration.label.count("VectorLayout") == 2:
        return products.gemv_plans(signature)
    if "gateData" in names and "quantScaleOut" in names:
        return quantizing.swiglu_mx_plans(signature)
    if len(tensors) == 3 and "Scale" in names and "Loops" in names:
        return quantizing.per_block_plans(signature)
    return elementwise.plans(signature)
