"""House bots for Spades."""

DESCRIPTIONS = {
    "heuristic": "Counts its tricks, plays for its contract, avoids bags and covers a nil.",
}
