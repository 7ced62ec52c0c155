"""The use cases: create, join, move, watch, clocks and records."""
