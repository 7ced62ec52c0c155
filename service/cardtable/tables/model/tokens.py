"""Ids and secrets: making them, and recognising them from their hashes."""

import hmac
import os
import random
import re
from hashlib import sha256

from cardtable.store.base import SHARDS

DIGEST_BYTES = 16

_GAME_ID = re.compile("[0-3][0-9a-f]{33}")
_ETAG = re.compile("([1-9][0-9]{0,8})-[0-9a-f]{16}")

# Etags must differ but need not be secret, so they do without a system call each.
_etag_bits = random.Random().getrandbits


def new_game_id(shard_from: bytes) -> str:
    return f"{shard_from[0] % SHARDS:02x}{os.urandom(16).hex()}"


def new_seed() -> str:
    return os.urandom(16).hex()


def is_game_id(text: str) -> bool:
    return _GAME_ID.fullmatch(text) is not None


def new_etag(version: int) -> str:
    return f"{version}-{_etag_bits(64):016x}"


def version_in(etag: str) -> int | None:
    found = _ETAG.fullmatch(etag)
    return int(found[1]) if found else None


def digest(secret: str) -> bytes:
    return sha256(secret.encode()).digest()[:DIGEST_BYTES]


def split_digests(joined: bytes) -> list[bytes]:
    return [joined[at : at + DIGEST_BYTES] for at in range(0, len(joined), DIGEST_BYTES)]


def matches(secret: str, stored_digest: bytes) -> bool:
    return hmac.compare_digest(digest(secret), stored_digest)
