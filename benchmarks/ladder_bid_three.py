"""A baseline for Spades that is not random: it bids three and plays its first legal card."""

from typing import Any


def choose(view: dict[str, Any]) -> dict[str, Any]:
    legal = view["legal"]
    if legal["blindOffered"]:
        return {"blind": False}
    if legal["bids"]:
        return {"tricks": min(3, legal["bids"][-1])}
    return {"card": legal["cards"][0]}
