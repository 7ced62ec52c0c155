"""RenewWatchToken."""

from cardtable.tables.calls.changes import commit_change, pace_host
from cardtable.tables.calls.limits import Limits
from cardtable.tables.calls.token_issuer import TokenIssuer
from cardtable.tables.model import errors, idempotency, tokens
from cardtable.tables.model.caller import Caller
from cardtable.tables.model.table import Table
from cardtable.tables.model.validation import check_secret_request_id
from cardtable.tables.persistence.repository import Repository
from cardtable.v1.event_pb2 import CAUSE_HOST
from cardtable.v1.table_calls_pb2 import RenewWatchTokenRequest, RenewWatchTokenResponse


class WatchTokenCalls:
    def __init__(self, repository: Repository, limits: Limits) -> None:
        self._repository = repository
        self._max_seat_changes = limits.max_seat_changes

    async def renew(
        self, request: RenewWatchTokenRequest, caller: Caller, response: RenewWatchTokenResponse
    ) -> None:
        check_secret_request_id(request.request_id)
        issuer = TokenIssuer.for_holder(caller, request, self._repository.store.now())
        response.watch_token = await self._repository.update(
            request.game_id, self._renew, request, caller, issuer
        )

    async def _renew(
        self, table: Table, request: RenewWatchTokenRequest, caller: Caller, issuer: TokenIssuer
    ) -> str:
        table.config.check_host(caller, "replace the watch token")
        if not table.config.is_private:
            raise errors.invalid("This game is not private, so anyone with its id can watch it.")
        setup = table.config.read()
        if earlier := issuer.find_in(setup):
            await self._repository.confirm(table)
            return issuer.token(earlier[1], "watch")
        idempotency.check_unused(table.receipts_of(None), request.request_id)
        token, transaction = (
            issuer.token(issuer.grant, "watch"),
            await self._repository.begin(table),
        )
        pace_host(transaction, setup, self._max_seat_changes)
        setup.watch_hash = tokens.digest(token)
        issuer.remember_in(setup, 0)
        transaction.new_version(CAUSE_HOST).events.add().watch_token_changed.SetInParent()
        transaction.configure(setup)
        await commit_change(self._repository, transaction)
        return token
