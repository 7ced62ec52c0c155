"""The moves that are worth a search, with `heuristic`'s choice first.

Playouts can miss a rare disaster, so plainly unsound moves are never tried. Moves that a partner
would object to get a handicap: the search plays one only if it is better by that many points.
"""

from cardtable.bots.portable import count, highest, lowest, members
from cardtable.bots.spades.bidding import (
    choose_bid,
    expected_tricks,
    nil_chance,
    nil_is_needless,
    numbered_bids,
    ordinary_bid,
    sure_tricks,
)
from cardtable.bots.spades.card_play import choose_card
from cardtable.bots.spades.nil_risk import choose_pass
from cardtable.bots.spades.nils import rival_nil_is_winning, standing_nils
from cardtable.bots.spades.standing import counts_for_contract, tricks_needed
from cardtable.bots.spades.style import style_for
from cardtable.bots.spades.table import (
    NIL,
    Table,
    beaters,
    distinct_cards,
    legal_bids,
    legal_cards,
    partner_of,
    rivals_of,
    suit_of,
)

# Each move, in order of preference, with the points that it must gain over the others.
Candidates = dict[int, float]

# For taking a trick that the partner has won.
OVERTAKES_PARTNER = 25.0
# For taking a trick from a rival's nil, when a later card may take it anyway.
SPARES_NIL = 6.0
# For giving up a trick while the contract is unmade. Playouts often rate that a few points above
# the natural card, as a way to avoid bags, or so close to it that sampling noise would choose.
WASTEFUL = 12.0


def bids_to_try(table: Table) -> Candidates:
    style = style_for(table)
    usual, tricks = choose_bid(table, style), expected_tricks(table, style)
    ordinary = ordinary_bid(table, style, tricks)
    least = min(max(round(tricks) - 2, sure_tricks(table, table.hands[table.turn])), ordinary)
    bids = [bid for bid in members(numbered_bids(table)) if least <= bid <= ordinary + 2]
    bids.sort(key=lambda bid: abs(bid - ordinary))
    may_bid_nil = table.nil_bonus and legal_bids(table) & NIL
    nil_is_sound = nil_chance(table, style, table.nil_pass) > 0
    if may_bid_nil and nil_is_sound and not nil_is_needless(table, ordinary, tricks):
        bids.append(0)
    return dict.fromkeys([usual, *bids], 0)


def passes_to_try(table: Table) -> Candidates:
    usual = choose_pass(table, style_for(table))
    return dict.fromkeys(_distinct(table, table.hands[table.turn], usual), 0)


def cards_to_try(table: Table) -> Candidates:
    cards, nils = legal_cards(table), standing_nils(table)
    winners = cards & beaters(table.best) if table.played else 0
    partner_is_winning = table.played and table.winner == partner_of(table, table.turn)
    is_last, for_winning = table.played == table.seats - 1, 0.0
    if nils >> table.turn & 1 or (is_last and rival_nil_is_winning(table, nils)):
        cards = cards & ~winners or cards
    elif partner_is_winning and nils >> table.winner & 1:
        cards = winners or cards
    elif partner_is_winning and (is_last or not _higher(table, table.best)):
        for_winning = OVERTAKES_PARTNER if counts_for_contract(table, table.winner) else 0
    elif rival_nil_is_winning(table, nils):
        for_winning = SPARES_NIL
    usual, wasteful = choose_card(table, style_for(table)), _wasteful_cards(table, cards, nils)
    return {
        card: for_winning * (winners >> card & 1) + WASTEFUL * (wasteful >> card & 1)
        for card in _distinct(table, cards, usual)
    }


def _wasteful_cards(table: Table, cards: int, nils: int) -> int:
    """The cards that throw a winner away, or duck a sure trick, while the contract needs tricks."""
    seat, need = table.turn, tricks_needed(table, table.turn)
    in_doubt = sure_tricks(table, table.hands[seat]) < need <= table.tricks_left
    plays_for_nil = nils & (rivals_of(table, seat) | 1 << seat)
    if not (table.played and in_doubt and counts_for_contract(table, seat)) or plays_for_nil:
        return 0
    winners = cards & beaters(table.best)
    losers = cards & ~winners
    wasteful = sum(1 << card for card in members(losers) if _is_worth_keeping(table, card, losers))
    partner = partner_of(table, seat)
    if winners and not (table.winner == partner and counts_for_contract(table, partner)):
        is_last = table.played == table.seats - 1
        if is_last or (winners & table.led and not _higher(table, highest(winners))):
            wasteful |= losers
    return wasteful


def _is_worth_keeping(table: Table, card: int, losers: int) -> bool:
    """Whether a card that loses this trick is likely to win a later one, and need not be thrown."""
    higher = _higher(table, card)
    if higher == 0 and not table.led >> card & 1:
        return True
    return higher <= 1 and higher < _higher(table, lowest(losers & suit_of(card)))


def _higher(table: Table, card: int) -> int:
    """How many higher cards of its suit the other seats still hold."""
    return count(table.unplayed & ~table.hands[table.turn] & suit_of(card) & beaters(card))


def _distinct(table: Table, cards: int, usual: int) -> list[int]:
    distinct = members(distinct_cards(table, cards))
    like_usual = max(card for card in distinct if card <= usual)
    return [usual, *(card for card in distinct if card != like_usual)]
