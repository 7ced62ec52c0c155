import socket
import threading
from contextlib import suppress


class Relay:
    """A TCP relay to a test's own server, which can lose replies and cut connections."""

    def __init__(self, address):
        self.connections = 0
        self.send_to(address)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.address = f"127.0.0.1:{self._listener.getsockname()[1]}"
        self._sockets, self._muted = [], []
        threading.Thread(target=self._accept, daemon=True).start()

    def send_to(self, address):
        """For new connections, as a load balancer does."""
        host, _, port = address.rpartition(":")
        self._target = host, int(port)

    def lose_replies(self):
        """On the connections that are open now."""
        self._muted = list(self._sockets)

    def cut(self):
        """Ends every connection. New ones work."""
        doomed, self._sockets = self._sockets, []
        for each in doomed:
            _hang_up(each)

    def close(self):
        _hang_up(self._listener)
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                near, _ = self._listener.accept()
                far = socket.create_connection(self._target)
                self.connections += 1
                self._sockets += [near, far]
                for ends in ((near, far, False), (far, near, True)):
                    threading.Thread(target=self._pump, args=ends, daemon=True).start()

    def _pump(self, source, sink, is_reply):
        with suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                if not (is_reply and source in self._muted):
                    sink.sendall(data)
        _hang_up(sink)


def _hang_up(end):
    with suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
    end.close()
