"""The one way out for a game's contents: views and events, built from what a viewer may see."""

from collections.abc import Iterable
from functools import cache, lru_cache

from google.protobuf.duration_pb2 import Duration
from google.protobuf.internal.containers import RepeatedCompositeFieldContainer
from google.protobuf.message import DecodeError
from google.protobuf.timestamp_pb2 import Timestamp

from cardtable.storage.v1.table_pb2 import LogEntry
from cardtable.tables.model import errors
from cardtable.tables.model.table import Table
from cardtable.v1.event_pb2 import Event, Next
from cardtable.v1.view_pb2 import (
    GAME_STATUS_OVER,
    GAME_STATUS_PLAYING,
    GAME_STATUS_WAITING,
    Player,
    View,
)


def set_time(time: Timestamp | Duration, milliseconds: int) -> None:
    time.seconds = milliseconds // 1000
    time.nanos = milliseconds % 1000 * 1_000_000


def fill_view(view: View, table: Table, seat: int | None, now: int) -> None:
    """Fills an empty view for a seat, or for the public."""
    config, turn, result = table.config, table.turn, table.state.result
    standing = _standing(seat, turn, result is not None)
    view.MergeFromString(config.frame + standing + _times(now, table.expire_at))
    view.version = table.version
    view.etag = table.etag
    if result is not None:
        view.result.CopyFrom(result)
    elif deadline := table.deadline:
        set_time(view.deadline, deadline)
    config.game.show(table.state, seat, view)
    if table.clock.banks:
        _show_banks(view, table, now)
    if config.paused:
        _withhold_turn(view)


def private_part(table: Table, seat: int) -> View:
    """What makes the public view a seat's, when it is merged in."""
    part = View()
    part.seat = seat
    if seat == table.turn:
        part.your_turn = True
    table.config.game.show_private(table.state, seat, part)
    if table.config.paused:
        _withhold_turn(part)
    return part


def next_of(table: Table, private: View | None) -> bytes | None:
    """A serialized `Next`, for the seat with this private part or the public. None at the end."""
    turn = table.turn
    if turn is None:
        return None if table.is_over else b""
    public = _public_next(turn, table.deadline)
    if not (private and private.your_turn):
        return public
    upcoming = Next.FromString(public)
    upcoming.legal.CopyFrom(private.legal)
    return upcoming.SerializeToString()


@lru_cache(maxsize=64)
def _public_next(turn: int, deadline: int | None) -> bytes:
    upcoming = Next(turn=turn)
    if deadline:
        set_time(upcoming.deadline, deadline)
    return upcoming.SerializeToString()


def show_connected(view: View, connected: Iterable[bool]) -> None:
    for player, is_connected in zip(view.players, connected, strict=True):
        player.connected = is_connected


def _show_banks(view: View, table: Table, now: int) -> None:
    for player, left in zip(view.players[:], table.clock_at(now).banks, strict=True):
        player.MergeFromString(_time_left(left))


def _withhold_turn(view: View) -> None:
    view.your_turn = False
    view.legal.Clear()


# Serialized parts of a view, since parsing fields takes a fraction of the time that setting does.
@cache
def _standing(seat: int | None, turn: int | None, is_over: bool) -> bytes:
    if turn is None:
        view = View(seat=seat, status=GAME_STATUS_OVER if is_over else GAME_STATUS_WAITING)
    else:
        view = View(seat=seat, status=GAME_STATUS_PLAYING, turn=turn, your_turn=seat == turn)
    return view.SerializeToString()


@lru_cache(maxsize=64)
def _times(now: int, expire_at: int) -> bytes:
    view = View()
    set_time(view.server_time, now)
    set_time(view.expire_time, expire_at)
    return view.SerializeToString()


@lru_cache(maxsize=4096)
def _time_left(milliseconds: int) -> bytes:
    player = Player()
    set_time(player.time_left, milliseconds)
    return player.SerializeToString()


def append_events(
    events: "RepeatedCompositeFieldContainer[Event]", entries: Iterable[LogEntry], seat: int | None
) -> None:
    """Adds these versions' events, as a seat or the public knows them."""
    for entry in entries:
        first, stamp = len(events), entry.stamp
        for event in entry.events[:]:
            told = events.add()
            told.CopyFrom(event)
            told.MergeFrom(stamp)
        for secret in entry.secrets[:]:
            if secret.seat == seat:
                events[first + secret.event_index].MergeFrom(secret.addition)


def read_entries(logged: Iterable[bytes], first_version: int) -> list[LogEntry]:
    try:
        entries = [LogEntry.FromString(data) for data in logged]
    except DecodeError:
        raise errors.game_unreadable() from None
    for version, entry in enumerate(entries, first_version):
        if entry.stamp.version != version:
            raise errors.game_unreadable()
    return entries
