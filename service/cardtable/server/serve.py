"""`cardtable serve`."""

import sys

from cardtable.server.flags import WrongSetting, read_settings
from cardtable.server.greeting import greet
from cardtable.server.logs import start_logging
from cardtable.server.process import run_replica
from cardtable.server.settings_command import settings_command
from cardtable.server.workers import run_workers


def _serve(flags: dict[str, str]) -> None:
    try:
        settings = read_settings(flags)
        writer = start_logging(settings, sys.stdout)
        if settings.workers > 1:
            sys.exit(run_workers(settings, writer))
        run_replica(settings, lambda addresses: greet(settings, addresses, writer))
    except WrongSetting as error:
        sys.exit(f"cardtable serve: {error}")


serve = settings_command(_serve)
