import random

import pytest

from tests.faults.shop import Shop


@pytest.fixture
def is_long(request):
    return request.config.getoption("long")


@pytest.fixture
def chance(request):
    """The same seed picks the same faults and delays. What they interrupt still varies."""
    return random.Random(f"{request.config.getoption('seed')} {request.node.name}")


@pytest.fixture
def shop(handler):
    shop = Shop(handler.url)
    handler.respond = shop.respond
    return shop
