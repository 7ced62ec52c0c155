"""The ledger of connections' memory, and who gives way when the watchers' places are full."""

import asyncio
import random
from collections import Counter

import pytest
from starlette.requests import ClientDisconnect

from cardtable.api.bodies import parse_in_turn
from cardtable.api.methods import NEW_GAME
from cardtable.api.rest.json_in import parse_json
from cardtable.runtime import budget
from cardtable.runtime.accounts import Hold, Ledger
from cardtable.runtime.budget import KIB, MIB
from cardtable.runtime.places import Place, Places, Rank
from cardtable.runtime.workload import Workload

SPECTATOR, PLAYER, BACKEND = Rank


class Crowd:
    """100 places, and who has them."""

    def __init__(self):
        self.places, self.seated = Places(100, MIB), []

    def ask(self, rank, count=1, connection=None, game=None):
        """Each has a connection and a game of its own, unless one is named."""
        given = 0
        for _ in range(count):
            place = Place(connection or object(), game or object(), rank, 1, None)
            place.evict = lambda place=place: self.seated.remove(place)
            if self.places.take(place):
                self.seated.append(place)
                given += 1
        return given

    def ranks(self):
        return Counter(place.rank for place in self.seated)


@pytest.fixture
def crowd():
    return Crowd()


@pytest.mark.parametrize("rank", Rank)
@pytest.mark.parametrize("sharing", ["connection", "game"])
def test_one_connection_or_game_may_use_every_free_place_but_keeps_only_half(crowd, rank, sharing):
    assert crowd.ask(rank, 200, **{sharing: "one"}) == 100
    assert crowd.ask(SPECTATOR, 50) == 50
    assert crowd.ask(rank, 10, **{sharing: "one"}) <= 10 * (rank > SPECTATOR)
    assert (
        sum(getattr(place, sharing.replace("game", "game_id")) != "one" for place in crowd.seated)
        >= 49
    )


def test_spectators_give_way_to_players_and_both_to_a_backend(crowd):
    crowd.ask(SPECTATOR, 100)
    assert crowd.ask(SPECTATOR) == 0
    assert crowd.ask(PLAYER, 70) == 70
    assert crowd.ask(BACKEND, 50, connection="stream") == 50
    assert crowd.ranks() == {PLAYER: 50, BACKEND: 50}
    assert crowd.ask(PLAYER, 10) == crowd.ask(SPECTATOR, 10) == 0


def test_behind_one_proxy_a_popular_game_gives_way_to_others(crowd):
    crowd.ask(SPECTATOR, 100, connection="proxy", game="final")
    assert crowd.ask(SPECTATOR, 80, connection="proxy") == 80


@pytest.fixture
def ledger():
    return Ledger(Workload(bot_moves_per_hour=1), 512 * MIB, 50, max_sockets=40_000)


def opened(ledger, size):
    return ledger.open("peer", lambda: None, size)


def test_the_heaviest_connection_is_refused_and_then_closed(ledger):
    light, heavy = opened(ledger, 7 * KIB), opened(ledger, 7 * KIB)
    heavy.add(100 * MIB)
    assert (heavy.is_over_share, light.is_over_share, heavy.is_open) == (True, False, True)
    light.add(30 * MIB)
    assert (heavy.is_open, light.is_open, ledger.traffic) == (False, True, light.held)


def test_a_flood_of_idle_connections_closes_its_own_oldest(ledger):
    uploader, watcher = opened(ledger, 7 * KIB), opened(ledger, 7 * KIB)
    uploader.add(2 * MIB)
    assert Hold(watcher, KIB).take_place("game", SPECTATOR)
    idle = [opened(ledger, 7 * KIB) for _ in range(30_000)]
    assert ledger.traffic <= budget.MAX_TRAFFIC_BYTES
    assert [each.is_open for each in (uploader, watcher, idle[0], idle[-1])] == [1, 1, 0, 1]


def test_file_descriptors_are_kept_free():
    ledger = Ledger(Workload(bot_moves_per_hour=1), 512 * MIB, 50, max_sockets=100)
    accounts = [opened(ledger, KIB) for _ in range(500)]
    assert len(ledger.accounts) <= 100
    assert all(account.is_open for account in accounts[-50:])


@pytest.mark.parametrize("seed", range(5))
async def test_whatever_happens_the_bounds_hold_and_nothing_is_left_charged(ledger, seed):
    chance = random.Random(seed)
    accounts, holds = [ledger.open(str(n), lambda: None, KIB) for n in range(20)], []
    for _ in range(2000):
        hold = Hold(chance.choice(accounts), chance.randrange(MIB))
        holds.append(hold)
        if chance.random() < 0.5:
            hold.take_place(chance.choice("abc"), chance.choice(list(Rank)))
        chance.choice(holds).add_unsent(chance.randrange(MIB))
        if chance.random() < 0.9:
            holds.pop(chance.randrange(len(holds))).release()
        assert ledger.places.count <= 50
        assert ledger.traffic == sum(each.held for each in accounts) <= budget.MAX_TRAFFIC_BYTES
    for hold in holds:
        hold.release()
    assert {account.held for account in accounts if account.is_open} <= {KIB}
    for account in accounts:
        account.end()
    assert (ledger.traffic, ledger.places.count, ledger.places.bytes) == (0, 0, 0)
    assert ledger.workload.has_room


def test_traffic_gives_way_to_memory_that_is_charged_to_nobody():
    ledger = Ledger(Workload(0), 512 * MIB, 100, 100)
    limits = []
    for ledger.uncharged in (100 * MIB, 400 * MIB, 500 * MIB):
        limits.append(ledger.max_traffic // MIB)
    assert limits == [128, 48, 32]


async def test_large_bodies_hold_up_no_small_call_and_are_dropped_if_their_senders_leave(ledger):
    body = b'{"spades": {}}'.ljust(64 * KIB)
    stays, leaves = (ledger.open("one address", None) for _ in range(2))
    leaves.has_left = True
    parsing = asyncio.gather(
        *(parse_in_turn(NEW_GAME, body, parse_json, Hold(each, 0)) for each in (stays, leaves)),
        return_exceptions=True,
    )
    await asyncio.sleep(0)
    assert not ledger.workload.is_crowded(1)
    parsed, dropped = await parsing
    assert parsed.HasField("spades")
    assert isinstance(dropped, ClientDisconnect)
