"""`[NAME=]SPEC`: how a user names a bot."""

import os
import re
import shlex
import sys
import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Literal
from urllib.parse import urlsplit

from cardtable.tournament.errors import BadInput
from cardtable.tournament.toml_file import read_toml

Kind = Literal["built-in", "cmd", "python", "dir", "http", "remote"]

BOT_FILE = "bot.toml"
MAX_NAME_LENGTH = 64
FILLER_BOT, FILLER_NAME = "heuristic", "heuristic (filler)"
_PREFIXED = re.compile(r"(?:(.*?)=)??\s*((?:cmd:|python:|dir:|https?://).*)", re.I | re.S)
_FORMS = "a built-in's name, cmd:COMMAND, python:MODULE:CALLABLE, dir:PATH, a URL or remote"
_PYTHON_HOST = Path(__file__).with_name("python_host.py")


@dataclass(frozen=True)
class BotSpec:
    name: str
    kind: Kind
    # The built-in's name, the command, MODULE:CALLABLE, the folder or the URL.
    target: str
    named_by_user: bool = False
    # The organiser vouches for it, so it is neither confined nor kept from seeing a deal twice.
    trusted: bool = False
    # It came from --entries, so the run goes on without it if it fails its check.
    is_entry: bool = False

    @property
    def is_program(self) -> bool:
        """Whether the runner starts it as a process."""
        return self.kind in ("cmd", "python", "dir")

    @property
    def is_confined(self) -> bool:
        return self.is_program and not self.trusted

    @property
    def needs_fresh_deals(self) -> bool:
        """A bot that runs elsewhere could remember a deal, or pool what its seats see."""
        return self.kind in ("http", "remote") and not self.trusted

    @property
    def published(self) -> str:
        """The spec as results show it: a URL loses the parts that may hold a password."""
        if self.kind == "http":
            url = urlsplit(self.target)
            return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{url.path}"
        return f"{self.kind}:{self.target}" if self.is_program else self.target

    @property
    def folder(self) -> Path:
        """Where a program runs."""
        return Path(os.path.realpath(Path(self.target).expanduser() if self.kind == "dir" else "."))

    def command(self) -> list[str]:
        """What starts a program. Raises `BadInput` if its bot.toml is missing or wrong."""
        if self.kind == "python":
            return [sys.executable, "-P", str(_PYTHON_HOST), self.target]
        if self.kind == "dir":
            return _command_in(Path(self.target).expanduser() / BOT_FILE)
        return _words(self.target)

    def executable(self) -> str:
        """The command's first word: a full path, or a name to look for on PATH."""
        program = self.command()[0]
        return str(self.folder / program) if "/" in program else program

    def named_files(self) -> list[Path]:
        """The scripts that a `cmd:` or `python:` spec names, or else the program itself."""
        if self.kind == "python":
            return _files_called(self.target.rpartition(":")[0])
        program, *arguments = self.command()
        scripts = [path for word in arguments for path in _files_called(word)]
        is_ours = "/" in program and not (scripts and _is_interpreter(program))
        return scripts + (_files_called(program) if is_ours else [])


def bot_environment() -> dict[str, str]:
    """This process's environment, less the tournament's secret and any keys and tokens."""
    inherited = {k: v for k, v in os.environ.items() if not k.upper().startswith("CARDTABLE_")}
    return {"PYTHONUNBUFFERED": "1"} | inherited


def parse_bot(text: str) -> BotSpec:
    # Both a name and a command may hold an equals sign, so the spec's prefix is what divides them.
    if prefixed := _PREFIXED.fullmatch(text.strip()):
        name, spec = prefixed[1] or "", prefixed[2]
    else:
        name, _, spec = text.rpartition("=")
    bot = _unnamed(spec.strip())
    if not name.strip():
        return replace(bot, name=checked_name(bot.name[: MAX_NAME_LENGTH - 4]))
    return replace(bot, name=checked_name(name.strip()), named_by_user=True)


def folder_entry(folder: Path) -> BotSpec:
    """Its name is checked later, with the rest of it, so that a bad one stops no other entry."""
    # macOS may store an accent apart from its letter, which nobody would type after --withdraw.
    name = unicodedata.normalize("NFC", folder.name)
    return BotSpec(name, "dir", str(folder), named_by_user=True, is_entry=True)


def named_apart(bots: list[BotSpec]) -> list[BotSpec]:
    """Bots that were given no name, and would share one, are numbered."""
    bots = list(bots)
    taken = [bot.name for bot in bots if bot.named_by_user]
    for index, bot in enumerate(bots):
        if not bot.named_by_user:
            names = [bot.name, *(f"{bot.name}-{n}" for n in range(2, len(bots) + 2))]
            bots[index] = replace(bot, name=next(name for name in names if name not in taken))
            taken.append(bots[index].name)
        elif taken.count(bot.name) > 1:
            raise BadInput(f"Two bots are named {bot.name!r}. Give each a name of its own.")
    return bots


