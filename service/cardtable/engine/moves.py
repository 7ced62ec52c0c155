"""Checks and refusals of moves that are the same in every game."""

from collections.abc import Mapping, Sequence
from typing import Any

from cardtable.engine.arguments import read_message
from cardtable.engine.cards import NAMES, Card
from cardtable.engine.errors import Refusal
from cardtable.engine.wording import listed
from cardtable.v1 import moves
from cardtable.v1.view_pb2 import Legal, Move, Result


def legal_moves(legal: Legal | Mapping[str, Any]) -> list[Move]:
    """Every move that a view's `legal` lists."""
    return moves.legal_moves(read_message(Legal, legal, "legal"))


def action_of(move: Move) -> str:
    """Which kind of move this is: `tricks`, `blind`, `card` or `pick_up`."""
    action = move.WhichOneof("action")
    if action is None:
        raise Refusal("INVALID_REQUEST", "Give one of tricks, blind, card and pickUp.")
    if action == "pick_up" and not move.pick_up:
        message = "pickUp: false is not a move. Give true, or a card."
        raise Refusal("INVALID_REQUEST", message, field="pickUp")
    return action


def game_over() -> Refusal:
    return Refusal("GAME_OVER", "The game is over. Its result is in the view.")


def out_of_turn(turn: int | None, result: Result | None) -> Refusal:
    """Why a seat other than `turn` may not move."""
    if result is not None:
        return game_over()
    if turn is None:
        return Refusal("WAITING_FOR_PLAYERS", "No cards are dealt yet. Wait for play to begin.")
    return Refusal("NOT_YOUR_TURN", f"It is seat {turn}'s turn. Wait for yours.", turn=turn)


def not_in_hand(
    card: Card, playable: Sequence[str], *other_choices: str, verb: str = "play"
) -> Refusal:
    choices = [f"{verb} {listed(playable)}"] if playable else []
    advice = ", or ".join([*choices, *other_choices])
    message = f"You do not hold {NAMES[card]}: {advice}."
    return Refusal("CARD_NOT_IN_HAND", message, card=NAMES[card], choices=playable)
