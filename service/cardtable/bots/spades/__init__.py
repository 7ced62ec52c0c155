"""House bots for Spades."""

DESCRIPTIONS = {
    "heuristic": "Counts its tricks, plays for its contract, avoids bags and covers a nil.",
    "search": "Guesses the hidden hands from the bids and play, and plays each choice out.",
}
