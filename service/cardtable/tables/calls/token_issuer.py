"""Calls that give out tokens, whose repeats must give the same ones though none is stored."""

import hmac
import os
from hashlib import sha256
from typing import TypeAlias

from cardtable.engine.errors import Refusal
from cardtable.storage.v1.table_pb2 import Grant, Setup
from cardtable.store.games import IDEMPOTENCY_MS
from cardtable.tables.model import errors
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.tokens import digest
from cardtable.v1.game_service_pb2 import JoinGameRequest, NewGameRequest, ReplaceSeatRequest
from cardtable.v1.table_calls_pb2 import RenewWatchTokenRequest

Request: TypeAlias = NewGameRequest | JoinGameRequest | ReplaceSeatRequest | RenewWatchTokenRequest

_KEPT_PER_SEAT = 16


class TokenIssuer:
    """Serves one call. `credential` is the API key, invite code or token that scopes its id.

    A backend's ids are scoped to its name instead, so that they outlast a change of key.
    """

    def __init__(self, credential: str, request: Request, now: int, backend: str = "") -> None:
        self.is_repeatable = bool(request.request_id)
        # A credential's scope opens with a digit, so none can equal a backend's.
        scope = (
            f"backend/{len(backend)}:{backend}" if backend else f"{len(credential)}:{credential}"
        )
        self._secret = scope + (request.request_id or os.urandom(16).hex())
        self._now = now
        content = request.DESCRIPTOR.name.encode() + request.SerializeToString(deterministic=True)
        self.grant = Grant(
            key=digest(self._secret),
            meaning=sha256(content).digest()[:16],
            nonce=os.urandom(16),
            made_at=now,
        )

    @classmethod
    def for_holder(cls, caller: Caller, request: Request, now: int) -> "TokenIssuer":
        """For a call by a seat or the host, as which a backend's key serves if no token is sent."""
        return cls(caller.token or "", request, now, caller.backend if caller.token is None else "")

    def token(self, grant: Grant, kind: str, seat: int = 0) -> str:
        """A token that only this caller can work out again."""
        if self._now - grant.made_at > IDEMPOTENCY_MS:
            raise Refusal(
                "REQUEST_ID_REUSED",
                "This call was made over 10 minutes ago, and its token is no longer repeated. "
                "Ask the host for a new one.",
            )
        derived = hmac.digest(grant.nonce, f"{kind}/{seat}/{self._secret}".encode(), "sha256")
        return f"{kind}_{derived[:16].hex()}"

    def check_repeats(self, earlier: Grant) -> None:
        if earlier.meaning != self.grant.meaning:
            raise errors.request_id_reused()

    def find_in(self, setup: Setup) -> tuple[int, Grant] | None:
        """The seat and grant of the call that this one repeats."""
        for number, seat in enumerate(setup.seats):
            for grant in seat.grants:
                if hmac.compare_digest(grant.key, self.grant.key):
                    self.check_repeats(grant)
                    return number, grant
        return None

    def remember_in(self, setup: Setup, seat: int) -> None:
        if self.is_repeatable:
            grants = setup.seats[seat].grants
            grants.append(self.grant)
            del grants[:-_KEPT_PER_SEAT]
