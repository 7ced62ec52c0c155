"""House bots for Stortok."""

DESCRIPTIONS = {
    "heuristic": "Sheds its weakest cards, saves its trumps and counts cards at the end.",
}
