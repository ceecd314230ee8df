"""CSS colors, as an SVG file or a user writes them."""

import re
from functools import lru_cache


@lru_cache(maxsize=1024)
def parse_color(text: str) -> str | None:
    """Return a color as "#rrggbb", or None if it paints nothing. Raises ValueError if `text` is no color."""
    text = text.strip().lower()
    if text in ("none", "transparent"):
        return None
    # An ICC color may follow the sRGB one. The # is optional, since a shell takes it for a comment.
    if plain := re.fullmatch(r"#?([0-9a-f]{6})( .*)?", text):
        return f"#{plain[1]}"
    from tinycss2 import color4

    try:
        color = color4.parse_color(text).to("srgb")
    except (AttributeError, NotImplementedError):  # it is no color, or one in a space such as Lab
        raise ValueError(f"{text!r} is not a color: give a name such as black, or #rrggbb") from None
    channels = (round(255 * min(max(value or 0, 0), 1)) for value in color.coordinates)
    return f"#{bytes(channels).hex()}" if color.alpha else None
