"""`cardtable store`."""

import asyncio
import logging
import sys
from collections import Counter
from collections.abc import Mapping
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Annotated

import structlog
from typer import Argument, Option

from cardtable.server import flags
from cardtable.server.command_line import new_app
from cardtable.server.flags import WrongSetting
from cardtable.server.settings import Settings
from cardtable.server.stores import store_for
from cardtable.store.base import StoreDamaged, StoreMisconfigured, StoreUnavailable
from cardtable.store.sqlite.file import IN_MEMORY, back_up
from cardtable.store.transfer import CopyableStore, CopyFailed, copy_store

app = new_app(no_args_is_help=True)


@app.callback()
def _group() -> None:
    """Backs up a data file, and moves games between a data file and Redis."""


@app.command(no_args_is_help=True)
def backup(
    data_file: Annotated[str, Argument(metavar="FILE", help="A data file, which may be in use.")],
    destination: Annotated[str, Argument(metavar="TO", help="A file that does not exist yet.")],
) -> None:
    """Writes a consistent copy of a data file, even while its server runs."""
    try:
        back_up(data_file, destination)
    except StoreMisconfigured as error:
        sys.exit(f"cardtable store backup: {error}.")
    print(f"Backed up {data_file} to {destination}.")


@app.command(no_args_is_help=True)
def copy(
    source: Annotated[str, Argument(metavar="FROM", help="A data file, or a Redis URL.")],
    target: Annotated[str, Argument(metavar="TO", help="The same. It must hold no games.")],
    redis_prefix: Annotated[
        str | None, Option(metavar="PREFIX", help="As for `cardtable serve`.")
    ] = None,
    redis_allow_data_loss: Annotated[
        bool, Option("--redis-allow-data-loss", help="As for `cardtable serve`.")
    ] = False,
) -> None:
    """Copies all games, tokens and notices to an empty store. Stop the servers first.

    Redis's other settings come from the variables that `cardtable serve` reads, such as
    CARDTABLE_REDIS_PASSWORD.
    """
    structlog.configure(
        wrapper_class=structlog.make_filtering_bound_logger(logging.WARNING),
        logger_factory=structlog.PrintLoggerFactory(sys.stderr),
    )
    given = {"redis_prefix": redis_prefix, "redis_allow_data_loss": redis_allow_data_loss}
    options = {name: value for name, value in given.items() if value}
    try:
        # A Redis that is being left need not be one that is safe to stay on.
        source_settings = _settings_for(source, options | {"redis_allow_data_loss": True})
        if not (source_settings.redis_url or Path(source_settings.data_file).exists()):
            raise CopyFailed(f"FROM: there is no file {source}.")
        counts = asyncio.run(_copy(source_settings, _settings_for(target, options)))
    except (CopyFailed, WrongSetting) as error:
        sys.exit(f"cardtable store copy: {error}")
    except (StoreUnavailable, StoreDamaged) as error:
        sys.exit(f"cardtable store copy: {error}. Empty TO before you copy again.")
    print(f"Games copied: {counts['games']:,}. Notices copied: {counts['notices']:,}.")
    if source_settings.redis_url and not counts.total():
        print("If you expected some, check --redis-prefix and the URL's database number.")


def _settings_for(place: str, options: Mapping[str, object]) -> Settings:
    if "://" in place:
        return flags.parse_settings({**options, "redis_url": place})
    # The file's cap is a setting of the server that will use it.
    uncapped = {"redis_url": None, "data_file": place, "max_data_file_mb": 10**8}
    settings = flags.parse_settings(uncapped)
    if settings.data_file == IN_MEMORY:
        raise CopyFailed(f"{IN_MEMORY} keeps nothing. Name a file or a Redis URL.")
    return settings


async def _copy(source: Settings, target: Settings) -> Counter[str]:
    async with AsyncExitStack() as stack:

        async def opened(settings: Settings, argument: str) -> CopyableStore:
            try:
                store = store_for(settings)
                await store.open(lambda topic, etag: None)
            except (StoreMisconfigured, WrongSetting) as error:
                raise CopyFailed(f"{argument}: {str(error).rstrip('.')}.") from None
            stack.push_async_callback(store.close)
            if not store.reached:
                raise CopyFailed(f"{argument}: Redis is not ready, for the reason logged above.")
            if await store.is_served():
                raise CopyFailed(f"{argument}: a server is using this Redis. Stop it first.")
            return store

        return await copy_store(await opened(source, "FROM"), await opened(target, "TO"))
