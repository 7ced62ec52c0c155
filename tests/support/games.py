"""A game driven through one of the transports in `wire`."""

import uuid

ONE_HAND = {"spades": {"maxHands": 1}}
# Seat 0 is offered a blind nil at once. If it accepts, three bids later it passes two cards.
BLIND_NIL_PASS = {"spades": {"preset": "jokers", "maxHands": 1, "start": {"scores": [0, 100] * 2}}}
SPADES_DECK = [rank + suit for suit in "CDHS" for rank in "23456789TJQKA"]
STORTOK_DECK = [rank + suit for suit in "CDHS" for rank in "6789TJQKA"]
BOT = {"bot": "heuristic"}


def new_id():
    return uuid.uuid4().hex


def first_legal(view):
    """A call's name and fields."""
    legal = view["legal"]
    if legal["blindOffered"]:
        return "Bid", {"blind": False}
    if legal["bids"]:
        return "Bid", {"tricks": min(legal["bids"], key=lambda bid: abs(bid - 3))}
    return "Play", {"card": legal["cards"][0]} if legal["cards"] else {"pickUp": True}


def kinds(events):
    stamp = {"version", "time", "seat", "cause"}
    return [next(iter(event.keys() - stamp)) for event in events]


def versions(updates):
    return [update["version"] for update in updates]


class Game:
    # The token with which the public view is asked for.
    spectator = None

    def __init__(self, api, request=ONE_HAND, **more):
        self.api = api
        self.created = api.call("NewGame", **request, **more)
        self.id = self.created["gameId"]
        self.tokens = [seat["token"] for seat in self.created["seats"]]
        self.host, self.invite = self.created["hostToken"], self.created["inviteCode"]

    def call(self, name, /, token=None, api=None, **fields):
        return (api or self.api).call(name, token, gameId=self.id, **fields)

    def watch(self, token=None, api=None, **fields):
        return (api or self.api).watch(token, gameId=self.id, **fields)

    def view(self, seat=None, api=None, **fields):
        token = self.spectator if seat is None else self.tokens[seat]
        return self.call("GetView", token, api, **fields)["view"]

    def history(self, token=None, api=None):
        page = self.call("ListUpdates", token, api, fromStart=True, pageSize=1000)
        assert not page["more"]
        return page["updates"]

    def join(self, **fields):
        joined = self.call("JoinGame", inviteCode=self.invite, **fields)
        self.tokens[joined["seat"]] = joined["token"]
        return joined

    def step(self, api=None, view=None, **fields):
        """Makes the first legal move. The response has the view of the seat that is next."""
        if not (view and view["yourTurn"]):
            view = self.view(self.view(api=api)["turn"], api)
        name, move = first_legal(view)
        token = self.tokens[view["seat"]]
        return self.call(name, token, api, nextSeatTokens=self.tokens, **move, **fields)

    def play(self, moves=10**6, apis=None):
        """Stops early at the end. With several `apis`, each move goes to the next."""
        view, apis = None, apis or [self.api]
        for number in range(moves):
            view = self.step(apis[number % len(apis)], view)["view"]
            if "result" in view:
                break
        return view
