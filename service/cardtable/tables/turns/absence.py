"""Players who step away, and who come back."""

from cardtable.storage.v1.table_pb2 import Setup
from cardtable.tables.persistence.transaction import Transaction
from cardtable.v1.view_pb2 import PLAYER_KIND_PLAYER


def mark_away(transaction: Transaction, setup: Setup, seat: int, away: bool) -> None:
    """Adds the change to the transaction's current version."""
    setup.seats[seat].timeouts = 0
    if away:
        setup.frame.players[seat].away = True
    else:
        setup.frame.players[seat].ClearField("away")
    transaction.entries[-1].events.add(seat=seat).away_changed.away = away
    transaction.configure(setup)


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
            mark_away(transaction, setup, seat, True)
