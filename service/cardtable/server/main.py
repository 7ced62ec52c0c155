"""The `cardtable` command of the server-only install."""

import sys

from cardtable.server.launch import SERVE, STORE, launch


def main() -> None:
    launch({"serve": SERVE, "store": STORE}, "cardtable-server", sys.argv[1:])
