"""The CPU time that each house bot takes for a move, over the moves that offer a choice."""

import time
from statistics import median, quantiles

from cardtable.bots.registry import available_bots, house_bot
from cardtable.engine.match import Match
from cardtable.engine.moves import legal_moves
from cardtable.engine.registry import GAMES
from cardtable.v1.view_pb2 import View

MOVES = 300


def choices(game: str, preset: str, seats: int) -> list[View]:
    rules = next(getattr(p, game) for p in GAMES[game].describe().presets if p.name == preset)
    bot = house_bot(game, "heuristic")
    views: list[View] = []
    while len(views) < MOVES:
        match = Match(game, rules, seats=seats, seed=str(len(views)))
        while match.turn is not None and len(views) < MOVES:
            view = match.view(match.turn)
            if len(legal_moves(view.legal)) > 1:
                views.append(view)
            match.play(bot.choose(view, 0))
    return views


def main() -> None:
    print("| Table | Bot | Median ms | 99th percentile |\n|---|---|--:|--:|")
    for game, preset, seats in [
        ("spades", "partnership", 4),
        ("spades", "classic", 3),
        ("stortok", "classic", 2),
        ("stortok", "classic", 4),
    ]:
        views = choices(game, preset, seats)
        for bot in available_bots(game)[1:]:
            bot.warm_up()
            times = []
            for seed, view in enumerate(views):
                started = time.process_time()
                bot.choose(view, seed)
                times.append(1000 * (time.process_time() - started))
            figures = f"{median(times):.2g} | {quantiles(times, n=100)[-1]:.2g}"
            print(f"| {game.title()}, {preset}, {seats} | {bot.name} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
