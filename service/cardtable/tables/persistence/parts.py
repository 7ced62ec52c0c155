"""What a game stores once and reads seldom, so that a move never rewrites it."""

from collections.abc import Iterable

from cardtable.engine.cards import Card
from cardtable.store.base import Store
from cardtable.tables.model import errors
from cardtable.tables.model.config import TableConfig


def deck_name(number: int) -> str:
    return f"deck:{number}"


def sheet_name(row: int) -> str:
    return f"sheet:{row}"


async def fetch(store: Store, game_id: str, names: list[str]) -> list[bytes]:
    found = await store.games.parts(game_id, names) if names else []
    parts = [part for part in found if part is not None]
    if len(parts) < len(names):
        gone = await store.games.etag(game_id) is None
        raise errors.game_not_found() if gone else errors.game_unreadable()
    return parts


async def fetch_decks(
    store: Store, config: TableConfig, numbers: Iterable[int]
) -> list[list[Card]]:
    decks = await fetch(store, config.game_id, [deck_name(number) for number in numbers])
    whole = config.game.deck(config.seats, config.rules)
    if any(tuple(sorted(deck)) != whole for deck in decks):
        raise errors.game_unreadable()
    return [list(map(Card, deck)) for deck in decks]
