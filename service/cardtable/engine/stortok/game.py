"""Stortok as a `Game`."""

from types import MappingProxyType

from cardtable.engine.cards import NAMES, NO_CARDS, Card, names_in
from cardtable.engine.errors import Refusal
from cardtable.engine.game import Game, Step
from cardtable.engine.options import invalid_rules
from cardtable.engine.stortok import deals, turns
from cardtable.engine.stortok.playout import quick_playout
from cardtable.engine.stortok.rules import DECK, OPTIONS, PRESETS
from cardtable.engine.stortok.sampling import sample
from cardtable.engine.stortok.state import StortokState, decode, encode
from cardtable.engine.stortok.text import explain
from cardtable.v1.stortok_pb2 import StortokRules, StortokView
from cardtable.v1.view_pb2 import Legal, Move, Result, View


class Stortok(Game[StortokRules, StortokState]):
    name = "stortok"
    title = "Stortok"
    summary = "Beat the top card or pick it up. The last player holding cards is the fool."
    state_type = StortokState
    presets = PRESETS
    options = OPTIONS
    bots = MappingProxyType(
        {
            "heuristic": "Sheds its weakest cards, saves its trumps and counts cards at the end.",
            "search": "Guesses the hidden cards, and plays each choice out to the end of the deal.",
        }
    )
    short_game = MappingProxyType({"deals": 2})

    deal = staticmethod(deals.deal)
    explain = staticmethod(explain)
    encode = staticmethod(encode)
    decode = staticmethod(decode)
    sample = staticmethod(sample)
    quick_playout = staticmethod(quick_playout)

    def deck(self, seats: int, rules: StortokRules | None = None) -> tuple[Card, ...]:
        return DECK

    def resolve(self, asked: StortokRules, seats: int) -> StortokRules:
        rules = super().resolve(asked, seats)
        if rules.open_pile and rules.pick_up_ends_trick:
            raise invalid_rules(
                "openPile cannot be mixed with pickUpEndsTrick. Set one of them to false.",
                field="openPile",
                conflict="pickUpEndsTrick",
            )
        return rules

    def initial_state(self, rules: StortokRules, seats: int, first_dealer: int) -> StortokState:
        board = StortokView(losses=(0,) * seats).SerializeToString()
        return StortokState(rules, first_dealer, None, (NO_CARDS,) * seats, board)

    def list_moves(self, state: StortokState, seat: int, legal: Legal) -> None:
        legal.cards.extend(names_in(turns.playable(state, seat)))
        legal.pick_up = not state.leading

    def make_move(
        self, state: StortokState, seat: int, move: Move, card: Card | None
    ) -> Step[StortokState]:
        if card is not None:
            return turns.play(state, seat, card)
        if move.pick_up:
            return turns.pick_up(state, seat)
        choices = "lead a card" if state.leading else "play a card, or pick up"
        raise Refusal("WRONG_PHASE", f"There is no bidding in Stortok: {choices}.")

    def show_table(self, state: StortokState, view: View) -> None:
        table = view.stortok
        table.MergeFromString(state.board)
        table.trick.extend([NAMES[card] for card in state.trick])
        table.leading = state.leading
        table.played_to_trick.extend([s for s in range(len(state.hands)) if state.played >> s & 1])
        table.stock_count = len(state.stock)
        table.set_aside.extend(names_in(state.set_aside))
        table.stall_count = state.stall_count
        known_cards = table.known_cards
        for hand in state.hands:
            entry = known_cards.add()
            if known := hand & state.known:
                entry.cards.extend(names_in(known))

    def stopped(self, state: StortokState, result: Result) -> StortokState:
        return state._replace(turn=None, leading=False, result=result)
