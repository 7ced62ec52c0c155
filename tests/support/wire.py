"""The API without the SDK: JSON in and out over each transport, and no retries."""

import json
import re

import grpc
import httpx
from google.protobuf.json_format import MessageToDict, ParseDict
from google.rpc import code_pb2, error_details_pb2, status_pb2

from cardtable.api.methods import METHODS
from cardtable.v1.game_service_pb2 import BatchRequest
from cardtable.v1.game_service_pb2_grpc import GameServiceStub

PATIENCE = 60


class Refused(Exception):
    def __init__(self, status, reason, message, metadata=()):
        super().__init__(status, reason, message)
        self.status, self.reason, self.message = status, reason, message
        self.metadata = dict(metadata)


def refusal(action, *arguments, **keywords):
    try:
        outcome = action(*arguments, **keywords)
    except Refused as refused:
        return refused
    raise AssertionError(f"the call succeeded: {outcome}")


def as_dict(message):
    return MessageToDict(message, always_print_fields_with_no_presence=True)


def _headers(token, key):
    headers = {} if token is None else {"authorization": f"Bearer {token}".strip()}
    return headers | ({"x-api-key": key} if key else {})


def _from_json(body):
    error = body["error"]
    info = error["details"][0]
    assert info["domain"] == "cardtable"
    return Refused(error["status"], info["reason"], error["message"], info.get("metadata", {}))


def from_status(status):
    info = error_details_pb2.ErrorInfo()
    assert status.details[0].Unpack(info)
    assert info.domain == "cardtable"
    return Refused(code_pb2.Code.Name(status.code), info.reason, status.message, info.metadata)


def from_rpc_error(error):
    details = dict(error.trailing_metadata() or ()).get("grpc-status-details-bin")
    if details is None:
        return Refused(error.code().name, "", error.details())
    refused = from_status(status_pb2.Status.FromString(details))
    assert (refused.status, refused.message) == (error.code().name, error.details())
    return refused


class Rest:
    def __init__(self, server):
        limits = httpx.Limits(max_connections=None)
        self.http = httpx.Client(
            base_url=server.http_url, timeout=PATIENCE, trust_env=False, verify=False, limits=limits
        )

    def _request(self, name, fields, token, key=None):
        method, fields = METHODS[name], dict(fields)
        in_path = "{game_id}" in method.http_path
        path = method.http_path.format(game_id=fields.pop("gameId", "") if in_path else "")
        place = {"json": fields} if method.http_verb == "POST" else {"params": fields}
        return self.http.build_request(
            method.http_verb, path, headers=_headers(token, key), **place
        )

    def call(self, name, /, token=None, key=None, **fields):
        response = self.http.send(self._request(name, fields, token, key))
        if response.status_code != 200:
            raise _from_json(response.json())
        return response.json()

    def watch(self, token=None, key=None, **fields):
        """Returns once the watch has begun. Heartbeats are left out."""
        response = self.http.send(self._request("Watch", fields, token, key), stream=True)
        if response.status_code >= 400:
            raise _from_json(json.loads(response.read()))
        return Stream(self._updates(response), response.close)

    def _updates(self, response):
        event = {}
        for line in response.iter_lines():
            if line:
                name, _, value = line.partition(": ")
                event[name] = value
                continue
            if event.get("event") == "error":
                raise _from_json(json.loads(event["data"]))
            if "data" in event:
                update = json.loads(event["data"])
                assert event.keys() == {"id", "data"}
                assert event["id"] == update["etag"]
                yield update
            event = {}

    def close(self):
        self.http.close()


class Grpc:
    def __init__(self, server):
        options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
        self.channel = grpc.insecure_channel(server.grpc_address, options)
        self.stub = GameServiceStub(self.channel)

    def call(self, name, /, token=None, key=None, **fields):
        request = ParseDict(fields, METHODS[name].request_type())
        metadata = tuple(_headers(token, key).items())
        try:
            return as_dict(getattr(self.stub, name)(request, metadata=metadata, timeout=PATIENCE))
        except grpc.RpcError as error:
            raise from_rpc_error(error) from None

    def watch(self, token=None, key=None, **fields):
        request = ParseDict(fields, METHODS["Watch"].request_type())
        metadata = tuple(_headers(token, key).items())
        stream = self.stub.Watch(request, metadata=metadata, timeout=3 * PATIENCE)
        stream.initial_metadata()
        return Stream(self._updates(stream), stream.cancel)

    def _updates(self, stream):
        try:
            yield from (as_dict(update) for update in stream if not update.heartbeat)
        except grpc.RpcError as error:
            raise from_rpc_error(error) from None

    def close(self):
        self.channel.close()


class Batched(Grpc):
    """Each call is the one item of a `Batch` stream."""

    def call(self, name, /, token=None, key=None, **fields):
        field = re.sub("(?<=.)([A-Z])", r"_\1", name).lower()
        message = ParseDict({"calls": [{"token": token, field: fields}]}, BatchRequest())
        metadata = tuple(_headers(None, key).items())
        (reply,) = self.stub.Batch(iter([message]), metadata=metadata, timeout=PATIENCE)
        (result,) = reply.results
        if result.HasField("status"):
            assert result.WhichOneof("response") is None
            raise from_status(result.status)
        assert result.WhichOneof("response") == field
        return as_dict(getattr(result, field))


class Stream:
    def __init__(self, updates, close):
        self._updates, self.close = updates, close

    def __iter__(self):
        return self._updates

    def next(self):
        return next(self._updates)

    def until(self, version):
        updates = [self.next()]
        while updates[-1]["version"] < version:
            updates.append(self.next())
        return updates

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()
