"""The numbers in the rules of thumb. The defaults are where tuning by self-play started."""

from dataclasses import dataclass

from cardtable.bots.portable import count
from cardtable.bots.spades.table import FREE, SPADES, Table
from cardtable.bots.styles import load_styles


@dataclass(frozen=True, slots=True)
class Style:
    # What each feature of a hand adds to the bid, in tricks.
    base: float = 0.0
    ace: float = 0.95
    king: float = 0.6
    queen: float = 0.25
    jack_or_ten: float = 0.0
    touching_honours: float = 0.15
    honour_in_long_suit: float = -0.15
    spade: float = 0.15
    long_spade: float = 0.65
    spade_ace: float = 0.9
    spade_king: float = 0.75
    spade_queen: float = 0.5
    spade_jack_or_ten: float = 0.2
    ruff: float = 0.35
    side_void: float = 0.0
    partner_overbid: float = -0.1
    rival_overbid: float = -0.1
    earlier_bidder: float = 0.0
    near_bag_limit: float = 0.0
    urgency: float = 0.0
    partner_nil: float = 0.3
    rival_nil: float = 0.2

    # What each feature adds to the risk of a nil, which succeeds with chance exp(-risk).
    risk_lowest: float = 0.8
    risk_second: float = 0.5
    risk_third: float = 0.25
    risk_lowest_spade: float = 0.8
    risk_higher_spade: float = 0.8
    risk_spade: float = 0.0
    risk_long_spade: float = 0.5
    risk_short_suit: float = -0.05
    risk_partner_overbid: float = -0.05
    risk_rival_overbid: float = 0.0
    risk_partner_nil: float = 1.4
    risk_urgency: float = 0.0
    risk_base: float = 0.1
    # Points given up by a nil, for each trick that could have been bid instead.
    nil_cost: float = 10.0
    # Points saved by a nil, for each trick by which the rules would force it to overbid instead,
    overbid_cost: float = 25.0
    # and when it settles what the partner must bid.
    nil_binds_partner: float = 0.0
    # How many tricks short it may be, and still raise the contract to ten for 200 points.
    stretch_to_ten: float = 0.7

    # With at most this many tricks that nobody needs, it plays to set the others.
    spare_to_set: float = 1.5
    # What each feature of the position adds to that number.
    spare_near_bag_limit: float = 0.0
    spare_trick_left: float = 0.0
    spare_last_hand: float = 0.0
    spare_winner_in_need: float = 0.0
    spare_nil: float = 0.0
    # With more than this many, it ducks while the tricks it counts on would make the contract.
    spare_to_duck: float = 1.5
    counts_on_top_spade: float = 1.0
    counts_on_long_spade: float = 0.3
    counts_on_master: float = 0.0
    counts_on_partner: float = 0.0
    counts_on_trick_left: float = 0.0
    # It stops playing to trap a nil when its contract needs this share of the tricks left.
    need_to_stop_trapping: float = 0.7
    # It leaves a trick to its partner's card if no more than this many unseen cards beat that.
    trusted_below: float = 1.5
    # With one rival still to play, it tries a high card that at most this many unseen cards beat.
    rises_below: float = 2.0
    # Otherwise it covers with its cheapest winner, if more than this many beat even that.
    covers_above: float = 1.5
    covers_early: float = 1.5

    # How much each feature recommends leading a suit, to cover a nil
    cover_length: float = 0.25
    cover_spade: float = 0.0
    cover_void: float = 1.0
    cover_master: float = 0.0
    cover_master_unseen: float = 0.0
    cover_above: float = -0.5
    cover_exposed: float = -2.0
    # or to break one.
    trap_length: float = 0.0
    trap_spade: float = 0.0
    trap_above: float = 0.0
    trap_below: float = -0.5
    trap_lowest: float = 0.0
    trap_cover_void: float = 0.0
    trap_hopeless: float = -3.0
    trap_void: float = -4.0

    # How much each feature recommends leading a suit.
    lead_master: float = 5.0
    lead_into_ruff: float = -6.0
    lead_played_out: float = -4.0
    lead_master_unseen: float = 0.0
    lead_sure_trick: float = 0.0
    lead_for_ruff: float = 4.0
    lead_sequence: float = 2.0
    lead_from_second_best: float = -1.5
    lead_singleton: float = 2.0
    lead_length: float = 0.0
    lead_unseen: float = 0.0
    lead_rank: float = 0.0
    lead_spade: float = -2.0
    lead_spade_master: float = 3.0
    lead_spade_surplus: float = 1.0
    lead_spade_partner_bid: float = 0.0

    # How much each feature recommends throwing a suit's lowest card while it wants tricks.
    throw_master: float = -10.0
    throw_guard: float = -4.0
    throw_length: float = -0.5
    throw_rank: float = -0.1

    # While it ducks: how much each feature speaks against leading a suit's lowest card,
    low_lead_length: float = 0.02
    low_lead_spade: float = 0.0
    low_lead_ruffed: float = 0.0
    low_lead_top: float = 0.0
    # and for throwing away a suit's highest.
    shed_bottom: float = 2.0
    shed_length: float = -0.15
    # It wins a trick with its highest card if no more than this many could overtake its lowest.
    overtakers_above: float = 1.5


STYLES = load_styles(Style, __file__)


def style_name(table: Table) -> str:
    if table.sides == 2:
        if table.bidding != FREE:
            return ("mirror", "whiz", "suicide")[table.bidding - 1]
        return "partners with jokers" if count(table.deck & SPADES) > 13 else "partners"
    name = "four alone" if table.seats == 4 else "three alone"
    return f"{name} with nil" if table.nil_bonus else name


def style_for(table: Table) -> Style:
    return STYLES[style_name(table)]
