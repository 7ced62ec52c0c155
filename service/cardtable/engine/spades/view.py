"""What one seat, or the public, may see."""

from cardtable.engine.cards import NAMES, names_in
from cardtable.engine.seats import show_hands
from cardtable.engine.spades.bidding import highest_bid
from cardtable.engine.spades.state import BIDDING, PLAYING, SpadesState
from cardtable.engine.spades.tricks import playable
from cardtable.v1.view_pb2 import View


def show(state: SpadesState, seat: int | None, view: View) -> None:
    phase, turn = state.phase, state.turn
    view.dealer = state.dealer
    show_hands(state.hands, seat, view)

    table = view.spades
    table.MergeFromString(state.board)
    table.rules.CopyFrom(state.rules)
    table.phase = phase
    table.spades_broken = state.broken
    if phase == PLAYING and turn is not None:
        trick = table.trick
        trick.leader = (turn - len(state.trick)) % len(state.hands)
        trick.cards.extend([NAMES[card] for card in state.trick])

    legal = view.legal
    legal.SetInParent()
    if seat is None or seat != turn:
        return
    if phase == PLAYING:
        legal.cards.extend(names_in(playable(state, seat)))
    elif phase == BIDDING:
        legal.bids.extend(range(highest_bid(state, table, seat) + 1))
    else:
        legal.blind_offered = True
