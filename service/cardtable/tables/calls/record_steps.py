"""ExpandRecord: a finished game, step by step, with every hand shown."""

from typing import Any

from cardtable.engine.game import Step
from cardtable.engine.match import Match
from cardtable.engine.records import BadRecord, replay_by_move
from cardtable.runtime.workload import SLICE
from cardtable.tables.calls.queries import QueryCalls
from cardtable.tables.model import errors, validation
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.views import set_time
from cardtable.tables.persistence.repository import Repository
from cardtable.v1 import event_pb2, view_pb2
from cardtable.v1.event_pb2 import Cause, Event, GameCreated, GameStarted
from cardtable.v1.game_service_pb2 import GetRecordRequest, GetRecordResponse
from cardtable.v1.record_pb2 import Record
from cardtable.v1.record_steps_pb2 import ExpandRecordRequest, ExpandRecordResponse
from cardtable.v1.view_pb2 import PLAYER_KIND_BOT, View

# The reply is encoded in one go, so this bounds how long it can keep other calls waiting.
MAX_MOVES = 5000
# A game of `MAX_MOVES` moves has about 100 deals.
_MAX_DECKS = 200
_MAX_SEED_LENGTH = 256

_CAUSES_OF_ENDINGS = {
    view_pb2.END_REASON_TIMEOUT: event_pb2.CAUSE_CLOCK,
    view_pb2.END_REASON_ABORTED: event_pb2.CAUSE_HOST,
    view_pb2.END_REASON_ADJUDICATED: event_pb2.CAUSE_HOST,
}


class RecordStepCalls:
    def __init__(self, repository: Repository, queries: QueryCalls) -> None:
        self._store = repository.store
        self._workload = repository.workload
        self._queries = queries

    async def expand_record(
        self, request: ExpandRecordRequest, caller: Caller, response: ExpandRecordResponse
    ) -> None:
        record = await self._record(request, caller)
        _check_size(record)
        async with self._workload.bulk(request.ByteSize()):
            try:
                match = await self._add_steps(record, response)
            except BadRecord as error:
                message = f"This record cannot be replayed. {error}"
                raise errors.invalid(message, field="record") from None
            self._fill_view(response.view, record, match)
            response.view.version = len(response.steps)

    async def _add_steps(self, record: Record, response: ExpandRecordResponse) -> Match:
        positions, writer = replay_by_move(record), _StepWriter(record, response)
        if not record.started:
            raise BadRecord("Its game ended before any card was dealt.")
        for count, match in enumerate(positions, 1):
            writer.catch_up(match)
            if count % SLICE == 0:
                await self._workload.turn()
        return match

    async def _record(self, request: ExpandRecordRequest, caller: Caller) -> Record:
        if request.HasField("record"):
            return request.record
        if not request.game_id:
            raise errors.invalid("Give one of gameId and record.")
        stored = GetRecordResponse()
        await self._queries.get_record(GetRecordRequest(game_id=request.game_id), caller, stored)
        return stored.record

    def _fill_view(self, view: View, record: Record, match: Match) -> None:
        view.CopyFrom(match.view(score_sheet=True, rules_text=True))
        for shown, player in zip(view.players, record.players, strict=True):
            card_count = shown.card_count
            shown.CopyFrom(player)
            shown.card_count = card_count
        view.game_id, view.commitment = record.game_id, record.commitment
        view.creator_chose_cards = record.creator_chose_cards
        view.labels.update(record.labels)
        set_time(view.server_time, self._store.now())
        view.expire_time.CopyFrom(view.server_time)


def _check_size(record: Record) -> None:
    if len(record.moves.split(maxsplit=MAX_MOVES)) > MAX_MOVES:
        raise errors.invalid(
            f"This game has over {MAX_MOVES:,} moves, which is too long to expand here. "
            "`cardtable replay` shows a record of any length.",
            field="record.moves",
            max=MAX_MOVES,
        )
    if len(record.decks) > _MAX_DECKS:
        raise errors.too_many("record.decks", _MAX_DECKS, "decks")
    validation.check_length(record.seed, "record.seed", _MAX_SEED_LENGTH)


class _StepWriter:
    """Adds a match's steps to a response as they are made."""

    def __init__(self, record: Record, response: ExpandRecordResponse) -> None:
        self._record = record
        self._steps = response.steps
        self._written = 0
        self._cause: Cause.ValueType = event_pb2.CAUSE_HOST

    def catch_up(self, match: Match) -> None:
        if not self._steps:
            created = Event(game_created=GameCreated(players=self._record.players))
            self._add([created, Event(game_started=GameStarted())], [""] * match.seats, None, 0)
        for step in match.steps[self._written :]:
            self._cause = self._cause_of(step)
            hands = [_hand(match, step, seat) for seat in range(match.seats)]
            self._add(_face_up(step), hands, step.state.turn, len(match.moves))
        self._written = len(match.steps)

    def _cause_of(self, step: Step[Any]) -> Cause.ValueType:
        first, last = step.events[0], self._steps[-1]
        if not last.HasField("turn"):
            # A deal has the cause of whatever ended the last one.
            return self._cause
        if first.cause:
            return first.cause
        if first.HasField("game_over"):
            return _CAUSES_OF_ENDINGS.get(first.game_over.reason, event_pb2.CAUSE_PLAYER)
        is_bot = self._record.players[last.turn].kind == PLAYER_KIND_BOT
        return event_pb2.CAUSE_HOUSE_BOT if is_bot else event_pb2.CAUSE_PLAYER

    def _add(self, events: list[Event], hands: list[str], turn: int | None, moves: int) -> None:
        step = self._steps.add(events=events, hands=hands, turn=turn, moves=moves)
        for event in step.events:
            event.version, event.cause = len(self._steps), self._cause
            event.time.CopyFrom(self._record.end_time)


def _hand(match: Match, step: Step[Any], seat: int) -> str:
    match.game.show_private(step.state, seat, view := View())
    return " ".join(view.hand)


def _face_up(step: Step[Any]) -> list[Event]:
    """The step's events, each with what its own seat learned. `hands` shows what was dealt."""
    for index, seat, addition in step.secrets:
        event = step.events[index]
        if seat == event.seat and not event.HasField("dealt"):
            event.MergeFrom(addition)
    return step.events
