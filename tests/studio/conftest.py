"""One real `jigsaw studio` for all tests here, on a free loopback port, and pages that must log no error."""

import http.client
import json
import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass

import pytest
from browser import chromium

_REFUSED = re.compile("status of 422|net::ERR_(CONNECTION|EMPTY)")


@dataclass
class Answer:
    status: int
    headers: http.client.HTTPMessage
    data: bytes

    @property
    def json(self):
        return json.loads(self.data)


@dataclass
class Studio:
    port: int

    @property
    def address(self):
        return f"http://127.0.0.1:{self.port}/"

    def send(self, path, body=None, **headers):
        """A GET, or a POST of bytes or of JSON."""
        if isinstance(body, dict):
            body, headers = json.dumps(body), {"Content_Type": "application/json"} | headers
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=120)
        try:
            named = {name.replace("_", "-"): value for name, value in headers.items()}
            connection.request("GET" if body is None else "POST", path, body, named)
            response = connection.getresponse()
            return Answer(response.status, response.headers, response.read())
        finally:
            connection.close()

    def ask(self, task, picture=None, more=(), **options):
        return self.send(f"/api/{task}", {"picture": picture, "options": {"seed": "1"} | options, **dict(more)})


@contextmanager
def running(port=0):
    command = [sys.executable, "-m", "jigsaw", "studio", "--port", str(port), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield Studio(int(re.search(r"http://127\.0\.0\.1:(\d+)/", process.stdout.readline())[1]))
        finally:
            process.terminate()
        assert process.communicate(timeout=30) == ("", ""), "nothing is logged, whatever was sent"
        assert process.returncode == 0


@pytest.fixture(scope="session")
def studio():
    with running() as started:
        yield started


@pytest.fixture
def start_studio():
    """A context manager for a studio of the test's own, on a given port or a free one."""
    return running


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(studio, browser):
    """Open a view. With `refusals`, the browser may log that the server turned down bad input, or was stopped.

    With `beside`, it is another tab of that page's browser.
    """
    contexts, faults = [], []

    def open_view(view, refusals=False, beside=None, studio=studio, **settings):
        settings = {"viewport": {"width": 1100, "height": 720}, "reduced_motion": "reduce"} | settings
        if not beside:
            contexts.append(browser.new_context(permissions=["clipboard-read", "clipboard-write"], **settings))
        page = (beside.context if beside else contexts[-1]).new_page()

        def logged(message):
            if message.type == "error" and not (refusals and _REFUSED.search(message.text)):
                faults.append(message.text)

        page.on("console", logged)
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: faults.append("a script from a file ran"))
        page.on("request", lambda request: studio.address in request.url or faults.append(request.url))
        page.goto(f"{studio.address}#{view}")
        return page

    yield open_view
    for context in contexts:
        context.close()
    assert not faults
