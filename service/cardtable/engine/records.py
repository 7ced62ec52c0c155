"""Replaying a finished game from its record, and checking the record against itself."""

from collections.abc import Iterator

from google.protobuf.text_format import MessageToString

from cardtable.engine.errors import Refusal, quoted, wrong_type
from cardtable.engine.match import Match
from cardtable.engine.notation import CLOCK_MARK
from cardtable.engine.shuffle import commitment
from cardtable.storage import FORMAT
from cardtable.storage.unknown import has_unknown_part
from cardtable.v1.event_pb2 import CAUSE_CLOCK, CAUSE_HOUSE_BOT
from cardtable.v1.record_pb2 import Record
from cardtable.v1.view_pb2 import (
    END_REASON_ABORTED,
    END_REASON_ADJUDICATED,
    END_REASON_RESIGNATION,
    END_REASON_TIMEOUT,
    Result,
)


class BadRecord(ValueError):
    """The record is damaged, edited or too new. The message names the cause."""


def check_format(number: int) -> None:
    if number > FORMAT:
        raise BadRecord(f"It has format {number}, from a newer release. Upgrade to read it.")
    if number < 1:
        raise BadRecord(f"Its format is missing or wrong: it should be from 1 to {FORMAT}.")


def replay(record: Record) -> Match:
    """The finished game. Every move must be legal, and lead to the record's result."""
    return _played(record, _dealt(record))


def replay_by_move(record: Record) -> Iterator[Match]:
    """As `replay`, but yields the one match before each move, and again once it is over."""
    return _playing(record, _dealt(record))


def verify(record: Record, shown: str | None = None) -> Match:
    """As `replay`, and checks the cards against the commitment, and that against `shown`."""
    match = _dealt(record)
    try:
        salt = bytes.fromhex(record.salt)
    except ValueError:
        raise BadRecord("Its salt is not hexadecimal.") from None
    if commitment(salt, record.seed, match.decks) != record.commitment:
        raise BadRecord(
            "Its seed, decks and salt do not match its commitment: one of the four was changed."
        )
    if shown is not None and shown.strip().lower() != record.commitment:
        raise BadRecord(
            f"Its commitment, {record.commitment}, is not the one given: "
            "this is another game, or its cards were changed."
        )
    if record.decks and not record.creator_chose_cards:
        raise BadRecord("It has stacked decks, but says that its creator did not choose the cards.")
    return _played(record, match)


def _dealt(record: Record) -> Match:
    if not isinstance(record, Record):
        raise wrong_type("record", "a Record", record)
    check_format(record.format)
    if has_unknown_part(record):
        raise BadRecord("It has a field or a value from a newer release. Upgrade to read it.")
    game, seats = record.WhichOneof("game"), len(record.players)
    if game is None:
        raise BadRecord("It names no game and rules that this release knows.")
    if not seats or [player.seat for player in record.players] != list(range(seats)):
        raise BadRecord("Its players are missing, or not one a seat and in order.")
    try:
        return Match(
            game,
            getattr(record, game),
            seats=seats,
            seed=record.seed,
            first_dealer=record.first_dealer,
            decks=[deck.cards for deck in record.decks],
        )
    except Refusal as refusal:
        raise BadRecord(f"Its table cannot be set up. {refusal.message}") from None


def _played(record: Record, match: Match) -> Match:
    for _ in _playing(record, match):
        pass
    return match


def _playing(record: Record, match: Match) -> Iterator[Match]:
    if not record.HasField("result"):
        raise BadRecord("It has no result.")
    words = record.moves.split()
    if words and not record.started:
        raise BadRecord("It has moves, but says that play never started.")
    away_moves = set(record.away_moves)
    if not all(1 <= number <= len(words) for number in away_moves):
        raise BadRecord(f"Its awayMoves should be numbers of moves, from 1 to {len(words)}.")
    for number, word in enumerate(words, 1):
        yield match
        mover = match.turn
        if mover is None:
            raise BadRecord(f"The game ends at move {number - 1}, but it has {len(words)} moves.")
        try:
            events = match.play(word)
        except Refusal as refusal:
            raise BadRecord(
                f"Move {number}, {quoted(word)} by seat {mover}, is not legal with these rules "
                f"and cards. The referee would have said: {refusal.message}"
            ) from None
        if word.endswith(CLOCK_MARK):
            events[0].cause = CAUSE_CLOCK
        elif number in away_moves:
            events[0].cause = CAUSE_HOUSE_BOT
    result = match.result or _ended_early(record.result, match)
    for field in Result.DESCRIPTOR.fields:
        said, found = (_describe(each, field.name) for each in (record.result, result))
        if said != found:
            raise BadRecord(f"Its result has {said}, but its moves lead to {found}.")
    yield match


def _ended_early(claimed: Result, match: Match) -> Result:
    seat, reason = claimed.forfeited_seat, claimed.reason
    if reason == END_REASON_ABORTED:
        return match.abort()[-1].game_over
    if reason not in (END_REASON_RESIGNATION, END_REASON_TIMEOUT, END_REASON_ADJUDICATED):
        raise BadRecord(f"Its moves stop after move {len(match.moves)}, before the game is over.")
    if not 0 <= seat < match.seats or (reason == END_REASON_TIMEOUT and seat != match.turn):
        raise BadRecord(f"Its result says that seat {seat} forfeited, which it could not have.")
    return match.forfeit(seat, reason)[-1].game_over


def _describe(result: Result, name: str) -> str:
    alone = Result(**{field.name: got for field, got in result.ListFields() if field.name == name})
    text = MessageToString(alone, as_one_line=True, use_short_repeated_primitives=True)
    return text.replace(":", "") or f"no {name}"
