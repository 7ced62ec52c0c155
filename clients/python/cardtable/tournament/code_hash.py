"""A hash of a bot's code, by which a run knows that the bot has changed."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from hashlib import file_digest, sha256
from pathlib import Path

from cardtable.tournament.specs import BotSpec

_NOT_CODE = {".git", "__pycache__", ".DS_Store"}
_SCRIPT_SUFFIXES = (".py", ".js", ".mjs", ".cjs", ".ts", ".rb", ".lua", ".php", ".sh")
_IMPORTING_LINE = re.compile(r"^.*\b(?:import|from|require\w*|include|source)\b.*$", re.M)


def code_hash(bot: BotSpec, results: Path) -> str:
    """Of a `dir:` bot's whole folder, or of a program's scripts. Empty for other kinds of bot."""
    if not bot.is_program:
        return ""
    is_folder, digest = bot.kind == "dir", sha256()
    files = _own_files(bot, results.resolve()) if is_folder else _with_imports(bot.named_files())
    for path in sorted(files):
        name = path.relative_to(bot.folder) if is_folder else path.name
        digest.update(os.fsencode(name) + b"\0" + _contents_hash(path, bot))
    return digest.hexdigest()


def _own_files(bot: BotSpec, results: Path) -> Iterator[Path]:
    """Less what a run writes there: the results, and the logs that a trusted bot can keep."""
    holds_results = bot.folder in results.parents
    for path in _files_under(bot.folder):
        is_log = bot.trusted and path.suffix == ".log"
        if not (is_log or (holds_results and path.is_relative_to(results))):
            yield path


def _contents_hash(path: Path, bot: BotSpec) -> bytes:
    # An entry's link is not followed, since it could lead to a file that never ends.
    if bot.kind == "dir" and path.is_symlink():
        return sha256(os.fsencode(path.readlink())).digest()
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return file_digest(file, "sha256").digest()
    return b""


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name not in _NOT_CODE]
        links = [name for name in folders if Path(parent, name).is_symlink()]
        yield from (Path(parent, name) for name in files + links if name not in _NOT_CODE)


def _with_imports(named: list[Path]) -> set[Path]:
    found, unread = set(named), list(named)
    while unread:
        imported = set(_imported_by(unread.pop())) - found
        found |= imported
        unread += imported
    return found


def _imported_by(script: Path) -> Iterator[Path]:
    """The scripts beside this one, and folders of them, whose names are on its import lines."""
    if script.suffix not in _SCRIPT_SUFFIXES:
        return
    with suppress(OSError):
        lines = _IMPORTING_LINE.findall(script.read_text("utf-8", errors="replace"))
        words = set(re.findall(r"[\w-]+", " ".join(lines)))
        for neighbour in script.parent.iterdir():
            if neighbour.stem in words:
                paths = _files_under(neighbour) if neighbour.is_dir() else [neighbour]
                yield from (path for path in paths if path.suffix in _SCRIPT_SUFFIXES)
