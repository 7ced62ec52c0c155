"""Settings as operators type or paste them."""

import json
import random
import string

import httpx
import pytest
import trustme

from cardtable.server import flags
from cardtable.server.flags import WrongSetting, read_settings
from cardtable.server.settings import Settings
from cardtable.server.settings_command import settings_command
from tests.service.test_lifecycle import failed_start
from tests.support.games import ONE_HAND
from tests.support.redis_process import RedisProcess

WRAPPINGS = ["{}\n", "{}\r\n", "  {} ", '"{}"', "'{}'", '"{}"\n']
REDIS = {"redis_url": "redis://127.0.0.1"}


def keys_in(text):
    return flags.api_keys(read_settings({"api_keys": text}))


@pytest.mark.parametrize("wrapping", WRAPPINGS)
def test_quotes_and_white_space_around_any_value_are_dropped(wrapping):
    clean = {name: f.default for name, f in Settings.model_fields.items() if f.default is not None}
    clean |= {"otlp_endpoint": "http://127.0.0.1:4317", "redis_url": "redis://u:p@[::1]:7000/2"}
    expected = read_settings(clean)
    typed = read_settings({name: wrapping.format(value) for name, value in clean.items()})
    assert typed.model_dump(exclude={"redis_url"}) == expected.model_dump(exclude={"redis_url"})
    assert flags.redis_target(typed) == flags.redis_target(expected)


@pytest.mark.parametrize(
    ("name", "typed", "meant"),
    [
        ("log_level", "INFO", "info"),
        ("log_level", "Warn", "warning"),
        ("log_format", "JSON", "json"),
        ("redis_wait_replicas", "Auto", "auto"),
        ("redis_wait_replicas", "2", 2),
        ("host", "[::1]", "::1"),
        ("redis_prefix", "Cards", "Cards"),
    ],
)
def test_other_spellings(name, typed, meant):
    assert getattr(read_settings({name: typed, **REDIS}), name) == meant


@pytest.mark.parametrize("after", [[], ["--host=::1"], ["true"]])
def test_a_switch_needs_no_value(after):
    given = []
    settings_command(given.append)(["--redis-allow-data-loss", *after], standalone_mode=False)
    assert given[0]["redis_allow_data_loss"] == "true"


@pytest.mark.parametrize(("has_ipv6", "meant"), [(True, "::"), (False, "0.0.0.0")])
def test_every_address_can_be_asked_for_on_any_system(monkeypatch, has_ipv6, meant):
    monkeypatch.setattr("socket.has_dualstack_ipv6", lambda: has_ipv6)
    assert read_settings({"host": '"[::]"'}).host == meant


@pytest.mark.parametrize(
    "text",
    [
        "one,two\n",
        "one\r\ntwo\r\n",
        '"one,two"',
        " one , two,",
        '["one","two"]',
        '[\n  "one",\n  "two"\n]\n',
        """'["one", "two"]'""",
        '"["one", "two"]"\n',
    ],
)
def test_a_list_gives_its_keys_and_no_others(text):
    assert keys_in(text) == ("one", "two")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("'one', 'hunter2'", "item 1 has a quote"),
        ('one,"hunter2"', "item 2 has a quote"),
        ("\"'hunter2'\"", "item 1 has a quote"),
        ("[ 'one', 'hunter2' ]", "JSON list of strings"),
        ("[one, hunter2]", "JSON list of strings"),
        ("[1, 2]", "JSON list of strings"),
        (r'"[\"one\",\"hunter2\"]"', "JSON list of strings"),
        ("- one\n- hunter2\n", "YAML"),
        ("#old\nhunter2", "item 1 looks like a comment"),
        ("one\nhunter2 # for staging", "item 2 looks like a comment"),
        ("one hunter2", "item 1 holds a space"),
    ],
)
def test_an_ambiguous_list_is_refused_with_its_cause(text, cause):
    with pytest.raises(WrongSetting, match=f"--api-keys .*{cause}") as caught:
        keys_in(text)
    assert "hunter2" not in str(caught.value)


