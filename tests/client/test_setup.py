import inspect
import subprocess
import sys

import pytest
import trustme

from cardtable import client as sdk
from tests.client.support import connected
from tests.engine.pages import DOCS, code_in
from tests.support.server_process import ServerProcess

KEY = "a-key-that-is-long-enough"


@pytest.fixture(scope="module")
def guarded(tmp_path_factory):
    """A server with TLS and a key, and the file of its authority."""
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "own")
    with ServerProcess(tls_cert=folder / "own", tls_key=folder / "own", api_keys=KEY) as server:
        yield server.grpc_address, folder / "ca.pem"


async def test_tls_and_an_api_key(kind, guarded):
    address, ca_cert = guarded
    async with connected(kind, address, ca_cert=ca_cert, api_key=f"{KEY}\n") as calls:
        assert (await calls.new_game("spades")).game_id
    async with connected(kind, address, ca_cert=ca_cert) as calls:
        with pytest.raises(sdk.Unauthenticated) as caught:
            await calls.new_game("spades")
    assert caught.value.reason == "INVALID_API_KEY"
    async with connected(kind, address, tls=True, retry_seconds=0) as calls:
        with pytest.raises(sdk.Unavailable, match="give its CA certificate"):
            await calls.list_rules()


async def test_tls_towards_a_server_without_it_is_explained(kind, server):
    async with connected(kind, server.grpc_address, tls=True, retry_seconds=0) as calls:
        with pytest.raises(sdk.Unavailable, match="turn TLS off"):
            await calls.list_rules()


@pytest.mark.parametrize(
    ("given", "used"),
    [
        ("cards", "cards:50051"),
        (" a:1, [::1]:2 ", "a:1,[::1]:2"),
        (["dns:///a:1", "b:2"], "a:1,b:2"),
    ],
)
def test_addresses(given, used):
    assert repr(sdk.Client(given, api_key=KEY)) == f"Client({used!r})"


@pytest.mark.parametrize(
    "options",
    [
        *({"address": wrong} for wrong in ("", [], "http://secret@host:8080", "a:0", "a:65536")),
        {"api_key": "secret\nkey"},
        {"attempt_seconds": 0},
        {"retry_seconds": -1},
        {"ca_cert": __file__},
    ],
    ids=lambda options: next(iter(options)),
)
def test_bad_settings_are_refused_without_repeating_secrets(options):
    with pytest.raises(ValueError) as caught:
        sdk.Client(**options)
    assert "secret" not in str(caught.value)


def test_a_closed_client_says_so(direct):
    direct.list_rules()
    direct.close()
    with pytest.raises(RuntimeError, match="closed"):
        direct.list_rules()


def test_importing_it_loads_no_server_code():
    script = "import sys, cardtable.client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    ours = {name.split(".")[1] for name in loaded if name.startswith("cardtable.")}
    assert ours == {"client", "v1"}
    assert not {"redis", "starlette", "pydantic"} & set(loaded)


def test_the_pages_examples_run(server, capsys):
    code = code_in("python-sdk.md", "python").replace("localhost:50051", server.grpc_address)
    exec(code, names := {})
    names["client"].close()
    winners, refusal, count = capsys.readouterr().out.splitlines()
    assert winners.startswith("Winners: [") and refusal.startswith("NOT_YOUR_TURN - ")
    assert count == "20 games played"


def test_the_page_has_every_public_name():
    page = (DOCS / "python-sdk.md").read_text("utf-8")
    methods = [name for name in dir(sdk.AsyncClient) if not name.startswith("_")]
    assert [name for name in [*sdk.__all__, *methods] if f"`{name}" not in page] == []
    assert "seed" in inspect.signature(sdk.Client().new_game).parameters
