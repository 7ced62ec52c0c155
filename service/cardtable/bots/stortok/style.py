"""The numbers in the rules of thumb. The defaults are where tuning by self-play started."""

from dataclasses import dataclass

from cardtable.bots.portable import count, portable
from cardtable.bots.stortok.table import Table
from cardtable.bots.styles import load_styles


@dataclass(frozen=True, slots=True)
class Style:
    # What each feature adds to the worth of holding a card.
    worth_strength: float = 1.0
    worth_standing: float = 0.5
    worth_low_trump: float = 0.0
    worth_high_trump: float = 0.0
    worth_suit_length: float = 0.0

    # The merit of a card that the next player cannot beat, and what each situation adds to it.
    blocks_as_lead: float = 0.0
    blocks_as_reply: float = 0.0
    blocks_short_hand: float = 0.0
    blocks_with_one_loser: float = 0.5
    blocks_with_weak_card: float = 0.0
    blocks_per_own_card: float = 0.0
    # The merit of a card that costs the next player a strong one to beat.
    forces: float = 0.0
    # The worth of a card counts this much more on a lead.
    thrift_as_lead: float = 0.0

    # How much each feature recommends picking up.
    pick_up: float = -3.0
    pick_up_worth: float = 1.0
    pick_up_high_trump: float = 0.0
    pick_up_own_card: float = 0.0
    pick_up_own_plain_card: float = 0.0
    pick_up_own_high_trump: float = 0.0
    pick_up_next_card: float = 0.0
    pick_up_stock: float = 0.0
    pick_up_not_to_draw: float = 0.0
    pick_up_not_to_complete: float = 0.0
    pick_up_gives_lead: float = 0.0
    pick_up_blocks: float = 0.0
    pick_up_with_one_loser: float = 0.0


# Whether the stock lasts, and how many players hold cards.
STAGES = tuple(f"{phase} {holders}" for phase in ("drawing", "ending") for holders in (2, 3, 4, 5))
STYLES = load_styles(Style, __file__)


def style_names(table: Table) -> list[str]:
    """The style's name for each stage. Custom rules use the preset with the same pick-up rule."""
    preset = "traditional" if table.pick_up_ends_trick else "classic"
    return [f"{preset} {name}" for name in STAGES]


def styles_for(table: Table) -> list[Style]:
    return [STYLES[name] for name in style_names(table)]


@portable
def stage(table: Table) -> int:
    return 4 * (table.stock_size == 0) + count(table.holding) - 2
