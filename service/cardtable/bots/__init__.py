"""House bots: a view in, a move out."""
