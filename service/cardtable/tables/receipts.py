"""Each seat's last request ids, packed as `Snapshot.receipts` describes."""

import struct
from functools import lru_cache
from typing import NamedTuple

from cardtable.tables import refusals
from cardtable.tables.tokens import digest

_LAYOUT = struct.Struct(">12s6sIH")
_KEPT_BYTES = 8 * _LAYOUT.size


class Receipt(NamedTuple):
    first_version: int
    versions: int


def key_of(request_id: str) -> bytes:
    return digest(request_id)[:12]


@lru_cache(maxsize=256)
def _meaning(word: str) -> bytes:
    return digest(word)[:6]


def find(receipts: bytes, key: bytes, word: str) -> Receipt | None:
    """What the call with this key did. It is refused if it meant something other than `word`."""
    if key in receipts:
        for known_key, known_word, first_version, versions in _LAYOUT.iter_unpack(receipts):
            if known_key == key:
                if known_word != _meaning(word):
                    raise refusals.request_id_reused()
                return Receipt(first_version, versions)
    return None


def added(receipts: bytes, key: bytes, word: str, first_version: int, versions: int) -> bytes:
    return (receipts + _LAYOUT.pack(key, _meaning(word), first_version, versions))[-_KEPT_BYTES:]
