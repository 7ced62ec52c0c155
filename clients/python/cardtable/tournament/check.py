"""`cardtable bot check`: puts every kind of turn to a bot, at every kind of table."""

import secrets
from collections.abc import AsyncGenerator, AsyncIterator, Sequence
from contextlib import aclosing, asynccontextmanager
from typing import NamedTuple

from cardtable.tournament.admission import program_for, require_confinement, why_unusable
from cardtable.tournament.errors import BadInput
from cardtable.tournament.outcomes import Fault
from cardtable.tournament.players import protocol
from cardtable.tournament.players.base import Chair, Limits, Misbehaved, Player
from cardtable.tournament.players.roster import Roster, Setup
from cardtable.tournament.positions import Position, TableKind, sample_positions
from cardtable.tournament.specs import BotSpec


class Finding(NamedTuple):
    task: str
    # How many positions it answered well.
    passed: int
    fault: Fault | None = None
    # Where it failed, and what it had been sent.
    table: TableKind | None = None
    sent: tuple[bytes, ...] = ()


async def check_bot(
    bot: BotSpec, tables: Sequence[TableKind], limits: Limits
) -> AsyncGenerator[Finding, None]:
    """The tables are of one game. It stops early at a bot that cannot so much as start."""
    async with _lone_player(bot, tables[0].game, limits) as player:
        turns, endings = sample_positions(tables)
        answerable = None
        for situation, positions in turns.items():
            finding = await _try_positions(player, situation, positions)
            yield finding
            if finding.passed:
                answerable = positions[0]
            elif answerable is None and finding.fault and finding.fault.cause == "timeout":
                return
        if answerable is not None:
            yield await _try_notices(player, "a result", "result", endings, answerable)
            yield await _try_notices(
                player, "a message of a new type", "news", endings[:1], answerable
            )


@asynccontextmanager
async def _lone_player(bot: BotSpec, game: str, limits: Limits) -> AsyncIterator[Player]:
    if bot.kind == "remote":
        raise BadInput("Check a remote bot where it runs, with the SPEC that it connects with.")
    require_confinement([bot])
    if problem := await why_unusable(bot, game, limits):
        raise BadInput(f"Cannot use the bot {bot.name!r}. {problem}")
    programs = {bot.name: program_for(bot, private=())} if bot.is_program else {}
    setup = Setup([bot], game, limits, 1, programs, dict.fromkeys(programs, 0), 0, results=None)
    async with aclosing(Roster(setup)) as roster, roster.seated([0], set()) as [player]:
        yield player


async def _try_positions(player: Player, situation: str, positions: list[Position]) -> Finding:
    for passed, (table, view) in enumerate(positions):
        chair = _new_chair()
        try:
            await player.choose(chair, view)
        except Misbehaved as error:
            sent = protocol.message(1, "move", chair, view)
            return Finding(situation, passed, error.fault, table, (sent,))
    return Finding(situation, len(positions))


async def _try_notices(
    player: Player, what: str, kind: str, endings: list[Position], answerable: Position
) -> Finding:
    task, view = f"carry on after {what}", answerable.view
    for passed, (table, ending) in enumerate(endings):
        chair, next_chair = _new_chair(), _new_chair()
        try:
            await player.choose(chair, view)
            await player.tell(chair, kind, ending)
            await player.choose(next_chair, view)
        except Misbehaved as error:
            next_chair.excused.append(error.fault)
        if next_chair.excused:
            notice = protocol.message(1, kind, chair, ending)
            sent = notice, protocol.message(2, "move", next_chair, view)
            return Finding(task, passed, next_chair.excused[0], table, sent)
    return Finding(task, len(endings))


def _new_chair() -> Chair:
    return Chair(secrets.token_hex(16))
