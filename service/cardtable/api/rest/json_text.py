"""A request's body, as people and their tools write it, to Python values."""

import json
import re
from typing import Any, NoReturn

from cardtable.engine.errors import excerpt, quoted
from cardtable.runtime import budget
from cardtable.tables.model.errors import invalid

_GZIP = b"\x1f\x8b"
# As jQuery sends an object, and as Unity's `Post` sends a string.
_FORM = re.compile(r"[\w%]{1,64}=|%7[Bb]")


def parse_body(body: bytes) -> Any:
    """An empty body is an empty object. UTF-16 and byte-order marks are understood."""
    if body.startswith(_GZIP):
        raise invalid("The body is compressed. Say so, with `Content-Encoding: gzip`.")
    try:
        text = body.decode(json.detect_encoding(body))
    except UnicodeDecodeError:
        raise invalid("The body is not UTF-8 text. Save or send it as UTF-8.") from None
    if not text.strip():
        return {}
    if len(text) > budget.MAX_JSON_VALUES:
        _check_value_count(text)
    try:
        return _decoder.decode(text)
    except json.JSONDecodeError as error:
        if _FORM.match(text):
            raise invalid("The body is URL-encoded, as a form is. Send plain JSON.") from None
        problem = error.msg.removesuffix(" at")
        raise invalid(
            f"The body is not JSON. {problem} at line {error.lineno}, column {error.colno}."
        ) from None
    except RecursionError:
        raise invalid("The body is nested far deeper than any request is.") from None
    except ValueError:
        raise invalid("The body has a number that is too long.") from None


def _check_value_count(text: str) -> None:
    """Every value follows a comma or a bracket, so this counts them without parsing."""
    if sum(map(text.count, ",[{")) > (limit := budget.MAX_JSON_VALUES):
        raise invalid(f"The body has over {limit:,} values, which is the limit.", max=limit)


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, value in pairs:
        if name in members:
            raise invalid(f"{quoted(name)} is given twice. Give it once.", field=excerpt(name))
        members[name] = value
    return members


def _refuse_constant(name: str) -> NoReturn:
    raise invalid(f"The body is not JSON, which has no {name}.")


_decoder = json.JSONDecoder(object_pairs_hook=without_repeats, parse_constant=_refuse_constant)
