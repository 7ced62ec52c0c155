"""A deal played out at random, without a state or events for each move."""

from random import Random

from cardtable.engine.cards import Card
from cardtable.engine.stortok.rules import HAND_SIZE
from cardtable.engine.stortok.state import StortokState
from cardtable.engine.stortok.trumps import cards_that_beat
from cardtable.engine.stortok.turns import STALL_LIMIT


def quick_playout(state: StortokState, rng: Random) -> list[int] | None:
    """The points after the deal. It repeats the rules of `turns` on local variables, for speed."""
    if state.turn is None:
        return None
    rules, seats, random = state.rules, len(state.hands), rng.random
    follows_suit, draws_always = rules.plain_follows_suit, not rules.draw_only_below_five
    pick_up_ends_trick, open_pile = rules.pick_up_ends_trick, rules.open_pile
    hands, stock = list(state.hands), list(state.stock[::-1])
    trick = [Card(card) for card in state.trick]
    seat, played, leading, stall_count = state.turn, state.played, state.leading, state.stall_count
    holders = sum(1 << holder for holder, hand in enumerate(hands) if hand)
    while holders.bit_count() > 1:
        hand = choices = hands[seat]
        if not leading:
            choices &= cards_that_beat(trick[-1], state.high_suit, follows_suit)
        for _ in range(int(random() * (choices.bit_count() + (not leading)))):
            choices &= choices - 1
        stall_count += 1
        if choices:
            card = Card((choices & -choices).bit_length() - 1)
            hand ^= 1 << card
            trick.append(card)
            played |= 1 << seat
            if stock and (draws_always or hand.bit_count() < HAND_SIZE):
                hand, stall_count = hand | 1 << stock.pop(), 0
            elif not hand:
                holders, stall_count = holders ^ 1 << seat, 0
            leading = played & holders == holders
        else:
            card = trick.pop()
            if stall_count > STALL_LIMIT:
                stall_count = 0
            else:
                hand |= 1 << card
            leading = not trick or pick_up_ends_trick
        hands[seat] = hand
        if leading:
            played = 0
            if trick and not open_pile:
                trick, stall_count = [], 0
        if not (leading and choices):
            seat = (seat + 1) % seats
        while not hands[seat]:
            seat = (seat + 1) % seats
    return [-lost - (holders >> seat & 1) for seat, lost in enumerate(state.read_board().losses)]
