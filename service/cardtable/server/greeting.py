"""What `cardtable serve` says once it listens."""

import re
import sys

import structlog

from cardtable.server.flags import misspelt_variables, warnings
from cardtable.server.logs import LineWriter, is_for_people
from cardtable.server.replica import Addresses
from cardtable.server.settings import Settings
from cardtable.server.stores import place_of
from cardtable.server.version import installed_version

_log = structlog.get_logger()


def greet(settings: Settings, addresses: Addresses, writer: LineWriter) -> None:
    grpc, http, metrics = addresses
    # A client cannot connect to "every address".
    link = re.sub(r"//(0\.0\.0\.0|\[::\]):", "//localhost:", http)
    version, place = installed_version(), place_of(settings)
    needs_key = settings.api_keys or settings.backend_keys or settings.backend_keys_file
    key = " -H 'x-api-key: YOUR_KEY'" if needs_key else ""
    curl = f"""curl {link}/v1/games{key} -d '{{"spades": {{}}}}'"""
    if is_for_people(settings, sys.stdout):
        metrics_line = f"  Metrics    {metrics}\n" if metrics else ""
        writer.info(
            f"\ncardtable {version}\n"
            f"  Web table  {link}/\n"
            f"  API docs   {link}/docs/\n"
            f"  REST       {http}/v1\n"
            f"  gRPC       {grpc}\n"
            f"{metrics_line}"
            f"  Games in   {place}\n"
            f"  Try        {curl}\n"
        )
    else:
        _log.info(
            "listening",
            grpc=grpc,
            http=http,
            metrics=metrics,
            games=place,
            version=version,
            example=curl,
        )
    if place == "memory":
        _log.warning("games are in memory and end with this process; --data-file keeps them")
    for name, likely in misspelt_variables().items():
        _log.warning("this variable is not a setting", variable=name, did_you_mean=likely)
    for name, warning in warnings(settings).items():
        _log.warning("check this setting", setting=name, because=warning)
