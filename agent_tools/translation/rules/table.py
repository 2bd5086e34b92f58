"""The rules, in the order in which their reasons are given."""

from collections.abc import Callable, Iterator
from itertools import chain, islice
from typing import Literal, NamedTuple

from agent_tools.translation.rules import (
    code,
    completeness,
    form,
    language,
    markup,
    names,
    negation,
    numbers,
    opposites,
    site_syntax,
)
from agent_tools.translation.rules.texts import Texts

_MOST_OF_ONE_RULE = 20
Scope = Literal[
    # An answer that breaks it would damage the page, so nobody can insist on it.
    "form",
    # The same, but the old translation's own choices may stay.
    "markup",
    # It doubts an answer. A page that people wrote is free to differ in this way.
    "wording",
    # It doubts an answer, and makes a task of a block that breaks it.
    "fact",
]


class Rule(NamedTuple):
    scope: Scope
    check: Callable[[Texts], Iterator[str]]


RULES = (
    Rule("form", form.lines),
    Rule("form", form.table_cells),
    Rule("form", form.block_markers),
    Rule("form", form.comment_markers),
    Rule("form", site_syntax.fence_titles),
    Rule("markup", site_syntax.containers),
    Rule("markup", site_syntax.expressions),
    Rule("markup", site_syntax.fixed_values),
    Rule("markup", markup.links),
    Rule("markup", markup.tags),
    Rule("markup", markup.emphasis),
    Rule("wording", completeness.no_chatter),
    Rule("fact", language.chinese_left),
    Rule("fact", code.code_lines),
    Rule("fact", code.inline_code),
    Rule("fact", code.formulas),
    Rule("fact", names.names),
    Rule("fact", names.options_and_paths),
    Rule("fact", numbers.numbers),
    Rule("fact", numbers.units),
    Rule("fact", numbers.signs),
    Rule("fact", numbers.intervals),
    Rule("fact", opposites.true_and_false),
    Rule("fact", opposites.check_marks),
    Rule("fact", negation.negation),
    Rule("fact", opposites.must_and_may),
    Rule("fact", opposites.more_and_less),
    Rule("fact", opposites.limits),
    Rule("fact", markup.swapped_links),
    Rule("wording", language.own_language),
    Rule("wording", markup.translated_code),
    Rule("wording", site_syntax.translated_values),
    Rule("wording", completeness.length),
    Rule("wording", completeness.same_subject),
    Rule("wording", completeness.no_echo),
)


def reasons(texts: Texts, *scopes: Scope) -> list[str]:
    found = (islice(rule.check(texts), _MOST_OF_ONE_RULE) for rule in RULES if rule.scope in scopes)
    return list(dict.fromkeys(chain.from_iterable(found)))
