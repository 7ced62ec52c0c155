"""The numbers in the rules of thumb, tuned by self-play for each kind of table."""

from dataclasses import dataclass

from cardtable.bots.spades.table import Table


@dataclass(frozen=True, slots=True)
class Style:
    # What each feature of a hand adds to the bid, in tricks.
    base: float = 0.0
    ace: float = 0.95
    king: float = 0.6
    queen: float = 0.25
    touching_honours: float = 0.15
    honour_in_long_suit: float = -0.15
    spade: float = 0.15
    long_spade: float = 0.65
    spade_ace: float = 0.9
    spade_king: float = 0.75
    spade_queen: float = 0.5
    spade_jack_or_ten: float = 0.2
    ruff: float = 0.35
    earlier_overbid: float = -0.1
    partner_nil: float = 0.3
    rival_nil: float = 0.2

    # What each feature adds to the risk of a nil, which succeeds with chance exp(-risk).
    risk_lowest: float = 0.8
    risk_second: float = 0.5
    risk_third: float = 0.25
    risk_spade_rank: float = 0.8
    risk_long_spade: float = 0.5
    risk_short_suit: float = -0.05
    risk_partner_overbid: float = -0.05
    risk_base: float = 0.1
    # Points given up by a nil, for each trick that could have been bid instead.
    nil_cost: float = 10.0

    # With at most this many tricks that nobody needs, it plays to set the others.
    spare_to_set: float = 1.5
    # With more than this many, it ducks while its top spades would still make the contract.
    spare_to_duck: float = 1.5
    # It leaves a trick to its partner's card if no more than this many unseen cards beat that.
    trusted_below: float = 1.5
    # With rivals still to play, it tries a high card that at most this many unseen cards beat.
    rises_below: float = 0.5
    rises_last_of_side: float = 3.5
    # Otherwise it covers with its cheapest winner, if more than this many beat even that.
    covers_above: float = 1.5
    # A card shields a nil that plays after it, if no more than this many unseen cards beat it.
    shields_below: float = 2.5
    # It stays under a card, for a rival's nil to overtake, if more than this many beat that.
    traps_above: float = 3.5

    # How much each feature recommends leading a suit.
    lead_master: float = 5.0
    lead_into_ruff: float = -6.0
    lead_for_ruff: float = 4.0
    lead_sequence: float = 2.0
    lead_from_second_best: float = -1.5
    lead_singleton: float = 2.0
    lead_length: float = 0.0
    lead_unseen: float = 0.0
    lead_spade: float = -2.0
    lead_spade_master: float = 3.0
    lead_spade_surplus: float = 1.0

    # How much each feature recommends throwing a suit's lowest card while it wants tricks.
    throw_master: float = -10.0
    throw_guard: float = -4.0
    throw_length: float = -0.5
    throw_rank: float = -0.1


PARTNERS = Style()
FOUR_ALONE = Style()
THREE_ALONE = Style(base=0.5)


def style_for(table: Table) -> Style:
    if table.sides == 2:
        return PARTNERS
    return FOUR_ALONE if table.seats == 4 else THREE_ALONE
