"""A real headless Firefox, driven through WebDriver BiDi, since Playwright drives only its own patched build.

A `Tab` has the few calls of a Playwright page that playing needs.
"""

import base64
import json
import re
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

_PREFERENCES = 'user_pref("ui.prefersReducedMotion", 1);'
_KEYS = {"Shift": 0x08, "Enter": 0x07, "ArrowLeft": 0x12, "ArrowUp": 0x13, "ArrowRight": 0x14, "ArrowDown": 0x15}
_FIRST_KEY = 0xE000
_EVENTS = ["log.entryAdded", "browsingContext.userPromptOpened", "network.beforeRequestSent"]


@contextmanager
def firefox():
    client = pytest.importorskip("websockets.sync.client", reason="websockets is not installed")
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    if not path:
        pytest.skip("firefox is not installed")
    with tempfile.TemporaryDirectory() as profile:
        Path(profile, "user.js").write_text(_PREFERENCES)
        command = [path, "--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"]
        with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
            try:
                address = next(found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line)))
                with client.connect(f"{address}/session", max_size=None, proxy=None) as socket:
                    yield Firefox(socket)
            finally:
                process.terminate()


class Firefox:
    def __init__(self, socket):
        self._socket, self._count, self.events = socket, 0, []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=_EVENTS)

    def send(self, method, **params):
        self._count += 1
        self._socket.send(json.dumps({"id": self._count, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(timeout=60))).get("id") != self._count:
            self.events.append(message)
        assert message["type"] == "success", message
        return message["result"]


class Tab:
    """With storage of its own."""

    def __init__(self, browser, viewport):
        self._browser, self._user = browser, browser.send("browser.createUserContext")
        self._id = browser.send("browsingContext.create", type="tab", **self._user)["context"]
        self.set_viewport_size(viewport)
        self.keyboard = SimpleNamespace(press=self._press)
        self.mouse = SimpleNamespace(
            move=self._move,
            down=lambda: self._point({"type": "pointerDown", "button": 0}),
            up=lambda: self._point({"type": "pointerUp", "button": 0}),
            click=lambda x, y: (self.mouse.move(x, y), self.mouse.down(), self.mouse.up()),
        )

    def faults(self, address):
        """The errors, the dialogs, and the requests for anything but `address` or data within it."""
        found = []
        for event in self._browser.events:
            about, url = event["params"], event["params"].get("request", {}).get("url", "")
            is_ours = about.get("source", about).get("context") == self._id
            is_fault = about.get("level") == "error" or "Prompt" in event["method"]
            if is_ours and (is_fault or (url and not url.startswith((address, "data:", "about:")))):
                found.append(about)
        return found

    def close(self):
        self._browser.send("browser.removeUserContext", **self._user)

    def goto(self, url):
        self._send("browsingContext.navigate", url=url, wait="complete")

    def reload(self):
        self._send("browsingContext.reload", wait="complete")

    def set_viewport_size(self, viewport):
        self._viewport = viewport
        self._send("browsingContext.setViewport", viewport=viewport)

    def wait_for_timeout(self, milliseconds):
        time.sleep(milliseconds / 1000)

    def screenshot(self):
        return base64.b64decode(self._send("browsingContext.captureScreenshot")["data"])

    def evaluate(self, function, argument=None):
        expression = f"(async () => JSON.stringify((await ({function})({json.dumps(argument)})) ?? null))()"
        answer = self._browser.send(
            "script.evaluate", expression=expression, target={"context": self._id}, awaitPromise=True
        )
        assert answer["type"] == "success", answer["exceptionDetails"]["text"]
        return json.loads(answer["result"]["value"])

    def touch(self, steps):
        """Each step lists where the fingers are. They all lift at the end."""
        fingers = []
        for number in range(max(map(len, steps))):
            actions, is_down = [], False
            for points in steps:
                is_there = number < len(points)
                x, y = map(float, points[number] if is_there else (0, 0))
                actions.append({"type": "pointerMove", "x": x, "y": y} if is_there else {"type": "pause"})
                actions.append({"type": "pointerDown", "button": 0} if is_there > is_down else {"type": "pause"})
                is_down = is_there
            finger = {"type": "pointer", "id": f"finger {number}", "parameters": {"pointerType": "touch"}}
            fingers.append(finger | {"actions": [*actions, {"type": "pointerUp", "button": 0}]})
        self._send("input.performActions", actions=fingers)

    def _press(self, combination):
        keys = [chr(_FIRST_KEY + _KEYS[name]) if name in _KEYS else name for name in combination.split("+")]
        actions = [{"type": "keyDown", "value": key} for key in keys]
        actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self._send("input.performActions", actions=[{"type": "key", "id": "keys", "actions": actions}])

    def _move(self, x, y, steps=1):
        """BiDi cannot leave the window, so the mouse stops at its edge."""
        x, y = (min(max(float(at), 0), self._viewport[side] - 1) for at, side in ((x, "width"), (y, "height")))
        self._point({"type": "pointerMove", "x": x, "y": y})

    def _point(self, action):
        self._send("input.performActions", actions=[{"type": "pointer", "id": "mouse", "actions": [action]}])

    def _send(self, method, **params):
        return self._browser.send(method, context=self._id, **params)
