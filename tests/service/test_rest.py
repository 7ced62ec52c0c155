"""What only HTTP has: bodies as people type them, routes, headers, pages."""

import codecs
import json

import httpx
import pytest
from google.protobuf.json_format import ParseDict
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cardtable.api.methods import METHODS
from cardtable.protojson import to_json
from tests.support.games import BOT, Game
from tests.support.wire import as_dict

BODY = '{"spades": {"target_score": "300", "maxHands": 2.0}, "seed": "å", "clock": null}\r\n'


def error_of(response):
    error = response.json()["error"]
    assert error["code"] == response.status_code
    return response.status_code, error["details"][0]["reason"]


@pytest.mark.parametrize(
    "body",
    [BODY.encode(), codecs.BOM_UTF8 + BODY.encode(), BODY.encode("utf-16")],
    ids=["plain", "byte-order mark", "UTF-16"],
)
def test_a_body_is_read_whatever_its_spelling_and_content_type(rest, body):
    form = {"content-type": "application/x-www-form-urlencoded"}
    rules = rest.http.post("/v1/games", content=body, headers=form).json()["view"]["spades"][
        "rules"
    ]
    assert (rules["targetScore"], rules["maxHands"]) == (300, 2)


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        (b"{'spades': {}}", "line 1, column 2"),
        (b"[1]", "must be a JSON object"),
        (b"\xe5", "UTF-8"),
        (b'{"spades": {"targetscore": 1}}', "'targetscore' in spades. Did you mean targetScore?"),
        (b'{"spades": {}, "stortok": {}}', "only one of spades and stortok"),
        (b'{"spades": {}, "spades": {}}', "given twice"),
        (b'{"spades": {"maxHands": 1, "max_hands": 2}}', "only one of"),
        (b'{"spades": {"maxHands": true}}', "spades.maxHands must be a whole number"),
        (b'{"spades": {"maxHands": 1.5}}', "whole number"),
        (b'{"spades": {"maxHands": 1e999}}', "whole number"),
        (b'{"spades": {"maxHands": NaN}}', "NaN"),
        (b'{"spades": {"maxHands": 2147483648}}', "out of range"),
        (b'{"spades": {"maxHands": ' + b"9" * 5000 + b"}}", "too long"),
        (b'{"spades": {"blindBid": "nil"}}', "SPADES_BLIND_BID_NIL"),
        (b'{"spades": {}, "seats": [null]}', "seats[0] must be a JSON object"),
        (b'{"spades": {}, "seats": {"name": "A"}}', "seats must be a list"),
        (b'{"spades": {}, "seed": 7}', "seed must be text"),
        (b'{"spades": {}, "seed": "\\ud800"}', "surrogate"),
        (b'{"\\ud800": 1}', "There is no field"),
        (b'{"spades": {}, "clock": {"turn": 30}}', '"30s"'),
        (b"[" * 60_000, "nested far deeper"),
        (b'{"seats": [' + b"[]," * 100_000, "over 65,536 values"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_body_is_refused_with_its_cause(rest, body, hint):
    response = rest.http.post("/v1/games", content=body)
    assert error_of(response) == (400, "INVALID_REQUEST")
    assert hint in response.json()["error"]["message"]


def test_brackets_inside_text_are_not_nesting(rest):
    assert Game(rest, seed='"[' * 100).view()["creatorChoseCards"]


def test_a_body_over_the_limit_is_413_with_or_without_a_length(rest):
    body = b" " * (2**20 + 1)
    for content in (body, iter([body])):
        assert error_of(rest.http.post("/v1/games", content=content)) == (413, "REQUEST_TOO_LARGE")


def test_wrong_paths_verbs_and_parameters(rest):
    base = f"/v1/games/{Game(rest).id}"
    assert error_of(rest.http.get("/v1/nothing")) == (404, "ROUTE_NOT_FOUND")
    assert error_of(rest.http.post(f"{base}/pass")) == (404, "ROUTE_NOT_FOUND")
    for path in (
        "/%2e%2e/%2e%2e/errors.py",
        "/docs/%2e%2e/%2e%2e/errors.py",
        "/%00",
        "/" + "a" * 300,
    ):
        assert error_of(rest.http.get(path)) == (404, "ROUTE_NOT_FOUND")
    assert error_of(rest.http.get(f"{base}/bid")) == (405, "METHOD_NOT_ALLOWED")
    assert rest.http.put("/v1/games").headers["allow"] == "GET, HEAD, POST"
    assert error_of(rest.http.post("/healthz")) == (405, "METHOD_NOT_ALLOWED")
    for query in ("sheet=true", "scoreSheet=maybe", "access_token=x", "gameId=other"):
        assert error_of(rest.http.get(f"{base}/view?{query}")) == (400, "INVALID_REQUEST")
    assert rest.http.get(f"{base}/view?score_sheet=True").headers["cache-control"] == "no-store"


def test_idempotency_key_is_the_request_id(rest):
    game = Game(rest)
    headers = {"Authorization": f"bearer  {game.tokens[0]}", "Idempotency-Key": "one"}
    url = f"/v1/games/{game.id}/bid"
    first = rest.http.post(url, json={"tricks": 2}, headers=headers).json()
    assert game.call("Bid", game.tokens[0], tricks=2, requestId="one")["events"] == first["events"]
    both = rest.http.post(url, json={"tricks": 2, "requestId": "two"}, headers=headers)
    assert error_of(both) == (400, "INVALID_REQUEST")


def test_pages_on_localhost_alone_may_call_by_default(rest, start_server, connect):
    def allows(api, origin):
        asking = {
            "origin": origin,
            "access-control-request-method": "POST",
            "access-control-request-headers": "authorization, idempotency-key",
        }
        preflight = api.http.options("/v1/games", headers=asking)
        refused = api.http.post("/v1/games", headers={"origin": origin})
        answers = {r.headers.get("access-control-allow-origin") for r in (preflight, refused)}
        return answers == {origin}

    assert allows(rest, "http://localhost:5173")
    assert not allows(rest, "http://localhost.example.com")
    configured = connect(start_server(cors_origins="https://Cards.example/, https://b.example"))
    assert allows(configured, "https://cards.example")
    assert not allows(configured, "http://localhost:5173")


def test_the_json_is_what_protobufs_own_printer_gives(rpc):
    pace = {"clock": {"turn": "90.5s"}, "labels": {"a": "ö"}, "seats": [{}, BOT, BOT]}
    for rules in ({"spades": {"maxHands": 2}}, {"stortok": {}}):
        game = Game(rpc, rules, **pace)
        game.play()
        for name, response in [
            ("NewGame", game.created),
            ("GetView", game.call("GetView", game.tokens[0], scoreSheet=True)),
            ("ListUpdates", game.call("ListUpdates", game.tokens[0], fromStart=True, pageSize=999)),
            ("GetRecord", game.call("GetRecord", game.host)),
            ("ListRules", rpc.call("ListRules")),
        ]:
            message = ParseDict(response, METHODS[name].response_type())
            assert json.loads(to_json(message)) == as_dict(message)


def field_names(descriptor):
    for field in descriptor.fields:
        yield field.json_name
        if field.message_type:
            yield from field_names(field.message_type)


POSTS = [method for method in METHODS.values() if method.http_verb == "POST"]
NAMES = st.sampled_from(sorted({n for m in POSTS for n in field_names(m.request_type.DESCRIPTOR)}))
LEAVES = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=4)
VALUES = st.recursive(
    LEAVES | st.sampled_from(["1s", "AS", "random", "classic"]),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=6,
)


