"""The Lua scripts beside this file. A line `#include NAME` stands for the text of NAME.lua."""

import hashlib
import re
from collections.abc import Sequence
from importlib.resources import files

from cardtable.store.redis.link import Command

SOURCE_BY_SHA: dict[bytes, bytes] = {}


def call(script: bytes, keys: Sequence[str], *arguments: str | bytes | int) -> Command:
    return (b"EVALSHA", script, len(keys), *keys, *arguments)


def _source(name: str) -> str:
    text = files(__name__).joinpath(f"{name}.lua").read_text("utf-8")
    return re.sub(r"(?m)^#include (\w+)$", lambda line: _included(line[1]), text)


def _included(name: str) -> str:
    return re.sub("^#!lua.*", "", _source(name))


def _register(name: str) -> bytes:
    source = _source(name).encode()
    sha = hashlib.sha1(source, usedforsecurity=False).hexdigest().encode()
    SOURCE_BY_SHA[sha] = source
    return sha


COMMIT = _register("commit")
READ = _register("read")
DELETE = _register("delete")
CLAIM = _register("claim")
RELEASE = _register("release")
LEASES = _register("leases")
ROLL_CALL = _register("roll_call")
ROLL_ANSWER = _register("roll_answer")
DENIED = _register("denied")
FENCE = _register("fence")
BACKEND_COMMIT = _register("backend_commit")
BACKEND_MOVE = _register("backend_move")
BACKEND_DELETE = _register("backend_delete")
BACKEND_EXPIRE = _register("backend_expire")
LEASE_WEBHOOK = _register("lease_webhook")
RESTORE_NOTICES = _register("restore_notices")
READ_NOTICES = _register("read_notices")
TRIM_NOTICES = _register("trim_notices")
