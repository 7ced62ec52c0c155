"""What a Redis's `INFO` says of its fitness to keep games. Managed services deny `CONFIG`."""

from cardtable.store.redis.target import Address


class Info(dict[str, str]):
    def __init__(self, reply: bytes) -> None:
        lines = reply.decode(errors="replace").splitlines()
        super().__init__(line.split(":", 1) for line in lines if ":" in line)

    @property
    def replicas_online(self) -> int:
        return sum("state=online" in text for name, text in self.items() if name[:5] == "slave")

    @property
    def evicts(self) -> bool:
        return self.get("maxmemory_policy", "noeviction") != "noeviction"

    @property
    def has_only_copy(self) -> bool:
        """Whether the games would be nowhere but in this process's memory."""
        return self.get("aof_enabled") != "1" and not self.replicas_online

    @property
    def expects_replica(self) -> bool:
        """Whether a replica is syncing, or there was replication within the backlog's lifetime.

        That is how a primary looks during a failover.
        """
        return self._number("connected_slaves") > 0 or self._number("repl_backlog_active") > 0

    @property
    def fullness(self) -> float:
        """Redis's own test against `maxmemory`. With none set, the limit is the machine's."""
        limit = self._number("maxmemory") or self._number("total_system_memory")
        used = self._number("used_memory") - self._number("mem_not_counted_for_evict")
        return min(used / limit, 1.0) if limit else 0.0

    def _number(self, name: str) -> int:
        return int(self.get(name, 0))


def data_loss_risk(info: Info, address: Address) -> str | None:
    """How this Redis would lose games and how to mend that, or None if it would not."""
    causes, mends = [], []
    if info.evicts:
        causes.append(f"it evicts keys when it is full ({info['maxmemory_policy']})")
        mends.append("maxmemory-policy noeviction")
    if info.has_only_copy:
        causes.append("it has neither an append-only file nor a replica")
        mends.append("appendonly yes appendfsync always")
    if not causes:
        return None
    return (
        f"Redis at {address} would lose games: {', and '.join(causes)}. To mend it, run "
        f"`redis-cli -h {address.host} -p {address.port} CONFIG SET {' '.join(mends)}`, and put "
        "the same in redis.conf or your provider's settings"
    )
