"""What the bids and the whole game's score mean for the seat to move."""

from cardtable.bots.portable import portable
from cardtable.bots.spades.table import NO_BID, Table, is_nil, partner_of, side_of

# A lead that a missed contract would not use up.
SAFE_LEAD = 100


@portable
def counts_for_contract(table: Table, seat: int) -> bool:
    """Whether the seat's tricks help its side's contract. A nil bidder's usually do not."""
    return not is_nil(table, seat) or table.failed_nil_helps != 0


@portable
def shortfall(table: Table, seat: int) -> int:
    """The seat's bid, less those of its tricks that count toward the contract."""
    return table.bids[seat] - table.won[seat] if counts_for_contract(table, seat) else 0


@portable
def tricks_needed(table: Table, seat: int) -> int:
    """How far the seat's side is from its contract; below zero once it has overtricks."""
    partner = partner_of(table, seat)
    return shortfall(table, seat) + (shortfall(table, partner) if partner != seat else 0)


@portable
def deficit(table: Table) -> int:
    """How far the best other side is ahead; below zero for the leader."""
    own = side_of(table, table.turn)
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
    return table.bags[side_of(table, table.turn)] / table.costly_bag if table.costly_bag else 0.0


@portable
def all_but_won(table: Table, bid: int) -> bool:
    """Whether making this bid would end the game with a safe lead, even if all make theirs."""
    own_side = side_of(table, table.turn)
    own = _score_if_made(table, own_side) + 10 * bid
    if own < table.target_score and table.hands_left:
        return False
    for side in range(table.sides):
        if side != own_side and _score_if_made(table, side) + SAFE_LEAD > own:
            return False
    return True


@portable
def _score_if_made(table: Table, side: int) -> int:
    """The side's score if its bids are made, less the mover's. A bid still to come counts as 3."""
    score = table.scores[side]
    for seat in range(side, table.seats, table.sides):
        if is_nil(table, seat):
            score += table.blind_nil_bonus if table.blind[seat] else table.nil_bonus
        elif seat != table.turn:
            score += 30 if table.bids[seat] == NO_BID else 10 * table.bids[seat]
    return score
