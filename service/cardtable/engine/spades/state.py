"""A game of Spades between two moves, and how it is stored."""

from typing import Any, NamedTuple

from cardtable.engine.cards import EMPTY_PILE, CardBytes, card_set
from cardtable.engine.seats import Hands, all_cards_of
from cardtable.engine.spades.deck import SEAT_COUNTS, Deck, deck_for
from cardtable.engine.spades.rules import partner_of
from cardtable.storage.v1 import spades_pb2 as stored
from cardtable.v1 import spades_pb2 as pb
from cardtable.v1.spades_pb2 import SpadesPass, SpadesPhase, SpadesRules, SpadesView
from cardtable.v1.view_pb2 import Result

WAITING = pb.SPADES_PHASE_WAITING
BLIND = pb.SPADES_PHASE_BLIND
BIDDING = pb.SPADES_PHASE_BIDDING
PASSING = pb.SPADES_PHASE_PASSING
PLAYING = pb.SPADES_PHASE_PLAYING
OVER = pb.SPADES_PHASE_OVER


class SpadesState(NamedTuple):
    rules: SpadesRules
    deck: Deck
    phase: SpadesPhase.ValueType
    dealer: int
    turn: int | None
    hands: Hands
    # The public facts that seldom change (scores, bags, bids, finished tricks, the last hand) as
    # a serialized SpadesView, so that a card played neither copies nor converts them.
    board: bytes
    # The unfinished trick, one byte a card.
    trick: CardBytes = EMPTY_PILE
    broken: bool = False
    # The cards that partners have passed in this hand, in order. The board says whose they were.
    passed: CardBytes = EMPTY_PILE
    # The hands to come, while the blind offer is open.
    face_down: Hands = ()
    result: Result | None = None

    @property
    def deal_number(self) -> int:
        return self.read_board().hand_number

    @property
    def points(self) -> list[int]:
        return self.read_board().scores[:]

    def read_board(self) -> SpadesView:
        """A copy of the board, free to change."""
        return SpadesView.FromString(self.board)


def pass_under_way(board: SpadesView) -> SpadesPass | None:
    if not board.HasField("passing"):
        return None
    return next((each for each in board.passing.passes if each.given < each.count), None)


def encode(state: SpadesState) -> bytes:
    message = stored.SpadesState()
    message.phase = state.phase
    message.dealer = state.dealer
    message.hands.extend(state.hands)
    message.board = state.board
    message.trick = state.trick
    message.broken = state.broken
    if state.turn is not None:
        message.turn = state.turn
    if state.passed:
        message.passed = state.passed
    if state.face_down:
        message.face_down.extend(state.face_down)
    if state.result is not None:
        message.result.CopyFrom(state.result)
    return message.SerializeToString()


def decode(rules: SpadesRules, data: bytes) -> SpadesState:
    # `Any`, so that stored numbers become cards without a call for each.
    message: Any = stored.SpadesState.FromString(data)
    hands = tuple(message.hands[:])
    if len(hands) not in SEAT_COUNTS:
        raise ValueError("The stored state has too few or too many hands.")
    state = SpadesState(
        rules,
        deck_for(rules, len(hands)),
        message.phase,
        message.dealer,
        message.turn if message.HasField("turn") else None,
        hands,
        message.board,
        message.trick,
        message.broken,
        message.passed,
        tuple(message.face_down[:]),
        message.result if message.HasField("result") else None,
    )
    board = state.read_board()
    if not (
        _is_seated(state, board) and _has_its_cards(state, board) and _has_its_passes(state, board)
    ):
        raise ValueError("The stored state is not one that Spades can reach.")
    return state


def _is_seated(state: SpadesState, board: SpadesView) -> bool:
    seats = len(state.hands)
    return (
        (seats == 4 or not state.rules.partnerships)
        and seats == len(board.scores) == len(board.bags)
        and seats == len(board.bids) == len(board.tricks_won)
        and len(state.face_down) == (seats if state.phase == BLIND else 0)
        and 0 <= state.dealer < seats
        and WAITING <= state.phase <= PASSING
        and (state.result is not None) == (state.phase == OVER)
        and state.turn in ((None,) if state.phase in (WAITING, OVER) else range(seats))
    )


def _has_its_cards(state: SpadesState, board: SpadesView) -> bool:
    seats = len(state.hands)
    cards = all_cards_of(*state.hands, *state.face_down, *(1 << card for card in state.trick))
    if cards & ~state.deck.whole or len(state.trick) >= seats:
        return False
    if state.turn is None:
        return True
    return cards.bit_count() + seats * len(board.tricks) == len(state.deck.cards)


def _has_its_passes(state: SpadesState, board: SpadesView) -> bool:
    if not board.HasField("passing"):
        return state.phase != PASSING and not state.passed
    passes, due = board.passing.passes, pass_under_way(board)
    return (
        state.rules.partnerships
        and all(each.receiver == partner_of(each.giver) for each in passes)
        and sum(each.given for each in passes) == len(state.passed)
        and not card_set(state.passed) & ~state.deck.whole
        and (state.phase != PASSING or (due is not None and due.giver == state.turn))
    )
