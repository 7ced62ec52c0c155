"""GetView, GetHint, GetRecord and ListRules."""

from functools import cache

from google.protobuf.message import DecodeError

from cardtable.bots.registry import available_bots, house_bot
from cardtable.engine.cards import NAMES
from cardtable.engine.errors import Refusal
from cardtable.engine.moves import out_of_turn
from cardtable.engine.registry import GAMES
from cardtable.runtime.workload import SLICE
from cardtable.storage import FORMAT
from cardtable.storage.v1.table_pb2 import LogEntry
from cardtable.tables.calls.limits import Limits
from cardtable.tables.calls.rematch import rematch_of
from cardtable.tables.model import errors
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.config import STAND_IN
from cardtable.tables.model.seating import Seating
from cardtable.tables.model.table import Table
from cardtable.tables.model.views import fill_view, set_time
from cardtable.tables.persistence import parts
from cardtable.tables.persistence.repository import Repository
from cardtable.tables.turns.bot_moves import bot_seed, bot_view
from cardtable.v1 import game_service_pb2 as api
from cardtable.v1.record_pb2 import Record
from cardtable.v1.table_calls_pb2 import GetHintRequest, GetHintResponse
from cardtable.v1.view_pb2 import View

_DECK_PAGE = 100


class QueryCalls:
    def __init__(self, repository: Repository, limits: Limits) -> None:
        self._repository = repository
        self._store = repository.store
        self._needs_key = limits.needs_key

    async def get_view(
        self, request: api.GetViewRequest, caller: Caller, response: api.GetViewResponse
    ) -> None:
        table = await self._repository.load(request.game_id)
        config = table.config
        fill_view(response.view, table, config.viewer(caller), self._store.now())
        is_open_to_rematch = config.allow_rematch and table.is_over
        if is_open_to_rematch and (rematch_id := await rematch_of(table, self._store)):
            response.view.rematch_id = rematch_id
        if request.rules_text:
            response.view.rules_text.CopyFrom(config.game.explain(config.rules, config.seats))
        if request.score_sheet:
            async with self._repository.workload.bulk_if(table.sheet_rows > SLICE):
                await self._add_score_sheet(response.view, table)

    async def get_hint(
        self, request: GetHintRequest, caller: Caller, response: GetHintResponse
    ) -> None:
        table = await self._repository.load(request.game_id)
        config = table.config
        seat = config.mover(caller.token)
        if not config.read().frame.allow_hints:
            raise Refusal("HINTS_NOT_ALLOWED", "This game's host has not allowed hints.")
        if config.paused:
            raise errors.game_paused()
        if seat != table.turn:
            raise out_of_turn(table.turn, table.state.result)
        view, bot = bot_view(table, self._store.now()), house_bot(config.game.name, STAND_IN)
        response.move.CopyFrom(bot.choose(view, bot_seed(table)))
        response.etag = table.etag

    async def get_record(
        self, request: api.GetRecordRequest, caller: Caller, response: api.GetRecordResponse
    ) -> None:
        table = await self._repository.load(request.game_id)
        setup = table.config.read()
        holder = table.config.holder(caller, "a seat's or the host's")
        if holder is not None and setup.frame.creator_chose_cards:
            raise errors.host_only("see the record of a game whose creator chose the cards")
        result = table.state.result
        if result is None:
            raise Refusal(
                "GAME_NOT_OVER", "The record shows every card, so ask for it after the game ends."
            )
        record = response.record
        record.format = FORMAT
        record.game_id = request.game_id
        record.players.extend(setup.frame.players)
        for player in record.players:
            # A record says who played. How they left the table is for `seating` to tell.
            player.ClearField("away")
            player.ClearField("awaited")
        record.first_dealer = setup.first_dealer
        record.seed = setup.seed
        record.salt = setup.salt.hex()
        record.commitment = setup.frame.commitment
        record.creator_chose_cards = setup.frame.creator_chose_cards
        record.result.CopyFrom(result)
        record.labels.update(setup.frame.labels)
        record.started = setup.started
        getattr(record, setup.game).CopyFrom(table.config.rules)
        set_time(record.create_time, setup.created_at)
        seating = Seating()
        is_long = max(table.version, setup.stacked_decks) > SLICE
        async with self._repository.workload.bulk_if(is_long):
            await self._add_decks(record, table)
            await self._add_moves(record, table, seating)
        record.away_moves.extend(seating.away_moves)
        if request.seating:
            response.seating.extend(seating.tenures())

    async def list_rules(
        self, request: api.ListRulesRequest, caller: Caller, response: api.ListRulesResponse
    ) -> None:
        response.CopyFrom(_catalog())
        response.api_key_required = self._needs_key

    async def _add_score_sheet(self, view: View, table: Table) -> None:
        names = [parts.sheet_name(row) for row in range(1, table.sheet_rows + 1)]
        rows = await parts.fetch(self._store, table.config.game_id, names)
        try:
            view.MergeFromString(b"".join(rows))
        except DecodeError:
            raise errors.game_unreadable() from None

    async def _add_decks(self, record: Record, table: Table) -> None:
        numbers = range(1, table.config.stacked_decks + 1)
        for start in range(0, len(numbers), _DECK_PAGE):
            if start:
                await self._repository.workload.turn()
            page = numbers[start : start + _DECK_PAGE]
            for deck in await parts.fetch_decks(self._store, table.config, page):
                record.decks.add(cards=[NAMES[card] for card in deck])

    async def _add_moves(self, record: Record, table: Table, seating: Seating) -> None:
        words: list[str] = []

        def take(entries: list[LogEntry]) -> None:
            for entry in entries[-1:]:
                record.end_time.CopyFrom(entry.stamp.time)
            words.extend(filter(None, [entry.move for entry in entries]))
            seating.add(entries)

        # Any later versions only gave out tokens.
        await self._repository.read_in_pages(record.game_id, 1, table.position_version, take)
        record.moves = " ".join(words)


@cache
def _catalog() -> api.ListRulesResponse:
    catalog = api.ListRulesResponse()
    for game in GAMES.values():
        catalog.games.append(game.describe())
        for bot in available_bots(game.name):
            catalog.games[-1].bots.add(name=bot.name, description=bot.description)
    return catalog
