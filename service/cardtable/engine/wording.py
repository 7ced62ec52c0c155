"""Pieces of messages for people."""

from collections.abc import Iterable


def listed(items: Iterable[object], conjunction: str = "or") -> str:
    """`4C`, `4C or JC`, `4C, 9C or JC`."""
    *others, last = map(str, items)
    return f"{', '.join(others)} {conjunction} {last}" if others else last
