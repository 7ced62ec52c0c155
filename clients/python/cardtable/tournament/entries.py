"""The field of a run: the bots that were named, and those in a folder of entries."""

import re
from dataclasses import replace
from pathlib import Path

from cardtable.tournament.errors import BadInput
from cardtable.tournament.options import Options
from cardtable.tournament.specs import BOT_FILE, BotSpec, folder_entry, named_apart, parse_bot

TRUST_ALL = "all"
_ARCHIVE = re.compile(r"(.*?)\.(?:zip|tar|tar\.\w+|tgz|7z|rar)", re.I)


def entered_bots(options: Options) -> list[BotSpec]:
    bots = [parse_bot(text) for text in options.bots]
    if options.entries:
        results = Path(options.out).expanduser().resolve()
        found = _handed_in(Path(options.entries).expanduser())
        bots += [folder_entry(each) for each in found if each.resolve() != results]
    if len(bots) < 2:
        raise BadInput("A tournament needs at least two bots. Add one with --bot.")
    return with_trust(named_apart(bots), options.trust)


def with_trust(bots: list[BotSpec], trusted: list[str]) -> list[BotSpec]:
    names = [bot.name for bot in bots]
    for name in trusted:
        if name not in (*names, TRUST_ALL):
            raise BadInput(
                f"--trust {name!r} names no bot. Give {TRUST_ALL}, or one of: {', '.join(names)}."
            )
    return [replace(bot, trusted=TRUST_ALL in trusted or bot.name in trusted) for bot in bots]


def _handed_in(entries: Path) -> list[Path]:
    """With folders that lack a bot.toml, and archives not yet unpacked, for the check to name."""
    try:
        found = sorted(path for path in entries.iterdir() if path.is_dir() or _is_packed(path))
    except OSError as error:
        raise BadInput(f"Cannot read --entries {entries}: {error.strerror}.") from None
    # Left out are the likes of .git, __pycache__ and __MACOSX.
    folders = [path for path in found if not path.name.startswith((".", "__"))]
    if not folders:
        raise BadInput(f"{entries} has no entries. Give each a folder there, with a {BOT_FILE}.")
    return folders


def _is_packed(path: Path) -> bool:
    archive = _ARCHIVE.fullmatch(path.name)
    return archive is not None and path.is_file() and not (path.parent / archive[1]).is_dir()
