"""Events as lines that a person can follow."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from rich.text import Text

from cardtable.cli.terminal.games.look import Look, Phrase
from cardtable.cli.terminal.text import card_text, safe
from cardtable.engine.wording import listed
from cardtable.v1 import view_pb2
from cardtable.v1.event_pb2 import CAUSE_CLOCK, Event
from cardtable.v1.view_pb2 import Player, Result

CLOCK_MARKS: Mapping[int, str] = {CAUSE_CLOCK: " (by the clock)"}
_FORFEITS = {
    view_pb2.END_REASON_RESIGNATION: "resigned",
    view_pb2.END_REASON_TIMEOUT: "ran out of time",
    view_pb2.END_REASON_ADJUDICATED: "forfeited, by the host's ruling",
}


def narrate(events: Iterable[Event], look: Look, names: Sequence[str]) -> list[Text]:
    return joined(phrase for event in events for phrase in phrases(event, look, names))


def joined(told: Iterable[Phrase]) -> list[Text]:
    lines: list[Text] = []
    open_topic = ""
    for phrase in told:
        if phrase.topic and phrase.topic == open_topic:
            lines[-1].append_text(Text(phrase.glue) + phrase.text)
        else:
            lines.append(phrase.text.copy())
        open_topic = "" if phrase.ends_line else phrase.topic
    return lines


def phrases(
    event: Event, look: Look, names: Sequence[str], marks: Mapping[int, str] = CLOCK_MARKS
) -> Iterator[Phrase]:
    """`marks` has what is added to a move, by its cause."""
    is_move = event.WhichOneof("kind") in ("card_played", "picked_up")
    for phrase in _shared(event, names) or look.tell(event, names):
        if event.cause in marks and (is_move or phrase.topic == "bids"):
            phrase.text.append(marks[event.cause], "yellow")
        yield phrase


def outcome(result: Result, names: Sequence[str]) -> str:
    if result.reason == view_pb2.END_REASON_ABORTED:
        return "The host ended the game. Nobody won or lost."
    sentences = []
    if result.reason in _FORFEITS:
        sentences.append(f"{names[result.forfeited_seat]} {_FORFEITS[result.reason]}.")
    if result.reason == view_pb2.END_REASON_BOSTON:
        sentences.append("A Boston: every trick was bid and taken.")
    seats, verb = (result.winners, "won") if result.winners else (result.losers, "lost")
    who = listed((names[seat] for seat in seats), "and") if seats else "Nobody"
    return " ".join([*sentences, f"{who} {verb} the game."])


def _shared(event: Event, names: Sequence[str]) -> list[Phrase]:
    who = names[event.seat]
    match event.WhichOneof("kind"):
        case "card_played":
            return [Phrase(Text.assemble(who, " ", card_text(event.card_played.card)), "trick")]
        case "picked_up":
            verb = "ended a stall by setting aside" if event.picked_up.set_aside else "picked up"
            card = card_text(event.picked_up.card)
            return [Phrase(Text.assemble(f"{who} {verb} ", card), "trick", ends_line=True)]
        case "drew" if event.drew.card:
            drawn = Text.assemble("(drew ", card_text(event.drew.card), ")")
            return [Phrase(drawn, "trick", glue=" ")]
        case "went_out":
            return [Phrase(Text.assemble(("(now out)", "green")), "trick", glue=" ")]
        case "seat_changed" if not event.seat_changed.kept_tokens:
            return [Phrase(Text(_seated(event.seat_changed.player), "yellow"))]
        case "pause_changed":
            verb = "paused" if event.pause_changed.paused else "resumed"
            return [Phrase(Text(f"The host {verb} the game.", "yellow"))]
        case "away_changed":
            news = "went away, so a bot stands in" if event.away_changed.away else "came back"
            return [Phrase(Text(f"{who} {news}.", "yellow"))]
    return []


def _seated(player: Player) -> str:
    if player.kind == view_pb2.PLAYER_KIND_OPEN:
        return f"Seat {player.seat} is open."
    return f"{safe(player.name)} took seat {player.seat}."
