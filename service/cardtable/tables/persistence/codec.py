"""A table as bytes in the store."""

import zlib

from google.protobuf.message import DecodeError
from google.protobuf.unknown_fields import UnknownFieldSet

from cardtable.bots.registry import is_house_bot
from cardtable.storage import FORMAT
from cardtable.storage.unknown import has_unknown_part
from cardtable.storage.v1.table_pb2 import Setup, Snapshot
from cardtable.tables.model import errors
from cardtable.tables.model.clock import Clock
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
    message.position_version = table.position_version
    clock = table.clock
    message.counted_at = clock.counted_at
    if clock.turn_used:
        message.turn_used_ms = clock.turn_used
    if clock.banks:
        message.banks_ms.extend(clock.banks)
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
        if message.format < FORMAT:
            _upgrade(message)
        if UnknownFieldSet(message):
            raise errors.game_too_new()
        if cached and cached.config.data == message.setup:
            config = cached.config
        else:
            config = _read_config(message.setup)
        state = config.game.decode(config.rules, message.state)
        return Table(
            config,
            state,
            tuple(message.receipts[:]),
            Clock(message.counted_at, message.turn_used_ms, tuple(message.banks_ms[:])),
            message.version,
            message.etag,
            message.position_version,
            message.move_count,
            message.expire_at,
            message.sheet_rows,
            state.turn,
        )
    except (DecodeError, KeyError, ValueError):
        raise errors.game_unreadable() from None


def _upgrade(snapshot: Snapshot) -> None:
    """Turns a game of format 1 or 2 into one of format 3."""
    setup = Setup.FromString(snapshot.setup)
    if setup.frame.paused:
        snapshot.turn_used_ms = max(setup.paused_at - snapshot.counted_at, 0)
    setup.paused_at = 0
    # Whatever is unknown in an older format is a field that has been retired since.
    setup.DiscardUnknownFields()
    snapshot.setup = setup.SerializeToString()
    snapshot.position_version = snapshot.version


def _read_config(data: bytes) -> TableConfig:
    """Refuses a setup that a newer release wrote, since this one would ignore what is new in it."""
    config = TableConfig(data)
    knows_bots = all(is_house_bot(config.game.name, bot) for bot in config.bots if bot)
    if not knows_bots or has_unknown_part(config.read()):
        raise errors.game_too_new()
    return config
