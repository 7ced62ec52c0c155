"""Real processes that tests share. A test that kills or freezes one starts its own."""

import os

import pytest
from hypothesis import settings

pytest.register_assert_rewrite(
    "tests.support", "tests.store.contract", "tests.store.backend_contract"
)

from tests.engine.variants import Variant  # noqa: E402
from tests.support.redis_process import RedisProcess  # noqa: E402
from tests.support.server_process import ServerProcess  # noqa: E402

# The tests start hundreds of Python processes. Where this is set, as in many container images,
# each of them would compile the whole package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        cases = item.callspec.params if hasattr(item, "callspec") else {}
        if any(_is_slow_case(name, value) for name, value in cases.items()):
            item.add_marker(pytest.mark.slow)


def _is_slow_case(name, value):
    """`make test` leaves out the search bots, which must be compiled, and all rules but presets."""
    if isinstance(value, Variant):
        return not value.is_preset
    return (name, value) == ("bot", "search")


@pytest.fixture(scope="session")
def shared_redis():
    with RedisProcess() as process:
        yield process


@pytest.fixture(scope="session")
def server(shared_redis):
    """A replica on the shared Redis."""
    with ServerProcess(redis_url=shared_redis.url) as process:
        yield process


@pytest.fixture(scope="session")
def other_server(shared_redis):
    """A second replica on the same Redis."""
    with ServerProcess(redis_url=shared_redis.url) as process:
        yield process
