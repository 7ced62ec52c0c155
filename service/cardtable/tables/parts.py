"""What a game stores once and reads seldom, so that a move never rewrites it."""

from collections.abc import Iterable

from cardtable.engine.cards import Card
from cardtable.store.base import Store
from cardtable.tables import refusals
from cardtable.tables.setup import Setup


def deck_name(number: int) -> str:
    return f"deck:{number}"


def sheet_name(row: int) -> str:
    return f"sheet:{row}"


async def fetch(store: Store, game_id: str, names: list[str]) -> list[bytes]:
    found = await store.parts(game_id, names) if names else []
    parts = [part for part in found if part is not None]
    if len(parts) < len(names):
        gone = await store.etag(game_id) is None
        raise refusals.game_not_found() if gone else refusals.game_unreadable()
    return parts


async def fetch_decks(store: Store, setup: Setup, numbers: Iterable[int]) -> list[list[Card]]:
    decks = await fetch(store, setup.game_id, [deck_name(number) for number in numbers])
    whole = setup.game.deck(len(setup.bots))
    if any(tuple(sorted(deck)) != whole for deck in decks):
        raise refusals.game_unreadable()
    return [list(deck) for deck in decks]
