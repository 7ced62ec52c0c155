"""How a stream's results become bytes. Results in one format can be sent joined together."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from cardtable.tables.streams.encoding import EncodedUpdate
from cardtable.v1.game_service_pb2 import BatchResponse

EncodeUpdate: TypeAlias = Callable[[EncodedUpdate], bytes]


class Format(NamedTuple):
    # Encodes a `BatchResponse` of one result.
    encode: Callable[[BatchResponse], bytes]
    # Given a watch's id, returns what encodes its updates, which other watchers may share.
    update_encoder: Callable[[str], EncodeUpdate]


def _binary_updates(watch_id: str) -> EncodeUpdate:
    def encode(update: EncodedUpdate) -> bytes:
        reply = BatchResponse()
        result = reply.results.add()
        result.id = watch_id
        result.update.MergeFromString(update.binary)
        return reply.SerializeToString()

    return encode


# Each result is a whole `BatchResponse`, and joined they are one too.
BINARY = Format(BatchResponse.SerializeToString, _binary_updates)
