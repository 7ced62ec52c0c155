"""Records as JSON files: bare, or inside a `GetRecord` response."""

import json
import re
from pathlib import Path
from typing import Any, BinaryIO

from google.protobuf.json_format import MessageToJson, ParseDict, ParseError

from cardtable.engine.errors import quoted
from cardtable.engine.records import BadRecord, check_format
from cardtable.tournament.errors import BadInput
from cardtable.v1.record_pb2 import Record

_LARGEST = 32 << 20
_TELLTALE_FIELDS = {"moves", "seed", "salt"}
_UNKNOWN_FIELD = re.compile(r'has no field named "(.*)" at', re.S)
_UNKNOWN_VALUE = re.compile(r"Invalid enum value (.*) for enum type", re.S)


def read_record(file: BinaryIO) -> Record:
    fields = _read_json(file)
    if isinstance(fields, dict) and isinstance(fields.get("error"), dict):
        said = quoted(str(fields["error"].get("message")), 200)
        raise BadRecord(f"It holds a server's error, not a record: {said}")
    if isinstance(fields, dict):
        fields = fields.get("record", fields)
    # A later format may have other fields altogether.
    if isinstance(fields, dict) and isinstance(fields.get("format"), int):
        check_format(fields["format"])
    if not (isinstance(fields, dict) and _TELLTALE_FIELDS & fields.keys()):
        raise BadRecord("It is JSON, but not a record. Save the response of GetRecord.")
    try:
        return ParseDict(fields, Record())
    except (ParseError, TypeError, ValueError) as error:
        for kind, pattern in (("field", _UNKNOWN_FIELD), ("value", _UNKNOWN_VALUE)):
            if unknown := pattern.search(str(error)):
                what = f"an unknown {kind}, {quoted(unknown[1])}"
                raise BadRecord(f"It has {what}: a slip, or from a newer release.") from None
        raise BadRecord(f"A field is damaged. {str(error)[:300]}") from None


def check_can_save(path: Path | None, flag: str = "--save") -> None:
    """Better said before a game than after it."""
    if path is not None and (path.is_dir() or not path.parent.is_dir()):
        raise BadInput(f"{flag} needs a file in a folder that exists, not {path}.")


def save_record(record: Record, path: Path) -> None:
    text = MessageToJson(record, ensure_ascii=False, always_print_fields_with_no_presence=True)
    path.write_text(text + "\n", "utf-8")


def _read_json(file: BinaryIO) -> object:
    data = file.read(_LARGEST + 1)
    if len(data) > _LARGEST:
        raise BadRecord("It is far larger than any record.")
    if not data.strip():
        raise BadRecord("It is empty.")
    try:
        # Given bytes, this allows for a byte-order mark, and for the UTF-16 of PowerShell's `>`.
        return json.loads(data, object_pairs_hook=_without_repeats)
    except UnicodeDecodeError as error:
        raise BadRecord(f"Byte {error.start} is not UTF-8 text. Save it as UTF-8.") from None
    except json.JSONDecodeError as error:
        if error.doc.lstrip().startswith("{") and (
            error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
        ):
            raise BadRecord(f"It is cut short at line {error.lineno}.") from None
        where = f"line {error.lineno}, column {error.colno}"
        raise BadRecord(f"It is not JSON at {where}: {error.msg.removesuffix(' at')}.") from None
    except BadRecord:
        raise
    except (RecursionError, ValueError):
        raise BadRecord("It holds a number too long, or nests too deeply, to read.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    # Or a person could read one value while the check reads another.
    seen = set()
    for name, _ in pairs:
        if name in seen:
            raise BadRecord(f"It has the field {quoted(name)} twice.")
        seen.add(name)
    return dict(pairs)
