"""Scores a finished hand, and says how the game then stands."""

from math import exp, sqrt

from cardtable.bots.portable import count, portable
from cardtable.bots.spades.table import NOBODY, Table, is_nil

# Breaks ties between sure wins, or sure losses, in favour of points.
LEAST_WORTH_OF_A_POINT = 0.00002


@portable
def score_hand(table: Table) -> None:
    """Updates the score and bags of each side's first seat."""
    for side in range(table.sides):
        points = contract = stake = taken = bags = 0
        for seat in range(side, table.seats, table.sides):
            if is_nil(table, seat):
                bonus = table.blind_nil_bonus if table.blind[seat] else table.nil_bonus
                points += -bonus if table.won[seat] else bonus
                if table.failed_nil_helps:
                    taken += table.won[seat]
                else:
                    bags += table.won[seat]
            else:
                contract += table.bids[seat]
                stake += 100 if table.blind[seat] else 10 * table.bids[seat]
                taken += table.won[seat]
        if taken < contract:
            points -= stake
        else:
            points += 200 if table.ten_for_200 and contract >= 10 else stake
            if table.boston and contract * table.seats == count(table.deck):
                table.boston_side = side
        bags += max(taken - contract, 0)
        table.scores[side] += points + bags
        table.bags[side] += bags
        while 0 < table.costly_bag <= table.bags[side]:
            table.scores[side] -= 10 * table.bag_limit
            table.bags[side] -= table.bag_limit


@portable
def hands_to_come(table: Table) -> float:
    """Roughly how long the game will go on, after scoring; 0 if it is over."""
    if table.boston_side != NOBODY:
        return 0.0
    top = bottom = table.scores[0]
    tied = False
    for side in range(1, table.sides):
        score = table.scores[side]
        tied = score == top or (tied and score < top)
        top, bottom = max(top, score), min(bottom, score)
    if bottom <= table.losing_score or (top >= table.target_score and not tied):
        return 0.0
    pace = 110 / table.sides if table.seats == 4 else 42.0
    return min(max((table.target_score - top) / pace + 0.6, 1.0), float(table.hands_left))


@portable
def outlook(table: Table, side: int) -> float:
    """The chance of ending the game above another side, averaged over them, after scoring."""
    if table.boston_side != NOBODY:
        return 1.0 if table.boston_side == side else 0.0
    hands = hands_to_come(table)
    spread = (45.0 if table.sides == 2 else 28.0) * sqrt(hands)
    own = prospects(table, side, hands)
    total = 0.0
    for rival in range(table.sides):
        if rival != side:
            lead = own - prospects(table, rival, hands)
            total += _logistic(lead / (spread + 0.1)) + LEAST_WORTH_OF_A_POINT * lead
    return total / (table.sides - 1)


@portable
def worth_of_a_point(table: Table, side: int) -> float:
    """How much one point adds to the outlook. Averaged over 100, since it jumps at the target."""
    score = table.scores[side]
    table.scores[side] = score + 50
    better = outlook(table, side)
    table.scores[side] = score - 50
    worse = outlook(table, side)
    table.scores[side] = score
    return (better - worse) / 100


@portable
def prospects(table: Table, side: int, hands: float) -> float:
    """The score, less the bag penalties that are likely to come before the end."""
    if hands == 0 or table.costly_bag == 0:
        return float(table.scores[side])
    coming = min(hands * 2 / table.sides, 7.0)
    excess = table.bags[side] + coming - table.costly_bag + 0.5
    spread = 0.6 + 0.3 * coming
    penalties = _logistic(excess / spread) + _logistic((excess - table.bag_limit) / spread)
    return table.scores[side] - 10 * table.bag_limit * penalties


@portable
def _logistic(odds: float) -> float:
    return 1 / (1 + exp(min(-odds, 50.0)))
