"""A page that steps through finished games with every hand face up. It needs no other file."""

from collections.abc import Iterator, Sequence
from typing import Any

from cardtable.engine.game import Step
from cardtable.engine.match import Match
from cardtable.engine.records import replay
from cardtable.engine.wording import listed
from cardtable.tournament.games import profile
from cardtable.tournament.output.pages import render
from cardtable.v1.record_pb2 import Record
from cardtable.v1.view_pb2 import View

_PHRASES = {"blind": "bids blind", "look": "declines to bid blind", "up": "picks up"}


def render_replay(title: str, records: Sequence[Record]) -> str:
    """Raises `BadRecord`. The page is given each position whole, so it knows no rules."""
    return render("replay.html", title=title, games=[_game(record) for record in records])


def _game(record: Record) -> dict[str, Any]:
    names = [player.name for player in record.players]
    return {"names": names, "frames": list(_frames(replay(record), names))}


def _frames(match: Match, names: list[str]) -> Iterator[dict[str, Any]]:
    words, mover = iter(match.moves), None
    for step in match.steps:
        word = None if mover is None else next(words, None)
        public, hands = _face_up(match, step)
        yield {
            **profile(match.game.name).scene(public)._asdict(),
            "hands": hands,
            "dealer": public.dealer,
            "mover": mover if word else None,
            "caption": _caption(step, mover, word, names),
        }
        mover = step.state.turn


def _face_up(match: Match, step: Step[Any]) -> tuple[View, list[str]]:
    public, hands = View(), []
    for seat in range(match.seats):
        public.players.add()
        match.game.show_private(step.state, seat, private := View())
        hands.append(" ".join(private.hand))
    match.game.show(step.state, None, public)
    return public, hands


def _caption(step: Step[Any], mover: int | None, word: str | None, names: list[str]) -> str:
    def who(seat: int) -> str:
        return f"{names[seat]} (seat {seat})"

    told = []
    if mover is not None and word is not None:
        verb = "plays" if any(each.HasField("card_played") for each in step.events) else "passes"
        phrase = _PHRASES.get(word, f"{'bids' if word.isdecimal() else verb} {word}")
        told.append(f"{who(mover)} {phrase}.")
    for event in step.events:
        if event.HasField("dealt"):
            told.append(f"{who(event.seat)} deals.")
        if event.game_over.HasField("forfeited_seat"):
            told.append(f"{who(event.seat)} forfeits.")
        if event.HasField("game_over"):
            result = event.game_over
            seats, verb = (result.winners, "Won") if result.winners else (result.losers, "Lost")
            told.append(f"{verb} by {listed(map(who, seats), 'and') if seats else 'nobody'}.")
    return " ".join(told)
