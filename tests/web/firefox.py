"""A stock Firefox, driven by WebDriver BiDi. Playwright drives only its own build."""

import json
import subprocess
from contextlib import contextmanager

from websockets.sync.client import connect

from tests.support.ports import accepts_connections, free_port, wait_until
from tests.support.redis_process import find_program

ENTER = "\ue007"


@contextmanager
def firefox(profile):
    # Firefox would otherwise call its maker's services.
    (profile / "user.js").write_text('user_pref("network.dns.disabled", true);')
    port = free_port()
    flags = ["--headless", "--no-remote", "--profile", profile, f"--remote-debugging-port={port}"]
    with subprocess.Popen([find_program("firefox"), *flags]) as process:
        try:
            wait_until(lambda: accepts_connections(port), "Firefox")
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None) as socket:
                yield Session(socket)
        finally:
            process.kill()


class Session:
    def __init__(self, socket):
        self._socket = socket
        self.script_errors = []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])

    def send(self, method, **params):
        self._socket.send(json.dumps({"id": 1, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(timeout=60)))["type"] == "event":
            if message["params"]["type"] == "javascript":
                self.script_errors.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]


class Window:
    """A window with its own storage. Elements are named by XPath, and waited for."""

    def __init__(self, session):
        self._send = session.send
        user = self._send("browser.createUserContext")
        self._context = self._send("browsingContext.create", type="window", **user)["context"]

    def go(self, url):
        self._send("browsingContext.navigate", context=self._context, url=url, wait="complete")

    def evaluate(self, expression):
        target = {"context": self._context}
        done = self._send(
            "script.evaluate", expression=expression, target=target, awaitPromise=True
        )
        assert done["type"] == "success", done
        return done["result"].get("value")

    def find(self, xpath):
        def locate():
            locator = {"type": "xpath", "value": xpath}
            found = self._send(
                "browsingContext.locateNodes", context=self._context, locator=locator
            )
            return found["nodes"]

        return wait_until(locate, xpath)[0]

    def focus(self, xpath):
        node = self.find(xpath)
        self.evaluate(f"document.evaluate({json.dumps(xpath)}, document).iterateNext().focus()")
        return node

    def click(self, xpath):
        origin = {"type": "element", "element": {"sharedId": self.focus(xpath)["sharedId"]}}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._act("pointer", [{"type": "pointerMove", "x": 0, "y": 0, "origin": origin}, *presses])

    def type(self, keys):
        self._act("key", [{"type": way, "value": k} for k in keys for way in ("keyDown", "keyUp")])

    def _act(self, device, actions):
        # In a window at the back, Enter does not press a button.
        self._send("browsingContext.activate", context=self._context)
        source = {"type": device, "id": device, "actions": actions}
        self._send("input.performActions", context=self._context, actions=[source])
