"""Estimates and tests. The unit of evidence is always the set, as its games share a seed."""
