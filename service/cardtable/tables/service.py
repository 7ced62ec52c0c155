"""The use cases, wired together over one store."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any, TypeAlias

from cardtable.runtime.supervisor import supervise
from cardtable.runtime.workload import Workload
from cardtable.store.backends import backend_in
from cardtable.store.base import Store
from cardtable.store.due import ROLL_CALL
from cardtable.tables.backends.notice_feeds import NoticeFeeds
from cardtable.tables.backends.sweep import sweep_forever
from cardtable.tables.backends.webhooks import WebhookSender
from cardtable.tables.calls.admission import Admission
from cardtable.tables.calls.backends import BackendCalls
from cardtable.tables.calls.controls import ControlCalls
from cardtable.tables.calls.games import GameCalls
from cardtable.tables.calls.limits import Limits
from cardtable.tables.calls.moves import MoveCalls
from cardtable.tables.calls.queries import QueryCalls
from cardtable.tables.calls.record_steps import RecordStepCalls
from cardtable.tables.calls.rematch import RematchCalls
from cardtable.tables.calls.seats import SeatCalls
from cardtable.tables.calls.watch import WatchCalls
from cardtable.tables.calls.watch_token import WatchTokenCalls
from cardtable.tables.model.caller import Caller
from cardtable.tables.persistence.repository import Repository
from cardtable.tables.streams.feeds import Feeds
from cardtable.tables.streams.presence import Presence
from cardtable.tables.turns.bot_pool import BotPool
from cardtable.tables.turns.due import DueTurns
from cardtable.tables.turns.roll_call import RollCall
from cardtable.tables.turns.scheduler import Scheduler

# Takes a request and fills an empty response, which a batch then sends without copying.
Handler: TypeAlias = Callable[[Any, Caller, Any], Awaitable[None]]


class Tables:
    def __init__(
        self, store: Store, limits: Limits, note_lateness: Callable[[float], None]
    ) -> None:
        self.store = store
        workload = Workload(limits.max_bot_moves_per_hour)
        self.repository = repository = Repository(store, limits.cache_games, workload)
        self.feeds = Feeds(repository)
        self.presence = Presence(store, self.feeds.show_presence)
        self.backend_keys = limits.backend_keys
        self._notice_feeds = NoticeFeeds(store)
        self.webhooks = [
            WebhookSender(webhook, store, self._notice_feeds, workload)
            for webhook in limits.backend_webhooks
        ]
        self._bot_pool = BotPool(limits.search_workers)
        self.roll_call = RollCall(store, workload)
        self.due_turns = DueTurns(repository, self._bot_pool, self.roll_call, note_lateness)
        self._scheduler = Scheduler(repository, self.due_turns)
        repository.on_due = self._scheduler.expect

        self.admission = admission = Admission(store, limits)
        games, queries = GameCalls(repository, admission, limits), QueryCalls(repository, limits)
        moves, seats = MoveCalls(repository), SeatCalls(repository, limits)
        controls, rematches = ControlCalls(repository, limits), RematchCalls(repository, admission)
        watches = WatchCalls(
            repository, self.feeds, self.presence, self.backend_keys, limits.heartbeat_seconds
        )
        backends = BackendCalls(repository, self.feeds, self._notice_feeds, self.backend_keys)
        self.watch = watches.watch
        self.handlers: dict[str, Handler] = {
            "NewGame": games.new_game,
            "DeleteGame": games.delete_game,
            "Bid": moves.bid,
            "Play": moves.play,
            "Resign": controls.resign,
            "JoinGame": seats.join_game,
            "ReplaceSeat": seats.replace_seat,
            "EndGame": controls.end_game,
            "PauseGame": controls.pause_game,
            "SetAway": controls.set_away,
            "Rematch": rematches.rematch,
            "RenewWatchToken": WatchTokenCalls(repository, limits).renew,
            "GetHint": queries.get_hint,
            "GetView": queries.get_view,
            "GetRecord": queries.get_record,
            "ExpandRecord": RecordStepCalls(repository, queries).expand_record,
            "ListRules": queries.list_rules,
            "ListUpdates": watches.list_updates,
            "ListGames": backends.list_games,
            "ListNotices": backends.list_notices,
        }

    async def open(self) -> None:
        await self.store.open(self._announce)
        self.store.subscribe(ROLL_CALL)
        self._background = [
            supervise("roll call", self.roll_call.call_forever),
            supervise("roll call answers", self.roll_call.answer_forever),
            supervise("scheduler", self._scheduler.run_forever),
            supervise("recheck", self.feeds.recheck_forever),
            supervise("presence", self.presence.sync_forever),
            supervise("notice recheck", self._notice_feeds.recheck_forever),
            supervise("sweep", lambda: sweep_forever(self.store, self.backend_keys)),
            *(supervise("webhook", sender.run_forever) for sender in self.webhooks),
        ]

    def end_streams(self) -> None:
        self.feeds.close()
        self._notice_feeds.wake_all()

    async def close(self) -> None:
        for task in self._background:
            task.cancel()
        await asyncio.wait(self._background)
        self._bot_pool.close()
        await asyncio.gather(*(sender.close() for sender in self.webhooks))
        # Seats whose watches ended with this replica would otherwise look connected for longer.
        await self.presence.sync_all()
        await self.store.close()

    def _announce(self, topic: str, etag: str | None) -> None:
        if topic == ROLL_CALL:
            self.roll_call.hear(etag)
        elif backend_in(topic):
            self._notice_feeds.announce(topic)
        else:
            self.feeds.announce(topic, etag)
