import re

import pytest

from agent_tools.cpu_model.compiler import find_compiler
from agent_tools.cpu_model.vendor.library import builtin_names
from tests.cpu_model.builtins import cases_3510, register_cases
from tests.cpu_model.builtins.harness import Table

CASES = register_cases.CASES | cases_3510.CASES


@pytest.fixture(scope="module")
def table(no_headers):
    return Table(CASES, no_headers, "3510")


@pytest.mark.parametrize("name", CASES)
def test_a_builtin_gives_what_numpy_does(table, name, tmp_path):
    table.check(name, tmp_path)


def test_every_builtin_that_2201_lacks_has_a_case():
    called = {name for case in CASES.values() for name in re.findall(r"(\w+)\(", case.code)}
    assert not set(builtin_names(find_compiler(), "3510")) - set(builtin_names(find_compiler(), "2201")) - called
