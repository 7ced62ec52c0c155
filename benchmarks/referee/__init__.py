"""Benchmarks of the service. They need Linux, and a machine with nothing else to do."""
