"""`views` and `next`: a client that gets no views can still draw the table and play."""

import json
import random
from collections import Counter

import pytest

from cardtable.engine.registry import GAMES
from tests.engine.variants import VARIANTS
from tests.support.games import Game, versions
from tests.support.wire import refusal

PRESETS = [variant for variant in VARIANTS if json.loads(variant.rules).keys() == {"preset"}]


class Board:
    """What a frontend draws, kept from one view and then from events alone."""

    def __init__(self, view):
        self.seat = view.get("seat")
        self.hand, self.counts, self.table, self.scores = drawn(view)

    def apply(self, event):
        seat, is_mine = event.get("seat"), event.get("seat") == self.seat
        match event:
            case {"dealt": dealt}:
                self.hand, self.table = Counter(dealt["hand"]), []
                self.counts = dealt["cardCounts"]
            case {"cardPlayed": {"card": card}}:
                self.table.append(card)
                self._move(seat, card, -1)
            case {"drew": {"card": card}}:
                assert bool(card) == is_mine
                self._move(seat, card, 1)
            case {"pickedUp": {"card": card, "setAside": is_set_aside}}:
                assert self.table.pop() == card
                self._move(seat, card, 0 if is_set_aside else 1)
            case {"trickEnded": {"cards": cards}}:
                self.table = self.table[: len(self.table) - len(cards)]
            case {"spades": {"cardPassed": {"card": card, "receiver": receiver}}}:
                self._move(seat, card, -1)
                self._move(receiver, card, 1)
            case {"spades": {"handScored": {"sides": sides}}}:
                scores = {member: side["score"] for side in sides for member in side["seats"]}
                self.scores = [score for _, score in sorted(scores.items())]
            case {"stortok": {"trumpsTurned": {"turnedCard": card}}}:
                self.table = [card]
            case {"stortok": {"dealEnded": {"losses": losses}}}:
                self.scores = losses

    def _move(self, seat, card, change):
        self.counts[seat] += change
        if seat == self.seat:
            self.hand[card] += change

    def drawn(self):
        return +self.hand, self.counts, self.table, self.scores


def drawn(view):
    if "spades" in view:
        table, scores = view["spades"].get("trick", {}).get("cards", []), view["spades"]["scores"]
    else:
        table, scores = view["stortok"]["trick"], view["stortok"]["losses"]
    return Counter(view["hand"]), [p["cardCount"] for p in view["players"]], table, scores


def random_move(legal, chance):
    if legal["blindOffered"]:
        return "Bid", {"blind": chance.random() < 0.5}
    if legal["bids"]:
        return "Bid", {"tricks": chance.choice([legal["bids"][0], *legal["bids"][:5]])}
    if legal["cards"] and not (legal["pickUp"] and chance.random() < 0.15):
        return "Play", {"card": chance.choice(legal["cards"])}
    return "Play", {"pickUp": True}


@pytest.mark.parametrize("variant", PRESETS, ids=str)
def test_events_and_next_keep_a_board_equal_to_the_view(socket, cleanup, variant):
    chance = random.Random(str(variant))
    rules = {**GAMES[variant.game].short_game, **json.loads(variant.rules)}
    game = Game(socket, {variant.game: rules}, seats=[{}] * variant.seats, seed=str(variant))
    lean = [cleanup.enter_context(game.watch(token, views="VIEWS_NONE")) for token in game.tokens]
    full = [cleanup.enter_context(game.watch(token)) for token in game.tokens]
    updates = [stream.next() for stream in lean]
    boards = [Board(update["view"]) for update in updates]
    while "next" in updates[0]:
        turn = updates[0]["next"]["turn"]
        for board, update, stream in zip(boards, updates, full, strict=True):
            view = stream.next()["view"]
            assert board.drawn() == drawn(view)
            assert update["next"]["turn"] == view["turn"]
            assert update["next"].get("legal") == (view["legal"] if view["yourTurn"] else None)
        name, move = random_move(updates[turn]["next"]["legal"], chance)
        game.call(name, game.tokens[turn], omitView=True, **move)
        updates = [stream.next() for stream in lean]
        for board, update in zip(boards, updates, strict=True):
            assert ("view" in update) != ("next" in update)
            for event in update["events"]:
                board.apply(event)
    assert [board.drawn() for board in boards] == [drawn(update["view"]) for update in updates]


def test_a_view_comes_on_the_viewers_turn_and_at_both_ends(streaming):
    game = Game(streaming, clock={"turn": "600s"})
    with game.watch(game.tokens[2], views="VIEWS_MY_TURN") as stream:
        updates = [stream.next()]
        for _ in range(3):
            game.step()
            updates.append(stream.next())
        deadline = game.view()["deadline"]
        game.call("Resign", game.tokens[0])
        updates += stream
    assert versions(updates) == [1, 2, 3, 4, 5]
    assert ["view" in update for update in updates] == [True, False, True, False, True]
    assert updates[3]["next"] == {"turn": 3, "deadline": deadline}
    assert updates[2]["next"]["legal"] == updates[2]["view"]["legal"]


def test_a_page_of_updates_takes_views_too(api):
    game = Game(api)
    game.play(2)
    page = game.call("ListUpdates", game.tokens[2], fromStart=True, views="VIEWS_NONE")
    assert [update.keys() & {"view", "next"} for update in page["updates"]] == [
        set(),
        set(),
        {"next"},
    ]
    assert page["updates"][-1]["next"]["legal"] == game.view(2)["legal"]


def test_next_offers_no_move_before_the_deal_or_in_a_pause(rest):
    game = Game(rest, seats=[{}, {}, {"open": True}], clock={"turn": "600s"}, paused=True)
    assert game.history(game.tokens[0])[-1]["next"] == {}
    game.join()
    assert game.history(game.tokens[0])[-1]["next"] == {"turn": 0}


def test_an_unknown_choice_of_views_is_refused(rpc):
    refused = refusal(Game(rpc).call, "ListUpdates", views=9)
    assert (refused.reason, refused.metadata["field"]) == ("INVALID_REQUEST", "views")
