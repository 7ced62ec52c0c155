"""The presets, the options and the deck."""

from cardtable.engine.cards import RANKS, STANDARD_DECK, Card, rank_of
from cardtable.engine.options import Option, Preset
from cardtable.v1.stortok_pb2 import StortokRules

SEAT_COUNTS = (2, 3, 4, 5)
HAND_SIZE = 5
DECK: tuple[Card, ...] = tuple(card for card in STANDARD_DECK if rank_of(card) >= RANKS.index("6"))

PRESETS = (
    Preset(
        "classic",
        "Plain suits compare by rank alone, a pick-up uncovers the card below, "
        "and every play draws.",
        SEAT_COUNTS,
        StortokRules(
            preset="classic",
            deals=1,
            plain_follows_suit=False,
            pick_up_ends_trick=False,
            draw_only_below_five=False,
            open_pile=False,
        ).SerializeToString(),
    ),
    Preset(
        "traditional",
        "A plain card needs its own suit or a trump, a pick-up ends the trick, "
        "and hands are drawn up to five.",
        SEAT_COUNTS,
        StortokRules(
            preset="traditional",
            deals=1,
            plain_follows_suit=True,
            pick_up_ends_trick=True,
            draw_only_below_five=True,
            open_pile=False,
        ).SerializeToString(),
    ),
)

OPTIONS = (
    Option("deals", "Deals", "How many deals are played.", (1, 100)),
    Option(
        "plainFollowsSuit",
        "Plain cards follow suit",
        "A plain card is beaten only by its own suit or a trump.",
    ),
    Option(
        "pickUpEndsTrick",
        "A pick-up ends the trick",
        "The rest of the trick is set aside, and the next player leads.",
    ),
    Option(
        "drawOnlyBelowFive",
        "Draw only below five",
        "You draw after playing only if you hold fewer than five cards.",
    ),
    Option("openPile", "Open pile", "Completed tricks stay on the table, and can be picked up."),
)
