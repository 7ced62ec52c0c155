"""What the whole game's score means for the seat to move."""

from cardtable.bots.portable import portable
from cardtable.bots.spades.table import Table


@portable
def deficit(table: Table) -> int:
    """How far the best other side is ahead; below zero for the leader."""
    own = table.turn % table.sides
    best = table.scores[1 if own == 0 else 0]
    for side in range(table.sides):
        if side != own:
            best = max(best, table.scores[side])
    return best - table.scores[own]


@portable
def may_be_last_hand(table: Table, margin: int) -> bool:
    """Whether the game ends if some side scores this much."""
    for side in range(table.sides):
        if table.scores[side] + margin >= table.target_score:
            return True
    return table.hands_left == 0


@portable
def urgency(table: Table) -> float:
    """From -1, for a safe lead near the end, to 1, for a deficit that calls for a gamble."""
    behind = max(min(deficit(table) / 100, 1.0), -1.0)
    return behind if may_be_last_hand(table, 90) else behind / 4


@portable
def bag_pressure(table: Table) -> float:
    """From 0, with no bags, to nearly 1, when the next one costs."""
    return table.bags[table.turn % table.sides] / table.bag_limit if table.bag_limit else 0.0
