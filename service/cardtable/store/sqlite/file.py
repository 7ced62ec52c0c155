"""Opens a data file, or says why it cannot be used."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from importlib.resources import files
from pathlib import Path

from cardtable.store.base import StoreMisconfigured

# As a path, this names a database that is kept in memory alone.
IN_MEMORY = ":memory:"

# "card", in the file's header, tells a data file from another program's database.
_APPLICATION_ID = 0x63617264
# The layout of the tables in schema.sql. The games in them have their own format number.
_SCHEMA_VERSION = 1
_OWNER_ONLY = 0o600
# A larger file would take too long to check at each start. Its damage shows game by game.
_MAX_CHECKED_BYTES = 256 << 20
# Long enough for a server that was just killed to let go.
_LOCK_WAIT_SECONDS = 1.0
_SETTINGS = """
PRAGMA journal_mode = WAL;
-- Every commit is synced, and on macOS past the drive's cache.
PRAGMA synchronous = FULL;
PRAGMA fullfsync = ON;
PRAGMA foreign_keys = ON;
-- Deleted games are overwritten, since they hold names.
PRAGMA secure_delete = ON;
-- The container's root may be read-only.
PRAGMA temp_store = MEMORY;
PRAGMA cache_size = -8000;
PRAGMA journal_size_limit = 8000000;
-- A checkpoint never waits for a backup that is reading.
PRAGMA busy_timeout = 0;
"""
_DAMAGE_CODES = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


@contextmanager
def opened(path: str) -> Iterator[sqlite3.Connection]:
    """Creates the file if need be, and keeps other servers out of it until the block ends."""
    with ExitStack() as stack:
        with _explained(path):
            if path != IN_MEMORY:
                path = os.path.realpath(path)
                _create_if_absent(path)
                stack.enter_context(closing(_lock(path)))
            connection = stack.enter_context(closing(sqlite3.connect(path, isolation_level=None)))
            if _is_new(connection, path):
                _create_tables(connection)
            connection.executescript(_SETTINGS)
        if path != IN_MEMORY:
            _keep_private(path)
        yield connection


def back_up(path: str, destination: str) -> None:
    """Writes a copy of one instant, even while a server is changing the file."""
    with _explained(path):
        source = sqlite3.connect(f"{Path(path).resolve(strict=True).as_uri()}?mode=rw", uri=True)
    with closing(source):
        with _explained(path):
            if _is_new(source, path):
                raise StoreMisconfigured(f"{path} is empty")
        with _explained(destination):
            _create(destination)
            try:
                with closing(sqlite3.connect(destination)) as copy:
                    source.backup(copy)
            except BaseException:
                Path(destination).unlink()
                raise


def is_damage(error: BaseException) -> bool:
    # The low byte of an extended result code is the primary one.
    return getattr(error, "sqlite_errorcode", 0) & 0xFF in _DAMAGE_CODES


def size_in(connection: sqlite3.Connection) -> int:
    """The database's bytes, with the changes that are still in the write-ahead log."""
    query = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
    return int(connection.execute(query).fetchone()[0])


def free_space(path: str) -> int:
    return shutil.disk_usage(Path(path).resolve().parent).free


@contextmanager
def _explained(path: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StoreMisconfigured(f"{path} cannot be used: {error.strerror}") from None
    except sqlite3.Error as error:
        if is_damage(error):
            raise _damaged(path) from None
        raise StoreMisconfigured(f"{path} cannot be used: {error}") from None


def _damaged(path: str) -> StoreMisconfigured:
    return StoreMisconfigured(
        f"{path} is damaged, or is not a data file. Restore a backup, or name another file"
    )


def _create(path: str) -> None:
    Path(path).touch(_OWNER_ONLY, exist_ok=False)


def _create_if_absent(path: str) -> None:
    folder = Path(path).parent
    if Path(path).is_dir():
        raise StoreMisconfigured(f"{path} is a folder. Name a file in it, such as cardtable.db")
    if not folder.is_dir():
        raise StoreMisconfigured(f"the folder {folder} does not exist")
    # SQLite keeps its write-ahead log beside the file.
    if not os.access(folder, os.W_OK | os.X_OK):
        raise StoreMisconfigured(
            f"the folder {folder} is read-only. Name a file in a folder that this user can write "
            f"to, or {IN_MEMORY} to keep nothing"
        )
    with suppress(FileExistsError):
        _create(path)
    if not os.access(path, os.R_OK | os.W_OK):
        raise StoreMisconfigured(f"this user may not read and write {path}")


def _lock(path: str) -> sqlite3.Connection:
    """Locks an empty file beside the data file, which itself stays open to backups."""
    name = f"{path}-lock"
    with suppress(FileExistsError):
        _create(name)
    lock = sqlite3.connect(name, _LOCK_WAIT_SECONDS, isolation_level=None)
    try:
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        lock.close()
        if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
            raise
        raise StoreMisconfigured(
            f"another server is using {path}. Stop it, or name another file. "
            "To share games between servers, use Redis"
        ) from None
    return lock


def _is_new(connection: sqlite3.Connection, path: str) -> bool:
    """Refuses, without changing it, a file that this release cannot keep games in."""
    application, version, tables = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master) "
        "FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if not (application or tables):
        return True
    if application != _APPLICATION_ID:
        raise StoreMisconfigured(f"{path} is another program's database. Name another file")
    if version > _SCHEMA_VERSION:
        raise StoreMisconfigured(
            f"{path} has the format of a newer release. "
            "Upgrade cardtable, or restore a backup from before the upgrade"
        )
    is_checked = size_in(connection) <= _MAX_CHECKED_BYTES
    if is_checked and connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
        raise _damaged(path)
    return False


def _create_tables(connection: sqlite3.Connection) -> None:
    schema = files(__package__).joinpath("schema.sql").read_text("utf-8")
    # With auto_vacuum, a commit that deletes games also shrinks the file.
    connection.executescript(
        f"PRAGMA auto_vacuum = FULL; BEGIN; {schema}"
        f"PRAGMA application_id = {_APPLICATION_ID};"
        f"PRAGMA user_version = {_SCHEMA_VERSION}; COMMIT"
    )


def _keep_private(path: str) -> None:
    """The file holds every hand, and one that was restored from a copy may be open to others."""
    for name in (path, f"{path}-wal", f"{path}-shm"):
        # Only a file's owner may change its mode.
        with suppress(OSError):
            Path(name).chmod(_OWNER_ONLY)
