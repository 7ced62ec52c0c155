"""From a request's preset and overrides to the rules of a game."""

from cardtable.engine.options import invalid_rules
from cardtable.engine.spades.presets import HOUSE_DEFAULTS
from cardtable.engine.wording import listed
from cardtable.v1 import spades_pb2 as pb
from cardtable.v1.spades_pb2 import SpadesRules

BIDDING_WORDS = {
    pb.SPADES_BIDDING_MIRROR: "mirror",
    pb.SPADES_BIDDING_WHIZ: "whiz",
    pb.SPADES_BIDDING_SUICIDE: "suicide",
}

_PLAIN_PRESETS = ("classic", "partnership")
_HOUSE_DEFAULTS = SpadesRules.FromString(HOUSE_DEFAULTS).ListFields()
_NIL = "give a nilBonus above 0"
_PARTNERS = "set partnerships to true"


def resolve_house_rules(asked: SpadesRules, seats: int) -> SpadesRules:
    """Checks that the options go together, and sets every house rule.

    A plain game of `classic` or `partnership` sets none of them, which keeps its views small.
    """
    rules = in_full(asked)
    _check_partners(rules, seats)
    _check_nil(rules)
    _check_bidding(rules, seats)
    _resolve_start(rules, seats)
    is_usual = all(getattr(rules, field.name) == value for field, value in _HOUSE_DEFAULTS)
    if is_usual and rules.preset in _PLAIN_PRESETS and not rules.HasField("start"):
        for field, _ in _HOUSE_DEFAULTS:
            rules.ClearField(field.name)  # type: ignore[arg-type]  # The stubs want a literal.
    return rules


def in_full(rules: SpadesRules) -> SpadesRules:
    """A copy, in which each house rule that was left out has its default."""
    return SpadesRules.FromString(HOUSE_DEFAULTS + rules.SerializeToString())


def sides(rules: SpadesRules, seats: int) -> list[tuple[int, ...]]:
    """The groups of seats that share a score."""
    return [(0, 2), (1, 3)] if rules.partnerships else [(seat,) for seat in range(seats)]


def partner_of(seat: int) -> int:
    return (seat + 2) % 4


def costly_bag(rules: SpadesRules) -> int | None:
    """The count of bags that brings a penalty, under rules in full."""
    if rules.bag_penalty == pb.SPADES_BAG_PENALTY_NONE:
        return None
    return rules.bag_limit + (rules.bag_penalty == pb.SPADES_BAG_PENALTY_ELEVENTH)


def _check_partners(rules: SpadesRules, seats: int) -> None:
    if rules.partnerships and seats != 4:
        raise invalid_rules(
            f"With partnerships, Spades needs 4 seats, not {seats}. "
            "Add a seat, or set partnerships to false.",
            field="seats",
            min=4,
            max=4,
        )


def _check_nil(rules: SpadesRules) -> None:
    if rules.blind_bid == pb.SPADES_BLIND_BID_NIL and rules.nil_bonus == 0:
        raise invalid_rules(
            "blindBid is nil, but a nilBonus of 0 turns nil off. "
            "Give a nilBonus, or choose another blindBid.",
            field="blindBid",
            conflict="nilBonus",
        )
    for field, count in (("nilPass", rules.nil_pass), ("blindNilPass", rules.blind_nil_pass)):
        for other, is_met, need, remedy in (
            ("partnerships", rules.partnerships, "a partner", _PARTNERS),
            ("nilBonus", rules.nil_bonus, "nil", _NIL),
        ):
            if count and not is_met:
                message = f"{field} is {count}, but passing needs {need}. Set it to 0, or {remedy}."
                raise invalid_rules(message, field=field, conflict=other)


def _check_bidding(rules: SpadesRules, seats: int) -> None:
    word = BIDDING_WORDS.get(rules.bidding)
    if word is None:
        return
    has_blind_bid = rules.blind_bid != pb.SPADES_BLIND_BID_NONE
    has_jokers = rules.deck != pb.SPADES_DECK_STANDARD
    for other, clashes, why, remedy in (
        ("partnerships", word == "suicide" and not rules.partnerships, "needs partners", _PARTNERS),
        ("nilBonus", word != "mirror" and not rules.nil_bonus, "needs nil", _NIL),
        ("blindBid", has_blind_bid, "has no blind bid", "set blindBid to SPADES_BLIND_BID_NONE"),
        ("minBid", rules.min_bid, "has no minimum bid", "set minBid to 0"),
        (
            "deck",
            word == "mirror" and has_jokers and seats == 4,
            "with jokers would have four players bid more tricks than there are",
            "set deck to SPADES_DECK_STANDARD",
        ),
    ):
        if clashes:
            message = f"bidding is {word}, which {why}. Choose another bidding, or {remedy}."
            raise invalid_rules(message, field="bidding", conflict=other)


def _resolve_start(rules: SpadesRules, seats: int) -> None:
    """Fills a list that was left out, and drops a start that is all zeros."""
    start = rules.start
    for field, numbers in (("start.scores", start.scores), ("start.bags", start.bags)):
        if not numbers:
            numbers.extend([0] * seats)
        if len(numbers) != seats:
            message = f"{field} needs one entry for each of the {seats} seats, not {len(numbers)}."
            raise invalid_rules(message, field=field, seats=seats)
        for side in sides(rules, seats):
            if len({numbers[seat] for seat in side}) > 1:
                message = f"Seats {listed(side, 'and')} are partners: give them the same {field}."
                raise invalid_rules(message, field=field, partners=side)
    costly = costly_bag(rules)
    if costly is not None and max(start.bags) >= costly:
        raise invalid_rules(
            f"start.bags must be from 0 to {costly - 1}, not {max(start.bags)}, "
            f"because {costly} bags cost. Give fewer, or raise bagLimit.",
            field="start.bags",
            min=0,
            max=costly - 1,
        )
    if not any([*start.scores, *start.bags]):
        rules.ClearField("start")
