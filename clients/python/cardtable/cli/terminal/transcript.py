"""A finished game, told with every card face up."""

from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.text import Text

from cardtable.cli.terminal.board import players
from cardtable.cli.terminal.games import look_of
from cardtable.cli.terminal.games.look import Look, Phrase
from cardtable.cli.terminal.narration import CLOCK_MARKS, joined, outcome, phrases
from cardtable.cli.terminal.text import cards_text, names_of, safe
from cardtable.engine.events import seen_by
from cardtable.engine.match import Match
from cardtable.engine.wording import listed
from cardtable.v1.event_pb2 import CAUSE_HOUSE_BOT
from cardtable.v1.record_pb2 import Record

# In a replay, only the moves made for a player who was away have a house bot as their cause.
_MARKS = {**CLOCK_MARKS, CAUSE_HOUSE_BOT: " (by a bot)"}


def print_transcript(console: Console, record: Record, match: Match) -> None:
    view, names = match.view(), names_of(record.players)
    for player, recorded in zip(view.players, record.players, strict=True):
        player.name = recorded.name
    title = f"{match.game.title} ({match.rules.preset}): {listed(names, 'and')}"
    console.print(Text(title, "bold"), soft_wrap=True)
    console.print(f"Game {safe(record.game_id)}", style="dim", soft_wrap=True)
    if record.creator_chose_cards:
        console.print("The game's creator chose the cards.")
    if record.started:
        for line in joined(_told(match, look_of(view), names)):
            console.print(line, soft_wrap=True)
        console.print(Text(), players(view))
    console.print(Text(f"\n{outcome(record.result, names)}", "bold"), soft_wrap=True)


def _told(match: Match, look: Look, names: Sequence[str]) -> Iterator[Phrase]:
    widest = max(len(name) for name in names)
    for step in match.steps:
        for index, event in enumerate(step.events):
            secrets = [secret for secret in step.secrets if secret.event_index == index]
            if not event.HasField("dealt"):
                known = seen_by(step, secrets[0].seat)[index] if secrets else event
                yield from phrases(known, look, names, _MARKS)
                continue
            yield Phrase(Text())
            yield from phrases(event, look, names)
            for secret in secrets:
                hand = cards_text(secret.addition.dealt.hand)
                yield Phrase(Text.assemble(f"  {names[secret.seat]:{widest}}  ", hand))
