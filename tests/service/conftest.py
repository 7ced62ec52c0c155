from contextlib import ExitStack, closing

import pytest

from tests.support.server_process import ServerProcess
from tests.support.websocket import Socket
from tests.support.wire import Batched, Grpc, Rest


@pytest.fixture
def cleanup():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def connect(cleanup):
    return lambda server, transport=Rest: cleanup.enter_context(closing(transport(server)))


@pytest.fixture
def start_server(cleanup):
    return lambda **settings: cleanup.enter_context(ServerProcess(**settings))


@pytest.fixture
def rest(connect, server):
    return connect(server, Rest)


@pytest.fixture
def rpc(connect, server):
    return connect(server, Grpc)


@pytest.fixture
def socket(connect, server):
    return connect(server, Socket)


@pytest.fixture
def other(connect, other_server):
    """The second replica."""
    return connect(other_server, Grpc)


@pytest.fixture(params=[Rest, Grpc, Batched, Socket])
def api(request, connect, server):
    return connect(server, request.param)


@pytest.fixture(params=[Rest, Grpc, Socket])
def streaming(request, connect, server):
    return connect(server, request.param)


@pytest.fixture
def redis(shared_redis):
    with shared_redis.client() as client:
        yield client


@pytest.fixture(autouse=True)
def no_traceback_is_logged(server):
    offset = server.log_path.stat().st_size
    yield
    assert not [line for line in server.logs(offset) if "exception" in line]
