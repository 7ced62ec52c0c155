"""A backend's games, index, notices and cursors, as a release left them.

`python -m tests.backends.stored_fixture` saves the current format's. Never rewrite a released one.
"""

import json
from base64 import b64decode, b64encode
from pathlib import Path

from cardtable.storage import FORMAT
from tests.backends.support import Backend, key_of, seats
from tests.support.games import BOT
from tests.support.redis_process import RedisProcess
from tests.support.server_process import ServerProcess
from tests.support.wire import Rest

FOLDER = Path(__file__).parent / "fixtures"
# Long enough that nothing saved is swept when it is read.
SETTINGS = {
    "backend_keys": f"club={key_of('club')}",
    "game_ttl_seconds": 10**9,
    "notice_ttl_seconds": 10**9,
}


def restore(saved, redis):
    for key, fields in saved["hash"].items():
        redis.hset(key, mapping={name: b64decode(value) for name, value in fields.items()})
    for key, entries in saved["list"].items():
        redis.rpush(key, *map(b64decode, entries))
    for key, scores in saved["zset"].items():
        redis.zadd(key, scores)


def _dump(redis):
    def text(data):
        return b64encode(data).decode()

    readers = {
        "hash": lambda key: {name.decode(): text(v) for name, v in redis.hgetall(key).items()},
        "list": lambda key: list(map(text, redis.lrange(key, 0, -1))),
        "zset": lambda key: {m.decode(): s for m, s in redis.zrange(key, 0, -1, withscores=True)},
    }
    return {
        kind: {key.decode(): read(key) for key in sorted(redis.scan_iter(_type=kind))}
        for kind, read in readers.items()
    }


def _save(club, redis):
    options = {"labels": {"room": "1"}, "notifyTurns": True}
    finished = club.new_game({"stortok": {}}, seats=[*seats("ada"), BOT], **options)
    finished.call("PauseGame", paused=True)
    finished.call("Resign", finished.tokens[0])
    club.new_game().call("DeleteGame")
    club.new_game({"stortok": {}}, seats=seats("ada", "bo"), **options).play(2)

    cursor = club.call("ListNotices", pageSize=2)["nextAfter"]
    page_token = club.call("ListGames", playerId="ada", pageSize=1)["nextPageToken"]
    reads = [
        ("ListNotices", {}),
        ("ListNotices", {"after": cursor}),
        ("ListGames", {}),
        ("ListGames", {"playerId": "ada", "pageToken": page_token}),
        ("ListGames", {"label": "room:1", "status": "GAME_STATUS_OVER"}),
    ]
    saved = _dump(redis)
    saved["reads"] = [[call, request, club.call(call, **request)] for call, request in reads]
    members = ",\n".join(f"{json.dumps(key)}: {json.dumps(part)}" for key, part in saved.items())
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"format-{FORMAT}.json").write_text(f"{{{members}}}\n")


if __name__ == "__main__":
    with RedisProcess() as store, ServerProcess(redis_url=store.url, **SETTINGS) as server:
        _save(Backend(Rest(server), "club"), store.client())
