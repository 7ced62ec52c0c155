"""`helm test`: creates a game through the Service, makes a move, and deletes the game."""

import json
import os
import re
import ssl
import sys
import time
import uuid
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from cardtable.server.spellings import items

PATIENCE_SECONDS = 120
# The certificate is for the public name, not for the Service's.
ANY_CERTIFICATE = ssl.create_default_context()
ANY_CERTIFICATE.check_hostname, ANY_CERTIFICATE.verify_mode = False, ssl.CERT_NONE


def first_key() -> str:
    if entries := re.sub(r"(?m)^\s*#.*", "", os.environ.get("BACKEND_KEYS", "")):
        return items(entries)[0].partition("=")[2]
    return next(iter(items(os.environ.get("CARDTABLE_API_KEYS", ""))), "")


def call(method: str, path: str, headers: dict[str, str], body: object = None) -> Any:
    """Tries again while the server is out of reach or unavailable."""
    data = None if body is None else json.dumps(body).encode()
    request = Request(f"{os.environ['SERVER_URL']}/v1/games{path}", data, headers, method=method)
    give_up_at = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            with urlopen(request, timeout=30, context=ANY_CERTIFICATE) as reply:
                return json.load(reply)
        except OSError as error:
            is_refusal = isinstance(error, HTTPError) and error.code != 503
            if is_refusal or time.monotonic() > give_up_at:
                detail = error.read().decode() if isinstance(error, HTTPError) else ""
                sys.exit(f"{method} {request.full_url} failed: {error} {detail}")
        time.sleep(1)


def bearer(token: str) -> dict[str, str]:
    return {"authorization": f"Bearer {token}"}


key = first_key()
wanted = {"spades": {}, "requestId": uuid.uuid4().hex}
game = call("POST", "", {"x-api-key": key} if key else {}, wanted)
path, player = f"/{game['gameId']}", bearer(game["seats"][0]["token"])
call("POST", f"{path}/bid", player, {"tricks": 3, "requestId": "bid"})
version = call("GET", f"{path}/view", player)["view"]["version"]
call("DELETE", path, bearer(game["hostToken"]))
if version != 2:
    sys.exit(f"After one move, the game is at version {version} and not 2.")
print("Created a game, made a bid, read it back and deleted the game.")
