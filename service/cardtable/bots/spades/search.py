"""The `search` bot for Spades."""

from typing import Any

import numpy as np

from cardtable.bots.compiler import records
from cardtable.bots.dice import seeded
from cardtable.bots.racing import Lap, best_move
from cardtable.bots.spades.candidates import Candidates, bids_to_try, cards_to_try, passes_to_try
from cardtable.bots.spades.endgame import SOLVED_TRICKS, Solver
from cardtable.bots.spades.kernel import DECLINE_BLIND, ROWS, TAKE_BLIND, play_out
from cardtable.bots.spades.policy import WEIGHTS_PATH
from cardtable.bots.spades.reading import as_it_stands, before_play, numbering
from cardtable.bots.spades.sampling import Guess
from cardtable.bots.spades.standing import tricks_needed
from cardtable.bots.spades.style import style_for
from cardtable.bots.spades.table import Table
from cardtable.engine.match import Match
from cardtable.v1.spades_pb2 import SPADES_PHASE_PASSING
from cardtable.v1.view_pb2 import Move, View

PLAYOUTS = 13_000
# The handicap of a move that needlessly loses a nil in some guess. It is small while a contract is
# unmade, since the outcomes already count the nil, and a larger one gives up contracts.
NIL_RISK, NIL_RISK_WITH_CONTRACT_MADE = 2, 8
WEIGHTS = np.load(WEIGHTS_PATH)


def choose(view: View, seed: int, playouts: int = PLAYOUTS) -> Move:
    table, guess = before_play(view), Guess()
    if view.legal.blind_offered:
        answer = _best(table, guess, {DECLINE_BLIND: 0, TAKE_BLIND: 0}, playouts, seed)
        return Move(blind=answer == TAKE_BLIND)
    if view.legal.bids:
        return Move(tricks=_best(table, guess, bids_to_try(table), playouts, seed))
    deck = numbering(view)
    guess.with_partner = deck.card_set(view.spades.passing.cards_given) & ~table.hands[view.seat]
    risk = NIL_RISK
    if view.spades.phase == SPADES_PHASE_PASSING:
        cards = passes_to_try(table)
    else:
        present = as_it_stands(view)
        cards = cards_to_try(present)
        if tricks_needed(present, view.seat) <= 0:
            risk = NIL_RISK_WITH_CONTRACT_MADE
        tricks = [*view.spades.tricks, view.spades.trick]
        played = [deck.numbers[name] for trick in tricks for name in trick.cards]
        guess.played[: len(played)], guess.played_count = played, len(played)
        table.turn = tricks[0].leader
        if len(view.hand) == SOLVED_TRICKS:
            # Solving so many tricks takes longer than playing them.
            playouts //= 3
    return Move(card=deck.names[_best(table, guess, cards, playouts, seed, risk)])


def warm_up() -> None:
    choose(Match("spades").view(0), 0, playouts=0)


def _best(
    table: Table, guess: Guess, moves: Candidates, playouts: int, seed: int, risk: int = NIL_RISK
) -> int:
    tables, styles = records(table, length=ROWS), records(style_for(table))
    state = records(guess), records(Solver()), records(seeded(seed))

    def run(running: Any, guesses: int) -> Lap:
        shape = guesses, len(running)
        outcomes, lost_nils = np.empty(shape), np.empty(shape, bool)
        point = play_out(tables, styles, WEIGHTS, *state, running, outcomes, lost_nils)
        return Lap(outcomes, lost_nils, point)

    return best_move(moves, playouts, run, risk)
