"""Pausing a table and stepping away from it, and what each does to the clock."""

from cardtable.storage.v1.table_pb2 import Setup
from cardtable.tables.persistence.transaction import Transaction
from cardtable.v1.event_pb2 import CAUSE_HOST, Cause
from cardtable.v1.view_pb2 import PLAYER_KIND_PLAYER


def set_paused(transaction: Transaction, setup: Setup, paused: bool) -> None:
    table = transaction.table
    setup.frame.paused = paused
    if paused:
        setup.paused_at = transaction.now
    else:
        # Replicas' clocks differ a little, and that must not shorten a turn.
        time_used = max(setup.paused_at - table.turn_started_at, 0)
        table.turn_started_at = transaction.now - time_used
    transaction.new_version(CAUSE_HOST).events.add().pause_changed.paused = paused
    transaction.configure(setup)


def set_away(
    transaction: Transaction, setup: Setup, seat: int, away: bool, cause: Cause.ValueType
) -> None:
    table, config = transaction.table, transaction.table.config
    if seat == table.turn and 0 < config.turn_ms < config.bot_delay_ms:
        # The turn ends when it would have: going away wins no time, and coming back loses none.
        excess = config.bot_delay_ms - config.turn_ms
        table.turn_started_at += -excess if away else excess
    transaction.new_version(cause)
    _mark_away(transaction, setup, seat, away)


def count_timeout(transaction: Transaction, seat: int) -> None:
    """Follows the clock's move for a seat, and marks it away after `clock.away_after` in a row."""
    setup = transaction.table.config.read()
    limit = setup.frame.clock.away_after
    is_player = setup.frame.players[seat].kind == PLAYER_KIND_PLAYER
    if limit and is_player and not transaction.table.is_over:
        setup.seats[seat].timeouts += 1
        if setup.seats[seat].timeouts < limit:
            transaction.configure(setup)
        else:
            _mark_away(transaction, setup, seat, True)


def _mark_away(transaction: Transaction, setup: Setup, seat: int, away: bool) -> None:
    setup.seats[seat].timeouts = 0
    if away:
        setup.frame.players[seat].away = True
    else:
        setup.frame.players[seat].ClearField("away")
    transaction.entries[-1].events.add(seat=seat).away_changed.away = away
    transaction.configure(setup)
