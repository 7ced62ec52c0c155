"""`Batch` as a WebSocket, at /v1/socket."""
