"""The API over `/v1/socket`, as a client with only a WebSocket and a JSON parser uses it."""

import itertools
import json
import threading
from collections import defaultdict, deque

from google.rpc import code_pb2
from websockets.sync.client import connect

from tests.support.wire import PATIENCE, Refused, Stream


def socket_url(server):
    return server.http_url.replace("http", "ws", 1) + "/v1/socket"


def open_socket(server, **options):
    defaults = {"proxy": None, "ping_interval": None, "open_timeout": PATIENCE, "close_timeout": 0}
    return connect(socket_url(server), legacy=True, **{**defaults, "max_size": None, **options})


def refused_by(status):
    info = status["details"][0]
    assert info["domain"] == "cardtable"
    name = code_pb2.Code.Name(status["code"])
    return Refused(name, info["reason"], status["message"], info.get("metadata", {}))


class Socket:
    """All its calls and watches share one connection."""

    def __init__(self, server, **options):
        self.connection = open_socket(server, **options)
        self._ids = map(str, itertools.count())
        self._results = defaultdict(deque)
        self._reading = threading.Lock()

    def send(self, **call):
        call.setdefault("id", next(self._ids))
        self.connection.send(json.dumps({k: v for k, v in call.items() if v is not None}))
        return call["id"]

    def result(self, call_id):
        while not self._results[call_id]:
            with self._reading:
                if not self._results[call_id]:
                    result = json.loads(self.connection.recv(PATIENCE))
                    self._results[result["id"]].append(result)
        return self._results[call_id].popleft()

    def call(self, name, /, token=None, key=None, **fields):
        field = name[0].lower() + name[1:]
        result = self.result(self.send(token=token, apiKey=key, **{field: fields}))
        if "status" in result:
            assert result.keys() == {"id", "status"}
            raise refused_by(result["status"])
        assert result.keys() == {"id", field}
        return result[field]

    def watch(self, token=None, key=None, **fields):
        """Returns once the watch has begun. Heartbeats are left out."""
        watch_id = self.send(token=token, apiKey=key, watch=fields)
        # One game's calls run in order, so any refusal comes before this call's result.
        self.result(self.send(getView={"gameId": fields["gameId"]}))
        if (results := self._results[watch_id]) and "status" in results[0]:
            raise refused_by(results[0]["status"])
        return Stream(self._updates(watch_id), lambda: self.call("Unwatch", id=watch_id))

    def _updates(self, watch_id):
        while "done" not in (result := self.result(watch_id)):
            if not result["update"]["heartbeat"]:
                yield result["update"]
        if "status" in result:
            raise refused_by(result["status"])

    def close(self):
        self.connection.close()
