"""The field of a run: the bots that were named, and those in a folder of entries."""

from dataclasses import replace
from pathlib import Path

from cardtable.tournament.errors import BadInput
from cardtable.tournament.options import Options
from cardtable.tournament.specs import BOT_FILE, BotSpec, folder_entry, named_apart, parse_bot

TRUST_ALL = "all"


def entered_bots(options: Options) -> list[BotSpec]:
    bots = [parse_bot(text) for text in options.bots]
    if options.entries:
        results = Path(options.out).expanduser().resolve()
        folders = _subfolders(Path(options.entries).expanduser())
        bots += [folder_entry(each) for each in folders if each.resolve() != results]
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


def _subfolders(entries: Path) -> list[Path]:
    """Those without a bot.toml too, so that the check can name them."""
    try:
        found = sorted(path for path in entries.iterdir() if path.is_dir())
    except OSError as error:
        raise BadInput(f"Cannot read --entries {entries}: {error.strerror}.") from None
    # Left out are the likes of .git, __pycache__ and __MACOSX.
    folders = [path for path in found if not path.name.startswith((".", "__"))]
    if not folders:
        raise BadInput(f"{entries} has no entries. Give each a folder there, with a {BOT_FILE}.")
    return folders
