"""Tunes the heuristic bots by self-play in the compiled kernel."""
