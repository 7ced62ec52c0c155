"""The messages that a bot is sent, and what it may answer."""

import codecs
from typing import Any

import orjson

from cardtable.engine.cards import NAMES, parse_card
from cardtable.engine.errors import Refusal
from cardtable.engine.moves import legal_moves
from cardtable.tournament.players.base import Chair, Misbehaved
from cardtable.tournament.players.views import printable_view
from cardtable.v1.view_pb2 import Move, View

MAX_OUTPUT_BYTES = 64 * 1024
STDERR_KEPT = 4000

_WANTED = {
    "card": (str, 'a text such as "AS"'),
    "tricks": (int, "a whole number"),
    "blind": (bool, "true or false"),
    "pickUp": (bool, "true"),
}


def message(message_id: int, kind: str, chair: Chair, view: View) -> bytes:
    fields = {
        "id": message_id,
        "type": kind,
        "table": chair.table,
        "random": chair.random_number(view),
        "view": printable_view(view),
    }
    return orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE)


def flooded() -> Misbehaved:
    detail = f"It wrote more than {MAX_OUTPUT_BYTES // 1024} KiB for one answer."
    return Misbehaved("flood", detail)


def read_answer(line: bytes) -> dict[str, Any]:
    try:
        answer = orjson.loads(line.removeprefix(codecs.BOM_UTF8))
    except orjson.JSONDecodeError:
        answer = None
    if not isinstance(answer, dict):
        text = _shortened(repr(line.decode(errors="replace").strip()))
        raise Misbehaved("garbage", f"It wrote {text}, which is not a JSON object.")
    return answer


def _one_action(answer: dict[str, Any], view: View) -> tuple[str, Any]:
    given: dict[str, Any] = {key: answer[key] for key in _WANTED if answer.get(key) is not None}
    if answer.get("pick_up") is not None:
        given.setdefault("pickUp", answer["pick_up"])
    if given.get("pickUp") is False:
        del given["pickUp"]
    if len(given) != 1:
        raise _garbage(answer, f"it must hold exactly one move. {_choices(view)}")
    [(key, value)] = given.items()
    if key == "tricks" and isinstance(value, float) and value.is_integer():
        value = int(value)
    kind, wanted = _WANTED[key]
    if type(value) is not kind:
        raise _garbage(answer, f'"{key}" must be {wanted}')
    return key, value


def move_in(answer: dict[str, Any], message_id: int, view: View) -> Move:
    """The answer's move, which must be legal."""
    if answer.get("id") != message_id:
        raise _garbage(answer, f'it must echo the message\'s "id": {message_id}')
    key, value = _one_action(answer, view)
    legal, why = view.legal, "that is not legal now"
    if key == "card":
        try:
            card = NAMES[parse_card(value)]
        except Refusal:
            raise _garbage(answer, f'that is not a card, such as "AS". {_choices(view)}') from None
        if card in legal.cards:
            return Move(card=card)
        if legal.cards and card not in view.hand:
            why = f"it does not hold {card}"
    elif key == "tricks" and value in legal.bids[:]:
        return Move(tricks=value)
    elif key == "blind" and legal.blind_offered:
        return Move(blind=value)
    elif key == "pickUp" and legal.pick_up:
        return Move(pick_up=True)
    raise Misbehaved("illegal", f"It answered {_shown(answer)}, but {why}. {_choices(view)}")


def _garbage(answer: dict[str, Any], why: str) -> Misbehaved:
    return Misbehaved("garbage", f"It answered {_shown(answer)}, but {why.removesuffix('.')}.")


def _choices(view: View) -> str:
    choices: dict[str, list[str]] = {}
    for move in legal_moves(view.legal):
        [(field, value)] = move.ListFields()
        choices.setdefault(field.json_name, []).append(orjson.dumps(value).decode())
    listed = [f'"{key}": {" or ".join(values)}' for key, values in choices.items()]
    return f"Legal: {'; or '.join(listed)}."


def _shown(answer: dict[str, Any]) -> str:
    try:
        return _shortened(orjson.dumps(answer).decode())
    except orjson.JSONEncodeError:
        return "an object nested too deeply to show"


def _shortened(text: str) -> str:
    return text if len(text) <= 120 else text[:120] + "…"
