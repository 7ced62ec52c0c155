"""Making a table: the server, the rules and who sits where."""

import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle, islice
from typing import Any

from google.protobuf.message import Message
from rich.table import Table
from rich.text import Text

from cardtable.cli.private_server import private_server
from cardtable.cli.terminal.flags import Server, key_and_value
from cardtable.cli.terminal.seat import USUAL_BOT
from cardtable.cli.terminal.text import new_console, safe
from cardtable.engine.wording import listed
from cardtable.tournament.errors import BadInput
from cardtable.tournament.rules import resolve_rules, rules_message
from cardtable.v1.catalog_pb2 import (
    RULE_OPTION_KIND_NUMBER_PER_SEAT,
    RULE_OPTION_KIND_SWITCH,
    GameInfo,
    RuleOption,
)

# Short, and without the digits that would run into the cards that follow them.
_BOT_NAMES = ("Badger", "Crow", "Fox", "Heron")


@contextmanager
def own_server(listen: str | None) -> Iterator[tuple[Server, str]]:
    """A private server and its web address, as friends would reach them."""
    if listen:
        _check_own_address(listen)
    with private_server(*([f"--host={listen}"] if listen else [])) as started:
        yield Server(started.grpc_address), started.http_url


def _check_own_address(host: str) -> None:
    if host in ("0.0.0.0", "::"):
        raise BadInput("--listen goes in the invitation, so give an address that friends can use.")
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            probe.bind((host, 0))
    except (OSError, TypeError):
        raise BadInput(f"--listen needs an address of this machine, not {host!r}.") from None


def chosen_rules(game: str, preset: str, overrides: Sequence[str], seats: int) -> Message:
    values = dict(map(key_and_value, overrides))
    return rules_message(game, resolve_rules(game, preset, values, seats))


def line_up(
    game: GameInfo, name: str, seats: int, friends: int, bots: Sequence[str]
) -> list[dict[str, Any]]:
    """The player, then the friends, and then the bots, repeated if there are too few."""
    if not 0 <= friends < seats:
        raise BadInput(f"A table of {seats} has room for 0 to {seats - 1} friends, not {friends}.")
    room, offered = seats - 1 - friends, [bot.name for bot in game.bots]
    if len(bots) > max(room, 1):
        raise BadInput(f"There are {len(bots)} bots for {room} seats. Give fewer, or more --seats.")
    for bot in bots:
        if bot.lower() not in offered:
            raise BadInput(f"This server has no bot {bot!r}. Choose {listed(offered)}.")
    levels = islice(cycle(bots or [USUAL_BOT]), room)
    seated = [{"bot": bot, "name": called} for bot, called in zip(levels, cycle(_BOT_NAMES))]
    return [{"name": name}, *[{"open": True}] * friends, *seated]


def print_catalog(games: Sequence[GameInfo]) -> None:
    console = new_console()
    for game in games:
        console.print(Text.assemble((safe(game.name), "bold"), ": ", safe(game.description)))
        table = Table.grid(padding=(0, 2), pad_edge=True)
        table.add_column(style="cyan", no_wrap=True)
        for preset in game.presets:
            about = f"{preset.description} For {listed(preset.seat_counts)} seats."
            table.add_row(f"--preset {safe(preset.name)}", safe(about))
        for bot in game.bots:
            table.add_row(f"--bot {safe(bot.name)}", safe(bot.description))
        for option in game.options:
            table.add_row(
                safe(f"--rule {option.name}"), safe(f"{option.description} {_values(option)}")
            )
        console.print(table, Text())


def _values(option: RuleOption) -> str:
    """What `--rule` takes for it."""
    if option.choices:
        names = [choice.name.lower().split("_") for choice in option.choices]
        # The words that all the names begin with may be left out.
        while len(names) > 1 and len({words[0] for words in names}) == 1:
            names = [words[1:] for words in names]
        return f"It is {listed(map('_'.join, names))}."
    if option.kind == RULE_OPTION_KIND_SWITCH:
        return "It is true or false."
    each = ", with commas between" if option.kind == RULE_OPTION_KIND_NUMBER_PER_SEAT else ""
    return f"From {option.min} to {option.max}{each}." if option.HasField("min") else ""
