"""Helpers for writing messages and rules in English."""

from collections.abc import Iterable, Mapping

from cardtable.v1.catalog_pb2 import RulesSection, RulesText


def listed(items: Iterable[object], conjunction: str = "or") -> str:
    """`4C`, `4C or JC`, `4C, 9C or JC`."""
    *others, last = map(str, items)
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def counted(number: int, noun: str) -> str:
    """`1 spade`, `4 spades`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def rules_text(topics: Mapping[str, Iterable[str]]) -> RulesText:
    """A section for each topic that has any sentences."""
    paragraphs = {title: " ".join(sentences) for title, sentences in topics.items()}
    return RulesText(
        sections=[
            RulesSection(title=title, text=text) for title, text in paragraphs.items() if text
        ]
    )
