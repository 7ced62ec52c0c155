"""The command's entry point, and the list of its subcommands."""

import sys
from collections.abc import Sequence

from cardtable.server.launch import SERVE, STORE, Subcommand, launch

SUBCOMMANDS = {
    "serve": SERVE,
    "play": Subcommand("cardtable.cli.play:play", "Play against bots or friends."),
    "play join": Subcommand("cardtable.cli.play:join", "Take a seat at a friend's table."),
    "replay": Subcommand("cardtable.cli.replay:replay", "Show a finished game, and verify it."),
    "tournament": Subcommand("cardtable.cli.tournament:play", "Measure bots against each other."),
    "tournament merge": Subcommand("cardtable.cli.tournament:merge", "Join a tournament's shards."),
    "tournament verify": Subcommand("cardtable.cli.tournament:verify", "Check a results folder."),
    "bot": Subcommand("cardtable.cli.bot:app", "Check a bot, or connect it to a tournament."),
    "games": Subcommand("cardtable.cli.games:app", "Find, show and end a backend's games."),
    "store": STORE,
    "protos": Subcommand("cardtable.cli.protos:protos", "Write the protos to a folder."),
}


def main(arguments: Sequence[str] | None = None) -> None:
    arguments = sys.argv[1:] if arguments is None else arguments
    is_text = not any("\ud800" <= letter <= "\udfff" for letter in "".join(arguments))
    # `serve` checks its own settings, and names the wrong one.
    if not is_text and arguments[0] != "serve":
        print("An argument is not UTF-8 text.", file=sys.stderr)
        sys.exit(2)
    launch(SUBCOMMANDS, "cardtable", arguments)
