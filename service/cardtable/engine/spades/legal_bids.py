"""Which bids are open to a seat, and why another is not."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from cardtable.engine.cards import SPADES
from cardtable.engine.errors import Refusal
from cardtable.engine.spades.rules import BIDDING_WORDS, partner_of
from cardtable.engine.spades.state import SpadesState
from cardtable.engine.wording import counted
from cardtable.v1 import spades_pb2 as pb
from cardtable.v1.spades_pb2 import SpadesRules, SpadesView

SUICIDE_MINIMUM = 4


class _Bidder(NamedTuple):
    rules: SpadesRules
    spades: int
    # The partner's bid; None without a partner, and until the partner has bid.
    partners_bid: int | None
    # The tricks that the side can still bid.
    highest: int


class _Bidding(NamedTuple):
    legal: Callable[[_Bidder], Sequence[int]]
    # Given a refused bid, says what to bid instead.
    advice: Callable[[_Bidder, int], str]


def legal_bids(state: SpadesState, board: SpadesView, seat: int) -> Sequence[int]:
    """The bids allowed, lowest first. There is always at least one."""
    return _BIDDINGS.get(state.rules.bidding, _FREE).legal(_bidder(state, board, seat))


def refused_bid(state: SpadesState, board: SpadesView, seat: int, tricks: int) -> Refusal:
    bidding, bidder = _BIDDINGS.get(state.rules.bidding, _FREE), _bidder(state, board, seat)
    legal = list(bidding.legal(bidder))
    facts: dict[str, object] = {"min": legal[0], "max": legal[-1], "choices": legal}
    if bidding is not _FREE:
        facts |= {"bidding": pb.SpadesBidding.Name(state.rules.bidding), "spades": bidder.spades}
    if state.rules.min_bid:
        facts["minBid"] = state.rules.min_bid
    if bidder.partners_bid is not None:
        facts["partnersBid"] = bidder.partners_bid
    return Refusal("BID_OUT_OF_RANGE", bidding.advice(bidder, tricks), **facts)


def _bidder(state: SpadesState, board: SpadesView, seat: int) -> _Bidder:
    rules, hand, partners_bid = state.rules, state.hands[seat], None
    # A partner's blind bid is already on the board, wherever the partner sits.
    if rules.partnerships and (theirs := board.bids[partner_of(seat)]).HasField("tricks"):
        partners_bid = theirs.tricks
    spades = (hand & state.deck.suits[SPADES]).bit_count()
    return _Bidder(rules, spades, partners_bid, hand.bit_count() - (partners_bid or 0))


def _free(bidder: _Bidder) -> Sequence[int]:
    rules, _, partners_bid, highest = bidder
    if not rules.min_bid:
        return range(highest + 1)
    if not rules.partnerships:
        return [0] * bool(rules.nil_bonus) + [*range(rules.min_bid, highest + 1)]
    lowest = 0 if partners_bid is None else max(rules.min_bid - partners_bid, 0)
    return range(lowest, highest + 1)


def _free_advice(bidder: _Bidder, tricks: int) -> str:
    legal, least = _free(bidder), bidder.rules.min_bid
    has_gap = len(legal) <= legal[-1] - legal[0]
    choices = f"nil, or from {legal[1]}" if has_gap else f"from {legal[0]}"
    why = ""
    if 0 <= tricks < least:
        whose = "with your partner's, your bid" if bidder.rules.partnerships else "a bid"
        why = f": {whose} must reach the board of {least}"
    elif bidder.partners_bid:
        why = ": with your partner's, your bid may not exceed 13"
    return f"Bid {choices} to {bidder.highest}, not {tricks}{why}."


def _mirror(bidder: _Bidder) -> Sequence[int]:
    return [min(bidder.spades, bidder.highest)]


def _whiz(bidder: _Bidder) -> Sequence[int]:
    return sorted({0, *_mirror(bidder)})


def _spades_advice(bidder: _Bidder, tricks: int) -> str:
    word, [due] = BIDDING_WORDS[bidder.rules.bidding], _mirror(bidder)
    if not bidder.spades:
        return f"In {word} you bid your spades, and you have none: bid 0."
    cut = f", cut to {due} so that your side stays within 13" if due < bidder.spades else ""
    nil = ", or nil" if word == "whiz" and due else ""
    return f"In {word} you bid your {counted(bidder.spades, 'spade')}{cut}{nil}."


def _suicide(bidder: _Bidder) -> Sequence[int]:
    nil = [] if bidder.partners_bid == 0 else [0]
    return nil if bidder.partners_bid else [*nil, *range(SUICIDE_MINIMUM, bidder.highest + 1)]


def _suicide_advice(bidder: _Bidder, tricks: int) -> str:
    numbers = f"from {SUICIDE_MINIMUM} to {bidder.highest}"
    if bidder.partners_bid is None:
        return f"In suicide you bid nil, or {numbers}; your partner must then bid the other."
    if bidder.partners_bid:
        return f"In suicide one partner bids nil, and yours bid {bidder.partners_bid}: bid 0."
    return f"In suicide only one partner bids nil, and yours has: bid {numbers}."


_FREE = _Bidding(_free, _free_advice)
_BIDDINGS = {
    pb.SPADES_BIDDING_MIRROR: _Bidding(_mirror, _spades_advice),
    pb.SPADES_BIDDING_WHIZ: _Bidding(_whiz, _spades_advice),
    pb.SPADES_BIDDING_SUICIDE: _Bidding(_suicide, _suicide_advice),
}