def test_json_can_give_any_key():
    chance = random.Random(1)
    for _ in range(50):
        ends = [chance.choices(string.punctuation, k=4) for _ in range(chance.randint(1, 3))]
        written = tuple(f"{a}{b}a key{c}{d}" for a, b, c, d in ends)
        assert keys_in(json.dumps(written)) == written


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("HTTPS://Cards.Example.com:443/", ["https://cards.example.com"]),
        ('["http://a.test:80", "http://a.test:443"]', ["http://a.test", "http://a.test:443"]),
        ("https://a.test; https://b.test", ["https://a.test", "https://b.test"]),
        ("https://bücher.test", ["https://xn--bcher-kva.test"]),
        ("http://[0:0:0:0:0:0:0:1]:3000", ["http://[::1]:3000"]),
        ("capacitor://localhost, app://.", ["capacitor://localhost", "app://."]),
        ('"*"', ["*"]),
        ("", []),
    ],
)
def test_origins_are_brought_to_the_form_that_browsers_send(text, meant):
    assert flags.cors_origins(read_settings({"cors_origins": text})) == meant


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("api_keys", '""'),
        ("api_keys", "[]"),
        ("api_keys", "“hunter2”"),
        ("cors_origins", "https://a.test/play"),
        ("cors_origins", "https://*.a.test"),
        ("cors_origins", "https://a.test:port"),
        ("cors_origins", 'https://a.test"'),
        ("cors_origins", "localhost:3000"),
        ("host", '""'),
        ("redis_url", "redis://:hunter2@$(REDIS_HOST):6379"),
        ("redis_url", "redis://redis 6379"),
        ("otlp_endpoint", '["http://127.0.0.1:4317"]'),
        ("tls_key", "-----BEGIN PRIVATE KEY-----\n" + "hunter2" * 999),
    ],
    ids=lambda value: value[:30],
)
def test_what_could_never_match_stops_the_start_by_name(name, text):
    with pytest.raises(WrongSetting, match=flags.flag_of(name)) as caught:
        read_settings({name: text})
    assert "hunter2" not in str(caught.value)


def test_a_path_is_tidied_only_if_no_file_has_that_very_name(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("ca.pem", "ca.pem "):
        trustme.CA().cert_pem.write_to_path(tmp_path / name)
    for typed, meant in (('"~/ca.pem"\n', "ca.pem"), (f"{tmp_path}/ca.pem ", "ca.pem ")):
        settings = read_settings({"redis_url": "rediss://127.0.0.1", "redis_ca_cert": typed})
        assert settings.redis_ca_cert == tmp_path / meant


def test_only_doubtful_secrets_get_a_warning():
    for text in ("one;two", r"one\ntwo", "${KEYS}"):
        assert flags.warnings(read_settings({"api_keys": text}))
    for text in ("one, two\n", '["one", "two"]', "a+b/c=="):
        assert not flags.warnings(read_settings({"api_keys": text}))


def test_a_collector_that_may_never_answer_gets_a_warning():
    for text in ("collector:4317", "grpc://collector:4317", "http://collector:4318/v1/traces"):
        assert flags.warnings(read_settings({"otlp_endpoint": text}))
    assert not flags.warnings(read_settings({"otlp_endpoint": "HTTP://collector:4317/"}))


@pytest.mark.slow
def test_a_password_is_used_as_given_and_named_if_redis_refuses_it(start_server, cleanup):
    redis = cleanup.enter_context(RedisProcess("requirepass \"'hunter2'\""))
    refused = failed_start(f"--redis-url={redis.url}", "--redis-password='hunter2'\n")
    assert "CARDTABLE_REDIS_PASSWORD" in refused
    assert "line end" in refused

    server = start_server(redis_url=redis.url, redis_password="'hunter2'", api_keys='["a", "b"]')
    url, key = f"{server.http_url}/v1/games", {"x-api-key": "b"}
    assert httpx.post(url, json=ONE_HAND, headers=key, trust_env=False).status_code == 200
    assert "it is in quotes" in server.log_text()
