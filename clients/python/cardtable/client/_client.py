"""The blocking client."""

import time
from collections.abc import Callable, Generator, Sequence
from typing import Concatenate, ParamSpec, Self, Unpack

import grpc

from cardtable.client import _backend_calls, _calls, _table_calls
from cardtable.client._backend_calls import POLL_SECONDS, FollowedNotice, GameFilters, with_cursors
from cardtable.client._base import BaseClient, described_as
from cardtable.client._calls import Call, R, Views
from cardtable.client._replicas import ChannelOptions
from cardtable.client._retries import Retries
from cardtable.client._watch import WatchCursor
from cardtable.v1.backend_pb2 import GameSummary
from cardtable.v1.event_pb2 import Update

P = ParamSpec("P")


def _blocking(build: Callable[P, Call[R]]) -> Callable[Concatenate["Client", P], R]:
    def method(self: "Client", /, *args: P.args, **kwargs: P.kwargs) -> R:
        call = build(*args, **kwargs)
        retries = Retries(self._retry_seconds)
        metadata = self._metadata(call.token)
        timeout = self._attempt_seconds + call.wait_seconds
        while True:
            replica = self._replicas.next()
            try:
                response = replica.rpcs[call.name](call.request, metadata=metadata, timeout=timeout)
            except grpc.RpcError as failure:
                time.sleep(retries.pause_after(replica.failed(failure)))
            else:
                return call.unwrap(response)

    return described_as(build, method)


class Client(BaseClient[grpc.Channel]):
    """Calls a cardtable service, and retries safely. Threads may share one."""

    new_game = _blocking(_calls.new_game)
    bid = _blocking(_calls.bid)
    play = _blocking(_calls.play)
    move = _blocking(_calls.move)
    get_view = _blocking(_calls.get_view)
    join_game = _blocking(_calls.join_game)
    replace_seat = _blocking(_calls.replace_seat)
    resign = _blocking(_calls.resign)
    list_updates = _blocking(_calls.list_updates)
    get_record = _blocking(_calls.get_record)
    delete_game = _blocking(_calls.delete_game)
    list_rules = _blocking(_calls.list_rules)
    end_game = _blocking(_table_calls.end_game)
    pause_game = _blocking(_table_calls.pause_game)
    set_away = _blocking(_table_calls.set_away)
    renew_invite = _blocking(_table_calls.renew_invite)
    renew_watch_token = _blocking(_table_calls.renew_watch_token)
    rematch = _blocking(_table_calls.rematch)
    get_hint = _blocking(_table_calls.get_hint)
    expand_record = _blocking(_table_calls.expand_record)
    get_seating = _blocking(_table_calls.get_seating)
    list_games = _blocking(_backend_calls.list_games)
    list_notices = _blocking(_backend_calls.list_notices)

    def watch(
        self,
        game_id: str,
        token: str = "",
        *,
        after: str = "",
        from_start: bool = False,
        views: Views = "always",
    ) -> Generator[Update, None, None]:
        """Yields each version once and in order, through broken connections, to the final one.

        It starts with the current view unless told where. If the service has lost the place, it
        starts again from the current view; such an update has no events.
        """
        cursor = WatchCursor(game_id, after, from_start, views, self._retry_seconds)
        metadata = self._metadata(token)
        while not cursor.finished:
            replica = self._replicas.next()
            stream = replica.stub.Watch(cursor.next_request(), metadata=metadata)
            try:
                yield from filter(cursor.advance, stream)
                return
            except grpc.RpcError as failure:
                if not cursor.finished:
                    time.sleep(cursor.pause_after(replica.failed(failure)))
            finally:
                stream.cancel()

    def iter_games(self, **filters: Unpack[GameFilters]) -> Generator[GameSummary, None, None]:
        """Yields the games of every page of `list_games`, which describes the filters."""
        page = self.list_games(**filters)
        yield from page.games
        while page.next_page_token:
            page = self.list_games(page_token=page.next_page_token, **filters)
            yield from page.games

    def follow_notices(
        self, *, after: str = "", from_now: bool = False, kinds: Sequence[str] = ()
    ) -> Generator[FollowedNotice, None, None]:
        """Yields each of the backend's notices with a cursor to resume from, and waits for more.

        It starts as `list_notices` does, and raises `OutOfRange` rather than skip a notice.
        """
        # The first call does not wait, since a retry of `from_now` would start later.
        page = self.list_notices(after=after, from_now=from_now, kinds=kinds)
        while True:
            yield from with_cursors(page, after)
            after = page.next_after
            page = self.list_notices(after=after, kinds=kinds, wait_seconds=POLL_SECONDS)

    def close(self) -> None:
        for channel in self._replicas.close():
            channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _connect(self, target: str, options: ChannelOptions) -> grpc.Channel:
        if self._credentials is None:
            return grpc.insecure_channel(target, options)
        return grpc.secure_channel(target, self._credentials, options)
