"""Whole states that fit one seat's view."""

from collections.abc import Iterator
from random import Random

from cardtable.engine.cards import SUITS, CardBytes, card_set, cards_in, parse_card, parse_set
from cardtable.engine.seats import all_cards_of
from cardtable.engine.stortok.rules import DECK
from cardtable.engine.stortok.state import StortokState
from cardtable.v1.stortok_pb2 import StortokRules, StortokView
from cardtable.v1.view_pb2 import View


def sample(rules: StortokRules, view: View, rng: Random) -> Iterator[StortokState]:
    """Deals the unseen cards evenly. A pick-up is always allowed, so it rules out no card."""
    table = view.stortok
    held = [parse_set(known.cards) for known in table.known_cards]
    board = StortokView(
        deal_number=table.deal_number,
        trumps=table.trumps,
        out=table.out,
        losses=table.losses,
        last_deal=table.last_deal if table.HasField("last_deal") else None,
    )
    public = StortokState(
        rules,
        view.dealer,
        view.turn,
        hands=(),
        board=board.SerializeToString(),
        high_suit=SUITS.index(table.trumps.high),
        trick=CardBytes(map(parse_card, table.trick)),
        played=sum(1 << seat for seat in table.played_to_trick),
        leading=table.leading,
        known=all_cards_of(*held),
        set_aside=parse_set(table.set_aside),
        stall_count=table.stall_count,
    )
    held[view.seat] = parse_set(view.hand)
    seen = all_cards_of(*held, card_set(public.trick), public.set_aside)
    unseen = cards_in(card_set(DECK) & ~seen)
    while True:
        stock, hands = rng.sample(unseen, len(unseen)), []
        for player, cards in zip(view.players, held, strict=True):
            missing = player.card_count - cards.bit_count()
            hands.append(cards | card_set(stock[:missing]))
            del stock[:missing]
        yield public._replace(hands=tuple(hands), stock=CardBytes(stock))
