"""ListGames and ListNotices."""

import time

from cardtable.engine.wording import listed
from cardtable.store.backends import Start
from cardtable.store.base import SHARDS
from cardtable.tables.backends import cursors
from cardtable.tables.backends.finder import GameFinder, Query
from cardtable.tables.backends.notice_feeds import NoticeFeeds
from cardtable.tables.backends.notice_reader import NoticeReader
from cardtable.tables.model import errors, index, validation
from cardtable.tables.model.backend_keys import BackendKeys
from cardtable.tables.model.caller import Caller
from cardtable.tables.persistence.notices import KINDS
from cardtable.tables.persistence.repository import Repository
from cardtable.tables.streams.feeds import Feeds
from cardtable.v1 import backend_pb2 as api
from cardtable.v1.view_pb2 import GAME_STATUS_PLAYING, GameStatus

_MAX_WAIT_MS = 60_000
_MAX_LABEL_LENGTH = 64 + 1 + 128


class BackendCalls:
    def __init__(
        self, repository: Repository, feeds: Feeds, notice_feeds: NoticeFeeds, keys: BackendKeys
    ) -> None:
        self._keys = keys
        self._store = repository.store.backends
        self._workload = repository.workload
        self._finder = GameFinder(repository)
        self._feeds = feeds
        self._notice_feeds = notice_feeds

    async def list_games(
        self, request: api.ListGamesRequest, caller: Caller, response: api.ListGamesResponse
    ) -> None:
        query, token = _read_query(request, _backend_of(caller)), request.page_token
        count, after = validation.page_size(request.page_size), ""
        if token:
            after = cursors.read_page_token(query.scope, token)
        games, last = await self._finder.find(query, after, count)
        response.games.extend(games)
        if last is not None:
            response.next_page_token = cursors.write_page_token(query.scope, last)

    async def list_notices(
        self, request: api.ListNoticesRequest, caller: Caller, response: api.ListNoticesResponse
    ) -> None:
        backend, count = _backend_of(caller), validation.page_size(request.page_size)
        wait_ms = validation.check_duration(request.wait, "wait", 0, _MAX_WAIT_MS)
        starts, kinds = _starts(request, backend), _read_kinds(request)
        reader = NoticeReader(self._store, self._workload, backend, starts, kinds)
        if wait_ms:
            response.notices.extend(await self._long_poll(reader, caller, count, wait_ms / 1000))
        else:
            response.notices.extend(await reader.read(range(SHARDS), count))
        response.next_after = cursors.write_cursor(backend, reader.positions)
        response.more = reader.has_more

    async def _long_poll(
        self, reader: NoticeReader, caller: Caller, count: int, seconds: float
    ) -> list[api.Notice]:
        give_up_at = time.monotonic() + seconds
        self._feeds.check_open()
        with self._notice_feeds.follow(caller.backend) as poll:
            quiet = poll.at_end(reader.places)
            shards = set(range(SHARDS)) - quiet
            while True:
                notices = await reader.read(shards, count)
                if not reader.has_more:
                    poll.note_ends(shards, reader.positions)
                time_left = give_up_at - time.monotonic()
                if notices or (reader.has_more and time_left <= 0):
                    return notices
                # With `kinds`, a read may have passed over all that it looked at.
                shards = shards if reader.has_more else await poll.wait(time_left)
                self._feeds.check_open()
                if self._keys.is_withdrawn(caller):
                    raise errors.backend_only("This call")
                if not shards or time_left <= 0:
                    # Announcements can be late, so only the store can say that there is nothing.
                    return await reader.read(quiet | shards, count)


def _backend_of(caller: Caller) -> str:
    if not caller.backend or caller.token is not None:
        raise errors.backend_only("This call", has_token=bool(caller.backend))
    return caller.backend


def _starts(request: api.ListNoticesRequest, backend: str) -> list[Start]:
    if request.after:
        return [*cursors.read_cursor(backend, request.after)]
    return ["newest" if request.from_now else "oldest"] * SHARDS


def _read_kinds(request: api.ListNoticesRequest) -> set[str]:
    kinds = {kind.strip().lower() for kind in request.kinds}
    if not kinds.issubset(KINDS):
        message = f"Each of kinds must be {listed(KINDS)}."
        raise errors.invalid(message, field="kinds", choices=KINDS)
    return kinds


def _read_query(request: api.ListGamesRequest, backend: str) -> Query:
    subjects = []
    if request.HasField("player_id"):
        # As no filter, an id that the caller failed to fill in would show one player all games.
        if not request.player_id:
            raise errors.invalid(
                "playerId is empty. Give an id, or leave it out.", field="playerId"
            )
        validation.check_text(request.player_id, "playerId", validation.MAX_ID_LENGTH)
        subjects.append(index.player_subject(request.player_id))
    if request.HasField("label"):
        validation.check_text(request.label, "label", _MAX_LABEL_LENGTH)
        if ":" not in request.label[1:]:
            raise errors.invalid("Write label as KEY:VALUE, such as room:12.", field="label")
        subjects.append(index.label_subject(request.label))
    if request.status not in GameStatus.values():
        choices = GameStatus.keys()[1:]
        raise errors.invalid(f"status must be {listed(choices)}.", field="status", choices=choices)
    updated_before = None
    if request.HasField("updated_before"):
        try:
            updated_before = request.updated_before.ToNanoseconds()
        except ValueError:
            message = "updatedBefore must be a time in the years 1 to 9999."
            raise errors.invalid(message, field="updatedBefore") from None
    if request.to_move and not request.player_id:
        raise errors.invalid("toMove needs a playerId.", field="toMove")
    return Query(
        backend,
        (*subjects, index.ANY_GAME),
        # Only a game in play has a turn, and the index has those apart.
        request.status or (GAME_STATUS_PLAYING if request.to_move else request.status),
        updated_before,
        request.newest_first,
        request.player_id if request.to_move else "",
    )
