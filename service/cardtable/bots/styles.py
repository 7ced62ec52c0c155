"""The tuned numbers of a game's rules of thumb: a table with one column a style."""

import csv
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

Style = TypeVar("Style")


def styles_path(module_file: str) -> Path:
    return Path(module_file).with_name("styles.csv")


def load_styles(kind: Callable[..., Style], module_file: str) -> dict[str, Style]:
    """The styles that `make tune-bots` wrote beside a module, by name."""
    (_, *names), *rows = csv.reader(styles_path(module_file).read_text().splitlines())
    return {
        name: kind(**{row[0]: float(row[column]) for row in rows})
        for column, name in enumerate(names, 1)
    }
