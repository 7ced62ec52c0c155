"""What comes before and after the play: the welcome, the result, the record and the leaving."""

import signal
import sys
from pathlib import Path

from rich.console import Console
from rich.text import Text

from cardtable.cli.terminal.board import names_in, players, score_sheet
from cardtable.cli.terminal.failures import FAILED, complain
from cardtable.cli.terminal.narration import outcome
from cardtable.cli.terminal.record_files import save_record
from cardtable.cli.terminal.screens import new_screen
from cardtable.cli.terminal.seat import Seat, has_company
from cardtable.cli.terminal.sitting import Sitting
from cardtable.cli.terminal.text import new_console, safe
from cardtable.client import Client, NotFound, Unauthenticated
from cardtable.v1.view_pb2 import GAME_STATUS_WAITING

# Long enough for a server to restart, or Redis to fail over.
_PATIENCE_SECONDS = 60


def visit(seat: Seat, *, plain: bool, save: Path | None) -> None:
    console = new_console()
    # A closed window, too, must not leave friends waiting for ever.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.default_int_handler)
    with seat.invitation.server.connect(_PATIENCE_SECONDS) as client:
        screen = new_screen(console, plain)
        sitting = Sitting(client, seat, screen)
        try:
            _welcome(console, seat)
            sitting.play()
        except (NotFound, Unauthenticated) as error:
            screen.close()
            is_gone = isinstance(error, NotFound)
            complain("The table was closed." if is_gone else "The host has taken your seat back.")
            sys.exit(FAILED)
        except BaseException:
            farewell = seat.leave(sitting.view)
            screen.close()
            complain(farewell)
            raise
        finally:
            screen.close()
        if not sitting.is_over:
            console.print(seat.leave(sitting.view))
            return
        _report(console, client, seat, save)
        if seat.is_private and has_company(sitting.view):
            console.print("Press Enter to close the table, once your friends are done with it.")
            sitting.await_enter()


def _welcome(console: Console, seat: Seat) -> None:
    view = seat.first_view
    lines = [f"You have seat {view.seat}. Type help at any time, or quit to leave."]
    if not seat.is_private or view.status == GAME_STATUS_WAITING:
        lines.append(f"Commitment to the shuffles: {view.commitment}")
    if view.creator_chose_cards and not seat.host_token:
        lines.append("The host chose the cards, and so can know everyone's.")
    if view.status == GAME_STATUS_WAITING:
        lines += ["", *seat.invitation.instructions(), ""] if seat.host_token else []
        start = " Type start to give the open seats to bots." if seat.host_token else ""
        lines.append(f"Waiting for players.{start}")
    for line in lines:
        console.print(safe(line), soft_wrap=True)


def _report(console: Console, client: Client, seat: Seat, save: Path | None) -> None:
    view = client.get_view(seat.game_id, seat.token, score_sheet=True)
    verdict = Text(outcome(view.result, names_in(view)), "bold")
    for part in (score_sheet(view), players(view), verdict):
        console.line()
        console.print(part)
    if save:
        save_record(client.get_record(seat.game_id, seat.host_token or seat.token), save)
        console.print(f"The record is in {safe(str(save))}.", soft_wrap=True)
