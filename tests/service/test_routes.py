"""Two calls may share a path, if their HTTP methods differ."""

import asyncio
from dataclasses import replace

import httpx

from cardtable.api.methods import METHODS
from cardtable.api.rest.requests import HOLD
from cardtable.api.rest.routes import Routes
from cardtable.runtime.accounts import Hold, Ledger
from cardtable.runtime.workload import Workload


class Recorder(list):
    workload = Workload(bot_moves_per_hour=1)

    def check_key(self, *_):
        pass

    async def call(self, method, *_):
        self.append(method.name)


def test_calls_that_share_a_path_are_told_apart_and_all_allowed():
    called = Recorder()
    methods = [METHODS["NewGame"], replace(METHODS["ListRules"], http_path="/v1/games")]
    routes = Routes(called, None, methods)
    hold = Hold(Ledger(called.workload, 1 << 30, 1, 1).open("", None), 0)
    transport = httpx.ASGITransport(lambda scope, *more: routes(scope | {HOLD: hold}, *more))

    async def ask(verb):
        async with httpx.AsyncClient(transport=transport, base_url="http://localhost") as client:
            return await client.request(verb, "/v1/games")

    *served, refused = (asyncio.run(ask(verb)) for verb in ("GET", "POST", "DELETE"))
    assert [each.status_code for each in served] == [200, 200]
    assert called == ["ListRules", "NewGame"]
    assert (refused.status_code, refused.headers["allow"]) == (405, "GET, HEAD, POST")
    assert "This path takes GET, HEAD or POST." in refused.text
