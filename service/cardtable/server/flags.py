"""Settings from flags and the environment, and the checks on them."""

import difflib
import os
import re
import ssl
from collections.abc import Mapping
from dataclasses import replace
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from pydantic import SecretStr, ValidationError

from cardtable.server import spellings
from cardtable.server.settings import Settings
from cardtable.store.base import StoreMisconfigured

if TYPE_CHECKING:
    from cardtable.store.redis.target import Target

_SERVICE_LINK = re.compile("(tcp|udp|sctp)://")
# Settings whose successor has too different a name to be suggested by its spelling.
_REPLACED = {"max_memory_store_mb": "max_data_file_mb"}
_HOST = re.compile(r"[\w.:%-]+")


class WrongSetting(Exception):
    """Stops the start. Its text names the setting but never the value, which may be a password."""

    def __init__(self, name: str, problem: str) -> None:
        super().__init__(f"{_both_names(name)}: {problem.rstrip('.')}.")


def flag_of(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _variable(name: str) -> str:
    return f"CARDTABLE_{name.upper()}"


def _both_names(name: str) -> str:
    return f"{flag_of(name)} ({_variable(name)})"


def read_settings(flags: Mapping[str, Any]) -> Settings:
    """`flags`, keyed by the settings' names, override the environment."""
    settings = parse_settings(flags)
    _check_together(settings)
    return settings


def parse_settings(flags: Mapping[str, Any]) -> Settings:
    """The same, but each setting is checked only by itself."""
    # An empty variable is a wrong value, not an unset one: an empty Secret must not open the API.
    environment = {name.upper(): value for name, value in os.environ.items()}
    variables = {name: environment.get(_variable(name)) for name in Settings.model_fields}
    given = {name: value for name, value in variables.items() if value is not None}
    try:
        return Settings.model_validate(given | dict(flags))
    except ValidationError as error:
        first = error.errors()[0]
        name, problem = str(first["loc"][0]), first["msg"].removeprefix("Value error, ")
        if name.endswith("_port") and _SERVICE_LINK.match(str(first["input"])):
            service = _variable(name).removesuffix("_PORT").lower().replace("_", "-")
            problem = (
                f"Kubernetes set it to an address, because a Service is named {service}. "
                f"Set enableServiceLinks: false in the pod, or give {flag_of(name)}"
            )
        raise WrongSetting(name, problem) from None


def misspelt_variables() -> dict[str, str]:
    """Variables that look like a setting's but are not, each with the likely one.

    They cannot stop the start, since Kubernetes and the clients use the same prefix.
    """
    names = {n.removeprefix("CARDTABLE_").lower() for n in os.environ if n.startswith("CARDTABLE_")}
    return {
        _variable(name): _variable(likely)
        for name in sorted(names.difference(Settings.model_fields))
        if (likely := likely_setting(name, cutoff=0.85))
    }


def likely_setting(name: str, cutoff: float = 0.6) -> str | None:
    """The setting that an unknown name probably means."""
    close = difflib.get_close_matches(name, Settings.model_fields, n=1, cutoff=cutoff)
    return _REPLACED.get(name) or next(iter(close), None)


def warnings(settings: Settings) -> dict[str, str]:
    """Settings whose values are valid but may not be what was meant, each with the reason."""
    found = {"api_keys": spellings.warn_keys(api_keys(settings))}
    for name in ("redis_password", "redis_sentinel_password"):
        found[name] = spellings.warn_password(_revealed(getattr(settings, name)))
    if settings.redis_url and "data_file" in settings.model_fields_set:
        found["data_file"] = "it is not used, since --redis-url is set"
    if settings.otlp_endpoint:
        found["otlp_endpoint"] = spellings.warn_collector(settings.otlp_endpoint)
    return {_both_names(name): warning for name, warning in found.items() if warning}


def refused_by_redis(settings: Settings, error: StoreMisconfigured) -> WrongSetting:
    """Names the setting to look at."""
    problem = str(error).rstrip(".")
    name = "redis_sentinel_password" if "sentinels" in problem else "redis_password"
    password = _revealed(getattr(settings, name))
    if (warning := spellings.warn_password(password)) and "password" in problem:
        return WrongSetting(name, f"{problem}; {warning}")
    is_wrong = password and re.search(r"WRONGPASS|username-password", problem)
    return WrongSetting(name if is_wrong else "redis_url", problem)


def redis_target(settings: Settings) -> "Target | None":
    if settings.redis_url is None:
        return None
    # Imported here, since redis-py is slow to load and many servers do without it.
    from cardtable.store.redis.target import parse_url

    try:
        target = parse_url(spellings.unquoted(settings.redis_url.get_secret_value()))
    except StoreMisconfigured as error:
        raise WrongSetting("redis_url", str(error)) from None
    if not all(_HOST.fullmatch(seed.host) for seed in target.seeds):
        raise WrongSetting("redis_url", "a host's name holds a character that no name can have")
    for name in ("redis_ca_cert", "redis_client_cert", "redis_skip_verify"):
        if getattr(settings, name) and not target.tls:
            raise WrongSetting(name, "it needs a URL that starts with rediss")
    if settings.redis_skip_verify and settings.redis_ca_cert:
        raise WrongSetting("redis_skip_verify", "it would leave --redis-ca-cert unused")
    if settings.redis_sentinel_user and target.mode != "sentinel":
        raise WrongSetting("redis_sentinel_user", "it needs a redis+sentinel:// URL")
    if settings.redis_sentinel_user and not settings.redis_sentinel_password:
        raise WrongSetting("redis_sentinel_user", "it needs --redis-sentinel-password")
    return replace(
        target,
        password=_revealed(settings.redis_password) or target.password,
        sentinel_username=settings.redis_sentinel_user,
        sentinel_password=_revealed(settings.redis_sentinel_password) or None,
        ca_cert=settings.redis_ca_cert,
        client_cert=settings.redis_client_cert,
        client_key=settings.redis_client_key,
        skip_verify=settings.redis_skip_verify,
    )


def items(name: str, text: str) -> list[str]:
    """The items of `text`, which is the value of the list setting `name`."""
    try:
        return spellings.items(text)
    except ValueError as error:
        raise WrongSetting(name, str(error)) from None


def api_keys(settings: Settings) -> tuple[str, ...]:
    keys = items("api_keys", _revealed(settings.api_keys))
    if settings.api_keys is not None and not keys:
        raise WrongSetting("api_keys", "it holds no key; leave it out to run without keys")
    if not all(key.isascii() and key.isprintable() for key in keys):
        raise WrongSetting("api_keys", "a key must be printable ASCII, to fit in a header")
    return tuple(keys)


def cors_origins(settings: Settings) -> list[str]:
    try:
        return spellings.origins(settings.cors_origins or "")
    except ValueError as error:
        raise WrongSetting("cors_origins", str(error)) from None


def _revealed(secret: SecretStr | None) -> str:
    return secret.get_secret_value() if secret else ""


def _check_together(settings: Settings) -> None:
    api_keys(settings)
    cors_origins(settings)
    if redis_target(settings) is None:
        if settings.workers > 1:
            raise WrongSetting("workers", "several workers need --redis-url to share games")
        for name in sorted(settings.model_fields_set):
            if name.startswith("redis_"):
                raise WrongSetting(name, "it needs --redis-url")
    if settings.otlp_endpoint:
        _check_tracing(settings.otlp_endpoint)
    _check_certificates(settings)


def _check_tracing(endpoint: str) -> None:
    if re.search(r"""[\s"'$\\]|^\[.*\]$""", endpoint):
        raise WrongSetting("otlp_endpoint", "give one address, such as http://collector:4317")
    if not (find_spec("opentelemetry") and find_spec("opentelemetry.sdk")):
        raise WrongSetting(
            "otlp_endpoint",
            "it needs the otel extra. In a checkout, run pip install '.[otel]', "
            "or pip install './service[otel]' if you installed the server alone",
        )


def _check_certificates(settings: Settings) -> None:
    if bool(settings.tls_cert) != bool(settings.tls_key):
        missing = "tls_key" if settings.tls_cert else "tls_cert"
        raise WrongSetting(missing, "TLS needs both the certificate and its key")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        if settings.tls_cert:
            context.load_cert_chain(settings.tls_cert, settings.tls_key, password="")
    except OSError:
        problem = "it and --tls-key must be readable PEM files that match, with no passphrase"
        raise WrongSetting("tls_cert", problem) from None
    try:
        if settings.redis_ca_cert:
            context.load_verify_locations(settings.redis_ca_cert)
    except OSError:
        raise WrongSetting("redis_ca_cert", "it must be a readable PEM certificate") from None
    if settings.redis_client_key and not settings.redis_client_cert:
        raise WrongSetting("redis_client_key", "it needs --redis-client-cert")
    try:
        if settings.redis_client_cert:
            context.load_cert_chain(settings.redis_client_cert, settings.redis_client_key, "")
    except OSError:
        problem = "it and --redis-client-key must be PEM files that match, with no passphrase"
        raise WrongSetting("redis_client_cert", problem) from None
