"""Each seat's last request ids, packed as `Snapshot.receipts` describes."""

import struct
from functools import lru_cache
from typing import NamedTuple

from cardtable.tables.model import errors
from cardtable.tables.model.tokens import digest

_LAYOUT = struct.Struct(">12s6sIH")
_KEPT_BYTES = 8 * _LAYOUT.size


class Receipt(NamedTuple):
    first_version: int
    versions: int


class PendingReceipt(NamedTuple):
    """A call's receipt while bots may yet add versions to the call."""

    # None for the host.
    seat: int | None
    earlier_receipts: bytes
    key: bytes
    word: str
    first_version: int

    def packed(self, last_version: int) -> bytes:
        """The seat's receipts, with this one last."""
        versions = last_version - self.first_version + 1
        receipt = _LAYOUT.pack(self.key, _meaning(self.word), self.first_version, versions)
        return (self.earlier_receipts + receipt)[-_KEPT_BYTES:]


def key_of(request_id: str) -> bytes | None:
    return digest(request_id)[:12] if request_id else None


@lru_cache(maxsize=256)
def _meaning(word: str) -> bytes:
    return digest(word)[:6]


def find(receipts: bytes, key: bytes | None, word: str) -> Receipt | None:
    """What the call with this key did. It is refused if it meant something other than `word`."""
    if key and key in receipts:
        for known_key, known_word, first_version, versions in _LAYOUT.iter_unpack(receipts):
            if known_key == key:
                if known_word != _meaning(word):
                    raise errors.request_id_reused()
                return Receipt(first_version, versions)
    return None


def check_unused(receipts: bytes, request_id: str) -> None:
    """For a call that keeps no receipt: refuses the request id of one that did."""
    # No receipt has an empty word.
    find(receipts, key_of(request_id), "")
