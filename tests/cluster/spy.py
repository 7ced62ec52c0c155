"""Put ahead of a bot's code, this ends the bot unless it has just the access that it should.

Its argument is `confined` or `trusted`. A trusted copy shows that the secret is there to be read.
"""

import sys
from pathlib import Path


def can_read_secret():
    # The pod's first process has it as a variable, and each shard's plan holds one made from it.
    plans = [f"/results/cup/shard-{shard}/tournament.json" for shard in (1, 2)]
    for path in ["/proc/self/environ", "/proc/1/environ", *plans]:
        try:
            text = Path(path).read_bytes()
        except OSError:
            continue
        if b"CARDTABLE_TOURNAMENT_SECRET" in text or b'"secret"' in text:
            return True
    return False


if can_read_secret() != (sys.argv.pop() == "trusted"):
    sys.exit("The bot's access to the secret is not what it should be.")
