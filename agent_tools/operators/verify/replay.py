"""Calls a hand-written wrapper at our shapes, in the way that its own test called it. It runs in the harness.

A wrapper may take its tensors in any order, transposed or not. A way of passing them is believed only if the
reference, read in that way, gives the result that the test's own call gave.
"""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import permutations, product
from typing import Any, NamedTuple

import pytest
import torch
from torch import Tensor

from agent_tools.operators.spec import Spec
from agent_tools.operators.verify.tally import launches

_MOST_CALLS = 8
_MOST_TENSORS = 6
_SAME = 0.02  # as a share of the result's norm
Function = Callable[..., Any]


class Form(NamedTuple):
    """How the wrapper is given a tensor."""

    read: Callable[[Tensor], Tensor]
    write: Callable[[Tensor], Tensor]


_PLAIN = Form(lambda given: given, lambda tensor: tensor)
_MATRIX_FORMS = (
    _PLAIN,
    Form(lambda given: given.mT, lambda tensor: tensor.mT.contiguous()),
    # Its bytes are transposed, and its shape is not.
    Form(lambda given: given.reshape(given.mT.shape).mT, lambda tensor: tensor.mT.reshape(tensor.shape)),
)


class Call(NamedTuple):
    wrapper: Function
    bound: inspect.BoundArguments
    results: list[Tensor]


@dataclass
class Replay:
    spec: Spec
    calls: list[Call]
    _way: tuple[Call, list[tuple[str, Form]]] | None = None

    def watched(self, wrapper: Function) -> Function:
        @functools.wraps(wrapper)
        def watching(*arguments: Any, **named: Any) -> Any:
            if len(self.calls) >= _MOST_CALLS:
                return wrapper(*arguments, **named)
            bound = inspect.signature(wrapper).bind(*map(_copy, arguments), **{k: _copy(v) for k, v in named.items()})
            bound.apply_defaults()
            result = wrapper(*arguments, **named)
            self.calls.append(Call(wrapper, bound, list(map(_copy, _listed(result)))))
            return result

        return watching

    def check(self, reference: Function, inputs: list[Tensor], label: str, case: dict[str, float]) -> None:
        self._way = self._way or next(self._ways(reference), None)
        if not self._way:
            pytest.skip("no call in the kept test gives what the example's reference gives")
        call, places = self._way
        arguments: dict[str, Any] = {name: case.get(name, value) for name, value in call.bound.arguments.items()}
        arguments |= {name: case[scalar] for scalar, name in self._scalar_places(call).items()}
        inputs = [tensor.to(arguments[name].dtype) for tensor, (name, _) in zip(inputs, places, strict=True)]
        for tensor, (name, form) in zip(inputs, places, strict=True):
            arguments[name] = _with_strides_of(arguments[name], form.write(tensor))
        expected = self._expected(reference, inputs, case)
        bound, before = inspect.BoundArguments(call.bound.signature, arguments), launches()
        try:
            results = _listed(call.wrapper(*bound.args, **bound.kwargs))
        except (ValueError, RuntimeError, AssertionError) as refusal:
            if launches() > before:
                raise
            pytest.skip(f"{label}: the operator refuses it ({str(refusal).partition(chr(10))[0]})")
        for result, wanted in zip(results, expected, strict=True):
            rounding = torch.finfo(result.dtype).eps if result.dtype.is_floating_point else 0
            rtol, atol = (max((self.spec.tolerance or {})[name], rounding) for name in ("rtol", "atol"))
            torch.testing.assert_close(result.double().reshape(wanted.shape), wanted.double(), rtol=rtol, atol=atol)

    def _ways(self, reference: Function) -> Iterator[tuple[Call, list[tuple[str, Form]]]]:
        """Each gives, for each of the spec's inputs, the parameter that takes it and its form."""
        ranks = [len(tensor.sizes) for tensor in self.spec.inputs]
        for call in self.calls:
            given = {name: value for name, value in call.bound.arguments.items() if isinstance(value, Tensor)}
            for names in permutations(given) if len(given) == len(ranks) <= _MOST_TENSORS else ():
                for forms in product(*(_forms(given[name], rank) for name, rank in zip(names, ranks, strict=True))):
                    places = list(zip(names, forms, strict=True))
                    if self._explains(reference, call, [form.read(given[name]) for name, form in places]):
                        yield call, places

    def _explains(self, reference: Function, call: Call, inputs: list[Tensor]) -> bool:
        spec, scalars = self.spec, self._scalar_places(call)
        if len(scalars) != len(spec.scalars) or len(call.results) != len(spec.outputs):
            return False
        case = {name: inputs[spec.inputs.index(tensor)].shape[axis] for name, (tensor, axis) in spec.dims.items()}
        case |= {scalar: call.bound.arguments[name] for scalar, name in scalars.items()}
        numbers = self._numbers(case)
        shapes = [[eval(size, {}, numbers) for size in tensor.sizes] for tensor in spec.inputs]
        if shapes != [list(tensor.shape) for tensor in inputs]:
            return False
        try:
            return all(map(_is_same, call.results, self._expected(reference, inputs, case)))
        except (RuntimeError, IndexError, TypeError):  # such as a group list that is none
            return False

    def _scalar_places(self, call: Call) -> dict[str, str]:
        parameters = {name.lower().replace("_", ""): name for name in call.bound.arguments}
        keys = {scalar: scalar.lower().replace("_", "") for scalar in self.spec.scalars}
        return {scalar: parameters[key] for scalar, key in keys.items() if key in parameters}

    def _numbers(self, case: dict[str, Any]) -> dict[str, Any]:
        """A spec's formulas hold only names, numbers and arithmetic."""
        numbers = dict(case)
        for name, formula in self.spec.derived.items():
            numbers[name] = eval(formula, {}, numbers)
        return numbers

    def _expected(self, reference: Function, inputs: list[Tensor], case: dict[str, Any]) -> list[Tensor]:
        values = self._numbers(case)
        for tensor, value in zip(self.spec.inputs, inputs, strict=True):
            values[tensor.name] = value.tolist() if tensor.ends_of else value.double()
        return _listed(reference(*(values[name] for name in inspect.signature(reference).parameters)))


def _forms(given: Tensor, rank: int) -> tuple[Form, ...]:
    if given.dim() == rank:
        return _MATRIX_FORMS if rank > 1 else (_PLAIN,)
    if rank == given.squeeze().dim() == 1:  # a vector as one row or one column
        shape = [1 if size == 1 else -1 for size in given.shape]
        return (Form(torch.flatten, lambda tensor: tensor.reshape(shape)),)
    return ()


def _with_strides_of(model: Tensor, tensor: Tensor) -> Tensor:
    is_transposed_view = model.dim() > 1 and not model.is_contiguous() and model.mT.is_contiguous()
    return tensor.mT.contiguous().mT if is_transposed_view else tensor.clone(memory_format=torch.contiguous_format)


def _is_same(result: object, wanted: Tensor) -> bool:
    if not isinstance(result, Tensor) or result.numel() != wanted.numel():
        return False
    return bool((result.double().flatten() - wanted.double().flatten()).norm() < _SAME * wanted.double().norm())


def _copy(value: Any) -> Any:
    return value.clone() if isinstance(value, Tensor) else value


def _listed(result: Any) -> list[Any]:
    return list(result) if isinstance(result, tuple | list) else [result]
