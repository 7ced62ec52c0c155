"""Who is connected, as other replicas and their watchers see it."""

import pytest

from cardtable.store.leases import LocalLeaseStore
from cardtable.tables.streams.presence import Presence
from tests.support.games import Game, new_id
from tests.support.ports import wait_until

GAME = "00" + "a" * 32


def connected(view):
    return [player.get("connected") for player in view["players"]]


def test_watchers_on_another_replica_hear_of_a_seat_coming_and_going(rest, other):
    game = Game(rest, seats=[{}] * 3, presence=True)
    assert connected(game.created["view"]) == [False] * 3
    with game.watch(api=other) as spectator:
        first = spectator.next()
        with game.watch(game.tokens[1]) as seat:
            assert connected(seat.next()["view"]) == [False, True, False]
            came = spectator.next()
            assert connected(game.view(api=other)) == [False, True, False]
        went = spectator.next()
    assert (came["version"], came["etag"]) == (0, first["etag"])
    assert came["presence"] == {"connected": [False, True, False]}
    assert went["presence"] == {"connected": [False] * 3}
    assert game.view()["version"] == 1


def test_a_long_poll_counts_and_misses_no_change_between_polls(api):
    game = Game(api, seats=[{}] * 3, presence=True)
    cursor = game.call("ListUpdates")["nextAfter"]
    game.call("ListUpdates", game.tokens[2], wait="0.01s", after=game.view()["etag"])
    page = game.call("ListUpdates", after=cursor, wait="60s")
    assert [update["presence"]["connected"] for update in page["updates"]] == [[False, False, True]]
    assert game.call("ListUpdates", after=page["nextAfter"])["updates"] == []
    assert connected(game.step()["view"]) == [False, False, True]


def test_a_resumed_watch_is_told_who_is_connected(streaming):
    game = Game(streaming, seats=[{}] * 3, presence=True)
    with game.watch(game.tokens[0], after=game.view()["etag"], views="VIEWS_NONE") as stream:
        assert stream.next()["presence"] == {"connected": [True, False, False]}


def test_a_game_without_presence_says_nothing_of_it(rest):
    game = Game(rest)
    with game.watch(game.tokens[0]) as stream:
        assert connected(stream.next()["view"]) == connected(game.view()) == [None] * 4


def test_presence_works_without_redis(start_server, connect):
    game = Game(connect(start_server()), seats=[{}] * 3, presence=True, requestId=new_id())
    with game.watch(game.tokens[0]):
        wait_until(lambda: connected(game.view()) == [True, False, False], "the seat to show")


class Fleet:
    """Three replicas on one store, whose clock the test moves. The last only looks on."""

    def __init__(self):
        self.time = 10**12
        self.leases = LocalLeaseStore(self.now)
        self.replicas = [Presence(self, lambda *_: None) for _ in range(3)]

    def now(self):
        return self.time

    async def seen_over(self, seconds):
        """What the onlooker makes of seat 0, after each of the replicas' syncs."""
        seen = []
        for _ in range(int(seconds / 1.5)):
            self.time += 1500
            for replica in self.replicas:
                await replica.sync_all()
            seen.append((await self.replicas[-1].read(GAME, 1))[0])
        return seen


@pytest.mark.parametrize("order", [1, -1])
async def test_a_seat_stays_connected_while_any_replica_has_a_watch(order):
    fleet = Fleet()
    one, other = fleet.replicas[:2][::order]
    with one.attend(GAME, 1, 0):
        with other.attend(GAME, 1, 0):
            assert all(await fleet.seen_over(3))
        assert all(await fleet.seen_over(90))
    assert all(await fleet.seen_over(3))
    with other.attend(GAME, 1, 0):
        await other.read(GAME, 1)
        assert all(await fleet.seen_over(30))
    assert not (await fleet.seen_over(8))[-1]


async def test_a_killed_replicas_seats_lapse():
    fleet = Fleet()
    with fleet.replicas[0].attend(GAME, 1, 0):
        assert all(await fleet.seen_over(45))
        del fleet.replicas[0]
        assert not (await fleet.seen_over(38))[-1]
