"""Reads settings' values as operators type or paste them."""

import re
import socket
from contextlib import suppress
from pathlib import Path

from pydantic import AnyUrl, TypeAdapter, ValidationError

_ORIGIN = re.compile(r"[a-z][a-z0-9+.-]*://([\w.+~-]+|\[[0-9a-f:.]+\])(:\d+)?")
_SEPARATORS = r"[,\r\n]"
# In a comma list, each of these may be part of an item, or the syntax of some other kind of list.
_AMBIGUOUS = {
    r"^#|\s#": "looks like a comment",
    r"^-(\s|$)": "looks like part of a YAML list",
    r"""^["']|["']$""": "has a quote at one end",
    r"\s": "holds a space",
}


def unquoted(text: str) -> str:
    """Drops the white space, and the one pair of quotes, that Secrets and env files leave."""
    text = text.strip()
    is_quoted = len(text) > 1 and text[0] in "\"'" and text[0] == text[-1]
    return text[1:-1].strip() if is_quoted else text


def host(text: str) -> str:
    """`::` means every address, even on a system that has no IPv6."""
    bare = text.removeprefix("[").removesuffix("]")
    return "0.0.0.0" if bare == "::" and not socket.has_dualstack_ipv6() else bare


def file_path(text: str) -> Path:
    # An OSError would quote the text, which may be a pasted private key.
    with suppress(OSError, RuntimeError):
        if (path := Path(text)).is_file() or (path := Path(unquoted(text)).expanduser()).is_file():
            return path
    raise ValueError("it must be the path of a file that exists")


def data_file(text: str) -> str:
    """A path that need not exist yet, or `:memory:`."""
    if not text:
        raise ValueError("it is empty; name a file, or :memory: to keep nothing")
    if "://" in text:
        raise ValueError("it must be a file's path; a Redis URL goes in --redis-url")
    try:
        return text.lower() if text.lower() == ":memory:" else str(Path(text).expanduser())
    except RuntimeError:
        raise ValueError("it starts with ~, but that home folder is not known") from None


def items(text: str, separators: str = _SEPARATORS) -> list[str]:
    """The items of a JSON list, or of a list with commas or line ends between them.

    An error gives an item's number and never its text, which may be a secret.
    """
    text = unquoted(text)
    if text.startswith("["):
        try:
            return _stripped(TypeAdapter(list[str]).validate_json(text))
        except ValidationError:
            raise ValueError(
                'it starts with [, so it must be a JSON list of strings, such as ["a", "b"]'
            ) from None
    listed = _stripped(re.split(separators, text))
    for number, item in enumerate(listed, 1):
        for pattern, problem in _AMBIGUOUS.items():
            if re.search(pattern, item):
                raise ValueError(f'item {number} {problem}; write a,b or, in JSON, ["a", "b"]')
    return listed


def origins(text: str) -> list[str]:
    """Each as a browser sends it: in lower case, with no slash at the end and no default port."""
    # No origin holds a space or a semicolon, so those can only be separators.
    listed = [item if item == "*" else _origin(item) for item in items(text, r"[,;\s]")]
    return list(dict.fromkeys(listed))


def warn_keys(keys: tuple[str, ...]) -> str:
    """A warning if these keys may not be the ones that were meant, or else nothing."""
    if any(re.search(r"[;|]|\\n", key) for key in keys):
        return "a key holds ; or | or \\n, but only commas and line ends separate keys"
    if any(re.search(r"^[`{]|[`}]$|^\$[({A-Z]|^CARDTABLE_\w+=", key) for key in keys):
        return "a key holds a brace or a variable's name, and is used as it is"
    return ""


def warn_password(text: str) -> str:
    """A password is never tidied, since Redis may have been given the very same text."""
    if text != text.strip():
        return "it begins or ends with a space or a line end, which counts as part of it"
    if text != unquoted(text):
        return "it is in quotes, which count as part of it"
    return ""


def warn_collector(endpoint: str) -> str:
    if re.search(r":4318\b|/v1/traces", endpoint):
        return "it looks like a collector's HTTP address, but traces go by gRPC, usually to 4317"
    if not re.match(r"https?://", endpoint, re.IGNORECASE):
        return "TLS is used unless the address starts with http://"
    return ""


def _stripped(words: list[str]) -> list[str]:
    return [word.strip() for word in words if word.strip()]


def _origin(text: str) -> str:
    with suppress(ValueError):
        if "://" in text and _ORIGIN.fullmatch(origin := str(AnyUrl(text)).lower().rstrip("/")):
            return origin
    raise ValueError("give * or origins such as https://cards.example.com, with no path")
