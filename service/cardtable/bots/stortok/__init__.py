"""House bots for Stortok."""

DESCRIPTIONS = {
    "heuristic": "Sheds its weakest cards, saves its trumps and counts cards at the end.",
    "search": "Guesses the hidden cards, and plays each choice out to the end of the deal.",
}
