"""Real processes that tests share. A test that kills or freezes one starts its own."""

import os

import pytest
from hypothesis import settings

pytest.register_assert_rewrite(
    "tests.support", "tests.store.contract", "tests.store.backend_contract"
)

from tests.support.redis_process import RedisProcess  # noqa: E402
from tests.support.server_process import ServerProcess  # noqa: E402

# The tests start hundreds of Python processes. Where this is set, as in many container images,
# each of them would compile the whole package again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    """Gives the bots' tests to one worker, or each would compile the same kernels at once."""
    for item in items:
        if item.path.is_relative_to(config.rootpath / "tests" / "bots"):
            item.add_marker(pytest.mark.xdist_group("kernels"))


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
