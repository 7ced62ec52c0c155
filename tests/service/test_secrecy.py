"""Swap cards that a viewer cannot see, and nothing that reaches the viewer or the log changes."""

import json
import re

import pytest

from tests.support.games import (
    BLIND_NIL_PASS,
    SPADES_DECK,
    STORTOK_DECK,
    Game,
    first_legal,
    kinds,
    new_id,
)
from tests.support.metrics import scrape
from tests.support.ports import wait_until
from tests.support.wire import refusal

# Random or read from a clock, so they differ between any two games.
_INCIDENTAL = {
    *("gameId", "etag", "nextAfter", "commitment", "time", "serverTime", "expireTime"),
    *("game_id", "timestamp", "ms"),
}


def essence(value):
    if isinstance(value, dict):
        return {key: essence(item) for key, item in value.items() if key not in _INCIDENTAL}
    return [essence(item) for item in value] if isinstance(value, list | tuple) else value


def swapped(deck, *pairs):
    deck = list(deck)
    for one, other in pairs:
        deck[one], deck[other] = deck[other], deck[one]
    return deck


class Witness:
    """Keeps all that some seats, the public and the log learn of a game."""

    def __init__(self, api, server, rules, decks, seats):
        self._log_offset = server.log_path.stat().st_size
        self.game = Game(api, rules, decks=[{"cards": deck} for deck in decks], seats=[{}] * 4)
        self.seen = [self.game.created["view"]]
        self._server = server
        self._tokens = [None, self.game.host, *(self.game.tokens[seat] for seat in seats)]
        self._streams = [self.game.watch(token) for token in self._tokens]
        self._note_streams()

    def _note_streams(self):
        self.seen += [stream.next() for stream in self._streams]

    def move(self, seat, name, **fields):
        token = self.game.tokens[seat]
        response = self.game.call(name, token, **fields)
        if token in self._tokens:
            self.seen.append(response)
        self._note_streams()

    def probe(self, cards):
        """Each seat tries cards that it may not play. Only the witnesses' answers are kept."""
        for seat, token in enumerate(self.game.tokens):
            legal = self.game.view(seat)["legal"]["cards"]
            for card in [card for card in cards if card not in legal][:2]:
                refused = refusal(self.game.call, "Play", token, card=card)
                if token in self._tokens:
                    self.seen.append(refused.args)

    def testimony(self):
        game = self.game
        for token in self._tokens:
            self.seen += [game.history(token), game.call("GetView", token, scoreSheet=True)]
            self.seen.append(refusal(game.call, "GetRecord", token).args)
            with game.watch(token, fromStart=True) as replayed:
                self.seen.append(replayed.until(game.view()["version"]))
        for stream in self._streams:
            stream.close()
        game.call("DeleteGame", game.host)

        def own_lines():
            logged = self._server.logs(self._log_offset)
            lines = [line for line in logged if line.get("game_id") == game.id]
            return any(line["method"] == "DeleteGame" for line in lines) and lines

        # Streams are logged as they end, in no set order.
        lines = sorted(json.dumps(essence(line)) for line in wait_until(own_lines, "the log"))
        return essence(self.seen), [line for line in lines if "Watch" not in line]


def test_stortok_draws_and_the_stock_stay_hidden(streaming, server):
    # The 6D is turned. Seats 1 and 2 trade a card, as do seat 1's first draw and the stock's last.
    deck = swapped(STORTOK_DECK, (20, STORTOK_DECK.index("6D")))

    def testimony(deck, seats):
        witness = Witness(streaming, server, {"stortok": {}}, [deck], seats)
        witness.move(0, "Play", pickUp=True)
        witness.probe(["JC", "QC", "AS", "2C"])
        witness.move(1, "Play", card="7C")
        assert "drew" in kinds(witness.game.history()[-1]["events"])
        witness.move(2, "Play", card="8C")
        witness.probe(["JC", "QC", "AS", "2C"])
        return witness.testimony()

    twin = swapped(deck, (5, 6), (21, 35))
    assert testimony(deck, [0, 3]) == testimony(twin, [0, 3])
    assert testimony(deck, [1])[0] != testimony(twin, [1])[0]


