"""A run of a game's versions, turned into updates for each viewer."""

from collections.abc import Sequence
from typing import TypeAlias

from cardtable.storage.v1.table_pb2 import LogEntry
from cardtable.tables.model import views
from cardtable.tables.model.table import Table
from cardtable.tables.streams.encoding import EncodedUpdate, NewestUpdate, SharedView
from cardtable.v1.event_pb2 import VIEWS_MY_TURN, VIEWS_NONE, Update, Views
from cardtable.v1.view_pb2 import View

# One entry a seat: whether it is connected. Empty for a game without presence.
Connected: TypeAlias = tuple[bool, ...]


class Page:
    """Consecutive versions of a game. Viewers who see the same get the same objects."""

    __slots__ = (
        "_is_start",
        "_now",
        "_public",
        "_secrets",
        "_shared_views",
        "_updates",
        "after",
        "etag",
        "size",
        "table",
        "version",
    )

    def __init__(
        self, after: str | None, entries: Sequence[LogEntry] | None, table: Table, now: int
    ) -> None:
        """With None for `entries`, the page is the current view alone."""
        # The etag before the first version: empty at the start, and None if the log has none.
        self.after = after
        self.table = table
        # Of the last update. The version is 0 if the page is empty.
        self.version, self.etag = 0, ""
        self._now = now
        self._is_start = entries is None
        # Each version's public events.
        self._public: list[EncodedUpdate] = []
        # The entries that tell some seat more than the public, with their places in the page.
        self._secrets: list[tuple[int, LogEntry]] = []
        self._shared_views: dict[Connected, SharedView] = {}
        self._updates: dict[tuple[int | None, bool, Connected], list[EncodedUpdate]] = {}
        if entries is None:
            self._add(table.version, table.etag)
        for place, entry in enumerate(entries or ()):
            update = self._add(entry.stamp.version, entry.etag)
            views.append_events(update.events, (entry,), None)
            if entry.secrets:
                self._secrets.append((place, entry))
        self.size = len(self._public)

    def updates_for(
        self, seat: int | None, wanted: Views.ValueType, connected: Connected
    ) -> list[EncodedUpdate]:
        """The page as a seat or the public sees it, in a list that the caller may empty."""
        turn = self.table.turn
        is_to_move = seat is not None and seat == turn
        has_view = (
            (wanted != VIEWS_NONE and (wanted != VIEWS_MY_TURN or is_to_move))
            or self._is_start
            or (turn is None and self.table.is_over)
        )
        if not (has_view or is_to_move or self._secrets):
            seat = None
        key = (seat, has_view, connected)
        updates = self._updates.get(key)
        if updates is None:
            updates = self._updates[key] = self._build(seat, has_view, connected)
        return updates.copy()

    def _add(self, version: int, etag: str) -> Update:
        update = Update()
        self.version, self.etag = update.version, update.etag = version, etag
        self._public.append(EncodedUpdate(update, etag))
        return update

    def _build(self, seat: int | None, has_view: bool, connected: Connected) -> list[EncodedUpdate]:
        table, updates, private = self.table, self._public.copy(), None
        if seat is not None:
            for place, entry in self._secrets:
                updates[place] = _with_secrets(updates[place], entry, seat)
        if self.version == table.version:
            if seat is not None and (has_view or seat == table.turn):
                private = views.private_part(table, seat)
            view = self._shared_view(connected) if has_view else None
            updates[-1] = NewestUpdate(updates[-1], views.next_of(table, private), view, private)
        return updates

    def _shared_view(self, connected: Connected) -> SharedView:
        shared = self._shared_views.get(connected)
        if shared is None:
            view = View()
            views.fill_view(view, self.table, None, self._now)
            if connected:
                views.show_connected(view, connected)
            shared = self._shared_views[connected] = SharedView(view)
        return shared


def _with_secrets(public: EncodedUpdate, entry: LogEntry, seat: int) -> EncodedUpdate:
    if not any(secret.seat == seat for secret in entry.secrets):
        return public
    update = Update(version=entry.stamp.version, etag=entry.etag)
    views.append_events(update.events, (entry,), seat)
    return EncodedUpdate(update, public.etag)
