import pytest

from tests.timing.kernels import FILES


@pytest.fixture
def kernels(checkout):
    checkout.commit(FILES)
    return checkout
