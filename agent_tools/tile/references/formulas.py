"""The formulas that element-wise tiles are held to, and the words by which a name asks for one.

a, b, c and d are the input tensors in order, s and t the scalars, and `out` is what the destination held before.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agent_tools.tile.expressions import FORMS, evaluate, names_in
from agent_tools.tile.references.values import Numbers


class Formula(NamedTuple):
    words: frozenset[str]
    text: str

    def form_of(self, operand: str) -> str:
        """row: one row for all; column: one value for each row; block: each row's value fills 32 bytes."""
        found = re.search(rf"\b({'|'.join(FORMS)})\(\s*{operand}\s*\)", self.text)
        return found[1] if found else "full"

    def results(self, operands: dict[str, Numbers], share: float) -> tuple[Numbers, Numbers]:
        """The exact values, and how far rounding may take a tile from them. Terms that cancel widen that."""
        exact = np.asarray(evaluate(self.text, operands), np.float64)
        if self.only_moves:
            return exact, np.zeros(exact.shape)
        nudged = (evaluate(self.text, operands | {name: one * (1 + share / 4)}) for name, one in operands.items())
        with np.errstate(invalid="ignore"):
            return exact, np.nan_to_num(share * (np.abs(exact) + 1) + sum(np.abs(one - exact) for one in nudged))

    @property
    def needs_positive(self) -> bool:
        return bool(re.search(r"(?:log|sqrt)\(\s*\w\s*\)", self.text))

    @property
    def only_moves(self) -> bool:
        return bool(re.fullmatch(r"[\w() ]+", self.text)) and not re.search(
            "exp|log|sqrt|tanh|sig|erf|sin|cos", self.text
        )


_BINARY = {"add": "{} + {}", "sub": "{} - {}", "mul": "{} * {}", "div": "{} / {}"}
_BINARY |= {"max": "max({}, {})", "min": "min({}, {})"}
_ACTIVATIONS = (
    ("relu", "max({0}, 0)"),
    ("silu", "{0} * sigmoid({0})"),
    ("gelu", "{0} * (1 + tanh(0.7978845608 * ({0} + 0.044715 * {0} ** 3))) / 2"),
    ("gelu", "{0} * (1 + erf({0} / sqrt(2))) / 2"),
    ("sigmoid", "sigmoid({0})"),
    ("tanh", "tanh({0})"),
)
_OTHERS = (
    ("cast", "a"),
    ("exp", "exp(a)"),
    ("ln", "log(a)"),
    ("sqrt", "sqrt(a)"),
    ("rsqrt", "1 / sqrt(a)"),
    ("reciprocal", "1 / a"),
    ("abs", "abs(a)"),
    ("neg", "-a"),
    ("square", "a * a"),
    ("softplus", "log(1 + exp(a))"),
    ("mish", "a * tanh(log(1 + exp(a)))"),
    ("relu6", "min(max(a, 0), 6)"),
    ("hard silu", "a * min(max(a + 3, 0), 6) / 6"),
    ("quick gelu", "a * sigmoid(1.702 * a)"),
    ("leaky relu", "where(a < 0, s * a, a)"),
    ("swiglu", "a * sigmoid(a) * b"),
    ("swiglu", "a * b * sigmoid(b)"),
    ("axpy", "out + s * a"),
    ("axpy", "s * a + b"),
    ("duplicate", "s"),
    ("broadcast one blk", "column(a)"),
    ("broadcast inplace row", "row(out)"),
    ("broadcast inplace column", "block(out)"),
    ("per token dequant", "a * row(b) * column(c)"),
)
_SYNONYMS = {"swish": "silu", "vmuls": "muls", "col": "column", "block": "blk", "log": "ln", "bcast": "broadcast"}
# With one of these, a name asks for something other than the formula that it mentions.
_OPPOSITES = {"backward", "bwd", "grad", "inverse", "inv"}
_NEUTRAL = re.compile(r"tile|elem|element|wise|elemwise|elementwise|tla|reg|base|vec|vector|by|op|v\d+")


def _all() -> Iterator[tuple[str, str]]:
    yield from _OTHERS
    for word, text in _BINARY.items():
        yield word, text.format("a", "b")
        yield f"{word}s", text.format("a", "s")
        yield f"row broadcast {word}", text.format("a", "row(b)")
        yield f"one blk column broadcast {word}", text.format("a", "block(b)")
    for word, text in _ACTIVATIONS:
        yield word, text.format("a")
        yield f"add {word}", text.format("(a + b)")


_KNOWN = [Formula(frozenset(words.split()), text) for words, text in _all()]
_VOCABULARY = {word for formula in _KNOWN for word in formula.words}


def fits(text: str, operands: set[str]) -> bool:
    used = names_in(text)
    return used - {"out"} == operands and bool(used)


def formulas_for(name_words: list[str], operands: set[str]) -> tuple[list[Formula], bool]:
    """Those that the name spells out. If it spells out none, all that it leaves open, and True."""
    words = {_SYNONYMS.get(word, word) for word in name_words if not _NEUTRAL.fullmatch(word)}
    fitting = [formula for formula in _KNOWN if fits(formula.text, operands)]
    if spelt := [formula for formula in fitting if formula.words == words]:
        return spelt, False
    if words & _OPPOSITES:
        return [], True
    hints = {word.removesuffix("s") for word in words & _VOCABULARY}
    return [formula for formula in fitting if hints <= {word.removesuffix("s") for word in formula.words}], True
