"""An OpenAPI operation for each call that has a `google.api.http` option."""

import re
from dataclasses import dataclass, field

from google.api import annotations_pb2
from google.protobuf.descriptor import MethodDescriptor

from scripts.openapi_errors import error_response
from scripts.openapi_protos import Protos, camel_case
from scripts.openapi_schemas import Json, Schemas, reference

SECURITY_SCHEMES: Json = {
    "token": {
        "type": "http",
        "scheme": "bearer",
        "description": "A seat's token or the host's, from `NewGame`, `JoinGame` or `ReplaceSeat`. "
        "A private game is also shown to its watch token, and to its invite code while a seat is "
        "open.",
    },
    "accessToken": {
        "type": "apiKey",
        "in": "query",
        "name": "access_token",
        "description": "The same token, for `EventSource`, which cannot send a header.",
    },
    "apiKey": {
        "type": "apiKey",
        "in": "header",
        "name": "x-api-key",
        "description": "One of the server's API keys; `ListRules` says whether it has any. "
        "Or a backend's key, which serves as the host's token for that backend's games.",
    },
}
PARAMETERS: Json = {
    "IdempotencyKey": {
        "name": "Idempotency-Key",
        "in": "header",
        "description": "Another way to give `requestId`, with the same limits.",
        "schema": {"type": "string", "maxLength": 128},
    },
    "LastEventId": {
        "name": "Last-Event-ID",
        "in": "header",
        "description": "The etag to resume after, which `EventSource` sends when it reconnects. "
        "It overrides `after` and `fromStart`.",
        "schema": {"type": "string"},
    },
}
EVENT_STREAM = (
    "Server-sent events. Each is unnamed, has the etag as its `id` and an `Update` as its `data`. "
    "An idle stream gets comment lines. A failure after the stream began is one event named "
    "`error`, with an `ErrorResponse` as its `data`, and then the stream closes."
)

ANYONE: Json = {}
TOKEN: Json = {"token": []}
KEY: Json = {"apiKey": []}
HOST = [TOKEN, KEY]


@dataclass(frozen=True)
class Call:
    """What the protos leave unsaid about a call."""

    tag: str
    summary: str
    security: list[Json]
    # Beyond those that follow from having a game id or a body.
    statuses: list[int] = field(default_factory=list)
    examples: Json = field(default_factory=dict)


NEW_GAMES = {
    "Spades against bots": {"spades": {}, "seats": [{"name": "Ada"}, *[{"bot": "heuristic"}] * 3]},
    "Stortok with a friend": {
        "stortok": {"deals": 1},
        "seats": [{"name": "Ada"}, {"open": True}, {"bot": "heuristic"}],
        "clock": {"turn": "120s"},
    },
}
BIDS = {"Three tricks": {"tricks": 3}, "Turn the blind bid down": {"blind": False}}
PLAYS = {"A card": {"card": "AS"}, "Pick up": {"pickUp": True}}
JOINS = {"Any open seat": {"inviteCode": "INVITE_CODE", "name": "Bo"}}
REPLACEMENTS = {
    "With a bot": {"seat": 1, "bot": "heuristic"},
    "With a new token": {"seat": 1, "newToken": True},
}
PAUSES = {"Pause": {"paused": True}, "Resume": {"paused": False}}
AWAYS = {"Step away": {"away": True}, "Come back": {"away": False}}
RESIGNATIONS = {"Now": {}, "Against a seat, with the host's token": {"seat": 1}}
EXPANSIONS = {"A stored game": {"gameId": "GAME_ID"}}
CALLS = {
    "ListRules": Call("Games", "List the rules", []),
    "NewGame": Call("Games", "Create a game", [KEY, ANYONE], [401, 403, 429], NEW_GAMES),
    "GetView": Call("Games", "See the table", [*HOST, ANYONE]),
    "GetRecord": Call("Games", "Get a finished game", HOST, [403]),
    "ExpandRecord": Call(
        "Games", "Step through a finished game", [*HOST, ANYONE], [401, 403, 404], EXPANSIONS
    ),
    "PauseGame": Call("Games", "Pause or resume a game", HOST, [403], PAUSES),
    "EndGame": Call("Games", "End a game with no result", HOST, [403], {"Now": {}}),
    "Rematch": Call("Games", "Ask for a rematch", [TOKEN], [429], {"Now": {}}),
    "DeleteGame": Call("Games", "Delete a game", HOST, [403]),
    "RenewWatchToken": Call("Games", "Replace the watch token", HOST, [403, 429], {"Now": {}}),
    "Bid": Call("Moves", "Bid", [TOKEN], [409], BIDS),
    "Play": Call("Moves", "Play or pick up", [TOKEN], [409], PLAYS),
    "Resign": Call("Moves", "Resign, or forfeit a seat", HOST, [403], RESIGNATIONS),
    "GetHint": Call("Moves", "Get a hint", [TOKEN]),
    "JoinGame": Call("Seats", "Take an open seat", [], [403], JOINS),
    "ReplaceSeat": Call("Seats", "Replace a player", HOST, [403, 409, 429], REPLACEMENTS),
    "SetAway": Call("Seats", "Step away or come back", HOST, [403, 429], AWAYS),
    "Watch": Call("Updates", "Stream updates", [*HOST, {"accessToken": []}, ANYONE], [429]),
    "ListUpdates": Call("Updates", "Poll for updates", [*HOST, ANYONE], [429]),
    "ListGames": Call("Backends", "List a backend's games", [KEY], [403]),
    "ListNotices": Call("Backends", "Poll for notices", [KEY], [403, 429]),
}
TAGS = {
    "Games": "Create, see and delete games.",
    "Moves": "Move for a seat. The view's `legal` lists all that it may do.",
    "Seats": "Change who sits where.",
    "Updates": "Follow a game, as a seat or a spectator.",
    "Backends": "Find and hear of the games that your own server created with its key.",
}


