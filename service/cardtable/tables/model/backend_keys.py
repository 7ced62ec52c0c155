"""Which backend a key belongs to."""

from collections.abc import Mapping

from cardtable.tables.model.caller import Caller
from cardtable.tables.model.tokens import digest


class BackendKeys:
    """Holds only the keys' hashes. The set can be replaced while the server runs."""

    def __init__(self, name_by_key: Mapping[str, str]) -> None:
        self._name_by_hash: dict[bytes, str] = {}
        self.replace(name_by_key)

    def replace(self, name_by_key: Mapping[str, str]) -> bool:
        """Says whether that changed anything."""
        before = self._name_by_hash
        self.names = frozenset(name_by_key.values())
        self._name_by_hash = {digest(key): name for key, name in name_by_key.items()}
        return self._name_by_hash != before

    def name_of(self, key: str) -> str:
        """Empty if it is no backend's."""
        # The look-up's timing could tell of a hash at most, and a hash is no key.
        return self._name_by_hash.get(digest(key), "") if self.names else ""

    def is_withdrawn(self, caller: Caller) -> bool:
        """Whether a call that began with a backend's key has outlasted that key."""
        return bool(caller.backend) and self.name_of(caller.api_key) != caller.backend
