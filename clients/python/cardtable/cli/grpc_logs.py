"""Keeps gRPC's own log lines out of what a command prints."""

import os


def quieten_grpc() -> None:
    """Call it before the first channel opens. gRPC would print every failed TLS handshake."""
    os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
