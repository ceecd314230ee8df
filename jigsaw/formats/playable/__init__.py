"""A puzzle to play in a browser. The one-file page and the studio's Play view both run the code in static/."""

from pathlib import Path

STATIC = Path(__file__).with_name("static")

MOST_PIECES = 5_000
"""With more, a piece is a few pixels across when the whole table is in view."""
