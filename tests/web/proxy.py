"""A bad network between a browser and the server."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Proxy:
    """Passes bytes between two loopback ports until a test says otherwise."""

    def __init__(self, server):
        self.is_offline = False
        # The answer to a request whose first line has this in it is dropped with its connection.
        self.loses_answers_to = None
        self.answers_lost = 0
        self._requests = {}
        self._stalled = set()
        self._target = ("127.0.0.1", urlsplit(server.http_url).port)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.http_url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def stall_streams(self):
        """Leaves the open sockets open, and delivers nothing more on them. Says how many."""
        streams = {client for client, line in list(self._requests.items()) if b"/socket" in line}
        self._stalled |= streams
        return len(streams)

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                threading.Thread(target=self._serve, args=(client,), daemon=True).start()

    def _serve(self, client):
        with client, suppress(OSError), socket.create_connection(self._target) as server:
            asking = threading.Thread(target=_pump, args=(client, server, self._ask), daemon=True)
            asking.start()
            _pump(server, client, self._answer)
            asking.join()
        self._requests.pop(client, None)

    def _ask(self, client, server, data):
        if self.is_offline:
            raise ConnectionAbortedError
        if data.startswith((b"GET ", b"POST ", b"DELETE ")):
            self._requests[client] = data.partition(b"\r\n")[0]
        server.sendall(data)

    def _answer(self, _, client, data):
        if self.loses_answers_to and self.loses_answers_to in self._requests.get(client, b""):
            self.answers_lost += 1
            raise ConnectionAbortedError
        if client not in self._stalled:
            client.sendall(data)


def _pump(source, sink, forward):
    with suppress(OSError):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(1 << 16):
            forward(source, sink, data)
    for end in (source, sink):
        with suppress(OSError):
            end.shutdown(socket.SHUT_RDWR)
