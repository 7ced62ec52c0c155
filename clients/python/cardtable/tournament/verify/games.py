"""Checks that each record is of the game that was planned, and had the outcome that was stored."""

from collections import Counter
from collections.abc import Iterator

from cardtable.engine import records
from cardtable.engine.match import Match
from cardtable.engine.notation import read_move
from cardtable.tournament.folder import JOURNAL, ResultsFolder, record_name
from cardtable.tournament.games import profile
from cardtable.tournament.outcomes import GameOutcome, SetOutcome
from cardtable.tournament.plan import Plan
from cardtable.tournament.referees.base import Opening
from cardtable.v1.record_pb2 import Record


def problems_in_set(folder: ResultsFolder, plan: Plan, outcome: SetOutcome) -> list[str]:
    """As a list, which another process can send back."""
    return list(_problems_in_set(folder, plan, outcome))


def _problems_in_set(folder: ResultsFolder, plan: Plan, outcome: SetOutcome) -> Iterator[str]:
    seatings = [tuple(seat.bot for seat in game.seats) for game in outcome.games]
    if seatings != plan.seatings(outcome.number):
        yield f"Set {outcome.number} in {JOURNAL} does not have the games and seats it should."
        return
    if not 0 <= outcome.redeal <= plan.redeal:
        yield f"Set {outcome.number} in {JOURNAL} has a redeal that never took place."
    opening = plan.opening(outcome.number, outcome.redeal)
    for number, game in enumerate(outcome.games, 1):
        name = record_name(outcome.number, number)
        if not (folder.path / name).is_file():
            yield f"{name} is missing."
            continue
        try:
            record = folder.read_record(outcome.number, number)
            records.verify(record)
            _check_game(record, opening, [plan.name_of(seat.bot) for seat in game.seats], game)
        except records.BadRecord as error:
            yield f"{name}: {error}"


def _check_game(record: Record, opening: Opening, names: list[str], stored: GameOutcome) -> None:
    match = opening.deal(len(names))
    words, given = record.moves.split(), list(opening.moves)
    planned = {
        "game or rules": (getattr(record, opening.game), match.rules),
        "players": ([player.name for player in record.players], names),
        "seed": (record.seed, opening.seed),
        "cards": ([list(deck.cards) for deck in record.decks], list(map(list, opening.decks))),
        "dealer": (record.first_dealer, match.first_dealer),
        "opening moves": (list(map(read_move, words[: len(given)])), list(map(read_move, given))),
    }
    for what, (found, expected) in planned.items():
        if found != expected:
            raise records.BadRecord(f"It is not the game that was planned: see its {what}.")
    for word in given:
        match.play(word)
    for what, found, said in _compared(match, words[len(given) :], record, stored):
        if found != said:
            raise records.BadRecord(f"{JOURNAL} disagrees with it about {what}.")


def _compared(
    match: Match, words: list[str], record: Record, stored: GameOutcome
) -> Iterator[tuple[str, object, object]]:
    """Plays the bots' moves, and gives each figure: its name, its true value and its stored one."""
    game, result, moves = profile(match.game.name), record.result, Counter[int]()
    counts = [Counter[str]() for _ in stored.seats]
    for word in words:
        turn, move = match.turn, read_move(word)
        assert turn is not None
        game.count_move(match.view(turn), move, counts[turn])
        moves[turn] += 1
        match.play(move)
    quitter = result.forfeited_seat if result.HasField("forfeited_seat") else None
    if match.turn is not None:
        # Only the seat to move can forfeit.
        yield "how the game ended", quitter, match.turn
        match.forfeit(match.turn)
    forfeited_bot = None if quitter is None else stored.seats[quitter].bot
    if stored.hands is not None:
        yield "the hands", game.hand_rows(match.view(0, score_sheet=True)), stored.hands
    for number, seat in enumerate(stored.seats):
        game.count_game(match.view(number, score_sheet=True), number, counts[number])
        own_forfeit = seat.bot == forfeited_bot
        yield "who forfeited", number == quitter, seat.forfeit is not None
        yield f"seat {number}'s points", result.points[number], seat.points
        yield "who won", number in result.winners and not own_forfeit, seat.won
        yield "who lost", number in result.losers or own_forfeit, seat.lost
        yield f"seat {number}'s moves", moves[number], seat.moves
        yield f"seat {number}'s figures", counts[number], Counter(seat.counts)
