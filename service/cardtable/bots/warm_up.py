"""`python -m cardtable.bots.warm_up` compiles the kernels now, so that no game waits for them."""

from cardtable.bots.registry import available_bots
from cardtable.engine.registry import GAMES


def main() -> None:
    for game in GAMES:
        for bot in available_bots(game):
            bot.warm_up()


if __name__ == "__main__":
    main()
