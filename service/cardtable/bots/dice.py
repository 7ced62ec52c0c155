"""Random numbers for compiled code, from a state that the caller seeds."""

from dataclasses import dataclass
from hashlib import blake2b

from numpy import int64, uint64

from cardtable.bots.portable import count, lowest, portable


@dataclass(slots=True)
class Dice:
    state: int = 0


def seeded(seed: int) -> Dice:
    return Dice(int.from_bytes(blake2b(str(seed).encode(), digest_size=7).digest()))


@portable
def below(dice: Dice, limit: int) -> int:
    """A number under a small limit, from the top half of a 64-bit congruential generator."""
    state = uint64(dice.state) * uint64(6364136223846793005) + uint64(1442695040888963407)
    dice.state = int(int64(state))
    return int(int64(state >> uint64(32))) * limit >> 32


@portable
def fraction(dice: Dice) -> float:
    """A number between 0 and 1, and never either."""
    return (below(dice, 1 << 30) + 0.5) / (1 << 30)


@portable
def any_of(dice: Dice, cards: int) -> int:
    """A random member of a set. The first loop has no branch to mispredict, and often suffices."""
    skipped = below(dice, count(cards))
    for step in range(6):
        cards &= cards - (step < skipped)
    for _ in range(6, skipped):
        cards &= cards - 1
    return lowest(cards)
