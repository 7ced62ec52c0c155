"""A hand's tricks played at random, without a state or events for each card."""

from random import Random

from cardtable.engine.cards import SPADES, CardBytes, parse_card
from cardtable.engine.spades.rules import in_full, sides
from cardtable.engine.spades.scoring import score_side
from cardtable.engine.spades.state import SpadesState
from cardtable.engine.spades.tricks import spades_lead_freely


def quick_playout(state: SpadesState, rng: Random) -> list[int] | None:
    """The points after the hand. None until a card lies in the trick, after any passing."""
    if not state.trick or state.turn is None:
        return None
    deck, board, seats, random = state.deck, state.read_board(), len(state.hands), rng.random
    suit_of, won = deck.suit_of, board.tricks_won[:]
    hands = [list(map(parse_card, deck.names_in(hand))) for hand in state.hands]
    seat, trick = state.turn, list(state.trick)
    may_lead_spades = state.broken or spades_lead_freely(state.rules)
    while hand := hands[seat]:
        if trick:
            led = suit_of[trick[0]]
            choices = [card for card in hand if suit_of[card] == led] or hand
        elif may_lead_spades:
            choices = hand
        else:
            choices = [card for card in hand if suit_of[card] != SPADES] or hand
        card = choices[int(random() * len(choices))]
        hand.remove(card)
        trick.append(card)
        may_lead_spades = may_lead_spades or suit_of[card] == SPADES
        seat = (seat + 1) % seats
        if len(trick) == seats:
            seat = (seat + deck.winning_position(CardBytes(trick))) % seats
            won[seat] += 1
            trick = []

    board.tricks_won[:] = won
    rules, scores = in_full(state.rules), [0] * seats
    for side in sides(rules, seats):
        score = score_side(rules, board, side).score
        for seat in side:
            scores[seat] = score
    return scores
