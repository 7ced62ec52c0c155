"""The flags that commands share, and the server that they name."""

import os
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from cardtable.client import Client
from cardtable.tournament.errors import BadInput


def flag(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


def key_and_value(rule: str) -> tuple[str, str]:
    key, equals, value = rule.partition("=")
    if not equals:
        raise BadInput(f"--rule should be KEY=VALUE, such as target_score=200; not {rule!r}.")
    return key, value


Tls = Annotated[bool, typer.Option("--tls", help="Reaches the server over TLS.")]
CaCert = Annotated[
    Path | None, flag("--ca-cert", "FILE", "The PEM authority to trust. Implies --tls.")
]
Save = Annotated[Path | None, flag("--save", "FILE", "Writes the finished game's record here.")]


class Server(NamedTuple):
    address: str
    tls: bool = False
    ca_cert: Path | None = None

    def connect(self, retry_seconds: float = 2) -> Client:
        """By default it gives up soon, so that a mistyped address is reported soon."""
        try:
            return Client(
                self.address,
                api_key=os.environ.get("CARDTABLE_API_KEY"),
                tls=self.tls,
                ca_cert=self.ca_cert,
                retry_seconds=retry_seconds,
            )
        except ValueError as error:
            raise BadInput(str(error)) from None
