"""Deals of Stortok between two sets of styles."""

from dataclasses import fields

from cardtable.bots.compiler import kernel
from cardtable.bots.dice import Dice, any_of
from cardtable.bots.portable import lowest
from cardtable.bots.stortok.card_play import choose_move
from cardtable.bots.stortok.kernel import guess_cards
from cardtable.bots.stortok.reading import as_it_stands
from cardtable.bots.stortok.style import STAGES, Style, stage, style_names
from cardtable.bots.stortok.table import DECK, HIGH_TRUMP, Table, is_over, make_move
from cardtable.engine.match import Match
from cardtable.v1.stortok_pb2 import StortokRules

STEPS = [0.1 if field.name.startswith("worth") else 0.25 for field in fields(Style)]
_STAGE_COUNT = len(STAGES)


def lessons() -> list[tuple[list[str], list[Table]]]:
    """Each list of styles that are tuned together, with the tables that they play at."""
    found = []
    for preset in ("classic", "traditional"):
        rules = StortokRules(preset=preset)
        tables = [as_it_stands(Match("stortok", rules, seats=n).view(0)) for n in (2, 3, 4, 5)]
        found.append((style_names(tables[0]), tables))
    return found


@kernel
def duel(tables: list[Table], styles: list[Style], dices: list[Dice], sets: int) -> float:
    """The edge of the first half of the styles, from -1 to 1. Row 1 of `tables` is worked on."""
    table, dice = tables[1], dices[0]
    edge = 0
    for _ in range(sets):
        luck = dice.state
        for swap in range(2):
            tables[1] = tables[0]
            dice.state = luck
            table.hands[0] = 0
            table.pile[0] = any_of(dice, DECK & -1 << HIGH_TRUMP)
            table.unplayed = DECK & ~(1 << table.pile[0])
            guess_cards(table, dice, 0.0)
            while not is_over(table):
                first = _STAGE_COUNT * ((table.turn + swap) & 1)
                make_move(table, choose_move(table, styles[first + stage(table)]))
            edge += 1 if (lowest(table.holding) + swap) & 1 else -1
    return edge / (2 * sets)
