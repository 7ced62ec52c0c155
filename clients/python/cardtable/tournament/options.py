"""The settings of a run, from a TOML file and from flags, which override it."""

import difflib
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ByteSize,
    ConfigDict,
    Field,
    StringConstraints,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_core import ErrorDetails

from cardtable.tournament.errors import BadInput
from cardtable.tournament.plan import Shard
from cardtable.tournament.rules import DEFAULT_SEATS
from cardtable.tournament.toml_file import read_toml

DEFAULT_MOVE_TIME = 5.0
DEFAULT_START_TIME = 10.0
DEFAULT_BOT_MEMORY = 2 << 30
_LEAST_MEMORY = 16 << 20


def memory_size(given: object) -> int:
    """Reads 512MiB, 2G or, as Kubernetes writes it, 512Mi."""
    with suppress(ValidationError):
        size = TypeAdapter(ByteSize).validate_python(re.sub(r"i\s*$", "iB", str(given)))
        if size >= _LEAST_MEMORY and re.fullmatch(r"\s*[\d.]+\s*[a-zA-Z]*\s*", str(given)):
            return int(size)
    raise ValueError("should be a size of 16MiB or more, such as 512MiB or 2GiB")


_Size = Annotated[int, BeforeValidator(memory_size)]
_Count = Annotated[int, Field(ge=1, strict=True)]
_ErrorRate = Annotated[float, Field(gt=0, lt=0.5, strict=True)]


class Options(BaseModel):
    """Each is a key of the file, and a flag."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

    game: Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True)]
    preset: str = ""
    seats: _Count = DEFAULT_SEATS
    rules: dict[str, Any] = {}
    entries: str | None = Field(None, min_length=1)
    bots: list[str]
    trust: list[str] = []
    withdraw: list[str] = []
    replay_forfeits: list[str] = []
    gauntlet: bool = False
    deal_file: str | None = Field(None, min_length=1)
    sets: _Count | None = Field(None, le=10**9)
    out: str = Field("results", min_length=1)
    seed: str | None = Field(None, min_length=1)
    shard: Shard = Shard()
    sprt: tuple[float, float] | None = None
    alpha: _ErrorRate | None = None
    beta: _ErrorRate | None = None
    move_time: float = Field(DEFAULT_MOVE_TIME, gt=0, le=3600, strict=True)
    start_time: float = Field(DEFAULT_START_TIME, ge=0, le=3600, strict=True)
    wait_time: float | None = Field(None, ge=0, le=86_400, strict=True)
    bot_memory: _Size = DEFAULT_BOT_MEMORY
    memory_budget: _Size | None = None
    listen: str | None = Field(None, min_length=1)
    listen_cert: str | None = Field(None, min_length=1)
    listen_key: str | None = Field(None, min_length=1)
    jobs: _Count | None = Field(None, le=1024)
    concurrency: _Count | None = Field(None, le=4096)
    server: str | None = None
    tls: bool = False
    ca_cert: str | None = None

    @field_validator("seed", mode="before")
    @classmethod
    def _number_as_text(cls, seed: object) -> object:
        return str(seed) if type(seed) is int else seed

    @field_validator("bots", mode="before")
    @classmethod
    def _two_or_more(cls, bots: object, info: ValidationInfo) -> object:
        if not (isinstance(bots, list) and all(isinstance(bot, str) for bot in bots)):
            raise ValueError('should be a list of texts, such as ["heuristic", "a=cmd:./bot"]')
        if len(bots) < 2 and not info.data.get("entries"):
            raise ValueError("should name at least two bots")
        return bots

    @field_validator("trust", "withdraw", "replay_forfeits", mode="before")
    @classmethod
    def _one_name_as_a_list(cls, names: object) -> object:
        return [names] if isinstance(names, str) else names

    @field_validator("shard", mode="before")
    @classmethod
    def _part_of_parts(cls, text: object) -> Shard:
        found = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", str(text))
        if not found or not 1 <= int(found[1]) <= int(found[2]):
            raise ValueError("should be I/N with I from 1 to N, such as 2/3")
        return Shard(int(found[1]), int(found[2]))

    @field_validator("sprt", mode="before")
    @classmethod
    def _two_leads(cls, given: Any) -> tuple[float, float]:
        advice = "should be two Elo leads from -1000 to 1000, the lower first, such as 0,20"
        try:
            elo0, elo1 = map(float, given.split(",") if isinstance(given, str) else given)
        except (TypeError, ValueError):
            raise ValueError(advice) from None
        if not -1000 <= elo0 < elo1 <= 1000:
            raise ValueError(advice)
        return elo0, elo1


def read_options(config: Path | None, flags: Mapping[str, Any]) -> Options:
    """`flags` holds only those that were given."""
    from_file = _read_config(config) if config else {}
    values = {**from_file, **flags}
    if "entries" in values:
        values.setdefault("bots", [])
    if "rules" in flags:
        # A `rules` that is no table stays as it is, to be refused below.
        rules = from_file.get("rules", {})
        values["rules"] = rules | flags["rules"] if isinstance(rules, dict) else rules
    try:
        return Options(**values)
    except ValidationError as error:
        problems = [_described(problem, config, flags) for problem in error.errors()]
        raise BadInput("\n".join(problems)) from None


def _read_config(path: Path) -> dict[str, Any]:
    table = read_toml(path)
    values = {key.replace("-", "_"): value for key, value in table.items()}
    if len(values) < len(table):
        raise BadInput(f"{path} gives a key twice, once with - and once with _.")
    rules = values.get("rules")
    for key in rules if isinstance(rules, dict) else ():
        if key.replace("-", "_") in Options.model_fields:
            raise BadInput(f"{path}: {key} is not a rule. Move it above the [rules] line.")
    return values


def _described(problem: ErrorDetails, config: Path | None, flags: Mapping[str, Any]) -> str:
    key = str(problem["loc"][0])
    flag = "--" + {"bots": "bot", "rules": "rule"}.get(key, key).replace("_", "-")
    if problem["type"] == "missing":
        return f"Give {flag}, or put `{key}` in {config or 'a --config file'}."
    if problem["type"] == "extra_forbidden":
        close = difflib.get_close_matches(key.lower(), Options.model_fields, n=1)
        hint = f"Did you mean {close[0]}?" if close else f"Keys: {', '.join(Options.model_fields)}."
        return f"{config}: there is no key {key!r}. {hint}"
    where = flag if key in flags and key != "rules" else f"{config}: {key}"
    advice = re.sub(r"^(Value error,|Input|String) ", "", problem["msg"])
    return f"{where} {advice}." if key == "bots" else f"{where} {advice}; not {problem['input']!r}."
