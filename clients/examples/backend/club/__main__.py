"""Runs the club. CARDTABLE_API_KEY holds its backend key. With CLUB_WEBHOOK_SECRET, it takes its
notices at POST /notices, and does not poll for them."""

import argparse
import asyncio
import logging
import os
import sys
from collections.abc import Awaitable, Callable
from functools import partial

import uvicorn

from cardtable.client import AsyncClient, CardtableError
from club import notices, quick_play, web
from club.database import open_database


async def main(flags: argparse.Namespace) -> None:
    database = open_database(flags.database)
    options = quick_play.Options(
        flags.hands,
        flags.turn_seconds,
        flags.bank_seconds,
        flags.increment_seconds,
        flags.wait_seconds,
    )
    secret = os.environ.get("CLUB_WEBHOOK_SECRET")
    async with AsyncClient(flags.server, api_key=os.environ.get("CARDTABLE_API_KEY")) as client:
        # A wrong key or address is reported at once.
        await client.list_games(page_size=1)
        work = [partial(quick_play.seat_forever, database, client, options)]
        if not secret:
            work.append(partial(notices.poll_forever, database, client))
        async with asyncio.TaskGroup() as group:
            jobs = [group.create_task(_persist(job)) for job in work]
            config = uvicorn.Config(
                web.create_app(database, client, secret), "127.0.0.1", flags.port
            )
            await uvicorn.Server(config).serve()
            for job in jobs:
                job.cancel()


async def _persist(job: Callable[[], Awaitable[None]]) -> None:
    """Both jobs go on from the database, so either may start again after an outage."""
    while True:
        try:
            await job()
        except CardtableError as error:
            logging.warning("%s", error)
            await asyncio.sleep(1)


parser = argparse.ArgumentParser(prog="python -m club", description=__doc__)
parser.add_argument("--server", default="127.0.0.1:50051", help="cardtable's gRPC addresses")
parser.add_argument("--port", type=int, default=8000, help="the club's own HTTP port")
parser.add_argument("--database", default="club.sqlite", help="the SQLite file")
parser.add_argument("--hands", type=int, default=3, help="the length of a game")
parser.add_argument("--turn-seconds", type=float, default=60, help="the most time for a move")
parser.add_argument("--bank-seconds", type=float, default=300, help="a player's time for the game")
parser.add_argument("--increment-seconds", type=float, default=2, help="added after each move")
parser.add_argument("--wait-seconds", type=float, default=5, help="before bots fill a table")
try:
    asyncio.run(main(parser.parse_args()))
except CardtableError as error:
    sys.exit(str(error))
except KeyboardInterrupt:
    pass
