"""A table as bytes in the store."""

import zlib

from google.protobuf.message import DecodeError

from cardtable.engine.errors import Refusal
from cardtable.storage.v1.table_pb2 import Snapshot
from cardtable.tables import refusals
from cardtable.tables.setup import Setup
from cardtable.tables.table import Table

# The newest format that this release reads.
FORMAT = 1
# The oldest that can read what it writes. Raising this shuts older replicas out of every game.
_OLDEST_READER = 1
_CHECKSUM_TAG = Snapshot(checksum=0).SerializeToString()[:1]


def encode(table: Table) -> bytes:
    message = Snapshot()
    message.oldest_reader = _OLDEST_READER
    message.setup = table.setup.data
    message.version = table.version
    message.etag = table.etag
    message.state = table.setup.game.encode(table.state)
    message.receipts.extend(table.receipts)
    message.move_count = table.move_count
    message.turn_started_at = table.turn_started_at
    message.expire_at = table.expire_at
    message.sheet_rows = table.sheet_rows
    return sealed(message.SerializeToString())


def sealed(body: bytes) -> bytes:
    return body + _CHECKSUM_TAG + zlib.crc32(body).to_bytes(4, "little")


def decode(data: bytes, guess: Table | None = None) -> Table:
    """`guess` is some earlier reading of the game, which may save work."""
    if sealed(data[:-5]) != data:
        raise refusals.game_unreadable()
    try:
        message = Snapshot.FromString(data)
        if message.oldest_reader > FORMAT:
            raise Refusal(
                "GAME_TOO_NEW", "A newer release stored this game. Try again to reach one."
            )
        if guess and guess.etag == message.etag:
            return guess
        setup = guess.setup if guess and guess.setup.data == message.setup else Setup(message.setup)
        state = setup.game.decode(setup.rules, message.state)
        return Table(
            setup,
            state,
            tuple(message.receipts[:]),
            message.version,
            message.etag,
            message.move_count,
            message.turn_started_at,
            message.expire_at,
            message.sheet_rows,
            setup.game.turn(state),
        )
    except (DecodeError, KeyError, ValueError):
        raise refusals.game_unreadable() from None
