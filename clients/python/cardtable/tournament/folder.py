"""The results folder.

`sets.jsonl` is the truth: a set counts once its whole line is there. Lines are in the order of
their sets, and are written after the sets' records. So a run may be killed at any moment.
"""

import fcntl
import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO
from urllib.parse import quote

from google.protobuf.json_format import Parse, ParseError
from pydantic import ValidationError

from cardtable.engine.records import BadRecord
from cardtable.engine.registry import GAMES as KNOWN_GAMES
from cardtable.storage import FORMAT
from cardtable.tournament.errors import BadInput
from cardtable.tournament.outcomes import SetOutcome
from cardtable.tournament.plan import Plan
from cardtable.tournament.rules import rules_message
from cardtable.v1.record_pb2 import Record

PLAN, JOURNAL, RECORDS = "tournament.json", "sets.jsonl", "records"
STANDINGS, GAMES, REPORT = "standings.json", "games.csv", "report.html"
HANDS, REPLAYS, BOT_PAGES, LOGS = "hands.csv", "replays", "bots", "logs"
_SET_NUMBER = "[0-9]" * 6 + "*"


def record_name(set_number: int, game_number: int) -> str:
    return f"{RECORDS}/{set_number:06}-{game_number}.json"


def records_of(outcome: SetOutcome) -> list[str]:
    return [record_name(outcome.number, game + 1) for game in range(len(outcome.games))]


def replay_name(set_number: int) -> str:
    return f"{REPLAYS}/{set_number:06}.html"


def bot_page_name(name: str) -> str:
    """A name that is not safe in a path or a URL, in every file system, gets a hash."""
    plain = re.sub(r"[^a-z0-9_-]+", "-", name.lower()).strip("-")
    if plain != name:
        plain += "." * bool(plain) + hashlib.sha256(name.encode()).hexdigest()[:8]
    return f"{BOT_PAGES}/{plain}.html"


def log_name(bot_name: str) -> str:
    name = re.sub(r"[^\w .+-]", lambda found: quote(found[0], safe=""), bot_name)
    # A file's name may have 255 bytes.
    return f"{LOGS}/{name.encode()[:240].decode(errors='ignore')}.log"


