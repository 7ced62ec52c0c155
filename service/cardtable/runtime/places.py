"""The places for watches and long polls, and who gives way when they are all taken.

While there is room, anyone may take any number: one connection may be a proxy's, or a backend's.
"""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import IntEnum


class Rank(IntEnum):
    SPECTATOR = 0
    PLAYER = 1
    BACKEND = 2


@dataclass(slots=True, eq=False)
class Place:
    connection: Hashable
    game_id: str
    rank: Rank
    size: int
    # Called when the place has been given to someone else.
    evict: Callable[[], None]


class _Groups:
    """Places grouped by a key. It finds the largest group without a search."""

    def __init__(self) -> None:
        self._groups: dict[Hashable, dict[Place, None]] = {}
        self._keys_by_size: dict[int, dict[Hashable, None]] = {}
        self._largest = 0

    def size(self, key: Hashable) -> int:
        return len(self._groups.get(key, ()))

    def newest_of_largest(self) -> list[Place]:
        """Empty if there are no places."""
        if not self._largest:
            return []
        key = next(reversed(self._keys_by_size[self._largest]))
        return [next(reversed(self._groups[key]))]

    def add(self, key: Hashable, place: Place) -> None:
        group = self._groups.setdefault(key, {})
        group[place] = None
        self._note_resize(key, len(group) - 1, len(group))

    def remove(self, key: Hashable, place: Place) -> None:
        group = self._groups[key]
        del group[place]
        if not group:
            del self._groups[key]
        self._note_resize(key, len(group) + 1, len(group))

    def _note_resize(self, key: Hashable, before: int, after: int) -> None:
        by_size = self._keys_by_size
        if before:
            del by_size[before][key]
            if not by_size[before]:
                del by_size[before]
        if after:
            by_size.setdefault(after, {})[key] = None
        if after > self._largest or self._largest not in by_size:
            self._largest = after


class Places:
    def __init__(self, max_count: int, max_bytes: int) -> None:
        self.max_count = max_count
        self.count = self.bytes = 0
        self._max_bytes = max_bytes
        self._by_connection = [_Groups() for _ in Rank]
        self._by_game = [_Groups() for _ in Rank]

    def has_room(self, size: int) -> bool:
        return self.count < self.max_count and self.bytes + size <= self._max_bytes

    def take(self, place: Place) -> bool:
        """Evicts others if it must and may. Says whether the place was given."""
        while not self.has_room(place.size):
            loser = self._giving_way_to(place)
            if loser is None:
                return False
            self.leave(loser)
            loser.evict()
        self.count += 1
        self.bytes += place.size
        self._by_connection[place.rank].add(place.connection, place)
        self._by_game[place.rank].add(place.game_id, place)
        return True

    def leave(self, place: Place) -> None:
        self.count -= 1
        self.bytes -= place.size
        self._by_connection[place.rank].remove(place.connection, place)
        self._by_game[place.rank].remove(place.game_id, place)

    def _giving_way_to(self, newcomer: Place) -> Place | None:
        """A lower rank goes first, then a larger crowd, then a higher rank that has over half."""
        for rank in Rank:
            candidates = self._by_connection[rank].newest_of_largest()
            candidates += self._by_game[rank].newest_of_largest()
            for place in sorted(candidates, key=self._crowd, reverse=True):
                if rank == newcomer.rank:
                    # With a smaller margin, two crowds would evict each other for ever.
                    gives_way = self._crowd(place) > self._crowd(newcomer) + 2
                else:
                    may_lose = rank < newcomer.rank or self._has_over_half(place)
                    gives_way = may_lose and not self._has_over_half(newcomer)
                if gives_way:
                    return place
        return None

    def _group_sizes(self, place: Place) -> tuple[int, int]:
        on_connection = self._by_connection[place.rank].size(place.connection)
        return on_connection, self._by_game[place.rank].size(place.game_id)

    def _crowd(self, place: Place) -> int:
        return sum(self._group_sizes(place))

    def _has_over_half(self, place: Place) -> bool:
        return max(self._group_sizes(place)) > max(self.count / 2, 1)
