"""Changes to a table that are not stored yet."""

import itertools
from collections.abc import Sequence
from typing import Any

from cardtable.engine.cards import Card
from cardtable.engine.game import Step
from cardtable.engine.notation import CLOCK_MARK
from cardtable.engine.shuffle import shuffled
from cardtable.storage.v1 import table_pb2 as stored
from cardtable.storage.v1.table_pb2 import LogEntry
from cardtable.store.base import Store
from cardtable.store.due import NOT_DUE
from cardtable.store.games import Commit, IdempotencyRecord
from cardtable.tables.model import errors
from cardtable.tables.model.clock import Clock
from cardtable.tables.model.config import TableConfig
from cardtable.tables.model.idempotency import PendingReceipt
from cardtable.tables.model.table import Table
from cardtable.tables.model.tokens import new_etag
from cardtable.tables.model.views import set_time
from cardtable.tables.persistence import codec, parts
from cardtable.v1.event_pb2 import CAUSE_CLOCK, CAUSE_HOST, CAUSE_HOUSE_BOT, CAUSE_PLAYER, Cause
from cardtable.v1.view_pb2 import PLAYER_KIND_OPEN, EndReason, Move

# The least by which a game outlives its deadline, so that the clock's move can be made.
_KEPT_PAST_DUE_MS = 60_000

_serials = itertools.count()


