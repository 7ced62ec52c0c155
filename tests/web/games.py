"""Games set up and inspected behind the browser's back."""

import json

import httpx

BOT_NAMES = ["Fox", "Heron", "Lynx", "Badger"]
# With it, seat 0 is dealt both jokers and the two of diamonds.
JOKERS_SEED = "12"
_http = httpx.Client(timeout=60, limits=httpx.Limits(max_keepalive_connections=0))


def against_bots(count):
    return [{"name": "Robin"}, *({"bot": "heuristic", "name": name} for name in BOT_NAMES[:count])]


def first_legal(view):
    legal = view["legal"]
    if legal["blindOffered"]:
        return {"blind": False}
    if legal["bids"]:
        return {"tricks": 3 if 3 in legal["bids"] else legal["bids"][0]}
    return {"card": legal["cards"][0]} if legal["cards"] else {"pickUp": True}


def overbid(view):
    return {"tricks": 13} if view["legal"]["bids"] else first_legal(view)


def in_mid_trick(server):
    game = Game.create(server, spades={"maxHands": 2}, seats=against_bots(3))
    return game.play_until(
        lambda view: (
            view["spades"].get("trick", {}).get("cards") and view["legal"]["cards"] != view["hand"]
        )
    )


class Game:
    def __init__(self, server, game_id):
        self.id = game_id
        self.host_token = None
        self._url = f"{server.http_url}/v1/games/{game_id}"

    @classmethod
    def create(cls, server, **request):
        response = _http.post(f"{server.http_url}/v1/games", json={"seed": "web", **request})
        created = response.raise_for_status().json()
        game = cls(server, created["gameId"])
        game.tokens = [seat["token"] for seat in created["seats"]]
        game.host_token, game.invite_code = created["hostToken"], created["inviteCode"]
        game.watch_token = created.get("watchToken")
        game.invite = f"join/{game.id}/{game.invite_code}"
        return game

    @classmethod
    def shown_to(cls, visitor, server):
        visitor.page.locator(".room").wait_for()
        game = cls(server, visitor.page.url.split("#/")[1].split("/")[1])
        stored = map(json.loads, visitor.page.evaluate("Object.values(localStorage)"))
        own = next((table for table in stored if table.get("gameId") == game.id), {})
        game.host_token = own.get("hostToken")
        return game

    def saved(self, seat, **more):
        """The key and value that a browser stores for this seat. Seat 0 is the host's."""
        table = {"format": 1, "gameId": self.id, "seat": seat, "token": self.tokens[seat], **more}
        if seat == 0:
            table |= {"hostToken": self.host_token, "inviteCode": self.invite_code}
            table |= {"watchToken": self.watch_token} if self.watch_token else {}
        return f"cardtable.table.{self.id}.{seat}", table

    def call(self, method, action, token=None, **options):
        headers = {"authorization": f"Bearer {token}"} if token else {}
        response = _http.request(method, self._url + action, headers=headers, **options)
        assert response.is_success, response.text
        return response.json()

    def view(self, seat=None):
        token = self.host_token if seat is None else self.tokens[seat]
        return self.call("GET", "/view", token)["view"]

    def move(self, seat, move):
        action = "/bid" if move.keys() & {"tricks", "blind"} else "/play"
        return self.call("POST", action, self.tokens[seat], json=move)

    def play_until(self, condition, choose=first_legal):
        """Moves for every seat that is not a bot's, until the mover's view meets the condition."""
        while not condition(view := self.view(self.view().get("turn", 0))):
            self.move(view["seat"], choose(view))
        return self

    def finish(self):
        return self.play_until(lambda view: "result" in view)
