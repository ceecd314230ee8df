"""The routes. Each reads a request, hands a task to a worker, and returns the answer."""

import json
import select
import shutil
import socket
import tempfile
import threading
from collections.abc import Callable
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from flask import Flask, Response, g, jsonify, request, send_file, send_from_directory
from werkzeug.exceptions import BadRequest, HTTPException, RequestEntityTooLarge, TooManyRequests

from edgecheck.write.stubs import stubs_css
from jigsaw.errors import JigsawError
from jigsaw.formats import playable
from jigsaw.studio.as_text import advice_for_the_page
from jigsaw.studio.command import command_for
from jigsaw.studio.guard import confine, refuse_strangers
from jigsaw.studio.lane import Abandoned, Lane, TaskFailed
from jigsaw.studio.order import Order, read_order
from jigsaw.studio.tasks import border, box, catalog, design, files, inspect, joint, pictures, play, saved, shown, solid
from jigsaw.studio.uploads import LARGEST_UPLOAD, Gone, Uploads

T = TypeVar("T")

MOST_WAITING = 16  # requests
LARGEST_QUESTION = 1_000_000  # bytes, of any request but an upload


class _Studio(Flask):
    def send_static_file(self, filename: str) -> Response:
        return _with_script_type(super().send_static_file(filename), filename)


def _with_script_type(response: Response, filename: str) -> Response:
    if filename.endswith(".js"):
        response.mimetype = "text/javascript"  # some Windows registries say text/plain, which modules refuse
    return response


def create_app(uploads: Uploads, quick: Lane, slow: Lane) -> Flask:
    """What follows a slider goes down the `quick` lane, so that it never waits for a proof or a download."""
    app = _Studio(__name__)
    app.json.sort_keys = False  # type: ignore[attr-defined]
    app.config["MAX_CONTENT_LENGTH"] = LARGEST_QUESTION
    app.before_request(refuse_strangers)
    app.after_request(confine)
    _limit_waiting(app)
    _explain_errors(app, uploads)

    def order() -> Order:
        g.order = asked = read_order(_body(), uploads)
        return asked

    def holding_cut(answer: dict[str, Any]) -> dict[str, Any]:
        """Hold the answer's saved puzzle as if the page had sent it, and give the page its key and its text."""
        saved = answer["cut"]["saved"]
        held = {"key": uploads.add_own("cut.json", saved).key, "saved": saved.decode()}
        return answer | {"cut": answer["cut"] | held}

    def answer(path: str, lane: Lane, task: Callable[[Order], Any]) -> None:
        app.add_url_rule(path, path, lambda: jsonify(_run(lane, task, order())), methods=["POST"])

    answer("/api/draft", quick, design.draft)
    answer("/api/joint", quick, joint.joint)
    answer("/api/steps", slow, design.steps)
    answer("/api/pieces", slow, play.pieces)

    app.add_url_rule("/", "page", lambda: app.send_static_file("index.html"))
    app.add_url_rule("/stubs.css", "stubs", lambda: Response(stubs_css(), mimetype="text/css"))
    app.add_url_rule("/api/catalog", "catalog", cache(catalog.catalog))
    app.add_url_rule("/api/figures", "figures", cache(catalog.figures))
    app.add_url_rule("/api/tilings", "tilings", cache(catalog.tilings))

    @app.get("/play/<filename>")
    def player(filename: str) -> Response:
        """The scripts and the style that a playable page holds too."""
        return _with_script_type(send_from_directory(playable.STATIC, filename), filename)

    @app.post("/api/uploads/<any(picture, file):kind>")
    def upload(kind: str) -> dict[str, str]:
        request.max_content_length = LARGEST_UPLOAD
        held = uploads.add(request.args.get("name", ""), request.stream, request.args.get("key"))
        try:
            if kind == "picture" and not held.preview.exists():
                _run(slow, pictures.take_picture, held)
        except Exception:
            uploads.discard(held)
            raise
        return {"key": held.key, "name": held.name}

    @app.get("/pictures/<key>")
    def picture(key: str) -> Response:
        """Only what the studio encoded itself is ever sent back."""
        held, part, page = uploads.get(key, "picture"), request.args.get("box"), request.args.get("page", type=int)
        whole = held.preview_of(page) if page else held.preview
        return send_file(pictures.part_of_preview(held, part) if part else whole, "image/jpeg")

    @app.post("/api/picture")
    def picture_size() -> dict[str, Any]:
        return {"size": pictures.true_size(uploads.get(_text("picture"), "picture"))}

    @app.post("/api/proof")
    def proof() -> dict[str, Any]:
        return holding_cut(_run(slow, design.proof, order()))

    @app.post("/api/saved")
    def options_of_saved() -> dict[str, Any]:
        return holding_cut(_run(slow, saved.contents, uploads.get(_text("file"), "picture")))

    @app.post("/api/pick")
    def pick() -> Response:
        return jsonify(_run(slow, design.pick, order(), _text("place"), _text("reach")))

    @app.post("/api/command")
    def command() -> dict[str, Any]:
        asked = order()
        return asdict(command_for(asked, _text("format"), _run(slow, shown.is_typed, asked)))

    @app.post("/api/download")
    def download() -> Response:
        return written(files.download, order(), _text("format"))

    def written(task: Callable[..., tuple[Path, Any]], *arguments: Any) -> Response:
        """Send the file that a task writes into the folder that it is given last."""
        folder = Path(tempfile.mkdtemp(dir=uploads.folder))
        try:
            path, remarks = _run(slow, task, *arguments, folder)
            response = send_file(path, "application/octet-stream", as_attachment=True)
        except Exception:
            shutil.rmtree(folder, ignore_errors=True)
            raise
        response.headers["X-Remarks"] = json.dumps(remarks)
        response.direct_passthrough = False  # or the response is never told that it was closed
        response.call_on_close(lambda: shutil.rmtree(folder, ignore_errors=True))
        return response

    @app.post("/api/solid")
    def meshes() -> Response:
        data = _run(slow, solid.solid, order(), _text("stage"), _text("piece"))
        return Response(data, mimetype="application/octet-stream")

    @app.post("/api/inspect")
    def verdict() -> dict[str, Any]:
        options = {name: _text(name).strip() or None for name in inspect.OPTIONS}
        return _run(slow, inspect.verdict, uploads.get(_text("file"), "file"), options)

    @app.post("/api/border")
    def reading() -> dict[str, Any]:
        rows = uploads.get(_text("file"), "file") if _text("file") else _text("rows")
        return _run(quick, border.reading, rows, _text("mark"))

    @app.post("/api/box")
    def grids() -> dict[str, Any]:
        return _run(quick, border.grids, _text("box"), _text("counted"))

    @app.post("/api/scan")
    def count() -> dict[str, Any]:
        return _run(slow, box.count, box.read_box(_body(), uploads))

    @app.post("/api/assembly")
    def assembled() -> dict[str, Any]:
        return _run(slow, box.assembled, box.read_box(_body(), uploads))

    @app.post("/api/spare")
    def spare() -> Response:
        given = {name: _text(name).strip() for name in box.SPARE_OPTIONS}
        lid = uploads.get(_text("picture"), "picture") if _text("picture") else None
        return written(box.spare, box.read_box(_body(), uploads), given, lid)

    return app


