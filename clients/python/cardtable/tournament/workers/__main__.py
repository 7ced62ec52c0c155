"""A worker. Its stdin is a socket to the runner, and it ends when that closes."""

import asyncio
import gc
import socket
import sys
from contextlib import aclosing

from cardtable.tournament.errors import first_error
from cardtable.tournament.play import Assignment, Director
from cardtable.tournament.players.roster import Roster, Setup
from cardtable.tournament.referees.local import local_referee
from cardtable.tournament.workers.channel import Channel


async def serve(connection: socket.socket) -> None:
    channel = await Channel.over(connection)
    messages = channel.messages()
    setup: Setup = await anext(messages)
    async with aclosing(Roster(setup)) as roster, asyncio.TaskGroup() as tasks:
        director = Director(local_referee(setup.jobs), roster, channel.send)

        in_play: dict[int, asyncio.Task[None]] = {}

        async def play(ticket: int, assignment: Assignment) -> None:
            channel.send((ticket, await director.play_set(assignment)))
            del in_play[ticket]

        async for ticket, assignment in messages:
            if assignment is not None:
                in_play[ticket] = tasks.create_task(play(ticket, assignment))
            elif ticket in in_play:
                in_play.pop(ticket).cancel()
        for task in in_play.values():
            task.cancel()


if __name__ == "__main__":
    # A game's steps live until it ends, so frequent collections would find nothing.
    gc.set_threshold(20_000)
    try:
        asyncio.run(serve(socket.socket(fileno=sys.stdin.fileno())))
    except* OSError as errors:
        sys.exit(str(first_error(errors)))