class ResultsFolder:
    def __init__(self, path: Path) -> None:
        self.path = path

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Creates the folder if need be, and keeps other runs out of it."""
        try:
            (self.path / RECORDS).mkdir(parents=True, exist_ok=True)
            lock = (self.path / ".lock").open("w")
        except OSError as error:
            raise BadInput(f"Cannot write to {self.path}: {error.strerror}.") from None
        with lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise BadInput(f"Another tournament is writing to {self.path} now.") from None
            yield

    def read_plan(self) -> Plan | None:
        path = self.path / PLAN
        if not path.is_file():
            if (self.path / JOURNAL).exists():
                raise BadInput(f"{self.path} has a {JOURNAL} but no {PLAN}, so it cannot be used.")
            return None
        try:
            fields = json.loads(path.read_bytes())
            if fields["format"] > FORMAT:
                raise BadInput(f"{path} is from a newer release of cardtable. Upgrade to read it.")
            plan = Plan.model_validate(fields)
            if not plan.bots:
                raise ValueError
            unknown = _unknown_game_or_rule(plan)
        except (ValueError, KeyError, TypeError) as error:
            if not (unknown := _unknown_setting(error)):
                raise BadInput(f"{path} is damaged, or is not a tournament's.") from None
        if unknown:
            raise BadInput(
                f"{path} has {unknown}, which this release of cardtable does not know. "
                "Upgrade to read it."
            )
        return plan

    def write_plan(self, plan: Plan) -> None:
        with self.replacing(PLAN) as file:
            file.write(plan.model_dump_json(indent=2) + "\n")

    def read_sets(self) -> Iterator[SetOutcome]:
        """The sets that have been played, in order."""
        last = 0
        for line_number, line in enumerate(self._whole_lines(), 1):
            try:
                outcome = SetOutcome.model_validate_json(line)
            except ValueError:
                outcome = None
            if outcome is None or outcome.number <= last:
                raise BadInput(
                    f"Line {line_number} of {self.path / JOURNAL} is damaged or out of order. "
                    "Delete it and those after it, and run the tournament again to replay them."
                )
            last = outcome.number
            yield outcome

    def count_sets(self, plan: Plan) -> int:
        """How many of the plan's sets have been played. They must be its first."""
        numbers, played = iter(plan.set_numbers), 0
        for played, outcome in enumerate(self.read_sets(), 1):  # noqa: B007
            if outcome.number != next(numbers, None):
                raise BadInput(f"{self.path} lacks sets before {outcome.number}, so cannot go on.")
        return played

    def read_record(self, set_number: int, game_number: int) -> Record:
        try:
            return Parse((self.path / record_name(set_number, game_number)).read_bytes(), Record())
        except (OSError, ValueError, ParseError) as error:
            raise BadRecord(str(error)) from None

    def record_names(self) -> list[str]:
        found = (self.path / RECORDS).glob(f"{_SET_NUMBER}-[0-9].json")
        return sorted(f"{RECORDS}/{path.name}" for path in found)

    def drop_unfinished_set(self, next_set: int) -> None:
        """Deletes what a killed run may have written of the set that comes next."""
        whole = sum(map(len, self._whole_lines()))
        with (self.path / JOURNAL).open("ab") as journal:
            journal.truncate(whole)
        for record in (self.path / RECORDS).glob(f"{next_set:06}-[0-9].json"):
            record.unlink()

    def add_set(self, outcome: SetOutcome, records: Sequence[str] = ()) -> None:
        for game_number, text in enumerate(records, 1):
            (self.path / record_name(outcome.number, game_number)).write_text(text + "\n", "utf-8")
        with (self.path / JOURNAL).open("ab") as journal:
            journal.write(outcome.model_dump_json(exclude_defaults=True).encode() + b"\n")

    def drop_outputs(self) -> None:
        for name in (STANDINGS, GAMES, HANDS, REPORT):
            (self.path / name).unlink(missing_ok=True)
        for replay in (self.path / REPLAYS).glob(f"{_SET_NUMBER}.html"):
            replay.unlink()
        for name in self._bot_names():
            (self.path / bot_page_name(name)).unlink(missing_ok=True)

    def clear(self) -> None:
        """Deletes what a tournament writes, and nothing else."""
        self.drop_outputs()
        for name in (JOURNAL, PLAN, *self.record_names(), *map(log_name, self._bot_names())):
            (self.path / name).unlink(missing_ok=True)

    @contextmanager
    def replacing(self, name: str) -> Iterator[TextIO]:
        """Writes a file so that it is either whole or as it was."""
        path = self.path / name
        path.parent.mkdir(exist_ok=True)
        draft = path.with_name(f".{path.name}.draft")
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        draft.replace(path)

    def _bot_names(self) -> list[str]:
        """Bots' files are deleted by name, since bots/ and logs/ may hold the user's own too."""
        try:
            plan = self.read_plan()
        except BadInput:
            return []
        return [bot.name for bot in plan.bots] if plan else []

    def _whole_lines(self) -> Iterator[bytes]:
        if (self.path / JOURNAL).exists():
            with (self.path / JOURNAL).open("rb") as journal:
                yield from (line for line in journal if line.endswith(b"\n"))


def _unknown_setting(error: Exception) -> str | None:
    """One that a later release added. Ignoring it would change the results."""
    for problem in error.errors() if isinstance(error, ValidationError) else ():
        if problem["type"] == "extra_forbidden":
            return f"the setting {problem['loc'][0]!r}"
    return None


def _unknown_game_or_rule(plan: Plan) -> str | None:
    if plan.game not in KNOWN_GAMES:
        return f"the game {plan.game!r}"
    for rule, value in plan.rules.items():
        try:
            rules_message(plan.game, {rule: value})
        except ParseError:
            return f"the rule {rule}={value}"
    return None
