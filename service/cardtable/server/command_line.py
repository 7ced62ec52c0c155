"""The frame of the `cardtable` command, which the server-only install and the full one share."""

import pkgutil
import sys
from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup

from cardtable.server.launch import Subcommand


def new_app(**options: Any) -> typer.Typer:
    """Help and errors are plain text, and a traceback shows no variables: they may be secret."""
    return typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["--help", "-h"]},
        **options,
    )


def load(subcommand: Subcommand) -> Any:
    app = pkgutil.resolve_name(subcommand.target)
    if not isinstance(app, typer.Typer):
        function, app = app, new_app()
        app.command(no_args_is_help=True)(function)
    return typer.main.get_command(app)


def run(subcommands: Mapping[str, Subcommand], distribution: str, arguments: Sequence[str]) -> None:
    """A name may be two words, as `play join` is. `--version` is that of `distribution`."""

    class LazyGroup(TyperGroup):
        def __init__(self, **options: Any) -> None:
            super().__init__(**options)
            # Placeholders are enough for the help and for suggestions.
            for name, subcommand in subcommands.items():
                self.add_command(TyperCommand(name, short_help=subcommand.summary))

        def resolve_command(self, ctx: Any, args: list[str]) -> tuple[str, Any, list[str]]:
            if (two_words := " ".join(args[:2])) in subcommands:
                args = [two_words, *args[2:]]
            *_, rest = super().resolve_command(ctx, args)
            return args[0], load(subcommands[args[0]]), rest

    def print_version(asked: bool) -> None:
        if asked:
            from importlib.metadata import version

            print(f"cardtable {version(distribution)}")
            sys.exit(0)

    version_flag = typer.Option("--version", callback=print_version, help="Show the version.")
    app = new_app(cls=LazyGroup)

    @app.callback()
    def cardtable(_: Annotated[bool, version_flag] = False) -> None:
        """A referee for Spades and Stortok."""

    wants_help = not arguments or arguments[0] == "help"
    app(["--help"] if wants_help else arguments, prog_name="cardtable")
