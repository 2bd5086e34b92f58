"""Formulas and conditions as settings state them: Python's arithmetic on named values, and nothing else."""

from __future__ import annotations

import ast
import math
from collections.abc import Callable, Collection, Mapping
from functools import cache, reduce
from typing import Any

import numpy as np

from agent_tools.workspace.text import counted

_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.FloorDiv: np.floor_divide,
    ast.Mod: np.mod,
    ast.USub: np.negative,
    ast.Not: np.logical_not,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
}
# These only say how an operand is stored. NumPy's broadcasting does the rest.
FORMS = ("row", "column", "block")
_FUNCTIONS: dict[str, tuple[int, Callable[..., Any]]] = {
    **{name: (1, getattr(np, name)) for name in ("exp", "log", "sqrt", "tanh", "abs", "floor", "ceil", "sin", "cos")},
    **dict.fromkeys(FORMS, (1, lambda x: x)),
    "erf": (1, np.vectorize(math.erf)),
    "sigmoid": (1, lambda x: 1 / (1 + np.exp(-x))),
    "max": (2, np.maximum),
    "min": (2, np.minimum),
    "where": (3, np.where),
}
_PARTS = (ast.Expression, ast.BinOp, ast.UnaryOp, ast.BoolOp, ast.Compare, ast.Name, ast.Load, *_OPERATORS)


@cache
def _parsed(text: str) -> ast.Expression:
    return ast.parse(text.strip(), mode="eval")


def names_in(text: str) -> set[str]:
    nodes = list(ast.walk(_parsed(text)))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    return {node.id for node in nodes if isinstance(node, ast.Name) and node not in called}


def objection(text: str, names: Collection[str]) -> str | None:
    """Why a text cannot be evaluated."""
    try:
        nodes = list(ast.walk(_parsed(text)))
    except (SyntaxError, ValueError):
        return "it is no expression"
    for node in nodes:
        if isinstance(node, ast.Call):
            name = ast.unparse(node.func)
            if name not in _FUNCTIONS:
                return f"{name} is none of the functions {', '.join(_FUNCTIONS)}"
            if len(node.args) != _FUNCTIONS[name][0]:
                return f"{name} takes {counted(_FUNCTIONS[name][0], 'argument')}"
        elif not isinstance(node, _PARTS) and not (isinstance(node, ast.Constant) and type(node.value) in (int, float)):
            return "only numbers, names, arithmetic, comparisons, `and`, `or` and `not` may be used"
    unknown = names_in(text) - set(names)
    return f"{min(unknown)} is none of the names {', '.join(names)}" if unknown else None


def evaluate(text: str, given: Mapping[str, Any]) -> Any:
    with np.errstate(all="ignore"):
        return _value(_parsed(text).body, given)


def _value(node: ast.expr, given: Mapping[str, Any]) -> Any:
    match node:
        case ast.Name(name):
            return np.asarray(given[name], np.float64)
        case ast.BinOp(left, operator, right):
            return _applied(operator, [left, right], given)
        case ast.UnaryOp(operator, operand):
            return _applied(operator, [operand], given)
        case ast.BoolOp(operator, operands):
            return reduce(_OPERATORS[type(operator)], (_value(operand, given) for operand in operands))
        case ast.Compare(left, operators, others):
            pairs = zip(operators, [left, *others], others, strict=False)
            return reduce(np.logical_and, (_applied(operator, [a, b], given) for operator, a, b in pairs))
        case ast.Call(ast.Name(name), arguments):
            return _FUNCTIONS[name][1](*(np.asarray(_value(one, given), np.float64) for one in arguments))
    return np.float64(ast.unparse(node))


def _applied(operator: ast.AST, operands: list[ast.expr], given: Mapping[str, Any]) -> Any:
    return _OPERATORS[type(operator)](*(np.asarray(_value(operand, given), np.float64) for operand in operands))
