"""Who had each seat when, worked out from a game's log."""

from collections.abc import Iterable

from cardtable.storage.v1.table_pb2 import LogEntry
from cardtable.v1.event_pb2 import CAUSE_CLOCK, CAUSE_HOUSE_BOT
from cardtable.v1.record_pb2 import Tenure
from cardtable.v1.view_pb2 import PLAYER_KIND_OPEN, PLAYER_KIND_PLAYER, Player


class Seating:
    """Takes the log a page at a time, from its first entry."""

    def __init__(self) -> None:
        self._by_seat: dict[int, list[Tenure]] = {}
        self._moves = 0
        # The numbers of the moves that a bot made for a player.
        self.away_moves: list[int] = []

    def add(self, entries: Iterable[LogEntry]) -> None:
        for entry in entries:
            if entry.move:
                self._count_move(entry)
                continue
            for event in entry.events:
                for player in event.game_created.players:
                    self._sit(player)
                if event.HasField("seat_changed"):
                    self._sit(event.seat_changed.player)

    def tenures(self) -> list[Tenure]:
        """An open seat is listed only if the clock moved for it."""
        return [
            tenure
            for tenures in self._by_seat.values()
            for tenure in tenures
            if tenure.moves or tenure.player.kind != PLAYER_KIND_OPEN
        ]

    def _count_move(self, entry: LogEntry) -> None:
        self._moves += 1
        # A move's first event is always the mover's.
        tenure, cause = self._by_seat[entry.events[0].seat][-1], entry.stamp.cause
        tenure.moves += 1
        tenure.clock_moves += cause == CAUSE_CLOCK
        if cause == CAUSE_HOUSE_BOT and tenure.player.kind == PLAYER_KIND_PLAYER:
            tenure.away_moves += 1
            self.away_moves.append(self._moves)

    def _sit(self, player: Player) -> None:
        tenures = self._by_seat.setdefault(player.seat, [])
        # A new token for the same player starts no new tenure.
        if tenures and _identity(tenures[-1].player) == _identity(player):
            return
        tenure = Tenure(seat=player.seat, player=player, from_move=self._moves + 1)
        for passing_state in ("card_count", "away", "awaited"):
            tenure.player.ClearField(passing_state)
        tenures.append(tenure)


def _identity(player: Player) -> tuple[int, str, str, str, bool]:
    return player.kind, player.name, player.player_id, player.bot, player.creator_had_token
