"""Spades as a `Game`."""

from types import MappingProxyType

from cardtable.engine.cards import EMPTY_PILE, NAMES, NO_CARDS, Card
from cardtable.engine.errors import Refusal
from cardtable.engine.game import Game, Step
from cardtable.engine.spades import bidding, ending, passing, tricks
from cardtable.engine.spades.deck import deck_for
from cardtable.engine.spades.legal_bids import legal_bids
from cardtable.engine.spades.options import OPTIONS
from cardtable.engine.spades.playout import quick_playout
from cardtable.engine.spades.presets import PRESETS
from cardtable.engine.spades.rules import in_full, resolve_house_rules
from cardtable.engine.spades.sampling import sample
from cardtable.engine.spades.state import (
    BIDDING,
    BLIND,
    OVER,
    PASSING,
    PLAYING,
    WAITING,
    SpadesState,
    decode,
    encode,
)
from cardtable.engine.spades.text import explain
from cardtable.v1 import spades_pb2 as pb
from cardtable.v1.spades_pb2 import SpadesRules, SpadesView
from cardtable.v1.view_pb2 import Legal, Move, Result, View

_WANTED_MOVE = {
    BLIND: "You are offered a blind bid: answer with blind, true or false.",
    BIDDING: "It is time to bid: give a number of tricks.",
    PASSING: "It is time to pass: play a card from your hand, and your partner gets it.",
    PLAYING: "The bidding is over: play a card from your hand.",
}


class Spades(Game[SpadesRules, SpadesState]):
    name = "spades"
    title = "Spades"
    summary = "Bid the tricks that you will take, then take them. Spades are trumps."
    state_type = SpadesState
    presets = PRESETS
    options = OPTIONS
    bots = MappingProxyType(
        {
            "heuristic": "Counts its tricks, plays for its contract, avoids bags and covers a nil.",
            "search": "Guesses the hidden hands from the bids and play, and plays each choice out.",
        }
    )
    short_game = MappingProxyType({"max_hands": 3})

    deal = staticmethod(bidding.deal)
    forfeit_result = staticmethod(ending.forfeit_result)
    explain = staticmethod(explain)
    encode = staticmethod(encode)
    decode = staticmethod(decode)
    sample = staticmethod(sample)
    quick_playout = staticmethod(quick_playout)

    def deck(self, seats: int, rules: SpadesRules | None = None) -> tuple[Card, ...]:
        return deck_for(rules or SpadesRules(), seats).cards

    def default_rules(self) -> SpadesRules:
        return in_full(super().default_rules())

    def resolve(self, asked: SpadesRules, seats: int) -> SpadesRules:
        return resolve_house_rules(super().resolve(asked, seats), seats)

    def initial_state(self, rules: SpadesRules, seats: int, first_dealer: int) -> SpadesState:
        deck, zeros = deck_for(rules, seats), (0,) * seats
        board = SpadesView(scores=rules.start.scores or zeros, bags=rules.start.bags or zeros)
        if rules.deck > pb.SPADES_DECK_STANDARD:
            board.trumps.extend(NAMES[card] for card in deck.trumps)
        bidding.clear_hand(board, seats)
        hands = (NO_CARDS,) * seats
        return SpadesState(
            rules, deck, WAITING, first_dealer, None, hands, board.SerializeToString()
        )

    def list_moves(self, state: SpadesState, seat: int, legal: Legal) -> None:
        if state.phase == PLAYING:
            legal.cards.extend(state.deck.names_in(tricks.playable(state, seat)))
        elif state.phase == BIDDING:
            legal.bids.extend(legal_bids(state, state.read_board(), seat))
        elif state.phase == PASSING:
            legal.cards.extend(state.deck.names_in(state.hands[seat]))
        else:
            legal.blind_offered = True

    def make_move(
        self, state: SpadesState, seat: int, move: Move, card: Card | None
    ) -> Step[SpadesState]:
        if card is not None and state.phase == PLAYING:
            return tricks.play(state, seat, card)
        if move.HasField("tricks") and state.phase == BIDDING:
            return bidding.bid(state, seat, move.tricks)
        if move.HasField("blind") and state.phase == BLIND:
            return bidding.answer_blind(state, seat, move.blind)
        if card is not None and state.phase == PASSING:
            return passing.give(state, seat, card)
        preface = "Nothing is picked up in Spades. " if move.pick_up else ""
        phase = pb.SpadesPhase.Name(state.phase)
        raise Refusal("WRONG_PHASE", preface + _WANTED_MOVE[state.phase], phase=phase)

    def show_table(self, state: SpadesState, view: View) -> None:
        table = view.spades
        table.MergeFromString(state.board)
        table.phase = state.phase
        table.spades_broken = state.broken
        if state.phase == PLAYING and state.turn is not None:
            trick = table.trick
            trick.leader = (state.turn - len(state.trick)) % len(state.hands)
            trick.cards.extend([NAMES[card] for card in state.trick])

    def show_private(self, state: SpadesState, seat: int, view: View) -> None:
        view.hand.extend(state.deck.names_in(state.hands[seat]))
        if state.passed:
            passing.show_passed(state, seat, view.spades)
        if seat == state.turn:
            self.list_moves(state, seat, view.legal)

    def stopped(self, state: SpadesState, result: Result) -> SpadesState:
        return state._replace(phase=OVER, turn=None, trick=EMPTY_PILE, face_down=(), result=result)
