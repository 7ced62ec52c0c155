from contextlib import closing

import pytest

from cardtable.client import Client
from tests.client.relay import Relay
from tests.client.support import connected


@pytest.fixture(params=["blocking", "async", "batch"])
def kind(request):
    return request.param


@pytest.fixture
async def calls(kind, server):
    async with connected(kind, server.grpc_address) as calls:
        yield calls


@pytest.fixture
def direct(server):
    """A client that no test interferes with."""
    with Client(server.grpc_address) as client:
        yield client


@pytest.fixture
def relay(server):
    with closing(Relay(server.grpc_address)) as relay:
        yield relay