class Transaction:
    """One or more new versions on top of `base`. They are committed together or not at all."""

    __slots__ = (
        "_store",
        "base",
        "entries",
        "idempotency",
        "now",
        "parts",
        "receipt",
        "rematch_of",
        "table",
    )

    def __init__(self, base: Table, store: Store) -> None:
        """Calls use `Repository.begin`, which first asks about outages."""
        self.base = base
        self.table = base.copy()
        self.now = store.now()
        self.table.clock = base.clock_at(self.now)
        self.entries: list[LogEntry] = []
        self.parts: dict[str, bytes] = {}
        self.idempotency: IdempotencyRecord | None = None
        self.receipt: PendingReceipt | None = None
        # For a rematch's first version, the id of the game that it follows.
        self.rematch_of = ""
        self._store = store

    @classmethod
    async def create(
        cls,
        setup: stored.Setup,
        store: Store,
        cause: Cause.ValueType,
        decks: Sequence[Sequence[Card]] = (),
        idempotency: IdempotencyRecord | None = None,
    ) -> "Transaction":
        """A new game's first version."""
        if setup.owner:
            setup.serial = next(_serials) % 2**32
        config = TableConfig(setup.SerializeToString())
        state = config.game.setup(config.rules, config.seats, setup.first_dealer)
        bank = config.time_control.bank
        clock = Clock(store.now(), 0, (bank,) * config.seats if bank else ())
        transaction = cls(Table(config, state, (b"",) * config.seats, clock), store)
        transaction.idempotency = idempotency
        for number, deck in enumerate(decks, 1):
            transaction.parts[parts.deck_name(number)] = bytes(deck)
        transaction.new_version(cause).events.add().game_created.players.extend(setup.frame.players)
        await transaction.seat_players(setup)
        return transaction

    def follow_up(self) -> "Transaction":
        """A further transaction of the same call, once this one is committed."""
        following = Transaction(self.table, self._store)
        following.receipt = self.receipt
        return following

    def keep_receipt(self, seat: int | None, key: bytes | None, word: str) -> None:
        """Has a repeat of a seat's or the host's call, if it has a request id, recognised."""
        if key:
            base = self.base
            self.receipt = PendingReceipt(seat, base.receipts_of(seat), key, word, base.version + 1)

    def new_version(self, cause: Cause.ValueType) -> LogEntry:
        table, entry = self.table, LogEntry()
        stamp = entry.stamp
        table.version = stamp.version = table.version + 1
        table.etag = entry.etag = new_etag(table.version)
        stamp.cause = cause
        set_time(stamp.time, self.now)
        self.entries.append(entry)
        return entry

    async def move(self, seat: int, move: Move, word: str, cause: Cause.ValueType) -> None:
        table = self.table
        if table.config.paused:
            raise errors.game_paused()
        step = table.config.game.apply(table.state, seat, move)
        self.new_version(cause).move = word + CLOCK_MARK if cause == CAUSE_CLOCK else word
        table.move_count += 1
        self._take(step)
        # An away seat earns nothing, or stepping away would refill its bank.
        if (increment := table.config.time_control.increment) and cause != CAUSE_HOUSE_BOT:
            table.clock = table.clock.next_turn(self.now, seat, increment)
        if table.config.timeouts[seat] and cause == CAUSE_PLAYER:
            setup = table.config.read()
            setup.seats[seat].timeouts = 0
            self.configure(setup)
        if table.turn is None:
            await self._deal_if_wanted()

    def forfeit(self, seat: int, reason: EndReason.ValueType, cause: Cause.ValueType) -> None:
        self._end(self.table.config.game.forfeit(self.table.state, seat, reason), cause)

    def abort(self) -> None:
        self._end(self.table.config.game.abort(self.table.state), CAUSE_HOST)

    def configure(self, setup: stored.Setup) -> None:
        """Puts a changed setup into the current version."""
        self.table.config = TableConfig(setup.SerializeToString())

    async def seat_players(self, setup: stored.Setup) -> None:
        """As `configure`, and begins play if no seat is open or awaited any more."""
        begins = not (setup.started or self.table.is_over) and not any(
            player.kind == PLAYER_KIND_OPEN or player.awaited for player in setup.frame.players
        )
        setup.started |= begins
        self.configure(setup)
        if begins:
            self.entries[-1].events.add().game_started.SetInParent()
            await self._deal_if_wanted()

    def set_receipts(self, seat: int | None, receipts: bytes) -> None:
        everyones, place = self.table.receipts, self.table.config.seats if seat is None else seat
        self.table.receipts = (*everyones[:place], receipts, *everyones[place + 1 :])

    def to_commit(self) -> Commit:
        base, table = self.base, self.table
        if self.receipt:
            self.set_receipts(self.receipt.seat, self.receipt.packed(table.version))
        waits_until, live = table.waits_until, not table.is_over
        due_at = NOT_DUE if table.config.is_halted else waits_until
        table.expire_at = self._expire_at(waits_until)
        return Commit(
            table.config.game_id,
            base.etag,
            table.etag,
            codec.encode(table),
            base.version,
            [entry.SerializeToString() for entry in self.entries],
            self.parts,
            None if live and table.expire_at == base.expire_at else table.expire_at,
            live,
            due_at if due_at or base.due_at else None,
            self.idempotency,
        )

    def _expire_at(self, waits_until: int) -> int:
        base, table = self.base, self.table
        if base.is_over:
            return base.expire_at
        ttl = table.config.ttl_ms
        keep_until = self.now + ttl
        if waits_until != NOT_DUE:
            # The margin lets the game outlast an outage at its deadline.
            keep_until = max(keep_until, waits_until + max(ttl // 2, _KEPT_PAST_DUE_MS))
        if table.position_version == base.position_version:
            # A pause, or a change of seats, never shortens a game's life.
            keep_until = max(keep_until, base.expire_at)
        # In whole seconds, so that a quick run of moves need not set it each time.
        return -(-keep_until // 1000) * 1000

    def _end(self, step: Step[Any], cause: Cause.ValueType) -> None:
        if self.table.config.paused:
            setup = self.table.config.read()
            setup.frame.paused = False
            self.configure(setup)
        self.new_version(cause)
        self._take(step)

    async def _deal_if_wanted(self) -> None:
        game, state = self.table.config.game, self.table.state
        number = game.wanted_deck(state)
        if number is not None:
            self._take(game.deal(state, await self._deck(number)))

    async def _deck(self, number: int) -> Sequence[Card]:
        config = self.table.config
        if number > config.stacked_decks:
            return shuffled(config.game.deck(config.seats, config.rules), config.seed, number)
        if unstored := self.parts.get(parts.deck_name(number)):
            return list(map(Card, unstored))
        return (await parts.fetch_decks(self._store, config, [number]))[0]

    def _take(self, step: Step[Any]) -> None:
        table, entry = self.table, self.entries[-1]
        table.state, table.turn = step.state, step.state.turn
        table.position_version, table.clock = table.version, table.clock.next_turn(self.now)
        for index, seat, addition in step.secrets:
            entry.secrets.add(event_index=len(entry.events) + index, seat=seat, addition=addition)
        entry.events.extend(step.events)
        if step.sheet_row is not None:
            table.sheet_rows += 1
            self.parts[parts.sheet_name(table.sheet_rows)] = step.sheet_row.SerializeToString()
