"""Servers that know many backends, so that each test can have one to itself."""

from contextlib import ExitStack, closing

import pytest

from tests.backends.support import API_KEY, Backend, keys_setting, unused_name
from tests.support.server_process import ServerProcess
from tests.support.wire import Rest

SETTINGS = {"backend_keys": keys_setting(), "api_keys": API_KEY, "redis_prefix": "backends"}


@pytest.fixture(scope="session")
def replica(shared_redis):
    with ServerProcess(redis_url=shared_redis.url, **SETTINGS) as process:
        yield process
        assert not [line for line in process.logs() if "exception" in line]


@pytest.fixture(scope="session")
def second_replica(shared_redis):
    with ServerProcess(redis_url=shared_redis.url, **SETTINGS) as process:
        yield process


@pytest.fixture(scope="session")
def on_data_file():
    with ServerProcess(backend_keys=keys_setting(), api_keys=API_KEY) as process:
        yield process
        assert not [line for line in process.logs() if "exception" in line]


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def backend_on(cleanup):
    def connect(server, transport=Rest, name=None):
        return Backend(cleanup.enter_context(closing(transport(server))), name or unused_name())

    return connect


@pytest.fixture(params=["replica", "on_data_file"])
def club(request, backend_on):
    """A backend with no games yet, on each kind of store."""
    return backend_on(request.getfixturevalue(request.param))
