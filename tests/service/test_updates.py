"""Updates that share their public part equal those built and printed from nothing."""

import json
import random

import pytest

from cardtable.engine.moves import legal_moves
from cardtable.engine.notation import write_move
from cardtable.engine.registry import GAMES
from cardtable.store.sqlite.store import SqliteStore
from cardtable.tables.calls.new_game import read_request
from cardtable.tables.model.views import append_events, fill_view
from cardtable.tables.persistence.transaction import Transaction
from cardtable.tables.streams.page import Page
from cardtable.tables.turns.bot_moves import bot_view
from cardtable.v1.event_pb2 import (
    CAUSE_HOST,
    CAUSE_PLAYER,
    VIEWS_MY_TURN,
    VIEWS_NONE,
    Update,
    Views,
)
from cardtable.v1.game_service_pb2 import NewGameRequest
from tests.engine.variants import VARIANTS
from tests.support.wire import as_dict

PRESETS = [variant for variant in VARIANTS if json.loads(variant.rules).keys() == {"preset"}]
NOW = 1_800_000_000_120


async def new_game(variant):
    rules = {**GAMES[variant.game].short_game, **json.loads(variant.rules)}
    request = NewGameRequest(
        seats=[{"name": f'Zoë "{seat}" }}'} for seat in range(variant.seats)],
        seed=str(variant),
        clock={"turn": {"seconds": 30}},
        labels={"room": "\\"},
        **{variant.game: rules},
    )
    setup = read_request(request, 60_000).setup
    for seat, player in enumerate(setup.frame.players):
        player.seat, player.kind, player.name = seat, "PLAYER_KIND_PLAYER", request.seats[seat].name
    return await Transaction.create(setup, SqliteStore(), CAUSE_HOST)


async def random_move(transaction, chance):
    table = transaction.table
    moves = legal_moves(bot_view(table, NOW).legal)
    # Nils lead to passed cards, and pick-ups only make the game longer.
    weights = [
        0.2 if m.pick_up else 6 if m.HasField("tricks") and not m.tricks else 1 for m in moves
    ]
    (move,) = chance.choices(moves, weights)
    await transaction.move(table.turn, move, write_move(move), CAUSE_PLAYER)


def paused(transaction):
    pausing, setup = transaction.follow_up(), transaction.table.config.read()
    setup.frame.paused = True
    pausing.configure(setup)
    return pausing.table


def plain_updates(entries, table, seat, views, connected):
    updates = [Update(version=entry.stamp.version, etag=entry.etag) for entry in entries or ()]
    for update, entry in zip(updates, entries or (), strict=True):
        append_events(update.events, [entry], seat)
    updates = updates or [Update(version=table.version, etag=table.etag)]
    view, upcoming = updates[-1].view, updates[-1].next
    fill_view(view, table, seat, NOW)
    for player, is_connected in zip(view.players, connected, strict=False):
        player.connected = is_connected
    if view.HasField("result"):
        return updates
    upcoming.turn = view.turn
    if view.HasField("deadline"):
        upcoming.deadline.CopyFrom(view.deadline)
    if view.your_turn:
        upcoming.legal.CopyFrom(view.legal)
    if entries and (views == VIEWS_NONE or (views == VIEWS_MY_TURN and seat != view.turn)):
        updates[-1].ClearField("view")
    return updates


def check_page(entries, table, chance):
    """Viewers come in any order, so that what one seat adds would show in the next one's."""
    page, viewers = Page("", entries, table, NOW), [None, *range(table.config.seats)] * 2
    chance.shuffle(viewers)
    for seat in viewers:
        views = chance.choice(Views.values())
        connected = chance.choice([(), tuple(n % 2 == 0 for n in range(table.config.seats))])
        expected = plain_updates(entries, table, seat, views, connected)
        sent = page.updates_for(seat, views, connected)
        assert [json.loads(update.json) for update in sent] == list(map(as_dict, expected))
        assert [Update.FromString(update.binary) for update in sent] == expected
        # Some protobuf libraries would not merge a field that came twice.
        assert [len(update.binary) for update in sent] == [u.ByteSize() for u in expected]


@pytest.mark.parametrize("variant", PRESETS, ids=str)
async def test_every_viewer_gets_what_the_plain_way_gives(variant):
    chance, transaction = random.Random(str(variant)), await new_game(variant)
    check_page(None, transaction.table, chance)
    check_page(transaction.entries, transaction.table, chance)
    while transaction.table.turn is not None:
        transaction = transaction.follow_up()
        for _ in range(chance.choice([1, 1, 3])):
            if transaction.table.turn is not None:
                await random_move(transaction, chance)
        # Protobuf's printer is slow, so most of a long game is only sampled.
        is_rare = transaction.table.version < 12 or transaction.table.turn is None
        if is_rare or chance.random() < 4 / transaction.table.version:
            check_page(transaction.entries, transaction.table, chance)
            if chance.random() < 0.2:
                check_page(None, paused(transaction), chance)
