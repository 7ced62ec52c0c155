"""A starter bot for both games. Copy it, and make `choose` cleverer.

Check it:  cardtable bot check python:starter.py:choose
Play it:   cardtable tournament --game spades --bot heuristic --bot python:starter.py:choose

It also runs as a program of its own: 'cmd:python3 starter.py'.
"""

import json
import sys

RANKS = "23456789TJQKA"


def rank(card):
    return RANKS.index(card[0])


def choose(view):
    legal = view["legal"]
    if legal["blindOffered"]:
        return {"blind": False}
    if legal["bids"]:
        likely_tricks = sum(card[0] in "KA" or card in ("JS", "QS") for card in view["hand"])
        return {"tricks": min(legal["bids"], key=lambda bid: abs(bid - max(likely_tricks, 1)))}
    if not legal["cards"]:
        return {"pickUp": True}
    if "spades" in view:
        spades, seat = view["spades"], view["seat"]
        if spades["tricksWon"][seat] < spades["bids"][seat]["tricks"]:
            return {"card": max(legal["cards"], key=rank)}
    return {"card": min(legal["cards"], key=rank)}


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if message["type"] == "move":
            # Stdout is for answers alone. Print anything else to stderr.
            print(json.dumps({"id": message["id"], **choose(message["view"])}), flush=True)
