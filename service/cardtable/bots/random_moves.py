"""The `random` bot, which needs to know nothing about the game."""

from hashlib import blake2b

from cardtable.engine.moves import legal_moves
from cardtable.v1.view_pb2 import Move, View


def choose(view: View, seed: int) -> Move:
    moves = legal_moves(view.legal)
    # Hashed, so that seeds in sequence do not give moves in sequence.
    digest = blake2b(str(seed).encode(), digest_size=8).digest()
    return moves[int.from_bytes(digest) % len(moves)]