@pytest.mark.slow
def test_no_seat_learns_a_card_during_the_blind_offer(streaming, server):
    def testimony(second_deck, answers):
        decks = [SPADES_DECK, second_deck]
        witness = Witness(streaming, server, {"spades": {}}, decks, seats=range(4))
        for seat, tricks in enumerate([13, 13, 0, 0]):
            witness.move(seat, "Bid", tricks=tricks)
        for number in range(52 + answers):
            view = witness.game.view(witness.game.view()["turn"])
            assert view["legal"]["blindOffered"] == (number >= 52)
            name, move = first_legal(view)
            witness.move(view["seat"], name, **move)
        witness.probe(["2C", "AS"])
        return witness.testimony()

    assert testimony(SPADES_DECK, answers=1) == testimony(SPADES_DECK[::-1], answers=1)
    assert testimony(SPADES_DECK, answers=2)[0] != testimony(SPADES_DECK[::-1], answers=2)[0]


def test_passed_cards_stay_between_the_partners(streaming, server):
    deck = [card for card in SPADES_DECK if card not in ("2C", "2H")] + ["LJ", "BJ"]

    def testimony(passed, seats):
        witness = Witness(streaming, server, BLIND_NIL_PASS, [deck], seats)
        witness.move(0, "Bid", blind=True)
        for seat in (1, 2, 3):
            witness.move(seat, "Bid", tricks=4)
        for seat, card in zip((0, 0, 2, 2), passed.split(), strict=True):
            witness.move(seat, "Play", card=card)
        witness.move(0, "Play", card="JC")
        return witness.testimony()

    one, other = "3C 7C 3C 5C", "7C 3C 9C KC"
    assert testimony(one, [1, 3]) == testimony(other, [1, 3])
    assert testimony(one, [2])[0] != testimony(other, [2])[0]


def test_the_log_does_not_say_which_rule_a_move_broke(rest, server):
    game = Game(rest, decks=[{"cards": SPADES_DECK}])
    game.play(5)
    reasons = [refusal(game.call, "Play", game.tokens[1], card=c).reason for c in ("2D", "3D")]
    assert reasons == ["MUST_FOLLOW_SUIT", "CARD_NOT_IN_HAND"]

    def refusals():
        lines = [n for n in server.logs() if n.get("game_id") == game.id and n["code"] != "OK"]
        return len(lines) == 2 and lines

    held, not_held = wait_until(refusals, "the log")
    assert essence(held) == essence(not_held)


def test_no_secret_is_in_a_log_metric_event_record_or_redis(
    start_server, connect, shared_redis, redis
):
    key, ids = new_id(), [new_id() for _ in range(3)]
    server = start_server(redis_url=shared_redis.url, api_keys=key, log_level="debug")
    api = connect(server)
    game = Game(api, key=key, requestId=ids[0], seats=[{}, {"open": True}, {}])
    secrets = [key, *ids, game.host, game.invite, game.tokens[0], game.tokens[2]]
    secrets.append(game.join(requestId=ids[1])["token"])
    renewal = game.call("ReplaceSeat", game.host, seat=2, newToken=True, requestId=ids[2])
    secrets.append(renewal["token"])
    errors = [refusal(api.call, "GetView", secret, gameId=secret).args for secret in secrets]
    errors += [refusal(game.call, "GetView", secret + "x").args for secret in secrets]
    public = json.dumps([errors, game.history(), game.view()])
    game.call("Resign", game.tokens[0])
    assert api.http.get(f"/v1/games/{game.id}/watch?access_token={game.tokens[0]}").is_success
    record = game.call("GetRecord", game.host)["record"]
    metrics = scrape(server)
    assert server.stop() == 0

    stem = f"cardtable:{{{game.id[:2]}}}"
    memos = redis.keys(f"{stem}:memo:*")
    values = redis.hvals(f"{stem}:game:{game.id}") + redis.lrange(f"{stem}:log:{game.id}", 0, -1)
    stored = b"".join(values + memos + redis.mget(memos)).decode("latin-1")
    assert record["seed"] in stored
    assert record["seed"] not in public + metrics + server.log_text()
    assert game.id not in metrics
    everything = public + json.dumps(record) + metrics + server.log_text() + stored
    assert [secret for secret in secrets if re.sub(".*_", "", secret) in everything] == []
