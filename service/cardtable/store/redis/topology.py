"""Finds the primary that holds each shard."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import structlog
from redis.asyncio.connection import Connection
from redis.crc import key_slot
from redis.exceptions import ClusterDownError, NoPermissionError, RedisError, ResponseError

from cardtable.store.base import SHARDS, StoreMisconfigured
from cardtable.store.redis.diagnosis import detail, handshake_fault, is_denial
from cardtable.store.redis.keys import Keys
from cardtable.store.redis.link import Command, pack
from cardtable.store.redis.target import Address, Target

_log = structlog.get_logger()

# The primary of each shard.
Layout: TypeAlias = list[Address]

_ASK_SECONDS = 1.0
_SILENCE_SECONDS = 30
# A failover has begun; a replica has been promoted; the failover has ended.
_FAILOVER_CHANNELS = ("+try-failover", "+failover-state-reconf-slaves", "+switch-master")
# A sentinel pings once a second.
_RECENT_PING_MS = 3000


class FailingOver(RedisError):
    """A sentinel is promoting a replica, so what the primary takes from now on may be lost."""


class _Opinion(NamedTuple):
    """What one sentinel says. The fields are in the order in which opinions outrank each other."""

    epoch: int
    is_being_replaced: bool
    primary: Address
    is_well: bool


async def discover(target: Target, keys: Keys, known: Layout) -> Layout:
    """Raises `RedisError` if nobody can say."""
    if target.mode == "sentinel":
        return [await _ask_sentinels(target)] * SHARDS
    if target.mode == "cluster":
        return await _ask_cluster(target, keys, known)
    return [target.seeds[0]] * SHARDS


async def is_undisputed(target: Target, primary: Address) -> bool:
    """Whether most sentinels hear from this primary, and so are not about to replace it.

    Without sentinels, there is nobody to ask.
    """
    if target.mode != "sentinel":
        return True
    answers = await _ask_each_sentinel(target)
    for_it = [a for a in answers if isinstance(a, _Opinion) and a.primary == primary and a.is_well]
    return len(for_it) > len(answers) / 2


async def follow_sentinel(target: Target, sentinel: Address, on_step: Callable[[], None]) -> None:
    """Reports each step of a failover at once, since the old primary goes on taking writes."""
    while True:
        connection = target.sentinel_connection(sentinel)
        try:
            async with asyncio.timeout(_SILENCE_SECONDS):
                await connection.send_packed_command(pack(("SUBSCRIBE", *_FAILOVER_CHANNELS)))
                while True:
                    kind, _, text = await connection.read_response()
                    if kind == b"message" and target.master.encode() in text.split():
                        on_step()
        except TimeoutError:
            # A dead sentinel is as silent as an idle one, so start afresh.
            continue
        except NoPermissionError as error:
            _log.warning(
                "a sentinel denies channels, so a failover is noticed up to a second late",
                sentinel=str(sentinel),
                detail=detail(error),
            )
            return
        except RedisError:
            await asyncio.sleep(_ASK_SECONDS)
        finally:
            await connection.disconnect(nowait=True)


async def _ask(connection: Connection, *commands: Command) -> list[Any]:
    """Each command's reply, or its `ResponseError`."""
    try:
        async with asyncio.timeout(_ASK_SECONDS):
            await connection.send_packed_command([pack(command) for command in commands])
            return [await _reply(connection) for _ in commands]
    except TimeoutError:
        raise RedisError(f"{connection.host}:{connection.port} did not answer") from None
    finally:
        await connection.disconnect(nowait=True)


async def _reply(connection: Connection) -> Any:
    try:
        return await connection.read_response()
    except ResponseError as error:
        return error


async def _ask_each_sentinel(target: Target) -> list[_Opinion | BaseException]:
    asking = (_ask_sentinel(target, seed) for seed in target.seeds)
    return await asyncio.gather(*asking, return_exceptions=True)


async def _ask_sentinels(target: Target) -> Address:
    answers = await _ask_each_sentinel(target)
    # During a failover they disagree, and the highest epoch is the most recent.
    if opinions := [answer for answer in answers if not isinstance(answer, BaseException)]:
        newest = max(opinions)
        if newest.is_being_replaced:
            raise FailingOver(f"the sentinels are replacing {newest.primary}")
        return newest.primary
    failures = [answer for answer in answers if isinstance(answer, BaseException)]
    raise _blame(failures, f"the sentinels do not give the master {target.master!r}")


async def _ask_sentinel(target: Target, sentinel: Address) -> _Opinion:
    details, address = await _ask(
        target.sentinel_connection(sentinel),
        ("SENTINEL", "MASTER", target.master),
        ("SENTINEL", "GET-MASTER-ADDR-BY-NAME", target.master),
    )
    for reply in (details, address):
        if isinstance(reply, ResponseError):
            raise reply
    facts = dict(zip(details[::2], details[1::2], strict=True))
    # Late in a failover, the second reply names the new primary while the first has the old one.
    is_watched = address == [facts[b"ip"], facts[b"port"]]
    return _Opinion(
        epoch=int(facts[b"config-epoch"]),
        is_being_replaced=is_watched and b"failover_in_progress" in facts[b"flags"],
        primary=Address(address[0].decode(), int(address[1])),
        is_well=facts[b"flags"] == b"master"
        and int(facts[b"last-ok-ping-reply"]) < _RECENT_PING_MS,
    )


async def _ask_cluster(target: Target, keys: Keys, known: Layout) -> Layout:
    """A node that is cut off from its peers goes on naming itself, so it is believed last."""
    failures, doubtful = [], []
    for node in dict.fromkeys([*known, *target.seeds]):
        try:
            # A write that changes nothing shows the node's state, as CLUSTER INFO would with a
            # wider ACL.
            ranges, written = await _ask(
                target.connection(node),
                ("CLUSTER", "SLOTS"),
                ("UNLINK", keys.shards[0].idempotency("absent")),
            )
            if isinstance(ranges, ResponseError):
                raise ranges
            slots = (key_slot(shard.stem.encode()) for shard in keys.shards)
            layout = [_owner(slot, ranges, node, target) for slot in slots]
        except RedisError as error:
            failures.append(error)
            continue
        if not isinstance(written, ClusterDownError):
            return layout
        doubtful.append(layout)
    if doubtful:
        return doubtful[0]
    raise _blame(failures, "the nodes do not answer as a cluster")


def _owner(slot: int, ranges: list[Any], asked: Address, target: Target) -> Address:
    for first, last, (host, port, *details), *_ in ranges:
        if first <= slot <= last:
            address = Address(host.decode() if host else asked.host, port)
            metadata = details[1] if len(details) > 1 else []
            if b"hostname" in metadata:
                announced = metadata[metadata.index(b"hostname") + 1].decode()
                if announced and announced not in (names := target.certificate_names(address)):
                    names.append(announced)
            return address
    raise RedisError(f"no node serves slot {slot}")


def _blame(failures: Sequence[BaseException], problem: str) -> Exception:
    reasons = [handshake_fault(each) or (is_denial(each) and detail(each)) for each in failures]
    if all(reasons):
        return StoreMisconfigured(f"{problem}: {reasons[0]}")
    return RedisError(f"{problem}: {next(filter(None, reasons), detail(failures[0]))}")
