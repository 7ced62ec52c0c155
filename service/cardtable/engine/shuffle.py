"""Shuffles that follow from a seed, and the commitment to them.

Both are fixed for good, and docs/records.md specifies them byte for byte.
"""

import hashlib
import hmac
from collections.abc import Iterator, Sequence
from itertools import count

from cardtable.engine.cards import NAMES, Card


def shuffled(cards: Sequence[Card], seed: str, number: int) -> list[Card]:
    """The deck, in dealing order, for hand or deal `number` (from 1) of the game with `seed`."""
    deck = sorted(cards)
    stream = _random_bytes(seed, number)
    for last in range(len(deck) - 1, 0, -1):
        choices = last + 1
        # Bytes from the last, incomplete run of `choices` values would favour low positions.
        limit = 256 - 256 % choices
        while (byte := next(stream)) >= limit:
            pass
        chosen = byte % choices
        deck[last], deck[chosen] = deck[chosen], deck[last]
    return deck


def commitment(salt: bytes, seed: str, decks: Sequence[Sequence[Card]]) -> str:
    """A hash, in hex, that fixes the seed and the stacked decks without revealing them."""
    stacked = ("".join(NAMES[card] for card in deck).encode() for deck in decks)
    digest = hashlib.sha256(b"cardtable/commitment/1")
    for part in (salt, seed.encode(), *stacked):
        digest.update(_uint32(len(part)) + part)
    return digest.hexdigest()


def _random_bytes(seed: str, number: int) -> Iterator[int]:
    key, prefix = seed.encode(), b"cardtable/shuffle/1" + _uint32(number)
    for block in count():
        yield from hmac.digest(key, prefix + _uint32(block), "sha256")


def _uint32(value: int) -> bytes:
    return value.to_bytes(4, "big")
