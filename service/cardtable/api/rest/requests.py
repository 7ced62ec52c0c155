"""An HTTP request to a call's request message."""

import re
from typing import Any
from urllib.parse import parse_qsl

from starlette.types import Receive, Scope

from cardtable.api.bodies import inflate, parse_in_turn, read_body
from cardtable.api.methods import WATCH, Method
from cardtable.api.rest.json_in import fill_from_query, parse_json
from cardtable.api.rest.json_text import without_repeats
from cardtable.engine.errors import excerpt, quoted
from cardtable.runtime import budget
from cardtable.tables.model.errors import invalid

# The key in an ASGI scope of the request's `Hold`.
HOLD = "cardtable.hold"
# Parameters that clients add only to get past caches: jQuery's `_`, a bare number, and the like.
_CACHE_BUSTER = re.compile(
    r"_\w*|[0-9.]+|t|ts|timestamp|cb|rand(om)?|no_?cache|cache_?bust(er)?", re.I
)


def headers_of(scope: Scope) -> dict[str, str]:
    return {
        name.decode("latin-1"): value.decode(errors="replace") for name, value in scope["headers"]
    }


async def read_request(
    method: Method, game_id: str | None, headers: dict[str, str], scope: Scope, receive: Receive
) -> Any:
    """Moves a watch's `access_token` into `headers`."""
    query = _read_query(method, scope["query_string"]) if scope["query_string"] else {}
    if method is WATCH and "access_token" in query:
        token = query.pop("access_token")
        # A header of another scheme, such as Basic, is a proxy's.
        if not headers.get("authorization", "").lower().startswith("bearer "):
            headers["authorization"] = f"Bearer {token}"
    if method.http_verb != "POST":
        request = method.request_type()
        fill_from_query(request, query)
    elif query:
        name = next(iter(query))
        message = f"This call takes a JSON body, and no {quoted(name)} in its URL."
        raise invalid(message, field=excerpt(name))
    else:
        body = await read_body(method, headers, receive)
        if "content-encoding" in headers:
            body = await inflate(method, body, headers["content-encoding"], scope[HOLD])
        request = await parse_in_turn(method, body, parse_json, scope[HOLD])

    if game_id is not None:
        _merge(request, "game_id", game_id, "The path and gameId")
    if "idempotency-key" in headers and method.http_verb != "GET":
        _merge(request, "request_id", headers["idempotency-key"], "Idempotency-Key and requestId")
    if method is WATCH and headers.get("last-event-id"):
        request.after = headers["last-event-id"]
    return request


def _read_query(method: Method, query: bytes) -> dict[str, Any]:
    limit = budget.MAX_QUERY_PARAMETERS
    try:
        pairs = parse_qsl(query.decode(errors="replace"), True, max_num_fields=limit)
    except ValueError:
        raise invalid(f"The URL has over {limit} parameters.", max=limit) from None
    fields, single = method.request_type.DESCRIPTOR.fields_by_name, []
    lists: dict[str, list[str]] = {}
    for name, value in pairs:
        # Clients write a list as a=1&a=2, a=1,2, a[]=1 or a[0]=1.
        bare = name.partition("[")[0]
        if bare in fields and fields[bare].is_repeated:
            lists.setdefault(bare, []).extend(filter(None, value.split(",")))
        elif not _CACHE_BUSTER.fullmatch(name):
            single.append((name, value))
    return without_repeats(single) | lists


def _merge(request: Any, field: str, value: str, both: str) -> None:
    if getattr(request, field) not in ("", value):
        raise invalid(f"{both} differ. Give one of them.")
    setattr(request, field, value)
