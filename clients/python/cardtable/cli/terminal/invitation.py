"""What a host sends to friends."""

import re
import shlex
from typing import NamedTuple

from cardtable.cli.terminal.flags import Server
from cardtable.tournament.errors import BadInput

_GAME_AND_CODE = r"(?P<game_id>[\w-]+)/(?P<code>[\w-]+)/?"
_TERMINAL = re.compile(rf"(?P<address>[^/\s]+)/{_GAME_AND_CODE}", re.A)
# A link has the HTTP port, so the gRPC one is left to its default.
_WEB = re.compile(rf"https?://(?P<address>[^/\s]+?)(:\d+)?(/\S*)?#/join/{_GAME_AND_CODE}", re.A)


class Invitation(NamedTuple):
    server: Server
    game_id: str
    code: str
    web_url: str = ""

    def instructions(self) -> list[str]:
        address = self.server.address.replace(" ", "")
        command = ["cardtable", "play", "join", f"{address}/{self.game_id}/{self.code}"]
        if self.server.tls or self.server.ca_cert:
            command.append("--tls")
        lines = ["Friends join with this command:", f"  {shlex.join(command)}"]
        if self.web_url:
            lines += ["or in a browser:", f"  {self.web_url}/#/join/{self.game_id}/{self.code}"]
        return lines


def read_invitation(text: str) -> Invitation:
    found = _TERMINAL.fullmatch(text.strip()) or _WEB.fullmatch(text.strip())
    if found is None:
        raise BadInput(
            "An invitation looks like HOST:PORT/GAME_ID/INVITE_CODE, or is the web table's link. "
            "Check that all of it was copied."
        )
    server = Server(found["address"], tls=found[0].startswith("https://"))
    return Invitation(server, found["game_id"], found["code"])
