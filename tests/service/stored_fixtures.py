"""Games as a release left them in Redis.

`python -m tests.service.stored_fixtures` saves the current format's. Never rewrite a released one.
"""

import json
from base64 import b64decode, b64encode
from pathlib import Path

from cardtable.storage import FORMAT
from tests.support.games import BLIND_NIL_PASS, BOT, Game
from tests.support.ports import wait_until
from tests.support.redis_process import RedisProcess
from tests.support.server_process import ServerProcess
from tests.support.wire import Rest

FOLDER = Path(__file__).parent / "fixtures"
FIXTURES = sorted(FOLDER.glob("format-*/*.json"))


def without_times(value, like=None):
    """Also drops the fields that `like` lacks, which later releases may add."""
    if isinstance(value, dict):
        names = value.keys() - {"serverTime"} if like is None else value.keys() & like.keys()
        return {n: without_times(value[n], like and like[n]) for n in value if n in names}
    if isinstance(value, list):
        likes = like if like and len(like) == len(value) else [None] * len(value)
        return [without_times(item, alike) for item, alike in zip(value, likes, strict=True)]
    return value


def restore(path, redis, api):
    saved = json.loads(path.read_text())
    for key, fields in saved["hashes"].items():
        redis.hset(key, mapping={name: b64decode(value) for name, value in fields.items()})
    for key, entries in saved["lists"].items():
        redis.rpush(key, *map(b64decode, entries))
    game = Game.__new__(Game)
    vars(game).update(saved["game"], api=api)
    return game, saved


def make_due(game, redis):
    """Adds the game to its shard's `due` set, with a deadline that has passed."""
    (key,) = redis.keys(f"*:game:{game.id}")
    redis.zadd(key.decode().replace(f"game:{game.id}", "due"), {key: 1})


def _save(name, game, redis, *reads, is_running=False):
    """A running game's view changes while it is saved, so only its first updates are kept."""
    token = game.tokens[0] or game.host
    view = [] if is_running else [("GetView", token, {"scoreSheet": True})]
    reads = [*view, ("ListUpdates", token, {"fromStart": True, "pageSize": 3}), *reads]
    (game_key,), (log_key,) = (redis.keys(f"*:{kind}:{game.id}") for kind in ("game", "log"))
    fields, log = redis.pipeline().hgetall(game_key).lrange(log_key, 0, -1).execute()
    saved = {
        "game": {
            name: getattr(game, name) for name in ("id", "tokens", "host", "invite", "spectator")
        },
        "hashes": {game_key.decode(): {k.decode(): _text(v) for k, v in fields.items()}},
        "lists": {log_key.decode(): [_text(entry) for entry in log]},
        "running": is_running,
        "reads": [
            {
                "call": call,
                "token": token,
                "request": request,
                "response": without_times(game.call(call, token, **request)),
            }
            for call, token, request in reads
        ],
    }
    path = FOLDER / f"format-{FORMAT}" / f"{name}.json"
    path.parent.mkdir(exist_ok=True)
    members = ",\n".join(f"{json.dumps(key)}: {json.dumps(part)}" for key, part in saved.items())
    path.write_text(f"{{{members}}}\n")


def _text(data):
    return b64encode(data).decode()


def _save_running(api, redis):
    """Games that the clock and the house bots finish with no call."""
    for name, versions, options in [
        ("spades-clock-plays", 50, {"clock": {"turn": "0.1s"}}),
        ("spades-clock-marks-away", 4, {"clock": {"turn": "0.1s", "awayAfter": 1}}),
        ("spades-delayed-bots", 50, {"seats": [BOT] * 4, "botDelay": "0.1s"}),
    ]:
        game = Game(api, **options)
        wait_until(lambda game=game, n=versions: game.view()["version"] >= n, "some moves")
        _save(name, game, redis, is_running=True)

    clock = {"turn": "1s", "onTimeout": "TIMEOUT_ACTION_FORFEIT"}
    game = Game(api, {"stortok": {}}, seats=[{}, {}], clock=clock, lockSeats=True)
    game.play(4)
    _save("stortok-clock-forfeits", game, redis, is_running=True)


def _save_finished(api, redis):
    game = Game(api, seats=[{"name": "Ada"}, {}, BOT, BOT], clock={"turn": "600s"}, allowHints=True)
    game.play(10)
    game.call("SetAway", game.tokens[1], away=True)
    game.play()
    _save("spades-over", game, redis, ("GetRecord", game.host, {"seating": True}))


def _save_waiting(api, redis):
    clock = {"turn": "600s", "awayAfter": 2}
    game = Game(api, clock=clock, allowHints=True, lockSeats=True)
    game.call("SetAway", game.host, seat=2, away=True, requestId="stored away")
    game.play(6)
    pause = ("PauseGame", game.host, {"paused": True, "requestId": "stored pause"})
    game.call(*pause[:2], **pause[2])
    _save("spades-paused-with-one-away", game, redis, pause)

    game = Game(api, {"stortok": {}}, seats=[{}, {}, BOT], allowRematch=True)
    game.play(4)
    game.call("EndGame", game.host)
    _save("stortok-aborted", game, redis, ("GetRecord", game.host, {"seating": True}))

    game.id = game.call("Rematch", game.tokens[0])["gameId"]
    _save("stortok-rematch-waiting", game, redis)

    game = Game(api, clock={"bank": "900s", "increment": "2s", "turn": "600s"}, private=True)
    game.spectator = game.host
    game.play(6)
    game.call("ReplaceSeat", game.host, seat=0, newToken=True, keepTokens=True)
    game.call("PauseGame", game.host, paused=True)
    _save("spades-private-with-banks", game, redis)

    game = Game(api, BLIND_NIL_PASS)
    game.call("Bid", game.tokens[0], blind=True)
    game.play(6)
    _save("spades-jokers-mid-pass", game, redis)


if __name__ == "__main__":
    with RedisProcess() as store, ServerProcess(redis_url=store.url) as server:
        for save in (_save_waiting, _save_running, _save_finished):
            save(Rest(server), store.client())
