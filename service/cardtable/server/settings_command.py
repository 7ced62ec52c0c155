"""A command with one flag for each setting. Its errors never quote a value, which may be secret."""

import re
from collections.abc import Callable
from inspect import Parameter, Signature
from itertools import pairwise
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from cardtable.server.command_line import new_app
from cardtable.server.flags import flag_of, likely_setting
from cardtable.server.settings import Settings

_FLAGS = [flag_of(name) for name in Settings.model_fields]
_SWITCHES = [flag_of(name) for name, f in Settings.model_fields.items() if f.annotation is bool]
_LOOKS_LIKE_FLAG = re.compile(r"-(?!\d*\.?\d+$)\S+")


def settings_command(run: Callable[[dict[str, str]], None]) -> typer.Typer:
    """`run` gets the flags that were given, as text. Variables and types are left to `Settings`."""

    def command(**flags: str | None) -> None:
        run({name: value for name, value in flags.items() if value is not None})

    command.__signature__ = Signature(list(map(_parameter, Settings.model_fields)))  # type: ignore[attr-defined]
    app = new_app()
    summary = f"{Settings.__doc__} Each flag is also a variable, as in CARDTABLE_HOST."
    app.command(cls=_DiscreetCommand, help=summary)(command)
    return app


def _parameter(name: str) -> Parameter:
    field = Settings.model_fields[name]
    default = "" if field.default is None else f" Default: {field.default}."
    option = typer.Option(flag_of(name), metavar="VALUE", help=f"{field.description}{default}")
    annotation = Annotated[str | None, option]
    return Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)


class _DiscreetCommand(TyperCommand):
    """Reports stray arguments itself, since Typer would quote them."""

    allow_extra_args = True
    ignore_unknown_options = True

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        # A switch with no value after it means true.
        args = [
            f"{word}=true" if word in _SWITCHES and following.startswith("-") else word
            for word, following in pairwise([*args, "--"])
        ]
        # Or `--api-keys $UNSET --workers=2` would make a key of the second flag.
        for flag, value in pairwise(args):
            if flag in _FLAGS and _LOOKS_LIKE_FLAG.fullmatch(value):
                ctx.fail(f"{flag} needs a value. If that starts with a dash, write {flag}=VALUE.")
        if stray := super().parse_args(ctx, args):
            ctx.fail(_about_stray(stray[0]))
        return []


def _about_stray(argument: str) -> str:
    name = argument.partition("=")[0]
    if not re.fullmatch(r"--?[\w-]+", name):
        return "a value has no flag before it"
    likely = likely_setting(name.lstrip("-").replace("-", "_"))
    return f"there is no flag {name}" + (f"; did you mean {flag_of(likely)}?" if likely else "")
