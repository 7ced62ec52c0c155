"""`cardtable play` and `cardtable play join`."""

import getpass
import os
from contextlib import nullcontext
from typing import Annotated

from typer import Argument, Option

from cardtable.cli.terminal import hosting
from cardtable.cli.terminal.failures import explained
from cardtable.cli.terminal.flags import CaCert, Save, Server, Tls, flag
from cardtable.cli.terminal.invitation import Invitation, read_invitation
from cardtable.cli.terminal.record_files import check_can_save
from cardtable.cli.terminal.seat import USUAL_BOT, Seat
from cardtable.cli.terminal.visit import visit
from cardtable.tournament.errors import BadInput

_BOT_DELAY_SECONDS = 0.7

Name = Annotated[str | None, flag("--name", "NAME", "What others see. Default: your user name.")]
Plain = Annotated[bool, Option("--plain", help="Scrolls instead of redrawing, for screen readers.")]


@explained()
def play(
    game: Annotated[str, Argument(metavar="GAME", help="spades or stortok.")] = "",
    preset: Annotated[str, flag("--preset", "NAME", "Default: classic.")] = "",
    rules: Annotated[
        list[str] | None, flag("--rule", "KEY=VALUE", "Overrides a rule, as target_score=200.")
    ] = None,
    seats: Annotated[int, flag("--seats", "N", "The table's size. Default: 4.")] = 4,
    bots: Annotated[
        list[str] | None,
        flag("--bot", "LEVEL", f"Once for all, or once a bot. Default: {USUAL_BOT}."),
    ] = None,
    listing: Annotated[
        bool, Option("--list", help="Lists the server's games, presets, bots and rules.")
    ] = False,
    friends: Annotated[int, flag("--friends", "N", "Keeps seats open, and invites.")] = 0,
    listen: Annotated[
        str | None,
        flag("--listen", "ADDRESS", "Where friends on other machines reach the private server."),
    ] = None,
    name: Name = None,
    clock: Annotated[
        float | None, flag("--clock", "SECONDS", "A bot makes any move that takes longer.")
    ] = None,
    bank: Annotated[
        float | None, flag("--bank", "SECONDS", "Each player's time for the whole game.")
    ] = None,
    increment: Annotated[
        float | None, flag("--increment", "SECONDS", "Added to the bank after each move.")
    ] = None,
    bot_delay: Annotated[
        float | None,
        flag("--bot-delay", "SECONDS", f"Default: {_BOT_DELAY_SECONDS}; from a pipe, 0."),
    ] = None,
    seed: Annotated[str, flag("--seed", "TEXT", "Repeats the same cards.")] = "",
    save: Save = None,
    plain: Plain = False,
    server: Annotated[
        str | None, flag("--server", "HOST:PORT", "A gRPC address. Default: a private server.")
    ] = None,
    tls: Tls = False,
    ca_cert: CaCert = None,
) -> None:
    """Plays a game against bots or friends.

    \b
    cardtable play spades
    cardtable play stortok --seats 3 --friends 1
    cardtable play join INVITATION

    CARDTABLE_API_KEY holds the server's key, if it needs one.
    """
    game = game.strip().lower()
    if not (game or listing):
        raise BadInput("Name a game, as in: cardtable play spades")
    if server is not None and listen:
        raise BadInput("--listen is for the private server, so it cannot go with --server.")
    asked = None if listing else hosting.chosen_rules(game, preset, rules or (), seats)
    check_can_save(save)
    if bot_delay is None and os.isatty(0):
        bot_delay = _BOT_DELAY_SECONDS
    given = None if server is None else nullcontext((Server(server, tls, ca_cert), ""))
    with given or hosting.own_server(listen) as (place, web_url):
        with place.connect() as client:
            offered = {each.name: each for each in client.list_rules().games}
            if listing:
                hosting.print_catalog(list(offered.values()))
                return
            if game not in offered:
                raise BadInput(f"This server does not offer {game}.")
            created = client.new_game(
                game,
                asked,
                seats=hosting.line_up(offered[game], _or_user(name), seats, friends, bots or ()),
                turn_seconds=clock,
                bank_seconds=bank,
                increment_seconds=increment,
                bot_delay_seconds=bot_delay,
                seed=seed,
            )
            view = client.get_view(created.game_id, created.tokens[0])
        if friends and not (given or listen):
            print("Only this machine can reach the table. For others, add --listen or --server.")
        invitation = Invitation(place, created.game_id, created.invite_code, web_url)
        stand_in = bots[0] if bots else USUAL_BOT
        seat = Seat(invitation, created.tokens[0], view, created.host_token, not given, stand_in)
        visit(seat, plain=plain, save=save)


@explained()
def join(
    text: Annotated[
        str, Argument(metavar="INVITATION", help="As the host sent it, or the web table's link.")
    ],
    name: Name = None,
    seat: Annotated[int | None, flag("--seat", "N", "Default: the first open one.")] = None,
    save: Save = None,
    plain: Plain = False,
    server: Annotated[
        str | None, flag("--server", "HOST:PORT", "A gRPC address to use instead of its own.")
    ] = None,
    tls: Tls = False,
    ca_cert: CaCert = None,
) -> None:
    """Takes an open seat at a friend's table."""
    invitation = read_invitation(text)
    check_can_save(save)
    if seat is not None and not 0 <= seat < 100:
        raise BadInput(f"No table has a seat {seat}.")
    is_secure = tls or (server is None and invitation.server.tls)
    place = Server(server or invitation.server.address, is_secure, ca_cert)
    with place.connect() as client:
        grant = client.join_game(invitation.game_id, invitation.code, _or_user(name), seat=seat)
    visit(Seat(invitation._replace(server=place), grant.token, grant.view), plain=plain, save=save)


def _or_user(name: str | None) -> str:
    try:
        return getpass.getuser() if name is None else name
    except (OSError, KeyError):
        return ""
