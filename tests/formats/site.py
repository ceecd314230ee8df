"""A folder served on this machine, and a blank page there that can load the game engines."""

import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import judges

_PAGE = """<!doctype html><link rel="icon" href="data:,"><body style="margin: 0"><script type="importmap">
{"imports": {"three": "/npm/three/build/three.module.js", "three/addons/": "/npm/three/examples/jsm/"}}
</script>"""


class _Handler(SimpleHTTPRequestHandler):
    def translate_path(self, path):
        if path.startswith("/npm/"):
            _, _, package, rest = path.split("/", 3)
            return str(judges.node_package(package) / rest)
        return super().translate_path(path)

    def log_message(self, *arguments):
        pass


@contextmanager
def visit(browser, folder):
    """A playwright Page. Errors and failed requests in it fail the test."""
    for package in ("three", "phaser", "pixi.js"):
        judges.node_package(package)
    (folder / "index.html").write_text(_PAGE)
    faults = []
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            with browser.new_page() as page:
                page.on("pageerror", faults.append)
                page.on("console", lambda message: message.type == "error" and faults.append(message.text))
                page.goto(f"http://127.0.0.1:{server.server_port}/index.html")
                yield page
        finally:
            server.shutdown()
    assert not faults, faults
