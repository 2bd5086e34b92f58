import pytest

from tests.kernels.toy import FILES


@pytest.fixture
def toy(checkout):
    checkout.commit(FILES)
    return checkout
