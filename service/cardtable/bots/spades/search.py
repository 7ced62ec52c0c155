"""The `search` bot for Spades."""

from typing import Any

from cardtable.bots.compiler import records
from cardtable.bots.dice import seeded
from cardtable.bots.halving import best_move
from cardtable.bots.spades import heuristic
from cardtable.bots.spades.kernel import DECLINE_BLIND, ROWS, TAKE_BLIND, rate_moves
from cardtable.bots.spades.reading import CARDS, as_it_stands, before_play, card_set
from cardtable.bots.spades.sampling import Guess
from cardtable.bots.spades.style import style_for
from cardtable.bots.spades.table import DECK, NO_BID, Table, suit_of
from cardtable.engine.cards import NAMES
from cardtable.v1.view_pb2 import Move, View

PLAYOUTS = 2000


def choose(view: View, seed: int, playouts: int = PLAYOUTS) -> Move:
    if view.legal.cards:
        return Move(card=NAMES[_choose_card(view, seed, playouts)])
    table = before_play(view)
    if view.legal.blind_offered:
        answer = _best(table, [], [DECLINE_BLIND, TAKE_BLIND], playouts, seed)
        return Move(blind=answer == TAKE_BLIND)
    usual = heuristic.choose(view, seed).tricks
    bids = [bid for bid in view.legal.bids if bid == 0 or -2 <= bid - usual <= 3]
    bids.sort(key=lambda bid: abs(bid - usual))
    # A bid decides more than a card does, and there is only one a hand.
    return Move(tricks=_best(table, [], bids, 2 * playouts, seed))


def warm_up() -> None:
    table = Table(bids=[NO_BID] * 4, unplayed=DECK, tricks_left=13)
    _best(table, [], [1, 2], 0, 0)


def _choose_card(view: View, seed: int, playouts: int) -> int:
    usual = CARDS[heuristic.choose(view, seed).card]
    now = as_it_stands(view)
    # Two cards do the same work unless one that is still in play lies between them.
    dividers = now.unplayed & ~now.hands[now.turn] | card_set(view.spades.trick.cards)
    distinct: dict[tuple[int, int], int] = {}
    for card in (usual, *map(CARDS.__getitem__, view.legal.cards)):
        distinct.setdefault((suit_of(card), (dividers >> card).bit_count()), card)

    tricks = [*view.spades.tricks, view.spades.trick]
    table = before_play(view)
    table.turn = tricks[0].leader
    played = [CARDS[name] for trick in tricks for name in trick.cards]
    return _best(table, played, list(distinct.values()), playouts, seed)


def _best(table: Table, played: list[int], moves: list[int], playouts: int, seed: int) -> int:
    guess = records(Guess(played + [0] * (52 - len(played)), len(played)))
    style, dice = records(style_for(table)), records(seeded(seed))

    def rate(candidates: int, rounds: int, ratings: Any) -> None:
        # The kernel writes its guesses into the tables, so each call needs new ones.
        rate_moves(records(table, length=ROWS), style, guess, dice, candidates, rounds, ratings)

    return best_move(moves, playouts, rate)
