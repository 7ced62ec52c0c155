"""How Spades looks."""

from collections.abc import Sequence

from rich.text import Text

from cardtable.cli.terminal.games.look import Phrase
from cardtable.cli.terminal.text import fan, safe, suit_text
from cardtable.v1 import spades_pb2 as pb
from cardtable.v1.event_pb2 import Event
from cardtable.v1.spades_pb2 import SpadesBid, SpadesHandScore, SpadesSideScore
from cardtable.v1.view_pb2 import View

_PLACE_WIDTH = 9
_BLIND_BIDS = {
    pb.SPADES_BLIND_BID_SIX: "a blind six, for 100 points either way",
    pb.SPADES_BLIND_BID_NIL: "a blind nil, for 200 points either way",
}
_COSTLY_BAGS = {pb.SPADES_BAG_PENALTY_TENTH: "tenth", pb.SPADES_BAG_PENALTY_ELEVENTH: "eleventh"}


def heading(view: View) -> Text:
    table = view.spades
    parts = [
        safe(table.rules.preset),
        f"hand {table.hand_number}",
        f"to {table.rules.target_score}",
    ]
    if table.rules.partnerships and view.HasField("seat"):
        parts.append(f"your partner is seat {(view.seat + 2) % 4}")
    if table.spades_broken and view.HasField("turn"):
        parts.append("spades are broken")
    return Text.assemble(("Spades", "bold"), ": ", ", ".join(parts))


def columns(view: View) -> dict[str, list[str]]:
    table = view.spades
    bids = [_bid(bid) for bid in table.bids]
    return {
        "Bid": ["nil" if bid == "0" and table.rules.nil_bonus else bid for bid in bids],
        "Won": list(map(str, table.tricks_won)),
        "Bags": list(map(str, table.bags)),
        "Score": list(map(str, table.scores)),
    }


def on_table(view: View) -> Sequence[str]:
    return view.spades.trick.cards


def middle(view: View, names: Sequence[str]) -> list[Text]:
    table = view.spades
    is_last = not table.trick.cards and bool(table.tricks)
    trick = table.last_trick if is_last else table.trick
    lines = [Text() for _ in range(4)]
    for position, card in enumerate(trick.cards):
        name = Text(names[(trick.leader + position) % len(names)])
        for line, part in zip(lines, [*fan([card], _PLACE_WIDTH), name], strict=True):
            part.truncate(_PLACE_WIDTH - 1, overflow="ellipsis", pad=True)
            line.append(part + " ")
    return [Text(f"Last trick: {names[trick.winner]} won" if is_last else "", "dim"), *lines]


def question(view: View) -> Text:
    table = view.spades
    if view.legal.blind_offered:
        return Text(f"Bid {_BLIND_BIDS.get(table.rules.blind_bid)}? Type yes or no.")
    if view.legal.bids:
        nil = " (0 is nil)" if table.rules.nil_bonus else ""
        return Text(f"How many tricks do you bid, from 0 to {view.legal.bids[-1]}{nil}?")
    if not table.trick.cards:
        return Text("Your lead.")
    return Text.assemble("Your turn; ", suit_text(table.trick.cards[0][-1]), " was led.")


def tell(event: Event, names: Sequence[str]) -> list[Phrase]:
    who, own = names[event.seat], event.spades
    if event.HasField("trick_ended"):
        return [Phrase(Text.assemble((f"{who} won", "bold")), "trick", True, ": ")]
    if event.HasField("dealt"):
        return [Phrase(Text(f"Hand {event.dealt.number}: {who} dealt.", "bold"))]
    match own.WhichOneof("kind"):
        case "bid":
            return [Phrase(Text(f"{who} bid {_bid(own.bid)}"), "bids")]
        case "blind_declined":
            return [Phrase(Text(f"{who} did not bid blind"), "bids")]
        case "hand_scored":
            return [Phrase(_scored(own.hand_scored, side, names)) for side in own.hand_scored.sides]
    return []


def sheet(view: View) -> list[list[str]]:
    rows = []
    for hand in view.spades.score_sheet:
        scores = {seat: side.score for side in hand.sides for seat in side.seats}
        results = enumerate(zip(hand.bids, hand.tricks_won, strict=True))
        rows.append([f"{won} of {_bid(bid)} {scores[seat]:5}" for seat, (bid, won) in results])
    return rows


def rules(view: View) -> list[str]:
    chosen = view.spades.rules
    clubs_lead = chosen.first_lead == pb.SPADES_FIRST_LEAD_TWO_OF_CLUBS
    blind, bag = _BLIND_BIDS.get(chosen.blind_bid), _COSTLY_BAGS.get(chosen.bag_penalty)
    sentences = {
        "Bid the number of tricks that you will take.": True,
        "Seats 0 and 2 play against 1 and 3; partners' bids add up.": chosen.partnerships,
        "The two of clubs opens the first trick.": clubs_lead,
        "Follow suit if you can. The highest spade wins, or else the best of the suit led.": True,
        "Spades may not be led until one has been played, unless you hold nothing else.": True,
        "A bid made scores 10 a trick bid, and a bid missed loses as much.": True,
        "Each trick over your bid scores 1, and is a bag.": True,
        f"The {bag} bag costs 100 points.": bag,
        f"A bid of 0 is nil: take no trick, for {chosen.nil_bonus} either way.": chosen.nil_bonus,
        f"More than 100 behind, you may make {blind}.": blind,
        f"The game ends at {chosen.target_score}, or after hand {chosen.max_hands}.": True,
        f"It also ends if a score falls to {chosen.losing_score}.": chosen.losing_score,
    }
    return [sentence for sentence, applies in sentences.items() if applies]


def _bid(bid: SpadesBid) -> str:
    if bid.blind:
        return f"blind {bid.tricks or 'nil'}"
    return str(bid.tricks) if bid.HasField("tricks") else ""


def _scored(hand: SpadesHandScore, side: SpadesSideScore, names: Sequence[str]) -> Text:
    who = " and ".join(names[seat] for seat in side.seats)
    bids = "+".join(_bid(hand.bids[seat]) for seat in side.seats)
    won = "+".join(str(hand.tricks_won[seat]) for seat in side.seats)
    return Text.assemble(
        f"{who} bid {bids} and won {won}: ",
        (f"{side.points:+}", "red" if side.points < 0 else "green"),
        f" with {side.bag_penalty} for bags" if side.bag_penalty else "",
        f", now {side.score}.",
    )
