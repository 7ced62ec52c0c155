"""The store that the settings name."""

from pathlib import Path
from typing import TYPE_CHECKING

from cardtable.server import flags
from cardtable.server.settings import Settings
from cardtable.store.backends import Retention
from cardtable.store.base import StoreMisconfigured
from cardtable.store.sqlite.file import IN_MEMORY
from cardtable.store.sqlite.store import SqliteStore

if TYPE_CHECKING:
    from cardtable.store.redis.store import RedisStore


def store_for(settings: Settings) -> "SqliteStore | RedisStore":
    target = flags.redis_target(settings)
    retention = Retention(settings.notice_ttl_seconds * 1000, settings.max_notices_mb << 20)
    if target is None:
        return SqliteStore(settings.data_file, settings.max_data_file_mb << 20, retention)
    # Imported here, since redis-py is slow to load.
    from cardtable.store.redis.store import RedisStore

    return RedisStore(
        target,
        settings.redis_prefix,
        settings.redis_wait_replicas,
        retention,
        settings.redis_allow_data_loss,
    )


def place_of(settings: Settings) -> str:
    """Where games are kept, in words that hold no password."""
    if settings.redis_url:
        return "Redis"
    return "memory" if settings.data_file == IN_MEMORY else str(Path(settings.data_file).absolute())


def wrong_setting(settings: Settings, error: StoreMisconfigured) -> flags.WrongSetting:
    if settings.redis_url:
        return flags.refused_by_redis(settings, error)
    return flags.WrongSetting("data_file", str(error))
