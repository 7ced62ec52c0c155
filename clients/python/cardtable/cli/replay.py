"""`cardtable replay`."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from rich.text import Text
from typer import Argument, Option

from cardtable.cli.terminal.failures import FAILED, complain, explained
from cardtable.cli.terminal.flags import CaCert, Save, Server, Tls, flag
from cardtable.cli.terminal.narration import outcome
from cardtable.cli.terminal.record_files import check_can_save, read_record, save_record
from cardtable.cli.terminal.text import names_of, new_console, safe
from cardtable.cli.terminal.transcript import print_transcript
from cardtable.engine import records
from cardtable.tournament.errors import BadInput
from cardtable.tournament.folder import JOURNAL, ResultsFolder, records_of
from cardtable.tournament.output.replay import render_replay
from cardtable.v1.record_pb2 import Record

_STANDARD_INPUT = "-"


@explained()
def replay(
    sources: Annotated[
        list[str],
        Argument(
            metavar="SOURCE",
            help="A record's file, a folder of them, or - for standard input. "
            "With --server, a game's id.",
        ),
    ],
    verify: Annotated[
        bool, Option("--verify", help="Checks the cards, moves and result, in one line a game.")
    ] = False,
    commitment: Annotated[
        str | None,
        flag("--commitment", "HEX", "The one that you saw at the start. Implies --verify."),
    ] = None,
    server: Annotated[
        str | None, flag("--server", "HOST:PORT", "The gRPC address to fetch the game from.")
    ] = None,
    token: Annotated[
        str,
        Option(
            "--token",
            metavar="TOKEN",
            envvar="CARDTABLE_TOKEN",
            help="A seat's or the host's, for --server.",
        ),
    ] = "",
    save: Save = None,
    html: Annotated[
        Path | None, flag("--html", "FILE", "Writes a page that replays it, with no server.")
    ] = None,
    tls: Tls = False,
    ca_cert: CaCert = None,
) -> None:
    """Shows a finished game with every card face up, or verifies it."""
    remote = None if server is None else Server(server, tls, ca_cert)
    if remote and not token.strip():
        raise BadInput("Give a seat's or the host's token, in CARDTABLE_TOKEN or with --token.")
    results = [each for each in sources if remote is None and Path(each, JOURNAL).is_file()]
    if remote is None:
        sources = [name for source in sources for name in _files(source)]
    if len(sources) > 1 and (save or html or commitment is not None):
        raise BadInput(f"--save, --html and --commitment are for one game, not {len(sources)}.")
    check_can_save(save)
    check_can_save(html, "--html")
    failures = 0
    for source in sources:
        try:
            record = _fetch(remote, source, token) if remote else _read(source)
            if save:
                save_record(record, save)
            if html:
                html.write_text(render_replay(Path(source).stem, [record]), "utf-8")
            if verify or commitment is not None:
                _verify(source, record, commitment)
            elif not html:
                print_transcript(new_console(), record, records.replay(record))
        except records.BadRecord as error:
            complain(f"{source}: {error}")
            failures += 1
    if verify and len(sources) > 1:
        print(f"{len(sources) - failures:,} of {len(sources):,} records verified.")
        for folder in results:
            print(f"To check the standings too: cardtable tournament verify {safe(folder)}")
    if failures:
        sys.exit(FAILED)


def _verify(source: str, record: Record, shown: str | None) -> None:
    match = records.verify(record, shown)
    verdict = Text.assemble(
        f"{safe(source)}: ",
        ("verified", "bold green"),
        f": {len(match.moves):,} legal moves, commitment {record.commitment}. ",
        "The creator chose the cards. " if record.creator_chose_cards else "",
        outcome(record.result, names_of(record.players)),
    )
    new_console().print(verdict, soft_wrap=True)


def _files(source: str) -> Iterator[str]:
    path = Path(source)
    if source != _STANDARD_INPUT and not path.exists():
        raise BadInput(f"There is no file {source}. If that is a game's id, add --server.")
    if source == _STANDARD_INPUT or not path.is_dir():
        yield source
        return
    # A tournament keeps its records apart from its other JSON.
    folder = path / "records" if (path / "records").is_dir() else path
    # A record that the tournament lists is asked for even if it is gone, so that it is missed.
    listed = (path / name for each in ResultsFolder(path).read_sets() for name in records_of(each))
    found = sorted({*folder.glob("*.json"), *listed})
    if not found:
        raise BadInput(f"There are no .json files in {folder}.")
    yield from map(str, found)


def _read(source: str) -> Record:
    if source == _STANDARD_INPUT:
        return read_record(sys.stdin.buffer)
    try:
        with Path(source).open("rb") as file:
            return read_record(file)
    except OSError as error:
        raise records.BadRecord(f"It cannot be read: {error.strerror}.") from None


def _fetch(server: Server, game_id: str, token: str) -> Record:
    with server.connect() as client:
        return client.get_record(game_id, token.strip())
