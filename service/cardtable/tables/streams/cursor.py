"""A reader's place in a game's history."""

from cardtable.engine.errors import Refusal
from cardtable.tables.model.backend_keys import BackendKeys
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.config import TableConfig
from cardtable.tables.model.errors import invalid
from cardtable.tables.model.tokens import version_in
from cardtable.tables.persistence.repository import Repository
from cardtable.tables.streams.encoding import EncodedUpdate
from cardtable.tables.streams.page import Connected, Page
from cardtable.v1.event_pb2 import Update, Views
from cardtable.v1.game_service_pb2 import ListUpdatesRequest, WatchRequest

# In a page's `next_after`, it comes between the etag and a digit for each seat's presence.
_PRESENCE_MARK = "."


async def read_page(repository: Repository, game_id: str, version: int | None, count: int) -> Page:
    """Up to `count` versions after this one, or for None the current view."""
    if version is None:
        return Page("", None, await repository.load(game_id), repository.store.now())
    if version == 0:
        table, entries = await repository.read(game_id, 1, count)
        return Page("", entries, table, repository.store.now())
    # That version's own entry is read too, to see that history still runs through the cursor.
    table, entries = await repository.read(game_id, version, count + 1)
    return Page(entries[0].etag if entries else None, entries[1:], table, repository.store.now())


class Cursor:
    def __init__(
        self, request: WatchRequest | ListUpdatesRequest, caller: Caller, keys: BackendKeys
    ) -> None:
        if request.views not in Views.values():
            raise invalid(
                "views is not one of its choices.", field="views", choices=Views.keys()[1:]
            )
        # The last version given out. With no etag it is the start, or for None the present.
        self.etag, _, digits = request.after.partition(_PRESENCE_MARK)
        self.version = (version_in(self.etag) or 1) if request.after else None
        if request.from_start:
            self.version = 0
        # Who the reader has been told is connected; empty if it has not been told.
        self.connected: Connected = tuple(digit == "1" for digit in digits[:16])
        self.seat: int | None = None
        self.is_behind = False
        self.is_finished = False
        self.expire_at = 0
        self._caller = caller
        self._keys = keys
        self._views = request.views
        self._config: TableConfig | None = None

    @property
    def next_after(self) -> str:
        """It holds the presence too, so that a change between two polls is not missed."""
        digits = "".join("01"[each] for each in self.connected)
        return self.etag + _PRESENCE_MARK + digits if digits else self.etag

    def heartbeat(self) -> EncodedUpdate:
        return EncodedUpdate(Update(etag=self.etag, heartbeat=True), self.etag, is_heartbeat=True)

    def tell_presence(self, connected: Connected) -> EncodedUpdate:
        self.connected = connected
        update = Update(etag=self.etag)
        update.presence.connected.extend(connected)
        return EncodedUpdate(update, self.etag)

    def authorize(self, config: TableConfig) -> None:
        """Finds the reader's seat, or refuses a reader who may not see the game."""
        self.seat, self._config = config.viewer(self._caller), config

    def check_key(self) -> None:
        """A reader whose backend key has been withdrawn goes on only as if it had sent none."""
        if self._keys.is_withdrawn(self._caller):
            self._caller = Caller(self._caller.token)
            if self._config:
                self.authorize(self._config)

    def advance(self, page: Page) -> list[EncodedUpdate]:
        """Moves past the page, and returns it as the reader may see it."""
        table = page.table
        self.check_key()
        # A token can only be replaced along with the config, which never changes in place.
        if table.config is not self._config:
            self.authorize(table.config)
        if page.after != self.etag:
            raise Refusal(
                "UNKNOWN_ETAG",
                "That etag is not in this game's history. Start again from the current view.",
            )
        if page.version:
            self.version, self.etag = page.version, page.etag
        self.is_behind = self.version != table.version
        self.is_finished = table.turn is None and table.is_over and not self.is_behind
        self.expire_at = table.expire_at
        return page.updates_for(self.seat, self._views, self.connected)