@pytest.mark.slow
@settings(max_examples=300, suppress_health_check=list(HealthCheck))
@given(data=st.data(), method=st.sampled_from(POSTS))
def test_no_body_yields_a_server_error(rest, data, method):
    game = Game(rest, seats=[{}, {}, {}])
    own = st.sampled_from([field.json_name for field in method.request_type.DESCRIPTOR.fields])
    body = data.draw(st.dictionaries(own, VALUES, max_size=3))
    if method.name == "NewGame":
        body.setdefault("spades", {})
    response = rest.http.post(
        method.http_path.format(game_id=game.id),
        content=json.dumps(body),
        headers={"authorization": f"Bearer {game.tokens[0]}"},
    )
    assert response.status_code < 500
    if response.status_code != 200:
        assert game.view()["version"] == 1


def test_a_page_is_sent_again_only_if_it_has_changed(server):
    def get(etag):
        url = f"{server.http_url}/table.js"
        return httpx.get(url, headers={"if-none-match": etag}, trust_env=False)

    first = get('"older"')
    assert (first.status_code, "javascript" in first.headers["content-type"]) == (200, True)
    # A proxy that compresses the answer makes its etag weak.
    again = get(f'"older", W/{first.headers["etag"]}')
    assert (again.status_code, again.content) == (304, b"")
