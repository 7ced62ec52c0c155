"""A backend's webhook endpoint, which checks each post with the `standardwebhooks` library."""

import threading
from base64 import b64encode
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from standardwebhooks import Webhook, WebhookVerificationError

from tests.support.ports import free_port

SECRET = f"whsec_{b64encode(b'thirty-two bytes for a signature').decode()}"
HANG = None


class WebhookReceiver:
    """It answers with `status`, and keeps its port and what it has taken across restarts."""

    def __init__(self, port=None, tls=None):
        self._tls = tls
        self.port = port or free_port()
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}/notices"
        self.status = 204
        # The notices that it answered with success, and every post's path and id.
        self.taken, self.posts = [], []
        self.forged = 0

    def start(self):
        receiver, stopped = self, threading.Event()

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body, status = self.rfile.read(int(self.headers["content-length"])), receiver.status
                if len(body) < int(self.headers["content-length"]):
                    return
                receiver.posts.append((self.path, self.headers["webhook-id"]))
                try:
                    notice = Webhook(SECRET).verify(body, dict(self.headers))
                except WebhookVerificationError:
                    receiver.forged, status = receiver.forged + 1, 401
                if status is HANG:
                    stopped.wait(600)
                    return
                if status < 300:
                    receiver.taken.append(notice)
                # The sender may have been killed.
                with suppress(OSError):
                    self.send_response(status)
                    self.send_header("location", "/elsewhere")
                    self.end_headers()

            def log_message(self, *_):
                pass

        self._stopped = stopped
        self._server = ThreadingHTTPServer(("127.0.0.1", self.port), Handler)
        if self._tls:
            self._server.socket = self._tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def stop(self):
        self._stopped.set()
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