def route(method: MethodDescriptor) -> tuple[str, str] | None:
    """The call's HTTP verb and path, if it has them."""
    rule = method.GetOptions().Extensions[annotations_pb2.http]
    verb = rule.WhichOneof("pattern")
    return (verb, getattr(rule, verb)) if verb else None


def paths(protos: Protos, schemas: Schemas, methods: list[MethodDescriptor]) -> Json:
    found: Json = {}
    for method in sorted(methods, key=lambda method: list(CALLS).index(method.name)):
        if routed := route(method):
            verb, path = routed
            item = found.setdefault(camel_case(path), {})
            item[verb] = _operation(protos, schemas, method, verb, re.findall(r"{(\w+)}", path))
    return found


def _operation(
    protos: Protos, schemas: Schemas, method: MethodDescriptor, verb: str, in_path: list[str]
) -> Json:
    call, has_body = CALLS[method.name], verb == "post"
    operation: Json = {
        "operationId": method.name,
        "tags": [call.tag],
        "summary": call.summary,
        "description": protos.comment(method.full_name),
        "security": call.security,
        "parameters": _parameters(protos, schemas, method, in_path, has_body),
    }
    if has_body:
        content = {
            "schema": schemas.message(method.input_type, request=True, without=in_path),
            "examples": {
                re.sub(r"\W+", "-", summary.lower()): {"summary": summary, "value": value}
                for summary, value in call.examples.items()
            },
        }
        required = {} not in call.examples.values()
        operation["requestBody"] = {"required": required, "content": {"application/json": content}}
    statuses = {400, 500, 503, *call.statuses}
    statuses |= {401, 404} if in_path else set()
    statuses |= {413} if has_body else set()
    failures = {str(code): error_response(code) for code in sorted(statuses)}
    return operation | {"responses": _successes(protos, schemas, method) | failures}


def _parameters(
    protos: Protos, schemas: Schemas, method: MethodDescriptor, in_path: list[str], has_body: bool
) -> list[Json]:
    parameters = []
    for each in method.input_type.fields:
        if each.name in in_path or not has_body:
            schema = schemas.field(each, request=True)
            place = {"in": "path", "required": True} if each.name in in_path else {"in": "query"}
            # A choice's comment continues that of its oneof.
            context = (
                protos.comment(each.containing_oneof.full_name) if each.containing_oneof else ""
            )
            description = f"{context}\n\n{schema.pop('description')}".strip()
            described = {"description": description, "schema": schema}
            parameters.append({"name": each.json_name, **place, **described})
    if "request_id" in method.input_type.fields_by_name:
        parameters.append(reference("IdempotencyKey", "parameters"))
    if method.server_streaming:
        parameters.append(reference("LastEventId", "parameters"))
    return parameters


def _successes(protos: Protos, schemas: Schemas, method: MethodDescriptor) -> Json:
    schema = schemas.message(method.output_type, request=False)
    if not method.server_streaming:
        description = protos.comment(method.output_type.full_name)
        content = {"application/json": {"schema": schema}}
        return {"200": {"description": description, "content": content}}
    # OpenAPI 3.1 has no word for the items of a stream.
    stream = {"text/event-stream": {"x-event-data": schema}}
    return {
        "200": {"description": EVENT_STREAM, "content": stream},
        "204": {"description": "The game is over and nothing follows, so `EventSource` stops."},
    }
