import re

import pytest

from agent_tools.cpu_model.compiler import find_compiler
from agent_tools.cpu_model.vendor.library import builtin_names
from tests.cpu_model.builtins import cube_cases, system_cases, vector_cases
from tests.cpu_model.builtins.harness import Table

CASES = vector_cases.CASES | system_cases.CASES | cube_cases.CASES
# These end a kernel or print, and are tested through the command.
TESTED_ELSEWHERE = {"trap", "cpu_model_print", "cpu_model_dump"}
ONLY_ON_3510 = {"mad_mx"}


@pytest.fixture(scope="module")
def table(no_headers):
    return Table(CASES, no_headers)


@pytest.mark.parametrize("name", CASES)
def test_a_builtin_gives_what_numpy_does(table, name, tmp_path):
    table.check(name, tmp_path)


def test_every_builtin_has_a_case():
    called = {name for case in CASES.values() for name in re.findall(r"(\w+)\(", case.kernel(0))}
    assert set(builtin_names(find_compiler(), "2201")) - called <= TESTED_ELSEWHERE | ONLY_ON_3510
