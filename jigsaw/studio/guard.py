"""Who may talk to the studio, and what its page may do."""

import re

from flask import Response, request
from werkzeug.exceptions import Forbidden

_OUR_HOST = re.compile(r"(127\.0\.0\.1|localhost)(:\d{1,5})?", re.IGNORECASE)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; connect-src 'self'; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def refuse_strangers() -> None:
    """Any web page can send requests to loopback, or point its own name there. Neither gets an answer."""
    host = request.headers.get("Host", "")
    if not _OUR_HOST.fullmatch(host):
        raise Forbidden("the studio answers only as 127.0.0.1 or localhost")
    ours = f"http://{host}"
    foreign = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    if request.headers.get("Origin", ours) != ours or (foreign and request.path != "/"):
        raise Forbidden("the studio answers only its own page")


def confine(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response
