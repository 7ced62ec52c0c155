"""A game of Stortok between two moves, and how it is stored."""

from typing import Any, NamedTuple

from cardtable.engine.cards import EMPTY_PILE, NO_CARDS, SUITS, CardBytes, CardSet, card_set
from cardtable.engine.seats import Hands, all_cards_of
from cardtable.engine.stortok.rules import DECK, SEAT_COUNTS
from cardtable.storage.v1 import stortok_pb2 as stored
from cardtable.v1.stortok_pb2 import StortokRules, StortokView
from cardtable.v1.view_pb2 import Result

_DECK_SET = card_set(DECK)


class StortokState(NamedTuple):
    rules: StortokRules
    dealer: int
    turn: int | None
    hands: Hands
    # The public facts that seldom change (trumps, who is out, losses, the last deal) as a
    # serialized StortokView, so that a move neither copies nor converts them.
    board: bytes
    high_suit: int = 0
    # One byte a card: the stock from its top, the trick from its bottom.
    stock: CardBytes = EMPTY_PILE
    trick: CardBytes = EMPTY_PILE
    # One bit for each seat that has played to the trick.
    played: int = 0
    leading: bool = False
    # Cards still in hands that everyone saw picked up.
    known: CardSet = NO_CARDS
    set_aside: CardSet = NO_CARDS
    stall_count: int = 0
    result: Result | None = None

    @property
    def deal_number(self) -> int:
        return self.read_board().deal_number

    @property
    def points(self) -> list[int]:
        return [-lost for lost in self.read_board().losses]

    def read_board(self) -> StortokView:
        """A copy of the board, free to change."""
        return StortokView.FromString(self.board)


def encode(state: StortokState) -> bytes:
    message = stored.StortokState()
    message.dealer = state.dealer
    message.hands.extend(state.hands)
    message.board = state.board
    message.high_suit = state.high_suit
    message.stock = state.stock
    message.trick = state.trick
    message.played = state.played
    message.leading = state.leading
    message.known = state.known
    message.set_aside = state.set_aside
    message.stall_count = state.stall_count
    if state.turn is not None:
        message.turn = state.turn
    if state.result is not None:
        message.result.CopyFrom(state.result)
    return message.SerializeToString()


def decode(rules: StortokRules, data: bytes) -> StortokState:
    # `Any`, so that stored numbers become cards without a call for each.
    message: Any = stored.StortokState.FromString(data)
    state = StortokState(
        rules,
        message.dealer,
        message.turn if message.HasField("turn") else None,
        tuple(message.hands[:]),
        message.board,
        message.high_suit,
        message.stock,
        message.trick,
        message.played,
        message.leading,
        message.known,
        message.set_aside,
        message.stall_count,
        message.result if message.HasField("result") else None,
    )
    if not _is_sound(state):
        raise ValueError("The stored state is not one that Stortok can reach.")
    return state


def _is_sound(state: StortokState) -> bool:
    seats, board, loose = len(state.hands), state.read_board(), state.stock + state.trick
    cards = all_cards_of(*state.hands, card_set(loose), state.set_aside)
    if not (
        seats in SEAT_COUNTS
        and seats == len(board.losses)
        and 0 <= state.dealer < seats
        and 0 <= state.high_suit < len(SUITS)
        and state.played >> seats == 0
        and len(set(loose)) == len(loose)
        and cards == (_DECK_SET if board.deal_number else 0)
    ):
        return False
    holders = [seat for seat, hand in enumerate(state.hands) if hand]
    return state.turn is None or (
        state.result is None
        and state.turn in holders
        and len(holders) > 1
        and (state.leading or bool(state.trick))
    )
