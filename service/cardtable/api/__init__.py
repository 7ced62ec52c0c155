"""gRPC and REST: thin layers over the same handlers."""
