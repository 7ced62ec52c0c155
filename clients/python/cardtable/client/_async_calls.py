"""The methods that an async client and a batch have in common."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec

from google.protobuf.message import Message

from cardtable.client import _backend_calls, _calls, _table_calls
from cardtable.client._base import described_as
from cardtable.client._calls import Call, R
from cardtable.client._errors import CardtableError
from cardtable.client._retries import Retries

P = ParamSpec("P")


def _awaitable(
    build: Callable[P, Call[R]],
) -> Callable[Concatenate["AsyncCalls", P], Coroutine[Any, Any, R]]:
    async def method(self: "AsyncCalls", /, *args: P.args, **kwargs: P.kwargs) -> R:
        call = build(*args, **kwargs)
        retries = Retries(self._retry_seconds)
        while True:
            try:
                return call.unwrap(await self._attempt(call))
            except CardtableError as error:
                await asyncio.sleep(retries.pause_after(error))

    return described_as(build, method)


class AsyncCalls(ABC):
    _retry_seconds: float

    new_game = _awaitable(_calls.new_game)
    bid = _awaitable(_calls.bid)
    play = _awaitable(_calls.play)
    move = _awaitable(_calls.move)
    get_view = _awaitable(_calls.get_view)
    join_game = _awaitable(_calls.join_game)
    replace_seat = _awaitable(_calls.replace_seat)
    resign = _awaitable(_calls.resign)
    list_updates = _awaitable(_calls.list_updates)
    get_record = _awaitable(_calls.get_record)
    delete_game = _awaitable(_calls.delete_game)
    list_rules = _awaitable(_calls.list_rules)
    end_game = _awaitable(_table_calls.end_game)
    pause_game = _awaitable(_table_calls.pause_game)
    set_away = _awaitable(_table_calls.set_away)
    renew_invite = _awaitable(_table_calls.renew_invite)
    renew_watch_token = _awaitable(_table_calls.renew_watch_token)
    rematch = _awaitable(_table_calls.rematch)
    get_hint = _awaitable(_table_calls.get_hint)
    expand_record = _awaitable(_table_calls.expand_record)
    get_seating = _awaitable(_table_calls.get_seating)
    list_games = _awaitable(_backend_calls.list_games)
    list_notices = _awaitable(_backend_calls.list_notices)

    @abstractmethod
    async def _attempt(self, call: Call[Any]) -> Message:
        """Sends the call once."""
