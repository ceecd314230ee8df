"""The socket, and the lifetime of what stands behind it."""

import errno
import socket
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from werkzeug.serving import BaseWSGIServer, WSGIRequestHandler, make_server

from jigsaw.errors import JigsawError
from jigsaw.studio.app import create_app
from jigsaw.studio.lane import Lane
from jigsaw.studio.uploads import Uploads

LOOPBACK = "127.0.0.1"
QUICK_SECONDS, SLOW_SECONDS = 30, 300


class _Handler(WSGIRequestHandler):
    timeout = 60  # a silent connection gives its thread back

    def log(self, type: str, message: str, *args: Any) -> None:
        """A slider sends many requests a second, and none is news."""


@contextmanager
def listening(port: int) -> Iterator[BaseWSGIServer]:
    """A server that is ready for `serve_forever`. Its workers and uploads end with the context."""
    with (
        _bind(port) as bound,
        tempfile.TemporaryDirectory(prefix="jigsaw-studio-", ignore_cleanup_errors=True) as folder,
        closing(Lane(QUICK_SECONDS)) as quick,
        closing(Lane(SLOW_SECONDS)) as slow,
    ):
        app = create_app(Uploads(Path(folder)), quick, slow)
        port = bound.getsockname()[1]
        with make_server(LOOPBACK, port, app, threaded=True, request_handler=_Handler, fd=bound.fileno()) as server:
            yield server


def _bind(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port), backlog=128)
    except OSError as error:
        why = "is in use, perhaps by another studio" if error.errno == errno.EADDRINUSE else "is not open to you"
        raise JigsawError(
            f"port {port} {why}: give another with --port, or --port 0 for any free one", "port"
        ) from None
