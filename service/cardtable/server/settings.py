"""The server's settings. Each is a flag of `cardtable serve` and a `CARDTABLE_*` variable."""

from typing import Annotated, Literal, get_args

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    FilePath,
    SecretStr,
    ValidationInfo,
    field_validator,
)

from cardtable.server import spellings

Port = Annotated[int, Field(ge=0, le=65535)]
# Settings whose values are fixed words, in which capitals do not matter.
_WORDS = ("log_level", "log_format", "redis_wait_replicas")


class Settings(BaseModel):
    """Serves Spades and Stortok over gRPC and REST."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    host: str = Field("127.0.0.1", min_length=1, description="The address to listen on.")
    grpc_port: Port = Field(50051, description="The gRPC port; 0 takes a free one.")
    http_port: Port = Field(8080, description="The HTTP port; 0 takes a free one.")
    metrics_port: Port | None = Field(
        None, description="Serves /metrics on this port; 0 takes a free one. Keep it private."
    )
    workers: int = Field(
        1, ge=1, le=256, description="Processes that share the ports. Needs Redis."
    )
    tls_cert: FilePath | None = Field(None, description="A PEM chain; turns TLS on for both ports.")
    tls_key: FilePath | None = Field(None, description="The certificate's PEM key.")

    data_file: str = Field(
        "cardtable.db",
        description="Where games are kept when there is no Redis. :memory: keeps nothing.",
    )
    max_data_file_mb: int = Field(
        10_240, ge=1, le=10**8, description="The size at which the data file counts as full."
    )

    redis_url: SecretStr | None = Field(
        None,
        description="redis://, redis+sentinel:// or redis+cluster://, each also as rediss for TLS. "
        "Without it, games are kept in the data file.",
    )
    redis_password: SecretStr | None = Field(None, description="Overrides the URL's password.")
    redis_sentinel_user: str | None = Field(
        None, min_length=1, description="The sentinels' own ACL user, if they have one."
    )
    redis_sentinel_password: SecretStr | None = Field(
        None, description="The sentinels' own password, if they have one."
    )
    redis_ca_cert: FilePath | None = Field(None, description="The PEM authority that signed Redis.")
    redis_client_cert: FilePath | None = Field(
        None, description="A PEM certificate to show to a Redis that asks for one."
    )
    redis_client_key: FilePath | None = Field(
        None, description="Its PEM key, unless that is in the same file."
    )
    redis_skip_verify: bool = Field(
        False, description="true accepts any certificate from Redis, an impostor's included."
    )
    redis_prefix: str = Field(
        "cardtable", pattern=r"^[A-Za-z0-9_.:-]{1,64}$", description="What every key starts with."
    )
    redis_wait_replicas: Annotated[int, Field(ge=0, le=16)] | Literal["auto"] = Field(
        "auto",
        description="Redis replicas that must have a change before it is acknowledged. "
        "auto is 1 while the primary has a replica, and else 0.",
    )
    redis_allow_data_loss: bool = Field(
        False,
        description="Accepts a Redis that evicts keys, "
        "or that has neither an append-only file nor a replica.",
    )

    api_keys: SecretStr | None = Field(
        None, description="Keys, with commas between, of which NewGame needs one."
    )
    backend_keys: SecretStr | None = Field(
        None, description="Backends' keys, as NAME=KEY with commas between. A name may recur."
    )
    backend_keys_file: FilePath | None = Field(
        None, description="The same from a file, which is read again when it changes."
    )
    backend_webhooks: SecretStr | None = Field(
        None, description="Where to post backends' notices, as NAME=URL with commas between."
    )
    backend_webhook_secrets: SecretStr | None = Field(
        None, description="What signs those posts, as NAME=SECRET with commas between."
    )
    cors_origins: str | None = Field(
        None,
        description="Origins, with commas between, whose pages may call the API, or *. "
        "Without it, pages on localhost may.",
    )

    game_ttl_seconds: int = Field(
        7 * 24 * 3600, ge=1, le=10**9, description="How long a game is kept after its last change."
    )
    max_live_games: int = Field(
        1_000_000, ge=1, description="Unfinished games in the whole store, backends' aside."
    )
    backend_max_live_games: str | None = Field(
        None,
        description="Backends' own caps, as NAME=NUMBER with commas between. "
        "One that is not named has a cap as large as --max-live-games.",
    )
    notice_ttl_seconds: int = Field(
        30 * 24 * 3600, ge=1, le=10**9, description="How long a backend's notices are kept."
    )
    max_notices_mb: int = Field(
        256, ge=1, le=10**6, description="Notices kept for each backend; the oldest go first."
    )
    max_new_games_per_second: float = Field(
        5000, gt=0, description="NewGame calls per process, of each backend and of all others."
    )
    max_seat_changes: int = Field(
        1000, ge=1, description="How often a seat may replace itself or go away, per game."
    )
    max_bot_moves_per_hour: int = Field(
        10_000_000, ge=1, description="Moves at tables of house bots alone, per process."
    )
    max_memory_mb: int = Field(
        512, ge=256, description="The memory that a process stays under, whatever callers do."
    )
    max_watchers: int = Field(20_000, ge=1, description="Open watches and long polls per process.")
    max_calls_in_flight: int = Field(
        4096, ge=1, description="Calls in flight per process; more are shed with OVERLOADED."
    )
    cache_games: int = Field(5000, ge=0, description="Snapshots that a process keeps in memory.")
    search_workers: int = Field(1, ge=1, le=256, description="Slow house bots that think at once.")

    heartbeat_seconds: float = Field(15, gt=0, description="How often an idle watch shows life.")
    max_connection_age_seconds: int = Field(
        300,
        ge=1,
        le=10**6,
        description="When gRPC clients are asked to reconnect, to find new pods.",
    )
    drain_delay_seconds: float = Field(
        0, ge=0, description="After SIGTERM, how long to go on serving while not ready."
    )
    shutdown_grace_seconds: float = Field(
        20, gt=0, description="After that delay, how long calls in flight have to finish."
    )

    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="The least level that is logged."
    )
    log_format: Literal["auto", "json", "console"] = Field(
        "auto", description="auto is console on a terminal, and else JSON."
    )
    otlp_endpoint: str | None = Field(
        None, description="Sends traces to this OTLP gRPC collector. Needs the otel extra."
    )

    @field_validator("*", mode="before")
    @classmethod
    def _as_meant(cls, value: object, info: ValidationInfo) -> object:
        """Secrets stay as they were given, since any character may be part of one."""
        name = str(info.field_name)
        kinds = get_args(cls.model_fields[name].annotation)
        if not isinstance(value, str) or SecretStr in kinds:
            return value
        if FilePath in kinds:
            return spellings.file_path(value)
        text = spellings.unquoted(value)
        if name == "data_file":
            return spellings.data_file(text)
        if name == "host":
            return spellings.host(text)
        if text.lower() == "warn" and name == "log_level":
            return "warning"
        return text.lower() if name in _WORDS else text
