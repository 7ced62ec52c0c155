"""Each seat's last request ids, packed as `Snapshot.receipts` describes."""

import struct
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


def find(receipts: bytes, key: bytes, word: str) -> Receipt | None:
    """What the call with this key did. It is refused if it meant something other than `word`."""
    if key in receipts:
        for known_key, known_word, first_version, versions in _LAYOUT.iter_unpack(receipts):
            if known_key == key:
                if known_word.rstrip(b"\0") != word.encode():
                    raise refusals.request_id_reused()
                return Receipt(first_version, versions)
    return None


def added(receipts: bytes, key: bytes, word: str, first_version: int, versions: int) -> bytes:
    return (receipts + _LAYOUT.pack(key, word.encode(), first_version, versions))[-_KEPT_BYTES:]