def _unnamed(spec: str) -> BotSpec:
    prefix, colon, rest = spec.partition(":")
    match prefix.lower() + colon:
        case "cmd:":
            return BotSpec(_command_name(rest), "cmd", rest.strip())
        case "python:":
            module, _, function = rest.strip().rpartition(":")
            if not (module and all(part.isidentifier() for part in function.split("."))):
                raise BadInput(f"{spec!r} should be python:MODULE:CALLABLE, as python:bot:choose.")
            return BotSpec(PurePath(module).name.removesuffix(".py"), "python", rest.strip())
        case "dir:":
            if not (folder := rest.strip()):
                raise BadInput(f"dir: needs a folder that has a {BOT_FILE}, as in dir:bots/ada.")
            return BotSpec(Path(os.path.realpath(folder)).name or "bot", "dir", folder)
        case "http:" | "https:":
            # Not named after its host, since the report is for publishing.
            return BotSpec("http", "http", _checked_url(spec))
        case "remote":
            return BotSpec("remote", "remote", "remote")
    if not spec.isidentifier():
        raise BadInput(f"{spec!r} is not a bot. Give {_FORMS}.")
    return BotSpec(spec.lower(), "built-in", spec.lower())


def _words(command: str) -> list[str]:
    try:
        return shlex.split(command)
    except ValueError as error:
        raise BadInput(f"Cannot read the command {command!r}: {str(error).lower()}.") from None


def _command_in(bot_file: Path) -> list[str]:
    # Reading a pipe of that name would never end.
    if not os.path.isfile(bot_file):  # noqa: PTH113
        raise BadInput(f"There is no file {bot_file}. {_likely_cause(bot_file.parent)}".strip())
    command = read_toml(bot_file).get("command")
    words = _words(command) if isinstance(command, str) else command
    if not (words and type(words) is list and all(type(w) is str and "\0" not in w for w in words)):
        raise BadInput(
            f'{bot_file} needs a line such as command = "python3 bot.py", above any [heading].'
        )
    if "&&" in words:
        raise BadInput(f"No shell runs the command in {bot_file}, so it cannot have &&.")
    return words


def _likely_cause(folder: Path) -> str:
    """Of a missing bot.toml, which unpacking or an editor may have moved or renamed."""
    if os.path.isfile(folder):  # noqa: PTH113
        return f"{folder.name} is not a folder. If it is an archive, unpack it."
    with suppress(OSError):
        if nested := min(folder.glob(f"*/{BOT_FILE}"), default=None):
            return f"There is one in {nested.parent}, so move that folder's files up."
        for path in folder.iterdir():
            if path.name != BOT_FILE and path.name.lower().startswith(BOT_FILE):
                return f"Rename {path.name}."
    return ""


def _files_called(word: str) -> list[Path]:
    """The file that a word of a command means, whether it is a path, a module or a Java class."""
    path, module = os.path.expanduser(word), word.replace(".", "/")  # noqa: PTH111
    endings = (".py", "/__init__.py", "/__main__.py", ".class")
    names = [path, *(module + ending for ending in endings if word[:1].isalpha())]
    return [Path(name).resolve() for name in names if os.path.isfile(name)]  # noqa: PTH113


def _is_interpreter(program: str) -> bool:
    return PurePath(program).parent.name in ("bin", "shims")


def _command_name(command: str) -> str:
    if not (words := _words(command)):
        raise BadInput("cmd: needs a command, as in 'cmd:node bot.js'.")
    scripts = [word for word in words[1:] if re.fullmatch(r"[^-].*\.[A-Za-z]{1,4}", word)]
    return PurePath((scripts or words)[0]).stem or "bot"


def _checked_url(text: str) -> str:
    try:
        url = urlsplit(text)
        if url.hostname and url.port != 0 and text.isprintable():
            return text
    except ValueError:
        pass
    raise BadInput("A bot's URL should look like http://localhost:8000/move.")


def checked_name(name: str) -> str:
    if name == FILLER_NAME:
        raise BadInput(f"The name {FILLER_NAME!r} is kept for seats that no entrant has.")
    if len(name) > MAX_NAME_LENGTH:
        raise BadInput(f"The name {name[:20]!r}… is over {MAX_NAME_LENGTH} characters.")
    if any(unicodedata.category(letter) in ("Cc", "Cs") for letter in name):
        raise BadInput(f"The name {name!r} has a control character in it, or is not Unicode.")
    return name
