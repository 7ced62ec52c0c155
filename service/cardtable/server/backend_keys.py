"""Backends' keys and caps from the settings, and from a file that may change."""

import asyncio
import re
from pathlib import Path

import structlog

from cardtable.server import flags
from cardtable.server.flags import WrongSetting
from cardtable.server.settings import Settings
from cardtable.tables.model.backend_keys import BackendKeys

_log = structlog.get_logger()

_FILE = "backend_keys_file"
# A name is part of Redis keys, log lines and metrics.
_NAME = re.compile("[A-Za-z0-9][A-Za-z0-9_.-]{0,62}")
# A $VARIABLE that no shell expanded, which anyone could guess as a key.
_UNEXPANDED = re.compile(r"\$([({]|[A-Z_]+$)")
_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_MAX_FILE_BYTES = 1 << 20
_REREAD_SECONDS = 0.5


def read_keys(settings: Settings) -> BackendKeys:
    path = settings.backend_keys_file
    return BackendKeys(_name_by_key(settings, _read_file(path) if path else None))


def read_caps(settings: Settings, keys: BackendKeys) -> dict[str, int]:
    setting = "backend_max_live_games"
    pairs = named_values(setting, settings.backend_max_live_games or "", "NUMBER")
    if not all(re.fullmatch("[0-9]{1,12}", cap) and int(cap) for _, cap in pairs):
        raise WrongSetting(setting, "each cap must be a whole number, from 1")
    if len(dict(pairs)) < len(pairs):
        raise WrongSetting(setting, "a name is given twice")
    if unknown := sorted(dict(pairs).keys() - keys.names):
        _log.warning("these names have a cap but no key", backends=unknown)
    return {name: int(cap) for name, cap in pairs}


async def follow_file(settings: Settings, path: Path, keys: BackendKeys) -> None:
    """Reads by the path each time, since a mounted Secret changes by swapping a symlink."""
    previous = problem = None
    while True:
        await asyncio.sleep(_REREAD_SECONDS)
        try:
            text = await asyncio.to_thread(_read_file, path)
            # A file that is being written may end in half a key, so it must read the same twice.
            is_settled, previous = text == previous, text
            if is_settled:
                if keys.replace(_name_by_key(settings, text)):
                    _log.info("backend keys changed", backends=sorted(keys.names))
                problem = None
        except WrongSetting as error:
            if problem != str(error):
                problem = str(error)
                _log.error("backend keys not changed", problem=problem)


def _read_file(path: Path) -> str:
    try:
        with path.open(encoding="utf-8-sig") as file:
            text = file.read(_MAX_FILE_BYTES + 1)
    except OSError as error:
        raise WrongSetting(_FILE, f"it cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise WrongSetting(_FILE, "it must be saved as UTF-8 text") from None
    if len(text) > _MAX_FILE_BYTES:
        raise WrongSetting(_FILE, "it is over the limit of 1 MiB")
    return _COMMENT_LINE.sub("", text)


def _name_by_key(settings: Settings, file_text: str | None) -> dict[str, str]:
    secret = settings.backend_keys
    texts = {"backend_keys": secret.get_secret_value() if secret is not None else None}
    api_keys, name_by_key = flags.api_keys(settings), dict[str, str]()
    for setting, text in (texts | {_FILE: file_text}).items():
        if text is None:
            continue
        pairs = named_values(setting, text, "KEY")
        if not pairs:
            raise WrongSetting(setting, "it holds no key; leave it out to run without backends")
        for number, (name, key) in enumerate(pairs, 1):
            if not (key.isascii() and key.isprintable()):
                raise WrongSetting(
                    setting, f"key {number} must be printable ASCII, to fit a header"
                )
            if _UNEXPANDED.match(key):
                raise WrongSetting(setting, f"key {number} is an unset $VARIABLE")
            if key != key.strip("\"' "):
                raise WrongSetting(setting, f"key {number} has a stray quote or space")
            if key in api_keys:
                raise WrongSetting(setting, f"key {number} is also in --api-keys; give it its own")
            if name_by_key.setdefault(key, name) != name:
                raise WrongSetting(setting, f"key {number} is also given under another name")
    return name_by_key


def named_values(setting: str, text: str, value_word: str) -> list[tuple[str, str]]:
    """NAME=VALUE entries. An error gives only an entry's number, since it may be a bare key."""
    pairs = []
    for number, item in enumerate(flags.items(setting, text), 1):
        name, _, value = item.partition("=")
        # A base64 key with no name before it ends in = too.
        if not value.strip("="):
            raise WrongSetting(setting, f"entry {number} is not written as NAME={value_word}")
        if not _NAME.fullmatch(name):
            raise WrongSetting(
                setting,
                f"name {number} must be up to 63 letters, digits, dots, dashes or underscores",
            )
        if re.search(r"[;|][\w.-]+=[^=]|\\n", value) or name.startswith("CARDTABLE_"):
            raise WrongSetting(
                setting,
                f"entry {number} seems to be several, or to hold a variable's name; "
                f"write NAME={value_word}, with commas or line ends between",
            )
        pairs.append((name, value))
    return pairs
