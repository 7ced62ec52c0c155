"""Updates as they are sent. Each form is made once, when a watcher first needs it."""

from functools import lru_cache

import orjson

from cardtable.protojson import set_members, to_members
from cardtable.v1.event_pb2 import Next, Update
from cardtable.v1.view_pb2 import Legal, View

# The fields of a view that usually hold all that a seat sees beyond the public.
_SEAT_FIELDS = ("seat", "hand", "yourTurn", "legal")
_NO_SEAT = {"hand": (), "yourTurn": False, "legal": to_members(Legal())}


class EncodedUpdate:
    """An update that many watchers may share."""

    __slots__ = ("_binary", "_json", "_message", "etag", "is_heartbeat")

    def __init__(self, message: Update, etag: str, is_heartbeat: bool = False) -> None:
        self.etag = etag
        self.is_heartbeat = is_heartbeat
        self._message = message
        self._binary = self._json = b""

    @property
    def binary(self) -> bytes:
        if not self._binary:
            self._binary = self.message().SerializeToString()
        return self._binary

    @property
    def json(self) -> bytes:
        """One line, without a line end."""
        if not self._json:
            self._json = self._print()
        return self._json

    def message(self) -> Update:
        """Other watchers may share it, so it must not be changed."""
        return self._message

    def _print(self) -> bytes:
        return orjson.dumps(to_members(self._message))


class SharedView:
    """The public view, printed once however many seats' views are made from it."""

    __slots__ = ("_opening", "message")

    def __init__(self, message: View) -> None:
        self.message = message
        self._opening = b""

    def json(self, private: View | None) -> bytes:
        """The view with a seat's private part merged in."""
        if not self._opening:
            self._opening = _without_seat_fields(self.message)
        ending = _seat_fields(private.SerializeToString() if private else b"")
        if ending:
            return self._opening + ending
        whole = View()
        whole.CopyFrom(self.message)
        whole.MergeFrom(private or View())
        return orjson.dumps(to_members(whole))


def _without_seat_fields(view: View) -> bytes:
    """The start of the view's JSON object."""
    members = to_members(view)
    for name in _SEAT_FIELDS:
        members.pop(name, None)
    return orjson.dumps(members)[:-1]


# Three of four seats hold the same cards as one move ago. This is enough for 1,000 tables.
@lru_cache(maxsize=4096)
def _seat_fields(private: bytes) -> bytes | None:
    """The rest of the view's JSON object, or None if the private part has other fields too."""
    members = _NO_SEAT | set_members(View.FromString(private))
    if members.keys() - _SEAT_FIELDS:
        return None
    return b"," + orjson.dumps(members)[1:]


class NewestUpdate(EncodedUpdate):
    """The update of a game's current version, which may add a view and `next` to its events."""

    __slots__ = ("_events", "_next", "_private", "_view")

    def __init__(
        self,
        events: EncodedUpdate,
        upcoming: bytes | None,
        view: SharedView | None,
        private: View | None,
    ) -> None:
        """`upcoming` is a serialized `Next`, and `private` is a seat's part of the view."""
        EncodedUpdate.__init__(self, events._message, events.etag)
        self._events = events
        self._next = upcoming
        self._view = view
        self._private = private

    def message(self) -> Update:
        message = Update.FromString(self._events.binary)
        if self._next is not None:
            message.next.MergeFromString(self._next)
        if self._view:
            message.view.CopyFrom(self._view.message)
            if self._private:
                message.view.MergeFrom(self._private)
        return message

    def _print(self) -> bytes:
        view = b',"view":' + self._view.json(self._private) if self._view else b""
        return b"%b%b%b}" % (self._events.json[:-1], view, _next_member(self._next))


@lru_cache(maxsize=1024)
def _next_member(upcoming: bytes | None) -> bytes:
    if upcoming is None:
        return b""
    return b',"next":' + orjson.dumps(to_members(Next.FromString(upcoming)))
