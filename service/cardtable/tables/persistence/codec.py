"""A table as bytes in the store."""

import zlib

from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from cardtable.bots.registry import is_house_bot
from cardtable.storage import FORMAT
from cardtable.storage.unknown import has_unknown_part
from cardtable.storage.v1.table_pb2 import Setup, Snapshot
from cardtable.tables.model import errors
from cardtable.tables.model.config import TableConfig
from cardtable.tables.model.table import Table

_CHECKSUM_TAG = Snapshot(checksum=0).SerializeToString()[:1]


def encode(table: Table) -> bytes:
    message = Snapshot()
    message.format = FORMAT
    message.setup = table.config.data
    message.version = table.version
    message.etag = table.etag
    message.state = table.config.game.encode(table.state)
    message.receipts.extend(table.receipts)
    message.move_count = table.move_count
    message.turn_started_at = table.turn_started_at
    message.expire_at = table.expire_at
    message.sheet_rows = table.sheet_rows
    return sealed(message.SerializeToString())


def sealed(body: bytes) -> bytes:
    return body + _CHECKSUM_TAG + zlib.crc32(body).to_bytes(4, "little")


def decode(data: bytes, cached: Table | None = None) -> Table:
    """`cached` is some earlier reading of the game, which may save work."""
    if sealed(data[:-5]) != data:
        raise errors.game_unreadable()
    try:
        message = Snapshot.FromString(data)
        if message.format > FORMAT:
            raise errors.game_too_new()
        if cached and cached.etag == message.etag:
            return cached
        if UnknownFieldSet(message):
            raise errors.game_too_new()
        if cached and cached.config.data == message.setup:
            config = cached.config
        else:
            config = _read_config(message)
        state = config.game.decode(config.rules, message.state)
        return Table(
            config,
            state,
            tuple(message.receipts[:]),
            message.version,
            message.etag,
            message.move_count,
            message.turn_started_at,
            message.expire_at,
            message.sheet_rows,
            config.game.turn(state),
        )
    except (DecodeError, KeyError, ValueError):
        raise errors.game_unreadable() from None


def _read_config(snapshot: Snapshot) -> TableConfig:
    """Refuses a setup that a newer release wrote, since this one would ignore what is new in it."""
    setup = Setup.FromString(snapshot.setup)
    if snapshot.format < FORMAT:
        # Whatever is unknown in an older format is a field that has been retired since.
        setup.DiscardUnknownFields()
        return TableConfig(setup.SerializeToString())
    config = TableConfig(snapshot.setup)
    if has_unknown_part(setup) or not all(is_house_bot(setup.game, b) for b in config.bots if b):
        raise errors.game_too_new()
    return config
