"""The start and end of a deal, and the end of the game."""

from collections.abc import Sequence

from cardtable.engine import events
from cardtable.engine.cards import NAMES, SUITS, Card, CardBytes, suit_of
from cardtable.engine.game import Step
from cardtable.engine.seats import deal_out
from cardtable.engine.stortok.rules import HAND_SIZE
from cardtable.engine.stortok.state import StortokState
from cardtable.engine.stortok.trumps import SAME_COLOUR
from cardtable.v1.event_pb2 import Event
from cardtable.v1.stortok_pb2 import StortokDealResult, StortokEvent, StortokTrumps, StortokView
from cardtable.v1.view_pb2 import END_REASON_LAST_DEAL, Result, View


def deal(state: StortokState, deck: Sequence[Card]) -> Step[StortokState]:
    seats, dealer, board = len(state.hands), state.dealer, state.read_board()
    hands = deal_out(deck[: seats * HAND_SIZE], dealer, seats)
    turned, *stock = deck[seats * HAND_SIZE :]
    high = suit_of(turned)
    trumps = StortokTrumps(
        turned_card=NAMES[turned], high=SUITS[high], low=SUITS[SAME_COLOUR[high]]
    )
    board.deal_number += 1
    board.trumps.CopyFrom(trumps)
    del board.out[:]
    state = StortokState(
        state.rules,
        dealer,
        turn=(dealer + 1) % seats,
        hands=hands,
        board=board.SerializeToString(),
        high_suit=high,
        stock=CardBytes(stock),
        trick=turned.to_bytes(),
    )
    happened = [
        events.dealt(dealer, board.deal_number, hands, len(stock)),
        Event(stortok=StortokEvent(trumps_turned=trumps)),
    ]
    return Step(state, happened, events.dealt_hands(0, hands))


def end_deal(state: StortokState, loser: int, happened: list[Event]) -> Step[StortokState]:
    board = state.read_board()
    board.losses[loser] += 1
    outcome = StortokDealResult(deal_number=board.deal_number, loser=loser, losses=board.losses)
    board.last_deal.CopyFrom(outcome)
    happened.append(Event(seat=loser, stortok=StortokEvent(deal_ended=outcome)))

    state = state._replace(turn=None, leading=False, board=board.SerializeToString())
    if board.deal_number < state.rules.deals:
        state = state._replace(dealer=(state.dealer + 1) % len(state.hands))
    else:
        result = final_result(board.losses[:])
        state = state._replace(result=result)
        happened.append(events.ended(result))
    return Step(state, happened, sheet_row=View(stortok=StortokView(score_sheet=[outcome])))


def final_result(losses: Sequence[int]) -> Result:
    result = Result(reason=END_REASON_LAST_DEAL, points=[-lost for lost in losses])
    fewest, most = min(losses), max(losses)
    if fewest < most:
        result.losers.extend(seat for seat, lost in enumerate(losses) if lost == most)
        if sum(losses) > 1:
            result.winners.extend(seat for seat, lost in enumerate(losses) if lost == fewest)
    return result
