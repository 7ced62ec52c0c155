"""What a player can type besides a move."""

from rich.table import Table
from rich.text import Text

from cardtable.bots.registry import house_bot
from cardtable.cli.terminal.board import rules_page, score_sheet
from cardtable.cli.terminal.screens import Scrolling
from cardtable.cli.terminal.seat import USUAL_BOT, Seat
from cardtable.cli.terminal.text import card_text, safe
from cardtable.cli.terminal.typed import NotUnderstood
from cardtable.client import Client
from cardtable.engine.notation import write_move
from cardtable.v1.view_pb2 import PLAYER_KIND_OPEN, Move, View

_FOR_ALL = {
    "qs, 10h": "Plays or passes that card. Its rank will do if only one fits.",
    "bj, lj": "Plays the big or the little joker.",
    "3": "Bids three tricks.",
    "up": "Picks up the top card, in Stortok.",
    "Enter": "Makes your move, if you have only one.",
    "hint": "Suggests a move.",
    "auto": "Plays for you until you press Enter.",
    "back": "Takes over again from the bot, if you were marked away.",
    "rules": "Shows the rules of this table.",
    "score": "Shows the score after each hand or deal.",
    "invite": "Shows how friends can take an open seat.",
    "resign": "Gives up, which ends the game for everyone.",
    "quit": "Leaves. If friends can play on, a bot takes your seat.",
}
_FOR_THE_HOST = {
    "start": "Gives every open seat to a bot.",
    "bot SEAT": "Gives that seat to a bot.",
    "reopen SEAT": "Opens that seat, so that a friend can join or come back.",
    "forfeit SEAT": "Ends the game against that seat.",
}


def advice(view: View) -> Move:
    return house_bot(view.WhichOneof("game") or "", USUAL_BOT).choose(view, view.version)


class Commands:
    def __init__(self, client: Client, seat: Seat, screen: Scrolling) -> None:
        self._client, self._seat, self._screen = client, seat, screen

    def obey(self, line: str, view: View) -> View | None:
        """Returns the game as the command left it, or None if the line is no command."""
        seat, screen = self._seat, self._screen
        match line.lower().split():
            case ["help" | "?"]:
                screen.show_page(self._help())
            case ["rules"]:
                explained = self._client.get_view(seat.game_id, seat.token, rules_text=True)
                screen.show_page(rules_page(explained.rules_text))
            case ["score" | "scores"]:
                scored = self._client.get_view(seat.game_id, seat.token, score_sheet=True)
                screen.show_page(score_sheet(scored))
            case ["invite"]:
                screen.show_page(*map(safe, seat.invitation.instructions()))
            case ["hint"] if view.your_turn:
                screen.say(Text.assemble(("Hint: ", "yellow"), _as_typed(advice(view))))
            case ["back"]:
                if not view.players[view.seat].away:
                    raise NotUnderstood("You are not away.")
                return self._client.set_away(seat.game_id, seat.token, away=False).view
            case ["resign"]:
                return self._client.resign(seat.game_id, seat.token).view
            case ["start"]:
                vacant = [each.seat for each in view.players if each.kind == PLAYER_KIND_OPEN]
                if not vacant:
                    raise NotUnderstood("No seat is open.")
                return [self._replace(each, bot=seat.bot) for each in vacant][-1]
            case ["bot" | "reopen" | "forfeit" as verb, *number]:
                others = [str(player.seat) for player in view.players if player.seat != view.seat]
                if " ".join(number) not in others:
                    raise NotUnderstood(f"Type {verb} and another seat: {', '.join(others)}.")
                if verb == "forfeit":
                    host_token = self._host_token()
                    return self._client.resign(seat.game_id, host_token, seat=int(number[0])).view
                return self._replace(int(number[0]), bot=seat.bot if verb == "bot" else None)
            case _:
                return None
        return view

    def _replace(self, number: int, bot: str | None) -> View:
        game_id, token = self._seat.game_id, self._host_token()
        return self._client.replace_seat(game_id, token, number, bot=bot, reopen=not bot).view

    def _host_token(self) -> str:
        if not self._seat.host_token:
            raise NotUnderstood("Only the host can do that.")
        return self._seat.host_token

    def _help(self) -> Table:
        table = Table.grid(padding=(0, 2))
        for word, meaning in (_FOR_ALL | (_FOR_THE_HOST if self._seat.host_token else {})).items():
            table.add_row(Text(word, "bold"), meaning)
        return table


def _as_typed(move: Move) -> Text:
    match move.WhichOneof("action"):
        case "card":
            return card_text(move.card)
        case "blind":
            return Text("yes" if move.blind else "no")
    return Text(write_move(move))
