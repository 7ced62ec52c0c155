"""Reads a TOML file that a person wrote."""

import json
import re
import tomllib
from pathlib import Path
from typing import Any

from cardtable.tournament.errors import BadInput

_MAX_MIB = 4
_WORD_PROCESSED = re.compile("[\u2018-\u201e\xa0]")


def read_toml(path: Path) -> dict[str, Any]:
    text = ""
    try:
        with path.open("rb") as file:
            data = file.read((_MAX_MIB << 20) + 1)
        if len(data) > _MAX_MIB << 20:
            raise BadInput(f"{path} is over the limit of {_MAX_MIB} MiB.")
        text = data.decode(json.detect_encoding(data))
        return tomllib.loads(re.sub(r"\r+\n?", "\n", text))
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeError:
        raise BadInput(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        advice = " It has curly quotes or non-breaking spaces. Type plain ones."
        advice *= bool(_WORD_PROCESSED.search(text))
        raise BadInput(f"{path} is not valid TOML: {error}.{advice}") from None
