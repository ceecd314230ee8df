import signal
import threading
import webbrowser
from contextlib import suppress

import click


@click.command("studio")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8642,
    metavar="N",
    help="Port on 127.0.0.1; 0 picks a free one (default 8642).",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
def command(port: int, no_browser: bool) -> None:
    """Design, inspect, play and download puzzles in the browser."""
    from jigsaw.studio.server import listening

    hangup = getattr(signal, "SIGHUP", None)
    if hangup and signal.getsignal(hangup) == signal.SIG_DFL:
        signal.signal(hangup, signal.default_int_handler)  # closing the terminal also deletes the uploads
    with suppress(KeyboardInterrupt), listening(port) as server:
        address = f"http://127.0.0.1:{server.port}/"
        click.echo(f"The studio is at {address} (Ctrl-C stops it)")
        if not no_browser:
            # A browser that runs in the terminal does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        server.serve_forever()
