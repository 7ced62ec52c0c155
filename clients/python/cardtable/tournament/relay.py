"""Runs an HTTP bot or a house bot as a `cmd:` bot, for `cardtable bot connect`.

Usage: python -m cardtable.tournament.relay URL_OR_NAME
"""

import json
import sys
from importlib import import_module
from typing import Any
from urllib.request import Request, urlopen

from google.protobuf.json_format import MessageToDict, ParseDict

from cardtable.v1.view_pb2 import View

_TIMEOUT_SECONDS = 3600


def post(url: str, line: bytes) -> bytes:
    request = Request(url, line, {"content-type": "application/json"})
    with urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
        body: bytes = response.read()
    return body


def house_answer(name: str, message: dict[str, Any]) -> dict[str, Any]:
    try:
        registry = import_module("cardtable.bots.registry")
    except ModuleNotFoundError:
        sys.exit("This install has no house bots. The package cardtable has them.")
    view = ParseDict(message["view"], View(), ignore_unknown_fields=True)
    move = registry.house_bot(view.WhichOneof("game"), name).choose(view, message["random"])
    return {"id": message["id"], **MessageToDict(move)}


def serve(target: str) -> None:
    for line in sys.stdin.buffer:
        message = json.loads(line)
        body = post(target, line) if "://" in target else None
        if message["type"] == "move":
            answer = house_answer(target, message) if body is None else json.loads(body)
            print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
