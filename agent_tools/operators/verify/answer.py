"""What the harness hands back."""

from dataclasses import dataclass, field
from typing import NamedTuple

from agent_tools.cpu_model.verdict import Judgement

ANSWER = "answer"
# Runs our cases beside a test that was kept. It is never written to the checkout.
ADDED_TEST = "test_at_our_shapes.py"
Case = dict[str, float]


class Mismatch(NamedTuple):
    """A case at which the operator and the reference disagree. It does not say which of them is wrong."""

    case: Case
    reference_raised: bool
    is_first: bool  # no case passed before it
    on_record: bool = False  # the reference was given the example's own inputs, and no kernel was run


@dataclass
class Answer:
    judgement: Judgement | None = None  # where the harness itself can tell
    passed: int = 0
    skipped: int = 0
    failure: str = ""
    mismatch: Mismatch | None = None
    labels: list[str] = field(default_factory=list)
    covered: list[Case] = field(default_factory=list)
    agrees_with_record: bool = False
    not_checked: list[str] = field(default_factory=list)
