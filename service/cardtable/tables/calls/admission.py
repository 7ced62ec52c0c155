"""Who may create a game, and how many."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

from cardtable.engine.errors import Refusal
from cardtable.runtime.rate import TokenBucket
from cardtable.store.base import Store, is_in_reserve
from cardtable.tables.calls.limits import Limits
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.tokens import digest, matches

_COUNT_SECONDS = 1.0


class Admission:
    """Each backend has caps of its own, and all other callers share one set."""

    def __init__(self, store: Store, limits: Limits) -> None:
        self._store = store
        self._limits = limits
        self._key_hashes = [digest(key) for key in limits.api_keys]
        self._quotas = {
            "": _Quota(
                limits.max_live_games, limits.max_new_games_per_second, store.games.count_live
            )
        }

    def checked_key(self, caller: Caller) -> str:
        """The API key that scopes the caller's request ids; empty if none does."""
        if caller.backend or not self._limits.needs_key:
            return ""
        if not any(matches(caller.api_key, known) for known in self._key_hashes):
            problem = "The API key is wrong" if caller.api_key else "This server needs an API key"
            raise Refusal("INVALID_API_KEY", f"{problem}. Send yours as `x-api-key`.")
        return caller.api_key

    async def admit(self, owner: str) -> None:
        if is_in_reserve(self._store):
            raise Refusal(
                "STORE_FULL",
                "The server's storage is nearly full, and what is left is kept for games in play. "
                "Delete finished games, or try again later.",
            )
        if owner not in self._quotas:
            limits = self._limits
            self._quotas[owner] = _Quota(
                limits.backend_max_live_games.get(owner, limits.max_live_games),
                limits.max_new_games_per_second,
                partial(self._store.backends.count_live, owner),
            )
        await self._quotas[owner].take()


class _Quota:
    def __init__(self, cap: int, rate: float, count_live: Callable[[], Awaitable[int]]) -> None:
        self._cap = cap
        self._rate = rate
        self._count_live = count_live
        self._allowance = TokenBucket(rate, burst=max(1.0, rate))
        self._live = 0
        self._counted_at = -_COUNT_SECONDS
        self._counting: asyncio.Task[None] | None = None

    async def take(self) -> None:
        self._take_allowance()
        cap = self._cap
        # Between counts, only this process's own games are added. A refusal gets a fresh count.
        if self._live >= cap or time.monotonic() - self._counted_at > _COUNT_SECONDS:
            await self._count()
        if self._live >= cap:
            raise Refusal(
                "TOO_MANY_GAMES",
                f"The limit of {cap:,} unfinished games is reached. "
                "Finish or delete one, or try again later.",
                max=cap,
            )
        self._live += 1

    def _take_allowance(self) -> None:
        rate = self._rate
        if self._allowance.is_empty:
            raise Refusal(
                "RATE_LIMITED",
                f"The limit of {rate:g} new games per second is reached. Wait, and try again.",
                max=f"{rate:g}",
            )
        self._allowance.take(1)

    async def _count(self) -> None:
        """Callers that come while a count is out share it, and its failure."""
        if self._counting is None:
            self._counting = asyncio.create_task(self._recount())
        await asyncio.shield(self._counting)

    async def _recount(self) -> None:
        try:
            self._live = await self._count_live()
            self._counted_at = time.monotonic()
        finally:
            self._counting = None
