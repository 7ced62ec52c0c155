"""What the runner needs of a bot."""

from dataclasses import dataclass, field
from hashlib import blake2b
from typing import NamedTuple, Protocol

from cardtable.tournament.outcomes import Cause, Fault
from cardtable.v1.view_pb2 import Move, View


class Limits(NamedTuple):
    move_time: float
    # Added to the first move of each process.
    start_time: float
    # Bytes for each confined copy, with its children.
    memory: int
    # How long to wait for a bot elsewhere that is down. None is the default for its kind.
    wait_time: float | None = None


def in_units(size: int) -> str:
    return f"{size / 2**30:.3g} GiB" if size >= 2**30 else f"{size / 2**20:.0f} MiB"


@dataclass(slots=True)
class Chair:
    """One seat of one game."""

    table: str
    # Time that the bot has taken, without that spent waiting for a free job.
    seconds: float = 0
    excused: list[Fault] = field(default_factory=list)

    def random_number(self, view: View) -> int:
        """Lets a bot that plays by chance be repeatable, without telling it anything."""
        digest = blake2b(f"{self.table} {view.version}".encode(), digest_size=4).digest()
        return int.from_bytes(digest) >> 1


class Misbehaved(Exception):
    def __init__(self, cause: Cause, detail: str, stderr: str = "") -> None:
        super().__init__(cause, detail, stderr)
        self.fault = Fault(cause=cause, detail=detail, stderr=stderr)


class Player(Protocol):
    """Makes a bot's moves, for one chair or for many."""

    async def choose(self, chair: Chair, view: View) -> Move:
        """A legal move. Raises `Misbehaved`, and is then ready for other games."""

    async def tell(self, chair: Chair, kind: str, view: View) -> None:
        """Sends a message that needs no answer."""

    async def close(self) -> None: ...
