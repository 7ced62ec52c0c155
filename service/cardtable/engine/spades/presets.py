"""The named sets of rules."""

from cardtable.engine.options import Preset
from cardtable.v1 import spades_pb2 as pb
from cardtable.v1.spades_pb2 import SpadesBidding, SpadesRules

# The default of each house rule.
HOUSE_DEFAULTS = SpadesRules(
    deck=pb.SPADES_DECK_STANDARD,
    bidding=pb.SPADES_BIDDING_FREE,
    min_bid=0,
    ten_for_200=False,
    boston=False,
    nil_pass=0,
    blind_nil_pass=0,
    blind_nil_bonus=200,
    blind_deficit=101,
    bag_limit=10,
    must_break_spades=True,
    failed_nil_helps=False,
).SerializeToString()

_CLASSIC = SpadesRules(
    preset="classic",
    target_score=500,
    max_hands=100,
    partnerships=False,
    first_lead=pb.SPADES_FIRST_LEAD_TWO_OF_CLUBS,
    nil_bonus=0,
    blind_bid=pb.SPADES_BLIND_BID_SIX,
    bag_penalty=pb.SPADES_BAG_PENALTY_ELEVENTH,
).SerializeToString()

_PARTNERSHIP = SpadesRules(
    preset="partnership",
    target_score=500,
    max_hands=100,
    partnerships=True,
    first_lead=pb.SPADES_FIRST_LEAD_LEFT_OF_DEALER,
    nil_bonus=100,
    blind_bid=pb.SPADES_BLIND_BID_NIL,
    bag_penalty=pb.SPADES_BAG_PENALTY_TENTH,
).SerializeToString()


def _partnership_with(changes: SpadesRules, description: str) -> Preset:
    # Of a field that is serialized twice, the later value counts.
    values = _PARTNERSHIP + HOUSE_DEFAULTS + changes.SerializeToString()
    return Preset(changes.preset, description, (4,), values)


def _forced_bids(name: str, bidding: SpadesBidding.ValueType, description: str) -> Preset:
    changes = SpadesRules(
        preset=name, bidding=bidding, blind_bid=pb.SPADES_BLIND_BID_NONE, losing_score=-200
    )
    return _partnership_with(changes, description)


PRESETS = (
    Preset(
        "classic",
        "Everyone for themselves: the two of clubs leads, a trailing player may bid a blind six, "
        "and the eleventh bag costs.",
        (3, 4),
        _CLASSIC,
    ),
    Preset(
        "partnership",
        "Two sides of two, with nil and blind nil; the tenth bag costs.",
        (4,),
        _PARTNERSHIP,
    ),
    _partnership_with(
        SpadesRules(
            preset="jokers",
            deck=pb.SPADES_DECK_JOKERS_AND_DEUCES,
            min_bid=4,
            ten_for_200=True,
            boston=True,
            blind_nil_pass=2,
            blind_deficit=100,
        ),
        "Partners, with jokers and deuces as the top spades, a board of four, ten for 200, "
        "and two cards passed for a blind nil.",
    ),
    _forced_bids(
        "mirror", pb.SPADES_BIDDING_MIRROR, "Partners, each of whom must bid the spades they hold."
    ),
    _forced_bids(
        "whiz", pb.SPADES_BIDDING_WHIZ, "Partners, each of whom bids the spades they hold, or nil."
    ),
    _forced_bids(
        "suicide",
        pb.SPADES_BIDDING_SUICIDE,
        "Partners, of whom one must bid nil and the other at least four.",
    ),
)
