"""Chooses the sets that get a replay. A page for every set would cost more than playing it."""

from collections.abc import Iterator
from itertools import chain, zip_longest

from cardtable.engine.records import BadRecord
from cardtable.tournament.folder import ResultsFolder
from cardtable.tournament.output.replay import render_replay
from cardtable.tournament.stats.tally import SetMark, Tally

# How many moves the replays may hold: this many, or so many a bot if that is more.
_MOVES_IN_ALL, _MOVES_PER_BOT = 24_000, 4_000


def replay_pages(folder: ResultsFolder, tally: Tally) -> Iterator[tuple[int, str]]:
    """Each chosen set's number and page."""
    chosen: set[int] = set()
    moves_left = max(_MOVES_IN_ALL, _MOVES_PER_BOT * len(tally.plan.ranked))
    for mark in _most_telling_first(tally):
        if mark.number in chosen or mark.moves > moves_left:
            continue
        try:
            records = [folder.read_record(mark.number, game + 1) for game in range(mark.games)]
            page = render_replay(f"Set {mark.number}", records)
        except BadRecord:
            # The standings do not depend on the records, so one may have been deleted.
            continue
        chosen.add(mark.number)
        moves_left -= mark.moves
        yield mark.number, page


def _most_telling_first(tally: Tally) -> Iterator[SetMark]:
    """Each bot's first forfeit of each kind and then its worst sets, with the bots taking turns."""
    by_bot = [
        [faults.examples[0].mark for faults in bot.forfeits.values()]
        + [mark for _, mark in bot.worst_sets]
        for bot in (tally.bots[place] for place in tally.plan.ranked)
    ]
    return filter(None, chain.from_iterable(zip_longest(*by_bot)))
