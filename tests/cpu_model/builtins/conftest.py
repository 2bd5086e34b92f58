import pytest

from tests.cpu_model.builtins.harness import empty_headers


@pytest.fixture(scope="session")
def no_headers(tmp_path_factory):
    return empty_headers(tmp_path_factory.mktemp("headers"))
