"""A player's place at a table, from sitting down to leaving."""

from dataclasses import dataclass

from cardtable.cli.terminal.invitation import Invitation
from cardtable.client import CardtableError
from cardtable.v1.view_pb2 import GAME_STATUS_WAITING, PLAYER_KIND_PLAYER, View

USUAL_BOT = "heuristic"


@dataclass(frozen=True, repr=False)
class Seat:
    invitation: Invitation
    token: str
    first_view: View
    # Empty unless this player made the table.
    host_token: str = ""
    # Whether the server ends with this command.
    is_private: bool = False
    # Who takes over a seat that is left or never filled.
    bot: str = USUAL_BOT

    @property
    def game_id(self) -> str:
        return self.invitation.game_id

    def leave(self, view: View) -> str:
        """Gets up from an unfinished game so that nobody is left waiting, and says how."""
        with self.invitation.server.connect(retry_seconds=0) as client:
            try:
                if self.host_token and (self.is_private or not has_company(view)):
                    client.delete_game(self.game_id, self.host_token)
                    return "You left, and the table is closed."
                if view.lock_seats and not self.host_token:
                    return "You left. At this table only the host can have a bot play for you."
                if view.lock_seats:
                    client.set_away(self.game_id, self.host_token, seat=view.seat)
                    return "You left, and a bot plays on in your name."
                if view.status == GAME_STATUS_WAITING:
                    client.replace_seat(self.game_id, self.token, view.seat, reopen=True)
                    return "You left, and your seat is open again."
                client.replace_seat(self.game_id, self.token, view.seat, bot=self.bot)
                return "You left, and a bot plays on in your seat."
            except CardtableError:
                return "You left the table."


def has_company(view: View) -> bool:
    return sum(player.kind == PLAYER_KIND_PLAYER for player in view.players) > 1
