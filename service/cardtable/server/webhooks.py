"""Backends' webhooks, from the settings."""

import base64
from collections import defaultdict
from contextlib import suppress

import structlog
from pydantic import AnyHttpUrl, SecretStr

from cardtable.server.backend_keys import named_values
from cardtable.server.flags import WrongSetting
from cardtable.server.settings import Settings
from cardtable.tables.model.backend_keys import BackendKeys
from cardtable.tables.model.webhook import Webhook

_log = structlog.get_logger()

_URLS, _SECRETS = "backend_webhooks", "backend_webhook_secrets"
_MIN_SECRET_BYTES = 16


def read_webhooks(settings: Settings, keys: BackendKeys) -> list[Webhook]:
    urls = _entries(_URLS, settings.backend_webhooks, "URL")
    if len(dict(urls)) < len(urls):
        raise WrongSetting(_URLS, "a name is given twice; a backend has one webhook")
    secrets = defaultdict[str, list[bytes]](list)
    for name, text in _entries(_SECRETS, settings.backend_webhook_secrets, "SECRET"):
        secrets[name].append(_secret(name, text))
    if unsigned := sorted(dict(urls).keys() - secrets.keys()):
        raise WrongSetting(_SECRETS, f"the webhook of {unsigned[0]} needs a secret")
    if unused := sorted(secrets.keys() - dict(urls).keys()):
        _log.warning("these names have a webhook's secret but no URL", backends=unused)
    if unknown := sorted(dict(urls).keys() - keys.names):
        _log.warning("these names have a webhook but no key", backends=unknown)
    return [Webhook(name, _url(name, url), tuple(secrets[name])) for name, url in urls]


def _entries(setting: str, value: SecretStr | None, value_word: str) -> list[tuple[str, str]]:
    if value is None:
        return []
    if not (entries := named_values(setting, value.get_secret_value(), value_word)):
        raise WrongSetting(setting, "it is empty; leave it out to run without webhooks")
    return entries


def _url(name: str, text: str) -> str:
    try:
        return str(AnyHttpUrl(text))
    except ValueError:
        problem = f"the URL of {name} must be like https://club.example/notices"
        raise WrongSetting(_URLS, problem) from None


def _secret(name: str, text: str) -> bytes:
    encoded = text.removeprefix("whsec_").rstrip("=")
    with suppress(ValueError):
        secret = base64.b64decode(encoded + "=" * (-len(encoded) % 4), validate=True)
        if len(secret) >= _MIN_SECRET_BYTES:
            return secret
    raise WrongSetting(
        _SECRETS,
        f"the secret of {name} must be whsec_ and the base64 of at least {_MIN_SECRET_BYTES} "
        'random bytes, as from: echo "whsec_$(openssl rand -base64 32)"',
    )
