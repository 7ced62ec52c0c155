"""Finds the primary that holds each shard."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from redis.asyncio.connection import Connection
from redis.crc import key_slot
from redis.exceptions import AuthenticationError, RedisError, ResponseError

from cardtable.store.base import SHARDS, StoreMisconfigured
from cardtable.store.redis.keys import Keys
from cardtable.store.redis.link import Command, pack
from cardtable.store.redis.target import Address, Target

# The primary of each shard.
Layout: TypeAlias = list[Address]

_ASK_SECONDS = 1.0
_SILENCE_SECONDS = 30


async def discover(target: Target, keys: Keys, known: Layout) -> Layout:
    """Raises `RedisError` if nobody can say."""
    if target.mode == "sentinel":
        return [await _ask_sentinels(target)] * SHARDS
    if target.mode == "cluster":
        return await _ask_cluster(target, keys, known)
    return [target.seeds[0]] * SHARDS


async def follow_sentinel(target: Target, sentinel: Address, on_switch: Callable[[], None]) -> None:
    """Reports each failover at once: the old primary goes on taking writes that will be lost."""
    while True:
        connection = target.sentinel_connection(sentinel)
        try:
            async with asyncio.timeout(_SILENCE_SECONDS):
                await connection.send_packed_command(
                    pack(("SUBSCRIBE", "+switch-master", "+failover-state-reconf-slaves"))
                )
                while True:
                    if (await connection.read_response())[0] == b"message":
                        on_switch()
        except TimeoutError:
            # A dead sentinel is as silent as an idle one, so start afresh.
            continue
        except RedisError:
            await asyncio.sleep(_ASK_SECONDS)
        finally:
            await connection.disconnect(nowait=True)


async def _ask(connection: Connection, *commands: Command) -> list[Any]:
    try:
        async with asyncio.timeout(_ASK_SECONDS):
            await connection.send_packed_command([pack(command) for command in commands])
            return [await connection.read_response() for _ in commands]
    except TimeoutError:
        raise RedisError(f"{connection.host}:{connection.port} did not answer") from None
    finally:
        await connection.disconnect(nowait=True)


async def _ask_sentinels(target: Target) -> Address:
    questions = [
        ("SENTINEL", "MASTER", target.master),
        ("SENTINEL", "GET-MASTER-ADDR-BY-NAME", target.master),
    ]
    answers = await asyncio.gather(
        *(_ask(target.sentinel_connection(seed), *questions) for seed in target.seeds),
        return_exceptions=True,
    )
    # During a failover they disagree, and the highest epoch is the newest word.
    opinions = [
        (int(details[details.index(b"config-epoch") + 1]), Address(host.decode(), int(port)))
        for details, (host, port) in (a for a in answers if not isinstance(a, BaseException))
    ]
    if opinions:
        return max(opinions)[1]
    raise _blame(answers, f"the sentinels do not give the master {target.master!r}")


async def _ask_cluster(target: Target, keys: Keys, known: Layout) -> Layout:
    failures = []
    for node in dict.fromkeys([*known, *target.seeds]):
        try:
            (ranges,) = await _ask(target.connection(node), ("CLUSTER", "SLOTS"))
            return [_owner(key_slot(shard.stem.encode()), ranges, node) for shard in keys.shards]
        except RedisError as error:
            failures.append(error)
    raise _blame(failures, "the nodes do not answer as a cluster")


def _owner(slot: int, ranges: list[Any], asked: Address) -> Address:
    for first, last, (host, port, *_), *_ in ranges:
        if first <= slot <= last:
            return Address(host.decode() if host else asked.host, port)
    raise RedisError(f"no node serves slot {slot}")


def _blame(failures: Sequence[object], problem: str) -> Exception:
    if all(isinstance(failure, ResponseError | AuthenticationError) for failure in failures):
        return StoreMisconfigured(f"{problem}: {failures[0]}")
    return RedisError(f"{problem}: {failures[0]}")
