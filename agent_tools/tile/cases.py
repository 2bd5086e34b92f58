"""A case that passed, as a unit test makes it: on empty tensors at address 0, with its numbers written out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from agent_tools.tile import calls
from agent_tools.tile.components import Component
from agent_tools.tile.references.experiment import Experiment
from agent_tools.tile.scenes import Scene

_USUAL_ROLES = ("src", "dst", "layoutSrc", "layoutDst")
_SUFFIXES = {calls.U32: "U", calls.I64: "L"}


@dataclass(eq=False)
class UnitCase:
    component: Component
    worker: Component
    arch: str
    element: str
    name: str  # it tells the case, so that a later run finds the same test under the same name
    comments: list[str]
    statements: list[str]


def camel(text: str) -> str:
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[A-Za-z0-9]+", text.replace(">", " To ")))


def unit_case(scene: Scene | Experiment) -> UnitCase:
    return _of_copy(scene) if isinstance(scene, Scene) else _of_experiment(scene)


def _of_copy(scene: Scene) -> UnitCase:
    variant, tensors = scene.variant, calls.tensors_of(scene)
    comments = [
        f"Data-path: {variant.kinds[0]} ({variant.spaces[0]}) -> {variant.kinds[1]} ({variant.spaces[1]})",
        f"Element-type: {' -> '.join(dict.fromkeys(variant.elements))}",
        f"Speciality: {scene.describe().partition(' ')[2]}",
    ]
    code = _written_out((tensor.memory for tensor in tensors), calls.statements(scene, tensors))
    statements = [*calls.aliases(variant), *code]
    element = variant.elements[0]
    return UnitCase(variant.component, variant.worker, variant.arch, element, _name(scene), comments, statements)


def _name(scene: Scene) -> str:
    variant, shape = scene.variant, scene.shape
    extent, src, dst = ("{}x{}".format(*pair) for pair in (shape.extent, shape.src.size, shape.dst.size))
    words = [camel(variant.element_label), f"Tile{extent}"]
    words += [f"From{variant.kinds[0] * (len(variant.worker.src.layouts) > 1)}{src}", f"To{dst}"]
    extras = [role for role in variant.roles if role not in _USUAL_ROLES]
    words += [f"With{camel(role)}" for role in extras if role in (extras[0], "unitFlag")]
    return "".join([*words, f"Times{shape.matrices}" * (shape.matrices > 1), "AndRelu" * variant.relu])


def _of_experiment(experiment: Experiment) -> UnitCase:
    signature, component = experiment.signature, experiment.signature.component
    comments = [
        f"Element-type: {' -> '.join(dict.fromkeys(experiment.elements))}",
        f"Speciality: {experiment.describe().partition(' ')[2]}",
    ]
    sizes = "x".join(map(str, experiment.sizes.values()))
    # A tile's overloads differ in the number of their parameters, or in the last that has no default.
    last = [parameter.name for parameter in signature.inputs if parameter.default is None][-1]
    overload = f"With{len(signature.inputs)}UpTo{camel(last)}" * (len(component.overloads) > 1)
    setting = camel(
        re.sub(r"in a tile of.*|[^A-Za-z ]*\d[^A-Za-z]*|\b(?:at|of|stride|dilation|padding)\b", " ", experiment.setting)
    )
    name = f"{camel(experiment.element_label)}Tile{sizes}{setting}{overload}"
    statements = list(_written_out((buffer.memory for buffer in experiment.buffers), experiment.code))
    return UnitCase(component, component, signature.arch, experiment.elements[0], name, comments, statements)


def _written_out(memories: Iterable[calls.Memory], code: Iterable[calls.Code]) -> Iterator[str]:
    yield from (f"{memory.type} {memory.name};" for memory in memories)
    for text, numbers in code:
        first, *rest = calls.MARK.split(text)
        literals = (
            f"{number}{_SUFFIXES[mark]}" if mark in _SUFFIXES else str(bool(number)).lower()
            for mark, number in zip(calls.MARK.findall(text), numbers, strict=True)
        )
        yield first + "".join(literal + after for literal, after in zip(literals, rest, strict=True))
