"""How many Redis replicas must have a write before it is acknowledged."""

import time
from typing import Literal, TypeAlias

import structlog

from cardtable.store.redis.target import Address

_log = structlog.get_logger()

WaitReplicas: TypeAlias = int | Literal["auto"]

# A replica that has hung up is either dead or promoted. This leaves time to hear of a promotion.
_DISCONNECTED_SECONDS = 5
# A replica that is silent may be across a partition. This outlasts a Cluster's default node
# timeout of 15 s, after which a primary that is cut off refuses writes by itself.
_SILENT_SECONDS = 20


class ReplicaWait:
    """One primary's `count`. With `auto` it is 1 while a replica keeps up, and else 0."""

    def __init__(self, setting: WaitReplicas, primary: Address) -> None:
        # Until the primary has been asked, it may have a replica.
        self.count = 1 if setting == "auto" else setting
        self._is_automatic = setting == "auto"
        self._primary = str(primary)
        self._replicas_online: int | None = None
        self._unconfirmed_since: float | None = None

    @property
    def needs_probe(self) -> bool:
        """Whether a test write would tell us something about the replicas."""
        if self._replicas_online is None:
            return False
        return self.count > 0 or (self._is_automatic and self._replicas_online > 0)

    @property
    def is_overdue(self) -> bool:
        """Whether the replicas have been missing for so long that play should go on without."""
        if not self._is_automatic or self._unconfirmed_since is None:
            return False
        patience = _SILENT_SECONDS if self._replicas_online else _DISCONNECTED_SECONDS
        return time.monotonic() - self._unconfirmed_since > patience

    def note_replicas_online(self, online: int) -> None:
        if self._is_automatic and self._replicas_online is None:
            self.count = min(online, 1)
        self._replicas_online = online

    def note_confirmed(self) -> None:
        self._unconfirmed_since = None
        if not self.count:
            self.count = 1
            _log.info("changes wait for a Redis replica", primary=self._primary)

    def note_unconfirmed(self) -> None:
        if self._unconfirmed_since is None:
            self._unconfirmed_since = time.monotonic()

    def note_primary_failed(self) -> None:
        """Starts the count again, since the replicas may be taking over from it."""
        self._unconfirmed_since = None

    def give_up(self) -> None:
        self.count = 0
        _log.warning("Redis has lost its replicas; changes no longer wait", primary=self._primary)
