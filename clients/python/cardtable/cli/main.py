"""The command's entry point. A subcommand's module is loaded only when it is run."""

import importlib
import sys
from importlib.metadata import version

# Each is a module of this package with `main(arguments)`.
COMMANDS = {
    "serve": "Serve the gRPC and REST APIs and the web table.",
    "play": "Play Spades or Stortok in the terminal, against bots or friends.",
    "replay": "Show a finished game, and verify it.",
    "tournament": "Measure bots against each other.",
    "bot": "Check that a bot speaks the protocol.",
    "protos": "Write the protos, with their imports, to a folder.",
}

USAGE = "\n".join(
    [
        "Usage: cardtable COMMAND [--help]",
        "",
        "A referee for Spades and Stortok.",
        "",
        "Commands:",
        *(f"  {name:<12}{summary}" for name, summary in COMMANDS.items()),
    ]
)


def main() -> None:
    command, *arguments = sys.argv[1:] or ["--help"]
    if command in COMMANDS:
        importlib.import_module(f"cardtable.cli.{command}").main(arguments)
    elif command == "--version":
        print(f"cardtable {version('cardtable')}")
    elif command in ("--help", "-h", "help"):
        print(USAGE)
    else:
        print(f"There is no command {command!r}.\n\n{USAGE}", file=sys.stderr)
        sys.exit(2)