def _body() -> dict[str, Any]:
    try:
        body = request.get_json(silent=True)
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        raise BadRequest("the request must be a JSON object")
    return body


def _text(name: str) -> str:
    return str(_body().get(name, ""))


def _run(lane: Lane, task: Callable[..., T], *arguments: Any) -> T:
    return lane.run(task, *arguments, wanted=_still_connected)


def _still_connected() -> bool:
    """The page hangs up on a question that a newer one has replaced."""
    connection = request.environ.get("werkzeug.socket")
    try:
        return not (
            connection and select.select([connection], [], [], 0)[0] and not connection.recv(1, socket.MSG_PEEK)
        )
    except (OSError, ValueError):
        return False


def _limit_waiting(app: Flask) -> None:
    """A request is admitted before its body is read, which bounds memory in a burst."""
    places = threading.BoundedSemaphore(MOST_WAITING)

    @app.before_request
    def admit() -> None:
        g.admitted = request.method == "POST" and places.acquire(blocking=False)
        if request.method == "POST" and not g.admitted:
            raise TooManyRequests("the studio is busy: try again in a moment")

    @app.teardown_request
    def release(error: BaseException | None) -> None:
        if g.pop("admitted", False):
            places.release()


def _explain_errors(app: Flask, uploads: Uploads) -> None:
    """Every failure is {"message", "option", "advice"}, where the option names the field at fault.

    "gone" is added with the key of an upload that the page should send again.
    """

    @app.errorhandler(Exception)
    def explain(error: Exception) -> tuple[dict[str, Any], int]:
        match error:
            case JigsawError():
                status, message = 422, str(error)
            case RequestEntityTooLarge():
                most = (request.max_content_length or 0) // 10**6
                status, message = 413, f"the studio takes up to {most} MB: use something smaller, or the command line"
            case HTTPException():
                status, message = error.code or 400, error.description or error.name
            case Abandoned():
                status, message = 409, "nobody was waiting for the answer"
            case TaskFailed():
                status, message = 500, str(error)
            case FileNotFoundError():
                status, message = 404, "the studio no longer holds that file: choose it again"
            case _:
                status, message = 500, f"that failed unexpectedly ({type(error).__name__}: {error})"
        advice = advice_for_the_page(getattr(error, "advice", ()), g.get("order"))
        problem: dict[str, Any] = {
            "message": uploads.without_folders(message),
            "option": getattr(error, "option", None),
            "advice": [each | {"reason": uploads.without_folders(each["reason"])} for each in advice],
        }
        return problem | ({"gone": error.key} if isinstance(error, Gone) else {}), status
