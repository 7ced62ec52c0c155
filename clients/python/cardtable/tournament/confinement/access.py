"""Which files a confined bot may read.

Landlock can only grant a folder with all that is beneath it. To leave something out, we grant its
neighbours one by one, and those of each folder above it.
"""

import os
import shutil
import site
import sys
import tempfile
from collections import deque
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cardtable.tournament.folder import PLAN, RECORDS
from cardtable.tournament.specs import BOT_FILE, BotSpec

_SYSTEM = """
    /usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix/store /snap
    /dev/zero /dev/random /dev/urandom
    /proc/cpuinfo /proc/meminfo /proc/stat /proc/cgroups /proc/version /proc/sys/vm
    /sys/devices/system/cpu /sys/devices/system/node /sys/fs/cgroup /sys/kernel/mm
"""
# A runner that is root owns these, so their modes would not keep its bots out.
_SYSTEM_SECRETS = "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private"
# What a language that is installed elsewhere, as by venv, pyenv or nvm, keeps beside its `bin`.
_BESIDE_PROGRAMS = "bin shims lib lib64 libexec conf pyvenv.cfg version versions installs pyenv.d"
_INTERPRETERS = ("python3", "node", "java")
_LIBRARY_VARIABLES = ("NODE_PATH", "CLASSPATH", "JAVA_HOME", "LD_LIBRARY_PATH")
# How far to look for other runs' results and other entries.
_SEARCH_DEPTH, _MOST_SEARCHED = 3, 5000


class Access(NamedTuple):
    # Files, and folders with all that is beneath them.
    readable: tuple[Path, ...]
    # Folders whose names may be listed, though not all of their files may be read.
    listable: tuple[Path, ...]


def access_for(bot: BotSpec, private: Collection[Path]) -> Access:
    """The system and the bot's own folders, less `private`, any results, and others' entries."""
    own = set(_own_paths(bot))
    hidden = _real([*private, *_SYSTEM_SECRETS.split()]) - own
    for folder in own if bot.kind != "dir" else ():
        hidden |= set(_private_folders_under(folder)) - own
        hidden |= {folder / PLAN} if _holds_results(folder) else set()
    above_hidden = {parent for path in hidden for parent in path.parents}

    def grants(path: Path) -> Iterator[Path]:
        if path in above_hidden and path not in hidden:
            for child in _children(path):
                yield from grants(Path(child))
        elif path not in hidden:
            yield path

    foreign = hidden | own if bot.kind == "dir" else hidden
    roots = own | _real([*_SYSTEM.split(), *_installations(bot, foreign)])
    return Access(
        readable=tuple({granted for root in roots for granted in grants(root)}),
        listable=tuple(roots & above_hidden - hidden),
    )


def _own_paths(bot: BotSpec) -> Iterator[Path]:
    yield bot.folder
    # The organiser typed these. A bot.toml is the entrant's, so what it names gets no access.
    for script in bot.named_files() if bot.kind != "dir" else ():
        yield script if _is_shared(script.parent) else script.parent


def _installations(bot: BotSpec, foreign: Collection[Path]) -> Iterator[str | Path]:
    """Where languages and their libraries are, if not with the system.

    None counts that is under `foreign`, where an entrant's link called `lib` could lead anywhere.
    """
    found = [shutil.which(name) for name in (*_INTERPRETERS, bot.executable())]
    programs = [Path(each) for each in (*found, sys.executable) if each]
    on_path = [Path(folder) for folder in os.get_exec_path()]
    for folder in _real([*on_path, *(path.parent for path in [*programs, *_real(programs)])]):
        if folder.name in ("bin", "shims") and not any(map(folder.is_relative_to, foreign)):
            yield from (folder.parent / name for name in _BESIDE_PROGRAMS.split())
    # Where `pip install --user` puts packages, for any version of Python.
    yield Path(site.getuserbase(), "lib")
    named = [each for name in _LIBRARY_VARIABLES for each in os.environ.get(name, "").split(":")]
    for path in _real([*sys.path, *named, *on_path]):
        if not (Path.cwd().is_relative_to(path) or _is_shared(path)):
            yield path


def _is_shared(folder: Path) -> bool:
    """Whether it is too wide to count as one bot's."""
    return any(each.is_relative_to(folder) for each in _real([Path.home(), tempfile.gettempdir()]))


def _private_folders_under(top: Path) -> Iterator[Path]:
    """Entries, and results: another shard's holds the same secret as this run's."""
    waiting = deque([(top, 1)])
    for _ in range(_MOST_SEARCHED):
        if not waiting:
            return
        parent, depth = waiting.popleft()
        for folder in [Path(child) for child in _children(parent) if child.is_dir()]:
            if _holds_results(folder) or os.path.lexists(folder / BOT_FILE):
                yield folder
            elif depth < _SEARCH_DEPTH and not folder.name.startswith((".", "node_modules")):
                waiting.append((folder, depth + 1))


def _holds_results(folder: Path) -> bool:
    has_begun = os.path.lexists(folder / RECORDS) and os.path.lexists(folder / ".lock")
    return has_begun or os.path.lexists(folder / PLAN)


def _children(folder: Path) -> list[os.DirEntry[str]]:
    """Without links, since granting one would grant what it leads to."""
    with suppress(OSError), os.scandir(folder) as children:
        return [child for child in children if not child.is_symlink()]
    return []


def _real(paths: Iterable[str | Path]) -> set[Path]:
    return {Path(os.path.realpath(path)) for path in paths if path}
